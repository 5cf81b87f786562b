"""The baskets that came and went between two snapshots of a store."""

from dataclasses import dataclass
from functools import cached_property, partial

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.sources.lines.window import END_OF_TIME
from incdb.storage.baskets import BasketStore, Snapshot

NEWEST = Sql(f"coalesce(epoch_us(ts), if(ts > 'epoch', {END_OF_TIME}, NULL))")
"""The time of a basket's newest line as an instant, even if it is infinite."""

_NO_ROWS = Statement(
    "SELECT 0 AS tid, 0 AS segment, []::INTEGER[] AS items, 0::BIGINT AS newest, 0 AS weight, "
    "false AS differs LIMIT 0"
)
_NO_TOTALS = sql("storage/increment:totals", rows=_NO_ROWS)


@dataclass(frozen=True)
class Increment:
    engine: Engine
    rows: Sql = _NO_ROWS
    """tid, segment, items, newest, a weight of 1 or -1, and `differs`.

    A basket that has a new time but the same items is there twice, and does not differ.
    """
    size: int = 0
    totals: Sql = _NO_TOTALS
    """Each segment's baskets `added` and `removed`, and their `newest` time. Perhaps in parts."""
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
    def among(store: BasketStore, revisited: Table) -> "Increment":
        """The change in some baskets as they were (weight -1) and as they are (weight 1)."""
        rows = rows_of(revisited, columns=f"* EXCLUDE (ts), {NEWEST} AS newest, true AS differs")
        return Increment.of(store.engine, _net(store, store.engine.make("increment", rows)))

    @staticmethod
    def of(engine: Engine, rows: Table) -> "Increment":
        if not rows.size:
            return Increment(engine)
        totals = engine.shards.gather(sql("storage/increment:totals", rows=rows))
        figures = engine.row(rows_of(totals, columns="sum(added), sum(removed), max(longest)"))
        return Increment(engine, rows, rows.size, totals, *figures)

    @property
    def changed(self) -> int:
        return self.added + self.removed

    @property
    def differing(self) -> Sql:
        """The baskets that change a count."""
        return self.rows if self.size == self.changed else rows_of(self.rows, "differs")

    def pairs_beyond(self, size: int) -> int:
        """About how many pairs the baskets of more than `size` items have."""
        if self.longest <= size:
            return 0
        pairs = rows_of(self.rows, f"len(items) > {size}", "sum(len(items) * len(items))")
        return self.engine.shards.sums(pairs)[0]

    def splits_baskets(self) -> bool:
        """Whether some of its new baskets have one tid."""
        tids = rows_of(self.rows, "weight > 0", "count(*) - count(DISTINCT tid)")
        return bool(self.size and self.engine.shards.sums(tids)[0])

    @cached_property
    def item_counts(self) -> Table:
        """Each item's id, segment, net count `n`, and `gain`: its count in the added baskets."""
        counts = sql("storage/increment:item_counts", rows=self.rows)
        return self.engine.held("item_counts", self.engine.shards.total(counts, ("n", "gain")))


def _changed_baskets(
    store: BasketStore, before: Snapshot, after: Snapshot, max_size: int | None
) -> Table:
    engine = store.engine
    fragments, has_old, has_split = store.touched(before, after)

    def seen(snapshot: Snapshot, weight: int) -> Statement:
        columns = f"* EXCLUDE (ts), {NEWEST} AS newest, {weight} AS weight, true AS differs"
        baskets = store.baskets(store.at(snapshot, fragments), max_size, may_be_split=has_split)
        return rows_of(baskets, columns=columns)

    if not has_old:
        return engine.make("increment", seen(after, 1))
    return _net(store, engine.make("increment", union([seen(before, -1), seen(after, 1)])))


def _net(store: BasketStore, rows: Table) -> Table:
    engine, details = store.engine, store.dictionary.details
    if engine.count(rows, "weight > 0") in (0, rows.size):
        return rows
    has_tid = bool(store.record.source.tid)
    name = Sql("tid" if has_tid else "NULL")
    starts = details.start("start")
    content = join(["segment", "items", *details.keys, *starts, *details.compared()])
    net = sql("storage/increment:net", rows=rows, has_tid=has_tid, name=name, content=content)
    return engine.make("increment", net)


def revisited(
    store: BasketStore, before: Snapshot, after: Snapshot, max_size: int | None, also: str = "false"
) -> Table:
    """All baskets of the customers who have a changed one, before (weight -1) and after (1).

    Fragments that meet the condition `also` count as changed.
    """
    engine, every = store.engine, store.fragments
    touched = rows_of(store.touched(before, after).fragments, columns="tid")
    is_changed = f"tid IN ({union([touched, rows_of(every, also, 'tid')])})"
    changed = engine.make("changed", rows_of(every, is_changed, "tid, customer"))
    theirs = rows_of(every, f"customer IN (SELECT customer FROM {changed})", "tid")
    tids = union([theirs, rows_of(changed, columns="tid")])
    fragments = engine.make("fragments", rows_of(every, f"tid IN ({tids})"))
    sides = (
        rows_of(
            store.baskets(store.at(seen, fragments), max_size), columns=f"*, {weight} AS weight"
        )
        for seen, weight in ((before, -1), (after, 1))
    )
    return engine.make("revisited", union(sides))
