"""Read text files that have one basket per line: ragged CSV, and the FIMI and SPMF formats."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from incdb.engine.engine import Engine
from incdb.engine.sql import Statement, join, literal, name, sql
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources.cells import tidy, tidy_list
from incdb.sources.csv_options import CsvOptions
from incdb.sources.detect import basket_rows
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import CELLS, ITEMS
from incdb.sources.text import csv, header
from incdb.sources.text.header import Row
from incdb.sources.text.text_file import (
    LINES_SEARCHED,
    TextBatch,
    TextFile,
    in_scans,
    scan_slots,
)

_SPMF_BASKET = re.compile(r"\d+( +\d+)* *(:[-\d.]+:[-\d. ]+(:\d+)?)?|\d+( +\d+)+ *\|\d+")
_SPMF_SEQUENCE = re.compile(r"[-\d <>\[\]]+ -1( +-2( +SUtility:\d+)?)?")


def read(
    reader: Engine, files: Sequence[TextFile], options: CsvOptions, needs: Needs
) -> Iterator[TextBatch]:
    """Each line's items as the list `CELLS`, beside the columns that the user refers to by name."""
    assert needs.basket_lines
    quote, by_header = options.quote_character, defaultdict[Row, list[TextFile]](list)
    for file in files:
        may_be_spmf = options.delimiter in (None, " ")
        if needs.basket_lines.is_spmf or (may_be_spmf and _is_spmf(file, needs)):
            baskets = sql("sources/text:spmf", lines=_lines([file]))
            yield TextBatch(baskets, {file.path: [ITEMS]}, " ")
        else:
            delimiter = options.delimiter or _delimiter(file, needs)
            by_header[_remove_header(file, delimiter, quote, needs)].append(file)
    for found, alike in by_header.items():
        for some in in_scans(alike):
            marks = {"delimiter": literal(found.delimiter), "quote": literal(quote)}
            measured = reader.run(sql("sources/text:line_widths", lines=_lines(some), **marks))
            formats = {number: (width, is_quoted) for number, width, is_quoted in measured}
            by_format = defaultdict(list)
            for file in some:
                by_format[formats.get(file.number, (1, False))].append(file)
            for (width, is_quoted), same in by_format.items():
                yield _batch(same, found, width, quote if is_quoted else "", needs)


def _lines(files: Sequence[TextFile], *, tabs_are_spaces: bool = False) -> Statement:
    return sql("sources/text:lines", **scan_slots(files), tabs_are_spaces=tabs_are_spaces)


def _first_rows(file: TextFile, delimiter: str, quote: str) -> list[Row]:
    return list(header.rows(file.head(basket_rows.ROWS), delimiter, quote))


def _batch(
    files: Sequence[TextFile], found: Row, width: int, quote: str, needs: Needs
) -> TextBatch:
    """Read files that have the header `found`, and at most `width` cells in a line."""
    assert needs.basket_lines
    padded = [*found.cells, *[""] * (width - len(found.cells))]
    names = [cell or header.positional(at) for at, cell in enumerate(padded)]
    others = set(map(folded, needs.basket_lines.others))
    places = [at for at, column in enumerate(names) if folded(column) not in others]
    for file in files:
        header.require(file.path, names, file.required_columns(needs), needs)
        rows = [row.cells for row in _first_rows(file, found.delimiter, quote)]
        if not needs.basket_lines.are_known:
            sample = [[r[at] for at in places if at < len(r)] for r in rows if r != found.cells]
            basket_rows.check(file.path, [names[at] for at in places], sample, needs.ambiguities)
        elif found.cells and not needs.are_literal:
            _check_overflow(file.path, found.cells, rows, needs)
    if quote:
        source = csv.cells(files, width, found.delimiter, quote)
    else:
        source = _lines(files, tabs_are_spaces=found.delimiter == " ")
    used = [c for c in names if needs.is_filtered(c) or folded(c) in map(folded, needs.named)]
    chosen = f"list_select(cells, {[at + 1 for at in places]}::INTEGER[])"
    items = tidy_list("cells" if len(places) == len(names) else chosen)
    columns = [f"{tidy(f'cells[{names.index(c) + 1}]')} AS {name(c)}" for c in used]
    if needs.is_filtered(ITEMS) and ITEMS not in map(folded, used):
        columns.append(f"{items} AS {ITEMS}")
    baskets = sql(
        "sources/text:basket_lines",
        rows=source,
        cells=join(map(header.positional, range(width))) if quote else None,
        delimiter=literal(found.delimiter),
        columns=join([*columns, f"{items} AS {CELLS}"]),
        named=join(map(name, used)),
        tidy_cells=tidy_list("cells"),
        header=tidy_list(literal(list(found.cells))) if found.cells else None,
    )
    return TextBatch(baskets, {file.path: [*used, ITEMS] for file in files}, found.delimiter)


def _check_overflow(
    path: str, names: Sequence[str], rows: Sequence[Sequence[str]], needs: Needs
) -> None:
    """Report lines that go on beyond the header, if `item` includes the header's last column."""
    assert needs.basket_lines
    items = set(map(folded, needs.ids)).difference(map(folded, needs.basket_lines.others))
    extra = next((cell for row in rows for cell in row[len(names) :] if cell), None)
    if extra and folded(names[-1]) in items and not any(map(header.is_positional, items)):
        needs.ambiguities.report(
            "columns",
            f"A line of {path} has more cells than the header, such as {extra!r}. If they are "
            "items too, leave out item. "
            + Message("If they are not, give {separator}.", separator=False),
            path,
        )


def _remove_header(file: TextFile, delimiter: str, quote: str, needs: Needs) -> Row:
    """Blank out the file's header and return it. Without a header, the row has no cells."""
    rows = [] if needs.header is False else _first_rows(file, delimiter, quote)
    separator = (needs.basket_lines and needs.basket_lines.separator) or "\n"
    parts = [[part.strip() for cell in r.cells for part in cell.split(separator)] for r in rows]
    place = basket_rows.find_header(parts)
    if needs.header and rows:
        required = file.required_columns(needs)
        found = next((r for r in rows if required and not r.missing(required)), rows[place or 0])
        file.blank_out(found.last_line)
        return found
    if place is not None:
        shown = ", ".join(map(repr, [cell for cell in rows[place].cells if cell][:3]))
        needs.ambiguities.report(
            "header",
            f"Line {rows[place].last_line} of {file.path} looks like a header: {shown}. "
            + Message(
                "If it is one, give {header} (and {item} if only some columns hold items). ",
                header=True,
                item=[...],
            )
            + Message("If these are items, give {header}.", header=False),
            file.path,
        )
    return Row((), delimiter, 0)


def _delimiter(file: TextFile, needs: Needs) -> str:
    """The only delimiter in the file's first lines. It is an error if they contain several."""
    head, separator = "".join(file.head()), needs.basket_lines and needs.basket_lines.separator
    seen = [delimiter for delimiter in header.DELIMITERS if delimiter in head]
    seen = [delimiter for delimiter in seen if delimiter != separator] or seen
    may_be_spaced = " " in head and not separator
    are_spaced_numbers = may_be_spaced and re.fullmatch(r"[\d\s]+", head)
    if (not seen or are_spaced_numbers) and ".dat" in Path(file.path.lower()).suffixes:
        return " "
    if len(seen) == 1 or not (seen or may_be_spaced):
        return seen[0] if seen else ","
    choices = Message.joined(" or ", (needs.option("delimiter", each) for each in seen or " ,"))
    raise SourceError(
        f"It is unclear what separates the items in {file.path}. Give " + choices + "."
    )


def _is_spmf(file: TextFile, needs: Needs) -> bool:
    """Whether the file has SPMF's format: numbers with item names, comments, utilities or times."""
    if needs.named or needs.header or needs.are_literal:
        return False
    with file.copy.open(encoding="utf-8") as text:
        lines = filter(None, map(str.strip, text))
        baskets = list(islice((line for line in lines if line[0] not in "@#%"), LINES_SEARCHED))
    if baskets and all(map(_SPMF_SEQUENCE.fullmatch, baskets)):
        needs.ambiguities.report(
            "cells",
            f"{file.path} holds sequences in SPMF's format, not baskets: -1 ends an itemset "
            "and -2 a sequence. "
            + Message(
                "Write each itemset on a line of its own, or give {separator} if -1 is an item.",
                separator=False,
            ),
            file.path,
        )
    if not baskets or not all(map(_SPMF_BASKET.fullmatch, baskets)):
        return False
    has_comments = any(line.lstrip().startswith(("@", "#", "%")) for line in file.head())
    if has_comments or ":" in baskets[0] or "|" in baskets[0]:
        return needs.ambiguities.adopt(
            "cells", f"{file.path} is in SPMF's format.", file.path, dialect="spmf"
        )
    return False
