"""The two periods of a comparison: those that the user gives, or those of a digest."""

from dataclasses import dataclass
from datetime import date

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, literal, rows_of, sql
from incdb.errors import UsageError
from incdb.mining.question import one_of, share, whole
from incdb.sources import window as windows
from incdb.sources.window import PERIODS, Instant
from incdb.wording import counted

Times = tuple[str | date, str | date]
Spans = dict[str, tuple[Instant, Instant]]
"""The start and the end of `before` and of `after`."""


@dataclass(frozen=True)
class Given:
    """The arguments of `compare`."""

    before: object
    after: object

    call = "compare"
    heading = "in two periods, the surest change first"

    def spans(self, engine: Engine, lines: Sql, time_type: str) -> Spans:
        given = {"before": self.before, "after": self.after}
        return {name: _parsed(engine, name, period, time_type) for name, period in given.items()}

    def without_baskets(self, name: str) -> str:
        return f"There are no baskets in the period given as {name}."


@dataclass(frozen=True)
class Digest:
    """The arguments of `digest`, and the time by the clock."""

    period: str
    against: int
    fdr: float
    now: Instant

    call = "digest"

    def __post_init__(self) -> None:
        one_of(self.period, PERIODS, "period")
        whole(0 if self.against is None else self.against, "against")
        share(0 if self.fdr is None else self.fdr, "fdr")

    @property
    def heading(self) -> str:
        return f"that changed in the last whole {self.period}, the largest change first"

    def spans(self, engine: Engine, lines: Sql, time_type: str) -> Spans:
        is_due = windows.is_due(self.now, time_type)
        extremes = f"min(ts) AS first, max(ts) AS last, max(ts) FILTER ({is_due}) AS due"
        times = engine.shards.gather(rows_of(lines, "isfinite(ts)", extremes))
        slots = {"times": times, "unit": literal(self.period)}
        select = sql("analysis/comparison:whole_periods", **slots, against=int(self.against))
        first, middle, end, earlier = engine.row(select)
        if (earlier := max(earlier or 0, 0)) < self.against:
            fewer = f"against={earlier}, or " if earlier else ""
            raise UsageError(
                f"digest sets the last whole {self.period} against the {self.against:,} before it, "
                f"but the baskets have only {counted(earlier, self.period)} before it. "
                f"Give {fewer}a shorter period."
            )
        return {"before": (first, middle), "after": (middle, end)}

    def without_baskets(self, name: str) -> str:
        earlier = f"the {counted(self.against, self.period)} before " * (name == "before")
        return f"There are no baskets in {earlier}the last whole {self.period}."


def in_words(engine: Engine, span: tuple[Instant, Instant], time_type: str) -> str:
    """A period of whole days is named by its first and its last."""
    start, end = (windows.moment(instant, time_type) for instant in span)
    return str(engine.value(sql("analysis/comparison:in_words", start=start, end=end)))


def _parsed(engine: Engine, name: str, period: object, time_type: str) -> tuple[Instant, Instant]:
    if not isinstance(period, tuple | list) or len(period) != 2:
        raise UsageError(
            f"{name} must be a start and an end, such as ('2024-03-01', '2024-04-01'), "
            f"not {period!r}."
        )
    start, end = (windows.parse(engine, time, time_type, f"Each end of {name}") for time in period)
    if start >= end:
        raise UsageError(f"{name} must start before it ends. Its end is not part of it.")
    return start, end
