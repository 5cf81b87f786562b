"""What runs in an executor: a DuckDB with copies of the driver's tables and one part's rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import duckdb
from pyspark import TaskContext

from incdb.engine import transit
from incdb.engine.engine import Engine, is_scratch
from incdb.engine.opening import Resources
from incdb.engine.shards import evaluate
from incdb.engine.sql import Sql, as_select, literal, name, sql
from incdb.errors import ClusterError
from incdb.spark import chunks
from incdb.spark.chunks import ArrowChunk
from incdb.spark.cluster import Addressed, TaskInput
from incdb.spark.relations import Relation, ShardFile
from incdb.spark.storage import Storage
from incdb.spark.work import PickledWork

SUFFIX = ".shard"
"""Shards do not end in .parquet, so that a source's folder or glob never matches them."""


def versions() -> str:
    return f"incdb {version('incdb')} and DuckDB {duckdb.__version__}"


@dataclass(frozen=True)
class TaskSetup:
    """The configuration that the driver sends to every task of a stage."""

    versions: str
    database: str
    settings: dict[str, str]
    memory_limit: str | None
    storage: Storage
    folder: str
    """The folder in `storage` for new files."""

    @contextmanager
    def engine(self) -> Iterator[Engine]:
        self._check()
        context = TaskContext.get()
        threads = max(1, int(context.cpus())) if context else 1
        with (
            TemporaryDirectory(prefix="incdb-") as spill,
            duckdb.connect(config={"threads": threads}) as connection,
        ):
            engine = Engine(connection, prefix="incdb_task")
            Resources(memory_limit=self.memory_limit, temp_directory=spill).apply(engine)
            engine.adopt_settings({**self.settings, "preserve_insertion_order": "false"})
            engine.run(sql("spark/task:schema", database=name(self.database)))
            self.storage.attach(engine)
            yield engine

    def write(self, engine: Engine, rows: Sql) -> list[ShardFile]:
        """Write the rows to one new file, and return it in a list that is empty without rows.

        Each attempt at a task writes its own file. Only the accepted attempt's file gets listed.
        """
        relative = f"{self.folder}/{uuid4().hex}{SUFFIX}"
        path, sent = f"{self.storage.address}/{relative}", transit.sent(rows, engine.columns(rows))
        size = engine.value(
            f"COPY ({sent}) TO {literal(path)} (FORMAT parquet, USE_TMP_FILE false)"
        )
        if not size:
            self.storage.remove([relative])
            return []
        return [ShardFile(relative, size, self.storage.finish(relative))]

    def _check(self) -> None:
        """Check that the executor shares the driver's storage and versions.

        Shards and fingerprints depend on DuckDB's hash function, which may change between versions.
        """
        if versions() != self.versions:
            raise ClusterError(
                f"The driver has {self.versions}, but an executor has {versions()}. "
                "Install the same on all."
            )
        if not self.storage.has(self.folder):
            raise ClusterError(
                f"An executor does not see what the driver put in {self.storage.address}. "
                "storage must be a place that they all share."
            )


@dataclass(frozen=True)
class Task:
    engine: Engine
    setup: TaskSetup
    part: TaskInput
    work: Any

    def rows(self) -> Sql:
        return evaluate(self.work)

    def write(self, rows: Sql) -> list[ShardFile]:
        return self.setup.write(self.engine, rows)


Action = Callable[[Task], Iterable[Addressed]]


@dataclass(frozen=True)
class TaskSpec:
    """A task's work, with the tables and relations that it reads."""

    setup: TaskSetup
    work: PickledWork
    tables: dict[Sql, list[ArrowChunk]]
    relations: Sequence[tuple[Sql, Relation]]
    """In dependency order."""

    def run(self, action: Action, part: TaskInput) -> Iterator[Addressed]:
        with self.setup.engine() as engine:
            for table, packed in self.tables.items():
                with chunks.unpacked(engine, packed) as rows:
                    engine.create(table, rows)
            for view, relation in self.relations:
                own = as_select(relation.part(engine, part, self.setup.storage))
                kind = "TEMP VIEW" if is_scratch(view) else "VIEW"
                engine.run(f"CREATE {kind} {view} AS {own}")
            yield from action(Task(engine, self.setup, part, self.work.load(engine)))
