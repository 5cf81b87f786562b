"""How `trends` cuts baskets into period 0 and the later periods 1 to n."""

from dataclasses import dataclass
from typing import NamedTuple

from incdb.analysis.subject import Sales
from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, SqlFile, literal
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.sources.lines import window as windows
from incdb.sources.lines.window import Instant
from incdb.views.recent import Recent
from incdb.wording import counted

_sql = SqlFile("analysis/trend_periods")

LAST_PERIOD = "Last period"
"""The topic under which a result's question says that its last period is partial."""

_MIN_SHARE = 0.25
"""A partial last period is merged into the one before if it is under this share of that size."""
_LONG_GAP = 2 * 365 * 86_400 * 1_000_000
"""Two years, in microseconds."""


class TrendPeriod(NamedTuple):
    baskets: Table
    begins: Instant | None
    begins_text: str | None = None
    ends_early_at: str | None = None
    """The time of the last line, if the data ends before the period does."""


@dataclass(frozen=True)
class Timeline:
    periods: list[TrendPeriod]
    """Period 0, which may be empty, and the later periods that have baskets."""
    unit: str | None
    is_last_added: bool
    """Whether the later periods are the baskets that a view added last."""
    notes: tuple[str, ...]

    @staticmethod
    def cut(sales: Sales, since: object, unit: str | None, recent: Recent | None) -> "Timeline":
        """Period 0 ends at `since`, or before the `recent` baskets. With neither, it is empty."""
        engine = sales.scope.engine
        start, is_later = Sql(f"NULL::{sales.time_type}"), recent.is_added if recent else TRUE
        if since is not None:
            instant = windows.parse(engine, since, sales.time_type, "since")
            start = windows.moment(instant, sales.time_type)
            is_later = Sql(f"ts >= {start}")
        later: Sql = _sql("later", rows=sales.rows, is_later=is_later, since=start)
        if unit:
            in_units = _sql("in_units", rows=later, unit=literal(unit))
            later = engine.shards.make("later", in_units)
        periods, notes = _later_periods(sales, later, unit), tuple[str, ...]()
        if not periods:
            raise UsageError("There are no baskets after period 0. Give an earlier since.")
        if len(periods) > 1 and periods[-1].ends_early_at:
            periods, notes = _join_short_end(sales, later, periods, unit)
        elif len(periods) > 1:
            notes = _note_on_distant_end(periods[-2], periods[-1], unit)
        earlier = _sql("earlier", rows=sales.rows, is_later=is_later)
        firsts = engine.shards.gather(_sql("first_time", rows=earlier))
        first = engine.value(_sql("start", shards=firsts))
        zero = TrendPeriod(sales.baskets(earlier), first)
        return Timeline([zero, *periods], unit, recent is not None, notes)

    def in_words(self) -> dict[str, str]:
        """What the periods are, as topics of the result's question."""
        zero, *later = self.periods
        fewest, most = (extreme(period.baskets.size for period in later) for extreme in (min, max))
        text = counted(most, "basket")
        if fewest < most:
            text = f"{fewest:,} to {text}"
        if self.is_last_added:
            text += ", last added"
        if later[0].begins_text and (self.unit or not self.is_last_added):
            text += f", from {later[0].begins_text.removesuffix(' 00:00:00')} on"
        text = f"1 to {len(later)} are {self.unit}s of {text}" if later[1:] else f"1 is {text}"
        if zero.baskets.size:
            text = f"0 is the {counted(zero.baskets.size, 'basket')} before; {text}"
        if end := later[-1].ends_early_at:
            partial = f"only part of a {self.unit}, since the data ends on {end}"
            return {"Periods": text, LAST_PERIOD: partial}
        return {"Periods": text}


def _later_periods(sales: Sales, later: Sql, unit: str | None) -> list[TrendPeriod]:
    engine, periods = sales.scope.engine, []
    times = engine.shards.gather(_sql("times", rows=later))
    found = _sql("periods", times=times, unit=literal(unit) if unit else None)
    for begins, begins_text, ends_early_at in engine.run(found):
        rows = _sql("rows", rows=later, one=begins, other=begins) if unit else later
        if (baskets := sales.baskets(rows)).size:
            periods.append(TrendPeriod(baskets, begins, begins_text, ends_early_at))
    return periods


def _note_on_distant_end(
    before: TrendPeriod, last: TrendPeriod, unit: str | None
) -> tuple[str, ...]:
    """A mistyped year makes a last period of its own, in which every set seems to have faded."""
    is_far = (last.begins or 0) - (before.begins or 0) > _LONG_GAP
    if not is_far or last.baskets.size >= _MIN_SHARE * before.baskets.size:
        return ()
    return (
        f"The last {unit} begins on {last.begins_text}, years after the others, and has only "
        f"{counted(last.baskets.size, 'basket')}, so sets seem to have faded. "
        + Message("If that date is wrong, leave it out with {row_filter}."),
    )


def _join_short_end(
    sales: Sales, later: Sql, periods: list[TrendPeriod], unit: str | None
) -> tuple[list[TrendPeriod], tuple[str, ...]]:
    """In a last period of only a few baskets, nearly every set would seem to fade."""
    *others, before, last = periods
    if last.baskets.size >= _MIN_SHARE * before.baskets.size:
        return periods, ()
    both = _sql("rows", rows=later, one=before.begins, other=last.begins)
    note = (
        f"The data ends early in the last {unit}, which has only "
        f"{counted(last.baskets.size, 'basket')}. It is joined to the period before it."
    )
    return [*others, before._replace(baskets=sales.baskets(both), ends_early_at=None)], (note,)
