"""`compare` and `digest`: a comparison whose two sides are periods of time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from incdb.analysis.comparison import Side, compare_sides
from incdb.analysis.launches import launched_or_withdrawn
from incdb.analysis.subject import Sales, Subject
from incdb.arguments import one_of, positive_int, share
from incdb.engine.engine import Table
from incdb.engine.sql import SqlFile, literal
from incdb.errors import UsageError
from incdb.messages import Mention, Message
from incdb.queries.summary import Summary
from incdb.sources.lines import window as windows
from incdb.sources.lines.window import PERIODS, Instant
from incdb.wording import counted

_sql = SqlFile("analysis/periods")

Times = tuple[str | date, str | date]


class Period(NamedTuple):
    """The times from `start` up to `end`, which is not included."""

    start: Instant
    end: Instant

    def baskets(self, sales: Sales) -> Table:
        start, end = (windows.moment(instant, sales.time_type) for instant in self)
        return sales.baskets(_sql("rows", rows=sales.rows, start=start, end=end))

    def in_words(self, sales: Sales) -> str:
        start, end = (windows.moment(instant, sales.time_type) for instant in self)
        return str(sales.scope.engine.value(_sql("in_words", start=start, end=end)))


class _TwoPeriods(ABC):
    @abstractmethod
    def _periods(self, sales: Sales) -> tuple[Period, Period, tuple[str, ...]]:
        """The period before, the period after, and notes on them."""

    @abstractmethod
    def _describe(self, side: str) -> str:
        """What an error calls the period `before` or `after`."""

    def _compare(self, subject: Subject, analysis: str, fdr: float | None) -> tuple[Table, Summary]:
        with subject.open(with_times=True) as sales:
            before, after, notes = self._periods(sales)
            subject.question.check_periods(before.end - before.start, after.end - after.start)
            sides = self._side(sales, "before", before), self._side(sales, "after", after)
            covering = _covering_baskets(sales, before, after, sides)
        cutoff = sales.window_cutoff
        if cutoff is not None and min(before.start, after.start) <= cutoff:
            notes += ("A period begins before the view's window, which cuts it short.",)
        changes = launched_or_withdrawn(sales.scope.engine, covering)
        notes = sales.notes + notes
        return compare_sides(sales.scope, sides, analysis, notes, item_changes=changes, fdr=fdr)

    def _side(self, sales: Sales, name: str, period: Period) -> Side:
        baskets = period.baskets(sales)
        if not baskets.size:
            advice = sales.scope.question.empty_period_advice
            raise UsageError(f"There are no baskets in {self._describe(name)}. " + advice)
        return Side(name, period.in_words(sales), baskets)


@dataclass(frozen=True)
class Comparison(_TwoPeriods):
    """The arguments of `compare`."""

    before: object
    after: object

    heading = "in two periods, the surest change first"

    def run(self, subject: Subject) -> tuple[Table, Summary]:
        subject.require("compare", has_time=True)
        return self._compare(subject, "comparison", fdr=None)

    def _periods(self, sales: Sales) -> tuple[Period, Period, tuple[str, ...]]:
        before, after = _parse(sales, "before", self.before), _parse(sales, "after", self.after)
        overlap = Message("The periods overlap, and {p_value} assumes that they share no baskets.")
        do_overlap = max(before.start, after.start) < min(before.end, after.end)
        return before, after, (overlap,) if do_overlap else ()

    def _describe(self, side: str) -> str:
        return f"the period given as {side}"


@dataclass(frozen=True)
class Digest(_TwoPeriods):
    """The arguments of `digest`, and the current time."""

    period: str
    against: int
    fdr: float
    now: Instant

    def __post_init__(self) -> None:
        one_of(self.period, PERIODS, "period")
        positive_int(0 if self.against is None else self.against, "against")
        share(0 if self.fdr is None else self.fdr, "fdr")

    @property
    def heading(self) -> str:
        return f"that changed in the last whole {self.period}, the largest change first"

    def run(self, subject: Subject) -> tuple[Table, Summary]:
        subject.require("digest", has_time=True)
        return self._compare(subject, "digest", float(self.fdr))

    def _periods(self, sales: Sales) -> tuple[Period, Period, tuple[str, ...]]:
        engine, latest_due = sales.scope.engine, windows.latest_due(self.now, sales.time_type)
        extremes = _sql("extremes", rows=sales.rows, latest_due=latest_due)
        whole_periods = _sql(
            "whole_periods",
            extremes=engine.shards.gather(extremes),
            unit=literal(self.period),
            against=int(self.against),
        )
        first, middle, end, earlier, first_day, middle_day = engine.row(whole_periods)
        if earlier < self.against:
            fewer = Message("{against}, or ", against=earlier) if earlier else ""
            raise UsageError(
                f"digest sets the last whole {self.period} against the {self.against:,} before it, "
                f"but the baskets have only {counted(earlier, self.period)} before it. "
                + Message("Give {}a shorter period.", fewer)
            )
        note = (
            f"The {self.period} from {middle_day} is set against "
            f"{counted(self.against, self.period)} from {first_day}."
        )
        return Period(first, middle), Period(middle, end), (note,)

    def _describe(self, side: str) -> str:
        last = f"the last whole {self.period}"
        earlier = f"the {counted(self.against, self.period)} before {last}"
        return last if side == "after" else earlier


def _covering_baskets(
    sales: Sales, before: Period, after: Period, sides: tuple[Side, Side]
) -> list[Table]:
    """Tables with the baskets of both periods and of any gap between them, with none repeated."""
    earlier, later = sorted([before, after])
    if later.start < earlier.end:
        return [Period(earlier.start, max(earlier.end, later.end)).baskets(sales)]
    gap = [Period(earlier.end, later.start).baskets(sales)] if earlier.end < later.start else []
    return [side.baskets for side in sides] + gap


def _parse(sales: Sales, argument: str, period: object) -> Period:
    if not isinstance(period, tuple | list) or len(period) != 2:
        raise UsageError(
            Mention(argument)
            + f" must be a start and an end, such as ('2024-03-01', '2024-04-01'), "
            f"not {period!r}.",
            argument=argument,
            value=period,
        )
    start, end = (
        windows.parse(sales.scope.engine, time, sales.time_type, f"Each end of {argument}")
        for time in period
    )
    if start >= end:
        raise UsageError(
            Mention(argument) + " must start before it ends. Its end is not part of it.",
            argument=argument,
        )
    return Period(start, end)
