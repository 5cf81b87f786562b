"""A source that is a SELECT statement on the user's database.

The location's `address` is the text of the statement, with any file paths in it made absolute.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import replace

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.sql import Statement
from incdb.errors import UsageError
from incdb.sources import syntax
from incdb.sources.kind import Kind, Request, SourceArgument
from incdb.sources.kinds.table import ends_with_name
from incdb.sources.location import Location, Move
from incdb.sources.rows import Rows, SqlRows

_SELECT = re.compile(r"(\s|\(|--.*\n|/\*(?s:.*?)\*/)*+(select|with|from)\b", re.IGNORECASE)


class Select(Kind):
    name = "select"
    is_in_warehouse = True

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        text = given.source
        if not (isinstance(text, str) and _SELECT.match(text)) or os.path.exists(text):  # noqa: PTH110, Path.exists raises on long text
            return None
        catalog = given.catalog()
        select = syntax.with_absolute_paths(_single_select(text, catalog), catalog)
        return Location(cls.name, select, "the SELECT")

    def open(self, request: Request) -> Rows:
        select = Statement(self.location.address)
        rows = SqlRows(self.location, request.reader, request.engine, select)
        rows.is_cheap = False
        return rows

    def paths(self) -> Iterable[str]:
        return syntax.paths_in(self.location.address)

    def is_named_by(self, text: str) -> bool:
        """Whether `text` is the statement itself, or the table in `SELECT * FROM table`."""
        select = self.location.address
        return select == text or ends_with_name(select.removeprefix("SELECT * FROM "), text)

    def moved(self, move: Move) -> Location:
        return replace(self.location, address=syntax.with_paths(self.location.address, move.path))


def _single_select(text: str, catalog: Engine) -> str:
    """Check that the text is exactly one SELECT, and remove any final semicolon."""
    syntax.require_unicode(text, "The SELECT")
    with translated(UsageError, "The source is not a valid SELECT"):
        statements = catalog.connection.extract_statements(text)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise UsageError("A source must be one SELECT, and nothing else.")
    encoded = text.encode()
    ends = [at for at, _ in duckdb.tokenize(text) if encoded[at : at + 1] == b";"]
    return encoded[: ends[0]].decode() if ends else text
