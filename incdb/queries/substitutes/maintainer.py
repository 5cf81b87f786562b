"""Keeping a view of substitutes exact."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from incdb.engine.sql import sql, union
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.mining import notes
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.miner import TableNames
from incdb.queries.substitutes.pairs import SimilarPairs, singles
from incdb.queries.substitutes.spec import Substitutes
from incdb.queries.tallies.expected import empty_sets
from incdb.queries.tallies.maintainer import updated_tallies
from incdb.storage.dictionary import require_few_segments
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable


@dataclass(frozen=True)
class SubstituteMaintainer(Maintainer):
    """Keeps a tally of every item, and of the pairs in `SimilarPairs.tracked`."""

    scope: Scope[Substitutes]
    table: TableNames
    slack: Fraction
    baskets: int | None
    """The number of baskets before this refresh, or None if the view is new."""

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
        scope, engine, items = self.scope, self.scope.engine, singles(self.scope)
        tallies = updated_tallies(scope, self.table, self.slack, change, plan, history, items)
        empty = empty_sets(scope)
        sums = tallies.sums("counts", union([items, empty]))
        each = sql("queries/substitutes:sizes", sums=sums, empty_sets=empty)
        extents = engine.make("sizes", each)
        require_few_segments(extents.size)
        sizes = PerSegment.read(engine, extents, "baskets")
        baskets = sizes.total(engine)
        if plan.strategy == "none" and not (change.is_restated or change.earlier_scope):
            return Outcome(
                plan, baskets, 1, notes=lambda empty: _notes(SimilarPairs(scope, sizes), empty)
            )
        found = SimilarPairs(scope, sizes)
        tallies.tables["pairs"].keep(found.tracked)
        thresholds = ThresholdTable.first(engine, extents, PerSegment.single(1), has_segments=True)
        thresholds.save(self.table("thresholds"))
        return Outcome(plan, baskets, 1, found.rows(), notes=partial(_notes, found))


def _notes(found: SimilarPairs, is_empty: bool) -> list[Note]:
    remarks = notes.on_constraint(found.scope, found.occurring())
    return remarks + found.why_empty() if is_empty else remarks
