"""The baskets that `next_rules` mines: each of a customer's, together with what came next.

An item has two ids, one for being in the basket and one for being in what follows. The constraint
keeps the first kind on the left of a rule and the second on the right, and nothing else differs.
"""

from collections.abc import Iterator
from dataclasses import replace

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, name, rows_of, sql, union
from incdb.errors import BudgetError
from incdb.messages import Message
from incdb.mining.budget import Budget
from incdb.queries.next_rules.changes import AffectedBaskets
from incdb.queries.next_rules.spec import NextRules
from incdb.sources.lines.window import as_interval
from incdb.storage.derivation import Derivation, Transition
from incdb.storage.dictionary import Dictionary
from incdb.storage.increment import Increment

_LINES_PER_BATCH = 2_000_000
"""Lists cannot spill to disk, so the baskets within a time are merged in batches."""
_LINES_PER_RESULT = 4
"""One customer's derived baskets may have this many lines for each row of the budget."""
_ALWAYS_FITS = 2_000_000


class NextBaskets(Derivation):
    def __init__(self, stored: Dictionary, spec: NextRules, budget: Budget):
        self._engine, self._details = stored.engine, stored.details
        self._spec, self._budget = spec, budget
        self._within = None if spec.within is None else as_interval(spec.within)
        items = sql(
            "queries/next_baskets:dictionary", items=stored.items, is_next=name(cfq.IS_NEXT)
        )
        super().__init__(stored, replace(stored, items=self._engine.make("dictionary", items)))

    def derive(self, baskets: Sql) -> Table:
        ordered = self._ordered(baskets)
        cutoffs = sql("queries/next_baskets:cutoffs", baskets=ordered, within=self._within)
        return self._joined(ordered, ordered, cutoffs, rows_of(ordered, "false"))

    def increment(self, transition: Transition) -> Increment:
        """Derive the affected baskets as they were and as they are, and compare them."""
        affected = AffectedBaskets(transition, self._within, first_time=self._spec.first_time)

        def each_side() -> Iterator[Statement]:
            for side in affected.sides:
                ordered = self._ordered(side.needed)
                derived = self._joined(affected.among(ordered), ordered, side.cutoffs, side.earlier)
                yield rows_of(derived, columns=f"*, {side.weight} AS weight")

        return Increment.among(transition.store, union(each_side()))

    def _ordered(self, baskets: Sql) -> Table:
        ordered = sql("queries/next_baskets:ordered", baskets=baskets, order=self._details.order)
        return self._engine.make("ordered", ordered)

    def _joined(self, wanted: Sql, ordered: Table, cutoffs: Sql, earlier: Sql) -> Table:
        """Derive the `wanted` ones among some ordered baskets.

        `earlier` has any baskets that the same customers had before all those.
        """
        engine, later = self._engine, ordered
        if self._spec.first_time:
            firsts = sql("queries/next_baskets:first_purchases", ordered=ordered, earlier=earlier)
            later = engine.make("first_purchases", firsts)
        slots = {"later": later, "with_values": self._if_values("with_values")}
        if self._within is None:
            parts = [sql("queries/next_baskets:with_next", wanted=wanted, **slots)]
        else:
            spans = self._spans(wanted, ordered, cutoffs)
            slots |= {"spans": spans, "ordered": ordered}
            slots["merged_values"] = self._if_values("merged_values")
            batches = sql("queries/next_baskets:batches", spans=spans, lines=_LINES_PER_BATCH)
            parts = [
                sql("queries/next_baskets:with_later", **slots, first=a, last=b, last_read=c)
                for a, b, c in engine.run(batches) or [(0, 0, 0)]
            ]
        derived = engine.gather("next_baskets", parts)
        engine.drop(ordered, later)
        return derived

    def _spans(self, wanted: Sql, ordered: Table, cutoffs: Sql) -> Table:
        """A customer's derived lines grow with the square of their baskets, so check them first."""
        tables = {"wanted": wanted, "ordered": ordered, "cutoffs": cutoffs}
        spans = self._engine.make(
            "spans", sql("queries/next_baskets:spans", **tables, within=self._within)
        )
        busiest = self._engine.run(sql("queries/next_baskets:busiest", spans=spans))
        for customer, baskets, lines in busiest:
            if lines > max(_LINES_PER_RESULT * self._budget.results, _ALWAYS_FITS):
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

    def _if_values(self, part: str) -> Sql:
        return Sql(sql(f"queries/next_baskets:{part}") if self._details.lists else "")
