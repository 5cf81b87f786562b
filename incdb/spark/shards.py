"""The seam of `incdb.engine.shards`, on Spark. Work on the driver's tables alone stays there."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from math import isqrt
from uuid import uuid4

import duckdb

from incdb.engine import transit
from incdb.engine.engine import Table, is_scratch
from incdb.engine.shards import Shards, Work
from incdb.engine.sql import TRUE, Sql, rows_of, sql
from incdb.spark import actions, parcels, sizes
from incdb.spark.actions import Written
from incdb.spark.cluster import Cluster, Letter, Numbers
from incdb.spark.jobs import Input, Jobs, Plan
from incdb.spark.relations import Cut, Derived, EmptySource, File, ShardedTable
from incdb.spark.shelf import Shelf

_MOST_SUMMED_ON_THE_DRIVER = 8
"""With more shards, or a filter that may drop most sums, tasks add the counts up."""


class _Elsewhere(Table):
    """A sharded table's name. In a task it is that of a view, with no row ids and another size."""

    def __reduce__(self) -> tuple[type[Sql], tuple[str]]:
        return Sql, (str.__str__(self),)


class SparkShards(Shards):
    def __init__(self, shelf: Shelf, cluster: Cluster, memory_limit: str | None):
        super().__init__(shelf.state.engine)
        self._begin(Jobs(shelf, cluster, memory_limit))

    def _begin(self, jobs: Jobs) -> None:
        self._jobs, self._shelf = jobs, jobs.shelf
        self._dealt: dict[tuple[Sql, Sql], Sql] = {}
        self._stand_ins: list[Sql] = []

    def add_source(self, columns: dict[str, str], measure: Callable[[], Input]) -> Sql:
        """Name a source's rows. They are measured only if a job comes to read them."""
        table = self._stand_in("source", columns)
        no_rows = Input(EmptySource(columns), Numbers(1, 1), 0)
        self._jobs.sources[table] = cache(lambda: found if (found := measure()).lines else no_rows)
        return table

    def holds(self, relation: Sql) -> bool:
        return self._jobs.plan(relation) is not None

    def count(self, relation: Sql) -> int:
        plan = self._jobs.plan(relation)
        return plan.cut.shards if plan else 1

    def is_lost(self, table: Sql) -> bool:
        return self._shelf.is_lost(table)

    def require(self, table: Sql) -> None:
        self._shelf.require(table)

    def columns(self, table: Sql) -> dict[str, str]:
        sharded = self._shelf.tables.get(table)
        return sharded.columns if sharded else super().columns(table)

    def gather(self, work: Work) -> Sql:
        if not (plan := self._jobs.plan(work)):
            return super().gather(work)
        return self._arrived(self._jobs.run(plan, actions.send))

    def total(self, work: Work, of: tuple[str, ...] = ("n",), where: str = TRUE) -> Sql:
        if not (plan := self._jobs.plan(work)):
            return super().total(work, of, where)
        if plan.parts <= _MOST_SUMMED_ON_THE_DRIVER and where == TRUE:
            counts = self._arrived(self._jobs.run(plan, actions.send))
            return self.engine.make("total", actions.summed(counts, of, where))
        count = max(1, isqrt(plan.parts), min(plan.parts, self._jobs.cluster.cores))
        receive = partial(actions.receive_sums, self._jobs.setup(), of, where)
        letters = self._jobs.run(plan, partial(actions.share_for_sums, of, count), (count, receive))
        return self._arrived(letters)

    def deal(self, rows: Sql, key: Sql, beside: Sql | None = None) -> Sql:
        """Lines without a key belong to no basket and may be many, so they go by their item."""
        if (rows, key) in self._dealt and beside is None:
            return self._dealt[rows, key]
        if not (plan := self._jobs.plan(rows)):
            return rows
        columns = self.engine.columns(rows)
        stored = self._shelf.tables.get(beside) if beside else None
        cut = self._cut_for(plan.lines, columns["tid"], stored)
        if stored and stored.cut != cut:
            alike = [t for t, sharded in self._shelf.tables.items() if sharded.cut == stored.cut]
            for other in filter(is_scratch, alike) if is_scratch(beside or "") else alike:
                self._deal_again(other, cut, key, columns["tid"])
        table = self._dealt[rows, key] = self._stand_in("lines", columns)
        by = Sql(f"if({key} IS NULL, hash(item), hash({key}))")
        self._shelf.put(table, ShardedTable(columns, cut, self._shuffle(plan, by, cut)))
        return table

    def derive(self, work: Work) -> Sql:
        if not (plan := self._jobs.plan(work)):
            return super().derive(work)
        view = self.engine.scratch("derived")
        self._jobs.derived[view] = Derived(plan.work)
        return view

    def make(self, purpose: str, work: Work) -> Table:
        if not (plan := self._jobs.plan(work)):
            return super().make(purpose, work)
        written = dict(self._jobs.run(plan, actions.write))
        return self._put(self.engine.scratch(purpose), plan.cut, written)

    def create(self, table: Sql, work: Work) -> None:
        if plan := self._jobs.plan(work):
            self._put(table, plan.cut, dict(self._jobs.run(plan, actions.write)))
        else:
            super().create(table, work)

    def clear(self, table: Sql, columns: Sql, beside: Sql) -> None:
        if plan := self._jobs.plan(beside):
            no_files: list[list[File]] = [[] for _ in range(plan.cut.shards)]
            self._shelf.put(table, ShardedTable(self.engine.columns(columns), plan.cut, no_files))
        else:
            super().clear(table, columns, beside)

    def extend(self, table: Sql, insert: Callable[[], object]) -> None:
        if not (plan := self._jobs.plan(insert)):
            return super().extend(table, insert)
        action = partial(actions.extend, table, self._shelf.tables[table])
        return self._relist(table, dict(self._jobs.run(plan, action)))

    def revise(self, table: Sql, update: Callable[[], Table]) -> Table:
        if not (plan := self._jobs.plan(update)):
            return super().revise(table, update)
        letters = self._jobs.run(plan, partial(actions.revise, table, self._shelf.tables[table]))
        self._relist(table, {shard: files for shard, (files, _) in letters})
        written = {shard: told for shard, (_, told) in letters}
        return self._put(self.engine.scratch("revised"), plan.cut, written)

    def delete(self, table: Sql, where: str) -> None:
        if not (plan := self._jobs.plan(table)):
            return super().delete(table, where)
        action = partial(actions.delete, self._shelf.tables[table], where)
        return self._relist(table, dict(self._jobs.run(plan, action)))

    def drop(self, *tables: Sql) -> None:
        super().drop(*(table for table in tables if not self._shelf.tables.pop(table, None)))

    def set_up(self) -> None:
        self._shelf.set_up()

    def claim(self) -> None:
        self._shelf.claim()

    def prepare_commit(self) -> None:
        for view in self._stand_ins:
            self.engine.run(f"DROP VIEW {view}")
        self._shelf.save()

    def release(self, *, is_committed: bool) -> None:
        shelf = self._shelf
        self._begin(self._jobs.anew())
        shelf.folder.clean(is_committed=is_committed)

    def _stand_in(self, purpose: str, columns: dict[str, str]) -> Sql:
        """A view by which the driver can check statements, but not run them."""
        view = self.engine.scratch(purpose)
        self.engine.run(sql("spark/stand_in", view=view, nulls=transit.nulls(columns)))
        self._stand_ins.append(view)
        return view

    def _arrived(self, letters: list[Letter]) -> Table:
        with parcels.unpacked(self.engine, [parcel for _, parcel in letters]) as rows:
            return self.engine.make("gathered", rows)

    def _put(self, table: Sql, cut: Cut, written: dict[int, Written]) -> Table:
        files = [written[shard].files for shard in range(cut.shards)]
        self._shelf.put(table, sharded := ShardedTable(written[0].columns, cut, files))
        made = _Elsewhere(table)
        made.size = sharded.rows
        return made

    def _relist(self, table: Sql, files: dict[int, list[File]]) -> None:
        old = self._shelf.tables[table]
        self._shelf.put(table, replace(old, files=[files[s] for s in range(old.cut.shards)]))

    def _shuffle(self, plan: Plan, by: Sql, cut: Cut) -> list[list[File]]:
        share = partial(actions.share, by, cut.shards)
        receive = partial(actions.receive_shard, self._jobs.setup())
        files = dict(self._jobs.run(plan, share, (cut.shards, receive)) if plan.lines else ())
        return [files.get(shard, []) for shard in range(cut.shards)]

    def _cut_for(self, lines: int, tid_type: str, stored: ShardedTable | None) -> Cut:
        """That of the `stored` table, unless it is outgrown or its keys now hash otherwise."""
        shards = sizes.shards(max(lines, stored.lines if stored else 0), self._jobs.cluster.cores)
        hashed = f"{tid_type} in DuckDB {duckdb.__version__}"
        if stored and stored.cut.hashed == hashed and shards < 2 * stored.cut.shards:
            return stored.cut
        return Cut(uuid4().hex, shards, hashed)

    def _deal_again(self, table: Sql, cut: Cut, key: Sql, tid_type: str) -> None:
        """Baskets without a tid, as the open partition's are, may lie in any shard."""
        columns, rows, by = self.columns(table), table, Sql("hash(items)")
        if "tid" in columns:
            columns, by = {**columns, "tid": tid_type}, Sql(f"hash({key})")
            rows = rows_of(table, columns=f"* REPLACE (tid::{tid_type} AS tid)")
        plan = self._jobs.plan(rows_of(rows))
        assert plan
        self._shelf.put(table, ShardedTable(columns, cut, self._shuffle(plan, by, cut)))
