"""The work that a contender is given, and the measurements that come back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import Any

Files = tuple[Path, ...]

_ARGUMENTS_OF = {
    "connect": ("threads", "memory_limit", "budget"),
    "baskets": (
        *("tid", "item", "time", "customer", "anonymous", "value"),
        *("item_info", "level", "label", "row_filter", "max_size"),
    ),
    "materialize": ("window", "slack", "publish"),
}
_CALL_OF = {name: call for call, names in _ARGUMENTS_OF.items() for name in names}


@dataclass(frozen=True)
class Job:
    """A query over some files, such as `Job(files).ask("rules", min_count=9, min_confidence=0.5)`.

    `kind` names a method of `Baskets`. The arguments of all calls are given together, by name, and
    `arguments_of` sorts them out. A job is a cache key, so write a list as a tuple.
    """

    files: Files
    kind: str = "itemsets"
    arguments: tuple[tuple[str, Any], ...] = (("item", "item"), ("tid", "tid"))
    command_line: bool = False
    """Whether to run it through the command line, instead of the Python API."""
    checkout: Path | None = None
    """Another checkout of incdb to run it with."""

    def given(self, **arguments: Any) -> "Job":
        """The same job with more arguments. None removes one."""
        merged = sorted((dict(self.arguments) | arguments).items())
        return replace(self, arguments=tuple(pair for pair in merged if pair[1] is not None))

    def ask(self, kind: str, /, **arguments: Any) -> "Job":
        return replace(self.given(**arguments), kind=kind)

    def get(self, argument: str) -> Any:
        return dict(self.arguments).get(argument)

    def arguments_of(self, call: str) -> dict[str, Any]:
        """The arguments of "connect", "baskets", "query" or "materialize"."""
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in self.arguments
            if _CALL_OF.get(name, "query") == call
        }

    def threshold(self, baskets: int) -> int:
        """The minimum count, computed exactly from the decimal support."""
        return self.get("min_count") or math.ceil(Fraction(str(self.get("min_support"))) * baskets)


@dataclass(frozen=True)
class Series:
    """A view of `job` that is refreshed once per stage. A stage lists all of the source's files."""

    job: Job
    stages: tuple[Files, ...]
    strategy: str = "auto"
    in_table: bool = False
    """Whether the source is a DuckDB table, to which the files are appended."""
    lake: str | None = None
    """If the source is a lake table, its format: "delta" or "iceberg"."""
    reopen: bool = False
    """Whether to close the state file after each refresh, to measure its size."""

    @classmethod
    def growing(cls, job: Job, increments: Files, **options: Any) -> "Series":
        """A series whose source gains one of `increments` before each refresh."""
        stages = accumulate(((file,) for file in increments), initial=job.files)
        return cls(job, tuple(stages)[1:], **options)

    @classmethod
    def ending_in(cls, job: Job, steps: int) -> "Series":
        """A series in which the last `steps` files of `job` arrive one at a time."""
        return cls.growing(replace(job, files=job.files[:-steps]), job.files[-steps:])

    @property
    def last_job(self) -> Job:
        """The query that the view must equal after the last refresh."""
        return replace(self.job, files=self.stages[-1])


@dataclass(frozen=True)
class Refresh:
    """One step of a series."""

    seconds: float
    strategy: str
    history_passes: int
    statements: int
    state_bytes: int = 0


@dataclass(frozen=True)
class Measure:
    """A contender's time, peak resident bytes and answer, or the reason why it failed."""

    name: str
    seconds: float = math.nan
    peak: float = math.nan
    answer: Path | None = None
    """A Parquet file, which lasts until the run ends."""
    rows: int = 0
    refreshes: tuple[Refresh, ...] = ()
    costs: Mapping[str, int] = field(default_factory=dict)
    """On Spark, the number of tasks and the bytes moved."""
    parts: tuple["Measure", ...] = ()
    """Other measurements from the same process, such as a view's first build."""
    failure: str | None = None
    stopped_at: float = math.nan
    """After a timeout or an error, the seconds for which it had run."""

    def __str__(self) -> str:
        if self.failure:
            return f"{self.name}: {self.failure}"
        peak = "" if math.isnan(self.peak) else f", {self.peak / 1e6:,.0f} MB"
        return f"{self.name} {self.seconds:,.3f} s{peak}"
