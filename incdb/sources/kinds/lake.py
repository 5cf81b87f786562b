"""One snapshot of a Delta or Iceberg table, as a set of files with stamps.

A data file alone does not give the table's rows: columns get renamed, partition values are kept in
the metadata, and deletions are recorded in other files. So each file is first copied to a plain
Parquet file that has only its live rows and the used columns. The file's stamp changes whenever
that copy would.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from uuid import uuid4

import pyarrow
from pyarrow import parquet

from incdb.engine.engine import Engine
from incdb.sources.files.access import Access
from incdb.sources.files.filesystem import Stamps, digest, size_of
from incdb.sources.kind import Request
from incdb.sources.kinds.projection import Projection
from incdb.sources.scan import DataFile, Fetch, ScanRows, Schema

_BYTES_PER_ROW = 4
"""An estimate, used only to choose the sizes of Spark's tasks."""


class LakeRows(ScanRows):
    files: Stamps

    def __init__(self, request: Request, schema: pyarrow.Schema):
        super().__init__(request.location, request.reader, request.engine)
        self.access, self._cleanup, self._memo = request.access, request.cleanup, request.memo
        needs, self._table_schema = request.needs, schema
        self.used = pyarrow.schema(f for f in schema if needs.is_item_info or needs.is_read(f.name))
        """The columns that are used."""
        self._copies: dict[str, str] = {}

    def set_files(self, files: Mapping[str, tuple[int, object]], mapping: object) -> None:
        """Stamp each file from its size and metadata, and from the table's column `mapping`."""
        common = digest(repr(mapping))
        self.files = {
            path: f"{size}:{digest(f'{common}{path}{metadata!r}')}"
            for path, (size, metadata) in sorted(files.items())
        }

    @abstractmethod
    def projection(self, path: str) -> Projection:
        """The reader of one data file's live rows."""

    @cached_property
    def schema(self) -> Schema:
        """Unused columns are declared as text, because DuckDB may not support their types."""
        fields = [
            f if f.name in self.used.names else (f.name, "string") for f in self._table_schema
        ]
        with self.reader.registered(pyarrow.schema(fields).empty_table()) as empty:
            return Schema(self.reader.columns(empty), {})

    @cached_property
    def _used_columns(self) -> dict[str, str]:
        return {column: self.schema.columns[column] for column in self.used.names}

    def data_file(self, path: str) -> DataFile:
        return DataFile(path, self._used_columns, {})

    @property
    def memo(self) -> str:
        """The files' stamps, from which the next refresh can tell which files are new."""
        return " ".join(self.files.values())

    @property
    def new_files(self) -> list[str]:
        seen = set(self._memo.split())
        return [path for path, stamp in self.files.items() if stamp not in seen]

    def local(self, paths: Iterable[str]) -> dict[str, str]:
        paths = list(paths)
        if missing := [self.projection(path) for path in paths if path not in self._copies]:
            folder, threads = self.access.scratch(self._cleanup), self.engine.setting("threads")
            self._copies |= _copy_files(missing, self.access, folder, threads)
        return {path: self._copies[path] for path in paths}

    def row_counts(self, paths: list[str]) -> dict[str, int]:
        return {path: size_of(self.files[path]) // _BYTES_PER_ROW for path in paths}

    def fetch(self, paths: list[str]) -> Fetch:
        return partial(_copy_in_task, list(map(self.projection, paths)), self.access)


def _copy_in_task(files: list[Projection], access: Access, engine: Engine) -> dict[str, str]:
    return _copy_files(files, access, Path(engine.setting("temp_directory")), threads=1)


def _copy_files(
    files: list[Projection], access: Access, folder: Path, threads: int
) -> dict[str, str]:
    """Write each file's live rows to a Parquet file in `folder`, and return the copies' paths."""

    def copy(file: Projection) -> tuple[str, str]:
        target = folder / f"{uuid4().hex}.parquet"
        with (
            access.translate_errors(f"read {file.path}"),
            parquet.ParquetWriter(target, file.schema, write_statistics=False) as writer,
        ):
            for batch in file.batches():
                writer.write_batch(batch)
        return file.path, str(target)

    with ThreadPoolExecutor(threads) as pool:
        return dict(pool.map(copy, files))
