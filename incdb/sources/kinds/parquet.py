"""Plain Parquet files. Their schemas are cached in `Rows.memo`, so only new footers are read."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial

import duckdb
from pyarrow.parquet import read_metadata

from incdb.engine.engine import Engine
from incdb.engine.sql import sql
from incdb.sources import scan
from incdb.sources.files import lake_folders
from incdb.sources.files.access import Access
from incdb.sources.files.filesystem import Stamps
from incdb.sources.files.listing import Listing
from incdb.sources.files.schemes import filesystem_of
from incdb.sources.kind import Request
from incdb.sources.kinds import delta
from incdb.sources.kinds.files import FileKind, FileRows
from incdb.sources.rows import Rows
from incdb.sources.scan import Columns, DataFile, ScanRows, Schema

_MAGIC = b"PAR1"
_PARTITION_TYPES = {
    "BIGINT": r"0|-?[1-9]\d{0,17}|-?[1-8]\d{18}",
    "DATE": r"\d{4}-\d\d?-\d\d?",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?",
    "VARCHAR": r"(?s).*",
}
"""A partition column gets the first type whose pattern matches all of its values. 007 is text."""


class Parquet(FileKind):
    name = "parquet"
    suffixes = (".parquet", ".parq", ".pq")

    @classmethod
    def is_in(cls, listing: Listing) -> bool:
        return super().is_in(listing) or any(
            _is_parquet(listing, path) for path in _without_suffix(listing)
        )

    def open(self, request: Request) -> Rows:
        # The folder may have been converted to a Delta table since the source was defined.
        if delta.is_table(Listing(self.location.address, request.access)):
            return delta.Delta(self.location).open(request)
        rows = _ParquetRows(request, self)
        lake_folders.refuse_table_files(rows.listing, rows.files)
        return request.spread(rows)


class _ParquetRows(FileRows, ScanRows):
    can_split_files = True

    def __init__(self, request: Request, kind: Parquet):
        self._access, self._fetched = request.access, Stamps()
        self._cache = _SchemaCache.of(request.memo)
        super().__init__(request, kind)

    def _data_files(self, suffixes: tuple[str, ...]) -> Stamps:
        """The Parquet files, including those without a suffix, which Hive and Athena write."""
        listing, cache, files = self.listing, self._cache, super()._data_files(suffixes)
        self._not_parquet = list[str]()
        for path, stamp in listing.fs.stamps(_without_suffix(listing, files)).items():
            if stamp not in cache.indexes and not _is_parquet(listing, path):
                cache.add(stamp, {})
            if stamp in cache.indexes and not cache.columns(stamp):
                self._not_parquet.append(stamp)
            else:
                files[path] = stamp
        self._new = [path for path, stamp in files.items() if stamp not in cache.indexes]
        return files

    @property
    def new_files(self) -> list[str]:
        return self._new

    @cached_property
    def _full_cache(self) -> "_SchemaCache":
        """The schema cache, after adding the schemas in the footers of the new files."""
        by_stamp, files = self.listing.fs.columns, self.files
        local = self._footers(path for path in self._new if files[path] not in by_stamp)
        same_schema_as = {}
        if len(local) > 1:
            paths = scan.patterns(local.values())
            same_schema_as = dict(self.reader.run(sql("sources/parquet:schemas", paths=paths)))
        described: dict[str, Columns] = {}
        for path, copy in local.items():
            if (example := same_schema_as.get(copy, path)) not in described:
                described[example] = self.reader.columns(scan.read([copy]))
            by_stamp[files[path]] = described[example]
        for path in self._new:
            self._cache.add(files[path], by_stamp[files[path]])
        return self._cache

    @cached_property
    def _one_per_folder(self) -> list[str]:
        """One file of each schema in each folder."""
        indexes, separator = self._full_cache.indexes, self.listing.fs.separator
        files = reversed(self.files.items())
        return sorted({(p[: p.rfind(separator)], indexes[stamp]): p for p, stamp in files}.values())

    @cached_property
    def _examples(self) -> list[DataFile]:
        """One file for each distinct combination of schema and partition column names."""
        first: dict[tuple[object, ...], str] = {}
        for path in self._one_per_folder:
            first.setdefault(
                (self._full_cache.indexes[self.files[path]], *self.partitions(path)), path
            )
        return list(map(self.data_file, first.values()))

    @cached_property
    def _partition_types(self) -> Columns:
        values = defaultdict(set)
        for path in self._one_per_folder:
            for column, value in self.partitions(path).items():
                values[column].add(value)
        return {column: _type_of(written) for column, written in values.items()}

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self._examples, self.reader)

    @property
    def memo(self) -> str:
        return self._full_cache.memo([*self.files.values(), *self._not_parquet])

    def data_file(self, path: str) -> DataFile:
        """A partition column replaces a stored column of the same name, as in DuckDB and Spark."""
        columns = self._full_cache.columns(self.files[path])
        if partition := self.partitions(path, columns):
            replaced = set(map(str.lower, partition))
            columns = {c: kind for c, kind in columns.items() if c.lower() not in replaced}
            columns |= {column: self._partition_types[column] for column in partition}
            partition = {
                column: None if columns[column] != "VARCHAR" and _is_null(value) else value
                for column, value in partition.items()
            }
        return DataFile(path, columns, partition)

    def _footers(self, paths: Iterable[str]) -> dict[str, str]:
        return self.listing.fs.footers({path: self.files[path] for path in paths}, self._cleanup)

    def require_in_each_file(self, columns: Collection[str]) -> None:
        for file in self._examples:
            self.schema.require(file, columns, self.needs.row_filter, self.reader)

    def row_counts(self, paths: list[str]) -> dict[str, int]:
        return {path: read_metadata(tail).num_rows for path, tail in self._footers(paths).items()}

    def fetch(self, paths: list[str]) -> scan.Fetch:
        if not self._fetched:
            self._cleanup.enter_context(self.listing.fs.unchanged(self._fetched))
        self._fetched |= {path: self.files[path] for path in paths}
        return partial(_read_in_place, paths, self._access)


def _read_in_place(paths: list[str], access: Access, engine: Engine) -> dict[str, str]:
    filesystem_of(paths[0], access).attach(engine)
    return {path: path for path in paths}


@dataclass
class _SchemaCache:
    """The columns of files, by their stamps. A file that is not Parquet has none."""

    schemas: list[Columns] = field(default_factory=list)
    indexes: dict[str, int] = field(default_factory=dict)
    """The index of each file's schema in `schemas`, by stamp."""

    @staticmethod
    def of(memo: str) -> "_SchemaCache":
        """Parse a memo. One from another version of DuckDB is ignored, as its types may differ."""
        cache, (version, *groups) = _SchemaCache(), memo.split("\n")
        for index, group in enumerate(groups if version == duckdb.__version__ else ()):
            columns, _, stamps = group.partition("\t")
            cache.schemas.append(json.loads(columns))
            cache.indexes |= dict.fromkeys(stamps.split(), index)
        return cache

    def memo(self, stamps: list[str]) -> str:
        """Serialize the entries for `stamps`: a line for each schema, with its stamps."""
        groups = defaultdict[int, list[str]](list)
        for stamp in stamps:
            groups[self.indexes[stamp]].append(stamp)
        lines = (f"{json.dumps(self.schemas[n])}\t{' '.join(each)}" for n, each in groups.items())
        return "\n".join([duckdb.__version__, *lines])

    def add(self, stamp: str, columns: Columns) -> None:
        if columns not in self.schemas:
            self.schemas.append(columns)
        self.indexes[stamp] = self.schemas.index(columns)

    def columns(self, stamp: str) -> Columns:
        return self.schemas[self.indexes[stamp]]


def _without_suffix(listing: Listing, besides: Collection[str] = ()) -> list[str]:
    """The files to recognise by content: those without a suffix, or a single named file."""
    others = (path for path in listing.paths if path not in besides)
    return [path for path in others if "." not in listing.name(path) or path == listing.root]


def _is_parquet(listing: Listing, path: str) -> bool:
    return listing.fs.start(path, len(_MAGIC)) == _MAGIC


def _is_null(value: str | None) -> bool:
    """As in DuckDB 2, the folder `day=NULL` means NULL, unless the column turns out to be text."""
    return value is None or value.upper() == "NULL"


def _type_of(written: Collection[str | None]) -> str:
    values = [value for value in written if not _is_null(value)]
    return next(
        kind
        for kind, form in _PARTITION_TYPES.items()
        if (values or kind == "VARCHAR")
        and all(re.fullmatch(form, str(v), re.ASCII) for v in values)
    )
