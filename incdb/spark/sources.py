"""Sources that Spark's tasks read: Parquet files, Spark tables and Spark DataFrames."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import pyarrow
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from incdb.errors import MissingError, SourceError
from incdb.sources import files
from incdb.sources.location import Location
from incdb.sources.needs import Needs
from incdb.sources.rows import FILE, Rows, parquet, patterns
from incdb.spark import sizes
from incdb.spark.cluster import Chunks, Cluster, Numbers, told
from incdb.spark.jobs import Input
from incdb.spark.relations import (
    LINES_PER_LIST,
    FrameSource,
    ParquetSource,
    Split,
    lines_per_row,
)
from incdb.spark.shards import SparkShards
from incdb.store.engine import Engine
from incdb.store.sql import Sql, sql


class SparkSources:
    def __init__(self, cluster: Cluster):
        self._cluster, self._session = cluster, cluster.session

    def is_frame(self, source: object) -> bool:
        return isinstance(source, DataFrame)

    def locate(self, text: str) -> Location | None:
        """A table by its full name, since another session may have another current database."""
        with told():
            try:
                table = self._session.catalog.getTable(text)
            except AnalysisException:
                return None
        parts = filter(None, [table.catalog, *(table.namespace or ()), table.name])
        return Location("spark", ".".join(map(_quoted, parts)), f"Spark table {text!r}")

    def table(self, location: Location) -> DataFrame:
        """Spark remembers a table's files, and would miss those that another program has added."""
        with told(MissingError, f"Cannot read {location.label}"):
            self._session.catalog.refreshTable(location.address)
            return self._session.table(location.address)

    def fetch(self, location: Location, frame: object) -> pyarrow.Table:
        """Bring all of a frame to the driver, as item info must be."""
        assert isinstance(frame, DataFrame)
        with told(SourceError, f"Cannot read {location.label}"):
            return frame.toArrow()

    def spread(
        self, location: Location, frame: object, engine: Engine, needs: Needs
    ) -> Rows | None:
        """Open rows for tasks to read. None if only the driver can."""
        if isinstance(frame, DataFrame):
            no_rows = self.fetch(location, frame.limit(0))
            return _FrameRows(location, engine, needs, frame, no_rows)
        if location.kind == "parquet":
            return _ParquetRows(location, engine, needs, self._cluster)
        return None


class _SpreadRows(Rows):
    is_spread: ClassVar[bool] = True

    def __init__(self, location: Location, engine: Engine, needs: Needs):
        assert isinstance(engine.shards, SparkShards)
        super().__init__(location, lambda _: self._all(), engine, engine, location.stamps())
        self._shards, self._needs = engine.shards, needs

    def _all(self) -> Sql:
        raise NotImplementedError

    @property
    def _needed(self) -> dict[str, str]:
        return {c: kind for c, kind in self.columns.items() if self._needs.is_read(c)}

    @property
    def _lines_per_row(self) -> int:
        return LINES_PER_LIST if self._needs.in_columns else lines_per_row(self._needed)


class _FrameRows(_SpreadRows):
    def __init__(
        self, location: Location, engine: Engine, needs: Needs, frame: DataFrame, no_rows: object
    ):
        super().__init__(location, engine, needs)
        self._frame = frame
        with engine.registered(no_rows) as rows:
            self.columns = engine.columns(rows)

    def _all(self) -> Sql:
        return self._shards.add_source(self.columns, self._input)

    def _input(self) -> Input:
        """Columns travel under numbers, since `mapInArrow` takes a dot in a name for a path."""
        numbered = {column: f"c{place}" for place, column in enumerate(self.columns)}
        with told(SourceError, f"Cannot read {self.location.label}"):
            frame = self._frame.toDF(*numbered.values()).select([numbered[c] for c in self._needed])
            lines = frame.count() * self._lines_per_row
        chunks = Chunks(frame, sizes.LINES_PER_SPLIT // self._lines_per_row)
        return Input(FrameSource(self._needed), chunks, lines)


class _ParquetRows(_SpreadRows):
    def __init__(self, location: Location, engine: Engine, needs: Needs, cluster: Cluster):
        super().__init__(location, engine, needs)
        self._cluster, self._paths = cluster, list(self.files or ())

    @cached_property
    def columns(self) -> dict[str, str]:
        columns = self.engine.columns(parquet(self._paths))
        return {column: kind for column, kind in columns.items() if column != FILE}

    def _all(self) -> Sql:
        return self.of_files(self._paths)

    def of_files(self, paths: list[str]) -> Sql:
        columns = {**self.columns, FILE: "VARCHAR"}
        return self._shards.add_source(columns, lambda: self._input(paths))

    def _input(self, paths: list[str]) -> Input:
        counted = sql("spark/file_rows", paths=patterns(paths))
        rows: dict[str, int] = dict(self.engine.run(counted)) if paths else {}
        total, cores = sum(rows.values()), self._cluster.cores
        lines = total * self._lines_per_row
        size = -(-total // sizes.splits(lines, cores))
        can_part = "file_row_number" not in map(str.lower, self.columns)
        splits = list(_splits(rows, size, can_part=can_part))
        folders = {frozenset(files.partitions(path)) for path in self._paths}
        is_hive = len(folders) == 1 and frozenset() not in folders
        parts = Numbers(len(splits), sizes.tasks(len(splits), lines, cores))
        return Input(ParquetSource(self._needed, splits, is_hive), parts, lines)


def _splits(rows: dict[str, int], size: int, *, can_part: bool) -> Iterator[Split]:
    """Put small files together and part large ones, into splits of up to `size` rows."""
    together, held = list[str](), 0
    for path, count in rows.items():
        if count > size and can_part:
            step = -(-count // -(-count // size))
            yield from (Split((path,), (first, first + step)) for first in range(0, count, step))
            continue
        if together and held + count > size:
            yield Split(tuple(together))
            together, held = [], 0
        together.append(path)
        held += count
    if together:
        yield Split(tuple(together))


def _quoted(identifier: str) -> str:
    return "`{}`".format(identifier.replace("`", "``"))
