"""The header of a CSV file: the first row that holds the columns that the user named."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from incdb.errors import MissingError, SourceError
from incdb.sources.layout import CELLS
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import FILE
from incdb.wording import alternatives

DELIMITERS = ",;\t|"
LINES_SEARCHED = 100
UNNAMED = "incdb_unnamed_"
_TAKEN = re.compile(rf"{FILE}|{CELLS}|{UNNAMED}\d+", re.IGNORECASE)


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
        return [own(cell) or f"{UNNAMED}{place}" for place, cell in enumerate(self.cells)]

    def lacks(self, named: Sequence[str]) -> list[str]:
        held = set(map(folded, self.cells))
        return [column for column in named if folded(column) not in held]


def positional(place: int) -> str:
    """The name of a column in a file without a header."""
    return f"column{place}"


def is_positional(column: str) -> bool:
    return re.fullmatch(r"column\d+", folded(column)) is not None


def own(column: str) -> str:
    """A user's column may have the name of one that incdb adds."""
    return f"{column}_1" if _TAKEN.fullmatch(column) else column


def find(
    path: str, lines: list[str], named: Sequence[str], delimiter: str | None, needs: Needs
) -> Header:
    """Without names to go by, it is the first row that is more than half as full as any."""
    found = _candidates(path, lines, delimiter)
    widest = max(found, key=lambda row: row.width)
    if not named:
        found = [r for r in found if r.delimiter == widest.delimiter and 2 * r.width > widest.width]
    header = min(found, key=lambda r: (len(r.lacks(named)), r.width < 2, r.end, -r.width))
    if len(header.lacks(named)) == len(named) > 0:
        header = widest
    require(path, header.names, named, needs)
    _require_once(path, header.names)
    return header


def absent(
    path: str, lines: list[str], named: Sequence[str], delimiter: str | None, needs: Needs
) -> Header:
    """A stand-in for a file without one. Its delimiter is the one that the most lines have."""
    found = _candidates(path, lines, delimiter)
    votes = Counter(row.delimiter for row in found if len(row.cells) > 1).most_common()
    best = [each for each, times in votes if times == votes[0][1]] or [found[0].delimiter]
    if len(best) > 1:
        choices = " or ".join(needs.option("delimiter", each) for each in best)
        raise SourceError(f"It is unclear what separates the cells in {path}. Give {choices}.")
    width = max(len(row.cells) for row in found if row.delimiter == best[0])
    header = Header(list(map(positional, range(width))), best[0], 0)
    require(path, header.names, named, needs)
    return header


def require(path: str, names: Sequence[str], named: Sequence[str], needs: Needs) -> None:
    """Fail unless each of the `named` columns is among a file's `names`, and only once."""
    for column in named:
        if _TAKEN.fullmatch(column.strip()):
            raise SourceError(
                f"incdb has a column {column!r} of its own. Call that of {path} {own(column)!r}."
            )
        if folded(column) not in map(folded, names):
            shown = [each for each in names if not each.startswith(UNNAMED)]
            raise MissingError(
                f"There is no column {column!r} in {path}."
                f"{alternatives(column, shown)}{_advice(column, shown, needs)}"
            )
    _require_once(path, [each for each in names if folded(each) in map(folded, named)])


def _require_once(path: str, names: Sequence[str]) -> None:
    for column, times in Counter(map(folded, names)).items():
        if times > 1:
            raise SourceError(f"{path} has {times} columns named {column!r}. Rename all but one.")


def _candidates(path: str, lines: list[str], delimiter: str | None) -> list[Header]:
    found = [row for each in delimiter or DELIMITERS for row in rows(lines, each)]
    if not found:
        raise SourceError(f"{path} is empty: it has not even a header.")
    return found


def rows(lines: list[str], delimiter: str) -> Iterator[Header]:
    """The rows of `lines` that are not blank, any of which might be the header."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # a cell too long to be a name
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Header([cell.strip() for cell in cells], delimiter, reader.line_num)


def _advice(column: str, names: Sequence[str], needs: Needs) -> str:
    if any("\0" in each for each in names):
        return f" If it is UTF-16, give {needs.option('encoding', 'utf-16-le')}."
    if len(names) < 2:
        return f" Give its delimiter, such as {needs.option('delimiter', ':')}."
    if needs.header is not None or needs.is_item_info:
        return ""
    advice = " If it has no header, give header=False: its columns are then column0, column1, …"
    return advice * (is_positional(column) or any(map(str.isdigit, names)))
