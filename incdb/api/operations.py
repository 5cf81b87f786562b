"""Operations on all views of a database: status, scheduled refreshes and relocation."""

import os
from collections.abc import Iterator

from incdb.errors import UsageError
from incdb.paths import PathLike
from incdb.sources.lines.window import instant
from incdb.sources.location import Move
from incdb.storage.session import Session
from incdb.views import lifecycle, relocation, status
from incdb.views.runs import Run
from incdb.views.status import Status


class Operations:
    """The part of `Database` that schedulers and monitors use."""

    _session: Session

    def status(self) -> list[Status]:
        """Each view's age, last run, last error and next due time. No source is read."""
        self._session.require_state_file()
        with self._session.reading() as state:
            return status.of_all(state, instant(self._session.now()))

    def refresh_due(self) -> dict[str, Run]:
        """Refresh the views that are due. A failed run has an `error`, and the others go on."""
        return dict(self.due_runs())

    def due_runs(self) -> Iterator[tuple[str, Run]]:
        """Like `refresh_due`, but yields each name and run in turn, the most overdue first."""
        now = self._session.now()
        due = [(s.next_due, s.view) for s in self.status() if s.next_due and s.next_due <= now]
        for _, name in sorted(due):
            yield name, lifecycle.attempt(self._session, name)

    def relocate(self, old: PathLike, new: PathLike) -> list[str]:
        """Point views at a source, item info or warehouse that has moved, and return their names.

        `old` and `new` are tables, SELECTs or paths. A folder includes everything under it.
        """
        for place in (old, new):
            if not (isinstance(place, str | os.PathLike) and os.fspath(place).strip()):
                raise UsageError(f"relocate takes paths, table names or SELECTs, not {place!r}.")
        self._session.require_state_file()
        return relocation.relocate(self._session, Move(os.fspath(old), os.fspath(new)))
