"""Counting in sharded baskets, where a set's count is the sum of its counts in the shards."""

from collections.abc import Callable

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.counting.kernel import EncodedBaskets, Kernel, with_counts
from incdb.mining.counting.local_kernel import LocalKernel


class ShardedKernel(Kernel):
    """Runs a `LocalKernel` in each shard. Each call is one Spark job."""

    def __init__(self, engine: Engine, baskets: EncodedBaskets, items: Sql):
        sent = engine.make("items", rows_of(items, columns="id, segment, code, covers, position"))
        super().__init__(engine, baskets, sent)

    def longest(self) -> int:
        each = self._per_shard(lambda kernel: Statement(f"SELECT {kernel.longest()} AS size"))
        return int(self.engine.value(rows_of(self.engine.shards.gather(each), columns="max(size)")))

    def work(self) -> int:
        return self.baskets.moments(self.engine)[1]

    def count(self, sets: Table, least: Sql | None = None) -> Table:
        engine = self.engine
        numbered = engine.make("sets", sql("mining/shards:numbered", sets=sets))

        def count(kernel: Kernel) -> Sql:
            return sql("mining/shards:occurring", counted=kernel.count(numbered))

        counts = sql("mining/shards:no_counts")
        counted = with_counts(
            engine, sets, self._total(count, None) if sets.size else counts, least
        )
        engine.drop(numbered)
        return counted

    def prepare(self, parents: Table, joins: int, size: int) -> None:
        """A task keeps no state between jobs, so `count_unions` prepares again in each one."""
        self._prepared = joins, size

    def count_unions(self, parents: Sql, longest: int, least: int) -> Sql:
        held, prepared = self.engine.make("parents", parents), self._prepared

        def count(kernel: Kernel) -> Sql:
            kernel.prepare(held, *prepared)
            return kernel.count_unions(held, longest, 1)

        return self._total(count, least)

    def ranked_pairs(self, least: int | None) -> Sql:
        return self._total(lambda kernel: kernel.ranked_pairs(None), least)

    def ranked_roots(self, least: int | None) -> Sql:
        return self._total(lambda kernel: kernel.ranked_roots(None), least)

    def ranked_root_extensions(self, roots: Sql, least: int | None) -> Sql:
        held = self.engine.held("roots", roots)
        return self._total(lambda kernel: kernel.ranked_root_extensions(held, None), least)

    def _total(self, count: Callable[[Kernel], Sql], least: int | None) -> Sql:
        is_kept = "n != 0" if least is None else f"n >= {least}"
        return self.engine.shards.total(self._per_shard(count), where=is_kept)

    def _per_shard(self, count: Callable[[Kernel], Sql]) -> Callable[[], Sql]:
        engine, baskets, items = self.engine, self.baskets, self.items
        return lambda: count(LocalKernel(engine, baskets, items))


def kernel_for(
    engine: Engine, baskets: EncodedBaskets, items: Sql, last_id: int | None = None
) -> Kernel:
    """A sharded kernel if the baskets are on a cluster, and otherwise a local one."""
    if engine.shards.holds(baskets.rows):
        return ShardedKernel(engine, baskets, items)
    return LocalKernel(engine, baskets, items, last_id)


def count_sets(engine: Engine, baskets: EncodedBaskets, items: Sql, sets: Table) -> Table:
    """Count arbitrary `sets` of the `items` in one pass. Returns their rows with a column `n`."""
    used = sql("mining/counts:used_items", items=items, sets=sets)
    return kernel_for(engine, baskets, used).count(sets)
