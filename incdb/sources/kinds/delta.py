"""A Delta table's current version. The address is its folder.

`deltalake` reads the log and the deletion vectors, but scans only whole tables, so the data files
are read here, following "Column Mapping" and "Deletion Vectors" in the Delta protocol.
"""

import posixpath
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

import numpy
import pyarrow

from incdb.errors import SourceError, UsageError
from incdb.sources.files.access import S3, Access, is_remote, library
from incdb.sources.files.lake_folders import DELTA_LOG
from incdb.sources.files.listing import Listing
from incdb.sources.files.object_storage import s3_session
from incdb.sources.files.schemes import filesystem_of
from incdb.sources.kind import Request, SourceArgument
from incdb.sources.kinds.files import PathKind
from incdb.sources.kinds.lake import LakeRows
from incdb.sources.kinds.projection import FIELD_ID, Projection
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
    "requester_pays": "aws_request_payer",
}


class Delta(PathKind):
    name = "delta"

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        if type(given.source).__module__.partition(".")[0] == "deltalake":
            raise UsageError("Give the Delta table's folder, whose current version is then read.")
        if given.files and is_table(given.files):
            return Location(cls.name, given.files.root, given.files.root)
        return None

    def open(self, request: Request) -> Rows:
        deltalake = library("deltalake", "delta", f"The Delta table {self.location.label}")
        address, access = self.location.address, request.access
        options = _options(address, access)
        uri = quote(address, safe=":/@=") if is_remote(address) else Path(address).as_uri()
        with access.translate_errors(f"read the Delta table {address}"):
            table = deltalake.DeltaTable(uri, storage_options=options)
            _require_known_features(table, address)
            rows = _DeltaRows(request, table)
        return request.spread(rows)


def is_table(listing: Listing) -> bool:
    return not listing.pattern and listing.fs.has(listing.root, DELTA_LOG)


def _options(address: str, access: Access) -> dict[str, str]:
    """`storage_options` under deltalake's names, with the credentials that s3fs resolved."""
    if not is_remote(address):
        return {}
    if address.partition("://")[0] not in S3:
        return {option: value for option, value in access.options.items() if isinstance(value, str)}
    access.refuse_unsupported("a Delta table", supported=["requester_pays"])
    found = access.s3() | s3_session(access) | {"requester_pays": access.is_set("requester_pays")}
    options = {theirs: str(found[ours]) for ours, theirs in _S3_OPTIONS.items() if found.get(ours)}
    is_http = options.get("aws_endpoint_url", "").startswith("http://")
    return options | {"allow_http": str(is_http), "max_retries": "4"}


def _require_known_features(table: Any, address: str) -> None:
    protocol = table.protocol()
    unknown = sorted(set(protocol.reader_features or ()) - _FEATURES)
    if protocol.min_reader_version > _READER_VERSION:
        unknown.append(f"reader version {protocol.min_reader_version}")
    if unknown:
        raise SourceError(
            f"The Delta table {address} uses {', '.join(unknown)}, which incdb cannot read."
        )


def _mapping_mode(table: Any) -> str:
    """The column mapping mode: `none`, `name` or `id`. It applies only if the protocol has it."""
    protocol = table.protocol()
    if protocol.min_reader_version == 2 or "columnMapping" in (protocol.reader_features or ()):
        return str(table.metadata().configuration.get("delta.columnMapping.mode", "none")).lower()
    return "none"


def _resolve(table_uri: str, file_uri: str) -> str:
    """The path of a data file. The log gives a URI, which may be relative to the table's."""
    table, file = urlsplit(table_uri), urlsplit(file_uri)
    scheme, host, *_ = file if file.scheme else table
    path = posixpath.normpath(posixpath.join("/", table.path, file.path))
    if scheme == "file":
        return url2pathname(path if host in ("", "localhost") else f"//{host}{path}")
    return f"{scheme}://{host}{unquote(path)}"


class _DeltaRows(LakeRows):
    def __init__(self, request: Request, table: Any):
        super().__init__(request, pyarrow.schema(table.schema().to_arrow()))
        self._table, self._uri, self._mode = table, table.table_uri, _mapping_mode(table)
        adds = pyarrow.table(table.get_add_actions())
        needed = {"path", "size_bytes", "modification_time", "partition", "deletion_vector"}
        adds = adds.select([column for column in adds.column_names if column in needed])
        self._adds = {_resolve(self._uri, add["path"]): add for add in adds.to_pylist()}
        mapping = [self._mode, *map(_field_mapping, self.used)]
        self.set_files({p: (add["size_bytes"], add) for p, add in self._adds.items()}, mapping)

    @cached_property
    def _selection_vectors(self) -> dict[str, pyarrow.Array]:
        """For each file with a deletion vector, whether each of its rows is still in the table."""
        with self.access.translate_errors(f"read the deletion vectors of {self.location.address}"):
            stream = pyarrow.RecordBatchReader.from_stream(self._table.deletion_vectors())
            vectors = stream.read_all()  # deltalake's own read_all would hold the GIL
        by_uri = zip(vectors["filepath"].to_pylist(), vectors["selection_vector"], strict=True)
        return {_resolve(self._uri, uri): vector.values for uri, vector in by_uri}

    def projection(self, path: str) -> Projection:
        add = self._adds[path]
        is_live = self._selection_vectors[path] if add.get("deletion_vector") else []
        deleted, partition = numpy.flatnonzero(numpy.logical_not(is_live)), add.get("partition")
        return _DeltaFile(path, self.used, self.access, self._mode, partition or {}, deleted)


@dataclass(frozen=True)
class _DeltaFile(Projection):
    access: Access
    mode: str
    partition: dict[str, object]
    deleted: numpy.ndarray

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return filesystem_of(self.path, self.access).open(self.path)

    def deleted_positions(self) -> numpy.ndarray:
        return self.deleted

    def stored_name(self, field: pyarrow.Field, stored: Any) -> str | None:
        if isinstance(stored, pyarrow.Schema) and field.name in self.partition:
            return None
        mapping = field.metadata or {}
        if self.mode == "id":
            names = {(each.metadata or {}).get(FIELD_ID): each.name for each in stored}
            if list(names) == [None]:
                raise SourceError(
                    f"{self.path} has no field ids, but its Delta table maps columns by id."
                )
            return names.get(mapping[_MAPPED_ID])
        wanted = mapping[_MAPPED_NAME].decode() if self.mode == "name" else field.name
        return next((each.name for each in stored if each.name.lower() == wanted.lower()), None)

    def constant(self, field: pyarrow.Field, stored: Any) -> object:
        return self.partition.get(field.name) if isinstance(stored, pyarrow.Schema) else None


def _field_mapping(field: pyarrow.Field) -> object:
    """Everything about a field that decides which stored values it reads."""
    nested = [_field_mapping(field.type.field(index)) for index in range(field.type.num_fields)]
    mapping = field.metadata or {}
    return field.name, str(field.type), mapping.get(_MAPPED_NAME), mapping.get(_MAPPED_ID), nested
