"""A CSV file as a table of text."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of, sql
from incdb.sources.cells import tidy
from incdb.sources.needs import Needs, folded
from incdb.sources.text import header

_END = "(end of file)"


@dataclass(frozen=True)
class Part:
    """One file's rows."""

    rows: Sql
    columns: Sequence[str]
    delimiter: str = ","


@dataclass(frozen=True)
class TextFile:
    path: str
    local: str
    """Where on this disk it can be read."""
    copy: Path
    """Its text as UTF-8, which is incdb's to change."""
    partitions: dict[str, str | None]

    def named(self, needs: Needs) -> list[str]:
        """The columns that the file itself must have."""
        return [c for c in needs.named if folded(c) not in map(folded, self.partitions)]

    def head(self, lines: int = header.LINES_SEARCHED) -> list[str]:
        with self.copy.open(encoding="utf-8") as text:
            return list(islice(text, lines))

    def blank_out(self, lines: int) -> None:
        """Empty the first lines but keep them, so that DuckDB's messages give true line numbers."""
        whole = self.copy.rename(self.copy.with_suffix(".whole"))
        with whole.open("rb") as text, self.copy.open("wb") as rest:
            rest.writelines(b"\n" for _ in islice(text, lines))
            shutil.copyfileobj(text, rest)
        whole.unlink()

    def lines(self) -> Statement:
        """Each `line` whole."""
        return sql("sources/text_lines", path=literal(str(self.copy)))

    def measure(self, reader: Engine, delimiter: str) -> tuple[int, bool]:
        """The most cells that a line can have, and whether any has a quote."""
        figures = f"max(len(string_split(line, {literal(delimiter)}))), bool_or('\"' IN line)"
        most, has_quotes = reader.row(rows_of(self.lines(), columns=figures))
        return most or 1, bool(has_quotes)

    def cells(self, names: Sequence[str], delimiter: str) -> Statement:
        """DuckDB lets a quote that is never closed swallow the rest, unless another one follows."""
        with self.copy.open("a", encoding="utf-8", newline="") as text:
            text.write(f'\n"{_END}"\n')
        return sql(
            "sources/csv",
            path=literal(str(self.copy)),
            columns=join(f"{literal(column)}: 'VARCHAR'" for column in names),
            delimiter=literal(delimiter),
            first=name(names[0]),
            end=literal(_END),
        )


def read(text: TextFile, delimiter: str | None, needs: Needs) -> Part:
    """The rows below the header, but for blank ones and repeats of the header."""
    if needs.header is False or _shows_no_header(text, delimiter, needs):
        found = header.absent(text.path, text.head(), text.named(needs), delimiter, needs)
    else:
        found = header.find(text.path, text.head(), text.named(needs), delimiter, needs)
        text.blank_out(found.end)
    columns = join(f"{tidy(name(column))} AS {name(column)}" for column in found.names)
    filled = f"coalesce({join(map(name, found.names))}) IS NOT NULL"
    differences = (
        f"{name(column)} IS DISTINCT FROM {literal(cell)}"
        for column, cell in zip(found.names, found.cells, strict=True)
        if cell
    )
    rows = rows_of(text.cells(found.names, found.delimiter), columns=columns)
    is_data = f"{filled} AND ({join(differences, ' OR ')})"
    return Part(rows_of(rows, is_data), found.names, found.delimiter)


def _shows_no_header(text: TextFile, delimiter: str | None, needs: Needs) -> bool:
    """Whether columns are asked for by position, and the first row has a value of later ones."""
    named, head = text.named(needs), text.head()
    if needs.header or not needs.doubts.is_settling or not named:
        return False
    if not all(map(header.is_positional, named)) or folded(named[0]) in folded("".join(head)):
        return False
    first, *others = header.rows(
        head, header.absent(text.path, head, (), delimiter, needs).delimiter
    )
    recurs = any(
        a == b != ""
        for row in others
        for a, b in zip(first.cells, row.cells, strict=False)
        if row.cells != first.cells
    )
    return recurs and needs.doubts.settle("", header=False)
