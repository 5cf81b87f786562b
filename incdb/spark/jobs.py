"""From work on the driver to a Spark job: what it reads, and what must be sent along."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import duckdb

from incdb.engine.settings import PINNED
from incdb.engine.sql import Sql, name, sql
from incdb.errors import UsageError
from incdb.spark import packing, parcels, sizes
from incdb.spark.cluster import Chunks, Cluster, Letter, Numbers, Receiver
from incdb.spark.packing import Packed
from incdb.spark.relations import Cut, Derived, Relation, ShardedTable, Source
from incdb.spark.shelf import Shelf
from incdb.spark.task import Action, Job, Setup, versions

_WITH_SOURCE = {"default_order": PINNED["default_order"]}
_WITHOUT_SOURCE = PINNED | {"binary_as_string": "false"}
"""Where a job's settings depart from the user's."""


@dataclass(frozen=True)
class Input:
    """A source, as jobs take it."""

    relation: Source
    parts: Numbers | Chunks
    lines: int


@dataclass(frozen=True)
class Plan:
    """Work that reads either one source, or sharded tables that have one cut."""

    work: Packed
    source: tuple[Sql, Input] | None
    tables: dict[Sql, ShardedTable]
    derived: dict[Sql, Derived]

    @property
    def cut(self) -> Cut:
        (cut,) = {table.cut for table in self.tables.values()}
        return cut

    @property
    def lines(self) -> int:
        return self.source[1].lines if self.source else max(t.lines for t in self.tables.values())

    @property
    def parts(self) -> int:
        """How many times, or about, the work will be done."""
        return self.lines // sizes.LINES_PER_SPLIT if self.source else self.cut.shards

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

    def __init__(self, shelf: Shelf, cluster: Cluster, memory_limit: str | None):
        self.shelf, self.cluster, self._memory_limit = shelf, cluster, memory_limit
        self.engine = shelf.state.engine
        self.sources: dict[Sql, Callable[[], Input]] = {}
        self.derived: dict[Sql, Derived] = {}

    def anew(self) -> "Jobs":
        return Jobs(Shelf(self.shelf.state, self.shelf.storage), self.cluster, self._memory_limit)

    def plan(self, work: object) -> Plan | None:
        """None if all that the work refers to is on the driver."""
        packed = packing.pack(work)
        text, derived = packed.sql, dict[Sql, Derived]()
        for view, relation in reversed(self.derived.items()):  # each reads only earlier ones
            if view in text:
                text, derived = text + relation.work.sql, {view: relation, **derived}
        source = next(((s, measure()) for s, measure in self.sources.items() if s in text), None)
        tables = {table: sharded for table, sharded in self.shelf.tables.items() if table in text}
        return Plan(packed, source, tables, derived) if source or tables else None

    def setup(self, *, reads_source: bool = False) -> Setup:
        shelf = self.shelf
        settings = self.engine.user_settings | (_WITH_SOURCE if reads_source else _WITHOUT_SOURCE)
        shelf.folder.prepare()
        database, folder = shelf.state.database, shelf.folder.name
        return Setup(versions(), database, settings, self._memory_limit, shelf.storage, folder)

    def run(
        self, plan: Plan, action: Action, then: tuple[int, Receiver] | None = None
    ) -> list[Letter]:
        """Do `action` in each part, and `then` receive its letters at so many addresses."""
        for table in plan.tables:
            self.shelf.require(table)
        setup = self.setup(reads_source=plan.source is not None)
        job = Job(setup, plan.work, self._sent_along(plan), plan.relations)
        tasks = partial(sizes.tasks, lines=plan.lines, cores=self.cluster.cores)
        parts = plan.source[1].parts if plan.source else Numbers(plan.parts, tasks(plan.parts))
        second = then and (tasks(then[0]), then[1])
        try:
            return self.cluster.run(parts, partial(job.do, action), second)
        except duckdb.CatalogException as error:
            raise UsageError(
                "On Spark, row_filter cannot use the database's tables, types or macros. "
                f"({str(error).splitlines()[0]})"
            ) from error
        except duckdb.Error as error:
            if isinstance(error, duckdb.IOException):
                self.shelf.require_still(plan.tables)
            raise type(error)(self.shelf.storage.access.hidden(str(error))) from None

    def _sent_along(self, plan: Plan) -> dict[Sql, list[parcels.Parcel]]:
        own = self.engine.run(sql("spark/own_tables"), {"database": self.shelf.state.database})
        tables = filter(plan.names, (name(*parts) for parts in own))
        return {table: parcels.pack(self.engine, table) for table in tables}
