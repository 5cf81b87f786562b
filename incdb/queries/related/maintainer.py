"""The upkeep of related items: add the increment to the counts of all pairs, and rank them again.

The counts are kept whatever `where` and `min_count` say. So neither new item info nor an altered
question sends a refresh back to the old baskets.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.mining import notes
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.related.pair_counts import count_all
from incdb.queries.related.ranking import Ranking, why_empty
from incdb.queries.related.spec import Related
from incdb.queries.related.tables import PairCounts
from incdb.storage.dictionary import require_few_segments

_PER_PAIR = {"counted": 150e-9, "merged": 400e-9, "ranked": 200e-9}
"""Seconds on two cores. Only their ratios matter."""


@dataclass(frozen=True)
class PairMaintainer(Maintainer):
    """Owns the table `merits`, from which the next refresh guesses each item's floor."""

    scope: Scope[Related]
    table: Callable[[str], Sql]
    """Gives the full name of one of the view's tables."""
    baskets: int | None
    """How many the view has now. None if it is new."""

    @property
    def counts(self) -> PairCounts:
        return PairCounts.stored(self.scope.engine, self.table)

    def plan(self, change: Change, requested: str) -> Plan:
        """A pair needs neither a border nor partitions, so `icap` and `nfup` both mean `pairs`."""
        increment = change.increment
        baskets = (self.baskets or 0) + increment.added - increment.removed
        least = self.scope.question.threshold(baskets)
        figures = Figures(
            baskets, increment.added, increment.removed, threshold=least, tracks_all=True
        )
        if self.baskets is None:
            return Plan("remine", "there is nothing to build on yet", figures)
        pairs = self.scope.engine.count(self.counts.pairs)
        each, ranking = pairs / max(self.baskets, 1), pairs * _PER_PAIR["ranked"]
        estimates = {
            "pairs": ranking + increment.changed * each * _PER_PAIR["merged"],
            "remine": ranking + baskets * each * _PER_PAIR["counted"],
        }
        if requested == "remine":
            return Plan("remine", "it was asked for", figures, estimates)
        if not increment.changed:
            return Plan("none", "no basket changed, and all pairs are counted", figures, estimates)
        if requested == "auto" and estimates["remine"] + 0.05 < estimates["pairs"]:
            reason = "the change is too large for the stored counts to save time"
            return Plan("remine", reason, figures, estimates)
        return Plan("pairs", "the change can be added to the stored counts", figures, estimates)

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        scope, engine, increment = self.scope, self.scope.engine, change.increment
        counts = self.counts
        if plan.strategy == "remine":
            rows = rows_of(history.baskets(plan.figures.baskets).rows, columns="segment, items")
            baskets = EncodedBaskets.of(engine.shards.make("baskets", rows))
            counts.replace(count_all(engine, baskets, scope.budget))
        elif plan.strategy == "pairs":
            baskets = EncodedBaskets(increment.differing, increment.size, is_weighted=True)
            counts.add(count_all(engine, baskets, scope.budget))
        segments, size = engine.row(rows_of(counts.segments, columns="count(*), sum(n)"))
        require_few_segments(segments)
        outcome = partial(
            Outcome, plan, size or 0, plan.figures.threshold, notes=partial(self._notes, size)
        )
        if plan.strategy == "remine" or change.is_restated or change.earlier_scope:
            ranking = Ranking(scope, counts)
            engine.create(self.table("merits"), ranking.merits())
            return outcome(ranking.rows())
        if plan.strategy == "none":
            return outcome()
        changed = TRUE
        if scope.question.by:
            touched = rows_of(increment.totals, "added + removed > 0", "segment")
            changed = Sql(f"segment IN ({touched})")
        ranking = Ranking(scope, counts, changed, self.table("merits"))
        engine.delete(self.table("merits"), changed)
        engine.insert(self.table("merits"), ranking.merits())
        return outcome(ranking.rows(), changed)

    def _notes(self, baskets: int | None, is_empty: bool) -> list[Note]:
        said = notes.on_constraint(self.scope, self.counts.items)
        if is_empty:
            said += why_empty(self.scope, baskets or 0, lambda: self.counts.pairs)
        return said
