"""Find the formulas in a workbook that no spreadsheet program has computed.

A workbook stores each formula's last result. openpyxl stores none, and XlsxWriter stores 0 and
asks for the workbook to be recalculated when it is opened. Such a cell is exported as `MARKER` and
its address, and reading it is an error.
"""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from incdb.engine.engine import Engine
from incdb.engine.failures import source_error
from incdb.engine.sql import Sql, join, literal, name, rows_of
from incdb.errors import SourceError
from incdb.sources.needs import Needs
from incdb.sources.rows import FILE

MARKER = "#UNCOMPUTED!"
_PROBLEM = (
    " has a formula that was never computed. Open the workbook in a spreadsheet program and save "
    "it, or write values in place of formulas"
)


def uncomputed_cells(path: str, sheet: str) -> Iterator[str]:
    """The addresses of these cells in one sheet, such as `B2`."""
    with ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        cells = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    if not re.search(rb"<(\w+:)?f[ />]", cells):
        return
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book)
    for _, cell in ElementTree.iterparse(io.BytesIO(cells)):
        if cell.tag.endswith("}c"):
            if cell.find("{*}f") is not None and cell.get("t") not in ("str", "inlineStr", "b"):
                result = cell.findtext("{*}v")
                if not result or (is_stale and result == "0"):
                    yield cell.get("r", "A1")
            cell.clear()


def guarded(reader: Engine, table: Sql, needs: Needs) -> Sql:
    """The same rows, except that reading a marked cell raises an error.

    Columns that are not used are never read. Nor is a row without a tid or an item, such as a sum.
    """
    is_line = join([f"{name(column.strip())} IS NOT NULL" for column in needs.line], " OR ")

    def guard(cell: str) -> str:
        address = f"{cell}[{len(MARKER) + 1}:]"
        error = source_error("'Cell '", address, "' of '", FILE, literal(_PROBLEM))
        return f"if(starts_with({cell}, '{MARKER}'), if({is_line or True}, {error}, NULL), {cell})"

    guards = []
    for column, kind in reader.columns(table).items():
        if column.startswith(MARKER) and needs.in_columns:
            raise SourceError(f"The header's cell {column.removeprefix(MARKER)}{_PROBLEM}.")
        cell = name(column)
        value = guard(cell) if kind == "VARCHAR" else f"[{guard('x')} FOR x IN {cell}]"
        guards.append(cell if column == FILE else f"{value} AS {cell}")
    return rows_of(table, columns=join(guards))
