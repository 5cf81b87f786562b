"""An open source whose rows are read by tasks. The driver learns only its columns and size."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from math import ceil

import pyarrow
from pyspark.sql import DataFrame

from incdb.engine.sql import Sql
from incdb.errors import SourceError
from incdb.sources.kind import Request
from incdb.sources.rows import FILE, Rows
from incdb.sources.scan import ScanRows, Schema
from incdb.spark import sizes
from incdb.spark.calls import run_cancellable, spark_errors
from incdb.spark.cluster import FrameParts, NumberedParts, SparkCluster
from incdb.spark.jobs import SourceInput
from incdb.spark.relations import LINES_PER_LIST, FrameSource, ParquetSource, Split, lines_per_row
from incdb.spark.shards import SparkShards


class _SpreadRows(Rows):
    is_spread = True

    def __init__(self, request: Request):
        assert isinstance(request.engine.shards, SparkShards)
        super().__init__(request.location, request.engine, request.engine)
        self._shards, self._needs = request.engine.shards, request.needs

    def _lines_per_row(self, columns: dict[str, str]) -> int:
        """An estimate of the number of items in a row, which is used to size the tasks."""
        return LINES_PER_LIST if self._needs.in_columns else lines_per_row(columns)


class FrameRows(_SpreadRows):
    """The rows of a Spark DataFrame.

    Only the needed columns are sent from the JVM to Python. They are renamed to c0, c1 and so on,
    because Spark would misread a name that contains a dot.
    """

    def __init__(self, request: Request, frame: DataFrame):
        super().__init__(request)
        with self._read_errors():
            names = frame.columns
        untyped = self._columns_of(pyarrow.table([pyarrow.array([], "string")] * len(names), names))
        numbered = {column: f"c{position}" for position, column in enumerate(untyped)}
        needed = list(filter(request.needs.is_read, untyped))
        with self._read_errors():
            self._frame = frame.toDF(*numbered.values()).select([numbered[c] for c in needed])
            no_rows = self._frame.limit(0).toArrow().rename_columns(needed)
        self._needed = self._columns_of(no_rows) if needed else {}
        self.columns = untyped | self._needed

    @cached_property
    def relation(self) -> Sql:
        return self._shards.add_source(self.columns, self._input)

    def sample(self, size: int) -> Sql:
        with self._read_errors():
            first = run_cancellable(self._frame.sparkSession, self._frame.limit(size).toArrow)
        with self.engine.registered(first.rename_columns(list(self._needed))) as rows:
            return self.engine.held("sample", rows)

    def _input(self) -> SourceInput:
        per_row = self._lines_per_row(self._needed)
        with self._read_errors():
            rows = run_cancellable(self._frame.sparkSession, self._frame.count)
        parts = FrameParts(self._frame, sizes.LINES_PER_SPLIT // per_row)
        return SourceInput(FrameSource(self._needed), parts, rows * per_row)

    def _columns_of(self, table: pyarrow.Table) -> dict[str, str]:
        with self.engine.registered(table) as rows:
            return self.engine.columns(rows)

    def _read_errors(self) -> AbstractContextManager[None]:
        return spark_errors(SourceError, f"Cannot read {self.location.label}")


class ParquetRows(_SpreadRows):
    def __init__(self, request: Request, rows: ScanRows, cluster: SparkCluster):
        super().__init__(request)
        self._rows, self._cluster = rows, cluster
        self.files, self.notes = rows.files, rows.notes

    @cached_property
    def relation(self) -> Sql:
        return self.of_files(list(self.files or ()))

    @cached_property
    def columns(self) -> dict[str, str]:
        return self._rows.columns

    @property
    def memo(self) -> str:
        return self._rows.memo

    def require_in_each_file(self, columns: Collection[str]) -> None:
        self._rows.require_in_each_file(columns)

    def of_files(self, paths: list[str]) -> Sql:
        columns = {**self._rows.schema.columns, FILE: "VARCHAR"}
        return self._shards.add_source(columns, lambda: self._input(paths))

    def sample(self, size: int) -> Sql:
        return self._rows.sample(size)

    def _input(self, paths: list[str]) -> SourceInput:
        schema, cores = self._rows.schema, self._cluster.cores
        needed = {c: kind for c, kind in schema.columns.items() if self._needs.is_read(c)}
        counts = self._rows.row_counts(paths)
        rows = sum(counts.values())
        lines = rows * self._lines_per_row(needed)
        size = ceil(rows / sizes.splits(lines, cores))
        splits = [
            Split(tuple(map(self._rows.data_file, group)), self._rows.fetch(group), within)
            for group, within in _splits(counts, size, can_split_files=self._rows.has_row_numbers)
        ]
        parts = NumberedParts(len(splits), sizes.tasks(len(splits), lines, cores))
        return SourceInput(ParquetSource(Schema(needed, schema.mixed), splits), parts, lines)


def _splits(
    counts: dict[str, int], size: int, *, can_split_files: bool
) -> Iterator[tuple[list[str], range | None]]:
    """Group small files and divide large ones, into splits of up to `size` rows."""
    group, group_rows = list[str](), 0
    for path, count in counts.items():
        if count > size and can_split_files:
            step = ceil(count / ceil(count / size))
            yield from (([path], range(first, first + step)) for first in range(0, count, step))
            continue
        if group and group_rows + count > size:
            yield group, None
            group, group_rows = [], 0
        group.append(path)
        group_rows += count
    if group:
        yield group, None
