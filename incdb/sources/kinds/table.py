"""A source that is a table or an SQL view in the warehouse. Its `address` is the quoted name.

The address omits the database if it is the warehouse's own, because its file may be renamed.
"""

import json
import re
from functools import cached_property

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, name, sql
from incdb.errors import MissingError
from incdb.sources.kind import Kind, Request, SourceArgument
from incdb.sources.location import Location
from incdb.sources.rows import Rows, SqlRows
from incdb.wording import alternatives

_PART = r'"(?:[^"]|"")+"|[^".]+'


class WarehouseTable(Kind):
    name = "table"
    is_in_warehouse = True

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        if not isinstance(text := given.source, str):
            return None
        catalog = given.catalog()
        tables = catalog.run(sql("sources/tables"))
        for parts in (_split_name(text), [text]):
            for *found, is_stored in tables:
                if found[2].lower() == parts[-1].lower() and _resolves_to(catalog, parts, found):
                    is_at_home = found[0] == _default_database(catalog, given.home)
                    table = name(*found[1:] if is_at_home else found)
                    if is_stored:
                        return Location(WarehouseTable.name, table, f"table {text!r}")
                    return Location(SqlView.name, table, repr(text))
        return None

    def open(self, request: Request) -> Rows:
        table = self._qualified_name(request)
        return _TableRows(self.location, request.reader, request.engine, table)

    def _qualified_name(self, request: Request) -> Sql:
        """The fully qualified name, which no USE, search path or temporary table can redirect."""
        parts = _split_name(self.location.address)
        database = [] if parts[2:] else [_default_database(request.reader, request.home)]
        return name(*database, *parts)

    def needs_catalog(self, *, holds_state: bool) -> bool:
        return not holds_state

    def as_source(self) -> str:
        parts = _split_name(self.location.address)
        return ".".join(part if part.isidentifier() else name(part) for part in parts)

    def is_named_by(self, text: str) -> bool:
        return ends_with_name(self.location.address, text)


class SqlView(WarehouseTable):
    """An SQL view or a temporary table. Either may work only on the user's own connection."""

    name = "view"

    @classmethod
    def locate(cls, given: SourceArgument) -> None:
        """`WarehouseTable.locate` also finds views."""

    def open(self, request: Request) -> Rows:
        rows = SqlRows(self.location, request.reader, request.engine, self._qualified_name(request))
        rows.is_cheap = False
        return rows

    def needs_catalog(self, *, holds_state: bool) -> bool:
        return True


class _TableRows(SqlRows):
    @cached_property
    def position(self) -> Sql | None:
        """The `rowid` column, or None if there is none.

        It is missing if a real column has that name, if the table has been replaced by a view, and
        in some tables of other database systems.
        """
        is_hidden = "rowid" in map(str.lower, self.columns)
        lacks_rowid = is_hidden or _planning_error(self.reader, "rowid", self.relation)
        return None if lacks_rowid else Sql("rowid")


def ends_with_name(table: str, text: str) -> bool:
    """Whether a qualified name ends with the name `text`, ignoring quotes and case."""
    table, text = (re.sub('["`]', "", each).casefold() for each in (table, text))
    return f".{table}".endswith(f".{text}")


def missing(text: str, catalog: Engine) -> MissingError:
    tables = [row[:3] for row in catalog.run(sql("sources/tables")) if row[1] != "incdb"]
    namesakes = [parts for parts in tables if parts[2].lower() == _split_name(text)[-1].lower()]
    if namesakes:
        full = ", ".join(repr(".".join(parts)) for parts in namesakes)
        return MissingError(f"DuckDB finds no one table by the name {text!r}. Give one of {full}.")
    known = alternatives(text, (parts[2] for parts in tables))
    return MissingError(f"The database has no table {text!r}, nor is there such a file.{known}")


def _default_database(catalog: Engine, home: str | None) -> str:
    return home or catalog.own_database()


def _split_name(text: str) -> list[str]:
    if not re.fullmatch(rf"({_PART})(\.({_PART})){{0,2}}", text):
        return [text]
    parts = re.findall(_PART, text)
    return [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in parts]


def _resolves_to(catalog: Engine, parts: list[str], table: list[str]) -> bool:
    """Whether DuckDB resolves a name to `table`.

    The test is to plan `SELECT database.schema.table FROM name`. That has the same outcome as with
    the full name after FROM only if both names refer to one table.
    """
    full = name(*table)
    return _planning_error(catalog, full, name(*parts)) == _planning_error(catalog, full, full)


def _planning_error(catalog: Engine, column: str, table: Sql) -> str | None:
    """The error from planning a SELECT of `column` from `table`, or None if there is none.

    The query is only planned, because running one that fails would abort the transaction.
    """
    select = f"SELECT {column} FROM {table}"
    plan = catalog.value("SELECT json_serialize_plan($select::VARCHAR)", {"select": select})
    outcome = json.loads(plan)
    return str(outcome["error_message"]) if outcome["error"] else None
