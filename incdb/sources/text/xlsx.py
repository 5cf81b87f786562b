"""Export a sheet of an Excel workbook as CSV, so that the CSV reader can parse it."""

import csv
from functools import partial
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError

from incdb.errors import MissingError, SourceError
from incdb.messages import Message
from incdb.sources.csv_options import CsvOptions
from incdb.sources.needs import Needs, folded
from incdb.sources.text import formulas
from incdb.sources.text.text_file import TextFile
from incdb.wording import alternatives

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_DIGITS = 15
"""The significant digits that Excel keeps of a number."""


def export(text: TextFile, options: CsvOptions, needs: Needs) -> None:
    """Write the sheet's values to the file's copy. A cell merged over rows is in each of them."""
    import python_calamine as calamine
    from xlsxwriter.utility import xl_cell_to_rowcol

    try:
        with calamine.CalamineWorkbook.from_path(text.local) as book:
            sheet = _choose_sheet(book, text.path, options.sheet, needs)
            rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        uncomputed = list(formulas.uncomputed_cells(text.local, sheet.name))
    except (calamine.CalamineError, OSError, KeyError, ParseError) as error:
        raise SourceError(f"Cannot read {text.path} as an Excel workbook: {error}") from error
    first = sheet.start[1] if sheet.start else 0
    for address in uncomputed:
        down, across = xl_cell_to_rowcol(address)
        rows += [[] for _ in range(down + 1 - len(rows))]
        rows[down] += [""] * (across + 1 - len(rows[down]))
        rows[down][across], first = formulas.MARKER + address, min(first, across)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    with text.copy.open("w", encoding="utf-8", newline="") as copy:
        writer = csv.writer(copy, lineterminator="\n")
        writer.writerows([_text(cell, options.decimal) for cell in row[first:]] for row in rows)


def _choose_sheet(
    book: "CalamineWorkbook", path: str, wanted: str | None, needs: Needs
) -> "CalamineSheet":
    """The sheet that is wanted, or else the only visible one that holds data."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        for found in (name for name in names if folded(name) == folded(wanted)):
            return load(found)
        raise MissingError(f"There is no sheet {wanted!r} in {path}.{alternatives(wanted, names)}")
    visible = (sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in map(load, visible) if sheet.start]
    filled = [sheet for sheet in filled if not _holds_only_notes(sheet, needs)] or filled
    if len(filled) == 1:
        needs.ambiguities.adopted["only_sheet"] = filled[0].name
        return filled[0]
    if not filled:
        raise SourceError(f"{path} is empty: no visible sheet holds anything.")
    choices = Message.joined(" or ", (needs.option("sheet", sheet.name) for sheet in filled))
    message = f"Several sheets of {path} hold data. Give " + choices + "."
    for sheet in (sheet for sheet in filled if sheet.name == needs.only_sheet):
        needs.ambiguities.report("sheets", message)
        return sheet
    raise SourceError(message)


def _holds_only_notes(sheet: "CalamineSheet", needs: Needs) -> bool:
    """Whether it is one row or one column of text, and has none of the columns that are named."""
    if not needs.named or min(sheet.width, sheet.height) > 1:
        return False
    cells = {folded(str(cell)) for row in sheet.to_python() for cell in row}
    return cells.isdisjoint(map(folded, needs.named))


def _text(cell: Any, decimal: str | None) -> str:
    """A value as Excel would show it in full: 7 and not 7.0, and 1E+17 where digits are lost."""
    if isinstance(cell, float):
        return f"{cell:.{_DIGITS}G}".replace(".", decimal or ".")
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has a value
