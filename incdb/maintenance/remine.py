"""The strategy `remine`: mining all of a view's stored baskets from scratch."""

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, rows_of, sql
from incdb.errors import BudgetError
from incdb.maintenance import fringe, icap, planner
from incdb.maintenance.maintainer import History
from incdb.maintenance.tracked import Tracked
from incdb.mining import top
from incdb.mining.answer import AnswerBuilder
from incdb.mining.budget import TooMuchWorkError
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.search import sides, space
from incdb.mining.search.level_loop import Search
from incdb.mining.search.one_off import can_skip_to_closed, search_closed
from incdb.storage.increment import NEWEST
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable


def refresh(
    tracked: Tracked,
    history: History,
    strategy: str,
    builder: AnswerBuilder,
) -> tuple[ThresholdTable, Table | None]:
    """Mine all the baskets, and keep a border if the view's `strategy` will use one.

    Also returns the closed or maximal sets, if they had to be found without the others.
    """
    scope, engine, record = tracked.scope, tracked.scope.engine, tracked.record
    fringe.forget(tracked)
    extents = _extents(tracked, history)
    sizes = PerSegment.read(engine, extents, "baskets")
    size = sizes.total(engine)
    history.passes, closed = 0, None
    baskets = history.baskets(size)
    border_limit = planner.border_limit(size, strategy, scope.budget.results)
    counts = baskets.count_items(engine)
    with scope.naming_smallest_segment(sizes):
        threshold = scope.question.thresholds(sizes)
        if not scope.question.has_threshold:
            threshold = top.descend(scope, baskets, counts, sizes, builder).threshold
        has_segments = bool(scope.question.by)
        thresholds = ThresholdTable.first(engine, extents, threshold, has_segments=has_segments)
        record.space = space.choose(scope, counts, baskets, border=border_limit is not None)
        tracked.open.clear(beside=baskets.rows)
        try:
            _track(tracked, thresholds, baskets, counts, border_limit)
        except BudgetError:
            if not can_skip_to_closed(scope):
                raise
            closed = search_closed(scope, baskets, counts, sizes, threshold).closed
            _keep_closed(tracked, thresholds, counts, closed)
    tracked.closed.replace(thresholds.as_partitions())
    record.sets_mined, record.is_complete = record.sets, closed is None
    return thresholds, closed


def _track(
    tracked: Tracked,
    thresholds: ThresholdTable,
    baskets: EncodedBaskets,
    counts: Sql,
    border_limit: int | None,
) -> None:
    itemsets = tracked.itemsets if border_limit is None else tracked.with_border
    search = Search(
        tracked.scope, itemsets, thresholds.threshold, tracked.tracking(thresholds), border_limit
    )
    search = _mine(search, baskets, counts)
    sides.complete(tracked.scope, itemsets, baskets)
    tracked.record.pairs_per_basket = search.work / max(baskets.size, 1)
    if search.keeps_border:
        thresholds.set_ceilings(search.itemsets.ceilings())
        icap.split_border(tracked, thresholds, TRUE)
    else:
        _keep_without_border(tracked, thresholds, search.itemsets, search.tracking)


def _keep_closed(
    tracked: Tracked, thresholds: ThresholdTable, counts: Sql, closed: Sql | None
) -> None:
    assert closed
    itemsets = tracked.itemsets
    itemsets.create(space.classes(tracked.scope, ()), counts, include_absent=True)
    itemsets.add(rows_of(closed, "len(items) > 1"), thresholds.threshold)
    _keep_without_border(tracked, thresholds, itemsets, thresholds.threshold)


def _extents(tracked: Tracked, history: History) -> Sql:
    """Each segment's number of `baskets`, and the `newest` time among them."""
    engine = tracked.scope.engine
    statement = "shard_extents_by_segment" if tracked.scope.question.by else "shard_extents"
    each = sql(f"maintenance/figures:{statement}", baskets=history.rows, newest=NEWEST)
    return engine.make(
        "extents", sql("maintenance/figures:extents", shards=engine.shards.gather(each))
    )


def _mine(search: Search, baskets: EncodedBaskets, counts: Sql) -> Search:
    """Run the search and return it. If it is too much work, retry without slack."""
    scope, itemsets, threshold = search.scope, search.itemsets, search.threshold
    has_slack, border_limit = search.tracking.high < threshold.high, search.border_limit
    itemsets.create(space.classes(scope, itemsets.space.groups), counts, include_absent=True)
    try:
        search.mine(baskets)
    except TooMuchWorkError:
        if not has_slack:
            raise
        return _mine(Search(scope, itemsets, threshold, threshold, border_limit), baskets, counts)
    return search


def _keep_without_border(
    tracked: Tracked, thresholds: ThresholdTable, mined: ItemsetTable, tracking: PerSegment
) -> None:
    """Without a border, all that is known of an untracked set is that it is below `tracking`."""
    thresholds.set_ceilings(rows_of(tracking.rows, columns="segment, n - 1 AS n"))
    if mined != tracked.itemsets:  # the search began with a border
        tracked.scope.engine.create(tracked.itemsets.sets, mined.without_border())
    tracked.scope.engine.drop(tracked.with_border.sets)
    tracked.record.sets, tracked.record.border = tracked.itemsets.sizes()[0], None
