"""An Iceberg table's current snapshot. The address is `iceberg://CATALOG/NAMESPACE.TABLE`.

If the table was given as an object, the address ends in a query string with those of the catalog's
properties that hold no secret. Another process can then open the catalog without configuration.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from incdb.errors import MissingError, SourceError, UsageError
from incdb.messages import Message
from incdb.sources.files.access import Access, library
from incdb.sources.files.object_storage import s3_session
from incdb.sources.kind import Kind, Request, SourceArgument
from incdb.sources.kinds.iceberg_file import IcebergFile
from incdb.sources.kinds.lake import LakeRows
from incdb.sources.kinds.projection import Projection
from incdb.sources.location import Location
from incdb.sources.rows import Rows

_ADDRESS = re.compile(r"iceberg://([^/?:@]+)/([^?]+\.[^?]+)(?:\?(.*))?")
_UUID_SUFFIX = re.compile(r"#[-0-9a-f]{36}$")
_STORED_PROPERTIES = ("type", "uri", "warehouse", "s3.endpoint", "s3.region")
_SQLITE = "sqlite:///"
_S3_PROPERTIES = {
    "key": "s3.access-key-id",
    "secret": "s3.secret-access-key",
    "token": "s3.session-token",
    "anon": "s3.anonymous",
    "endpoint_url": "s3.endpoint",
    "region_name": "s3.region",
}
_CREDENTIALS = (".access-key-id", ".profile-name", ".role-arn", "s3.anonymous")
"""The endings of the properties by which a catalog has credentials of its own."""
_DEFAULT_REGION = "us-east-1"


class Iceberg(Kind):
    name = "iceberg"

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        source: Any = given.source
        if isinstance(source, str) and source.startswith("iceberg://"):
            return _location(*_parse_address(source))
        if type(source).__module__.partition(".")[0] != "pyiceberg":
            return None
        if not hasattr(source, "scan"):
            raise UsageError(f"Give the PyIceberg table itself, not a {type(source).__name__}.")
        location = _location(source.catalog.name, source.name(), source.catalog.properties)
        known: Any = given.objects.tables.get(location.address, source)
        uuid = source.metadata.table_uuid
        if known.metadata.table_uuid != uuid:  # another table has the same address
            location = replace(location, address=f"{location.address}#{uuid}")
        given.objects.tables[location.address] = source
        return location

    def open(self, request: Request) -> Rows:
        access, label = request.access, self.location.label
        library("pyiceberg", "iceberg", f"The Iceberg table {label}")
        access.refuse_unsupported("an Iceberg table")
        with access.translate_errors(f"read {label}"):
            table = self._load(request.objects.tables.get(self.location.address), access)
            access.add_secrets(table.io.properties)
            self._require_same_table(str(table.metadata.table_uuid), request.identities)
            if (properties := _with_region(table.io.properties)) != table.io.properties:
                table.io = type(table.io)(properties)  # the catalog's server named an endpoint
            rows = _IcebergRows(request, table)
        return request.spread(rows)

    def _load(self, given: Any, access: Access) -> Any:
        """Load the table's current state from its catalog, without changing the user's objects."""
        from pyiceberg.exceptions import NoSuchTableError
        from pyiceberg.table import StaticTable

        if isinstance(given, StaticTable):
            return copy(given)
        name, table, stored = _parse_address(self.location.address)
        if given:
            catalog = copy(given.catalog)
            catalog.properties = _with_storage_options(catalog.properties, access)
        else:
            catalog = _load_catalog(name, stored, access)
        catalog.properties = _with_region(catalog.properties)
        access.add_secrets(catalog.properties)
        try:
            return catalog.load_table(table)
        except NoSuchTableError:
            raise MissingError(f"The catalog {name!r} has no table {'.'.join(table)!r}.") from None

    def _require_same_table(self, uuid: str, identities: dict[str, str]) -> None:
        """A catalog of the same name may lead to another warehouse than it did before."""
        address, label = self.location.address, self.location.label
        if uuid != (expected := identities.setdefault(address, uuid)):
            raise SourceError(
                f"{label} is now another table: its UUID is {uuid}, and the view's table had "
                f"{expected}. Check the catalog's configuration. To follow the new table, use "
                f"relocate({address!r}, {address!r})."
            )

    def replaced_by(self, other: Location) -> Location:
        return other if other.kind == self.name else super().replaced_by(other)

    def is_named_by(self, text: str) -> bool:
        return text in (self.location.address, self.location.label)


def _parse_address(address: str) -> tuple[str, tuple[str, ...], dict[str, str]]:
    """Split an address into the catalog's name, the table's name and the catalog's properties."""
    match = _ADDRESS.fullmatch(_UUID_SUFFIX.sub("", address))
    properties = dict(parse_qsl(match[3] or "")) if match else {}
    if not match or _without_secrets(properties).keys() != properties.keys():
        raise UsageError(
            "An Iceberg table is named as in iceberg://CATALOG/NAMESPACE.TABLE. Its catalog's "
            "credentials belong in PyIceberg's configuration."
        )
    return unquote(match[1]), tuple(map(unquote, match[2].split("."))), properties


def _location(catalog: str, table: Iterable[str], properties: Mapping[str, str]) -> Location:
    parts = (quote(part, safe="").replace(".", "%2E") for part in table)
    label = f"iceberg://{quote(catalog, safe='')}/{'.'.join(parts)}"
    query = urlencode(_without_secrets(properties), safe=":/")
    return Location(Iceberg.name, f"{label}?{query}" if query else label, label)


def _without_secrets(properties: Mapping[str, Any]) -> dict[str, str]:
    """The properties that are safe to store. A URI with a user or a query may hold a password."""
    public = {key: str(properties[key]) for key in _STORED_PROPERTIES if properties.get(key)}
    if public.get("uri", "").startswith(_SQLITE):
        public["uri"] = _SQLITE + os.path.abspath(public["uri"].removeprefix(_SQLITE))  # noqa: PTH100
    return {key: value for key, value in public.items() if not re.search("[@?]", value)}


def _load_catalog(name: str, stored: dict[str, str], access: Access) -> Any:
    from pyiceberg.catalog import load_catalog
    from pyiceberg.utils.config import Config

    configured: dict[str, Any] = Config().get_catalog_config(name) or {}
    access.add_secrets(configured)
    if not (configured or stored.keys() & {"uri", "type"}):
        raise SourceError(
            f"PyIceberg has no catalog {name!r}. Describe it in .pyiceberg.yaml, or in variables "
            f"such as PYICEBERG_CATALOG__{name.upper()}__URI."
        )
    # In a REST catalog, `warehouse` selects one of the server's catalogs.
    is_rest = configured.get("uri", stored.get("uri", "")).startswith("http")
    comparable = _without_secrets(configured)
    for key in ("uri", "warehouse") if is_rest else ("uri",):
        if key in stored.keys() & configured and comparable.get(key) != stored[key]:
            raise SourceError(
                f"The table is in the catalog at {stored[key]}, but PyIceberg's catalog "
                f"{name!r} is another one. "
                + Message("If the table has moved, point the views at it with {RELOCATE}.")
            )
    properties = {"init_catalog_tables": "false"} | stored | configured
    return load_catalog(name, **_with_storage_options(properties, access))


def _with_storage_options(properties: Mapping[str, Any], access: Access) -> dict[str, Any]:
    """A catalog's properties, with `storage_options` for whatever they leave open."""
    options = access.s3()
    if any(key.endswith(_CREDENTIALS) for key in properties):
        options = {option: options.get(option) for option in ("endpoint_url", "region_name")}
    elif access.is_set("profile") or access.is_set("session"):
        options |= s3_session(access)  # PyIceberg's default FileIO ignores s3.profile-name
    if "client.region" in properties:
        options.pop("region_name", None)
    added = {key: str(options[name]) for name, key in _S3_PROPERTIES.items() if options.get(name)}
    return added | dict(properties)


def _with_region(properties: Mapping[str, Any]) -> dict[str, Any]:
    """Without a region, PyIceberg asks AWS for the bucket's, even if there is another endpoint."""
    has_region = properties.get("s3.region") or properties.get("client.region")
    if properties.get("s3.endpoint") and not has_region:
        return {**properties, "s3.region": _DEFAULT_REGION}
    return dict(properties)


class _IcebergRows(LakeRows):
    def __init__(self, request: Request, table: Any):
        super().__init__(request, table.schema().as_arrow())
        self._io, self._specs = table.io, table.specs()
        projected, name_mapping = table.schema().select(*self.used.names), table.name_mapping()
        self._names = dict(_mapped_names(name_mapping or ()))
        self._defaults = {n: projected.find_field(n).initial_default for n in projected.field_ids}
        self._tasks = {task.file.file_path: task for task in table.scan().plan_files()}
        self.set_files(
            {
                path: (task.file.file_size_in_bytes, sorted(d.file_path for d in task.delete_files))
                for path, task in self._tasks.items()
            },
            [projected.fields, name_mapping],
        )

    def projection(self, path: str) -> Projection:
        task = self._tasks[path]
        partition = {
            field.source_id: task.file.partition[position]
            for position, field in enumerate(self._specs[task.file.spec_id].fields)
            if str(field.transform) == "identity"
        }
        return IcebergFile(path, self.used, self._io, task, partition, self._names, self._defaults)


def _mapped_names(name_mapping: Iterable[Any]) -> Iterator[tuple[int, list[str]]]:
    for field in name_mapping:
        yield field.field_id, field.names
        yield from _mapped_names(field.fields)
