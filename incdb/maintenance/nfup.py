"""Maintenance using NFUP's partitions (Chang, Li and Lee), which needs no border.

NFUP's own algorithm, its Figure 3, asks which sets are frequent *since* some partition, and so
never reads the original database again. That is what `trends` answers, in `analysis/trends.py`. A
view must know what is frequent in *all* the baskets, so it takes from NFUP the partitions and their
lemma: a set that is frequent overall is frequent in some partition. The rest differs:

- If a partition is mined at a count of m, any set that was not found occurs at most m - 1 times in
  it. That is its *bound*. The bounds of the closed partitions add up to less than the threshold.
- New baskets go into one *open* partition, whereas the paper makes each increment a partition. It
  is mined at the threshold minus the closed partitions' bounds, and is closed once it is large.
- Sets that are found in it and are not yet tracked are counted in all the baskets. The paper would
  classify them as emerging instead.
- Where `fringe.py` can bound each untracked set separately, the open partition is mined only to
  close it.
"""

from incdb.engine.sql import Sql, rows_of, sql
from incdb.errors import BudgetError
from incdb.maintenance import fringe
from incdb.maintenance.maintainer import History
from incdb.maintenance.tracked import Tracked
from incdb.mining.budget import TooMuchWorkError
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.mining.search import sides
from incdb.mining.search.level_loop import search_partition
from incdb.storage.increment import Increment
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment, in_segments
from incdb.storage.thresholds import ThresholdTable

_CLOSING_SHARE = 0.2
"""The open partition is closed once it has this share of all baskets."""
_MIN_CLOSING_COUNT = 10
"""It stays open if it would be mined at a lower count, where too many sets occur by chance."""
_FREE_LOCAL_SETS = 100_000
"""Mining the open partition may always find this many sets, however few the view tracks."""


def refresh(
    tracked: Tracked, thresholds: ThresholdTable, increment: Increment, history: History
) -> None:
    """Update the tracked sets. The closed partitions' bounds must be below the threshold."""
    engine = tracked.scope.engine
    add_to_open_partition(tracked, increment)
    if _count(tracked, thresholds, increment, history):
        return
    fringe.forget(tracked)
    if thresholds.summary.is_exact:
        return
    due = thresholds.to_mine(tracked.tracking(thresholds), _CLOSING_SHARE, _MIN_CLOSING_COUNT)
    segments = in_segments(due)
    local = _mine_open_partition(tracked, thresholds, due, segments)  # as for its β sets
    _verify(tracked, thresholds, local, history, segments)
    thresholds.bound_by_mining(due)
    if engine.count(due, "closes"):
        tracked.closed.close(due, tracked.open.newest())
        tracked.open.remove(in_segments(due, "closes"))


def _count(
    tracked: Tracked, thresholds: ThresholdTable, increment: Increment, history: History
) -> bool:
    """Add the increment to the counts. True if the fringe keeps the ceiling below the threshold."""
    bounds, summary = fringe.Fringe(tracked, thresholds), thresholds.summary
    may_close = summary.open_baskets >= _CLOSING_SHARE * summary.baskets
    if may_close or not (fringe.is_possible(tracked, history) and bounds.count(increment)):
        if increment.changed:  # as for the paper's α sets: add the new partition's counts
            tracked.count_increment(increment, thresholds.changed())
        thresholds.bound_by_partitions(tracked.open.sizes())
        return False
    thresholds.bound_by_partitions(tracked.open.sizes(), bounds.ceiling())
    if not thresholds.summary.is_exact and bounds.track_risen(history):
        thresholds.set_ceilings(bounds.ceiling())
    return thresholds.summary.is_exact


def add_to_open_partition(tracked: Tracked, increment: Increment) -> None:
    if increment.size > increment.added:
        tracked.open.add_and_remove(increment.rows)
    elif increment.size:
        tracked.open.add(increment.rows)


def drop_border(tracked: Tracked) -> None:
    """Delete the state that only ICAP uses, when a view switches to NFUP."""
    tracked.scope.engine.drop(tracked.with_border.sets)
    tracked.itemsets.drop_border()
    tracked.open.clear()
    tracked.record.border = None


def _mine_open_partition(
    tracked: Tracked, thresholds: ThresholdTable, due: Sql, segments: Sql
) -> ItemsetTable:
    scope = tracked.scope
    baskets = EncodedBaskets(
        tracked.open.rows(segments), thresholds.summary.open_baskets, is_weighted=True
    )
    count, least = (PerSegment.read(scope.engine, due, n) for n in ("n", "least_item_count"))
    most = min(_FREE_LOCAL_SETS + 3 * tracked.record.sets_mined, scope.budget.results)
    try:
        return search_partition(scope, tracked.itemsets, least, baskets, count, most)
    except BudgetError as error:
        raise TooMuchWorkError(error.message) from error


def _verify(
    tracked: Tracked,
    thresholds: ThresholdTable,
    local: ItemsetTable,
    history: History,
    segments: Sql,
) -> None:
    """Count the untracked `local` sets and their rules' sides, in one pass over all baskets."""
    scope, engine, itemsets = tracked.scope, tracked.scope.engine, tracked.itemsets
    found = rows_of(local.expanded(), columns="* EXCLUDE (n)")
    if needed := sides.needed(scope, local):
        found = sql("maintenance/nfup:with_sides", sets=found, sides=needed)
    untracked = engine.make("untracked", itemsets.unknown(found))
    if untracked.size:
        baskets = history.baskets(thresholds.baskets_in(segments), segments)
        counted = count_sets(engine, baskets, itemsets.item_rows(), untracked)
        itemsets.add(rows_of(counted, "depth IS NOT NULL"), PerSegment.single(0))
        if needed:
            itemsets.add_sides(rows_of(counted, "depth IS NULL"))
        tracked.admit(untracked.size, thresholds)
