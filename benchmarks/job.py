"""What a contender is asked, and what comes back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import pyarrow as pa

Files = tuple[Path, ...]

_TALLIES = ("customers", "value", "expected")


@dataclass(frozen=True)
class Job:
    """A query over Parquet files: for rules if it has a confidence, and else for itemsets."""

    files: Files
    min_support: float | None = None
    min_count: int | None = None
    min_confidence: float | None = None
    partners: int | None = None  # if given, it is for so many related items
    tid: str = "tid"
    item: str = "item"
    time: str | None = None
    item_info: Path | None = None
    where: str | None = None
    by: str | None = None
    customer: str | None = None
    value: str | None = None
    adjust: str | None = None
    first_release: bool = False  # incdb 0.1 answers it
    threads: int | None = None
    memory_limit: str | None = None

    def threshold(self, baskets: int) -> int:
        """The least count of an answer, exact for the decimal given."""
        return self.min_count or math.ceil(Fraction(str(self.min_support)) * baskets)


@dataclass(frozen=True)
class Series:
    """A view of `job`, refreshed once for each stage: the files that its source then holds."""

    job: Job
    stages: tuple[Files, ...]
    strategy: str = "auto"
    slack: float | None = None
    window: str | None = None
    in_table: bool = False  # the files are appended to a DuckDB table, which is the source
    lake: str | None = None  # or to a table of this format: "delta" or "iceberg"
    reopen: bool = False  # the state file is closed after each refresh

    @property
    def last_job(self) -> Job:
        """The query that the view must equal in the end."""
        return replace(self.job, files=self.stages[-1])


@dataclass(frozen=True)
class Refresh:
    """One step of a series."""

    seconds: float
    strategy: str
    history_passes: int
    state_bytes: int


@dataclass(frozen=True)
class Measure:
    """A contender's time, peak resident bytes and answer, or why it has none."""

    name: str
    seconds: float = math.nan
    peak: float = math.nan
    answer: pa.Table | None = None
    refreshes: tuple[Refresh, ...] = ()
    costs: Mapping[str, int] = field(default_factory=dict)  # on Spark: tasks, and bytes
    parts: tuple["Measure", ...] = ()  # of contenders that had to share a process
    failure: str | None = None
    stopped_at: float = math.nan  # the seconds that it had run, if it ran out of time

    def __str__(self) -> str:
        if self.failure:
            return f"{self.name}: {self.failure}"
        peak = "" if math.isnan(self.peak) else f", {self.peak / 1e6:,.0f} MB"
        return f"{self.name} {self.seconds:,.3f} s{peak}"

    @cached_property
    def digest(self) -> tuple[int, int] | None:
        """The number of rows and a hash of their items and counts, whatever their order."""
        import duckdb  # here, so that it is not part of a peer's memory

        if self.answer is None:
            return None
        sides = ("lhs", "rhs") if "lhs" in self.answer.column_names else ("itemset",)
        items = ", ".join(f"list_sort({side}::VARCHAR[])::VARCHAR" for side in sides)
        if "related" in self.answer.column_names:
            items = "item, related, rank"
        items += "".join(f", {c}" for c in _TALLIES if c in self.answer.column_names)
        digest = f"count(*), coalesce(sum(hash(concat_ws(' ', {items}, \"count\"))), 0)"
        with duckdb.connect() as connection:
            [(rows, total)] = connection.from_arrow(self.answer).aggregate(digest).fetchall()
        return rows, total
