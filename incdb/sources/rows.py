"""A location while it is open for reading."""

import glob
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, rows_of, sql
from incdb.errors import MissingError, SourceError
from incdb.sources.files import Stamps
from incdb.sources.location import Location
from incdb.sources.needs import folded
from incdb.wording import alternatives

FILE = "incdb_file"
"""The column that tells which file a row came from."""


def parquet(paths: Iterable[str], options: str = "") -> Statement:
    """The rows of Parquet files, with `FILE`. `options` are SQL, each after a comma."""
    return sql("sources/parquet", paths=patterns(paths), file=literal(FILE), options=Sql(options))


def patterns(paths: Iterable[str]) -> Sql:
    """DuckDB takes each path for a pattern."""
    return literal([glob.escape(path) for path in paths])


@dataclass
class Rows:
    location: Location
    read: Callable[["Rows"], Sql]
    """Gives `relation`. Files that have not changed are never asked for it."""
    reader: Engine
    """The connection that sees `relation`."""
    engine: Engine
    """The connection that mines, which may be another."""
    files: Stamps | None = None
    notes: list[str] = field(default_factory=list)
    """What the user should know about how the rows were read."""
    doubts: list[str] = field(default_factory=list)
    """Why columns of a CSV file that look like numbers or dates are text."""

    is_spread: ClassVar[bool] = False
    """Whether only Spark's tasks read the rows."""

    @cached_property
    def relation(self) -> Sql:
        return self.read(self)

    @cached_property
    def columns(self) -> dict[str, str]:
        columns = self.reader.columns(self.relation)
        return {column: kind for column, kind in columns.items() if column != FILE}

    @property
    def names(self) -> list[str]:
        """The user's columns, without incdb's own and the index that pandas saves."""
        return [c for c in self.columns if not c.startswith(("incdb_", "__index_level_"))]

    def column(self, wanted: str, argument: str) -> str:
        """The real spelling of the column that the user named in `argument`."""
        if wanted in self.columns:
            return wanted
        for column in self.columns:
            if folded(column) == folded(wanted):
                return column
        raise MissingError(
            f"There is no column {wanted!r} (given as {argument}) in {self.location.label}."
            + alternatives(wanted, self.names)
        )

    def require_in_each_file(self, columns: Collection[str], paths: list[str]) -> None:
        """Files are united by column name, which would read a missing column as NULLs."""
        if self.location.kind != "parquet" or len(self.files or ()) < 2 or not paths:
            return
        lacking = sql("sources/missing_column", paths=patterns(paths))
        for path, column in self.reader.run(lacking, {"columns": list(columns)}):
            raise SourceError(f"There is no column {column!r} in {path}, as in the other files.")

    def of_files(self, paths: list[str]) -> Sql:
        listed = f"{FILE} IN ({join(map(literal, paths))})" if paths else "false"
        return rows_of(self.relation, listed)

    def bring(self, select: Statement) -> Sql:
        """Make the rows of `select` cheap for the engine to scan more than once."""
        if self.reader.connection is not self.engine.connection:
            return self._transfer(select)
        if self.reader is not self.engine or self.location.kind in ("select", "csv"):
            return self.reader.make("lines", select)
        return select

    def _transfer(self, select: Statement) -> Sql:
        """Stream rows between connections."""
        types = self.reader.columns(select)
        stream = self.reader.connection.sql(transit.sent(select, types)).to_arrow_reader()
        with self.engine.registered(stream) as arrived:
            return self.engine.make("lines", transit.received(arrived, types))
