"""A table of the warehouse, or one of its SQL views. The address is the quoted name.

That leaves out the database if it is the warehouse's own, whose file may be renamed.
"""

import json
import re
from functools import cached_property

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, name, rows_of, sql
from incdb.errors import MissingError
from incdb.sources.kind import Given, Kind, Request
from incdb.sources.location import Location
from incdb.sources.rows import Rows, SqlRows
from incdb.wording import alternatives

_PART = r'"(?:[^"]|"")+"|[^".]+'


class Table(Kind):
    name = "table"
    is_in_warehouse = True

    @classmethod
    def locate(cls, given: Given) -> Location | None:
        if not isinstance(text := given.source, str):
            return None
        catalog = given.catalog()
        tables = catalog.run(sql("sources/tables"))
        for parts in (_parts(text), [text]):
            for *found, is_stored in tables:
                if found[2].lower() == parts[-1].lower() and _means(catalog, parts, found):
                    table = name(*found[1:] if found[0] == _home(catalog, given.home) else found)
                    if is_stored:
                        return Location(Table.name, table, f"table {text!r}")
                    return Location(SqlView.name, table, repr(text))
        return None

    def open(self, request: Request) -> Rows:
        return _TableRows(self.location, request.reader, request.engine, self._in_full(request))

    def _in_full(self, request: Request) -> Sql:
        """The name that no USE, search path or temporary table can give another meaning."""
        parts = _parts(self.location.address)
        return name(*parts) if parts[2:] else name(_home(request.reader, request.home), *parts)

    def needs_catalog(self, *, holds_state: bool) -> bool:
        return not holds_state

    def as_source(self) -> str:
        parts = _parts(self.location.address)
        return ".".join(part if part.isidentifier() else name(part) for part in parts)

    def is_called(self, text: str) -> bool:
        return ends_in(self.location.address, text)


class SqlView(Table):
    """Or a temporary table. Either may need what only the user's own connection has."""

    name = "view"

    @classmethod
    def locate(cls, given: Given) -> None:
        """`Table` has looked for it."""

    def open(self, request: Request) -> Rows:
        rows = SqlRows(self.location, request.reader, request.engine, self._in_full(request))
        rows.is_cheap = False
        return rows

    def needs_catalog(self, *, holds_state: bool) -> bool:
        return True


class _TableRows(SqlRows):
    @cached_property
    def position(self) -> Sql | None:
        """Another system's table, or a view that has taken the table's name, may have no rowid."""
        is_hidden = "rowid" in map(str.lower, self.columns)
        lacks = is_hidden or _failure(self.reader, rows_of(self.relation, columns="rowid"))
        return None if lacks else Sql("rowid")


def ends_in(table: str, text: str) -> bool:
    """Whether a quoted name is `text`, with or without more parts before it."""
    table, text = (re.sub('["`]', "", each).casefold() for each in (table, text))
    return f".{table}".endswith(f".{text}")


def missing(text: str, catalog: Engine) -> MissingError:
    tables = [row[:3] for row in catalog.run(sql("sources/tables")) if row[1] != "incdb"]
    namesakes = [parts for parts in tables if parts[2].lower() == _parts(text)[-1].lower()]
    if namesakes:
        full = ", ".join(repr(".".join(parts)) for parts in namesakes)
        return MissingError(f"DuckDB finds no one table by the name {text!r}. Give one of {full}.")
    known = alternatives(text, (parts[2] for parts in tables))
    return MissingError(f"The database has no table {text!r}, nor is there such a file.{known}")


def _home(catalog: Engine, home: str | None) -> str:
    return home or catalog.own_database()


def _parts(text: str) -> list[str]:
    if not re.fullmatch(rf"({_PART})(\.({_PART})){{0,2}}", text):
        return [text]
    parts = re.findall(_PART, text)
    return [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in parts]


def _means(catalog: Engine, parts: list[str], table: list[str]) -> bool:
    """Whether DuckDB takes a name for this table: only then can a query on it name that in full."""
    full = name(*table)
    asked, sure = (rows_of(relation, columns=full) for relation in (name(*parts), full))
    return _failure(catalog, asked) == _failure(catalog, sure)


def _failure(catalog: Engine, select: str) -> str | None:
    """Why DuckDB cannot plan a SELECT. To try it would end the transaction."""
    plan = catalog.value("SELECT json_serialize_plan($select::VARCHAR)", {"select": select})
    told = json.loads(plan)
    return str(told["error_message"]) if told["error"] else None
