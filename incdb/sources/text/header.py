"""Find the header of a CSV file: the first row that holds the columns that the user named."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from incdb.errors import MissingError, SourceError
from incdb.messages import Message
from incdb.sources.cells import plain_spaces
from incdb.sources.csv_options import CsvOptions
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import CELLS, FILE
from incdb.sources.text.text_file import FILE_NUMBER
from incdb.wording import alternatives

DELIMITERS = ",;\t|"
_UNNAMED = "incdb_unnamed_"
_RESERVED = re.compile(rf"{FILE}|{FILE_NUMBER}|{CELLS}|{_UNNAMED}\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """One of a file's first rows, which may be its header."""

    cells: tuple[str, ...]
    delimiter: str
    last_line: int
    """The number of the line on which it ends, or 0 if the row is not in the file."""

    @property
    def width(self) -> int:
        """The number of cells that are not blank."""
        return sum(map(bool, self.cells))

    @property
    def names(self) -> list[str]:
        """The names that the columns have if this row is the header."""
        cells = map(plain_spaces, self.cells)
        return [unreserved(cell) or f"{_UNNAMED}{at}" for at, cell in enumerate(cells)]

    def missing(self, required: Sequence[str]) -> list[str]:
        present = set(map(folded, self.cells))
        return [column for column in required if folded(column) not in present]


def positional(place: int) -> str:
    """The name of a column in a file without a header."""
    return f"column{place}"


def is_positional(column: str) -> bool:
    return re.fullmatch(r"column\d+", folded(column)) is not None


def unreserved(column: str) -> str:
    """Rename a user's column if it has the name of one that incdb adds."""
    return f"{column}_1" if _RESERVED.fullmatch(column) else column


def find(
    path: str, lines: list[str], required: Sequence[str], options: CsvOptions, needs: Needs
) -> Row:
    """The header. With no `required` columns, it is the first row over half as full as any."""
    found = _candidates(path, lines, options, most=1)
    if not (
        required and any(r.last_line == 1 < r.width and not r.missing(required) for r in found)
    ):
        found = _candidates(path, lines, options)
    widest = max(found, key=lambda row: row.width)
    if not required:
        found = [r for r in found if r.delimiter == widest.delimiter and 2 * r.width > widest.width]
    best = min(found, key=lambda r: (len(r.missing(required)), r.width < 2, r.last_line, -r.width))
    if len(best.missing(required)) == len(required) > 0:
        best = widest
    require(path, best.names, required, needs)
    _refuse_duplicates(path, best.names)
    return best


def positional_header(
    path: str, lines: list[str], required: Sequence[str], options: CsvOptions, needs: Needs
) -> Row:
    """A header for a file that has none. Its delimiter is the one that the most lines contain."""
    found = _candidates(path, lines, options)
    votes = Counter(row.delimiter for row in found if len(row.cells) > 1).most_common()
    best = [each for each, times in votes if times == votes[0][1]] or [found[0].delimiter]
    if len(best) > 1:
        choices = Message.joined(" or ", (needs.option("delimiter", each) for each in best))
        raise SourceError(
            f"It is unclear what separates the cells in {path}. Give " + choices + "."
        )
    width = max(len(row.cells) for row in found if row.delimiter == best[0])
    header = Row(tuple(map(positional, range(width))), best[0], 0)
    require(path, header.names, required, needs)
    return header


def require(path: str, names: Sequence[str], required: Sequence[str], needs: Needs) -> None:
    """Fail unless each `required` column is among a file's `names` exactly once."""
    present, wanted = set(map(folded, names)), set(map(folded, required))
    for column in required:
        if _RESERVED.fullmatch(column.strip()):
            raise SourceError(
                f"incdb has a column {column!r} of its own. Refer to the one in {path} as "
                f"{unreserved(column)!r}."
            )
        if folded(column) not in present:
            shown = [each for each in names if not each.startswith(_UNNAMED)]
            raise MissingError(
                f"There is no column {column!r} in {path}."
                + alternatives(column, shown)
                + _advice(column, shown, needs)
            )
    _refuse_duplicates(path, [each for each in names if folded(each) in wanted])


def rows(lines: list[str], delimiter: str, quote: str) -> Iterator[Row]:
    """Parse `lines`, and yield the rows that are not blank."""
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote or None, skipinitialspace=True)
    with suppress(csv.Error):  # a cell too long to be a name
        for cells in reader:
            if any(stripped := tuple(map(str.strip, cells))):
                yield Row(stripped, delimiter, reader.line_num)


def _refuse_duplicates(path: str, names: Sequence[str]) -> None:
    for column, times in Counter(map(folded, names)).items():
        if times > 1:
            raise SourceError(f"{path} has {times} columns named {column!r}. Rename all but one.")


def _candidates(
    path: str, lines: list[str], options: CsvOptions, most: int | None = None
) -> list[Row]:
    """The first `most` rows under each delimiter that the file may have."""
    delimiters, quote = options.delimiter or DELIMITERS, options.quote_character
    found = [row for each in delimiters for row in islice(rows(lines, each, quote), most)]
    if not found:
        raise SourceError(f"{path} is empty: it does not even have a header.")
    return found


def _advice(column: str, names: Sequence[str], needs: Needs) -> str:
    """A sentence on the likely reason why `column` is not among the `names`."""
    if any("\0" in each for each in names):
        return Message(" If it is UTF-16, give {}.", needs.option("encoding", "utf-16-le"))
    if len(names) < 2:
        return Message(" Give its delimiter, such as {}.", needs.option("delimiter", ":"))
    may_have_no_header = needs.header is None and not needs.is_item_info
    if may_have_no_header and (is_positional(column) or any(map(str.isdigit, names))):
        return Message(
            " If it has no header, give {header}: its columns are then column0, column1, …",
            header=False,
        )
    return ""
