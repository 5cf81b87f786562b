"""NFUP itself (Chang, Li and Lee), which classes itemsets by when they were frequent.

The paper's partitions P1 to Pn are our periods, and its original database is period 0. Its α, β
and γ sets are steady, emerging and faded. As in its Figure 3:

1. Pn is mined first, and its frequent sets are the first β sets (`_go_back`).
2. Going back from Pn-1 to P1, those are counted in each partition, and stay β for as long as they
   are frequent from there to Pn (`_go_back`, and `stretches` in the SQL).
3. Each partition is mined too, and a set that is frequent only there is γ (`_mine`).
4. A set that holds back to P1 and was frequent in the original database is α. On a view that
   database is not read again (`_period_zero`).

With `by`, a segment's periods are those in which it has baskets.
"""

from dataclasses import dataclass
from typing import NamedTuple

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import NULL, Sql, Statement, join, literal, rows_of, sql, union
from incdb.errors import UsageError
from incdb.mining import answer
from incdb.mining.budget import Budget
from incdb.mining.frequent import Frequent
from incdb.mining.fresh import Summary, segments_of
from incdb.mining.kernel import Baskets
from incdb.mining.question import Question, least_meant
from incdb.mining.scope import Scope
from incdb.mining.search import search
from incdb.mining.sharded import count_with_items
from incdb.mining.survey import census, sizes_of
from incdb.sources import window as windows
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.sources.window import PERIODS, Instant
from incdb.storage.baskets import BasketStore, Snapshot, StoreRecord
from incdb.storage.per_segment import PerSegment, scaled
from incdb.storage.sync import sync
from incdb.views import recent as recents
from incdb.views.recent import Recent
from incdb.views.stored import StoredView
from incdb.wording import counted

HEADING = "by when they were frequent"

_NO_SETS = Statement(
    "SELECT 0 AS period, 0::UHUGEINT AS key, 0 AS segment, []::INTEGER[] AS items, 0::BIGINT AS n "
    "LIMIT 0"
)
_NO_PERIODS = Statement(
    "SELECT 0 AS period, 0 AS segment, 0::BIGINT AS baskets, 0::BIGINT AS begins LIMIT 0"
)


@dataclass(frozen=True)
class Wish:
    """The arguments of `trends`."""

    since: object
    period: str | None
    min_count: int


class Period(NamedTuple):
    fragments: str
    """The condition that its fragments meet."""
    baskets: Table
    begins: Instant | None


def of_source(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    wish: Wish,
) -> tuple[Table, Summary]:
    source = dataset.source
    _check(question, source.time is not None, wish)
    with source.open(warehouse, engine) as lines:
        store = BasketStore.scratch(engine, StoreRecord(0, source, None, lines.types()))
        snapshot = sync(store, lines, None, now=0)()
        info = dataset.read_info(warehouse, engine, store.record.types.item, question.attributes)
    scope = Scope(question, store.dictionary, info, budget)
    return _Trends(scope, store, snapshot, dataset.max_size, wish).classify(None)


def of_view(view: StoredView, wish: Wish) -> tuple[Table, Summary]:
    definition = view.record.definition
    _check(definition.question, view.store.record.source.time is not None, wish)
    trends = _Trends(view.scope(), view.store, view.record.snapshot, definition.max_size, wish)
    return trends.classify(recents.recall(view) if wish.since is None else None)


def _check(question: Question, has_time: bool, wish: Wish) -> None:
    if question.is_rules or question.min_support is None:
        raise UsageError("trends is for itemsets with a min_support, which each period must reach.")
    if question.kind != "all" or question.top or question.min_customers:
        raise UsageError(
            "trends classes every frequent itemset: leave out kind, top and min_customers."
        )
    if wish.period is not None and wish.period not in PERIODS:
        raise UsageError(f"period must be one of {', '.join(PERIODS)}; not {wish.period!r}.")
    if not has_time and (wish.since is not None or wish.period is not None):
        raise UsageError("since and period need a time column: pass time=… to baskets().")


class _Trends:
    def __init__(
        self, scope: Scope, store: BasketStore, snapshot: Snapshot, max_size: int | None, wish: Wish
    ):
        self.scope, self.engine, self.store = scope, scope.engine, store
        self.fragments, self.max_size, self.wish = store.at(snapshot), max_size, wish
        self._frequent = self.engine.make("frequent", _NO_SETS)
        self._counts = self.engine.make("counts", _NO_SETS)
        self._periods = self.engine.make("periods", _NO_PERIODS)
        self._notes: list[str] = []
        self._support = least_meant(scope.question.min_support)
        self._least = max(scope.question.min_count or 1, wish.min_count)

    def classify(self, recent: Recent | None) -> tuple[Table, Summary]:
        """Classify the sets. The summary is of all periods together."""
        engine, time_type, period = self.engine, self.store.record.types.time, self.wish.period
        first, is_later = Sql(f"NULL::{time_type}"), recent.is_added if recent else "true"
        if self.wish.since is not None:
            first = windows.moment(
                windows.parse(engine, self.wish.since, time_type, "since"), time_type
            )
            is_later = f"ts >= {first}"
        begins = f"greatest(date_trunc({literal(period)}, ts), {first})" if period else first
        is_timed = "ts IS NOT NULL" if period else "true"
        later = rows_of(self.fragments, f"{is_later} AND {is_timed}", f"*, {begins} AS begins")
        periods = self._cut(engine.shards.make("later", later))
        last = self._go_back(periods)
        earlier = self._period_zero(rows_of(self.fragments, f"NOT ({is_later})"), recent)
        baskets = earlier + sum(period.baskets.size for period in periods)
        decoder = self.scope.decoder(rows_of(self._frequent, columns="unnest(items) AS id"))
        classes = sql(
            "analysis/trends:classes",
            frequent=self._frequent,
            counts=self._counts,
            periods=self._periods,
            threshold=scaled("total_baskets", self._support, self._least, baskets),
        )
        select = sql(
            "analysis/trends:rows",
            sets=decoder.with_ordinals(classes),
            items=decoder.items(),
            since=windows.moment(Sql("begins"), time_type),
            until=windows.moment(Sql("ends"), time_type),
            more=join([*decoder.label_columns(itemset="ordinals"), *answer.by_column(self.scope)]),
            segment=answer.by_order(self.scope),
        )
        rows = answer.named(self.scope, engine.make("trends", select))
        if not rows.size:
            self._notes.append("No itemset is frequent in any period. Try a lower min_support.")
        sizes = Statement(f"SELECT sum(baskets) AS n FROM {self._periods} GROUP BY segment")
        fewest = engine.value(rows_of(sizes, columns="min(n)"))
        return rows, Summary(
            baskets,
            self._threshold(fewest),
            tuple(self._notes),
            census(engine, self.fragments)[2],
            segments=segments_of(self.scope.dictionary, last.sizes, last.threshold),
            words={"Periods": self._in_words(earlier, periods, is_recent=recent is not None)},
            analysis="trends",
        )

    def _in_words(self, earlier: int, periods: list[Period], *, is_recent: bool) -> str:
        time_type, unit = self.store.record.types.time, self.wish.period
        sizes = sorted({period.baskets.size for period in periods})
        later = " to ".join(
            [*(f"{size:,}" for size in sizes[:-1][:1]), counted(sizes[-1], "basket")]
        )
        if is_recent:
            later += ", last added"
        if periods[0].begins is not None and (unit or not is_recent):
            start = f"SELECT {windows.moment(periods[0].begins, time_type)}::VARCHAR"
            later += f", from {self.engine.value(start).removesuffix(' 00:00:00')} on"
        later = f"to {len(periods)} are {unit}s of {later}" if len(periods) > 1 else f"is {later}"
        return (
            f"0 is the {counted(earlier, 'basket')} before; " * bool(earlier)
            + f"1 {later}. A frequent set is in at least {counted(self._least, 'basket')} of one"
        )

    def _threshold(self, baskets: int) -> int:
        return max(self.scope.question.threshold(baskets), self.wish.min_count)

    def _cut(self, later: Table) -> list[Period]:
        """Periods 1 to n. A stub of a last one would make every set seem to fade."""
        engine, periods, is_whole = self.engine, list[Period](), True
        times = rows_of(later, columns="begins, min(ts) AS first, max(ts) AS last")
        each = engine.shards.gather(Statement(f"{times} GROUP BY begins"))
        found = sql(
            "analysis/trends:periods", times=each, period=literal(self.wish.period or "day")
        )
        for key, begins, reaches_end in engine.run(found):
            test = "true" if key is None else f"epoch_us(begins) = {key}"
            if (baskets := self._baskets(rows_of(later, test))).size:
                periods.append(Period(test, baskets, begins))
                is_whole = reaches_end
        if not periods:
            raise UsageError("There are no baskets after period 0. Give an earlier since.")
        if (
            len(periods) > 1
            and not is_whole
            and 4 * periods[-1].baskets.size < periods[-2].baskets.size
        ):
            stub, before = periods.pop(), periods.pop()
            both = f"{before.fragments} OR {stub.fragments}"
            periods.append(Period(both, self._baskets(rows_of(later, both)), before.begins))
            self._notes.append(
                f"The data ends early in the last {self.wish.period}, which has only "
                f"{counted(stub.baskets.size, 'basket')}. It is joined to the period before it."
            )
        return periods

    def _go_back(self, periods: list[Period]) -> Frequent:
        """Mine periods n down to 1, and give what was found in n."""
        engine, last_items, last = self.engine, list[Statement](), None
        last_sets = engine.make("last", _NO_SETS)
        for number, (_, baskets, begins) in reversed(list(enumerate(periods, start=1))):
            engine.report(f"mining period {number}")
            frequent = self._mine(number, baskets)
            last = last or frequent
            is_last = (
                f"segment NOT IN (SELECT segment FROM {self._periods} WHERE period > {number})"
            )
            if engine.count(frequent.sizes.rows, is_last):
                last_items.append(rows_of(frequent.items, is_last))
                engine.insert(
                    last_sets, rows_of(self._frequent, f"period = {number} AND {is_last}")
                )
            self._add_period(number, frequent.sizes, begins)
            counts = count_with_items(
                Baskets.of(baskets), union(last_items), last_sets, frequent.itemsets
            )
            engine.insert(self._counts, rows_of(counts, "n > 0", f"key, n, {number} AS period"))
        assert last
        return last

    def _period_zero(self, fragments: Sql, recent: Recent | None) -> int:
        if recent and recent.earlier_sets:
            size, sizes = recent.earlier_baskets, PerSegment.single(recent.earlier_baskets)
            is_frequent = f"n >= {self._threshold(size)}"
            self._add_frequent(0, rows_of(recent.earlier_sets, is_frequent, "*, 0 AS segment"))
        else:
            baskets = self._baskets(fragments)
            size, sizes = baskets.size, self._mine(0, baskets).sizes
        firsts = self.engine.shards.gather(rows_of(fragments, columns="min(ts) AS ts"))
        self._add_period(0, sizes, self.engine.value(rows_of(firsts, columns="epoch_us(min(ts))")))
        return size

    def _baskets(self, fragments: Sql) -> Table:
        return self.engine.shards.make("baskets", self.store.baskets(fragments, self.max_size))

    def _mine(self, number: int, table: Table) -> Frequent:
        scope, baskets, sizes = self.scope, Baskets.of(table), sizes_of(self.scope, table)
        threshold = sizes.scaled(self._support, self._least)
        with scope.blaming_a_segment(sizes):
            frequent = search(scope, baskets, baskets.count_items(self.engine), sizes, threshold)
        self._add_frequent(number, frequent.sets)
        return frequent

    def _add_frequent(self, number: int, sets: Sql) -> None:
        constraint = self.scope.constraint
        passing = self.scope.sets_passing(sets, constraint.condition)
        rows = rows_of(passing, columns=f"key, segment, items, n, {number} AS period")
        self._frequent.size += self.engine.insert(self._frequent, rows, constraint.values)
        self.scope.budget.admit(self._frequent.size)

    def _add_period(self, number: int, sizes: PerSegment, begins: Instant | None) -> None:
        time = NULL if begins is None else begins
        columns = f"{number} AS period, segment, n AS baskets, {time} AS begins"
        self.engine.insert(self._periods, rows_of(sizes.rows, columns=columns))
