"""A view's answer as a file, which dashboards can read while the database is held."""

import glob
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow
from pyarrow import parquet

from incdb.engine import export
from incdb.engine.failures import translated
from incdb.engine.sql import join, literal, name, rows_of
from incdb.errors import StateError, UsageError
from incdb.paths import covers, match_access
from incdb.storage.baskets import store_records
from incdb.storage.state import State
from incdb.views import catalog, origin
from incdb.views.answer import AnswerTable
from incdb.views.catalog import ViewRecord

SPREADSHEETS = {".csv": export.write_csv, ".xlsx": export.write_xlsx}
"""The formats beside Parquet. Lists are flat in them."""

_MARK = "incdb_view"
"""The key, in a file's metadata, that tells a published answer from the user's own data."""

_one_at_a_time = threading.RLock()
"""Held past the commit, so that the file of a later refresh in another thread comes later."""


@contextmanager
def staged(state: State, view: ViewRecord) -> Iterator[None]:
    """Write the file under a hidden name now, and put it in place if the block succeeds.

    Enter this inside the refresh's transaction and leave it after the commit: a file that cannot
    be written then undoes the refresh, and no file shows an answer that was never committed.
    """
    if view.definition.publish is None:
        yield
        return
    path = Path(view.definition.publish)
    _check(state, view, path)
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.tmp")
    with _one_at_a_time:
        try:
            with _told(path):
                _remove_dead_drafts(path)
                if path.exists():
                    draft.touch(0o600)  # nobody may read it who cannot read the file
                _write(state, view, draft, path.suffix.lower())
                match_access(path, draft)
            yield
            with _told(path):
                draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def _write(state: State, view: ViewRecord, draft: Path, suffix: str) -> None:
    """Each row has an id, and the time that it is true of."""
    row_id = f"md5(json_array({join(map(name, view.definition.question.identity))}))"
    columns = f"*, {row_id} AS row_id, make_timestamptz({view.as_of}::BIGINT) AS as_of"
    rows = rows_of(AnswerTable(state, view).rows(), columns=columns)
    if write := SPREADSHEETS.get(suffix):
        write(export.flat(state.engine.connection.sql(rows)), draft)
    else:
        mark = f"KV_METADATA {{{name(_MARK)}: {literal(view.name)}}}"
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
def _told(path: Path) -> Iterator[None]:
    try:
        with translated(StateError, f"Cannot publish to {path}"):
            yield
    except OSError as error:
        raise StateError(f"Cannot publish to {path}: {error.strerror}.") from error


def _check(state: State, view: ViewRecord, path: Path) -> None:
    stores = {store.id: store for store in store_records(state).all()}
    if str(path) in (state.path, *(store.warehouse for store in stores.values())):
        raise _refusal(path, "that is the database")
    for other in catalog.all_views(state):
        if other.id != view.id and other.definition.publish == str(path):
            raise _refusal(path, f"view {other.name!r} is published there")
        for place in origin.locations(other, stores[other.store]):
            if any(covers(Path(other.directory, read), path) for read in origin.paths_in(place)):
                raise _refusal(path, f"view {other.name!r} would read it as part of {place.label}")
    require_free(str(path))


def require_free(place: str | None) -> None:
    """Only an answer that was published earlier may be replaced."""
    if place and os.path.lexists(place) and not _is_published(Path(place)):
        raise _refusal(Path(place), "there is a file there that incdb did not write")


def _is_published(path: Path) -> bool:
    if (suffix := path.suffix.lower()) in SPREADSHEETS:
        return export.header_of(path, suffix)[-2:] == ["row_id", "as_of"]
    try:
        return _MARK.encode() in (parquet.read_metadata(path).metadata or {})
    except (OSError, pyarrow.ArrowException):
        return False


def _refusal(path: Path, cause: str) -> UsageError:
    return UsageError(f"Cannot publish to {path}: {cause}. Choose another path for publish.")
