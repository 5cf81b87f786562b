"""The baskets that came and went between two moments of a copy."""

from dataclasses import dataclass
from functools import partial

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql, union
from incdb.mining.counting import Baskets
from incdb.storage.copy import Copy, Moment


@dataclass(frozen=True)
class Change:
    rows: Sql | None = None
    """tid, items, newest, a weight of 1 or -1, and `differs`; None when there are none.

    A basket that has a new time but the same items is there twice, and does not differ.
    """
    added: int = 0
    removed: int = 0

    @staticmethod
    def of(engine: Engine, rows: Sql) -> "Change":
        added, removed = engine.shards.sums(sql("maintenance/count_change", change=rows))
        return Change(rows, added, removed)

    @property
    def baskets(self) -> Baskets | None:
        if self.rows is None or not (self.added or self.removed):
            return None
        all_differ = isinstance(self.rows, Table) and self.rows.size == self.added + self.removed
        rows = self.rows if all_differ else rows_of(self.rows, "differs")
        return Baskets(rows, is_weighted=self.removed > 0)


def between(copy: Copy, before: Moment, after: Moment, max_size: int | None) -> Change:
    if before == after:
        return Change()
    changed = partial(_changed_baskets, copy.for_tasks(), before, after, max_size)
    rows = copy.engine.shards.make("change", changed)
    return Change.of(copy.engine, rows) if rows.size else Change()


def _changed_baskets(copy: Copy, before: Moment, after: Moment, max_size: int | None) -> Table:
    engine = copy.engine
    touched = engine.make("touched", _touched(copy, before, after))
    pieces = engine.make("pieces", rows_of(copy.pieces, f"tid IN (FROM {touched})"))
    sides = [
        rows_of(
            copy.baskets(copy.visible(moment, pieces), max_size),
            columns=f"*, {weight} AS weight, true AS differs",
        )
        for moment, weight in ((before, -1), (after, 1))
    ]
    rows = engine.make("change", union(sides))
    engine.drop(touched, pieces)
    change = Change.of(engine, rows)
    if not (change.added and change.removed):
        return rows
    source = copy.record.source
    name = Sql("tid" if source.tid else "tid.segment" if source.by else "NULL")
    net = sql("maintenance/net_change", change=rows, has_tid=bool(source.tid), name=name)
    return engine.make("change", net)


def _touched(copy: Copy, before: Moment, after: Moment) -> Statement:
    """Separate filters, since DuckDB skips row groups for each of them but not for their OR."""
    tests = [f"added > {before.version}", f"removed > {before.version}"]
    if before.cutoff != after.cutoff:
        was, now = copy.within(before.cutoff), copy.within(after.cutoff)
        tests += [f"{was} AND ({now}) IS NOT TRUE", f"{now} AND ({was}) IS NOT TRUE"]
    return union(rows_of(copy.pieces, test, "tid") for test in tests)
