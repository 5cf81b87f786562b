"""A text file with a basket per line: ragged CSV, or the formats of FIMI and SPMF."""

import re
from pathlib import Path

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, literal, name, rows_of, sql
from incdb.errors import SourceError
from incdb.sources import slots
from incdb.sources.cells import tidy, tidy_list
from incdb.sources.layout import CELLS, ITEMS
from incdb.sources.needs import Needs, folded
from incdb.sources.text import header
from incdb.sources.text.csv import Part, TextFile

_SPMF_BASKET = re.compile(r"\d+( +\d+)* *(:[-\d.]+:[-\d. ]+(:\d+)?)?|\d+( +\d+)+ *\|\d+")
_SPMF_SEQUENCE = re.compile(r"[-\d <>\[\]]+ -1( +-2( +SUtility:\d+)?)?")


def read(reader: Engine, text: TextFile, delimiter: str | None, needs: Needs) -> Part:
    """Each line's items as the list `CELLS`, and those of its columns that are used by name."""
    assert needs.slots
    if needs.slots.is_spmf or (delimiter in (None, " ") and _is_spmf(text, needs)):
        items = Sql(f"items AS {CELLS}, items AS {ITEMS}")
        return Part(rows_of(sql("sources/spmf", lines=text.lines()), columns=items), [ITEMS], " ")
    delimiter = delimiter or _between_items(text, needs)
    named = _header(text, delimiter, needs)
    most, has_quotes = text.measure(reader, delimiter)
    names = [
        cell or header.positional(at) for at, cell in enumerate(named + [""] * (most - len(named)))
    ]
    header.require(text.path, names, text.named(needs), needs)
    others = set(map(folded, needs.slots.others))
    places = [at for at, column in enumerate(names) if folded(column) not in others]
    if not needs.slots.are_known:
        rows = [row.cells for row in header.rows(text.head(slots.ROWS), delimiter)]
        rows = [[row[at] for at in places if at < len(row)] for row in rows if row != named]
        slots.check(text.path, [names[at] for at in places], rows, needs.doubts)
    elif named and most > len(named) and not needs.are_literal:
        _check_overflow(text, named, delimiter, needs)
    if has_quotes:
        numbered = [header.positional(at) for at in range(most)]
        lists = rows_of(text.cells(numbered, delimiter), columns=f"[{join(numbered)}] AS cells")
    else:
        line = "replace(line, chr(9), ' ')" if delimiter == " " else "line"
        split = f"string_split({line}, {literal(delimiter)})"
        lists = rows_of(text.lines(), columns=f"{split} AS cells")
    if named:  # joined exports repeat it
        lists = rows_of(lists, f"{tidy_list('cells')} != {literal(list(filter(None, named)))}")
    used = [c for c in names if needs.is_filtered(c) or folded(c) in map(folded, needs.named)]
    return Part(_columns(lists, names, used, places, needs), [*used, ITEMS], delimiter)


def _check_overflow(text: TextFile, named: list[str], delimiter: str, needs: Needs) -> None:
    """Doubt `item` if it ends with the header's last column, and the rows go on."""
    assert needs.slots
    items = set(map(folded, needs.ids)).difference(map(folded, needs.slots.others))
    rows = header.rows(text.head(slots.ROWS), delimiter)
    long = next((row for row in rows if any(row.cells[len(named) :])), None)
    if long and folded(named[-1]) in items and not any(map(header.is_positional, items)):
        needs.doubts.ask(
            f"A line of {text.path} has more cells than the header, such as "
            f"{long.cells[len(named)]!r}. If they are items too, leave out item. If they are "
            "not, give separator=False."
        )


def _columns(lists: Sql, names: list[str], used: list[str], places: list[int], needs: Needs) -> Sql:
    """Name the `used` cells of `lists`, and gather those at `places`. Blank lines go."""
    cells = f"list_select(cells, {[at + 1 for at in places]}::INTEGER[])"
    items = tidy_list("cells" if len(places) == len(names) else cells)
    columns = [f"{tidy(f'cells[{names.index(c) + 1}]')} AS {name(c)}" for c in used]
    if needs.is_filtered(ITEMS) and ITEMS not in map(folded, used):
        columns.append(f"{items} AS {ITEMS}")
    is_filled = [f"len({CELLS}) > 0", *(f"{name(column)} IS NOT NULL" for column in used)]
    rows = rows_of(lists, columns=join([*columns, f"{items} AS {CELLS}"]))
    return rows_of(rows, join(is_filled, " OR "))


def _header(text: TextFile, delimiter: str, needs: Needs) -> list[str]:
    """Take the header, if there is one, off the file, and give its cells."""
    if needs.header is False:
        return []
    rows = list(header.rows(text.head(slots.ROWS), delimiter))
    within = (needs.slots and needs.slots.separator) or "\n"
    parts = [[part.strip() for cell in row.cells for part in cell.split(within)] for row in rows]
    place = slots.header_among(parts)
    if needs.header and rows:
        found = next((row for row in rows if not row.lacks(text.named(needs))), None)
        if found is None or not text.named(needs):
            found = rows[place or 0]
        text.blank_out(found.end)
        return found.cells
    if place is not None:
        shown = ", ".join(map(repr, [cell for cell in rows[place].cells if cell][:3]))
        needs.doubts.ask(
            f"Line {rows[place].end} of {text.path} looks like a header: {shown}. If it is one, "
            "give header=True (and item=[…] if only some columns hold items). If these are items, "
            "give header=False."
        )
    return []


def _between_items(text: TextFile, needs: Needs) -> str:
    """With no header to tell, only a file that shows one delimiter has an evident one."""
    head, within = "".join(text.head()), needs.slots and needs.slots.separator
    seen = [delimiter for delimiter in header.DELIMITERS if delimiter in head]
    seen = [delimiter for delimiter in seen if delimiter != within] or seen
    are_spaced_numbers = " " in head and not within and re.fullmatch(r"[\d\s]+", head)
    if (not seen or are_spaced_numbers) and ".dat" in Path(text.path.lower()).suffixes:
        return " "
    if len(seen) == 1 or not (seen or (" " in head and not within)):
        return seen[0] if seen else ","
    choices = " or ".join(needs.option("delimiter", each) for each in seen or " ,")
    raise SourceError(f"It is unclear what separates the items in {text.path}. Give {choices}.")


def _is_spmf(text: TextFile, needs: Needs) -> bool:
    """Whether to read the file as SPMF's: numbers, with names, comments, utilities or times."""
    if needs.named or needs.header or needs.are_literal:
        return False
    baskets, has_remarks = list[str](), False
    with text.copy.open(encoding="utf-8") as file:
        for line in filter(None, map(str.strip, file)):
            has_remarks |= line[0] in "@#%"
            baskets += [line] * (line[0] not in "@#%")
            if len(baskets) == header.LINES_SEARCHED:
                break
    if baskets and all(map(_SPMF_SEQUENCE.fullmatch, baskets)):
        needs.doubts.ask(
            f"{text.path} holds sequences in SPMF's format, not baskets: -1 ends an itemset and -2 "
            "a sequence. Write each itemset on a line of its own, or give separator=False if -1 "
            "is an item."
        )
    is_marked = has_remarks or any(mark in "".join(baskets[:1]) for mark in ":|")
    if is_marked and baskets and all(map(_SPMF_BASKET.fullmatch, baskets)):
        return needs.doubts.settle(f"{text.path} is in SPMF's format.", dialect="spmf")
    return False
