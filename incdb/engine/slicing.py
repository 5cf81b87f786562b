"""Divides a small table between threads, when each of its rows causes a lot of work.

DuckDB scans a row group with one thread, but runs the branches of a UNION ALL in parallel unless
there is an OFFSET above them. incdb's statements use `OFFSET 0` as an optimization barrier, which
stops DuckDB from computing an expensive column twice or carrying a look-up list through a join.
"""

from incdb.engine.engine import ROW_GROUP, Engine, Table
from incdb.engine.sql import Statement, rows_of

_WORK_PER_SLICE = 400_000


def slices(
    engine: Engine, table: Table, work: int, columns: str = "*", *, however_long: bool = False
) -> list[Statement]:
    """Split `table` into up to one slice per thread. `work` is how many rows it expands to.

    A table with enough row groups is scanned in parallel anyway, and is not split. Pass
    `however_long` to split it all the same, if it is grouped before the expensive step.
    """
    count = work // _WORK_PER_SLICE
    if count > 1:
        threads = engine.setting("threads")
        is_shared = table.size >= 2 * threads * ROW_GROUP and not however_long
        count = 1 if is_shared else min(count, threads)
    if count < 2:
        return [rows_of(table, columns=columns)]
    return [rows_of(table, f"rowid % {count} = {part}", columns) for part in range(count)]
