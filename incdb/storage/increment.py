"""The baskets that were added and removed between two snapshots of a store."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, join, rows_of, union
from incdb.sources.lines.window import END_OF_TIME
from incdb.storage.baskets import BasketStore, Snapshot

_sql = SqlFile("storage/increment")

NEWEST = Sql(f"coalesce(epoch_us(ts), if(ts > 'epoch', {END_OF_TIME}, NULL))")
"""The time of a basket's newest line in microseconds, even if it is infinite."""

_NO_ROWS = _sql("empty")
_NO_TOTALS = _sql("totals", rows=_NO_ROWS)


@dataclass(frozen=True)
class Increment:
    engine: Engine
    rows: Sql = _NO_ROWS
    """Has the columns tid, segment, items, newest, weight (1 or -1) and differs.

    A basket that has a new time but the same items has both weights, and `differs` is false.
    """
    size: int = 0
    totals: Sql = _NO_TOTALS
    """Each segment's `added` and `removed` baskets and their `newest` time, a row per shard."""
    added: int = 0
    removed: int = 0
    longest: int = 0

    @staticmethod
    def between(
        store: BasketStore, before: Snapshot, after: Snapshot, max_size: int | None
    ) -> "Increment":
        engine = store.engine
        if before == after:
            return Increment(engine)
        changed = partial(_changed_baskets, store.for_tasks(), before, after, max_size)
        return Increment.of(engine, engine.shards.make("increment", changed))

    @staticmethod
    def among(store: BasketStore, baskets: Sql) -> "Increment":
        """The net change, given some baskets as they were (weight -1) and as they are (1)."""
        return Increment.of(store.engine, _net(store, _as_increment(store.engine, baskets)))

    @staticmethod
    def of(engine: Engine, rows: Table) -> "Increment":
        if not rows.size:
            return Increment(engine)
        totals = engine.shards.gather(_sql("totals", rows=rows))
        figures = engine.row(_sql("overall", totals=totals))
        return Increment(engine, rows, rows.size, totals, *figures)

    @property
    def changed(self) -> int:
        return self.added + self.removed

    @property
    def differing(self) -> Sql:
        """The baskets that change a count."""
        return self.rows if self.size == self.changed else rows_of(self.rows, "differs")

    def pairs_beyond(self, size: int) -> int:
        """Roughly how many pairs there are in the baskets of more than `size` items."""
        if self.longest <= size:
            return 0
        return self.engine.shards.sums(_sql("pairs_beyond", rows=self.rows, size=size))[0]

    def splits_baskets(self) -> bool:
        """Whether two of the added baskets have the same tid, and so lie in different segments."""
        tids = _sql("repeated_tids", rows=self.rows)
        return bool(self.size and self.engine.shards.sums(tids)[0])

    @cached_property
    def item_counts(self) -> Table:
        """Each item's id, segment, net count `n`, and `gain`: its count in the added baskets."""
        counts = _sql("item_counts", rows=self.rows)
        return self.engine.held("item_counts", self.engine.shards.total(counts, ("n", "gain")))


def _changed_baskets(
    store: BasketStore, before: Snapshot, after: Snapshot, max_size: int | None
) -> Table:
    fragments, has_old, has_split = store.touched(before, after)
    weights = {before: -1, after: 1} if has_old else {after: 1}
    baskets = _weighted(store, fragments, weights.items(), max_size, may_be_split=has_split)
    rows = _as_increment(store.engine, baskets)
    return _net(store, rows) if has_old else rows


def _weighted(
    store: BasketStore,
    fragments: Sql,
    weights: Iterable[tuple[Snapshot, int]],
    max_size: int | None,
    *,
    may_be_split: bool = True,
) -> Statement:
    """The baskets that each snapshot sees among some fragments, with that snapshot's weight."""
    return union(
        rows_of(
            store.baskets(store.at(snapshot, fragments), max_size, may_be_split=may_be_split),
            columns=f"*, {weight} AS weight",
        )
        for snapshot, weight in weights
    )


def _as_increment(engine: Engine, baskets: Sql) -> Table:
    rows = _sql("rows", baskets=baskets, newest=NEWEST)
    return engine.make("increment", rows)


def _net(store: BasketStore, rows: Table) -> Table:
    """Drop the baskets that were both removed and added without any change."""
    engine, details = store.engine, store.dictionary.details
    if engine.count(rows, "weight > 0") in (0, rows.size):
        return rows
    starts = details.start("start")
    content = join(["segment", "items", *details.keys, *starts, *details.compared()])
    has_tid = bool(store.record.source.tid)
    net = _sql("net", rows=rows, has_tid=has_tid, content=content)
    return engine.make("increment", net)


def revisited(store: BasketStore, before: Snapshot, after: Snapshot, max_size: int | None) -> Table:
    """All baskets of the customers who have a changed one, before (weight -1) and after (1)."""
    touched = store.touched(before, after).fragments
    of_customers = _sql("of_customers", fragments=store.fragments, touched=touched)
    fragments = store.engine.make("fragments", of_customers)
    baskets = _weighted(store, fragments, [(before, -1), (after, 1)], max_size)
    return store.engine.make("revisited", baskets)
