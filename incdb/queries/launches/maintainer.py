"""Keeping a view with `since_launch` exact, by NFUP's partitions with a bound for each item.

The invariant: the tracked sets and their older subsets have exact counts. An untracked set has a
count of at most its newest item's `bound`, plus its count in the open partition, which has the
baskets added since the last mine. A refresh mines the open partition at the gap between each item's
bound and its threshold. The sets that it finds there, the *survivors*, are then counted in all the
baskets since their launches.

The bounds hold only while launches stay as they are. A change that moves one needs a new mine.
"""

from dataclasses import replace
from functools import partial

from incdb.engine.engine import Table
from incdb.engine.sql import SqlFile, literal, rows_of, sql
from incdb.errors import BudgetError
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.maintenance.tracked import Tracked
from incdb.mining import notes
from incdb.mining.answer import AnswerBuilder
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.mining.frequent import Frequent
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.mining.search import space
from incdb.queries.launches import frequent as launched
from incdb.queries.launches.counting import count_days, count_since, find_launches
from incdb.queries.launches.search import search_newest_first
from incdb.storage.dictionary import require_few_segments
from incdb.storage.increment import Increment
from incdb.storage.itemsets import Space
from incdb.storage.per_segment import PerSegment, scaled

_sql = SqlFile("queries/launches")

_MAX_OPEN_SHARE = 0.1
"""Each refresh mines the whole open partition, so at this share of all baskets a mine is due."""
_EXTRA_OPEN_BASKETS = 1_000
"""Allowed beyond that share, so that a small view is not mined again at every refresh."""
_EXTRA_SURVIVORS = 100_000
"""The open partition may give this many sets, plus three times those of the last mine."""


class _MustRemineError(Exception):
    """The tracked sets are of no use for this change. The message says why."""


class LaunchMaintainer(Maintainer):
    """Owns three tables beside the tracked sets and the open partition.

    `days` is as `count_days` returns it, `launches` has each item's `launch` and `bound`, and
    `subsets` has the counts of the tracked sets' *older subsets*. An older subset is a set without
    its newest item, counted since that item's launch.
    """

    _sizes: PerSegment

    def __init__(self, scope: Scope, tracked: Tracked, builder: AnswerBuilder, baskets: int | None):
        """`baskets` is the view's size before the change, or None if it is new."""
        self.scope, self.engine, self.tracked = scope, scope.engine, tracked
        self._builder, self._baskets = builder, baskets
        self._days, self._launches, self._subsets = map(
            tracked.table, ("days", "launches", "subsets")
        )

    def plan(self, change: Change, requested: str) -> Plan:
        """These views store no border, so a request for `icap` is treated as one for `nfup`."""
        increment = change.increment
        baskets = (self._baskets or 0) + increment.added - increment.removed
        least = self.scope.question.least_count
        figures = Figures(
            baskets, increment.added, increment.removed, threshold=least, tracks_all=True
        )
        if requested == "remine":
            return Plan("remine", "it was asked for", figures)
        if obstacle := self._obstacle(change, baskets):
            return Plan("remine", obstacle, figures)
        if not increment.changed:
            return Plan("none", "no basket changed", figures)
        return Plan("nfup", "the change can be added to the tracked sets", figures)

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        self._sizes = self._update_days(change.increment, plan, history)
        size = self._sizes.total(self.engine)
        with self.scope.naming_smallest_segment(self._sizes):
            try:
                is_incremental = plan.strategy != "remine"
                found = (
                    self._apply_increment(change.increment, history, size)
                    if is_incremental
                    else None
                )
            except _MustRemineError as error:
                plan, found = replace(plan, strategy="remine", reason=str(error)), None
            found = found or self._remine(history, size)
        self.engine.report("writing the answer")
        rows = self._builder.answer(self.scope, found)
        make_notes = partial(self._notes, found, size)
        return Outcome(plan, size, max(found.threshold.low, 1), rows, notes=make_notes)

    def _obstacle(self, change: Change, baskets: int) -> str | None:
        scope, increment = self.scope, change.increment
        if self._baskets is None:
            return "there is nothing to build on yet"
        if space.premise(scope) != self.tracked.record.space.premise:
            return "the item info changed what can be pushed down"
        if change.earlier_scope and scope.constraint.attributes:
            facts = {"old": change.earlier_scope.facts, "new": scope.facts}
            if self.engine.value(sql("mining/scope:differ", **facts)):
                return "the item info changed what the constraint says of some items"
        if not (scope.question.has_threshold and self.tracked.record.is_complete):
            return "top has no threshold to track sets by"
        open_size = increment.added and self._open_baskets().size + increment.added
        if open_size > _EXTRA_OPEN_BASKETS + _MAX_OPEN_SHARE * baskets:
            return "a large share of the baskets has come since the last mine"
        return None

    def _update_days(self, increment: Increment, plan: Plan, history: History) -> PerSegment:
        """Bring the table of days up to date, and return the size of each segment."""
        engine = self.engine
        if plan.strategy == "remine":
            engine.create(self._days, count_days(engine, EncodedBaskets(history.rows, 0)))
        elif increment.changed:
            change = count_days(engine, _changed(increment))
            engine.create(self._days, _sql("added_days", days=self._days, change=change))
        sizes = engine.make("sizes", _sql("sizes", days=self._days))
        require_few_segments(sizes.size)
        return PerSegment.read(engine, sizes)

    def _remine(self, history: History, size: int) -> Frequent:
        scope, engine, tracked = self.scope, self.engine, self.tracked
        history.passes = 0
        baskets = EncodedBaskets.of(engine.shards.make("baskets", history.baskets(size).rows))
        tracked.record.space = Space((), is_gated=True, premise=space.premise(scope))
        tracked.open.clear(beside=history.rows)
        items = find_launches(engine, baskets)
        tracked.record.is_complete = scope.question.has_threshold
        if not scope.question.has_threshold:
            tracked.itemsets.create(space.classes(scope, ()), items)
            return launched.find(scope, baskets, self._sizes, self._builder)
        launches = launched.with_thresholds(scope, items, self._days, self._sizes)
        fill = partial(launched.fill, scope, tracked.itemsets, baskets, items)
        max_threshold = self._sizes.high + scope.question.least_count
        lowered = scaled("threshold", 1 - tracked.slack, 1, max_threshold)
        needed = launched.with_needed(launches, lowered=lowered)
        try:
            subsets = fill(needed)
        except BudgetError:
            if not tracked.slack:
                raise
            subsets = fill(needed := launched.with_needed(launches))
        engine.create(self._subsets, subsets)
        engine.create(self._launches, _sql("bounds", items=items, needed=needed))
        tracked.record.sets = tracked.record.sets_mined = tracked.itemsets.sizes()[0]
        return self._frequent(launches)

    def _apply_increment(self, increment: Increment, history: History, size: int) -> Frequent:
        scope, itemsets = self.scope, self.tracked.itemsets
        itemsets.add_items(space.classes(scope, ()))
        if increment.changed:
            self._update_launches(increment, history, size)
            self._add_counts(increment)
        counted = _sql("with_item_counts", launches=self._launches, items=itemsets.item_rows())
        launches = launched.with_thresholds(scope, counted, self._days, self._sizes)
        if self.engine.count(launches, "bound >= threshold AND n >= threshold"):
            raise _MustRemineError("a threshold fell below the counts that are tracked")
        if (survivors := self._mine_open_partition(launches)).size:
            self._verify(survivors, launches, history, size)
        return self._frequent(launches)

    def _update_launches(self, increment: Increment, history: History, size: int) -> None:
        """Add the new items, and check that no launch has moved.

        All baskets are read only if a removed basket had an item on that item's launch day.
        """
        engine = self.engine
        first_days = find_launches(engine, _with_sign(increment, 1))
        slots = {"launches": self._launches, "found": first_days}
        has_moved = engine.value(_sql("is_any_earlier", **slots))
        if increment.removed and not has_moved:
            removed = find_launches(engine, _with_sign(increment, -1))
            if engine.value(_sql("is_any_same", launches=self._launches, found=removed)):
                now = find_launches(engine, history.baskets(size))
                engine.run(_sql("forget_unsold", launches=self._launches, sold=now))
                has_moved = engine.value(_sql("is_any_earlier", launches=now, found=self._launches))
        if has_moved:
            raise _MustRemineError("the change moved the launch of an item")
        engine.insert(self._launches, _sql("new_items", **slots))

    def _add_counts(self, increment: Increment) -> None:
        engine, itemsets, baskets = self.engine, self.tracked.itemsets, _changed(increment)
        itemsets.add_item_counts(increment.item_counts)
        if (sets := engine.make("sets", itemsets.longer())).size:
            itemsets.add_counts(count_sets(engine, baskets, itemsets.item_rows(), sets))
        subsets = engine.make("subsets", rows_of(self._subsets, columns="* EXCLUDE (n)"))
        if subsets.size:
            counts = count_since(self.scope, baskets, subsets)
            engine.run(_sql("add_counts", subsets=self._subsets, counts=counts))
        if increment.removed:  # an item that is no longer sold may come back with another launch
            itemsets.drop_absent()
            engine.delete(self._subsets, "n = 0")
        self.tracked.open.add(_with_sign(increment, 1).rows)

    def _open_baskets(self) -> EncodedBaskets:
        rows = self.tracked.open.rows()
        return EncodedBaskets(rows, self.engine.shards.size(rows))

    def _mine_open_partition(self, launches: Table) -> Table:
        """The untracked sets that may have become frequent."""
        scope, baskets = self.scope, self._open_baskets()
        items = _sql(
            "needed_in_open_partition", launches=launches, floor=scope.question.least_count
        )
        limit = min(_EXTRA_SURVIVORS + 3 * self.tracked.record.sets_mined, scope.budget.results)
        try:
            found = search_newest_first(
                scope, baskets, baskets.count_items(self.engine), items, Budget(limit)
            )
        except BudgetError:
            raise _MustRemineError("nfup would have had to count too many sets") from None
        return self.engine.make("survivors", self.tracked.itemsets.unknown(found))

    def _verify(self, survivors: Table, launches: Table, history: History, size: int) -> None:
        """Count the survivors and their older subsets, in the baskets since their launches."""
        scope, engine, itemsets = self.scope, self.engine, self.tracked.itemsets
        older = launched.older_subsets(scope, itemsets, survivors, launches)
        wanted = _sql("to_verify", sets=survivors, subsets=older, known=self._subsets)
        first = engine.value(rows_of(survivors, columns="min(launch)::VARCHAR"))
        recent = _sql("baskets_since", baskets=history.baskets(size).rows, day=literal(first))
        baskets = EncodedBaskets.of(engine.shards.make("baskets", recent))
        counted = count_since(scope, baskets, engine.make("wanted", wanted))
        itemsets.add(_sql("verified_sets", counted=counted), PerSegment.single(0))
        engine.insert(self._subsets, _sql("verified_subsets", counted=counted))
        self.tracked.record.sets += survivors.size

    def _frequent(self, launches: Table) -> Frequent:
        floor = launched.floor_of(self.scope.question, self._sizes)
        found = launched.FrequentSinceLaunch(
            self.tracked.itemsets, self._sizes, floor, launches=launches, subsets=self._subsets
        )
        if self.tracked.record.sets > self.scope.budget.results:
            self.scope.budget.admit(self.engine.count(found.sets))
        return found

    def _notes(self, found: Frequent, size: int, is_empty: bool) -> list[Note]:
        scope = self.scope
        remarks = notes.on_constraint(scope, rows_of(self.tracked.itemsets.item_rows(), "n > 0"))
        if is_empty:
            remarks += self._builder.why_empty(scope, found, size, None)
        return remarks


def _with_sign(increment: Increment, sign: int) -> EncodedBaskets:
    """The baskets that were added (1) or removed (-1), without their weights."""
    return EncodedBaskets(rows_of(increment.differing, f"weight * {sign} > 0"), 0)


def _changed(increment: Increment) -> EncodedBaskets:
    return EncodedBaskets(increment.differing, increment.changed, increment.removed > 0)
