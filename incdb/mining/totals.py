"""Counting sets wherever the baskets lie: a set's count is the sum of its counts in the shards."""

from collections.abc import Callable

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.counting import Baskets, Counter, Counts


class ShardedCounter(Counts):
    """Asks a `Counter` in each shard, with a job for each call."""

    def __init__(self, engine: Engine, baskets: Baskets, items: Sql):
        self._baskets = baskets
        self._items = engine.make("items", rows_of(items, columns="id, code, covers, position"))
        super().__init__(engine, self._items)

    def longest(self) -> int:
        each = self._in_a_shard(lambda counter: Statement(f"SELECT {counter.longest()} AS size"))
        return int(self.engine.value(rows_of(self.engine.shards.gather(each), columns="max(size)")))

    def ranked_pairs(self, least: int | None) -> Sql:
        return self._occurring(lambda counter: counter.ranked_pairs(None), least)

    def ranked_couples(self, least: int | None) -> Sql:
        return self._occurring(lambda counter: counter.ranked_couples(None), least)

    def ranked_extensions(self, roots: Sql, least: int | None) -> Sql:
        held = self.engine.held("roots", roots)
        return self._occurring(lambda counter: counter.ranked_extensions(held, None), least)

    def count(self, sets: Table) -> Table:
        engine = self.engine
        numbered = engine.make("sets", rows_of(sets, columns="rowid AS number, items"))
        counts: Sql = rows_of(numbered, columns="number AS set_row, 0 AS n")
        if sets.size:
            each = self._in_a_shard(
                lambda counter: rows_of(counter.count(numbered), "n != 0", "number AS set_row, n")
            )
            counts = engine.shards.total(each)
        counted = engine.make(
            "counted", sql("mining/with_counts", sets=sets, counts=counts, least=None)
        )
        engine.drop(numbered)
        return counted

    def _occurring(self, ask: Callable[[Counter], Sql], least: int | None) -> Sql:
        is_kept = "n != 0" if least is None else f"n >= {least}"
        return self.engine.shards.total(self._in_a_shard(ask), where=is_kept)

    def _in_a_shard(self, ask: Callable[[Counter], Sql]) -> Callable[[], Sql]:
        engine, baskets, items = self.engine, self._baskets, self._items
        return lambda: ask(Counter(engine, baskets, items))


def counter_of(engine: Engine, baskets: Baskets, items: Sql) -> Counts:
    kind = ShardedCounter if engine.shards.holds(baskets.rows) else Counter
    return kind(engine, baskets, items)


def count_sets(engine: Engine, baskets: Baskets, items: Sql, sets: Table) -> Table:
    """Count any `sets` of a family's `items` in one pass, giving the same rows with `n`."""
    used = rows_of(items, f"id IN (SELECT unnest(items) FROM {sets})")
    return counter_of(engine, baskets, used).count(sets)
