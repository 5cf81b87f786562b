"""Sharing heavy work on a short table between threads.

DuckDB gives a row group to one thread, but runs the branches of a UNION ALL side by side, as long
as no OFFSET lies above them. Statements here use `OFFSET 0` as a fence: it stops the optimizer
from computing a costly column twice, or from dragging a look-up list through a join.
"""

from incdb.engine.engine import ROW_GROUP, Engine, Table
from incdb.engine.sql import Statement, rows_of

_WORK_PER_SLICE = 400_000


def slices(
    engine: Engine, table: Table, work: int, columns: str = "*", *, however_long: bool = False
) -> list[Statement]:
    """Cut `table` into as many parts as its `work`, in rows that it gives rise to, is worth.

    A long one is shared as it is. Cut it `however_long` if it is grouped before the work is done.
    """
    count = work // _WORK_PER_SLICE
    if count > 1:
        threads = engine.setting("threads")
        is_shared = table.size >= 2 * threads * ROW_GROUP and not however_long
        count = 1 if is_shared else min(count, threads)
    if count < 2:
        return [rows_of(table, columns=columns)]
    return [rows_of(table, f"rowid % {count} = {part}", columns) for part in range(count)]
