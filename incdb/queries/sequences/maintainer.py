"""Keeping a view of sequences exact.

This is ICAP with a customer's history in the place of a basket. A customer with any changed basket
is one removal and one addition: the old history is counted with weight -1 and the new with 1. The
view stores its whole tree, whose unexpanded sequences are the negative border. A refresh reads the
other customers only if one of those has become frequent.
"""

from collections.abc import Callable
from functools import cache, partial

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, literal, rows_of, sql
from incdb.errors import BudgetError
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.mining import notes
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.miner import ViewState
from incdb.queries.sequences import answer
from incdb.queries.sequences.counting import SequenceCounter
from incdb.queries.sequences.diagnosis import why_empty
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.search import SequenceSearch, count_given, count_pairs
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.dictionary import require_few_segments
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable

_BLOAT = 3
"""Mine again once this many times more sequences are expanded than a new mine would expand."""
_SMALL = 10_000
"""With fewer baskets or sequences than this, neither strategy takes a noticeable time."""


class SequenceMaintainer(Maintainer):
    """Owns the tables `sequences` (the tree), `sequence_sizes` and `sequence_space`."""

    def __init__(self, scope: Scope[Sequences], view: ViewState):
        self._scope, self._view, self._engine = scope, view, scope.engine
        self._tree = SequenceTree(scope, view.table("sequences"))
        self._sizes, self._space = view.table("sequence_sizes"), view.table("sequence_space")

    def plan(self, change: Change, requested: str) -> Plan:
        """The border is always stored, so a request for `nfup` is served by `icap`."""
        engine, increment = self._engine, change.increment
        baskets = (self._view.baskets or 0) + increment.added - increment.removed
        figures = partial(Figures, baskets, increment.added, increment.removed)
        if self._view.baskets is None:
            return Plan("remine", "there is nothing to build on yet", figures())
        threshold = self._threshold(self._sizes)
        state = _sql("tree_state", tree=self._tree.table, threshold=threshold.of())
        ceiling, due, expanded, frequent = engine.row(state)
        plan = partial(Plan, figures=figures(threshold=max(threshold.low, 1), ceiling=ceiling))
        if requested == "remine":
            return plan("remine", "it was asked for")
        if self._has_other_space(change):
            return plan("remine", "the constraint now allows other sequences")
        if not (increment.changed or due):
            return plan("none", "no basket changed, and the tracked sequences hold the answer")
        if requested != "auto":
            return plan("icap", "it was asked for, and is the one incremental strategy here")
        if expanded > _BLOAT * frequent + _SMALL:
            return plan("remine", "most of the tracked sequences are no longer frequent")
        if increment.changed and change.of_customers().size > baskets + _SMALL:
            return plan("remine", "the changed customers have too large a share of the baskets")
        return plan("icap", "counting the changed customers is cheaper than mining again")

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        scope, engine, tree = self._scope, self._engine, self._tree

        @cache
        def everyone() -> Histories:
            baskets = history.baskets(plan.figures.baskets).rows
            return Histories.of(scope, engine.make("baskets", rows_of(baskets)))

        if plan.strategy == "remine":
            engine.create(self._sizes, everyone().sizes())
        elif change.increment.changed:
            self._count_change(change.of_customers())
        customers = PerSegment.read(engine, self._sizes)
        threshold = scope.question.thresholds(customers)
        segments, baskets = engine.row(rows_of(self._sizes, columns="count(*), sum(baskets)"))
        require_few_segments(segments)
        remarks = partial(self._notes, customers)
        outcome = partial(Outcome, plan, baskets or 0, max(threshold.low, 1), notes=remarks)
        if plan.strategy == "none" and not (change.is_restated or change.earlier_scope):
            return outcome()
        is_new = plan.strategy == "remine"
        if is_new or engine.count(tree.rows(f"NOT is_expanded AND n >= {threshold.of()}")):
            with scope.naming_smallest_segment(customers):
                self._search(everyone, threshold, is_new=is_new)
        self._save(threshold)
        return outcome(answer.rows(tree, customers))

    def _count_change(self, baskets: Table) -> None:
        """Add the changed customers' new histories to all counts, and subtract their old ones."""
        scope, engine, tree = self._scope, self._engine, self._tree
        changed = Histories(scope, baskets, is_change=True)
        engine.create(self._sizes, _sql("add_sizes", old=self._sizes, change=changed.sizes()))
        if (bases := engine.make("bases", tree.rows("n_of_all IS NOT NULL"))).size:
            count_given(tree, bases, changed, "n_of_all")
        relevant = changed.with_required_items()
        items = engine.make("counts", relevant.item_counts())
        tree.add_counts(items)
        tree.add_items(items)
        counter = SequenceCounter(scope, tree.table, relevant.encode(tree.expanded_items()))
        pairs = count_pairs(tree, counter)
        tree.add_counts(pairs)
        tree.add_pairs(pairs)
        if (largest := tree.largest_size()) > 2:
            sizes = range(3, largest + 1)
            tree.add_counts(counter.count(tree.rows("size > 2"), sizes, continues=True))

    def _search(
        self, everyone: Callable[[], Histories], threshold: PerSegment, *, is_new: bool
    ) -> None:
        """Track the sequences within the slack as well, if the budget has room for them."""
        slack = self._view.slack
        lowered = _sql(
            "tracking_threshold",
            thresholds=threshold.scaled(1 - slack).rows,
            frequent=threshold.rows,
        )
        search = SequenceSearch(self._tree, everyone, PerSegment.read(self._engine, lowered))
        try:
            search.mine() if is_new else search.complete()
        except BudgetError:
            if is_new and not slack:
                raise
            SequenceSearch(self._tree, everyone, threshold).mine()

    def _threshold(self, sizes: Sql) -> PerSegment:
        return self._scope.question.thresholds(PerSegment.read(self._engine, sizes))

    def _save(self, threshold: PerSegment) -> None:
        engine = self._engine
        space = f"{literal(self._signature)} AS signature, coalesce(max(id), 0) AS last_item"
        engine.create(self._space, rows_of(self._scope.dictionary.items, columns=space))
        extents = rows_of(self._sizes, columns="segment, baskets, NULL AS newest")
        table = ThresholdTable.first(engine, extents, threshold, has_segments=True)
        table.save(self._view.table("thresholds"))

    @property
    def _signature(self) -> str:
        """What is pushed into the search. It changes when a summed attribute turns negative."""
        pushdown = self._scope.pushdown
        return repr((pushdown.s, pushdown.lhs, pushdown.rhs))

    def _has_other_space(self, change: Change) -> bool:
        """Whether the tree was pruned by facts that no longer hold. New items do not matter."""
        signature, last_item = self._engine.row(rows_of(self._space))
        if signature != self._signature:
            return True
        if not change.earlier_scope:
            return False
        scopes = (change.earlier_scope, self._scope)
        old, new = (rows_of(scope.facts, f"id <= {last_item}") for scope in scopes)
        return bool(self._engine.count(Statement(f"{old} EXCEPT {new}")))

    def _notes(self, customers: PerSegment, is_empty: bool) -> list[Note]:
        said = notes.on_constraint(self._scope, self._scope.dictionary.items)
        return said + why_empty(self._tree, customers) if is_empty else said


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/maintenance:{statement}", **slots)
