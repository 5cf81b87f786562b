"""Keep the text files that `Database.baskets` parsed, so that its queries need not parse them."""

from contextlib import suppress
from dataclasses import dataclass

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql
from incdb.sources.needs import folded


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
    named: set[str]
    """The folded names of the columns that the files were required to have."""

    def serves(self, named: set[str]) -> bool:
        """Whether parsing the files for these folded column names would give the same cells.

        The names decide which row is the header, and whether the source's folder adds a column.
        Further names change neither if every file has them. With no names, the header is guessed.
        """
        if not self.named or not self.named <= named:
            return named == self.named
        headers = set(map(tuple, self.columns.values()))
        return all(named <= set(map(folded, header)) for header in headers)


class KeptText:
    """Holds one source's cells in a temporary table, which DuckDB may spill to disk.

    A `key` has the files' stamps and the options that they were parsed with.
    """

    def __init__(self) -> None:
        self._kept: tuple[Engine, object, TextCells] | None = None

    def keep(self, engine: Engine, key: object, cells: TextCells) -> None:
        """Keep the cells' scratch table instead of any other, unless this transaction fails."""

        def release_on_error(error: object, *_: object) -> None:
            if error:
                self.release()

        self.release()
        engine.afterwards.push(release_on_error)
        self._kept = engine, key, cells
        engine.keep(cells.rows)

    def find(self, engine: Engine, key: object) -> TextCells | None:
        if not self._kept:
            return None
        owner, kept_key, cells = self._kept
        return cells if owner.connection is engine.connection and kept_key == key else None

    def release(self) -> None:
        """Drop the table once its connection's transaction has ended, which may still read it."""
        if self._kept:
            (owner, _, cells), self._kept = self._kept, None
            if owner.is_in_transaction:
                owner.afterwards.callback(_drop, owner, cells.rows)
            else:
                _drop(owner, cells.rows)


def _drop(owner: Engine, table: Sql) -> None:
    with suppress(duckdb.Error):  # a rollback has removed the table, or the connection is closed
        owner.drop(table)
