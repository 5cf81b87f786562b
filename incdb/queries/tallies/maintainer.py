"""Keeping tallies exact, for itemsets and rules beside their counts, and for substitutes.

A tally is a sum over baskets, or over customers, so a refresh adds that of the change. The history
is read only when the answer needs a set that has no tally yet.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from incdb.engine.sql import Sql, Statement, rows_of, union
from incdb.maintenance.itemset_maintainer import ItemsetMaintainer
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.mining import notes
from incdb.mining.kernel import Baskets
from incdb.mining.measures.tallies import Tallies
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.substitutes import pairs
from incdb.queries.substitutes.pairs import Substitutes
from incdb.queries.tallies import tallied
from incdb.storage.dictionary import require_few_segments
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable


@dataclass(frozen=True)
class TallyMaintainer(Maintainer):
    """The upkeep of itemsets or rules, and of their tallies."""

    counts: ItemsetMaintainer

    def plan(self, change: Change, requested: str) -> Plan:
        return self.counts.plan(change, requested)

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        tracked = self.counts.tracked
        tallies = _follow(tracked.scope, tracked.table, tracked.slack, change, plan, history)
        outcome = self.counts.run(change, plan, requested, history)
        if outcome.rows:
            for table in tallies.tables.values():
                table.keep(tracked.itemsets.known(PerSegment.single(0)))
        return outcome


@dataclass(frozen=True)
class SubstituteMaintainer(Maintainer):
    """All items have a tally, and so do the pairs that are expected often enough, or nearly."""

    scope: Scope
    table: Callable[[str], Sql]
    slack: Fraction
    baskets: int | None
    """How many the view has now. None if it is new."""

    def plan(self, change: Change, requested: str) -> Plan:
        increment = change.increment
        baskets = (self.baskets or 0) + increment.added - increment.removed
        figures = Figures(baskets, increment.added, increment.removed, tracks_all=True)
        if self.baskets is None:
            return Plan("remine", "there is nothing to build on yet", figures)
        if requested == "remine":
            return Plan("remine", "it was asked for", figures)
        if not increment.changed:
            return Plan("none", "no basket changed", figures)
        return Plan("pairs", "the change can be added to the stored counts", figures)

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        scope, engine = self.scope, self.scope.engine
        items = rows_of(pairs.singles(scope), columns="key, segment, items")
        tallies = _follow(scope, self.table, self.slack, change, plan, history, items)
        empty = tallied.empty_sets(scope)
        sums = Sql(f"{tallies.sums('counts', union([items, empty]))} JOIN ({empty}) USING (key)")
        each = rows_of(sums, columns="segment, sum(n)::BIGINT AS baskets, NULL AS newest")
        extents = engine.make("extents", Statement(f"{each} GROUP BY segment"))
        require_few_segments(extents.size)
        sizes = PerSegment.read(engine, extents, "baskets")
        baskets = engine.value(rows_of(extents, columns="sum(baskets)")) or 0
        if plan.strategy == "none" and not (change.is_restated or change.earlier_scope):
            return Outcome(
                plan, baskets, 1, notes=lambda empty: _notes(Substitutes(scope, sizes), empty)
            )
        found = Substitutes(scope, sizes)
        tallies.tables["pairs"].keep(found.near)
        thresholds = ThresholdTable.first(engine, extents, PerSegment.single(1), has_segments=True)
        thresholds.save(self.table("thresholds"))
        return Outcome(plan, baskets, 1, found.rows(), notes=partial(_notes, found))


def _notes(found: Substitutes, is_empty: bool) -> list[Note]:
    said = notes.on_constraint(found.scope, found.occurring())
    return said + found.why_empty() if is_empty else said


def _follow(
    scope: Scope,
    table: Callable[[str], Sql],
    slack: Fraction,
    change: Change,
    plan: Plan,
    history: History,
    items: Statement | None = None,
) -> Tallies:
    """Give the scope the view's tallies, with the change added.

    All `items` and all segments have counts, so one that has none yet was in no earlier basket.
    """
    engine, increment, size = scope.engine, change.increment, plan.figures.baskets
    scope.tallies = tallies = Tallies(
        engine, scope.measures, partial(history.baskets, size), table, slack
    )
    for name, measure in scope.measures.items():
        own = tallies.tables[name]
        if plan.strategy == "remine":
            tallies.forget(name)
            continue
        if name == "counts":
            always = [tallied.empty_sets(scope), *filter(None, [items])]
            own.add_sets(own.unknown(union(always)))
        if increment.changed:
            changed = Baskets(increment.differing, increment.size, is_weighted=True)
            if measure.is_per_customer:
                rows = change.of_customers()
                changed = Baskets(rows, rows.size, is_weighted=True)
            if changed.size > 1_000 + size:  # reading the history is less work
                tallies.forget(name)
            else:
                own.add_sums(changed.add_up(engine, measure, engine.held("sets", own.sets)))
    return tallies
