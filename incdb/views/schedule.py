"""When a view is next due: by its schedule, or by the back-off after a failure."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import duckdb
from cronsim import CronSim, CronSimError

from incdb.engine.engine import Engine
from incdb.errors import UsageError
from incdb.sources.lines.window import Instant, instant

SECOND = 1_000_000
FIRST_RETRY = 60 * SECOND
LONGEST_RETRY = 3600 * SECOND

_CRON = re.compile(r"(?:CRON_TZ=(\S+) )?(@\w+|\S+(?: \S+){4})(?: (\S+))?")
_LENGTH = (
    "SELECT epoch(length), year(length) != 0 OR month(length) != 0 "
    "FROM (SELECT TRY_CAST($text AS INTERVAL) AS length)"
)
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Cron:
    expression: str
    zone: tzinfo
    first_retry = FIRST_RETRY

    def after(self, time: Instant, origin: Instant) -> Instant:
        """The next scheduled time. In the hour that clocks repeat, cronsim may yield a past one."""
        slots = CronSim(self.expression, datetime_of(time).astimezone(self.zone))
        return next(slot for slot in map(instant, slots) if slot > time)


@dataclass(frozen=True)
class Interval:
    length: int

    @property
    def first_retry(self) -> int:
        return min(self.length, FIRST_RETRY)

    def after(self, time: Instant, origin: Instant) -> Instant:
        """The next multiple of the length since `origin`, so a late run does not delay the next."""
        return time + self.length - (time - origin) % self.length


Schedule = Cron | Interval


@cache
def parse(text: str) -> Schedule:
    return _interval(text) or _cron(text)


def back_off(first: int, failures: int) -> int:
    """How long to wait after this many failures in a row. Each failure doubles the wait."""
    return min(first << min(failures - 1, 32), LONGEST_RETRY)


def datetime_of(time: Instant) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=time)


def _interval(text: str) -> Interval | None:
    if "*" in text or not re.search(r"[A-Za-z]", text):
        return None
    with duckdb.connect() as connection:
        length, has_months = Engine(connection).row(_LENGTH, {"text": text})
    if length is None:
        return None
    if has_months:
        raise _schedule_error(text, "months differ in length, so use cron, such as '0 0 1 * *'")
    if not 1 <= length <= timedelta(days=366).total_seconds():
        raise _schedule_error(text, "an interval is from a second to 366 days")
    return Interval(round(length * SECOND))


def _cron(text: str) -> Cron:
    match = _CRON.fullmatch(" ".join(text.split()))
    if not match or (match[1] and match[3]):
        raise _schedule_error(text, "cron has five fields and at most one time zone")
    expression, zone = _NICKNAMES.get(match[2], match[2]), match[1] or match[3]
    try:
        next(CronSim(expression, datetime_of(0)))
    except (CronSimError, StopIteration) as error:
        raise _schedule_error(text, str(error).lower() or "that day never comes") from None
    try:
        return Cron(expression, ZoneInfo(zone) if zone else UTC)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise _schedule_error(text, f"there is no time zone {zone!r}") from None


def _schedule_error(text: str, cause: str) -> UsageError:
    return UsageError(
        f"schedule cannot be {text!r}: {cause}. Give an interval such as '15 minutes', or cron "
        "such as '0 2 * * *' or '0 2 * * * Europe/London'."
    )
