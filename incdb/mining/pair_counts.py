"""Counting every pair that occurs, however rare. There may be many, so they can spill to disk."""

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, rows_of, sql, union
from incdb.errors import BudgetError
from incdb.mining.budget import Budget
from incdb.mining.kernel import Baskets
from incdb.storage.pairs import PairCounts

_LONGEST_BASKET = 20_000
"""One basket of this many items has 200 million pairs, and takes minutes."""


def count_all(engine: Engine, baskets: Baskets, budget: Budget) -> PairCounts:
    """The counts in `baskets` (segment, items), as scratch tables."""
    each = f"{rows_of(baskets.rows, columns=f'segment, {baskets.total} AS n')} GROUP BY segment"
    sizes = engine.held("sizes", engine.shards.total(Statement(each)))
    pairs = count_pairs(engine, baskets, budget)
    return PairCounts(engine, sizes, baskets.count_items(engine), pairs)


def count_pairs(engine: Engine, baskets: Baskets, budget: Budget) -> Table:
    """Each pair's ids, `first` and the higher `second`, and its count `n`."""
    engine.report("counting pairs")
    rows, columns = baskets.rows, f"items, {baskets.weight} AS weight"
    sums = "sum(len(items) ** 2) AS work, max(len(items)) AS longest"
    each = engine.shards.gather(rows_of(rows, columns=sums))
    work, longest = engine.row(rows_of(each, columns="sum(work), max(longest)"))
    _admit(longest or 0, budget)
    parts: list[Statement] = [rows_of(rows, columns=columns)]
    if isinstance(rows, Table) and not engine.shards.holds(rows):
        parts = slices(engine, rows, int(work or 0), columns)
    listed = union(sql("mining/related:listed", baskets=part) for part in parts)
    counts: Sql = sql("mining/related:count", listed=listed, total=baskets.total)
    return engine.held("pairs", engine.shards.total(counts))


def _admit(longest: int, budget: Budget) -> None:
    pairs = longest * (longest - 1) // 2
    if longest > _LONGEST_BASKET and pairs > budget.results:
        raise BudgetError(
            f"One basket has {longest:,} items, which alone make {pairs:,} pairs. Check that tid "
            f"names the baskets, or leave it out with max_size (at most {_LONGEST_BASKET:,})."
        )
