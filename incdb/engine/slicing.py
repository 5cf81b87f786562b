"""Divides a small table between threads, when each of its rows causes a lot of work.

DuckDB scans a row group with one thread, but runs the branches of a UNION ALL in parallel unless
there is an OFFSET above them. incdb's statements use `OFFSET 0` as an optimization barrier, which
stops DuckDB from computing an expensive column twice or carrying a look-up list through a join.
"""

from incdb.engine.engine import ROW_GROUP, Engine, Table
from incdb.engine.settings import IS_DUCKDB_1
from incdb.engine.sql import Sql, Statement, name, rows_of, sql

_WORK_PER_SLICE = 400_000


def streamed(column: str = "unused") -> Sql:
    """See `sql/engine/joins.sql`. Name one of the rows' columns, or they gain an empty one."""
    return Sql(sql("engine/joins:streamed", column=name(column)))


def enlist_threads(engine: Engine, work: int) -> int:
    """How many threads are worth using for a statement that makes `work` rows.

    If that is more than one, the rows of later statements may be reordered.
    """
    if (worthwhile := work // _WORK_PER_SLICE) < 2:
        return 1
    engine.expects_small_tables = False  # branches whose rows keep their order run one by one
    return int(min(worthwhile, engine.setting("threads")))


def slices(engine: Engine, table: Table, work: int, columns: str = "*") -> list[Statement]:
    """Split `table` into up to one slice per thread. `work` is how many rows it expands to.

    A table with enough row groups is scanned in parallel anyway, and is not split. But DuckDB 1.5
    scans a table of any size with one thread if the current transaction has made it.
    """
    count = enlist_threads(engine, work)
    if count < 2 or (table.size >= 2 * count * ROW_GROUP and not IS_DUCKDB_1):
        return [rows_of(table, columns=columns)]
    return [rows_of(table, f"rowid % {count} = {part}", columns) for part in range(count)]
