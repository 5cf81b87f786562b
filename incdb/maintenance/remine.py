"""Starting again from the stored baskets."""

from collections.abc import Callable

from incdb.engine.sql import TRUE, Sql, Statement, rows_of
from incdb.maintenance import icap
from incdb.maintenance.tracked import Tracked
from incdb.maintenance.upkeep import History
from incdb.mining import sides, space, top
from incdb.mining.budget import TooMuchWorkError
from incdb.mining.kernel import Baskets
from incdb.mining.search import Search
from incdb.storage.increment import NEWEST
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable


def refresh(
    tracked: Tracked, history: History, largest_border: Callable[[int], int | None]
) -> ThresholdTable:
    """Mine all the baskets, keeping a border up to the size that their number allows."""
    scope, engine, record = tracked.scope, tracked.scope.engine, tracked.record
    extents = _extents(tracked, history)
    sizes, size = (
        PerSegment.read(engine, extents, "baskets"),
        engine.value(rows_of(extents, columns="sum(baskets)")) or 0,
    )
    history.passes = 0
    baskets, border_limit = history.baskets(size), largest_border(size)
    counts = baskets.count_items(engine)
    with scope.blaming_a_segment(sizes):
        if scope.question.has_threshold:
            threshold = scope.question.thresholds(sizes)
        else:
            threshold = top.descend(scope, baskets, counts, sizes).threshold
        thresholds = ThresholdTable.first(
            engine, extents, threshold, has_segments=bool(scope.question.by)
        )
        record.space = space.choose(scope, counts, baskets, border=border_limit is not None)
        itemsets = tracked.itemsets if border_limit is None else tracked.with_border
        search = Search(scope, itemsets, threshold, tracked.tracking(thresholds), border_limit)
        search = _mine(search, baskets, counts)
    sides.complete(scope, itemsets, baskets)
    tracked.open.clear(beside=baskets.rows)
    if search.keeps_border:
        thresholds.set_ceilings(itemsets.ceilings())
        icap.split_border(tracked, thresholds, TRUE)
    else:
        thresholds.set_ceilings(rows_of(search.tracking.rows, columns="segment, n - 1 AS n"))
        _keep_without_border(tracked, itemsets)
    tracked.closed.replace(thresholds.as_partitions())
    record.pairs_per_basket, record.sets_mined = search.work / max(size, 1), record.sets
    return thresholds


def _extents(tracked: Tracked, history: History) -> Sql:
    """Each segment's number of `baskets`, and the `newest` time among them."""
    engine = tracked.scope.engine
    segment, grouping = ("segment", "GROUP BY segment") if tracked.scope.question.by else ("0", "")
    each = rows_of(
        history.rows, columns=f"{segment} AS segment, count(*) AS n, max({NEWEST}) AS newest"
    )
    gathered = engine.shards.gather(Statement(f"{each} {grouping}"))
    sums = rows_of(gathered, columns="segment, sum(n)::BIGINT AS baskets, max(newest) AS newest")
    return engine.make("extents", Statement(f"{sums} GROUP BY segment"))


def _mine(search: Search, baskets: Baskets, counts: Sql) -> Search:
    """Gives the search that succeeded. If the slack was too much for the budget, it has none."""
    scope, itemsets, threshold = search.scope, search.itemsets, search.threshold
    has_slack, border_limit = search.tracking.high < threshold.high, search.border_limit
    itemsets.create(space.classes(scope, itemsets.space.groups), counts, absent_too=True)
    try:
        search.mine(baskets)
    except TooMuchWorkError:
        if not has_slack:
            raise
        return _mine(Search(scope, itemsets, threshold, threshold, border_limit), baskets, counts)
    return search


def _keep_without_border(tracked: Tracked, mined: ItemsetTable) -> None:
    if mined != tracked.itemsets:  # the border grew too large in the course of the search
        mined.copy_near(tracked.itemsets, PerSegment.single(0))
    tracked.scope.engine.drop(tracked.with_border.sets)
    tracked.record.sets, tracked.record.border = tracked.itemsets.sizes()[0], None
