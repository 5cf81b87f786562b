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
        """Report the health of each view, without reading any source.

        Returns:
            A `Status` for each view, sorted by name.

        Example:
            >>> [(status.view, status.health) for status in db.status()]
            [('cross_sell', 'ok')]
        """
        self._session.require_state_file()
        with self._session.reading() as state:
            return status.of_all(state, instant(self._session.now()))

    def refresh_due(self) -> dict[str, Run]:
        """Refresh the views that are due by their schedules.

        Returns:
            A dict from the name of each such view to its `Run`. A failure raises nothing and does
            not stop the other views; its `Run` has an `error`.

        Example:
            >>> db.refresh_due()  # no view is due
            {}
        """
        return dict(self.due_runs())

    def due_runs(self) -> Iterator[tuple[str, Run]]:
        """Refresh the views that are due, one at a time, starting with the most overdue.

        Returns:
            An iterator over each view's name and `Run`. Each step of it runs one refresh.

        Example:
            >>> for name, run in db.due_runs():
            ...     print(name, run.error or "refreshed")
        """
        now = self._session.now()
        due = [(s.next_due, s.view) for s in self.status() if s.next_due and s.next_due <= now]
        for _, name in sorted(due):
            yield name, lifecycle.attempt(self._session, name)

    def relocate(self, old: PathLike, new: PathLike) -> list[str]:
        """Point views at a source, item info or warehouse that has moved.

        Args:
            old: The old path, table name or SELECT. A folder includes everything under it.
            new: Where the same data is now.

        Returns:
            The names of the views that were changed.

        Example:
            >>> _ = db.sql("ALTER TABLE sales RENAME TO receipts")
            >>> db.relocate("sales", "receipts")
            ['cross_sell']
        """
        for argument, place in (("old", old), ("new", new)):
            if not (isinstance(place, str | os.PathLike) and os.fspath(place).strip()):
                message = f"relocate takes paths, table names or SELECTs, not {place!r}."
                raise UsageError(message, argument=argument, value=place)
        self._session.require_state_file()
        return relocation.relocate(self._session, Move(os.fspath(old), os.fspath(new)))
