"""The header of a CSV file: the first row that holds the columns that the user named."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from incdb.errors import MissingError, SourceError
from incdb.sources.needs import Needs, folded
from incdb.wording import alternatives

DELIMITERS = ",;\t|"
LINES_SEARCHED = 100
UNNAMED = "incdb_unnamed_"


@dataclass(frozen=True)
class Header:
    cells: list[str]
    delimiter: str
    end: int
    """The number of its last line."""

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def names(self) -> list[str]:
        return [cell or f"{UNNAMED}{place}" for place, cell in enumerate(self.cells)]

    def lacks(self, named: Sequence[str]) -> list[str]:
        held = set(map(folded, self.cells))
        return [column for column in named if folded(column) not in held]


def find(
    path: str, lines: list[str], named: Sequence[str], delimiter: str | None, needs: Needs
) -> Header:
    """Without names to go by, it is the first row that is more than half as full as any."""
    rows = [row for each in delimiter or DELIMITERS for row in _rows(lines, each)]
    if not rows:
        raise SourceError(f"{path} is empty: it has not even a header.")
    widest = max(rows, key=lambda row: row.width)
    if not named:
        rows = [r for r in rows if r.delimiter == widest.delimiter and 2 * r.width > widest.width]
    header = min(rows, key=lambda r: (len(r.lacks(named)), r.width < 2, r.end, -r.width))
    for column in header.lacks(named):
        nearest = widest if len(header.lacks(named)) == len(named) else header
        raise MissingError(
            f"There is no column {column!r} in {path}."
            f"{alternatives(column, filter(None, nearest.cells))}{_advice(nearest, needs)}"
        )
    for column, times in Counter(map(folded, header.names)).items():
        if times > 1:
            raise SourceError(f"{path} has {times} columns named {column!r}. Rename all but one.")
    return header


def _rows(lines: list[str], delimiter: str) -> Iterator[Header]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # a cell too long to be a name
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Header([cell.strip() for cell in cells], delimiter, reader.line_num)


def _advice(row: Header, needs: Needs) -> str:
    if any("\0" in cell for cell in row.cells):
        return f" If it is UTF-16, give {needs.option('encoding', 'utf-16-le')}."
    return f" Give its delimiter, such as {needs.option('delimiter', ':')}." * (row.width < 2)
