"""Items in a CSV file that may be one item, typed in two ways."""

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, literal, name, rows_of, sql
from incdb.wording import counted

_NARROW = "".join(map(chr, range(0x21, 0x7F)))
_WIDE = "".join(map(chr, range(0xFF01, 0xFF5F)))


def notes(reader: Engine, table: Sql, column: str) -> list[str]:
    groups = sql(
        "sources/lookalikes",
        rows=table,
        item=name(column),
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
