"""Relations that only tasks can read, each task its own part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.shards import done
from incdb.engine.sql import TRUE, Sql, name, rows_of
from incdb.sources.files import scan
from incdb.sources.files.scan import DataFile, Schema
from incdb.sources.types import element_of
from incdb.spark.cluster import TaskInput
from incdb.spark.packing import Packed
from incdb.spark.storage import Storage

LINES_PER_LIST = 10
"""A guess, by which only the sizes of shards and tasks go."""


def lines_per_row(columns: Mapping[str, str]) -> int:
    return LINES_PER_LIST if any(map(element_of, columns.values())) else 1


@dataclass(frozen=True)
class ShardFile:
    path: str
    """From the storage folder."""
    rows: int
    bytes: int


@dataclass(frozen=True)
class Partitioning:
    """How rows were dealt. Tables with the same one have a basket in the same shard."""

    id: str
    shards: int
    hashed: str
    """What decides the hash of a key: its type, and DuckDB's version."""


@dataclass(frozen=True)
class ShardedTable:
    """Each shard is a few Parquet files. No file is ever changed, so a change is a new list."""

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

    def read(self, files: Sequence[ShardFile], storage: Storage) -> Sql:
        if not files:
            return rows_of(transit.nulls(self.columns), "false")
        rows = scan.read(f"{storage.address}/{file.path}" for file in files)
        return transit.received(rows, self.columns)


@dataclass(frozen=True)
class Derived:
    """The rows of some work on other relations, which each job does anew."""

    work: Packed

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        return done(self.work.unpack(engine))


@dataclass(frozen=True)
class Split:
    """Whole files, or the `rows` of one from a first up to a last, which is left out."""

    files: tuple[DataFile, ...]
    fetch: scan.Fetch
    rows: tuple[int, int] | None


@dataclass(frozen=True)
class ParquetSource:
    """The user's files. A basket's lines may be in any of the splits."""

    schema: Schema
    splits: list[Split]

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        split, within = self.splits[part], TRUE
        if split.rows:
            within = Sql("file_row_number >= {} AND file_row_number < {}".format(*split.rows))
        return self.schema.select(split.files, split.fetch(engine), within)


@dataclass(frozen=True)
class EmptySource:
    """A source without rows. It is one part, as Spark calls no function where it has no rows."""

    columns: dict[str, str]

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        return rows_of(transit.nulls(self.columns), "false")


@dataclass(frozen=True)
class FrameSource:
    """A Spark DataFrame, whose rows Spark itself hands to the tasks."""

    columns: dict[str, str]

    def part(self, engine: Engine, part: TaskInput, storage: Storage) -> Sql:
        engine.connection.register("incdb_chunk", part.rename_columns(list(self.columns)))
        return transit.received(name("incdb_chunk"), self.columns)


SpreadSource = ParquetSource | FrameSource | EmptySource
Relation = ShardedTable | Derived | SpreadSource
