"""The baskets that `next_rules` mines: each basket joined with what its customer bought next.

An item has two ids, one for being in the basket and one for being in what follows. The constraint
keeps the first kind on the left of a rule and the second on the right, and nothing else differs.

A view stores its derived baskets, because deriving them all takes about half as long as a query.
"""

from dataclasses import replace

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.sql import Slot, Sql, SqlFile, name
from incdb.errors import BudgetError
from incdb.messages import Message
from incdb.mining.budget import Budget
from incdb.queries.next_rules.changes import AffectedBaskets
from incdb.queries.next_rules.spec import NextRules
from incdb.sources.lines.window import as_interval
from incdb.storage.baskets import Snapshot
from incdb.storage.derivation import Derivation, Transition
from incdb.storage.dictionary import Dictionary
from incdb.storage.increment import Increment

_sql = SqlFile("queries/next_baskets")

_LINES_PER_BATCH = 2_000_000
"""Lists cannot spill to disk, so the baskets that follow `within` a time are merged in batches."""
_LINES_PER_RESULT = 4
"""One customer's derived baskets may have this many lines for each row of the budget."""
_MIN_LINE_LIMIT = 2_000_000
"""They may always have this many lines, however small the budget is."""


class NextBaskets(Derivation):
    def __init__(self, stored: Dictionary, spec: NextRules, budget: Budget):
        self._engine, self._details = stored.engine, stored.details
        self._spec, self._budget = spec, budget
        self._within = None if spec.within is None else as_interval(spec.within)
        self._update: tuple[AffectedBaskets, Table] | None = None
        """The baskets that `increment` derived again, and what they have become."""
        items = _sql("dictionary", items=stored.items, is_next=name(cfq.IS_NEXT))
        super().__init__(stored, replace(stored, items=self._engine.make("dictionary", items)))

    def derive(self, baskets: Sql) -> Table:
        ordered = self._ordered(baskets)
        cutoffs = _sql("cutoffs", baskets=ordered, within=self._within)
        return self._join_with_next(ordered, ordered, cutoffs)

    def increment(self, transition: Transition) -> Increment:
        """Derive the affected baskets again, and compare them with the stored ones."""
        has_same_types = self._has_same_types(transition)
        old = (
            transition.derived if has_same_types else self._derive_at(transition, transition.before)
        )
        affected = AffectedBaskets(transition, old, self._within, first_time=self._spec.first_time)
        ordered = self._ordered(affected.needed)
        new = self._join_with_next(
            affected.among(ordered), ordered, affected.cutoffs, affected.bought_earlier
        )
        self._update = (affected, new) if has_same_types else None
        return Increment.among(transition.store, _sql("weighted", old=affected.among(old), new=new))

    def store(self, transition: Transition, *, anew: bool) -> Sql:
        engine, table = self._engine, transition.derived
        if self._update and not anew:
            affected, new = self._update
            affected.delete_from(table)
            engine.insert(table, new)
        elif anew or transition.before != transition.after or not self._has_same_types(transition):
            derived = self._derive_at(transition, transition.after)
            engine.create(table, derived)
            engine.drop(derived)
        return table

    def _has_same_types(self, transition: Transition) -> bool:
        """Whether the stored derived baskets have the types that the source's baskets have now."""
        store = transition.store
        baskets = store.baskets(store.fragments, None, may_be_split=False)
        return self._engine.columns(transition.derived) == self._engine.columns(baskets)

    def _derive_at(self, transition: Transition, snapshot: Snapshot) -> Table:
        self._engine.expects_small_tables = False
        store = transition.store
        return self.derive(store.baskets(store.at(snapshot), transition.max_size))

    def _ordered(self, baskets: Sql) -> Table:
        ordered = _sql("ordered", baskets=baskets, order=self._details.order)
        return self._engine.make("ordered", ordered)

    def _join_with_next(
        self, wanted: Sql, ordered: Table, cutoffs: Sql | None, bought_earlier: Sql | None = None
    ) -> Table:
        """Derive the `wanted` ones among some ordered baskets."""
        engine, later = self._engine, ordered
        if self._spec.first_time:
            firsts = _sql("first_purchases", ordered=ordered, earlier=bought_earlier)
            later = engine.make("first_purchases", firsts)
        slots: dict[str, Slot] = {"later": later, "has_values": bool(self._details.lists)}
        if self._within is None:
            parts = [_sql("with_next", wanted=wanted, **slots)]
        else:
            spans = self._spans(wanted, ordered, cutoffs)
            batches = engine.run(_sql("batches", spans=spans, lines=_LINES_PER_BATCH))
            parts = [
                _sql("with_later", **slots, spans=spans, ordered=ordered, first=a, last=b, end=c)
                for a, b, c in batches or [(0, 0, 0)]
            ]
        derived = engine.gather("next_baskets", parts)
        engine.drop(*{ordered, later})
        return derived

    def _spans(self, wanted: Sql, ordered: Table, cutoffs: Sql | None) -> Table:
        """A customer's derived lines grow with the square of their baskets, so check them first."""
        tables = {"wanted": wanted, "ordered": ordered, "cutoffs": cutoffs}
        spans = self._engine.make("spans", _sql("spans", **tables, within=self._within))
        busiest = self._engine.run(_sql("busiest", spans=spans))
        for customer, baskets, lines in busiest:
            if lines > max(_LINES_PER_RESULT * self._budget.results, _MIN_LINE_LIMIT):
                raise BudgetError(
                    f"Customer {customer} has {baskets:,} baskets, which within "
                    f"{self._spec.within} are followed by {lines:,} lines. That is beyond the "
                    "size budget. "
                    + Message(
                        "If this value stands for unknown customers, list it in {anonymous}. "
                        "Otherwise choose a shorter {within}, leave the customer out with "
                        "{row_filter}, or raise the budget with {BUDGET} (now {:,}).",
                        self._budget.results,
                        anonymous=[...],
                    )
                )
        return spans
