"""From work on the driver to a Spark job: what it reads, and what must be sent along."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import duckdb

from incdb.engine.settings import PINNED
from incdb.engine.sql import Sql, name, sql
from incdb.errors import UsageError
from incdb.spark import chunks, packing, sizes
from incdb.spark.catalog import ShardCatalog
from incdb.spark.cluster import Cluster, FrameParts, Message, Numbers, Receiver
from incdb.spark.packing import Packed
from incdb.spark.relations import Derived, Partitioning, Relation, ShardedTable, SpreadSource
from incdb.spark.task import Action, Setup, TaskSpec, versions

_WITH_SOURCE = {"default_order": PINNED["default_order"]}
_WITHOUT_SOURCE = PINNED | {"binary_as_string": "false"}
"""Where a job's settings depart from the user's."""


@dataclass(frozen=True)
class Input:
    """A source, as jobs take it."""

    relation: SpreadSource
    parts: Numbers | FrameParts
    lines: int


@dataclass(frozen=True)
class Job:
    """Work that reads either one source, or sharded tables that have one partitioning."""

    work: Packed
    source: tuple[Sql, Input] | None
    tables: dict[Sql, ShardedTable]
    derived: dict[Sql, Derived]

    @property
    def partitioning(self) -> Partitioning:
        (partitioning,) = {table.partitioning for table in self.tables.values()}
        return partitioning

    @property
    def lines(self) -> int:
        return self.source[1].lines if self.source else max(t.lines for t in self.tables.values())

    @property
    def parts(self) -> int:
        """How many times, or about, the work will be done."""
        return self.lines // sizes.LINES_PER_SPLIT if self.source else self.partitioning.shards

    @property
    def relations(self) -> list[tuple[Sql, Relation]]:
        source = [(self.source[0], self.source[1].relation)] if self.source else []
        return [*source, *self.tables.items(), *self.derived.items()]

    def names(self, table: Sql) -> bool:
        return any(
            table in work.sql for work in (self.work, *(d.work for d in self.derived.values()))
        )


class Jobs:
    """The jobs of one transaction."""

    def __init__(self, catalog: ShardCatalog, cluster: Cluster, memory_limit: str | None):
        self.catalog, self.cluster, self._memory_limit = catalog, cluster, memory_limit
        self.engine = catalog.state.engine
        self.sources: dict[Sql, Callable[[], Input]] = {}
        self.derived: dict[Sql, Derived] = {}

    def anew(self) -> "Jobs":
        return Jobs(
            ShardCatalog(self.catalog.state, self.catalog.storage), self.cluster, self._memory_limit
        )

    def job_for(self, work: object) -> Job | None:
        """None if all that the work refers to is on the driver."""
        packed = packing.pack(work)
        text, derived = packed.sql, dict[Sql, Derived]()
        for view, relation in reversed(self.derived.items()):  # each reads only earlier ones
            if view in text:
                text, derived = text + relation.work.sql, {view: relation, **derived}
        source = next(((s, measure()) for s, measure in self.sources.items() if s in text), None)
        tables = {table: sharded for table, sharded in self.catalog.tables.items() if table in text}
        return Job(packed, source, tables, derived) if source or tables else None

    def setup(self, *, reads_source: bool = False) -> Setup:
        catalog = self.catalog
        settings = self.engine.user_settings | (_WITH_SOURCE if reads_source else _WITHOUT_SOURCE)
        catalog.folder.prepare()
        database, folder = catalog.state.database, catalog.folder.name
        return Setup(versions(), database, settings, self._memory_limit, catalog.storage, folder)

    def run(
        self, job: Job, action: Action, then: tuple[int, Receiver] | None = None
    ) -> list[Message]:
        """Do `action` in each part, and `then` receive its messages at so many addresses."""
        for table in job.tables:
            self.catalog.require(table)
        setup = self.setup(reads_source=job.source is not None)
        spec = TaskSpec(setup, job.work, self._sent_along(job), job.relations)
        tasks = partial(sizes.tasks, lines=job.lines, cores=self.cluster.cores)
        parts = job.source[1].parts if job.source else Numbers(job.parts, tasks(job.parts))
        second = then and (tasks(then[0]), then[1])
        try:
            return self.cluster.run(parts, partial(spec.do, action), second)
        except duckdb.CatalogException as error:
            raise UsageError(
                "On Spark, row_filter cannot use the database's tables, types or macros. "
                f"({str(error).splitlines()[0]})"
            ) from error
        except duckdb.Error as error:
            if isinstance(error, duckdb.IOException):
                self.catalog.require_still(job.tables)
            raise type(error)(self.catalog.storage.access.redact(str(error))) from None

    def _sent_along(self, job: Job) -> dict[Sql, list[chunks.ArrowChunk]]:
        own = self.engine.run(sql("spark/task:tables"), {"database": self.catalog.state.database})
        tables = filter(job.names, (name(*parts) for parts in own))
        return {table: chunks.pack(self.engine, table) for table in tables}
