"""Keep the text files that `Database.baskets` parsed, so that its queries need not parse them."""

from contextlib import suppress
from dataclasses import dataclass

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql


@dataclass(frozen=True)
class TextCells:
    """The text in some files."""

    rows: Sql
    types: dict[str, str]
    columns: dict[str, list[str]]
    """The columns of each file, by its path."""
    has_commas: bool
    """Whether the comma is the delimiter of every file."""
    notes: list[str]


class KeptText:
    """Holds one source's cells in a temporary table, which DuckDB may spill to disk.

    A `key` stands for everything that decides the cells, including the files' stamps.
    """

    def __init__(self) -> None:
        self._kept: tuple[Engine, object, TextCells] | None = None

    def keep(self, engine: Engine, key: object, cells: TextCells) -> None:
        """Keep the cells' scratch table, unless this transaction fails and so removes it."""

        def remember(error: object, *_: object) -> None:
            self._kept = None if error else (engine, key, cells)

        engine.keep(cells.rows)
        engine.afterwards.push(remember)

    def find(self, engine: Engine, key: object) -> TextCells | None:
        if not self._kept:
            return None
        owner, kept_key, cells = self._kept
        return cells if owner.connection is engine.connection and kept_key == key else None

    def release(self) -> None:
        if self._kept:
            (owner, _, cells), self._kept = self._kept, None
            owner.discard(cells.rows)  # in case this transaction is rolled back
            with suppress(duckdb.Error):  # the session may have closed that connection
                owner.drop(cells.rows)
