"""ICAP (Ayad, El-Makky and Taha): maintenance using the constrained negative border.

The steps are those of the paper's Figure 3, in which DB is the history and db the increment.
Ours differs in six ways:

- Step 1 is left out. At the size of an increment the threshold would be a count of 1, and all
  that the step adds is pruning.
- Steps 3 to 13 sort the sets into winners and losers. Here each set only gets its new count, and
  the winners are a filter on those: `ItemsetTable.reaching`. Single items are counted beforehand,
  for every strategy, in `itemset_maintainer.py`.
- Baskets may be removed as well, with a weight of -1.
- Sets are expanded from the tracking threshold, which is below the support threshold, so the
  border seldom has to grow.
- Steps 18 to 25 do not list the border's whole closure, which can be huge. The one pass over DB
  extracts the baskets that can contain a new candidate, and the search continues in those.
- Most of the border lies far below the threshold. As long as the increments cannot have made this
  *far border* frequent, only the sets near the threshold are counted. The skipped baskets wait in
  the open partition, and Figure 3 later runs on all of them together.
"""

import sys
from fractions import Fraction
from functools import cache

from incdb.engine.sql import Sql, rows_of
from incdb.maintenance.maintainer import History
from incdb.maintenance.tracked import Tracked
from incdb.mining.counting.kernel import EncodedBaskets, Kernel
from incdb.mining.counting.sharded import kernel_for
from incdb.mining.scope import Scope
from incdb.mining.search import sides
from incdb.mining.search.candidates import Candidates
from incdb.mining.search.level_loop import Search
from incdb.storage.increment import Increment
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.thresholds import ThresholdTable

_NEAR = Fraction(3, 5)
"""A border set is *near* if its count is at least this share of the tracking threshold."""


def refresh(
    tracked: Tracked, thresholds: ThresholdTable, increment: Increment, history: History
) -> None:
    """Update the tracked sets and bring each segment's ceiling below its threshold."""
    db = EncodedBaskets(increment.differing, increment.changed, is_weighted=increment.removed > 0)
    if tracked.slack and thresholds.summary.far_border_can_wait and db.size:
        _count_near_sets(tracked, thresholds, increment)
        if thresholds.summary.is_exact:
            return
    elif thresholds.summary.open_baskets and db.size:
        tracked.open.add(db.rows)
    segments = thresholds.needing_recount()
    if thresholds.summary.open_baskets:
        db = open_baskets(tracked)
    _figure_3(tracked, thresholds, segments, db, history)
    if thresholds.summary.open_baskets:
        tracked.open.clear()
    split_border(tracked, thresholds, segments)


def _figure_3(
    tracked: Tracked,
    thresholds: ThresholdTable,
    segments: Sql,
    db: EncodedBaskets,
    history: History,
) -> None:
    scope, itemsets = tracked.scope, tracked.with_border.within(segments)
    count_increment(scope, itemsets, db)  # step 2, with the sums of steps 5, 8 and 12
    has_moved = _demote_losers(tracked, thresholds, itemsets)  # steps 14 to 16
    thresholds.set_ceilings(itemsets.ceilings(), segments)
    # Step 17. By Theorem 2, a frequent set can be missing only if a border set is frequent.
    if not thresholds.summary.is_exact:
        _expand_border(tracked, thresholds, itemsets, history)  # steps 18 to 26
        thresholds.set_ceilings(itemsets.ceilings(), segments)
        has_moved = True
    if has_moved and (needed := sides.needed(scope, itemsets)):
        itemsets.keep_sides(needed)
        sides.complete(
            scope, itemsets, lambda: history.baskets(thresholds.baskets_in(segments), segments)
        )


def count_increment(scope: Scope, itemsets: ItemsetTable, db: EncodedBaskets) -> None:
    """Update every set's count, and add candidates that occur for the first time to the border."""
    engine, candidates = scope.engine, Candidates(scope, itemsets, skips_known=True)
    if candidates.max_size < 2 or not db.size:
        return
    kernel = kernel_for(engine, db, itemsets.expanded_items())
    for sets, check_subsets in candidates.occurring(kernel, least=None):
        counted = engine.make("counted", sets)
        if itemsets.add_counts(counted) < counted.size:
            itemsets.add(candidates.admissible(counted, check_subsets=check_subsets), None)
    deeper = engine.make("deeper", itemsets.longer(listed_only=True))
    if deeper.size:
        itemsets.add_counts(kernel.count(deeper))
    if db.is_weighted:
        itemsets.drop_border(absent_only=True)


def _demote_losers(tracked: Tracked, thresholds: ThresholdTable, itemsets: ItemsetTable) -> bool:
    """Move sets that fell well below the tracking threshold to the border. True if any moved."""
    share = max(1 - tracked.effective_slack(thresholds) * 3 / 2, Fraction(0))
    fallen = itemsets.fallen_below(thresholds.threshold.scaled(share))
    if fallen.size:
        itemsets.demote(fallen)
    return bool(fallen.size)


def _expand_border(
    tracked: Tracked, thresholds: ThresholdTable, itemsets: ItemsetTable, history: History
) -> None:
    """Expand the border sets that reach the tracking threshold, and count the new candidates."""
    engine, size = tracked.scope.engine, thresholds.baskets_in(itemsets.among)
    search = Search(
        tracked.scope, itemsets, thresholds.threshold, tracked.tracking(thresholds), sys.maxsize
    )
    search.admit(itemsets.border())
    winners = itemsets.promote(search.tracking)

    @cache
    def kernel() -> Kernel:
        """Steps 22 to 25. Only baskets with a winner's first item can contain a new candidate."""
        return kernel_for(
            engine,
            history.baskets(size, itemsets.among).containing(engine, winners),
            itemsets.expanded_items(),
        )

    search.expand(kernel, depth=engine.value(rows_of(winners, columns="min(depth) + 1")))


def _count_near_sets(tracked: Tracked, thresholds: ThresholdTable, increment: Increment) -> None:
    """Count the increment in all sets but the far border, and save its baskets for that."""
    segments = thresholds.changed()
    tracked.count_increment(increment, segments)
    tracked.open.add(increment.differing)
    thresholds.defer_far_border(tracked.itemsets.within(segments).ceilings())


def open_baskets(tracked: Tracked) -> EncodedBaskets:
    """The baskets that the far border's counts do not include yet."""
    rows = tracked.open.rows()
    return EncodedBaskets(rows, tracked.scope.engine.shards.size(rows), is_weighted=True)


def split_border(tracked: Tracked, thresholds: ThresholdTable, segments: Sql) -> None:
    """Copy all but the far border to `tracked.itemsets`. The `segments` must be fully counted."""
    whole, near = tracked.with_border.within(segments), tracked.tracking(thresholds).scaled(_NEAR)
    whole.copy_near(tracked.itemsets, near)
    thresholds.set_far_ceilings(whole.ceilings(below=near), segments)
    tracked.record.sets, tracked.record.border = whole.sizes()
