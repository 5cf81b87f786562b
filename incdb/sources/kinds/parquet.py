"""Plain Parquet files. Only the footers of files that are new since the memo are read."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, partial

import duckdb
from pyarrow.parquet import read_metadata

from incdb.engine.engine import Engine
from incdb.engine.sql import sql
from incdb.sources import lakes, scan
from incdb.sources.access import Access
from incdb.sources.files import FileKind, FileRows
from incdb.sources.kind import Request
from incdb.sources.kinds import delta
from incdb.sources.listing import Listing
from incdb.sources.rows import Rows
from incdb.sources.scan import Columns, DataFile, ScanRows, Schema
from incdb.sources.store import Stamps
from incdb.sources.stores import store_of

_MAGIC = b"PAR1"
_PARTITION_TYPES = {
    "BIGINT": r"0|-?[1-9]\d{0,17}|-?[1-8]\d{18}",
    "DATE": r"\d{4}-\d\d?-\d\d?",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?",
    "VARCHAR": r"(?s).*",
}
"""A partition column has the first type that all of its values are written like. 007 is text."""


class Parquet(FileKind):
    name = "parquet"
    suffixes = (".parquet", ".parq", ".pq")

    @classmethod
    def is_in(cls, listing: Listing) -> bool:
        unnamed = _without_suffix(listing)
        return super().is_in(listing) or any(_is_parquet(listing, path) for path in unnamed)

    def open(self, request: Request) -> Rows:
        if delta.is_table(Listing(self.location.address, request.access)):  # it has become one
            return delta.Delta(self.location).open(request)
        rows = _ParquetRows(request, self)
        lakes.refuse_table_files(rows.listing, rows.files)
        return request.spread(rows)


class _ParquetRows(FileRows, ScanRows):
    can_part = True

    def __init__(self, request: Request, kind: Parquet):
        self._access, self._fetched = request.access, Stamps()
        self._known: dict[str, Columns | None] = {
            key: columns for columns, keys in json.loads(request.memo or "[]") for key in keys
        }
        """The columns of each file, or None for one that is not Parquet, by its key."""
        super().__init__(request, kind)

    def _chosen(self, suffixes: tuple[str, ...]) -> Stamps:
        """Hive and Athena write Parquet files without a suffix."""
        listing, files = self.listing, super()._chosen(suffixes)
        unnamed = listing.store.stamps(_without_suffix(listing))
        self._keys = {path: _key(path, stamp) for path, stamp in (files | unnamed).items()}
        self._new = [path for path, key in self._keys.items() if key not in self._known]
        for path in unnamed.keys() & self._new:
            if not _is_parquet(listing, path):
                self._known[self._keys[path]] = None
        return files | {
            path: stamp
            for path, stamp in unnamed.items()
            if self._known.get(self._keys[path], True)
        }

    @cached_property
    def _stored(self) -> dict[str, Columns]:
        """The columns that each file stores. Files that are alike share one dict."""
        kept, keys = self.listing.store.columns, self._keys
        local = self._footers(path for path in self.new_files if keys[path] not in kept)
        alike = {}
        if len(local) > 1:
            alike = dict(
                self.reader.run(sql("sources/schemas", paths=scan.patterns(local.values())))
            )
        described: dict[str, Columns] = {}
        for path, copy in local.items():
            if (like := alike.get(copy, path)) not in described:
                described[like] = self.reader.columns(scan.read([copy]))
            kept[keys[path]] = described[like]
        self._known |= {keys[path]: kept[keys[path]] for path in self.new_files}
        return {path: self._known[self._keys[path]] or {} for path in self.files}

    @cached_property
    def _examples(self) -> list[DataFile]:
        """The first of the files that have the same stored and partition columns."""
        first: dict[tuple[object, ...], str] = {}
        for path, columns in self._stored.items():
            first.setdefault((id(columns), *self.partitions(path, columns)), path)
        return list(map(self.data_file, first.values()))

    @cached_property
    def _partition_types(self) -> Columns:
        values = defaultdict(set)
        for path in self.files:
            for column, value in self.partitions(path, ()).items():
                values[column].add(value)
        return {column: _type_of(written - {None}) for column, written in values.items()}

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self._examples, self.reader)

    @property
    def memo(self) -> str:
        alike: dict[int, tuple[Columns | None, list[str]]] = {}
        for key in self._keys.values():
            if key in self._known:
                columns = self._known[key]
                alike.setdefault(id(columns), (columns, []))[1].append(key)
        by_text = defaultdict[str, list[str]](list)
        for columns, keys in alike.values():
            by_text[json.dumps(columns)] += keys
        return json.dumps([(json.loads(text), keys) for text, keys in by_text.items()])

    def data_file(self, path: str) -> DataFile:
        """A folder's column replaces the file's of the same name, as in DuckDB and Spark."""
        columns = self._stored[path]
        partition = self.partitions(path, columns)
        if partition:
            replaced = set(map(str.lower, partition))
            columns = {c: kind for c, kind in columns.items() if c.lower() not in replaced}
            columns |= {column: self._partition_types[column] for column in partition}
        return DataFile(path, columns, partition)

    def _footers(self, paths: Iterable[str]) -> dict[str, str]:
        return self.listing.store.footers({path: self.files[path] for path in paths}, self._cleanup)

    def require_in_each_file(self, columns: Collection[str]) -> None:
        for file in self._examples:
            self.schema.require(file, columns, self.needs.row_filter, self.reader)

    @property
    def new_files(self) -> list[str]:
        return [path for path in self._new if path in self.files]

    def row_counts(self, paths: list[str]) -> dict[str, int]:
        return {path: read_metadata(tail).num_rows for path, tail in self._footers(paths).items()}

    def fetch(self, paths: list[str]) -> scan.Fetch:
        if not self._fetched:
            self._cleanup.enter_context(self.listing.store.unchanged(self._fetched))
        self._fetched |= {path: self.files[path] for path in paths}
        return partial(_in_place, paths, self._access)


def _in_place(paths: list[str], access: Access, engine: Engine) -> dict[str, str]:
    store_of(paths[0], access).attach(engine)
    return {path: path for path in paths}


def _key(path: str, stamp: str) -> str:
    """Another DuckDB may read the same file with other types."""
    return scan.digest(f"{duckdb.__version__}:{stamp}:{path}")


def _without_suffix(listing: Listing) -> list[str]:
    """The files whose content has to tell, among them one that the user has named alone."""
    if listing.paths == [listing.root] and not listing.root.lower().endswith(Parquet.suffixes):
        return listing.paths
    return [path for path in listing.paths if "." not in listing.name(path)]


def _is_parquet(listing: Listing, path: str) -> bool:
    return listing.store.start(path, len(_MAGIC)) == _MAGIC


def _type_of(values: Collection[str | None]) -> str:
    return next(
        kind
        for kind, form in _PARTITION_TYPES.items()
        if (values or kind == "VARCHAR")
        and all(re.fullmatch(form, str(v), re.ASCII) for v in values)
    )
