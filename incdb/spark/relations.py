"""Relations that are spread over the cluster. Each task reads its own part of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.shards import evaluate
from incdb.engine.sql import Sql, Statement, name
from incdb.sources import scan
from incdb.sources.scan import DataFile, Schema
from incdb.sources.types import element_of
from incdb.spark.cluster import TaskInput
from incdb.spark.storage import Storage
from incdb.spark.work import PickledWork

LINES_PER_LIST = 10
"""The assumed length of a list of items. It affects only the sizes of shards and tasks."""


def lines_per_row(columns: Mapping[str, str]) -> int:
    return LINES_PER_LIST if any(map(element_of, columns.values())) else 1


@dataclass(frozen=True)
class ShardFile:
    path: str
    """Relative to the storage folder."""
    rows: int
    bytes: int


@dataclass(frozen=True)
class Partitioning:
    """How rows are assigned to shards. Tables with equal partitionings can be joined by shard."""

    id: str
    shards: int
    hashed: str
    """The key's type and DuckDB's version, which together determine the key's hash."""


@dataclass(frozen=True)
class ShardedTable:
    """A table whose shards are lists of Parquet files. Files are replaced, but never modified."""

    columns: dict[str, str]
    partitioning: Partitioning
    files: list[list[ShardFile]]

    @property
    def all_files(self) -> list[ShardFile]:
        return [file for files in self.files for file in files]

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.all_files)

    @property
    def lines(self) -> int:
        return self.rows * lines_per_row(self.columns)

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        return self.read(self.files[part], storage)

    def read(self, files: Sequence[ShardFile], storage: Storage) -> Statement:
        if not files:
            return transit.empty(self.columns)
        rows = scan.read(f"{storage.address}/{file.path}" for file in files)
        return transit.received(rows, self.columns)


@dataclass(frozen=True)
class Derived:
    """A relation that is computed from others, again in each job that reads it."""

    work: PickledWork

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        return evaluate(self.work.load(engine))


@dataclass(frozen=True)
class Split:
    """Some whole files, or a range of the `rows` of one file."""

    files: tuple[DataFile, ...]
    fetch: scan.Fetch
    rows: range | None


@dataclass(frozen=True)
class ParquetSource:
    """The user's files. A basket's lines may be in any of the splits."""

    schema: Schema
    splits: list[Split]

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        split = self.splits[part]
        return self.schema.select(split.files, split.fetch(engine), split.rows)


@dataclass(frozen=True)
class EmptySource:
    """A source without rows. It has one part, because Spark runs no task for an empty input."""

    columns: dict[str, str]

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        return transit.empty(self.columns)


@dataclass(frozen=True)
class FrameSource:
    """A Spark DataFrame, whose rows Spark itself hands to the tasks."""

    columns: dict[str, str]

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        engine.connection.register("incdb_chunk", part.rename_columns(list(self.columns)))
        return transit.received(name("incdb_chunk"), self.columns)


SpreadSource = ParquetSource | FrameSource | EmptySource
Relation = ShardedTable | Derived | SpreadSource
