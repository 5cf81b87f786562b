"""Mining each shard separately in one Spark job, and verifying the results in a second.

If a shard is mined at a count of m, a set that it does not report occurs at most m - 1 times in it.
These bounds add up to less than the tracking threshold, so every set that reaches the threshold is
reported by some shard. A set that all shards report has its exact count already, and the others
are counted again. This is the partition lemma that NFUP uses.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile
from incdb.errors import BudgetError
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("mining/local_passes")

_MIN_BOUND = 19
"""The lowest bound for any shard. With a lower one, too many sets are frequent by chance."""
_MAX_SETS_PER_SHARD = 250_000
_FREE_CANDIDATES = 5_000
_CANDIDATES_PER_COMMON_SET = 3
"""Verify at most the free candidates, plus this many for each set that most shards report."""

LocalSearch = Callable[[EncodedBaskets, PerSegment, int], ItemsetTable]
"""Takes baskets, the count to mine them at, and the maximum number of sets to find."""


@dataclass(frozen=True)
class LocalPasses:
    engine: Engine
    baskets: EncodedBaskets
    size: int
    tracking: int
    budget: Budget

    def run(self, search: LocalSearch, items: Sql) -> Table | None:
        """Return counted sets that include all that reach `tracking`, or None if too many."""
        engine, shards = self.engine, self.engine.shards.count(self.baskets.rows)
        least, most = 0, self.budget.results
        if shards > 1:
            least, most = _MIN_BOUND, min(_MAX_SETS_PER_SHARD, most)
        to_share = self.tracking - 1 - shards * least
        if to_share < 0:
            return None
        engine.report("mining each shard")
        try:
            found = engine.shards.total(
                lambda: self._mine_shard(search, least, to_share, most), ("n", "shards")
            )
        except BudgetError:
            return None
        reported, common = engine.row(_sql("count_reported", found=found, shards=shards))
        if reported > _FREE_CANDIDATES + _CANDIDATES_PER_COMMON_SET * common:
            return None
        engine.report("verifying the shards' sets")
        unverified = engine.make("sets", _sql("unverified", found=found, shards=shards))
        counted = count_sets(engine, self.baskets, items, unverified)
        engine.insert(counted, _sql("exact", found=found, shards=shards))
        return counted

    def _mine_shard(self, search: LocalSearch, least: int, to_share: int, most: int) -> Sql:
        """Mine one shard. Its bound is `least`, plus a part of `to_share` by its size."""
        own, _, _ = self.baskets.moments(self.engine)
        bound = least + to_share * own // max(self.size, 1)
        found = search(replace(self.baskets, size=own), PerSegment.single(bound + 1), most)
        return _sql("reported", sets=found.expanded())
