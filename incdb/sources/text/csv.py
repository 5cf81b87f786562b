"""Read CSV files as tables of text. Files that have the same header share a scan."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from incdb.engine.sql import Statement, join, literal, name, sql
from incdb.sources.cells import tidy
from incdb.sources.csv_options import CsvOptions
from incdb.sources.needs import Needs, folded
from incdb.sources.text import header
from incdb.sources.text.header import Row
from incdb.sources.text.text_file import TextBatch, TextFile, in_scans, scan_slots

_END_MARKER = "(end of file)"


def read(files: Sequence[TextFile], options: CsvOptions, needs: Needs) -> Iterator[TextBatch]:
    """The rows below each file's header, without blank rows and repeats of the header."""
    by_header = defaultdict[Row, list[TextFile]](list)
    by_first_line: dict[tuple[str, ...], Row] = {}
    for file in files:
        head, required = file.head(), file.required_columns(needs)
        key = (*head[:1], *required)
        found = by_first_line.get(key) or _header(file, head, options, needs)
        # A first line with all the required columns is the header of any file that starts with it.
        if required and found.last_line == 1 and found.width > 1:
            by_first_line[key] = found
        if found.last_line > 1:
            file.blank_out(found.last_line)
        by_header[found].append(file)
    for found, alike in by_header.items():
        for some in in_scans(alike):
            rows = _data_rows(some, found, options.quote_character)
            yield TextBatch(
                rows, dict.fromkeys((f.path for f in some), found.names), found.delimiter
            )


def cells(
    files: Sequence[TextFile], width: int, delimiter: str, quote: str, skip: int = 0
) -> Statement:
    """The files' cells as text, in `width` columns called column0, column1 and so on.

    DuckDB lets a quote that is never closed swallow the rest of the file, unless another quote
    follows. A quoted marker is therefore appended to each file.
    """
    for file in files if quote else ():
        with file.copy.open("a", encoding="utf-8", newline="") as text:
            text.write(f"\n{quote}{_END_MARKER}{quote}\n")
    return sql(
        "sources/text:csv_cells",
        **scan_slots(files),
        columns=join(f"{header.positional(place)}: 'VARCHAR'" for place in range(width)),
        delimiter=literal(delimiter),
        quote=literal(quote),
        skip=skip,
        end_marker=literal(_END_MARKER),
    )


def _data_rows(files: Sequence[TextFile], found: Row, quote: str) -> Statement:
    width, skip = len(found.cells), int(found.last_line == 1)
    return sql(
        "sources/text:csv_rows",
        rows=cells(files, width, found.delimiter, quote, skip),
        tidy=tidy("cell"),
        cells=join(map(header.positional, range(width))),
        header=literal(list(found.cells)),
        columns=join(f"incdb_cells[{at}] AS {name(c)}" for at, c in enumerate(found.names, 1)),
    )


def _header(file: TextFile, head: list[str], options: CsvOptions, needs: Needs) -> Row:
    required = file.required_columns(needs)
    if needs.header is False or _starts_with_data(file, head, options, needs):
        return header.positional_header(file.path, head, required, options, needs)
    return header.find(file.path, head, required, options, needs)


def _starts_with_data(file: TextFile, head: list[str], options: CsvOptions, needs: Needs) -> bool:
    """Detect a file that has no header, when the source is first defined, and record the finding.

    The first row is taken as data if the user named the columns by position, as in `column0`, and
    one of its values appears again lower in the same column.
    """
    required = file.required_columns(needs)
    if needs.header or not needs.ambiguities.is_describing or not required:
        return False
    if not all(map(header.is_positional, required)) or folded(required[0]) in folded("".join(head)):
        return False
    delimiter = header.positional_header(file.path, head, (), options, needs).delimiter
    first, *others = header.rows(head, delimiter, options.quote_character)
    recurs = any(
        a == b != ""
        for row in others
        for a, b in zip(first.cells, row.cells, strict=False)
        if row.cells != first.cells
    )
    if recurs:
        needs.ambiguities.adopted["header"] = False
    return recurs
