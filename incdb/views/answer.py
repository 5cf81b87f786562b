"""A view's answer table, and the log of the rows that entered and left it."""

from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, join, name, rows_of
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.sources.lines.window import Instant
from incdb.storage.state import State
from incdb.views.catalog import ViewRecord

_sql = SqlFile("views/changes")


@dataclass(frozen=True)
class Past:
    """A view that is being rebuilt, with copies of its answer and its log."""

    view: ViewRecord
    rows: Table
    log: Table


@dataclass(frozen=True)
class AnswerTable:
    """Owns `incdb.<name>` and the log, which has `run`, `found` and `change` before its columns."""

    state: State
    view: ViewRecord

    @property
    def table(self) -> Sql:
        return self.state.answer(self.view.name)

    def rows(self) -> Statement:
        """The rows in their order. A refresh appends a changed segment, so this sorts by `by`."""
        by = self.view.definition.question.by_columns()
        return _in_order(self.table, first=join(f"{name(c)} ASC NULLS LAST" for c in by))

    def replace(self, rows: Table, now: Instant, values: Sql | None, *, is_news: bool) -> None:
        """Replace the answer with `rows`, and log the rows that entered and left it.

        If `values` (by_value) is given, only those segments are replaced. A run that changes no
        row still becomes the view's last change if `is_news`, for example after new baskets.
        """
        engine, view, table = self.state.engine, self.view, self.table
        is_replaced, found = self._is_among(values) if values else TRUE, 0
        changes = self._compare(table, rows, is_replaced, now)
        if not view.last_change:
            self._refuse_log_columns()
            engine.create(self._log, _sql("empty_log", answer=rows))
            view.created = now
        elif engine.value(_sql("have_same_types", old=table, new=rows)):
            found = engine.insert(self._log, changes)
        else:  # a type has widened
            engine.create(self._log, _sql("widened_log", log=self._log, changes=changes))
            found = engine.count(self._log, f"run = {view.last_run}")
            types = engine.columns(rows).items()
            casts = join(f"{name(c)}::{kind} AS {name(c)}" for c, kind in types)
            engine.create(table, _in_order(table, casts))
        in_order = engine.as_user(in_order=True)  # which is faster than sorting by rowid
        if values:
            engine.delete(table, is_replaced)
            in_order.insert(table, rows)
        else:
            in_order.create(table, rows)
        if found or is_news or not view.last_change:
            view.last_change = view.last_run
        self._trim(now)

    def past(self) -> Past:
        make = self.state.engine.make
        return Past(self.view, make("past", self.table), make("log", self._log))

    def follow(self, past: Past) -> None:
        """Log how a new answer differs from that of the view's earlier definition.

        If their rows are of different kinds, the log starts again with every row as added.
        """
        engine, view = self.state.engine, self.view
        was, now = engine.columns(past.rows), engine.columns(self.table)
        identity = view.definition.question.identity
        is_alike = identity == past.view.definition.question.identity and all(
            was[column] == now[column] for column in identity
        )
        aligned = join(
            f"TRY_CAST({name(c) if c in was else 'NULL'} AS {kind}) AS {name(c)}"
            for c, kind in now.items()
        )
        found, old = view.created, self.table
        if is_alike:
            old = engine.make("past", rows_of(past.rows, columns=aligned))
            engine.insert(self._log, rows_of(past.log, columns=f"run, found, change, {aligned}"))
            view.created, view.changes_from = past.view.created, past.view.changes_from
        engine.insert(self._log, self._compare(old, self.table, is_alike, found))

    def last_changes(self) -> Statement:
        return self._ordered(_sql("of_run", log=self._log, run=self.view.last_change))

    def net_changes(self, since: Instant) -> Statement:
        """The changes since a time, without rows that were both added and removed since then."""
        view = self.view
        if since < view.created:
            return self._ordered(_sql("all_added", answer=self.table))
        if view.changes_from is not None and since < view.changes_from:
            raise UsageError(
                Message(
                    "The view's history of changes does not reach back that far. It keeps "
                    "{!r}; raise that with {ALTER_HISTORY}.",
                    view.definition.keep_changes,
                )
            )
        slots = {"log": self._log, "answer": self.table, "identity": self._identity}
        return self._ordered(_sql("net", **slots, same_row=self._same_row, since=since))

    def differences(self, fresh: Sql) -> tuple[int, int]:
        """How many of some `fresh` rows the answer lacks, and how many others it has."""
        return self.state.engine.row(_sql("differences", fresh=fresh, stored=self.table))

    @property
    def _log(self) -> Sql:
        return self.state.table("changes", self.view.id)

    @property
    def _identity(self) -> Sql:
        return join(map(name, self.view.definition.question.identity))

    @property
    def _same_row(self) -> Sql:
        """The condition that `old` and `new` are the same row. A segment may be NULL."""
        columns = map(name, self.view.definition.question.identity)
        return join((f"old.{c} IS NOT DISTINCT FROM new.{c}" for c in columns), " AND ")

    def _compare(self, old: Sql, new: Sql, is_replaced: Sql | bool, now: Instant) -> Statement:
        rows = {"old": old, "new": new, "identity": self._identity, "same_row": self._same_row}
        return _sql("compare", **rows, is_replaced=is_replaced, run=self.view.last_run, at=now)

    def _is_among(self, values: Sql) -> Sql:
        by = self.view.definition.question.by_columns().items()
        same = (f"{value} IS NOT DISTINCT FROM {self.table}.{name(column)}" for column, value in by)
        return _sql("in_segments", values=values, same_segment=join(same, " AND "))

    def _refuse_log_columns(self) -> None:
        for column in self.view.definition.question.by_columns():
            if column.lower() in ("run", "found", "change"):
                raise UsageError(
                    f"A view's changes have a column {column!r} of their own. Rename by's in a "
                    "SELECT."
                )

    def _ordered(self, changes: Statement) -> Statement:
        return _sql("ordered", changes=changes, identity=self._identity)

    def _trim(self, now: Instant) -> None:
        """Delete the changes beyond `keep_changes`, except those of the last run that had any."""
        engine, view, keep = self.state.engine, self.view, self.view.definition.keep_changes
        if isinstance(keep, str):
            newest = _sql("newest_beyond_age", log=self._log, now=now)
            too_old = engine.value(newest, {"keep": keep})
        elif view.last_run > keep:
            too_old = engine.value(_sql("newest_beyond_runs", log=self._log, keep=keep))
        else:
            return
        if too_old is not None:
            engine.delete(self._log, f"found <= {too_old} AND run != {view.last_change}")
            view.changes_from = too_old


def _in_order(answer: Sql, columns: Sql | None = None, first: Sql | None = None) -> Statement:
    return _sql("in_order", answer=answer, columns=columns, first=first)
