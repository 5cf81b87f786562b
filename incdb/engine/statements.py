"""Runs and logs every SQL statement, and manages scratch tables for intermediate results."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

import duckdb

from incdb.engine.sql import Sql, as_select, name, rows_of

log = logging.getLogger("incdb.sql")

Values = Mapping[str, object]

_WORTH_RELEASING = 50_000
"""The rows from which a table's memory is worth a statement for each column."""


class Table(Sql):
    """A table's name, with the number of rows that it was made with."""

    size: int


def is_scratch(table: str) -> bool:
    return table.startswith(name("temp", "main"))


class Runner:
    """Runs statements on a connection. `Engine` adds transactions, settings and shards."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, prefix: str = "incdb"):
        """The names of scratch tables begin with `prefix`."""
        self.connection, self._prefix = connection, prefix
        self.trace: list[str] | None = None
        """If set to a list, each statement that runs is appended to it."""
        self._scratch: list[Sql] = []
        self._serial = count(1)

    def run(self, statement: str, values: Values | None = None) -> list[tuple[Any, ...]]:
        """Run a statement with those of `values` that it mentions, and return its rows."""
        return self._execute(statement, values)

    def _execute(self, statement: str, values: Values | None = None) -> list[tuple[Any, ...]]:
        log.debug("%s", statement)
        if self.trace is not None:
            self.trace.append(statement)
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

    def scratch(self, purpose: str) -> Sql:
        """Name a temporary table that lasts until the transaction ends."""
        table = name("temp", "main", f"{self._prefix}_{purpose}_{next(self._serial)}")
        self._scratch.append(table)
        return table

    def make(self, purpose: str, rows: Sql, values: Values | None = None) -> Table:
        """Store the rows of a statement or a table in a new scratch table."""
        return self.create(self.scratch(purpose), rows, values)

    def held(self, purpose: str, rows: Sql) -> Table:
        """Like `make`, but if `rows` is already a `Table`, return it instead of copying it."""
        return rows if isinstance(rows, Table) else self.make(purpose, rows)

    def gather(self, purpose: str, selects: Iterable[Sql]) -> Table:
        """Store the rows of one or more `selects` in a new scratch table, running one at a time."""
        remaining = iter(selects)
        table = self.make(purpose, next(remaining))
        for select in remaining:
            table.size += self.insert(table, select)
        return table

    def create(self, table: Sql, rows: Sql, values: Values | None = None) -> Table:
        kind = "TEMP TABLE" if is_scratch(table) else "TABLE"
        made = Table(table)
        made.size = self.value(f"CREATE OR REPLACE {kind} {table} AS\n{as_select(rows)}", values)
        return made

    def insert(self, table: Sql, rows: Sql, values: Values | None = None) -> int:
        return int(self.value(f"INSERT INTO {table} BY NAME\n{as_select(rows)}", values))

    def delete(self, table: Sql, where: str, values: Values | None = None) -> int:
        return int(self.value(f"DELETE FROM {table} WHERE {where}", values))

    def drop(self, *tables: Sql) -> None:
        """Drop tables, and free most of the memory of a large scratch `Table` at once.

        DuckDB keeps a dropped table's rows until the transaction ends, but not a dropped column's.
        """
        for table in tables:
            if isinstance(table, Table) and is_scratch(table) and table.size >= _WORTH_RELEASING:
                drops = [f"DROP COLUMN {name(column)}" for column in self.columns(table)]
                changes = ["ADD COLUMN incdb_placeholder BOOLEAN", *drops]
                self.run(";\n".join(f"ALTER TABLE {table} {change}" for change in changes))
        if tables:
            self.run(";\n".join(f"DROP TABLE IF EXISTS {table}" for table in tables))
            self._scratch[:] = [table for table in self._scratch if table not in tables]

    @contextmanager
    def registered(self, rows: object) -> Iterator[Sql]:
        """Make a data frame or an Arrow stream readable, under the name that is yielded."""
        view = f"incdb_rows_{next(self._serial)}"
        self.connection.register(view, rows)
        try:
            yield name(view)
        finally:
            with suppress(duckdb.Error):  # if the transaction failed, rollback drops the view
                self.connection.unregister(view)
