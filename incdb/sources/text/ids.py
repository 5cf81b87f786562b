"""Checks on the ids in text files, which typing or a spreadsheet may have damaged."""

from collections.abc import Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Slot, Sql, join, literal, name, sql
from incdb.messages import Message
from incdb.sources.detect.ambiguity import Ambiguities
from incdb.wording import counted

_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_FULL_WIDTH = "".join(map(chr, range(0xFF01, 0xFF5F)))


def lookalike_notes(reader: Engine, table: Sql, column: str, kind: str) -> list[str]:
    """A note on items that may be two spellings of one item. `kind` is the column's SQL type."""
    items: dict[str, Slot] = {"rows": table, "column": name(column), "is_list": kind != "VARCHAR"}
    letters = {"full_width": literal(_FULL_WIDTH), "ascii": literal(_ASCII)}
    number, first = reader.row(sql("sources/text:lookalikes", **items, **letters))
    if not number:
        return []
    return [
        "Spellings that differ only in case, letter width or a final period count as different "
        f"items. That affects {counted(number, 'item')}, such as {' and '.join(map(repr, first))}."
    ]


def report_rounded_ids(
    reader: Engine, table: Sql, columns: Sequence[str], ambiguities: Ambiguities
) -> None:
    """Report ids such as 2.02401E+17, which is what Excel makes of many different long ids."""
    cells = join(f"{name(column)}::VARCHAR" for column in columns)
    for path, place, value in reader.run(sql("sources/text:rounded_ids", rows=table, cells=cells)):
        ambiguities.report(
            "digits",
            f"Column {columns[place - 1]!r} in {path} has ids such as {value!r}, whose last "
            "digits a spreadsheet has lost. "
            + Message(
                "Export them again as text, or give {separator} to take the cells as they are.",
                separator=False,
            ),
            path,
        )
