"""A view's answer as a file, which dashboards can read while the database is held."""

import glob
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow
from pyarrow import parquet

from incdb.engine import export
from incdb.engine.failures import translated
from incdb.engine.sql import join, literal, name, rows_of
from incdb.errors import StateError, UsageError
from incdb.paths import covers, match_access
from incdb.sources.files.access import Access, is_remote
from incdb.sources.files.object_storage import Objects
from incdb.sources.location import Location
from incdb.storage import records
from incdb.storage.baskets import StoreRecord, store_records
from incdb.storage.state import State
from incdb.views import catalog, footer, origin
from incdb.views.answer import AnswerTable
from incdb.views.catalog import ViewRecord

SPREADSHEETS = {".csv": export.write_csv, ".xlsx": export.write_xlsx}
"""The formats beside Parquet. Lists are flat in them."""

_MARK = "incdb_view"
"""The key, in a file's metadata, that tells a published answer from the user's own data."""

_one_at_a_time = threading.RLock()
"""Held past the commit, so that the file of a later refresh in another thread comes later."""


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


@contextmanager
def staged(state: State, view: ViewRecord, access: Access) -> Iterator[None]:
    """Write the file under a hidden name now, and put it in place if the block succeeds.

    Enter this inside the refresh's transaction and leave it after the commit: a file that cannot
    be written then undoes the refresh, and no file shows an answer that was never committed.
    """
    if (place := view.definition.publish) is None:
        yield
        return
    _check(state, view, place, access)
    write = partial(_write, state, view, Path(place).suffix.lower())
    in_place = (
        _as_object(place, write, access) if is_remote(place) else _as_file(Path(place), write)
    )
    with _one_at_a_time, in_place:
        yield


@contextmanager
def _as_file(path: Path, write: Callable[[Path], None]) -> Iterator[None]:
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.tmp")
    try:
        with _told(path):
            _remove_dead_drafts(path)
            if path.exists():
                draft.touch(0o600)  # nobody may read it who cannot read the file
            write(draft)
            match_access(path, draft)
        yield
        with _told(path):
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _as_object(address: str, write: Callable[[Path], None], access: Access) -> Iterator[None]:
    with ExitStack() as cleanup:
        with _told(address):
            write(draft := access.scratch(cleanup) / "draft")
        with Objects(address, access).uploaded(draft, address):
            yield


def _write(state: State, view: ViewRecord, suffix: str, draft: Path) -> None:
    """Each row has an id, and the time that it is true of."""
    row_id = f"md5(json_array({join(map(name, view.definition.question.identity))}))"
    columns = f"*, {row_id} AS row_id, make_timestamptz({view.as_of}::BIGINT) AS as_of"
    rows = rows_of(AnswerTable(state, view).rows(), columns=columns)
    if write := SPREADSHEETS.get(suffix):
        write(export.flat(state.engine.connection.sql(rows)), draft)
    else:
        about = {_MARK: view.name, footer.KEY: records.dump(footer.Footer.of(state, view))}
        mark = f"KV_METADATA {{{join(f'{name(k)}: {literal(v)}' for k, v in about.items())}}}"
        options = f"FORMAT parquet, USE_TMP_FILE false, {mark}"
        state.engine.run(f"COPY ({rows}) TO {literal(str(draft))} ({options})")
    with draft.open("r+b") as file:
        os.fsync(file.fileno())


def _remove_dead_drafts(path: Path) -> None:
    """We hold the database, so another process's draft is one that it died over."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*-*.tmp"):
        if not draft.name.startswith(f".{path.name}.{os.getpid()}-"):
            draft.unlink()


@contextmanager
def _told(path: Path | str) -> Iterator[None]:
    try:
        with translated(StateError, f"Cannot publish to {path}"):
            yield
    except OSError as error:
        raise StateError(f"Cannot publish to {path}: {error.strerror}.") from error


def _check(state: State, view: ViewRecord, place: str, access: Access) -> None:
    stores = {store.id: store for store in store_records(state).all()}
    if place in (state.path, *(store.warehouse for store in stores.values())):
        raise _refusal(place, "that is the database")
    views = (Usage.of(other, stores[other.store]) for other in catalog.all_views(state))
    require_unused(place, view.name, views)
    require_free(place, access)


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


def _as_path(folder: str, place: str) -> Path:
    """Addresses compare as paths do, and s3a:// is s3://."""
    return Path(folder, re.sub("^s3a://", "s3://", place))


def require_free(place: str | None, access: Access) -> None:
    """Only an answer that was published earlier may be replaced."""
    with ExitStack() as cleanup:
        found = _fetched(place, access, cleanup) if place and is_remote(place) else place
        if place and found and os.path.lexists(found) and not _is_published(Path(found)):
            raise _refusal(place, "there is a file there that incdb did not write")


def _fetched(address: str, access: Access, cleanup: ExitStack) -> str | None:
    """As much of an object as tells who wrote it."""
    objects = Objects(address, access)
    if not objects.is_file(address):
        return None
    fetch = objects.local if Path(address).suffix.lower() in SPREADSHEETS else objects.footers
    return fetch(objects.stamps([address]), cleanup)[address]


def _is_published(path: Path) -> bool:
    if (suffix := path.suffix.lower()) in SPREADSHEETS:
        return export.header_of(path, suffix)[-2:] == ["row_id", "as_of"]
    try:
        return _MARK.encode() in (parquet.read_metadata(path).metadata or {})
    except (OSError, pyarrow.ArrowException):
        return False


def _refusal(path: str, cause: str) -> UsageError:
    return UsageError(f"Cannot publish to {path}: {cause}. Choose another path for publish.")
