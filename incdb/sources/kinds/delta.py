"""A Delta table's current version. The address is its folder.

`deltalake` reads the log and the deletion vectors, but scans only whole tables, so the data files
are read here, as the Delta protocol has it under "Column Mapping" and "Deletion Vectors".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import numpy
import pyarrow
from pyarrow import parquet

from incdb.errors import SourceError, UsageError
from incdb.sources.files.access import S3, Access, is_remote, library
from incdb.sources.files.lake_folders import DELTA_LOG
from incdb.sources.files.listing import Listing
from incdb.sources.files.object_storage import Objects
from incdb.sources.files.schemes import filesystem_of
from incdb.sources.kind import Given, Request
from incdb.sources.kinds.files import PathKind
from incdb.sources.kinds.lake import Batches, LakeRows
from incdb.sources.location import Location
from incdb.sources.rows import Rows

_FEATURES = {
    *("columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"),
    *("typeWidening", "typeWidening-preview", "variantType", "variantType-preview"),
}
_READER_VERSION = 3
_MAPPED_NAME, _MAPPED_ID = b"delta.columnMapping.physicalName", b"delta.columnMapping.id"
_S3_OPTIONS = {
    "key": "aws_access_key_id",
    "secret": "aws_secret_access_key",
    "token": "aws_session_token",
    "endpoint_url": "aws_endpoint_url",
    "region_name": "aws_region",
    "anon": "aws_skip_signature",
}


class Delta(PathKind):
    name = "delta"

    @classmethod
    def locate(cls, given: Given) -> Location | None:
        if type(given.source).__module__.partition(".")[0] == "deltalake":
            raise UsageError("Give the Delta table's folder, whose current version is then read.")
        if given.files and is_table(given.files):
            return Location(cls.name, given.files.root, given.files.root)
        return None

    def open(self, request: Request) -> Rows:
        deltalake = library("deltalake", "delta", f"The Delta table {self.location.label}")
        address, access = self.location.address, request.access
        options = _options(address, access)
        uri = address if is_remote(address) else Path(address).as_uri()
        with access.told(f"read the Delta table {address}"):
            table = deltalake.DeltaTable(uri, storage_options=options)
            _require_known_features(table, address)
            rows = _DeltaRows(request, table)
        return request.spread(rows)


def is_table(listing: Listing) -> bool:
    return not listing.pattern and listing.fs.has(listing.root, DELTA_LOG)


def _options(address: str, access: Access) -> dict[str, str]:
    """`storage_options` in deltalake's words. It gets the credentials that s3fs has found."""
    if not is_remote(address):
        return {}
    if address.partition("://")[0] not in S3:
        return {option: value for option, value in access.options.items() if isinstance(value, str)}
    found = access.s3() | Objects(address, access).s3_session()
    options = {theirs: str(found[ours]) for ours, theirs in _S3_OPTIONS.items() if found.get(ours)}
    is_plain = found.get("endpoint_url", "").startswith("http://")
    return options | {"allow_http": str(is_plain), "max_retries": "4"}


def _require_known_features(table: Any, address: str) -> None:
    protocol = table.protocol()
    unknown = sorted(set(protocol.reader_features or ()) - _FEATURES)
    if protocol.min_reader_version > _READER_VERSION:
        unknown.append(f"reader version {protocol.min_reader_version}")
    if unknown:
        raise SourceError(
            f"The Delta table {address} uses {', '.join(unknown)}, which incdb cannot read."
        )


class _DeltaRows(LakeRows):
    def __init__(self, request: Request, table: Any):
        self._table = table
        self._mode = table.metadata().configuration.get("delta.columnMapping.mode", "none")
        super().__init__(request, pyarrow.schema(table.schema().to_arrow()))
        adds = pyarrow.table(table.get_add_actions())
        told = {"path", "size_bytes", "modification_time", "partition", "deletion_vector"}
        adds = adds.select([column for column in adds.column_names if column in told])
        self._adds = {self._place(add["path"]): add for add in adds.to_pylist()}
        meaning = [self._mode, *(_physical(field) for field in self.read)]
        self.set_files({p: (add["size_bytes"], add) for p, add in self._adds.items()}, meaning)

    def _place(self, path: str) -> str:
        """The log has URIs, which are relative to the table unless the file is another table's."""
        uri = urlsplit(path)
        if not uri.scheme:
            return f"{self.location.address}/{unquote(path)}"
        return url2pathname(uri.path) if uri.scheme == "file" else unquote(path)

    @cached_property
    def _kept(self) -> dict[str, pyarrow.Array]:
        """For each file with a deletion vector, which of its rows are still in the table."""
        folder = self._table.table_uri.removesuffix("/") + "/"
        with self.access.told(f"read the deletion vectors of {self.location.address}"):
            stream = pyarrow.RecordBatchReader.from_stream(self._table.deletion_vectors())
            vectors = stream.read_all()  # deltalake's own would hold the GIL
        by_uri = zip(vectors["filepath"].to_pylist(), vectors["selection_vector"], strict=True)
        return {self._place(uri.removeprefix(folder)): kept.values for uri, kept in by_uri}

    def batches(self, path: str) -> Batches:
        add = self._adds[path]
        kept = numpy.asarray(self._kept[path]) if add.get("deletion_vector") else None
        return _File(path, self.access, self.read, self._mode, add.get("partition") or {}, kept)


@dataclass(frozen=True)
class _File:
    path: str
    access: Access
    schema: pyarrow.Schema
    mode: str
    """Whether files have the columns by their own names (`none`), or by `name` or `id` mapped."""
    partition: dict[str, object]
    kept: Any
    """A mask of the rows. Those past its end are kept."""

    def __call__(self) -> Iterator[pyarrow.RecordBatch]:
        with filesystem_of(self.path, self.access).open(self.path) as opened:
            file = parquet.ParquetFile(opened, pre_buffer=False, coerce_int96_timestamp_unit="us")
            stored = [field for field in self.schema if field.name not in self.partition]
            names = {field.name: self._name(field, file.schema_arrow) for field in stored}
            first = 0
            for batch in file.iter_batches(columns=list(filter(None, names.values()))):
                size = batch.num_rows
                arrays = [
                    self._column(field, batch, names.get(field.name)) for field in self.schema
                ]
                rows = pyarrow.RecordBatch.from_arrays(arrays, schema=self.schema)
                if self.kept is not None:
                    mask = self.kept[first : first + size]
                    rows = rows.filter(numpy.pad(mask, (0, size - len(mask)), constant_values=True))
                first += size
                yield rows

    def _column(self, field: pyarrow.Field, batch: Any, name: str | None) -> pyarrow.Array:
        if name:
            return self._logical(batch[name], field.type)
        return pyarrow.repeat(
            pyarrow.scalar(self.partition.get(field.name), field.type), len(batch)
        )

    def _name(self, field: pyarrow.Field, stored: Any) -> str | None:
        """What a file calls a field. None if it was written before the field was added."""
        mapping = field.metadata or {}
        if self.mode == "id":
            ids = {(each.metadata or {}).get(b"PARQUET:field_id"): each.name for each in stored}
            if list(ids) == [None]:
                raise SourceError(f"{self.path} has no field ids, which its Delta table goes by.")
            return ids.get(mapping[_MAPPED_ID])
        wanted = mapping[_MAPPED_NAME].decode() if self.mode == "name" else field.name
        return next((each.name for each in stored if each.name.lower() == wanted.lower()), None)

    def _logical(self, array: Any, kind: Any) -> pyarrow.Array:
        """Stored values with the table's type, whose fields may have other names."""
        if pyarrow.types.is_struct(kind):
            fields = [
                self._logical(array.field(name), field.type)
                if (name := self._name(field, array.type))
                else pyarrow.nulls(len(array), field.type)
                for field in kind
            ]
            return pyarrow.StructArray.from_arrays(fields, fields=list(kind), mask=array.is_null())
        if pyarrow.types.is_map(kind) and pyarrow.types.is_nested(kind.item_type):
            array = pyarrow.concat_arrays([array])
            keys, items = (
                self._logical(array.keys, kind.key_type),
                self._logical(array.items, kind.item_type),
            )
            return pyarrow.MapArray.from_arrays(
                array.offsets, keys, items, kind, mask=array.is_null()
            )
        if pyarrow.types.is_list(kind) and pyarrow.types.is_nested(kind.value_type):
            array = pyarrow.concat_arrays([array])
            values = self._logical(array.values, kind.value_type)
            return pyarrow.ListArray.from_arrays(array.offsets, values, kind, mask=array.is_null())
        return array.cast(kind)


def _physical(field: pyarrow.Field) -> object:
    """All that decides which stored values a field has."""
    inner = [_physical(field.type.field(place)) for place in range(field.type.num_fields)]
    mapping = field.metadata or {}
    return field.name, str(field.type), mapping.get(_MAPPED_NAME), mapping.get(_MAPPED_ID), inner
