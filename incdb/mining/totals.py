"""Counting sets wherever the baskets lie: a set's count is the sum of its counts in the shards."""

from collections.abc import Callable
from functools import cached_property

from incdb.mining.counting import Baskets, Counter
from incdb.store.engine import Engine, Table
from incdb.store.sql import Sql, Statement, rows_of, sql


class ShardedCounter:
    """Asks a `Counter` in each shard, a job for each call."""

    def __init__(self, engine: Engine, baskets: Baskets, items: Sql):
        self.engine, self._baskets = engine, baskets
        self._items = engine.make("items", rows_of(items, columns="id, code, covers, position"))

    @cached_property
    def longest(self) -> int:
        each = self._in_a_shard(lambda counter: Statement(f"SELECT {counter.longest} AS size"))
        return int(self.engine.value(rows_of(self.engine.shards.gather(each), columns="max(size)")))

    def pairs(self, least: int | None) -> Statement:
        return self._total(lambda counter: counter.pairs(None), least)

    def couples(self, least: int | None) -> Statement:
        return self._total(lambda counter: counter.couples(None), least)

    def couple_extensions(self, roots: Sql, least: int | None) -> Statement:
        held = self.engine.held("roots", roots)
        return self._total(lambda counter: counter.couple_extensions(held, None), least)

    def count(self, sets: Table) -> Table:
        numbered = self.engine.make("sets", rows_of(sets, columns="rowid AS number, items"))
        counts = rows_of(numbered, columns="number AS set_row, 0 AS n")
        if sets.size:
            counts = self._total(
                lambda counter: rows_of(counter.count(numbered), "n != 0", "number AS set_row, n")
            )
        counted = sql("mining/with_counts", sets=sets, counts=counts, least=None)
        return self.engine.make("counted", counted)

    def _total(self, ask: Callable[[Counter], Sql], least: int | None = None) -> Statement:
        is_kept = "n != 0" if least is None else f"n >= {least}"
        return rows_of(self.engine.shards.total(self._in_a_shard(ask), where=is_kept))

    def _in_a_shard(self, ask: Callable[[Counter], Sql]) -> Callable[[], Sql]:
        engine, baskets, items = self.engine, self._baskets, self._items
        return lambda: ask(Counter(engine, baskets, items))


AnyCounter = Counter | ShardedCounter


def counter_of(engine: Engine, baskets: Baskets, items: Sql) -> AnyCounter:
    kind = ShardedCounter if engine.shards.holds(baskets.rows) else Counter
    return kind(engine, baskets, items)


def count_sets(engine: Engine, baskets: Baskets, items: Sql, sets: Table) -> Table:
    """Count any `sets` of a family's `items` in one pass, giving the same rows with `n`."""
    used = rows_of(items, f"id IN (SELECT unnest(items) FROM {sets})")
    return counter_of(engine, baskets, used).count(sets)
