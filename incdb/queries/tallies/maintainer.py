"""Keeping tallies exact, for itemsets and rules beside their counts, and for substitutes.

A tally is a sum over baskets, so a refresh adds the sum over the changed baskets. The history is
read only when the answer needs a set that has no tally yet.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction

from incdb.engine.sql import Sql, Statement, union
from incdb.maintenance.itemset_maintainer import ItemsetMaintainer
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Plan
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.measures.tallies import Tallies
from incdb.mining.scope import Scope
from incdb.queries.launches.maintainer import LaunchMaintainer
from incdb.queries.tallies.expected import StoredExpected, empty_sets
from incdb.storage.per_segment import PerSegment

_ALWAYS_ADDED = 1_000
"""The tallies are rebuilt if the changed baskets outnumber the view's by more than this."""


@dataclass(frozen=True)
class TallyMaintainer(Maintainer):
    """Maintains itemsets or rules, and their tallies."""

    counts: ItemsetMaintainer | LaunchMaintainer

    def plan(self, change: Change, requested: str) -> Plan:
        return self.counts.plan(change, requested)

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        tracked = self.counts.tracked
        scope, stored = tracked.scope, None
        if scope.question.adjust:
            stored = StoredExpected(scope, tracked.table("expected"))
        tallies = updated_tallies(
            scope, tracked.table, tracked.slack, change, plan, history, stored_expected=stored
        )
        tallies.expected = stored.table if stored else None
        outcome = self.counts.run(change, plan, requested, history)
        if stored and tallies.is_new("counts"):  # no rule needed them, but the next refresh will
            tallies.sums("counts", empty_sets(scope))
        if outcome.rows:
            for table in tallies.tables.values():
                table.keep(tracked.itemsets.known(PerSegment.single(0)))
            if stored:
                stored.drop_stale()
        return outcome


def updated_tallies(
    scope: Scope,
    table: Callable[[str], Sql],
    slack: Fraction,
    change: Change,
    plan: Plan,
    history: History,
    items: Statement | None = None,
    stored_expected: StoredExpected | None = None,
) -> Tallies:
    """Give the scope the view's tallies, with the change added.

    All `items` and all segments have counts, so one that has none yet was in no earlier basket.
    """
    engine, increment, size = scope.engine, change.increment, plan.figures.baskets

    def baskets() -> EncodedBaskets:
        return history.baskets(size or engine.shards.size(history.rows))  # a first plan has no size

    scope.tallies = tallies = Tallies(engine, scope.measures, baskets, table, slack)
    changed = EncodedBaskets(increment.differing, increment.size, is_weighted=True)
    # After a huge change, reading the history is less work than reading the increment.
    starts_anew = plan.strategy == "remine" or increment.changed > _ALWAYS_ADDED + size
    if starts_anew and stored_expected:
        stored_expected.clear()
    for name, measure in scope.measures.items():
        own, dependent = tallies.tables[name], stored_expected if name == "counts" else None
        if starts_anew:
            tallies.forget(name)
            continue
        if name == "counts":
            wanted = union([empty_sets(scope), *filter(None, [items])])
            tallies.counts[name].add_absent(own.unknown(wanted))
        if increment.changed and engine.count(own.sets):
            sums = engine.gather("sums", measure.add_up(engine, changed, own.sets))
            with dependent.following(sums) if dependent else nullcontext():
                own.add_change(sums)
    return tallies
