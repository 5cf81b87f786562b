"""NFUP's three classes of itemsets: steady (α), emerging (β) and faded (γ).

The last period is mined first. Its frequent sets are then counted back through the earlier ones,
each of which is also mined for the sets that have faded since.
"""

from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, literal, rows_of, sql
from incdb.errors import UsageError
from incdb.mining.answer import make_alphabet, spell
from incdb.mining.counting import Baskets, count_items
from incdb.mining.family import Family
from incdb.mining.fresh import Summary
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.mining.search import search
from incdb.mining.totals import count_sets
from incdb.sources import window as windows
from incdb.storage.copy import Copy, Moment
from incdb.storage.state import State
from incdb.views.record import ViewRecord

PERIODS = ("day", "week", "month", "quarter", "year")


@dataclass(frozen=True)
class Recent:
    """Stands in for `since` on a view: the baskets last added, and perhaps what came before."""

    tids: Sql
    earlier_sets: Sql | None = None
    earlier_baskets: int = 0


def recent_of(state: State, view: ViewRecord) -> Recent | None:
    if not view.has_recent:
        return None
    tids, earlier = state.table("recent", view.id), view.earlier
    if earlier is None or view.definition.question.threshold(earlier.baskets) < earlier.threshold:
        return Recent(tids)  # the view has been altered since, so period 0 must be mined
    return Recent(tids, state.table("previous", view.id), earlier.baskets)


def check(question: Question, has_time: bool, since: object, period: object) -> None:
    if question.is_rules or question.min_support is None:
        raise UsageError("trends is for itemsets with a min_support, which each period must reach.")
    if question.kind != "all" or question.top or question.by:
        raise UsageError("trends classes every frequent itemset: leave out kind, top and by.")
    if period is not None and period not in PERIODS:
        raise UsageError(f"period must be one of {', '.join(PERIODS)}; not {period!r}.")
    if not has_time and (since is not None or period is not None):
        raise UsageError("since and period need a time column: pass time=… to baskets().")


class Trends:
    def __init__(
        self, scope: Scope, copy: Copy, moment: Moment, max_size: int | None, min_count: int
    ):
        self.scope, self.engine, self.copy = scope, scope.engine, copy
        self.pieces = rows_of(copy.visible(moment), "tid IS NOT NULL")
        self.max_size, self.min_count = max_size, min_count
        self._frequent = self.engine.make("frequent", sql("maintenance/no_period_counts"))
        self._counts = self.engine.make("counts", sql("maintenance/no_period_counts"))
        self._periods = self.engine.make("periods", sql("maintenance/no_periods"))

    def classify(
        self, since: object, period: str | None, recent: Recent | None
    ) -> tuple[Table, Summary]:
        """Classify the sets. The summary is of all periods together."""
        engine, time_type = self.engine, self.copy.record.types.time
        first = Sql(f"NULL::{time_type}")
        if since is not None:
            first = windows.moment(windows.parse(engine, since, time_type, "since"), time_type)
        is_later = (
            f"ts >= {first}"
            if since is not None
            else f"tid IN (FROM {recent.tids})"
            if recent
            else "true"
        )
        begins = f"greatest(date_trunc({literal(period)}, ts), {first})" if period else first
        is_timed = "ts IS NOT NULL" if period else "true"
        later = engine.shards.make(
            "later", rows_of(self.pieces, f"{is_later} AND {is_timed}", f"*, {begins} AS begins")
        )
        baskets = self._go_back(later)
        baskets += self._period_zero(rows_of(self.pieces, f"NOT ({is_later})"), recent)
        alphabet = make_alphabet(engine, self.scope.dictionary)
        classes = sql(
            "maintenance/trend_classes",
            frequent=self._frequent,
            counts=self._counts,
            periods=self._periods,
        )
        rows = sql(
            "maintenance/trend_rows",
            sets=spell(classes, alphabet),
            alphabet=alphabet,
            since=windows.moment(Sql("begins"), time_type),
        )
        return engine.make("trends", rows), Summary(baskets, self.threshold(baskets))

    def threshold(self, baskets: int) -> int:
        return max(self.scope.question.threshold(baskets), self.min_count)

    def _go_back(self, later: Table) -> int:
        """Mine periods n down to 1, and give the number of their baskets."""
        periods = self._cut(later)
        if not periods:
            raise UsageError("There are no baskets after period 0. Give an earlier since.")
        stretch, last = 0, None
        for number, (baskets, begins) in reversed(list(enumerate(periods, start=1))):
            self.engine.report(f"mining period {number}")
            stretch += baskets.size
            self._add_period(number, baskets.size, begins, self.threshold(stretch))
            family = self._mine(number, baskets)
            last = last or family
            self._count_last_sets(number, len(periods), baskets, last, family)
        return stretch

    def _cut(self, later: Table) -> list[tuple[Table, int | None]]:
        periods = []
        firsts = self.engine.shards.gather(sql("maintenance/first_lines", pieces=later))
        for key, begins in self.engine.run(sql("maintenance/period_starts", pieces=firsts)):
            pieces = rows_of(later, "true" if key is None else f"epoch_us(begins) = {key}")
            baskets = self._baskets(pieces)
            if baskets.size:
                periods.append((baskets, begins))
        return periods

    def _period_zero(self, pieces: Sql, recent: Recent | None) -> int:
        if recent and recent.earlier_sets:
            size = recent.earlier_baskets
            self._add_frequent(0, rows_of(recent.earlier_sets, f"n >= {self.threshold(size)}"))
        else:
            baskets = self._baskets(pieces)
            size = baskets.size
            self._mine(0, baskets)
        firsts = self.engine.shards.gather(rows_of(pieces, columns="min(ts) AS ts"))
        begins = self.engine.value(rows_of(firsts, columns="epoch_us(min(ts))"))
        self._add_period(0, size, begins, 0)
        return size

    def _baskets(self, pieces: Sql) -> Table:
        return self.engine.shards.make("baskets", self.copy.baskets(pieces, self.max_size))

    def _mine(self, number: int, baskets: Table) -> Family:
        threshold = self.threshold(baskets.size)
        counts = count_items(self.engine, Baskets(baskets))
        family = search(self.scope, Baskets(baskets), counts, threshold)
        self._add_frequent(number, family.tracked(threshold))
        return family

    def _count_last_sets(
        self, number: int, final: int, baskets: Table, last: Family, own: Family
    ) -> None:
        """Count the final period's frequent sets in this one."""
        engine = self.engine
        sets = rows_of(self._frequent, f"period = {final} AND len(items) > 1", "key, items")
        counted = count_sets(engine, Baskets(baskets), last.items, engine.make("sets", sets))
        both = sql("mining/items_and_sets", items=own.items, sets=counted)
        engine.insert(self._counts, rows_of(both, "n > 0", f"key, n, {number} AS period"))

    def _add_frequent(self, number: int, sets: Sql) -> None:
        constraint = self.scope.constraint
        passing = self.scope.sets_passing(sets, constraint.condition)
        rows = rows_of(passing, columns=f"*, {number} AS period")
        self._frequent.size += self.engine.insert(self._frequent, rows, constraint.values)
        self.scope.budget.admit(self._frequent.size)

    def _add_period(
        self, number: int, baskets: int, begins: int | None, stretch_threshold: int
    ) -> None:
        row = sql(
            "maintenance/period_row",
            period=number,
            baskets=baskets,
            begins=begins,
            stretch_threshold=stretch_threshold,
        )
        self.engine.insert(self._periods, row)
