"""Mining shards as NFUP's partitions: one job of local passes, and one of verification.

A shard mined at a count of m bounds what it did not report by m - 1. The bounds add up to less
than the tracking threshold, so every set that reaches it is reported by some shard. One that they
all report has its count already, and the others are counted again.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, rows_of
from incdb.errors import BudgetError
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment

_LEAST_BOUND = 19
"""However few baskets a shard has. Below it, chance makes too many sets frequent there."""
_MOST_SETS_IN_A_SHARD = 250_000
_FREE_CANDIDATES = 5_000
_CANDIDATES_PER_COMMON_SET = 3

LocalSearch = Callable[[EncodedBaskets, PerSegment, int], ItemsetTable]
"""Takes some baskets, the count to mine them at, and the most sets to find."""


@dataclass(frozen=True)
class LocalPasses:
    engine: Engine
    baskets: EncodedBaskets
    size: int
    tracking: int
    budget: Budget

    def run(self, search: LocalSearch, items: Sql) -> Table | None:
        """Counted sets, with all that are to be tracked. None if they would be too many."""
        engine, shards = self.engine, self.engine.shards.count(self.baskets.rows)
        least, most = 0, self.budget.results
        if shards > 1:
            least, most = _LEAST_BOUND, min(_MOST_SETS_IN_A_SHARD, most)
        to_share = self.tracking - 1 - shards * least
        if to_share < 0:
            return None
        engine.report("mining each shard")
        try:
            found = engine.shards.total(
                lambda: self._pass(search, least, to_share, most), ("n", "shards")
            )
        except BudgetError:
            return None
        common = engine.count(found, f"2 * shards > {shards}")
        if engine.count(found) > _FREE_CANDIDATES + _CANDIDATES_PER_COMMON_SET * common:
            return None
        engine.report("verifying the shards' sets")
        doubtful = engine.make(
            "sets", rows_of(found, f"shards < {shards}", "* EXCLUDE (n, shards)")
        )
        counted = count_sets(engine, self.baskets, items, doubtful)
        engine.insert(counted, rows_of(found, f"shards = {shards}", "* EXCLUDE (shards)"))
        return counted

    def _pass(self, search: LocalSearch, least: int, to_share: int, most: int) -> Sql:
        """One shard's sets. Its bound is the `least`, and its baskets' part of what is left."""
        own, _, _ = self.baskets.moments(self.engine)
        bound = least + to_share * own // max(self.size, 1)
        found = search(replace(self.baskets, size=own), PerSegment.single(bound + 1), most)
        return rows_of(found.expanded(), columns="*, 1 AS shards")
