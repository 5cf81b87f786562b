"""Sliding windows. A window's *cutoff* is the latest time that it leaves out.

A line is *due* unless its time is more than a day ahead of the clock.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, literal, sql
from incdb.errors import UsageError
from incdb.messages import Mention
from incdb.sources.types import ZONED

Instant = int
"""Microseconds since 1970."""

END_OF_TIME: Instant = 2**63 - 1
"""The cutoff of a window over no lines."""

PERIODS = ("day", "week", "month", "quarter", "year")

_DAY = 86_400_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def interval(engine: Engine, length: object, argument: str) -> str:
    """Check a length of time, and give it as text that DuckDB reads."""
    text = f"{length // timedelta(microseconds=1)} us" if isinstance(length, timedelta) else length
    has_unit = isinstance(text, str) and re.search(r"[A-Za-z]", text)
    if not (has_unit and engine.value(sql("sources/lines:is_usable_length"), {"text": text})):
        raise UsageError(
            Mention(argument) + f" must be a length of time such as '90 days', up to 1,000 years, "
            f"not {length!r}.",
            argument=argument,
            value=length,
        )
    return str(text)


def as_interval(length: str | int) -> Sql:
    """SQL for a length from `Source.time_span`. See `times` for how whole numbers are held."""
    if isinstance(length, int):
        return Sql(f"to_microseconds({length}::BIGINT)")
    return Sql(f"{literal(length)}::INTERVAL")


@dataclass(frozen=True)
class Span:
    """The times after `cutoff`, up to and including `end`. None is no limit."""

    cutoff: Instant | None = None
    end: Instant | None = None

    def holds(self, time_type: str) -> Sql:
        """The condition that a line's `ts` is in the span."""
        if self.cutoff == END_OF_TIME:
            return Sql("false")
        limits = self.cutoff, self.end
        cutoff, end = (None if at is None else moment(at, time_type) for at in limits)
        return sql("sources/lines:is_in_span", cutoff=cutoff, end=end)


def span(engine: Engine, lines: Sql, window: str | None, now: Instant, time_type: str) -> Span:
    """The times that a window covers. It ends with the newest of the `lines`.

    Lines more than a day ahead of the clock are left out, unless all of them are.
    """
    if window is None:
        return Span()
    times = _latest_times(engine, lines, now, time_type)
    limits = sql("sources/lines:window_limits", times=times)
    cutoff, end = engine.row(limits, {"window": window})
    return Span(END_OF_TIME if cutoff is None else cutoff, end)


def due_span(engine: Engine, lines: Sql, now: Instant, time_type: str) -> Span:
    """All times but those more than a day ahead of the clock, unless all the `lines` are ahead."""
    times = _latest_times(engine, lines, now, time_type)
    return Span(end=engine.value(sql("sources/lines:last_due_time", times=times)))


def _latest_times(engine: Engine, lines: Sql, now: Instant, time_type: str) -> Sql:
    latest = sql("sources/lines:latest_times", lines=lines, latest_due=latest_due(now, time_type))
    return engine.shards.gather(latest)


def latest_due(now: Instant, time_type: str) -> Sql:
    """A day ahead of the clock. A line with a later time is taken to be in the future."""
    return moment(now + _DAY, time_type)


def moment(instant: Instant | Sql, time_type: str) -> Sql:
    return Sql(f"make_timestamp{'tz' if time_type == ZONED else ''}({instant}::BIGINT)")


def instant(time: datetime) -> Instant:
    return (time.astimezone(UTC) - _EPOCH) // timedelta(microseconds=1)


def parse(engine: Engine, value: object, time_type: str, argument: str) -> Instant:
    """Read a time that the user gave. Without a time zone, it is in the connection's."""
    found = None
    if isinstance(value, str | date):
        found = engine.value(f"SELECT epoch_us(TRY_CAST($value AS {time_type}))", {"value": value})
    if found is None:
        raise UsageError(
            Mention(argument) + f" must be a date or a time such as '2024-03-01', not {value!r}.",
            argument=argument,
            value=value,
        )
    return int(found)
