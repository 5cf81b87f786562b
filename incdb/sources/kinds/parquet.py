"""Plain Parquet files. Only the footers of files that are new since the memo are read."""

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
from incdb.sources.files import lake_folders, scan
from incdb.sources.files.access import Access
from incdb.sources.files.filesystem import Stamps
from incdb.sources.files.listing import Listing
from incdb.sources.files.scan import Columns, DataFile, ScanRows, Schema
from incdb.sources.files.schemes import filesystem_of
from incdb.sources.kind import Request
from incdb.sources.kinds import delta
from incdb.sources.kinds.files import FileKind, FileRows
from incdb.sources.rows import Rows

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
        return super().is_in(listing) or any(
            _is_parquet(listing, path) for path in _without_suffix(listing)
        )

    def open(self, request: Request) -> Rows:
        if delta.is_table(Listing(self.location.address, request.access)):  # it has become one
            return delta.Delta(self.location).open(request)
        rows = _ParquetRows(request, self)
        lake_folders.refuse_table_files(rows.listing, rows.files)
        return request.spread(rows)


class _ParquetRows(FileRows, ScanRows):
    can_part = True

    def __init__(self, request: Request, kind: Parquet):
        self._access, self._fetched = request.access, Stamps()
        self._known = _Known.of(request.memo)
        super().__init__(request, kind)

    def _chosen(self, suffixes: tuple[str, ...]) -> Stamps:
        """Hive and Athena write Parquet files without a suffix."""
        listing, known, files = self.listing, self._known, super()._chosen(suffixes)
        self._others = list[str]()
        for path, stamp in listing.fs.stamps(_without_suffix(listing, files)).items():
            if stamp not in known.places and not _is_parquet(listing, path):
                known.add(stamp, {})
            if stamp in known.places and not known.columns(stamp):
                self._others.append(stamp)
            else:
                files[path] = stamp
        self._new = [path for path, stamp in files.items() if stamp not in known.places]
        return files

    @property
    def new_files(self) -> list[str]:
        return self._new

    @cached_property
    def _stored(self) -> "_Known":
        """The columns that each file stores, once the footers of the new ones are read."""
        kept, files = self.listing.fs.columns, self.files
        local = self._footers(path for path in self._new if files[path] not in kept)
        alike = {}
        if len(local) > 1:
            paths = scan.patterns(local.values())
            alike = dict(self.reader.run(sql("sources/schemas", paths=paths)))
        described: dict[str, Columns] = {}
        for path, copy in local.items():
            if (like := alike.get(copy, path)) not in described:
                described[like] = self.reader.columns(scan.read([copy]))
            kept[files[path]] = described[like]
        for path in self._new:
            self._known.add(files[path], kept[files[path]])
        return self._known

    @cached_property
    def _one_per_folder(self) -> list[str]:
        """One file of each schema in each folder."""
        places, cut = self._stored.places, self.listing.fs.separator
        files = reversed(self.files.items())
        return sorted({(p[: p.rfind(cut)], places[stamp]): p for p, stamp in files}.values())

    @cached_property
    def _examples(self) -> list[DataFile]:
        """The first of the files that have the same stored and partition columns."""
        first: dict[tuple[object, ...], str] = {}
        for path in self._one_per_folder:
            first.setdefault((self._stored.places[self.files[path]], *self.partitions(path)), path)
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
        return self._stored.memo([*self.files.values(), *self._others])

    def data_file(self, path: str) -> DataFile:
        """A folder's column replaces the file's of the same name, as in DuckDB and Spark."""
        columns = self._stored.columns(self.files[path])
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
        return partial(_in_place, paths, self._access)


def _in_place(paths: list[str], access: Access, engine: Engine) -> dict[str, str]:
    filesystem_of(paths[0], access).attach(engine)
    return {path: path for path in paths}


@dataclass
class _Known:
    """The columns of files, by their stamps. A file that is not Parquet has none."""

    schemas: list[Columns] = field(default_factory=list)
    places: dict[str, int] = field(default_factory=dict)
    """Of each file's schema in that list."""

    @staticmethod
    def of(memo: str) -> "_Known":
        """Another DuckDB may read the same file with other types."""
        known, (version, *groups) = _Known(), memo.split("\n")
        for place, group in enumerate(groups if version == duckdb.__version__ else ()):
            columns, _, stamps = group.partition("\t")
            known.schemas.append(json.loads(columns))
            known.places |= dict.fromkeys(stamps.split(), place)
        return known

    def memo(self, stamps: list[str]) -> str:
        """A line for each schema, with those of the `stamps` that have it."""
        groups = defaultdict[int, list[str]](list)
        for stamp in stamps:
            groups[self.places[stamp]].append(stamp)
        lines = (f"{json.dumps(self.schemas[n])}\t{' '.join(each)}" for n, each in groups.items())
        return "\n".join([duckdb.__version__, *lines])

    def add(self, stamp: str, columns: Columns) -> None:
        if columns not in self.schemas:
            self.schemas.append(columns)
        self.places[stamp] = self.schemas.index(columns)

    def columns(self, stamp: str) -> Columns:
        return self.schemas[self.places[stamp]]


def _without_suffix(listing: Listing, besides: Collection[str] = ()) -> list[str]:
    """The files whose content has to tell, among them one that the user has named alone."""
    others = (path for path in listing.paths if path not in besides)
    return [path for path in others if "." not in listing.name(path) or path == listing.root]


def _is_parquet(listing: Listing, path: str) -> bool:
    return listing.fs.start(path, len(_MAGIC)) == _MAGIC


def _is_null(value: str | None) -> bool:
    """As in DuckDB, the folder `day=NULL` means NULL, unless the column turns out to be text."""
    return value is None or value.upper() == "NULL"


def _type_of(written: Collection[str | None]) -> str:
    values = [value for value in written if not _is_null(value)]
    return next(
        kind
        for kind, form in _PARTITION_TYPES.items()
        if (values or kind == "VARCHAR")
        and all(re.fullmatch(form, str(v), re.ASCII) for v in values)
    )
