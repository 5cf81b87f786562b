"""Turns work into a Spark job, with the relations that it reads and the tables that it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import duckdb

from incdb.engine.settings import PINNED
from incdb.engine.sql import Sql, name, sql
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.spark import chunks, sizes
from incdb.spark.catalog import ShardCatalog
from incdb.spark.cluster import Addressed, FrameParts, NumberedParts, Receiver, SparkCluster
from incdb.spark.relations import Derived, Partitioning, Relation, ShardedTable, SpreadSource
from incdb.spark.task import Action, TaskSetup, TaskSpec, versions
from incdb.spark.work import PickledWork

_WITH_SOURCE = {"default_order": PINNED["default_order"]}
_WITHOUT_SOURCE = PINNED | {"binary_as_string": "false"}
"""The settings in which a task overrides the user's."""


@dataclass(frozen=True)
class SourceInput:
    """A source, divided into the parts that tasks read."""

    relation: SpreadSource
    parts: NumberedParts | FrameParts
    lines: int


@dataclass(frozen=True)
class Job:
    """Work that reads either one source, or sharded tables that have one partitioning."""

    work: PickledWork
    source: tuple[Sql, SourceInput] | None
    tables: dict[Sql, ShardedTable]
    derived: dict[Sql, Derived]
    reads: set[Sql]
    """Every table that the work reads, directly or through the derived relations."""

    @property
    def partitioning(self) -> Partitioning:
        (partitioning,) = {table.partitioning for table in self.tables.values()}
        return partitioning

    @property
    def lines(self) -> int:
        return self.source[1].lines if self.source else max(t.lines for t in self.tables.values())

    @property
    def parts(self) -> int:
        """The number of parts that the work runs on. For a source it is an estimate."""
        return self.lines // sizes.LINES_PER_SPLIT if self.source else self.partitioning.shards

    @property
    def relations(self) -> list[tuple[Sql, Relation]]:
        source = [(self.source[0], self.source[1].relation)] if self.source else []
        return [*source, *self.tables.items(), *self.derived.items()]


class Jobs:
    """The jobs of one transaction."""

    def __init__(self, catalog: ShardCatalog, cluster: SparkCluster, memory_limit: str | None):
        self.catalog, self.cluster, self._memory_limit = catalog, cluster, memory_limit
        self.engine = catalog.state.engine
        self.sources: dict[Sql, Callable[[], SourceInput]] = {}
        self.derived: dict[Sql, Derived] = {}

    def for_next_transaction(self) -> "Jobs":
        return Jobs(
            ShardCatalog(self.catalog.state, self.catalog.storage), self.cluster, self._memory_limit
        )

    def job_for(self, work: object) -> Job | None:
        """The job for some work, or None if the work reads only the driver's tables."""
        pickled = PickledWork.of(work)
        reads, derived = set(pickled.tables), dict[Sql, Derived]()
        for view, relation in reversed(self.derived.items()):  # each reads only earlier ones
            if view in reads:
                reads |= relation.work.tables
                derived = {view: relation, **derived}
        source = next(((s, measure()) for s, measure in self.sources.items() if s in reads), None)
        tables = {table: rows for table, rows in self.catalog.tables.items() if table in reads}
        return Job(pickled, source, tables, derived, reads) if source or tables else None

    def setup(self, *, reads_source: bool = False) -> TaskSetup:
        catalog = self.catalog
        settings = self.engine.user_settings | (_WITH_SOURCE if reads_source else _WITHOUT_SOURCE)
        catalog.folder.prepare()
        database, folder = catalog.state.database, catalog.folder.name
        return TaskSetup(
            versions(), database, settings, self._memory_limit, catalog.storage, folder
        )

    def run(
        self, job: Job, action: Action, then: tuple[int, Receiver] | None = None
    ) -> list[Addressed]:
        """Run `action` on each part. `then` is a second stage, as in `SparkCluster.run`."""
        for table in job.tables:
            self.catalog.require(table)
        setup = self.setup(reads_source=job.source is not None)
        spec = TaskSpec(setup, job.work, self._driver_tables(job), job.relations)
        tasks = partial(sizes.tasks, lines=job.lines, cores=self.cluster.cores)
        parts = job.source[1].parts if job.source else NumberedParts(job.parts, tasks(job.parts))
        second = then and (tasks(then[0]), then[1])
        try:
            return self.cluster.run(parts, partial(spec.run, action), second)
        except duckdb.CatalogException as error:
            raise UsageError(
                Message(
                    "On Spark, {row_filter} cannot use the database's tables, types or "
                    "macros. ({})",
                    str(error).splitlines()[0],
                )
            ) from error
        except duckdb.Error as error:
            if isinstance(error, duckdb.IOException):
                self.catalog.require_files(job.tables)
            raise type(error)(self.catalog.storage.access.redact(str(error))) from None

    def _driver_tables(self, job: Job) -> dict[Sql, list[chunks.ArrowChunk]]:
        """The driver's own tables that the job reads. Each task gets a copy."""
        own = self.engine.run(sql("spark/task:tables"), {"database": self.catalog.state.database})
        tables = job.reads.intersection(name(*parts) for parts in own)
        return {table: chunks.pack(self.engine, table) for table in tables}
