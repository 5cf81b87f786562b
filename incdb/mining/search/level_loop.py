"""The level-wise search: CAP, extended to keep its negative border.

First mines, ICAP's closure, NFUP's partitions and Spark's shards all run this one loop.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import comb

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, rows_of, sql
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets, Kernel
from incdb.mining.counting.sharded import kernel_for
from incdb.mining.scope import Scope
from incdb.mining.search.candidates import CandidateLevel, Candidates
from incdb.mining.search.local_passes import LocalPasses
from incdb.mining.search.lookahead import look_ahead
from incdb.mining.search.perfect import PerfectExtensions
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment

_FREE_SLACK = 5_000
_SLACK_PER_FREQUENT = 2
"""A level may track this many infrequent sets for each frequent one, plus `_FREE_SLACK`."""
_PAIRS_PER_DISTINCT = 4
"""For estimating the border: about one in this many possible pairs, or more, is in some basket."""
_LARGE_LEVEL = 500_000
"""Before it counts this many candidates, the search may check that its answer fits the budget."""


def search_partition(
    scope: Scope,
    whole: ItemsetTable,
    least_item_count: PerSegment,
    baskets: EncodedBaskets,
    count: PerSegment,
    most: int,
) -> ItemsetTable:
    """Find up to `most` sets that reach `count` in a part of the baskets.

    `whole` has the items' counts in all the baskets. Those below `least_item_count` are left out.
    """
    local = whole.for_partition(baskets.count_items(scope.engine), least_item_count)
    Search(scope, local, count, count, budget=Budget(most)).mine(baskets)
    return local


class Search:
    """Expands every candidate that reaches the `tracking` threshold, which is at most `threshold`.

    The gap between the two thresholds is the slack. If too many sets fall in it, `tracking` is
    raised. Candidates below `tracking` are kept as the negative border, which is given up once it
    has more than `border_limit` sets.
    """

    def __init__(
        self,
        scope: Scope,
        itemsets: ItemsetTable,
        threshold: PerSegment,
        tracking: PerSegment,
        border_limit: int | None = None,
        budget: Budget | None = None,
    ):
        self.scope, self.engine, self.itemsets = scope, scope.engine, itemsets
        self.threshold, self.tracking = threshold, tracking
        self.border_limit, self.budget = border_limit, budget or scope.budget
        self.perfect: PerfectExtensions | None = None
        self.work = 0
        """About how many pairs a pass over the baskets lists."""
        self._frequent = self._border = 0

    @property
    def keeps_border(self) -> bool:
        return self.border_limit is not None

    def mine(self, baskets: EncodedBaskets) -> None:
        """Fill a table that has no sets yet."""
        engine, itemsets = self.engine, self.itemsets
        self.admit(itemsets.border_items())
        itemsets.promote_items(self.tracking)
        candidates = Candidates(self.scope, itemsets, skips_known=False)
        if candidates.max_size < 2 or self._mine_each_shard(baskets):
            return
        kernel = kernel_for(engine, baskets, itemsets.expanded_items(), itemsets.last_id())
        self.work = kernel.work()
        self._run(candidates, lambda: kernel, depth=1)

    def expand(self, kernel: Callable[[], Kernel], depth: int) -> None:
        """Continue the search from a `depth`, after some border sets have been expanded.

        `kernel` reads the history, so it is called only if there are new candidates. The search
        must keep its border throughout, because only a first mine prepares `Kernel.count_unions`.
        """
        self._frequent = self.engine.count(self.itemsets.reaching(self.threshold))
        self._run(Candidates(self.scope, self.itemsets, skips_known=True), kernel, depth)

    def admit(self, counted: Sql) -> None:
        """Check sets that are about to be expanded against the budget and the limit on slack."""
        slots = {"sets": counted, "tracking": self.tracking.of(), "threshold": self.threshold.of()}
        frequent, slack = self.engine.row(sql("mining/candidates:count_tracked", **slots))
        self._charge(frequent)
        room = _FREE_SLACK + _SLACK_PER_FREQUENT * frequent
        if slack > room:
            first_out = sql("mining/candidates:first_left_out", **slots, kept=frequent + room)
            n, own_threshold = self.engine.row(first_out)
            self.tracking = self.threshold.scaled(Fraction(n + 1, own_threshold))

    def _run(self, candidates: Candidates, kernel: Callable[[], Kernel], depth: int) -> None:
        """The level loop. In a first mine, each level's parents are what the one before kept."""
        if depth < 2 <= candidates.max_size:
            self._count_first_levels(candidates, kernel())
        is_first, before, perfect = not candidates.skips_known, self._frequent, self.perfect
        is_pruned = self.scope.pushdown.s.prune or self.scope.conflicts
        may_look_ahead = self._finds_all and not is_pruned and len(self.itemsets.space.groups) < 2
        depth, previous = max(depth, 2), None
        parents = candidates.parents(depth)
        while True:
            if perfect:
                self._charge(perfect.take_out(previous.parents if previous else None, parents))
            if previous:
                self.engine.drop(previous.parents)
            if not parents.size:
                return
            level = candidates.level(depth, parents)
            self.budget.admit_candidates(level.joins)
            if is_first and level.joins:
                kernel().prepare(parents, level.joins, depth + 1)
            has_grown = is_first or 10 * (self._frequent - before) > _LARGE_LEVEL
            if may_look_ahead and has_grown and self._may_explode(level, previous):
                look_ahead(kernel(), level, self.threshold, candidates.max_size, self.budget)
                may_look_ahead = False
            kept, depth, previous = self._count(candidates, level, kernel), depth + 1, level
            if not is_first:
                kept = candidates.parents(depth)
            parents = kept or self.engine.make("parents", rows_of(level.parents, "false"))

    def _may_explode(self, level: CandidateLevel, previous: CandidateLevel | None) -> bool:
        """Whether a large level could exceed the budget, or most of the last one was frequent."""
        is_dense = previous is not None and 2 * level.parents.size > previous.joins
        may_exceed = self._frequent + level.joins > self.budget.results
        return level.joins > _LARGE_LEVEL and (is_dense or may_exceed)

    def _charge(self, frequent: int) -> None:
        self._frequent += frequent
        self.budget.admit(self._frequent)

    def _count_first_levels(self, candidates: Candidates, kernel: Kernel) -> None:
        """Count the candidates of depths 0 and 1 as they occur, with no candidate table."""
        self.engine.report("counting pairs")
        in_one_basket = comb(kernel.longest(), 2)
        self.budget.admit_candidates(in_one_basket)
        if self.border_limit is not None:
            possible = sql("mining/pairs:possible", items=self.itemsets.expanded_items())
            pairs, share = self.engine.row(possible)
            likely = min(pairs, share * kernel.work() / 2) / _PAIRS_PER_DISTINCT
            if max(share * in_one_basket, likely) > self.border_limit:
                self.border_limit = None
        least = None if self.keeps_border else self.tracking.low
        for sets, check_subsets in candidates.occurring(kernel, least):
            enough = rows_of(sets, f"n >= {self._lowest_kept}") if self._lowest_kept else sets
            self._store(candidates.admissible(enough, check_subsets=check_subsets))

    def _count(
        self, candidates: Candidates, level: CandidateLevel, kernel: Callable[[], Kernel]
    ) -> Table | None:
        """Count and store a level's candidates, and return those that may be extended.

        A border needs every candidate, so they are listed and then counted. Without a border, the
        kernel counts all unions of parents, and only those that are tracked are ever listed.
        """
        self.engine.report(f"counting sets of {level.size} items")
        kept = None
        for batch in level.batches():
            least = self._lowest_kept
            if least:
                counted = candidates.reaching(level, batch, kernel(), self.tracking)
            elif (listed := candidates.listed(level, batch)).size:
                counted = kernel().count(listed)
                self.engine.drop(listed)
            else:
                continue
            self._store(counted)
            if level.size >= candidates.max_size or self.tracking != self.threshold or not least:
                is_not_parent = f"n < {self.tracking.of()} OR len(items) >= {candidates.max_size}"
                counted.size -= self.engine.delete(counted, is_not_parent)
            if kept is None:
                kept = counted
            else:
                kept.size += self.engine.insert(kept, counted)
                self.engine.drop(counted)
        return kept

    def _store(self, counted: Table) -> None:
        """Add counted candidates to the table, as expanded sets or on the border."""
        if self._lowest_kept and self.tracking == self.threshold:  # all of them are frequent
            self._charge(counted.size)
        else:
            self.admit(counted)
        if self.border_limit is not None:
            self._border += self.engine.count(counted, f"n < {self.tracking.of()}")
            if self._border > self.border_limit:
                self.border_limit = None
                self.itemsets.drop_border()
        self.itemsets.add(counted, self.tracking, with_border=self.keeps_border)

    def _mine_each_shard(self, baskets: EncodedBaskets) -> bool:
        """Mine shards as NFUP's partitions if that is safe. If not, the level loop counts them."""
        is_uneven = self.scope.question.by or self.tracking.low < self.tracking.high
        is_plain = self._finds_all and not (self.keeps_border or is_uneven)
        if not (is_plain and self.engine.shards.holds(baskets.rows)):
            return False
        size, self.work, _ = baskets.moments(self.engine)
        search_shard = partial(
            search_partition, self.scope.for_search(), self.itemsets, self.tracking
        )
        passes = LocalPasses(self.engine, baskets, size, self.tracking.low, self.budget)
        if counted := passes.run(search_shard, self.itemsets.item_rows()):
            self._store(self.engine.make("counted", rows_of(counted, f"n >= {self.tracking.low}")))
        return counted is not None

    @property
    def _finds_all(self) -> bool:
        return not self.perfect or self.perfect.kind == "all"

    @property
    def _lowest_kept(self) -> Sql | None:
        """The lowest count of a candidate that is stored. With a border, all are, so it is None."""
        return None if self.keeps_border else self.tracking.of()
