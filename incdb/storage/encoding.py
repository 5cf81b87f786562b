"""Turning lines into lists of distinct item ids."""

from collections.abc import Iterator

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql

_BYTES_PER_LINE = 60
"""What grouping lines into lists holds in memory at its peak."""


def baskets(
    engine: Engine,
    lines: Sql,
    dictionary: Sql,
    *,
    size: int,
    every: bool = True,
    max_size: int | None = None,
    columns: str = "items",
) -> Table:
    """The baskets of up to `max_size` items in `size` lines. See `grouped` for `every`."""
    small = f"len(items) <= {max_size}" if max_size else "true"
    size_of_shard = size // engine.shards.count(lines)

    def encode() -> Table:
        parts = in_parts(engine, lines, size_of_shard)
        lists = (grouped(part, dictionary, by="tid", every=every) for part in parts)
        return engine.gather("baskets", (rows_of(part, small, columns) for part in lists))

    return engine.shards.make("baskets", encode)


def occurring_items(engine: Engine, lines: Sql) -> Sql:
    """Each `item` of some lines, NULL too, and its number of lines `n`."""
    return engine.shards.total(sql("store/occurring_items", lines=lines))


def grouped(lines: Sql, dictionary: Sql, *, by: str, tallies: str = "", every: bool) -> Statement:
    """Group `lines` by some columns, with `items`. Only `every` keeps groups that have none."""
    return sql(
        "store/group_lines",
        lines=lines,
        dictionary=dictionary,
        join=Sql("LEFT JOIN" if every else "JOIN"),
        by=Sql(by),
        tallies=Sql(tallies),
    )


def in_parts(engine: Engine, lines: Sql, size: int) -> Iterator[Sql]:
    """Cut `size` lines by basket into parts whose lists fit in memory, as they cannot spill."""
    parts = 1 + size * _BYTES_PER_LINE // engine.value(sql("store/memory_limit"))
    for part in range(parts):
        yield lines if parts == 1 else rows_of(lines, f"hash(tid) // 1024 % {parts} = {part}")
