"""A loop that refreshes views as they fall due, and holds no file in between."""

import json
import signal
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from incdb.api.database import Database
from incdb.engine.interrupts import Stop
from incdb.errors import Error, LockedError
from incdb.views import runs
from incdb.views.schedule import FIRST_RETRY, SECOND, back_off

_LONGEST_SLEEP = timedelta(seconds=60)
"""A new schedule, or a jump of the clock, is noticed within this time."""


class Scheduler:
    """`connect` opens the database for each round of runs; `state` is the file with the views."""

    def __init__(
        self,
        connect: Callable[[], AbstractContextManager[Database]],
        state: Path | None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        sleep: Callable[[float], None] = time.sleep,
    ):
        self._connect, self._state, self._now, self._sleep = connect, state, clock, sleep
        self._stop = Stop()
        self._has_started = False
        self._failures = 0

    def run(self) -> None:
        """Run until Ctrl-C or SIGTERM. Either rolls back a refresh that is in progress."""
        with suppress(KeyboardInterrupt), self._stop.on(signal.SIGINT, signal.SIGTERM):
            while not self._stop.is_asked:
                self._wait(self._try_round())

    def _try_round(self) -> datetime | None:
        """An error in the first round is raised. Later ones are logged, and retried."""
        try:
            due = self._round()
        except Error as error:
            if not (self._has_started or isinstance(error, LockedError)):
                raise
            self._failures += 1
            due = self._now() + timedelta(microseconds=back_off(SECOND, min(self._failures, 7)))
            line = {"started": self._now().isoformat(), "view": None, "error": str(error)}
            runs.lines.info("%s", json.dumps(line))
        else:
            self._failures = 0
        self._has_started = True
        return due

    def _round(self) -> datetime | None:
        """Refresh the views that are due, and return the time when the next one will be."""
        with self._connect() as db:
            before = {status.view: status.next_due for status in db.status()}
            ran = set()
            for name, _ in db.due_runs():
                ran.add(name)
                if self._stop.is_asked:
                    break
            after = {status.view: status.next_due for status in db.status()}
        # A full disk can keep a failure, and so its back-off, from being recorded.
        retry = self._now() + timedelta(microseconds=FIRST_RETRY)
        stuck = {name for name in ran if after.get(name) == before[name]}
        return min((retry if n in stuck else due for n, due in after.items() if due), default=None)

    def _wait(self, due: datetime | None) -> None:
        """Sleep until `due`, or until the file has changed, without opening it."""
        stamp = self._stamp()
        while not self._stop.is_asked and stamp == self._stamp():
            left = _LONGEST_SLEEP if due is None else due - self._now()
            if left <= timedelta(0):
                return
            self._sleep(min(left, _LONGEST_SLEEP).total_seconds())

    def _stamp(self) -> int | None:
        try:
            return self._state.stat().st_mtime_ns if self._state else None
        except OSError:
            return None
