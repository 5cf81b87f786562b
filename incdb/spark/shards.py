"""Implements `incdb.engine.shards` on Spark. Work that reads no shards runs on the driver."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from math import isqrt
from uuid import uuid4

import duckdb

from incdb.engine import transit
from incdb.engine.engine import Table, is_scratch
from incdb.engine.shards import Shards, Work
from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.spark import actions, chunks, sizes
from incdb.spark.actions import WrittenShard
from incdb.spark.catalog import ShardCatalog
from incdb.spark.cluster import Addressed, NumberedParts, SparkCluster
from incdb.spark.jobs import Job, Jobs, SourceInput
from incdb.spark.relations import Derived, EmptySource, Partitioning, ShardedTable, ShardFile

_MAX_SHARDS_SUMMED_ON_DRIVER = 8
"""With more shards than this, or with a filter on the totals, tasks add up the counts."""


class _ShardedName(Table):
    """The name of a sharded table.

    It is pickled as a plain `Sql`, because in a task it names a view, which has no row ids and
    holds only one shard's rows.
    """

    def __reduce__(self) -> tuple[type[Sql], tuple[str]]:
        return Sql, (str.__str__(self),)


class SparkShards(Shards):
    def __init__(self, catalog: ShardCatalog, cluster: SparkCluster, memory_limit: str | None):
        super().__init__(catalog.state.engine)
        self._begin(Jobs(catalog, cluster, memory_limit))

    def _begin(self, jobs: Jobs) -> None:
        self._jobs, self._catalog = jobs, jobs.catalog
        self._shuffled: dict[tuple[Sql, Sql], Sql] = {}
        self._placeholders: list[Sql] = []

    def add_source(self, columns: dict[str, str], measure: Callable[[], SourceInput]) -> Sql:
        """Register a source and return its name. `measure` is called only if a job reads it."""
        table = self._placeholder("source", columns)
        no_rows = SourceInput(EmptySource(columns), NumberedParts(1, 1), 0)
        self._jobs.sources[table] = cache(lambda: found if (found := measure()).lines else no_rows)
        return table

    def holds(self, relation: Sql) -> bool:
        return self._jobs.job_for(relation) is not None

    def count(self, relation: Sql) -> int:
        job = self._jobs.job_for(relation)
        return job.partitioning.shards if job else 1

    def is_lost(self, table: Sql) -> bool:
        return self._catalog.is_lost(table)

    def require(self, table: Sql) -> None:
        self._catalog.require(table)

    def columns(self, table: Sql) -> dict[str, str]:
        sharded = self._catalog.tables.get(table)
        return sharded.columns if sharded else super().columns(table)

    def gather(self, work: Work) -> Sql:
        if not (job := self._jobs.job_for(work)):
            return super().gather(work)
        return self._collect(self._jobs.run(job, actions.send))

    def total(self, work: Work, of: tuple[str, ...] = ("n",), where: str = TRUE) -> Sql:
        if not (job := self._jobs.job_for(work)):
            return super().total(work, of, where)
        if job.parts <= _MAX_SHARDS_SUMMED_ON_DRIVER and where == TRUE:
            counts = self._collect(self._jobs.run(job, actions.send))
            return self.engine.make("total", actions.summed(counts, of, where))
        count = max(1, isqrt(job.parts), min(job.parts, self._jobs.cluster.cores))
        receive = partial(actions.receive_sums, self._jobs.setup(), of, where)
        messages = self._jobs.run(
            job, partial(actions.distribute_counts, of, count), (count, receive)
        )
        return self._collect(messages)

    def repartition(self, rows: Sql, key: Sql, beside: Sql | None = None) -> Sql:
        """Shard `rows` by a hash of `key`, with the same partitioning as the table `beside`.

        If `beside` needs a new partitioning, the tables that share its old one are moved too.
        Lines with a NULL key are hashed by item, so that they cannot overload one shard.
        """
        if (rows, key) in self._shuffled and beside is None:
            return self._shuffled[rows, key]
        if not (job := self._jobs.job_for(rows)):
            return rows
        columns = self.engine.columns(rows)
        stored = self._catalog.tables.get(beside) if beside else None
        partitioning = self._partitioning_for(job.lines, columns["tid"], stored)
        if stored and stored.partitioning != partitioning:
            for other, sharded in list(self._catalog.tables.items()):
                is_affected = is_scratch(other) or not is_scratch(beside or "")
                if is_affected and sharded.partitioning == stored.partitioning:
                    self._change_partitioning(other, partitioning, key, columns["tid"])
        table = self._shuffled[rows, key] = self._placeholder("lines", columns)
        by = Sql(f"if({key} IS NULL, hash(item), hash({key}))")
        self._catalog.put(
            table, ShardedTable(columns, partitioning, self._shuffle(job, by, partitioning))
        )
        return table

    def derive(self, work: Work) -> Sql:
        if not (job := self._jobs.job_for(work)):
            return super().derive(work)
        view = self.engine.scratch("derived")
        self._jobs.derived[view] = Derived(job.work)
        return view

    def make(self, purpose: str, work: Work) -> Table:
        if not (job := self._jobs.job_for(work)):
            return super().make(purpose, work)
        written = dict(self._jobs.run(job, actions.write))
        return self._register(self.engine.scratch(purpose), job.partitioning, written)

    def create(self, table: Sql, work: Work) -> None:
        if job := self._jobs.job_for(work):
            self._register(table, job.partitioning, dict(self._jobs.run(job, actions.write)))
        else:
            super().create(table, work)

    def clear(self, table: Sql, columns: Sql, beside: Sql) -> None:
        if job := self._jobs.job_for(beside):
            no_files: list[list[ShardFile]] = [[] for _ in range(job.partitioning.shards)]
            self._catalog.put(
                table, ShardedTable(self.engine.columns(columns), job.partitioning, no_files)
            )
        else:
            super().clear(table, columns, beside)

    def extend(self, table: Sql, insert: Callable[[], object]) -> None:
        if not (job := self._jobs.job_for(insert)):
            return super().extend(table, insert)
        action = partial(actions.extend, table, self._catalog.tables[table])
        return self._replace_files(table, dict(self._jobs.run(job, action)))

    def revise(self, table: Sql, update: Callable[[], Table]) -> Table:
        if not (job := self._jobs.job_for(update)):
            return super().revise(table, update)
        messages = self._jobs.run(job, partial(actions.revise, table, self._catalog.tables[table]))
        self._replace_files(table, {shard: files for shard, (files, _) in messages})
        written = {shard: changes for shard, (_, changes) in messages}
        return self._register(self.engine.scratch("revised"), job.partitioning, written)

    def delete(self, table: Sql, where: str) -> None:
        if not (job := self._jobs.job_for(table)):
            return super().delete(table, where)
        action = partial(actions.delete, self._catalog.tables[table], where)
        return self._replace_files(table, dict(self._jobs.run(job, action)))

    def drop(self, *tables: Sql) -> None:
        super().drop(*(table for table in tables if not self._catalog.tables.pop(table, None)))

    def set_up(self) -> None:
        self._catalog.set_up()

    def claim(self) -> None:
        self._catalog.claim()

    def prepare_commit(self) -> None:
        for view in self._placeholders:
            self.engine.run(f"DROP VIEW {view}")
        self._catalog.save()

    def release(self, *, is_committed: bool) -> None:
        catalog = self._catalog
        self._begin(self._jobs.for_next_transaction())
        catalog.folder.clean(is_committed=is_committed)

    def _placeholder(self, purpose: str, columns: dict[str, str]) -> Sql:
        """An empty view against which the driver can bind statements. Reading it is an error."""
        view = self.engine.scratch(purpose)
        failing = rows_of(transit.nulls(columns), "error('These rows lie on the cluster.')")
        self.engine.run(f"CREATE TEMP VIEW {view} AS {failing}")
        self._placeholders.append(view)
        return view

    def _collect(self, messages: list[Addressed]) -> Table:
        with chunks.unpacked(self.engine, [chunk for _, chunk in messages]) as rows:
            return self.engine.make("gathered", rows)

    def _register(
        self, table: Sql, partitioning: Partitioning, written: dict[int, WrittenShard]
    ) -> Table:
        files = [written[shard].files for shard in range(partitioning.shards)]
        self._catalog.put(table, sharded := ShardedTable(written[0].columns, partitioning, files))
        made = _ShardedName(table)
        made.size = sharded.rows
        return made

    def _replace_files(self, table: Sql, files: dict[int, list[ShardFile]]) -> None:
        old = self._catalog.tables[table]
        self._catalog.put(
            table, replace(old, files=[files[s] for s in range(old.partitioning.shards)])
        )

    def _shuffle(self, job: Job, by: Sql, partitioning: Partitioning) -> list[list[ShardFile]]:
        distribute = partial(actions.distribute, by, partitioning.shards)
        receive = partial(actions.receive_shard, self._jobs.setup())
        files = dict(
            self._jobs.run(job, distribute, (partitioning.shards, receive)) if job.lines else ()
        )
        return [files.get(shard, []) for shard in range(partitioning.shards)]

    def _partitioning_for(
        self, lines: int, tid_type: str, stored: ShardedTable | None
    ) -> Partitioning:
        """Keep the partitioning of `stored`, unless it has too few shards or the hash differs."""
        shards = sizes.shards(max(lines, stored.lines if stored else 0), self._jobs.cluster.cores)
        hashed = f"{tid_type} in DuckDB {duckdb.__version__}"
        if (
            stored
            and stored.partitioning.hashed == hashed
            and shards < 2 * stored.partitioning.shards
        ):
            return stored.partitioning
        return Partitioning(uuid4().hex, shards, hashed)

    def _change_partitioning(
        self, table: Sql, partitioning: Partitioning, key: Sql, tid_type: str
    ) -> None:
        """Move a table to a new partitioning. Baskets without a tid may go to any shard."""
        columns, rows, by = self.columns(table), table, Sql("hash(items)")
        if "tid" in columns:
            columns, by = {**columns, "tid": tid_type}, Sql(f"hash({key})")
            rows = rows_of(table, columns=f"* REPLACE (tid::{tid_type} AS tid)")
        job = self._jobs.job_for(rows)
        assert job
        self._catalog.put(
            table, ShardedTable(columns, partitioning, self._shuffle(job, by, partitioning))
        )
