"""Rows for BI tools and spreadsheets, which know no lists and may take text for a formula."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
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


def flat_columns(rows: DuckDBPyRelation) -> Sql:
    """SQL for the columns, each list as one text. A missing label keeps its place."""
    joined = "array_to_string([coalesce(x::VARCHAR, '') FOR x IN {0}], ', ') AS {0}"
    return join(
        joined.format(name(column)) if kind.id in ("list", "array") else name(column)
        for column, kind in zip(rows.columns, rows.types, strict=True)
    )


def flat(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    return rows.project(str(flat_columns(rows)))  # any subclass of str would be a column's name


def write_csv(rows: DuckDBPyRelation, path: Path) -> None:
    """Lists are JSON arrays. A leading quote keeps a spreadsheet from running text."""
    cells = ", ".join(map(_for_csv, rows.columns, rows.types))
    rows.project(cells).write_csv(str(path), header=True, use_tmp_file=False)


def write_xlsx(rows: DuckDBPyRelation, path: Path) -> None:
    """One sheet, with lists flat. Text is never a formula, a link or a number."""
    import xlsxwriter

    if (size := len(rows)) > _SHEET_ROWS:
        raise UsageError(
            f"A sheet holds {_SHEET_ROWS:,} rows, not {size:,}. Write .csv or .parquet instead."
        )
    options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with path.open("wb") as file:
        book = xlsxwriter.Workbook(file, options)
        sheet = book.add_worksheet()
        formats = {
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        sheet.freeze_panes(1, 0)
        for place, (column, kind) in enumerate(zip(rows.columns, rows.types, strict=True)):
            sheet.set_column(
                place, place, 40 if kind.id in ("list", "varchar") else max(len(column) + 2, 18)
            )
        try:
            for number, row in enumerate(_with_header(flat(rows))):
                for place, value in enumerate(row):
                    if _fits_a_cell(value):
                        sheet.write(number, place, value, formats.get(type(value)))
                    else:
                        _write_text(sheet, number, place, str(value))
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None  # the OSError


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
    quote = "'" * (column[0] in _FORMULA_STARTS)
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
