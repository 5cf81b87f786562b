"""Maintaining frequent itemsets: gathering figures for the planner, and running its strategy."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from incdb.engine.sql import TRUE, Sql, Statement, join, rows_of, sql
from incdb.errors import BudgetError
from incdb.maintenance import fringe, icap, nfup, planner, remine
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.maintenance.tracked import Tracked
from incdb.mining import notes, top
from incdb.mining.answer import AllBaskets, AnswerBuilder
from incdb.mining.budget import TooMuchWorkError
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.frequent import Frequent
from incdb.mining.notes import Note
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.mining.search import space
from incdb.mining.search.one_off import can_skip_to_closed
from incdb.sources.lines.window import Instant
from incdb.storage.dictionary import require_few_segments
from incdb.storage.increment import Increment
from incdb.storage.partitions import ClosedPartitions
from incdb.storage.per_segment import PerSegment, scaled
from incdb.storage.thresholds import ThresholdTable


class ItemsetMaintainer(Maintainer):
    _thresholds: ThresholdTable

    def __init__(
        self,
        tracked: Tracked,
        builder: AnswerBuilder,
        preferred: str,
        baskets: int,
        cutoff: Instant | None,
    ):
        """`baskets` is the view's size before the change, and `cutoff` its window's new start."""
        self.tracked, self.scope, self.engine = tracked, tracked.scope, tracked.scope.engine
        self._builder = builder
        self._preferred, self._baskets, self._cutoff = preferred, baskets, cutoff
        self._rewrites_all = False
        """Whether the rows of all segments must be made again."""

    def plan(self, change: Change, requested: str) -> Plan:
        self._rewrites_all = change.is_restated
        return planner.plan(self._figures(change), requested, self._preferred)

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        tracked, closed = self.tracked, None
        if plan.strategy != "remine":
            plan = self._run_incrementally(plan, change.increment, history)
        if plan.strategy == "remine":
            kept = requested if requested in ("icap", "nfup") else self._preferred
            if kept == "auto" and self.engine.shards.holds(history.store.fragments):
                kept = "nfup"  # on Spark, ICAP needs a job for each level, and NFUP two in all
            self._thresholds, closed = remine.refresh(tracked, history, kept, self._builder)
        thresholds, summary = self._thresholds, self._thresholds.summary
        require_few_segments(summary.segments)
        thresholds.save(tracked.table("thresholds"))
        tracked.record.ceiling = summary.ceiling
        frequent = Frequent(tracked.itemsets, thresholds.sizes, thresholds.threshold, closed)

        def read_all() -> tuple[Scope, EncodedBaskets, PerSegment]:
            return self.scope, EncodedBaskets(history.rows, summary.baskets), frequent.sizes

        # To explain an empty answer, only a refresh that has mined the history may read it.
        has_mined = plan.strategy == "remine"
        make_notes = partial(
            self._notes, frequent, read_all if has_mined else None, summary.baskets
        )
        outcome = Outcome(plan, summary.baskets, summary.lowest_threshold, notes=make_notes)
        rewrites_all = self._rewrites_all or plan.strategy == "remine"
        if not (rewrites_all or summary.changed_segments):
            return outcome
        self.engine.report("writing the answer")
        segments = TRUE if rewrites_all else thresholds.changed()
        rows = self._builder.answer(
            self.scope, replace(frequent, itemsets=tracked.itemsets.within(segments))
        )
        return replace(outcome, rows=rows, segments=segments)

    def _figures(self, change: Change) -> Figures:
        tracked, record, increment = self.tracked, self.tracked.record, change.increment
        baskets = self._baskets + increment.added - increment.removed
        if not record.space.premise:
            return Figures(
                baskets,
                increment.added,
                increment.removed,
                obstacle="there is nothing to build on yet",
            )
        self._thresholds = ThresholdTable.after(
            tracked.table("thresholds"),
            increment,
            self._closed_partitions(),
            self._threshold(max(baskets, self._baskets)),
            has_segments=bool(self.scope.question.by),
        )
        summary, rising = self._thresholds.summary, 0
        if record.border is not None and increment.added and summary.may_reach_threshold:
            rising = self.engine.value(
                sql(
                    "maintenance/figures:rising_items",
                    border_items=tracked.itemsets.border_items(),
                    item_counts=increment.item_counts,
                    threshold=self._thresholds.threshold.of(),
                )
            )
        return Figures(
            baskets=baskets,
            added=increment.added,
            removed=increment.removed,
            pairs_per_basket=record.pairs_per_basket,
            threshold=summary.threshold,
            ceiling=summary.ceiling,
            sets=record.sets,
            sets_mined=record.sets_mined,
            border=record.border,
            closed_bound=summary.threshold - summary.margin,
            open_baskets=summary.open_baskets if record.border is None else 0,
            rising_items=rising,
            far_border_can_wait=bool(tracked.slack) and summary.far_border_can_wait,
            is_fringe_spent=fringe.is_spent(record.fringe_base, summary.threshold),
            obstacle=self._obstacle(change.earlier_scope) or self._incomplete_reason(),
        )

    def _closed_partitions(self) -> Statement:
        """NFUP's partitions. In a view that ICAP maintained, all earlier baskets form one."""
        tracked = self.tracked
        partitions = tracked.closed.table
        if tracked.record.border is not None:
            partitions = ThresholdTable.stored_as_partitions(tracked.table("thresholds"))
        return ClosedPartitions.in_window(partitions, self._cutoff)

    def _threshold(self, most: int) -> Sql:
        """The threshold after the change. For `top` it is a guess that should leave enough rows."""
        question = self.scope.question
        if question.has_threshold:
            return scaled(
                "baskets", float_lower_bound(question.min_support), question.min_count or 1, most
            )
        share = f"{float(1 - self.tracked.slack / 2)} * old_threshold / nullif(old_baskets, 0)"
        guess = f"greatest(1, floor(coalesce({share}, 1) * baskets))"
        return Sql(f"if(is_changed OR old_threshold IS NULL, {guess}, old_threshold)")

    def _obstacle(self, earlier: Scope | None) -> str | None:
        """The reason, if new item info has made the tracked sets unusable."""
        scope, itemsets = self.scope, self.tracked.itemsets
        if space.premise(scope) != itemsets.space.premise:
            return "the item info changed what can be pushed down"
        if earlier is None or not scope.constraint.facts:
            return None

        def differ(facts: Iterable[str]) -> Sql:
            tests = (f"old.{fact} IS DISTINCT FROM new.{fact}" for fact in facts)
            return join(["false", *tests], " OR ")

        compared = sql(
            "maintenance/figures:changed_facts",
            old=earlier.facts,
            new=scope.facts,
            tracked_items=itemsets.item_rows(),
            classes=space.classes(scope, itemsets.space.groups),
            pruning_differs=differ(scope.pushdown.s.prune_facts),
            any_differs=differ(scope.constraint.facts),
        )
        has_moved, has_changed = self.engine.row(compared)
        self._rewrites_all = self._rewrites_all or bool(has_changed)
        return "the item info moved items across a constraint" if has_moved else None

    def _incomplete_reason(self) -> str | None:
        has_changed = self._rewrites_all or self._thresholds.summary.changed_segments
        if has_changed and not self.tracked.record.is_complete:
            return "there are too many frequent sets to track"
        return None

    def _run_incrementally(self, plan: Plan, increment: Increment, history: History) -> Plan:
        """Run a strategy that builds on the tracked sets. If it fails, return a plan to re-mine."""
        tracked, thresholds, question = self.tracked, self._thresholds, self.scope.question
        classes = space.classes(self.scope, tracked.record.space.groups)
        tracked.itemsets.add_items(classes, increment.item_counts)
        try:
            with self.scope.naming_smallest_segment(thresholds.sizes):
                self._run_strategy(plan.strategy, increment, history)
        except BudgetError as error:
            has_other_way = isinstance(error, TooMuchWorkError) or can_skip_to_closed(self.scope)
            if question.has_threshold and not has_other_way:
                raise  # the answer itself is too large
            return replace(
                plan,
                strategy="remine",
                reason=f"{plan.strategy} would have had to count too many sets",
            )
        is_stale = self._rewrites_all or thresholds.summary.changed_segments
        if is_stale and not question.has_threshold and not self._set_top_thresholds():
            return replace(
                plan, strategy="remine", reason="the tracked sets make too few rows for top"
            )
        return plan

    def _run_strategy(self, strategy: str, increment: Increment, history: History) -> None:
        tracked, thresholds = self.tracked, self._thresholds
        if strategy == "icap":
            icap.refresh(tracked, thresholds, increment, history)
        elif strategy == "nfup":
            if tracked.record.border is not None or self._cutoff is not None or increment.removed:
                tracked.closed.replace(self._closed_partitions(), thresholds.nonempty())
            if tracked.record.border is not None:
                nfup.drop_border(tracked)
            nfup.refresh(tracked, thresholds, increment, history)
        elif tracked.record.border is None and increment.size:  # baskets have new times
            nfup.add_to_open_partition(tracked, increment)
            thresholds.bound_by_partitions(tracked.open.sizes())

    def _set_top_thresholds(self) -> bool:
        """Set the thresholds that give the `top` rows. False if the tracked sets make too few."""
        thresholds = self._thresholds
        segments = TRUE if self._rewrites_all else thresholds.changed()
        itemsets = self.tracked.itemsets.within(segments)
        cuts = top.cut(
            self.scope,
            Frequent(itemsets, thresholds.sizes, thresholds.above_ceiling()),
            self._builder,
        )
        if self.engine.count(cuts, "n IS NULL"):
            return False
        thresholds.set_thresholds(cuts, segments)
        return True

    def _notes(
        self, frequent: Frequent, read_all: AllBaskets | None, baskets: int, is_empty: bool
    ) -> list[Note]:
        scope = self.scope
        remarks = notes.on_constraint(scope, rows_of(frequent.itemsets.item_rows(), "n > 0"))
        if is_empty:
            remarks += self._builder.why_empty(scope, frequent, baskets, read_all)
        return remarks
