"""One snapshot of a lake table, as files with stamps.

A data file is not its rows: columns are renamed, partition values lie in the log, and rows are
deleted elsewhere. So a file that is to be read is first copied to a plain Parquet file, with only
its live rows and the columns that are used. Its stamp covers all that decides that copy.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from uuid import uuid4

import pyarrow
from pyarrow import parquet

from incdb.engine.engine import Engine
from incdb.sources.files.access import Access
from incdb.sources.files.filesystem import Stamps, digest, size_of
from incdb.sources.files.scan import DataFile, Fetch, ScanRows, Schema
from incdb.sources.kind import Request

Batches = Callable[[], Iterator[pyarrow.RecordBatch]]
"""Reads the live rows of one file. It can be sent to a Spark task."""

_BYTES_PER_ROW = 4
"""A guess, by which only the sizes of Spark's tasks go."""


class LakeRows(ScanRows):
    files: Stamps

    def __init__(self, request: Request, schema: pyarrow.Schema):
        super().__init__(request.location, request.reader, request.engine)
        self.access, self._cleanup, self._seen = request.access, request.cleanup, request.memo
        needs = request.needs
        self._all = schema
        self.read = pyarrow.schema(f for f in schema if needs.is_item_info or needs.is_read(f.name))
        """The columns that are used."""
        self._copies: dict[str, str] = {}

    def set_files(self, files: Mapping[str, tuple[int, object]], meaning: object) -> None:
        """Each file has a size, and whatever else decides its rows. `meaning` decides for all."""
        common = digest(repr(meaning))
        self.files = {
            path: f"{size}:{digest(f'{common}{path}{about!r}')}"
            for path, (size, about) in sorted(files.items())
        }

    @abstractmethod
    def batches(self, path: str) -> Batches: ...

    @cached_property
    def schema(self) -> Schema:
        """A column that is not used may be of a type that DuckDB lacks."""
        fields = [f if f.name in self.read.names else (f.name, "string") for f in self._all]
        with self.reader.registered(pyarrow.schema(fields).empty_table()) as empty:
            return Schema(self.reader.columns(empty), {})

    @cached_property
    def _copied(self) -> dict[str, str]:
        return {column: self.schema.columns[column] for column in self.read.names}

    def data_file(self, path: str) -> DataFile:
        return DataFile(path, self._copied, {})

    @property
    def memo(self) -> str:
        return " ".join(self.files.values())

    @property
    def new_files(self) -> list[str]:
        seen = set(self._seen.split())
        return [path for path, stamp in self.files.items() if stamp not in seen]

    def local(self, paths: Iterable[str]) -> dict[str, str]:
        paths = list(paths)
        if missing := {path: self.batches(path) for path in paths if path not in self._copies}:
            folder, threads = self.access.scratch(self._cleanup), self.engine.setting("threads")
            self._copies |= _copies(missing, self.read, self.access, folder, threads)
        return {path: self._copies[path] for path in paths}

    def row_counts(self, paths: list[str]) -> dict[str, int]:
        return {path: size_of(self.files[path]) // _BYTES_PER_ROW for path in paths}

    def fetch(self, paths: list[str]) -> Fetch:
        files = {path: self.batches(path) for path in paths}
        return partial(_in_task, files, self.read, self.access)


def _in_task(
    files: dict[str, Batches], schema: pyarrow.Schema, access: Access, engine: Engine
) -> dict[str, str]:
    return _copies(files, schema, access, Path(engine.setting("temp_directory")), 1)


def _copies(
    files: dict[str, Batches], schema: pyarrow.Schema, access: Access, folder: Path, threads: int
) -> dict[str, str]:
    def copy(path: str) -> tuple[str, str]:
        target = folder / f"{uuid4().hex}.parquet"
        with (
            access.told(f"read {path}"),
            parquet.ParquetWriter(target, schema, write_statistics=False) as writer,
        ):
            for batch in files[path]():
                writer.write_batch(batch.cast(schema))
        return path, str(target)

    with ThreadPoolExecutor(threads) as pool:
        return dict(pool.map(copy, files))
