"""Rows of a CSV file that are about the data, such as totals, and would pass for baskets."""

from collections.abc import Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.sources.rows import FILE

_MOST_NAMED = 3


def leave_out(reader: Engine, table: Sql, line: Sequence[str]) -> list[str]:
    """Delete the rows that have words for a tid and do not fill the `line`; say which."""
    tid = Sql(f"{name(line[0])}::VARCHAR")
    is_filled = join((f"{name(column)} IS NOT NULL" for column in line), " AND ")
    cells = [column for column in reader.columns(table) if not column.startswith("incdb_")]
    blanks = join((f"({name(column)} IS NULL)::INTEGER" for column in cells), " + ")
    tests = {"is_filled": is_filled, "is_sparse": Sql(f"2 * ({blanks}) >= {len(cells)}")}
    found = sql("sources/footers", rows=table, tid=tid, **tests)
    footers = reader.make("footers", found)
    if not footers.size:
        return []
    reader.delete(
        table,
        f"NOT ({is_filled}) AND [{FILE}, {tid}] IN ({rows_of(footers, columns='[file, words]')})",
    )
    words = reader.value(rows_of(footers, columns=f"min(DISTINCT words, {_MOST_NAMED})"))
    return [f"Left out rows that look like footers, not baskets: {', '.join(map(repr, words))}."]
