"""Ids in a text file that typing or a spreadsheet may have spoiled."""

from collections.abc import Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, literal, name, rows_of, sql
from incdb.sources.doubts import Doubts
from incdb.wording import counted

_NARROW = "".join(map(chr, range(0x21, 0x7F)))
_WIDE = "".join(map(chr, range(0xFF01, 0xFF5F)))
_ROUNDED = literal(r"\d([.,]\d+)?E\+[1-9]\d")


def lookalikes(reader: Engine, table: Sql, column: str) -> list[str]:
    """A note on the items that may be one item, typed in two ways."""
    is_list = reader.columns(table)[column] != "VARCHAR"
    groups = sql(
        "sources/lookalikes",
        rows=table,
        item=Sql(f"unnest({name(column)})") if is_list else name(column),
        wide=literal(_WIDE),
        narrow=literal(_NARROW),
    )
    number, first = reader.row(rows_of(groups, columns="count(*), min(spellings)"))
    if not number:
        return []
    return [
        "Spellings that differ only in case, letter width or a final period count as different "
        f"items. That affects {counted(number, 'item')}, such as {' and '.join(map(repr, first))}."
    ]


def check_digits(
    reader: Engine, table: Sql, columns: Sequence[str], label: str, doubts: Doubts
) -> None:
    """Doubt ids such as 2.02401E+17, which is what Excel leaves of many different long ones."""
    for column in columns:
        text = f"{name(column)}::VARCHAR"
        is_rounded = f"contains({text}, 'E+') AND regexp_full_match({text}, {_ROUNDED})"
        if value := reader.value(rows_of(table, is_rounded, f"min({text})")):
            doubts.ask(
                f"Column {column!r} in {label} has ids such as {value!r}, whose last digits a "
                "spreadsheet has lost. Export them again as text, or give separator=False to take "
                "the cells as they are."
            )
