"""Keeping a view of sequences exact.

This is ICAP with a customer's history in the place of a basket. A customer with any changed basket
is one removal and one addition: the old history is counted with weight -1 and the new with 1. The
view stores its whole tree, whose unexpanded sequences are the negative border. A refresh reads the
other customers only if one of those has become frequent.
"""

from functools import partial
from typing import NamedTuple

from incdb.engine.sql import SqlFile, as_select
from incdb.errors import BudgetError
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.mining import notes
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.miner import ViewState
from incdb.queries.sequences import answer
from incdb.queries.sequences.counting import add_counts_in
from incdb.queries.sequences.diagnosis import why_empty
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.search import SequenceSearch
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tiers import TieredCounter
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.dictionary import require_few_segments
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable

_sql = SqlFile("queries/sequences/maintenance")

_BLOAT, _FREE_SEQUENCES = 3, 100
"""Mine again once so many times more sequences are expanded than are `frequent`, plus a few."""
_SMALL = 10_000
"""With fewer baskets than this, neither strategy takes a noticeable time."""


class _TreeState(NamedTuple):
    ceiling: int
    """The highest count or bound on the border."""
    due: int
    """The number of sequences on the border that reach the threshold."""
    expanded: int
    frequent: int
    """The number of expanded sequences that are still frequent, or within the slack."""


class SequenceMaintainer(Maintainer):
    """Owns the tables `sequences` (the tree), `sequence_sizes` and `sequence_space`."""

    def __init__(self, scope: Scope[Sequences], view: ViewState):
        self._scope, self._view, self._engine = scope, view, scope.engine
        self._tree = SequenceTree(scope, view.table("sequences"))
        self._sizes, self._space = view.table("sequence_sizes"), view.table("sequence_space")
        self._tiers: list[int] = []

    def plan(self, change: Change, requested: str) -> Plan:
        """The border is always stored, so a request for `nfup` is served by `icap`."""
        engine, increment = self._engine, change.increment
        baskets = (self._view.baskets or 0) + increment.added - increment.removed
        figures = partial(Figures, baskets, increment.added, increment.removed)
        if self._view.baskets is None:
            return Plan("remine", "there is nothing to build on yet", figures())
        signature, last_item, self._tiers = engine.row(as_select(self._space))
        threshold = self._scope.question.thresholds(PerSegment.read(engine, self._sizes))
        ceiling, due, expanded, frequent = self._tree_state(threshold)
        plan = partial(Plan, figures=figures(threshold=max(threshold.low, 1), ceiling=ceiling))
        if requested == "remine":
            return plan("remine", "it was asked for")
        if signature != self._signature or self._has_other_facts(change, last_item):
            return plan("remine", "the constraint now allows other sequences")
        if not (increment.changed or due):
            return plan("none", "no basket changed, and the tracked sequences hold the answer")
        if requested != "auto":
            return plan("icap", "it was asked for, and is the one incremental strategy here")
        if expanded > _BLOAT * frequent + _FREE_SEQUENCES:
            return plan("remine", "most of the tracked sequences are no longer frequent")
        if increment.changed and change.of_customers().size > baskets + _SMALL:
            return plan("remine", "the changed customers have too large a share of the baskets")
        return plan("icap", "counting the changed customers is cheaper than mining again")

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        scope, engine, tree = self._scope, self._engine, self._tree

        def read_all() -> Histories:
            baskets = history.baskets(plan.figures.baskets).rows
            return Histories.of(scope, engine.make("baskets", baskets))

        everyone = read_all() if plan.strategy == "remine" else None
        if everyone:
            engine.create(self._sizes, everyone.sizes())
        elif change.increment.changed:
            self._count_change(Histories.of(scope, change.of_customers(), is_change=True))
        customers = PerSegment.read(engine, self._sizes)
        threshold = scope.question.thresholds(customers)
        segments, baskets = engine.row(_sql("totals", sizes=self._sizes))
        require_few_segments(segments)
        remarks = partial(self._notes, customers)
        outcome = partial(Outcome, plan, baskets, max(threshold.low, 1), notes=remarks)
        if plan.strategy == "none" and not (change.is_restated or change.earlier_scope):
            return outcome()
        if everyone or self._tree_state(threshold).due:
            with scope.naming_smallest_segment(customers):
                self._search(everyone or read_all(), threshold, is_new=bool(everyone))
        self._save(threshold)
        return outcome(answer.rows(tree, customers))

    def _count_change(self, changed: Histories) -> None:
        """Add the changed customers' new histories to all counts, and subtract their old ones."""
        engine, tree = self._engine, self._tree
        engine.create(self._sizes, _sql("add_sizes", old=self._sizes, change=changed.sizes()))
        if (bases := engine.make("bases", tree.bases())).size:
            add_counts_in(changed, tree, bases, "n_of_all")
        relevant = changed.with_required_items()
        items = engine.make("counts", relevant.item_counts())
        tree.add_extension_counts(items)
        tree.add_extensions(items, 1)
        counter = TieredCounter(tree, relevant, self._tiers)
        pairs = engine.make("counts", counter.count_pairs())
        tree.add_extension_counts(pairs)
        tree.add_pairs(pairs)
        counter.add_to_longer()

    def _search(self, everyone: Histories, threshold: PerSegment, *, is_new: bool) -> None:
        """Track the sequences within the slack as well, if the budget has room for them."""
        slack = self._view.slack
        lowered = _sql(
            "tracking_threshold",
            thresholds=threshold.scaled(1 - slack).rows,
            frequent=threshold.rows,
            sizes=self._sizes,
        )
        search = SequenceSearch(self._tree, everyone, PerSegment.read(self._engine, lowered))
        try:
            if is_new:
                self._tiers = search.mine()
            else:
                search.complete(self._tiers)
        except BudgetError:
            if is_new and not slack:
                raise
            self._tiers = SequenceSearch(self._tree, everyone, threshold).mine()

    def _tree_state(self, threshold: PerSegment) -> _TreeState:
        share = float(1 - self._view.slack)
        state = _sql("tree_state", tree=self._tree.table, threshold=threshold.of(), share=share)
        return _TreeState(*self._engine.row(state))

    def _save(self, threshold: PerSegment) -> None:
        engine = self._engine
        space = _sql("space", items=self._scope.dictionary.items, tiers=self._tiers)
        engine.create(self._space, space, {"signature": self._signature})
        extents = _sql("extents", sizes=self._sizes)
        table = ThresholdTable.first(engine, extents, threshold, has_segments=True)
        table.save(self._view.table("thresholds"))

    @property
    def _signature(self) -> str:
        """What is pushed into the search. It changes when a summed attribute turns negative."""
        pushdown = self._scope.pushdown
        return repr((pushdown.s, pushdown.lhs, pushdown.rhs))

    def _has_other_facts(self, change: Change, last_item: int) -> bool:
        """Whether the tree was pruned by facts that no longer hold. New items do not matter."""
        if not change.earlier_scope:
            return False
        old, new = change.earlier_scope.facts, self._scope.facts
        return bool(self._engine.count(_sql("lost_facts", old=old, new=new, last_item=last_item)))

    def _notes(self, customers: PerSegment, is_empty: bool) -> list[Note]:
        said = notes.on_constraint(self._scope, self._scope.dictionary.items)
        return said + why_empty(self._tree, customers) if is_empty else said
