"""Maintainer by NFUP's partitions (Chang, Li and Lee), with no border.

NFUP's own algorithm, its Figure 3, asks which sets are frequent *since* some partition, and so
never reads the original database again. That is what `trends` answers, in `analysis/trends.py`. A
view must know what is frequent in *all* the baskets, so it takes from NFUP the partitions and their
lemma: a set that is frequent overall is frequent in some partition. The rest differs:

- A partition mined at a count of m bounds every set that it did not report by m - 1. The bounds
  of the closed partitions add up to less than the threshold.
- New baskets grow one *open* partition, where the paper makes each increment a partition. That
  is mined only at the count which the closed ones' bounds lack, and closes once it is large.
- The sets that it reports and that are not tracked are counted in the history. The paper would
  class them as emerging instead.
"""

from incdb.engine.sql import Sql, rows_of
from incdb.errors import BudgetError
from incdb.maintenance.maintainer import History
from incdb.maintenance.tracked import Tracked
from incdb.mining.budget import TooMuchWorkError
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.mining.search import sides
from incdb.mining.search.level_loop import search_partition
from incdb.storage.increment import Increment
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable

_CLOSING_SHARE = 0.2
"""The share of all baskets at which the open partition is closed…"""
_LEAST_CLOSING_COUNT = 10
"""…if it can then be mined at this count or more. Below it, chance makes too many sets."""
_FREE_SURVIVORS = 100_000


def refresh(
    tracked: Tracked, thresholds: ThresholdTable, increment: Increment, history: History
) -> None:
    """The planner has seen to it that the closed partitions' bounds are below the threshold."""
    engine = tracked.scope.engine
    if increment.changed:  # as for the paper's α sets: add the new partition's counts
        tracked.count_increment(increment, thresholds.changed())
    absorb(tracked, increment)
    thresholds.bound_by_partitions(tracked.open.sizes())
    if thresholds.summary.ceiling < thresholds.summary.threshold:
        return
    due = thresholds.to_mine(tracked.tracking(thresholds), _CLOSING_SHARE, _LEAST_CLOSING_COUNT)
    segments = Sql(f"segment IN (SELECT segment FROM {due})")
    local = _mine_open_partition(tracked, thresholds, due, segments)  # as for its β sets
    _verify(tracked, thresholds, local, history, segments)
    thresholds.bound_by_mining(due)
    if engine.count(due, "closes"):
        tracked.closed.close(due, tracked.open.newest())
        tracked.open.remove(Sql(f"segment IN (SELECT segment FROM {due} WHERE closes)"))


def absorb(tracked: Tracked, increment: Increment) -> None:
    """Put the increment in the open partition."""
    if increment.size:
        tracked.open.add(increment.rows)
    if increment.size > increment.added:
        tracked.open.net()


def give_up_border(tracked: Tracked) -> None:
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
    most = min(_FREE_SURVIVORS + 3 * tracked.record.sets_mined, scope.budget.results)
    try:
        return search_partition(scope, tracked.itemsets, least, baskets, count, most)
    except BudgetError as error:
        raise TooMuchWorkError(error) from error


def _verify(
    tracked: Tracked,
    thresholds: ThresholdTable,
    local: ItemsetTable,
    history: History,
    segments: Sql,
) -> None:
    """Count the untracked survivors, and their rules' sides, in one pass over all the baskets."""
    scope, engine, itemsets = tracked.scope, tracked.scope.engine, tracked.itemsets
    found = rows_of(local.expanded(), columns="* EXCLUDE (n)")
    if needed := sides.needed(scope, local):
        found = rows_of(Sql(f"(({found}) UNION ALL BY NAME ({needed}))"))
    survivors = engine.make("survivors", itemsets.unknown(found))
    if survivors.size:
        baskets = history.baskets(thresholds.baskets_in(segments), segments)
        counted = count_sets(engine, baskets, itemsets.item_rows(), survivors)
        itemsets.add(rows_of(counted, "depth IS NOT NULL"), PerSegment.single(0))
        if needed:
            itemsets.add_sides(rows_of(counted, "depth IS NULL"))
        tracked.record.sets += survivors.size
        if tracked.record.sets > scope.budget.results // 2:
            scope.budget.admit(engine.count(itemsets.reaching(thresholds.threshold)))
