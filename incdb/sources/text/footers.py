"""Remove rows such as totals, which describe a file's data and would be mistaken for baskets."""

from collections.abc import Iterable, Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, sql

_MOST_NAMED = 3


def remove(reader: Engine, table: Sql, columns: Iterable[str], line: Sequence[str]) -> list[str]:
    """Delete the footers from `table`, and return a note that names them.

    `line` lists the columns that every line of a basket fills, with the tid first.
    """
    is_filled = join((f"{name(column)} IS NOT NULL" for column in line), " AND ")
    blanks = join(f"{name(c)} IS NULL" for c in columns if not c.startswith("incdb_"))
    if not reader.count(table, f"NOT ({is_filled})"):
        return []
    slots = {"rows": table, "tid": name(line[0]), "is_filled": is_filled, "blanks": blanks}
    deleted = reader.run(sql("sources/text:delete_footers", **slots))
    shown = ", ".join(map(repr, sorted({words for (words,) in deleted})[:_MOST_NAMED]))
    return [f"Left out rows that look like footers, not baskets: {shown}."] if deleted else []
