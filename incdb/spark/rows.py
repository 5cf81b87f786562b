"""A source while it is open for tasks to read. The driver learns only its columns and its size."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import ClassVar

import pyarrow
from pyspark.sql import DataFrame

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, sql
from incdb.errors import SourceError
from incdb.sources import files
from incdb.sources.location import Location
from incdb.sources.needs import Needs
from incdb.sources.rows import FILE, Rows, parquet, patterns
from incdb.spark import sizes
from incdb.spark.calls import awaited, told
from incdb.spark.cluster import Chunks, Cluster, Numbers
from incdb.spark.jobs import Input
from incdb.spark.relations import LINES_PER_LIST, FrameSource, ParquetSource, Split, lines_per_row
from incdb.spark.shards import SparkShards


class _SpreadRows(Rows, ABC):
    is_spread: ClassVar[bool] = True

    def __init__(self, location: Location, engine: Engine, needs: Needs):
        assert isinstance(engine.shards, SparkShards)
        super().__init__(location, lambda _: self._all(), engine, engine, location.stamps())
        self._shards, self._needs = engine.shards, needs

    @abstractmethod
    def _all(self) -> Sql: ...

    def _lines_per_row(self, columns: dict[str, str]) -> int:
        return LINES_PER_LIST if self._needs.in_columns else lines_per_row(columns)


class FrameRows(_SpreadRows):
    """Only the needed columns leave Java. They go under numbers, as a dot in a name would fail."""

    def __init__(self, location: Location, engine: Engine, needs: Needs, frame: DataFrame):
        super().__init__(location, engine, needs)
        with self._told():
            names = frame.columns
        untyped = self._columns_of(pyarrow.table([pyarrow.array([], "string")] * len(names), names))
        numbered = {column: f"c{place}" for place, column in enumerate(untyped)}
        needed = list(filter(needs.is_read, untyped))
        with self._told():
            self._frame = frame.toDF(*numbered.values()).select([numbered[c] for c in needed])
            no_rows = self._frame.limit(0).toArrow().rename_columns(needed)
        self._needed = self._columns_of(no_rows) if needed else {}
        self.columns = untyped | self._needed

    def _all(self) -> Sql:
        return self._shards.add_source(self.columns, self._input)

    def _input(self) -> Input:
        per_row = self._lines_per_row(self._needed)
        with self._told():
            rows = awaited(self._frame.sparkSession, self._frame.count)
        chunks = Chunks(self._frame, sizes.LINES_PER_SPLIT // per_row)
        return Input(FrameSource(self._needed), chunks, rows * per_row)

    def _columns_of(self, table: pyarrow.Table) -> dict[str, str]:
        with self.engine.registered(table) as rows:
            return self.engine.columns(rows)

    def _told(self) -> AbstractContextManager[None]:
        return told(SourceError, f"Cannot read {self.location.label}")


class ParquetRows(_SpreadRows):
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
        """A split's files have the same types, or values would be cast twice."""
        needed = {c: kind for c, kind in self.columns.items() if self._needs.is_read(c)}
        footers = self.engine.run(sql("spark/file_rows", paths=patterns(paths))) if paths else []
        rows, cores = sum(count for _, count, _ in footers), self._cluster.cores
        lines = rows * self._lines_per_row(needed)
        size = ceil(rows / sizes.splits(lines, cores))
        can_part = "file_row_number" not in map(str.lower, self.columns)
        splits = [
            split
            for _, alike in groupby(footers, itemgetter(2))
            for split in _splits(map(itemgetter(0, 1), alike), size, can_part=can_part)
        ]
        folders = {frozenset(files.partitions(path)) for path in self._paths}
        is_hive = len(folders) == 1 and frozenset() not in folders
        parts = Numbers(len(splits), sizes.tasks(len(splits), lines, cores))
        return Input(ParquetSource(needed, splits, is_hive), parts, lines)


def _splits(rows: Iterable[tuple[str, int]], size: int, *, can_part: bool) -> Iterator[Split]:
    """Put small files together and part large ones, into splits of up to `size` rows."""
    together, held = list[str](), 0
    for path, count in rows:
        if count > size and can_part:
            parts = ceil(count / size)
            step = ceil(count / parts)
            yield from (Split((path,), (first, first + step)) for first in range(0, count, step))
            continue
        if together and held + count > size:
            yield Split(tuple(together))
            together, held = [], 0
        together.append(path)
        held += count
    if together:
        yield Split(tuple(together))
