"""Counting every pair that occurs, however rare. There may be many, so they can spill to disk."""

from functools import partial

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Statement, rows_of, sql, union
from incdb.errors import BudgetError
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.queries.related.tables import PairCounts

_LONGEST_BASKET = 20_000
"""One basket of this many items has 200 million pairs, and takes minutes."""
_MOST_CELLS = 2**22
_PAIRS_PER_PART = 2_000_000
_MOST_PARTS = 8
"""Each part reads the baskets again."""


def count_all(engine: Engine, baskets: EncodedBaskets, budget: Budget) -> PairCounts:
    """The counts in `baskets` (segment, items), as scratch tables."""
    each = f"{rows_of(baskets.rows, columns=f'segment, {baskets.total} AS n')} GROUP BY segment"
    sizes = engine.held("sizes", engine.shards.total(Statement(each)))
    pairs = count_pairs(engine, baskets, budget)
    return PairCounts(engine, sizes, baskets.count_items(engine), pairs)


def count_pairs(engine: Engine, baskets: EncodedBaskets, budget: Budget) -> Table:
    """Each pair's ids, `first` and the higher `second`, and its count `n`."""
    engine.report("counting pairs")
    each = engine.shards.gather(sql("queries/related:extent", baskets=baskets.rows))
    totals = "sum(work)::BIGINT, max(longest), max(last)"
    work, longest, last = (n or 0 for n in engine.row(rows_of(each, columns=totals)))
    _admit(longest, budget)
    work //= engine.shards.count(baskets.rows)
    counted = partial(_count_in_a_shard, engine, baskets, work, last + 1)
    if not engine.shards.holds(baskets.rows):
        return counted()  # `total` would copy them
    return engine.held("pairs", engine.shards.total(counted))


def _count_in_a_shard(engine: Engine, baskets: EncodedBaskets, work: int, width: int) -> Table:
    """Ids are below `width`. Few are counted in an array, and many in several small hash tables."""
    rows, columns, cells = baskets.rows, f"items, {baskets.weight} AS weight", width * width
    sliced = [rows_of(rows, columns=columns)]
    if isinstance(rows, Table):
        sliced = slices(engine, rows, work, columns)
    parts = min(max(min(work // 2, cells // 2) // _PAIRS_PER_PART, 1), _MOST_PARTS)

    def counts(part: int) -> Statement:
        slots = {"width": width, "cells": cells, "parts": parts, "part": part}
        listed = union(sql("queries/related:listed", baskets=some, **slots) for some in sliced)
        return sql("queries/related:count", listed=listed, total=baskets.total, **slots)

    with engine.direct_grouping(cells + 2 if cells <= min(work, _MOST_CELLS) else 0):
        return engine.gather("pairs", map(counts, range(parts)))


def _admit(longest: int, budget: Budget) -> None:
    pairs = longest * (longest - 1) // 2
    if longest > _LONGEST_BASKET and pairs > budget.results:
        raise BudgetError(
            f"One basket has {longest:,} items, which alone make {pairs:,} pairs. Check that tid "
            f"names the baskets, or leave it out with max_size (at most {_LONGEST_BASKET:,})."
        )
