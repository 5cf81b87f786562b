"""Sliding windows. A window's *cutoff* is the latest time that it leaves out."""

import re
from datetime import UTC, date, datetime, timedelta

from incdb.engine.engine import Engine
from incdb.engine.sql import TRUE, Sql, sql
from incdb.errors import UsageError
from incdb.sources.types import ZONED

Instant = int
"""Microseconds since 1970."""

END_OF_TIME: Instant = 2**63 - 1
"""The cutoff of a window over no lines."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def interval(engine: Engine, length: object, argument: str) -> str:
    """Check a length of time, and give it as text that DuckDB reads."""
    text = f"{length // timedelta(microseconds=1)} us" if isinstance(length, timedelta) else length
    has_unit = isinstance(text, str) and re.search(r"[A-Za-z]", text)
    if not (has_unit and engine.value(sql("sources/is_interval"), {"text": text})):
        raise UsageError(
            f"{argument} must be a length of time such as '90 days', up to 1,000 years, "
            f"not {length!r}."
        )
    return str(text)


def cutoff(engine: Engine, lines: Sql, window: str | None) -> Instant | None:
    if window is None:
        return None
    newest = engine.shards.gather(sql("sources/newest_line", lines=lines))
    found = engine.value(sql("sources/cutoff", newest=newest), {"window": window})
    return END_OF_TIME if found is None else int(found)


def after(instant: Instant | None, time_type: str) -> Sql:
    """The condition that a line's `ts` is later than a cutoff."""
    if instant is None:
        return TRUE
    return Sql("false" if instant == END_OF_TIME else f"ts > {moment(instant, time_type)}")


def moment(instant: Instant | Sql, time_type: str) -> Sql:
    return Sql(f"make_timestamp{'tz' if time_type == ZONED else ''}({instant}::BIGINT)")


def instant(time: datetime) -> Instant:
    return (time.astimezone(UTC) - _EPOCH) // timedelta(microseconds=1)


def parse(engine: Engine, value: object, time_type: str, argument: str) -> Instant:
    """A user's time. One without a zone is in the connection's."""
    found = None
    if isinstance(value, str | date):
        found = engine.value(sql("sources/parse_time", type=Sql(time_type)), {"value": value})
    if found is None:
        raise UsageError(
            f"{argument} must be a date or a time such as '2024-03-01', not {value!r}."
        )
    return int(found)
