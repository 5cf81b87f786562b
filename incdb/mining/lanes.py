"""Sharing heavy work on a short table between threads."""

from incdb.store.engine import ROW_GROUP, Engine, Table
from incdb.store.sql import Sql, rows_of, union

_WORK_PER_LANE = 400_000


def spread(engine: Engine, table: Table, work: int) -> Sql:
    """Read `table` as a union of lanes, since a single row group would go to a single thread."""
    if work < 2 * _WORK_PER_LANE:
        return table
    threads = engine.setting("threads")
    lanes = min(threads, work // _WORK_PER_LANE)
    if lanes < 2 or table.size >= 2 * threads * ROW_GROUP:
        return table
    return union(rows_of(table, f"rowid % {lanes} = {lane}") for lane in range(lanes))
