"""Remove rows such as totals, which describe a file's data and would be mistaken for baskets."""

from collections.abc import Iterable, Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.sources.rows import FILE

_MOST_NAMED = 3


def remove(reader: Engine, table: Sql, columns: Iterable[str], line: Sequence[str]) -> list[str]:
    """Delete the footers from `table`, and return a note that names them.

    `line` lists the columns that every line of a basket fills, with the tid first.
    """
    tid = Sql(f"{name(line[0])}::VARCHAR")
    is_filled = join((f"{name(column)} IS NOT NULL" for column in line), " AND ")
    blanks = join(f"{name(c)} IS NULL" for c in columns if not c.startswith("incdb_"))
    found = sql("sources/text:footers", rows=table, tid=tid, is_filled=is_filled, blanks=blanks)
    if not reader.count(table, f"NOT ({is_filled})"):
        return []
    footers = reader.make("footers", found)
    if not footers.size:
        return []
    listed = rows_of(footers, columns="[file, words]")
    reader.delete(table, f"NOT ({is_filled}) AND [{FILE}, {tid}] IN ({listed})")
    words = reader.value(rows_of(footers, columns=f"min(DISTINCT words, {_MOST_NAMED})"))
    return [f"Left out rows that look like footers, not baskets: {', '.join(map(repr, words))}."]
