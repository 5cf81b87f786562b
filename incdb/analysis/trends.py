"""`trends`: classifies itemsets by when they were frequent, as NFUP does (Chang, Li and Lee).

The paper's partitions P1 to Pn are periods 1 to n here, and its original database is period 0.

- An *emerging* set (the paper's β) is frequent in Pn. It starts at the earliest period m for which
  its pooled support over Pk to Pn reaches the threshold for every k from m to n.
- A *steady* set (α) is the same with m = 1, and was also frequent in period 0.
- A *faded* set (γ) was frequent in some period, but is not in Pn.

The paper's Figure 3 goes back from Pn, and stops counting a set once it fails. Here every set is
counted in every period, because the result lists its supports. As in the paper, a view does not
mine the original database again: it has kept the sets that were frequent there.

With `by`, a segment's periods are those in which it has baskets.
"""

from dataclasses import dataclass

from incdb.analysis.comparison import fdr_in_words, why_no_change, with_q_values
from incdb.analysis.parts import Part, count_in_each
from incdb.analysis.subject import Subject
from incdb.analysis.trend_periods import Timeline
from incdb.arguments import one_of, positive_int, share
from incdb.engine.engine import Table
from incdb.engine.sql import SqlFile, join, name, rows_of
from incdb.errors import UsageError
from incdb.messages import Mention, Message, pass_to_baskets
from incdb.mining import answer
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.mining.search.one_off import search
from incdb.queries.summary import Summary, segments_of
from incdb.queries.survey import count_lines, sizes_of
from incdb.sources.lines import window as windows
from incdb.sources.lines.window import PERIODS
from incdb.storage.per_segment import PerSegment, scaled
from incdb.views.recent import Recent
from incdb.wording import counted

_sql = SqlFile("analysis/trends")


@dataclass(frozen=True)
class Trends:
    """The arguments of `trends`."""

    since: object
    period: str | None
    min_count: int
    fdr: float | None

    heading = "by when they were frequent"

    def __post_init__(self) -> None:
        if self.period is not None:
            one_of(self.period, PERIODS, "period")
        positive_int(self.min_count, "min_count")
        share(self.fdr, "fdr")

    def run(self, subject: Subject) -> tuple[Table, Summary]:
        self._check(subject)
        recent = subject.last_added() if self.since is None else None
        with subject.open() as sales:
            timeline = Timeline.cut(sales, self.since, self.period, recent)
            dates = count_lines(sales.scope.engine, sales.rows)[2]
        scope, fdr = sales.scope, None if self.fdr is None else float(self.fdr)
        miner = _PeriodMiner(scope, max(scope.question.min_count or 1, self.min_count or 1))
        parts = [
            miner.mine(number, period.baskets, period.begins, recent if number == 0 else None)
            for number, period in enumerate(timeline.periods)
        ]
        tested = miner.classify(parts)
        rows = _result_rows(scope, tested, sales.time_type, fdr)
        notes = sales.notes + timeline.notes
        if not tested.size:
            largest = PerSegment.single(max(part.sizes.high for part in parts))
            is_at_floor = miner.threshold(largest).low == miner.least > 1
            cause = Mention("min_count" if is_at_floor else "min_support")
            notes += (Message("No itemset is frequent in any period. Try a lower {}.", cause),)
        elif not rows.size:
            notes += (why_no_change(scope, tested, fdr),)
        words = timeline.in_words()
        least = counted(miner.least, "basket")
        words["Periods"] += f". To be frequent in a period, a set needs at least {least}"
        baskets, fewest = scope.engine.row(_sql("totals", periods=miner.periods))
        return rows, Summary(
            baskets,
            miner.threshold(PerSegment.single(fewest)).low,
            notes,
            dates,
            segments=segments_of(
                scope.dictionary, parts[-1].sizes, miner.threshold(parts[-1].sizes)
            ),
            words=words | fdr_in_words(fdr),
            analysis="trends",
        )

    def _check(self, subject: Subject) -> None:
        subject.require("trends")
        question = subject.question
        if question.min_support is None:
            raise UsageError(
                Message(
                    "trends is for itemsets with a {min_support}, which each period must reach."
                )
            )
        filters = {"kind", "top", "min_customers", "max_support", "min_lift"}
        if filters & question.arguments().keys():
            raise UsageError(
                Message(
                    "trends classifies every frequent itemset: leave out kind, top, "
                    "{min_customers}, {max_support} and {min_lift}."
                )
            )
        if subject.source.time:
            subject.source.require_dates("trends")
        elif self.since is not None or self.period is not None:
            message = Message(
                "{since} and {period} need a time column: {}.", pass_to_baskets("time")
            )
            raise UsageError(message, argument="since")


class _PeriodMiner:
    """Mines one period after another, and collects the sets that are frequent in any."""

    def __init__(self, scope: Scope, least: int):
        """A frequent set is in at least `least` baskets of a period, whatever its support."""
        self.scope, self.engine, self.least = scope, scope.engine, least
        self._support = float_lower_bound(scope.question.min_support)
        self._sets = self.engine.make("sets", _sql("sets_table"))
        self.periods = self.engine.make("periods", _sql("periods_table"))

    def threshold(self, sizes: PerSegment) -> PerSegment:
        return sizes.scaled(self._support, self.least)

    def mine(self, number: int, table: Table, begins: int | None, recent: Recent | None) -> Part:
        """`recent` is given for period 0 of a view, whose frequent sets it may have."""
        scope, engine, baskets = self.scope, self.engine, EncodedBaskets.of(table)
        engine.report(f"mining period {number}")
        item_counts = baskets.count_items(engine)
        if recent and recent.earlier_sets:
            sizes = PerSegment.single(recent.earlier_baskets)
            least = self.threshold(sizes).of()
            sets = _sql("stored_sets", sets=recent.earlier_sets, least=least)
            part = Part(table, sizes, item_counts, sets)
        else:
            sizes = sizes_of(scope, table)
            with scope.naming_smallest_segment(sizes):
                frequent = search(scope, baskets, item_counts, sizes, self.threshold(sizes))
            part, sets = Part.mined(table, frequent), frequent.sets
        passing = scope.filter_sets(sets, scope.constraint.condition)
        new = _sql("new_sets", frequent=passing, sets=self._sets)
        self._sets.size += engine.insert(self._sets, new, scope.constraint.values)
        scope.budget.admit(self._sets.size)
        period = _sql("period", number=number, sizes=sizes.rows, begins=begins)
        engine.insert(self.periods, period)
        return part

    def classify(self, parts: list[Part]) -> Table:
        """Each set's class and supports, and the test of its last period against the others."""
        most = sum(part.sizes.high for part in parts)
        classes = _sql(
            "classes",
            sets=self._sets,
            periods=self.periods,
            counts=count_in_each(self.scope, parts, self._sets),
            threshold=scaled("baskets", self._support, self.least, most),
            pooled_threshold=scaled("pooled_baskets", self._support, self.least, most),
        )
        return with_q_values(self.scope, classes)


def _result_rows(scope: Scope, tested: Table, time_type: str, fdr: float | None) -> Table:
    decoder = scope.decoder(rows_of(tested, columns="unnest(items) AS id"))
    rows = _sql(
        "rows",
        sets=decoder.with_ordinals(tested),
        items=decoder.items(),
        since=windows.moment(name("begins"), time_type),
        until=windows.moment(name("ends"), time_type),
        frequent_since=windows.moment(name("run_begins"), time_type),
        more=join([*decoder.label_columns(itemset="ordinals"), *answer.by_column(scope)]),
        fdr=fdr or 1.0,
        segment_order=answer.by_order(scope),
    )
    return answer.named(scope, scope.engine.make("trends", rows))
