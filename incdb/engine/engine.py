"""The one place that runs SQL: statements, scratch tables and transactions."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from threading import RLock
from typing import Any

import duckdb

from incdb.engine.failures import translated
from incdb.engine.shards import Shards
from incdb.engine.sql import Sql, Statement, name, rows_of
from incdb.errors import StateError

log = logging.getLogger("incdb.sql")

Values = Mapping[str, object]
Progress = Callable[[str], None]

ROW_GROUP = 122_880
"""Rows that DuckDB hands to one thread when it scans a table."""

_PINNED = {
    "preserve_insertion_order": "false",
    "default_order": "'ASC'",
    "integer_division": "false",
}
"""What incdb's statements rely on, whatever the database's owner has set."""
_SETTINGS = "; ".join(f"SET SESSION {setting} = {value}" for setting, value in _PINNED.items())
_RESET_SETTINGS = "; ".join(f"RESET SESSION {name}" for name in (*_PINNED, "perfect_ht_threshold"))


class Table(Sql):
    """A table's name, with the number of rows that it was made with."""

    size: int


def is_scratch(table: str) -> bool:
    return table.startswith(name("temp", "main"))


class Engine:
    """A DuckDB connection, as incdb uses it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, prefix: str = "incdb"):
        """The names of scratch tables begin with `prefix`."""
        self.connection, self._prefix = connection, prefix
        self.report: Progress = lambda stage: None
        self.lock = RLock()
        self.shards = Shards(self)
        self._scratch: list[Sql] = []
        self._discarded: list[Sql] = []
        self._serial = count(1)

    def run(self, statement: str, values: Values | None = None) -> list[tuple[Any, ...]]:
        """Run a statement with those of `values` that it mentions, and return its rows."""
        log.debug("%s", statement)
        mentioned = set(re.findall(r"\$(\w+)", statement)) if values else ()
        bound = {key: value for key, value in (values or {}).items() if key in mentioned}
        return self.connection.execute(statement, bound or None).fetchall()

    def row(self, statement: str, values: Values | None = None) -> tuple[Any, ...]:
        return self.run(statement, values)[0]

    def value(self, statement: str, values: Values | None = None) -> Any:
        """The first value of the first row, or None without rows."""
        rows = self.run(statement, values)
        return rows[0][0] if rows else None

    def count(self, relation: Sql, where: str = "true") -> int:
        return int(self.value(rows_of(relation, where, "count(*)")))

    def columns(self, relation: Sql) -> dict[str, str]:
        """Each column's type, by name."""
        return {row[0]: row[1] for row in self.run(f"DESCRIBE {rows_of(relation)}")}

    def setting(self, setting: str) -> Any:
        return self.value("SELECT current_setting($setting)", {"setting": setting})

    def scratch(self, purpose: str) -> Sql:
        """Name a temporary table that lasts until the transaction ends."""
        table = name("temp", "main", f"{self._prefix}_{purpose}_{next(self._serial)}")
        self._scratch.append(table)
        return table

    def make(self, purpose: str, select: Statement, values: Values | None = None) -> Table:
        """Hold the rows of `select` in a new scratch table."""
        return self.create(self.scratch(purpose), select, values)

    def held(self, purpose: str, rows: Sql) -> Table:
        """The same, unless the rows are those of a table that was just made."""
        return rows if isinstance(rows, Table) else self.make(purpose, rows_of(rows))

    def gather(self, purpose: str, selects: Iterable[Statement]) -> Table:
        """Hold the rows of one or more `selects` in a new scratch table, running one at a time."""
        first, *others = selects
        table = self.make(purpose, first)
        for select in others:
            table.size += self.insert(table, select)
        return table

    def create(self, table: Sql, select: Statement, values: Values | None = None) -> Table:
        kind = "TEMP TABLE" if is_scratch(table) else "TABLE"
        made = Table(table)
        made.size = self.value(f"CREATE OR REPLACE {kind} {table} AS\n{select}", values)
        return made

    def insert(self, table: Sql, select: Statement, values: Values | None = None) -> int:
        return int(self.value(f"INSERT INTO {table} BY NAME\n{select}", values))

    def delete(self, table: Sql, where: str, values: Values | None = None) -> int:
        return int(self.value(f"DELETE FROM {table} WHERE {where}", values))

    def drop(self, *tables: Sql) -> None:
        if tables:
            self.run(";\n".join(f"DROP TABLE IF EXISTS {table}" for table in tables))
            self._scratch = [table for table in self._scratch if table not in tables]

    def keep(self, table: Sql) -> None:
        """Let a scratch table outlive its transaction, until it is discarded."""
        self._scratch.remove(table)

    def discard(self, table: Sql) -> None:
        """Drop a kept table with the next transaction. Safe to call from a finalizer."""
        self._discarded.append(table)

    @contextmanager
    def registered(self, rows: object) -> Iterator[Sql]:
        """Make a data frame or an Arrow stream readable, under the name that is yielded."""
        view = f"incdb_rows_{next(self._serial)}"
        self.connection.register(view, rows)
        try:
            yield name(view)
        finally:
            with suppress(duckdb.Error):  # a failed transaction takes the view with it
                self.connection.unregister(view)

    @contextmanager
    def direct_grouping(self, groups: int) -> Iterator[None]:
        """Let GROUP BY index an array, with no hashing, when its keys have this few values.

        DuckDB rounds each key's range, with room for NULL, up to a power of two.
        """
        self.run(f"SET SESSION perfect_ht_threshold = {max(groups - 1, 0).bit_length()}")
        yield
        self.run("RESET SESSION perfect_ht_threshold")

    def pin_settings(self) -> None:
        self.run(_SETTINGS)

    def refuse_open_transaction(self) -> None:
        """A nested BEGIN would destroy the caller's transaction, so look before starting one."""
        try:
            is_open = self.value("SELECT txid_current()") == self.value("SELECT txid_current()")
        except (duckdb.TransactionException, duckdb.InvalidInputException):  # open, and failed
            is_open = True
        if is_open:
            raise StateError(
                "The connection has an open transaction. Commit it or roll it back first."
            )

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read one consistent state of the database, leaving the connection as it was."""
        self.refuse_open_transaction()
        self.run("BEGIN")
        try:
            yield
        finally:
            self._roll_back()

    @contextmanager
    def transaction(self, *, commit: bool = True) -> Iterator[None]:
        """Do all of the work or none of it. Scratch tables end with it."""
        with self.lock, translated():
            self.refuse_open_transaction()
            while self._discarded:
                self.drop(self._discarded.pop())
            is_committed = False
            try:
                self.pin_settings()
                self.run("BEGIN")
                yield
                if commit:
                    self.shards.prepare_commit()
                    self.drop(*self._scratch)
                    self.run("COMMIT")
                    is_committed = True
            finally:
                self.shards.release(is_committed=is_committed)
                self._scratch.clear()
                if not is_committed:
                    self._roll_back()
                with suppress(duckdb.Error):  # a fatal error has closed the database
                    self.run(_RESET_SETTINGS)

    def _roll_back(self) -> None:
        with suppress(duckdb.Error):  # the transaction may have ended already
            self.run("ROLLBACK")
