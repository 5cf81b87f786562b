"""An Iceberg table's current snapshot. The address is `iceberg://CATALOG/NAMESPACE.TABLE`.

For a table that was given as an object, it goes on with those of the catalog's properties that
are no secrets, so that another process finds a catalog that has no configuration.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

import pyarrow

from incdb.errors import MissingError, SourceError, UsageError
from incdb.sources.files.access import Access, library
from incdb.sources.kind import Given, Kind, Request
from incdb.sources.kinds.lake import Batches, LakeRows
from incdb.sources.location import Location
from incdb.sources.rows import Rows

_ADDRESS = re.compile(r"iceberg://([^/?:@]+)/([^?]+\.[^?]+)(?:\?(.*))?")
_STORED = ("type", "uri", "warehouse", "s3.endpoint", "s3.region")
_SQLITE = "sqlite:///"
_S3_PROPERTIES = {
    "key": "s3.access-key-id",
    "secret": "s3.secret-access-key",
    "token": "s3.session-token",
    "profile": "s3.profile-name",
    "anon": "s3.anonymous",
    "endpoint_url": "s3.endpoint",
    "region_name": "s3.region",
}


class Iceberg(Kind):
    name = "iceberg"

    @classmethod
    def locate(cls, given: Given) -> Location | None:
        source: Any = given.source
        if isinstance(source, str) and source.startswith("iceberg://"):
            return _location(*_parts(source))
        if type(source).__module__.partition(".")[0] != "pyiceberg":
            return None
        if not hasattr(source, "scan"):
            raise UsageError(f"Give the PyIceberg table itself, not a {type(source).__name__}.")
        location = _location(source.catalog.name, source.name(), source.catalog.properties)
        given.frames[location.address] = source
        return location

    def open(self, request: Request) -> Rows:
        access, label = request.access, self.location.label
        library("pyiceberg", "iceberg", f"The Iceberg table {label}")
        with access.told(f"read {label}"):
            table = self._current(request.frames.get(self.location.address), access)
            access.hide(table.io.properties)
            rows = _IcebergRows(request, table)
        return request.spread(rows)

    def _current(self, given: Any, access: Access) -> Any:
        """The table as its catalog has it now. The user's own object is left as it is."""
        from pyiceberg.exceptions import NoSuchTableError
        from pyiceberg.table import StaticTable

        if isinstance(given, StaticTable):
            return given
        name, table, stored = _parts(self.location.address)
        catalog = given.catalog if given else _catalog(name, stored, access)
        access.hide(catalog.properties)
        try:
            return catalog.load_table(table)
        except NoSuchTableError:
            raise MissingError(f"The catalog {name!r} has no table {'.'.join(table)!r}.") from None

    def replaced_by(self, other: Location) -> Location:
        return other if other.kind == self.name else super().replaced_by(other)

    def is_called(self, text: str) -> bool:
        return text in (self.location.address, self.location.label)


def _parts(address: str) -> tuple[str, tuple[str, ...], dict[str, str]]:
    """The catalog's name, the table's, and the catalog's properties."""
    match = _ADDRESS.fullmatch(address)
    properties = dict(parse_qsl(match[3] or "")) if match else {}
    if not match or _public(properties).keys() != properties.keys():
        raise UsageError(
            "An Iceberg table is named as in iceberg://CATALOG/NAMESPACE.TABLE. Its catalog's "
            "credentials belong in PyIceberg's configuration."
        )
    return unquote(match[1]), tuple(map(unquote, match[2].split("."))), properties


def _location(catalog: str, table: Iterable[str], properties: Mapping[str, str]) -> Location:
    parts = (quote(part, safe="").replace(".", "%2E") for part in table)
    label = f"iceberg://{quote(catalog, safe='')}/{'.'.join(parts)}"
    query = urlencode(_public(properties), safe=":/")
    return Location(Iceberg.name, f"{label}?{query}" if query else label, label)


def _public(properties: Mapping[str, Any]) -> dict[str, str]:
    """A URI with a user or a query may hold a password."""
    public = {key: str(properties[key]) for key in _STORED if properties.get(key)}
    if public.get("uri", "").startswith(_SQLITE):
        public["uri"] = _SQLITE + os.path.abspath(public["uri"].removeprefix(_SQLITE))  # noqa: PTH100
    return {key: value for key, value in public.items() if not re.search("[@?]", value)}


def _catalog(name: str, stored: dict[str, str], access: Access) -> Any:
    from pyiceberg.catalog import load_catalog
    from pyiceberg.utils.config import Config

    configured: dict[str, Any] = Config().get_catalog_config(name) or {}
    access.hide(configured)
    if not (configured or stored.keys() & {"uri", "type"}):
        raise SourceError(
            f"PyIceberg has no catalog {name!r}. Describe it in .pyiceberg.yaml, or in variables "
            f"such as PYICEBERG_CATALOG__{name.upper()}__URI."
        )
    if "uri" in stored.keys() & configured and _public(configured).get("uri") != stored["uri"]:
        raise SourceError(
            f"The table is in the catalog at {stored['uri']}, but PyIceberg's catalog {name!r} is "
            "another. If it has moved, point the views at it with relocate(old, new)."
        )
    properties: dict[str, Any] = {"init_catalog_tables": "false"} | stored | configured
    if not any(key.endswith((".access-key-id", ".profile-name")) for key in properties):
        given = {_S3_PROPERTIES[option]: str(value) for option, value in access.s3().items()}
        properties = given | properties
    return load_catalog(name, **properties)


class _IcebergRows(LakeRows):
    def __init__(self, request: Request, table: Any):
        super().__init__(request, table.schema().as_arrow())
        self._metadata, self._io = table.metadata, table.io
        self._projected = table.schema().select(*self.read.names)
        self._tasks = {task.file.file_path: task for task in table.scan().plan_files()}
        self.set_files(
            {
                path: (task.file.file_size_in_bytes, sorted(d.file_path for d in task.delete_files))
                for path, task in self._tasks.items()
            },
            [self._projected.fields, table.name_mapping()],
        )

    def batches(self, path: str) -> Batches:
        return _File(self._metadata, self._io, self._projected, self._tasks[path])


@dataclass(frozen=True)
class _File:
    metadata: Any
    io: Any
    projected: Any
    task: Any

    def __call__(self) -> Iterator[pyarrow.RecordBatch]:
        from pyiceberg.expressions import AlwaysTrue
        from pyiceberg.io.pyarrow import ArrowScan

        scan = ArrowScan(self.metadata, self.io, self.projected, AlwaysTrue())
        return scan.to_record_batches([self.task])
