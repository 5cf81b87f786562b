"""Counting every pair that occurs, however rare. There may be many, so they can spill to disk."""

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile
from incdb.errors import BudgetError
from incdb.messages import Message
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.pairs import PairCounter, ranked_slices
from incdb.storage.dictionary import USABLE_MEMORY

_sql = SqlFile("queries/related/counting")

_LONGEST_BASKET = 20_000
"""One basket of this many items has 200 million pairs, and takes minutes."""
_BYTES_PER_PAIR = 32
"""The memory needed for each pair of a huge basket. They may all tie, and then all are sorted."""


def count_pairs(
    engine: Engine, baskets: EncodedBaskets, budget: Budget, *, has_commonest_first: bool = False
) -> Sql:
    """Each pair's ids, `first` and the higher `second`, and its count `n`.

    Counting is fastest if the commonest items have the highest ids, as they do in a query. For the
    ids of a store, pass `has_commonest_first`.
    """
    engine.report("counting pairs")
    extents = engine.shards.gather(_sql("extent", baskets=baskets.rows))
    totals = _sql("total_extent", shards=extents)
    work, longest, last = engine.row(totals)
    _refuse_huge_basket(engine, longest, budget)
    work //= engine.shards.count(baskets.rows)

    def count_in_shard() -> Table:
        rows, weight = baskets.rows, baskets.weight
        if has_commonest_first:
            rows = _sql("reversed_baskets", baskets=rows, last=last, weight=weight)
        table = engine.held("baskets", rows)
        counter = PairCounter(engine, baskets.total, last, last, work)
        return counter.count_all(ranked_slices(engine, table, weight, work))

    if engine.shards.holds(baskets.rows):
        pairs = engine.held("pairs", engine.shards.total(count_in_shard))
    else:  # `total` would copy them
        pairs = count_in_shard()
    if has_commonest_first:
        return _sql("reversed_pairs", pairs=pairs, last=last)
    return pairs


def _refuse_huge_basket(engine: Engine, longest: int, budget: Budget) -> None:
    pairs = longest * (longest - 1) // 2
    if pairs <= budget.results:
        return
    fits_in_memory = int((2 * engine.value(USABLE_MEMORY) / _BYTES_PER_PAIR) ** 0.5)
    if longest > (most := min(fits_in_memory, _LONGEST_BASKET)):
        more_memory = Message(", raise {memory_limit}") if longest <= _LONGEST_BASKET else ""
        raise BudgetError(
            f"One basket has {longest:,} items, which alone make {pairs:,} pairs. "
            + Message(
                "Check that tid names the baskets{}, or leave it out with {max_size} (at most "
                "{:,}).",
                more_memory,
                most,
            )
        )
