"""Checks for the basket layout, in which every cell is read as an item.

They find cells that are probably something else: a header, ids, basket sizes, flags or padding.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from incdb.messages import Message
from incdb.sources.detect.ambiguity import Ambiguities

Row = Sequence[str | None]

_HEADER_WORD = re.compile(
    r"(item|product|article|artikel|produ[ik]t|sku|transaction|basket|order|invoice|receipt|t?id)"
    r"(s|\(s\))?([ _-]?(id|no\.?|number|name|list))?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")
_DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T].*)?")
_NO_VALUE = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null", r"\N", *"-?"}
PADDINGS = {*_NO_VALUE, "none", "0", "-1"}
"""Words that may fill up short rows. `none`, `0` and `-1` count only if a row repeats them."""
_FLAGS = {"0", "1", "0.0", "1.0", "true", "false"}
ROWS = 1_000
"""The number of rows that the checks are given."""
_TITLE_ROWS = 5
_MANY = 10
"""With this many rows, it is no coincidence if all of a column's values are different."""


def find_header(rows: Sequence[Row]) -> int | None:
    """The index of the row that looks like a header, if there is one. A title may precede it.

    A header shares no cell with the rows below it. It also has words such as `item` or `order id`,
    or numbered names, or is as wide as any row while nearly all the others share cells.
    """
    filled = [[cell for cell in row if cell] for row in rows]
    widest = max(map(len, filled), default=0)
    for place, cells in enumerate(filled[:_TITLE_ROWS]):
        has_header_word = any(_HEADER_WORD.fullmatch(cell.rstrip("0123456789_ ")) for cell in cells)
        below = [row for row in filled[place + 1 :] if not (has_header_word and row == cells)]
        times = Counter(cell for row in below for cell in set(row))
        if not below or any(cell in times for cell in cells):
            if len(cells) > 1:
                break
            continue
        shares_a_cell = [any(times[cell] > 1 for cell in row) for row in below]
        stands_out = len(below) > 2 and sum(shares_a_cell) > 0.8 * len(below)
        is_numbered = _are_numbered(cells) and (has_header_word or len(cells) == widest)
        if is_numbered or any(map(_HEADER_WORD.fullmatch, cells)) or _is_comment(cells):
            return place
        if len(cells) == widest > 1 and stands_out:
            return place
        if len(cells) > 2:  # too full for a title
            break
    return 0 if _only_first_is_unique(filled) else None


def padding(rows: Sequence[Row]) -> str | None:
    """A word such as NA that fills up short rows, as R and pandas write them."""
    if len(set(map(len, rows))) != 1:
        return None
    for word in PADDINGS.intersection(row[-1] for row in rows):
        is_at_ends = all(set(row[row.index(word) :]) == {word} for row in rows if word in row)
        if word not in _NO_VALUE and all(row.count(word) < 2 for row in rows):
            continue
        if is_at_ends and {row[-1] for row in rows} & {cell for row in rows for cell in row[:-1]}:
            return word
    return None


def check_names(
    label: str, names: Sequence[str], rows: Sequence[Row], ambiguities: Ambiguities
) -> None:
    """Report a frame whose first basket was loaded as its header, or its header as a basket."""
    cells = {cell for row in rows for cell in row if cell and not cell.isdecimal()}
    if 2 * len(cells.intersection(names)) >= len([n for n in names if "Unnamed" not in n]) > 0:
        ambiguities.report(
            "header",
            f"The column names of {label} look like a basket's items. If they are, load it "
            "again without a header. "
            + Message("If they only name the columns, give {header}.", header=True),
            label,
        )
    elif begin_with_header(rows):
        ambiguities.report(
            "header",
            f"The first row of {label} looks like a header. If it is one, load it again with a "
            "header. " + Message("If these are items, give {header}.", header=False),
            label,
        )


def check(label: str, names: Sequence[str], rows: Sequence[Row], ambiguities: Ambiguities) -> None:
    """Report the first of the columns `names` that seems to hold flags, ids, dates or sizes."""
    if are_flags(rows):
        ambiguities.report(
            "columns",
            Message(
                "The cells of {} are flags, but {layout} is for text files and tables whose "
                "cells name items. ",
                label,
                layout="basket",
            )
            + Message(
                "Give {layout}, or {tid} if these are the items.", layout="onehot", tid=False
            ),
            label,
        )
        return
    after_blanks = {at for row in rows for at in range(1, len(row)) if row[at] and not row[at - 1]}
    places = {0, 1, min(map(len, rows), default=0) - 1, *after_blanks} & set(range(len(names)))
    for place in sorted(places) if len(rows) > 2 else ():
        values = [row[place] for row in rows if place < len(row)]
        column = [value for value in values if value]
        if len(column) < 0.9 * len(rows):
            continue
        others = [[cell for at, cell in enumerate(row) if cell and at != place] for row in rows]
        if not any(others):
            continue
        if column == [str(len(row)) for row in others] and len(set(column)) > 1:
            what, tid_advice = "the baskets' sizes", ""
        elif _are_ids(column, {cell for row in others for cell in row}):
            what, tid_advice = (
                "ids or dates",
                Message("give {tid} if they are ids, or ", tid=names[place]),
            )
        else:
            continue
        ambiguities.report(
            "columns",
            f"Column {names[place]!r} of {label} seems to hold {what}, such as {column[0]!r}. "
            + Message(
                "To leave it out, {}list the columns that are items in {item}. To take every "
                "cell as an item, give {tid}.",
                tid_advice,
                item=[...],
                tid=False,
            ),
            label,
        )
        return
    lasts = [row[-1] for row in rows if len(row) > 1 and row[-1]]
    if len(lasts) == len(rows) > 2 and _are_ids(lasts, {c for row in rows for c in row[:-1] if c}):
        ambiguities.report(
            "columns",
            f"The rows of {label} seem to end with an id, such as {lasts[0]!r}. Move the ids "
            "to the first column. "
            + Message("To take every cell as an item, give {tid}.", tid=False),
            label,
        )


def are_flags(rows: Sequence[Row]) -> bool:
    cells = {cell.lower() for row in rows for cell in row if cell}
    return bool(cells) and cells <= _FLAGS and any(len(set(row)) < len(row) for row in rows)


def begin_with_header(rows: Sequence[Row]) -> bool:
    """Whether the first row has numbered names, as in `Item 1, Item 2`, that no other row has."""
    return bool(rows) and _are_numbered([c for c in rows[0] if c]) and find_header(rows) == 0


def begin_with_ids(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the rows' first cells have digits, and no others do."""
    return all(_has_digit(row[0]) and not any(map(_has_digit, row[1:])) for row in rows)


def _is_comment(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].startswith(("# ", "sep="))


def _only_first_is_unique(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row is the only one that shares no cell with another.

    In a short file this happens by chance, so there the other rows must all have several cells.
    """
    times = Counter(cell for row in rows for cell in set(row))
    shares = [any(times[cell] > 1 for cell in row) for row in rows]
    is_alone = len(rows) > 3 and not shares[0] and all(shares[1:])
    return is_alone and (len(rows) > _MANY**2 or min(map(len, rows[1:])) > 1)


def _are_numbered(cells: Sequence[str]) -> bool:
    """Whether the cells are numbered in order, like `Item 1, Item 2` or pandas' `0, 1`."""
    parts = [match.groups() for match in map(_NUMBERED.fullmatch, cells) if match]
    stems, numbers = {(a, b) for a, _, b in parts}, [int(number) for _, number, _ in parts]
    first = (0,) if stems == {("", "")} else (0, 1)
    return len(stems) == 1 and len(parts) > 1 and numbers[0] in first and _counts_up(numbers)


def _are_ids(column: Sequence[str], others: set[str]) -> bool:
    """Whether a column counts up, or holds dates or codes unlike the cells of the `others`."""
    distinct, is_disjoint = set(column), others.isdisjoint(column)
    if len(column) >= _MANY and all(map(str.isdecimal, column)) and _counts_up(map(int, column)):
        return True
    if not is_disjoint or len(distinct) < 2:
        return is_disjoint and all(map(_DATE.fullmatch, distinct))
    if all(map(_has_digit, distinct)) and 2 * sum(map(_has_digit, others)) <= len(others):
        return True
    if len(distinct) < len(column):
        return False
    shapes = set(map(_shape, column))
    is_code = len(shapes) == 1 and shapes.isdisjoint(map(_shape, others))
    return is_code or (len(column) >= _MANY and len(others) < len(column))


def _counts_up(numbers: Iterable[int]) -> bool:
    return all(after == before + 1 for before, after in pairwise(numbers))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _shape(cell: str) -> str:
    """The cell with each number replaced by 0, so that `T100` and `T7` have the same shape."""
    return re.sub(r"\d+", "0", cell)
