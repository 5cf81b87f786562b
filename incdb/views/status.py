"""The health of each view, and when it is next due."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from incdb.messages import restored
from incdb.sources.lines.window import Instant
from incdb.storage.state import State
from incdb.views import catalog, runs
from incdb.views import schedule as schedules
from incdb.views.catalog import ViewRecord
from incdb.views.schedule import SECOND, datetime_of

Health = Literal["ok", "due", "overdue", "failing"]

_LONGEST_GRACE = 3600 * SECOND


@dataclass(frozen=True)
class Status:
    """One view's health, as `Database.status` returns it.

    Attributes:
        view: The view's name.
        health: "ok", "due", "overdue" or "failing". A view that is due becomes overdue after an
            hour, or at its next scheduled time if that is sooner. After a failed refresh, it is
            failing until a refresh succeeds.
        as_of: When the source was last read, and the answer matched it.
        age: The time since `as_of`.
        schedule: The view's schedule, if it has one.
        next_due: When the view is next due, or when a failed refresh will be retried.
        last_run: When the latest run began.
        last_strategy: The strategy of the latest run, or None if it failed.
        last_seconds: How long the latest run took.
        failures: How many refreshes have failed since the last that succeeded.
        last_error: The error message of the latest of those failures.
        is_healthy: Whether `health` is "ok" or "due".

    Example:
        >>> all(status.is_healthy for status in db.status())
        True
    """

    view: str
    health: Health
    as_of: datetime
    age: timedelta
    schedule: str | None
    next_due: datetime | None
    last_run: datetime
    last_strategy: str | None
    last_seconds: float
    failures: int
    last_error: str | None

    @property
    def is_healthy(self) -> bool:
        return self.health in ("ok", "due")


def of_all(state: State, now: Instant) -> list[Status]:
    views = sorted(catalog.all_views(state), key=lambda view: view.name)
    return [_status(state, view, now) for view in views]


def next_due(view: ViewRecord) -> Instant | None:
    """When the view should next be refreshed, or None if only a user will refresh it.

    That is the first scheduled time after the source was last read, so that several missed times
    lead to one run. A view whose published file may be out of date is due at once.
    """
    text = view.definition.schedule
    schedule = schedules.parse(text) if text else None
    times = [schedule.after(view.as_of, view.created)] if schedule else []
    if view.unpublished_since is not None:
        times.append(view.unpublished_since)
    if times and (failure := view.failure):
        first_retry = schedule.first_retry if schedule else schedules.FIRST_RETRY
        return failure.time + schedules.back_off(first_retry, failure.count)
    return min(times, default=None)


def _status(state: State, view: ViewRecord, now: Instant) -> Status:
    started, strategy, seconds = runs.last(state, view)
    due, failure = next_due(view), view.failure
    return Status(
        view=view.name,
        health=_health(view, due, now),
        as_of=datetime_of(view.as_of),
        age=timedelta(microseconds=now - view.as_of),
        schedule=view.definition.schedule,
        next_due=None if due is None else datetime_of(due),
        last_run=datetime_of(started),
        last_strategy=strategy,
        last_seconds=seconds,
        failures=failure.count if failure else 0,
        last_error=restored(failure.error, failure.parts) if failure else None,
    )


def _health(view: ViewRecord, due: Instant | None, now: Instant) -> Health:
    if view.failure:
        return "failing"
    if due is None or now < due:
        return "ok"
    deadline = due + _LONGEST_GRACE
    if text := view.definition.schedule:
        deadline = min(deadline, schedules.parse(text).after(due, view.created))
    return "due" if now < deadline else "overdue"
