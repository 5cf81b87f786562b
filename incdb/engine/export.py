"""Exports rows for BI tools and spreadsheets, which have no lists and may run text as a formula."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from math import isfinite
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyRelation
from duckdb.sqltypes import DuckDBPyType

from incdb.engine.sql import Sql, join, literal, name
from incdb.errors import UsageError

_FORMULA_STARTS = "=+-@\t\r"
_SHEET_ROWS, _CELL_LENGTH, _DIGITS = 1_048_575, 32_767, 15
"""Excel's limits: rows below a header, characters in a cell, and digits in a number."""
_NUMBER_FORMATS = {
    **dict.fromkeys(["count", "customers", "baskets"], "#,##0"),
    **dict.fromkeys(["confidence", "hit_rate", "coverage"], "0.0%"),
    **dict.fromkeys(["lift", "expected", "excess", "value"], "#,##0.00"),
    "support": "0.00##%",
    "score": "0.0000",
}


def flat_columns(rows: DuckDBPyRelation) -> Sql:
    """SQL for the columns, each list as one text. A NULL in a list becomes an empty string."""
    return join(
        f"{_as_text(name(column), kind)} AS {name(column)}" if _is_list(kind) else name(column)
        for column, kind in zip(rows.columns, rows.types, strict=True)
    )


def _as_text(values: str, kind: DuckDBPyType) -> str:
    """Items are joined by commas, and the steps of a sequence by arrows."""
    if isinstance(element := kind.children[0][1], DuckDBPyType) and _is_list(element):
        return f"array_to_string([{_as_text('step', element)} FOR step IN {values}], ' → ')"
    return f"array_to_string([coalesce(x::VARCHAR, '') FOR x IN {values}], ', ')"


def _is_list(kind: DuckDBPyType) -> bool:
    return kind.id in ("list", "array")


def flat(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    return rows.project(str(flat_columns(rows)))  # any subclass of str would be a column's name


def write_csv(rows: DuckDBPyRelation, path: Path) -> None:
    """Lists are JSON arrays. A leading quote keeps a spreadsheet from running text."""
    cells = ", ".join(map(_for_csv, rows.columns, rows.types))
    rows.project(cells).write_csv(str(path), header=True, use_tmp_file=False)


def write_xlsx(rows: DuckDBPyRelation, path: Path, about: Iterable[tuple[str, str]] = ()) -> None:
    """Write the rows to a sheet with a filter row, and any (topic, text) pairs `about` to a second.

    Each list becomes one text. Text never becomes a formula, a link or a number.
    """
    import xlsxwriter

    if (size := len(rows)) > _SHEET_ROWS:
        raise UsageError(
            f"A sheet holds {_SHEET_ROWS:,} rows, not {size:,}. Write .csv or .parquet instead."
        )
    options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with path.open("wb") as file:
        book = xlsxwriter.Workbook(file, options)
        try:
            _add_rows(book, rows, size)
            if topics := list(about):
                _add_about(book, topics)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None  # the OSError


def _add_rows(book: Any, rows: DuckDBPyRelation, size: int) -> None:
    sheet, bold, formats = book.add_worksheet(), book.add_format({"bold": True}), []
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, size, len(rows.columns) - 1)
    sheet.set_row(0, None, bold)
    for place, (column, kind) in enumerate(zip(rows.columns, rows.types, strict=True)):
        width = 40 if kind.id in ("list", "varchar") else max(len(column) + 4, 18)
        sheet.set_column(place, place, width)
        formats.append(book.add_format({"num_format": _number_format(column, kind)}))
    for number, row in enumerate(_with_header(flat(rows))):
        for place, value in enumerate(row):
            if not _fits_a_cell(value):
                _write_text(sheet, number, place, str(value))
            elif value is not None:
                sheet.write(number, place, value, formats[place])


def _add_about(book: Any, topics: list[tuple[str, str]]) -> None:
    sheet = book.add_worksheet("About")
    sheet.set_column(0, 0, 18, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 100, book.add_format({"text_wrap": True, "valign": "top"}))
    for number, (topic, text) in enumerate(topics):
        _write_text(sheet, number, 0, topic)
        _write_text(sheet, number, 1, text[:_CELL_LENGTH])


def _number_format(column: str, kind: DuckDBPyType) -> str:
    """Only incdb's own measures are formatted: a user's number may be an id or a year."""
    if kind.id == "date":
        return "yyyy-mm-dd"
    if kind.id.startswith("timestamp"):
        return "yyyy-mm-dd hh:mm:ss"
    measure = re.sub("^(lhs|rhs|plain)_|_(before|after|rest|group)$", "", column)
    return _NUMBER_FORMATS.get(measure, "General")


def header_of(path: Path, suffix: str) -> list[str]:
    """The first row of a file that `write_csv` or `write_xlsx` may have written."""
    import python_calamine as calamine

    with suppress(OSError, IndexError, calamine.CalamineError), path.open("rb") as file:
        if suffix == ".csv":
            return file.readline(1 << 16).decode(errors="replace").strip().split(",")
        sheet = calamine.CalamineWorkbook.from_filelike(file).get_sheet_by_index(
            0, load_merged_cells=False
        )
        return list(map(str, sheet.to_python(nrows=1)[0]))
    return []


def _for_csv(column: str, kind: DuckDBPyType) -> str:
    value = name(column)
    if kind.id == "list":
        value = Sql(f"to_json({value})")
    elif kind.id in ("varchar", "enum"):
        is_formula = f"left({value}::VARCHAR, 1) IN {literal(list(_FORMULA_STARTS))}"
        value = Sql(f"if({is_formula}, '''' || {value}, {value}::VARCHAR)")
    quote = "'" if column[0] in _FORMULA_STARTS else ""
    return f"{value} AS {name(quote + column)}"


def _with_header(rows: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    yield tuple(rows.columns)
    for batch in rows.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _fits_a_cell(value: object) -> bool:
    """Whether Excel has a type that holds the value. Any other is written as text."""
    if isinstance(value, float):
        return isfinite(value)
    if isinstance(value, int | Decimal):
        return len(str(Decimal(value)).replace(".", "").lstrip("-0")) <= _DIGITS
    return value is None or (isinstance(value, date) and value.year > 1900)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _CELL_LENGTH:
        raise UsageError(
            f"A cell holds {_CELL_LENGTH:,} characters, and {text[:40]!r}… has more. Write .csv "
            "or .parquet instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes that for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
