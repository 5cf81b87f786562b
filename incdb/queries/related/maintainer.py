"""Maintaining related items: add the increment to the counts, and rank the contenders again.

All pairs are counted, regardless of `where` and `min_count`. So a refresh does not read the old
baskets after the item info has changed or the view was altered.
"""

from dataclasses import dataclass
from functools import partial

from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.mining import notes
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.miner import TableNames
from incdb.queries.related.contenders import Contenders
from incdb.queries.related.ranking import Ranking, why_empty
from incdb.queries.related.spec import Related
from incdb.queries.related.tables import PairCounts
from incdb.storage.dictionary import require_few_segments
from incdb.storage.increment import Increment
from incdb.storage.per_segment import in_segments

_PER_PAIR = {"counted": 150e-9, "merged": 400e-9, "ranked": 200e-9}
"""Seconds on two cores. Only their ratios matter."""


@dataclass(frozen=True)
class PairMaintainer(Maintainer):
    scope: Scope[Related]
    table: TableNames
    baskets: int | None
    """The number of baskets before this refresh, or None if the view is new."""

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
        counts, changed_pairs = self.counts, None
        if plan.strategy == "remine":
            rows = rows_of(history.baskets(plan.figures.baskets).rows, columns="segment, items")
            counts.replace(EncodedBaskets.of(engine.shards.make("baskets", rows)), scope.budget)
        elif plan.strategy == "pairs":
            baskets = EncodedBaskets(increment.differing, increment.size, is_weighted=True)
            changed_pairs = counts.add(baskets, scope.budget)
        segment_count, size = engine.row(rows_of(counts.segments, columns="count(*), sum(n)"))
        require_few_segments(segment_count)
        outcome = partial(
            Outcome, plan, size or 0, plan.figures.threshold, notes=partial(self._notes, size)
        )
        is_restated = change.is_restated or change.earlier_scope
        if plan.strategy == "none" and not is_restated:
            return outcome()
        if (
            changed_pairs is None
            or is_restated
            or counts.is_log_long()
            or Contenders.are_missing(counts, self.table)
        ):
            return outcome(self._contenders(TRUE).rebuild())
        segments = self._changed_segments(increment)
        return outcome(self._contenders(segments).update(changed_pairs), segments)

    def _contenders(self, segments: Sql) -> Contenders:
        counts = self.counts
        ranking = Ranking(self.scope, counts.sizes(), counts.items, segments)
        return Contenders(ranking, counts, self.table)

    def _changed_segments(self, increment: Increment) -> Sql:
        """A condition on `segment`. It is TRUE if all changed, as replacing all rows is faster."""
        is_changed, engine = in_segments(increment.totals, "added + removed > 0"), self.scope.engine
        if self.scope.question.by and engine.count(self.counts.segments, f"NOT {is_changed}"):
            return is_changed
        return TRUE

    def _notes(self, baskets: int | None, is_empty: bool) -> list[Note]:
        found = notes.on_constraint(self.scope, self.counts.items)
        if is_empty:
            found += why_empty(self.scope, baskets or 0, self.counts.all_pairs)
        return found
