"""Checks that a view may publish to a path: that it overwrites no data, and no other view's file.

A published file records the path of the state file that published it. Parquet has room for that in
its footer. CSV has none, so spreadsheets have it in an extended attribute, where the system has
those, or in the metadata of their object.
"""

import os
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

import pyarrow
from pyarrow import parquet

from incdb.engine import export
from incdb.errors import UsageError
from incdb.paths import covers
from incdb.sources.files.access import Access, is_remote
from incdb.sources.files.object_storage import Objects
from incdb.sources.location import Location
from incdb.storage.baskets import StoreRecord, store_records
from incdb.storage.state import State
from incdb.views import catalog, origin
from incdb.views.catalog import ViewRecord

SPREADSHEETS = (".csv", ".xlsx")

VIEW_KEY = "incdb_view"
"""The key in a Parquet footer that distinguishes a published answer from the user's own data."""
STATE_KEY = "incdb_state"
OBJECT_KEY = "incdb-state"
_ATTRIBUTE = "user.incdb_state"
"""The keys of the `publisher` in a footer, in an object's metadata, and in a file's attributes."""


class Usage(NamedTuple):
    """What a view reads and writes."""

    name: str
    directory: str
    sources: list[Location]
    publish: str | None

    @staticmethod
    def of(view: ViewRecord, store: StoreRecord) -> "Usage":
        sources = origin.locations(view, store)
        return Usage(view.name, view.directory, sources, view.definition.publish)


def check(state: State, view: ViewRecord, place: str, access: Access) -> None:
    """Raise a `UsageError` if `view` may not publish to `place`."""
    stores = {store.id: store for store in store_records(state).all()}
    if place in (state.path, *(store.warehouse for store in stores.values())):
        raise _refusal(place, "that is the database")
    views = (Usage.of(other, stores[other.store]) for other in catalog.all_views(state))
    require_unused(place, view.name, views)
    require_replaceable(state, place, access)


def require_unused(place: str, view_name: str, views: Iterable[Usage]) -> None:
    """No view may read the file, and no other view may write it."""
    for other in views:
        if other.name != view_name and other.publish == place:
            raise _refusal(place, f"view {other.name!r} is published there")
        folder = os.path.realpath(other.directory)
        for source in other.sources:
            reads = (_as_path(folder, read) for read in origin.paths_in(source))
            if any(covers(read, _as_path(folder, place)) for read in reads):
                raise _refusal(
                    place, f"view {other.name!r} would read it as part of {source.label}"
                )


def require_replaceable(state: State, place: str, access: Access) -> None:
    """A file at `place` must have been published, by this state file or by one that is gone."""
    with ExitStack() as cleanup:
        objects = Objects(place, access) if is_remote(place) else None
        local = _fetched(objects, place, cleanup) if objects else place
        if local is None or not os.path.lexists(local):
            return
        found = _publisher_of(Path(local))
        if objects and found == "":
            found = objects.metadata(place).get(OBJECT_KEY, "")
    if found is None:
        raise _refusal(place, "there is a file there that incdb did not write")
    other = Path(os.fsdecode(unquote_to_bytes(found)))
    exists = os.path.isfile(other)  # noqa: PTH113  # Path.is_file raises in a private folder
    if exists and not (state.path and other.samefile(state.path)):
        raise UsageError(
            f"Cannot publish to {place}: a view in {other} is published there. Choose another "
            "path for publish or, if that view no longer publishes it, delete the file."
        )


def publisher(state: State) -> str:
    """The path of the state file, in ASCII. It is empty for a database in memory."""
    return quote_from_bytes(os.fsencode(state.path or ""))


def mark(file: Path, state: State) -> None:
    """Record the publisher in an extended attribute, which not every system has."""
    with suppress(OSError, AttributeError):
        os.setxattr(file, _ATTRIBUTE, publisher(state).encode())


def _publisher_of(file: Path) -> str | None:
    """None if incdb did not publish the file, and empty if its publisher is not recorded."""
    if (suffix := file.suffix.lower()) in SPREADSHEETS:
        if export.header_of(file, suffix)[-2:] != ["row_id", "as_of"]:
            return None
        with suppress(OSError, AttributeError):
            return os.getxattr(file, _ATTRIBUTE).decode()
        return ""
    with suppress(OSError, pyarrow.ArrowException):
        metadata = parquet.read_metadata(file).metadata or {}
        if VIEW_KEY.encode() in metadata:
            return str(metadata.get(STATE_KEY.encode(), b"").decode())
    return None


def _fetched(objects: Objects, address: str, cleanup: ExitStack) -> str | None:
    """A local copy of enough of an object to see who wrote it, or None if there is no object."""
    if not objects.is_file(address):
        return None
    fetch = objects.local if Path(address).suffix.lower() in SPREADSHEETS else objects.footers
    return fetch(objects.stamps([address]), cleanup)[address]


def _as_path(folder: str, place: str) -> Path:
    """A path or an address as a `Path`, for comparing. s3a:// is the same as s3://."""
    return Path(folder, re.sub("^s3a://", "s3://", place))


def _refusal(path: str, cause: str) -> UsageError:
    return UsageError(f"Cannot publish to {path}: {cause}. Choose another path for publish.")
