"""Writing a view's answer to a file, which dashboards can read while the database is locked."""

import glob
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from incdb.engine import export
from incdb.engine.failures import translated
from incdb.engine.sql import Statement, join, literal, name, sql
from incdb.errors import StateError
from incdb.paths import match_access
from incdb.sources.files.access import Access, is_remote
from incdb.sources.files.object_storage import Objects
from incdb.storage import records
from incdb.storage.state import State
from incdb.views import destination, footer
from incdb.views.answer import AnswerTable
from incdb.views.catalog import ViewRecord

Usage, require_unused = destination.Usage, destination.require_unused


def require_free(place: str | None, access: Access) -> None:
    if place:
        destination.require_replaceable(None, place, access)


_publishing = threading.RLock()
"""Held until after the commit, so that threads put their files in place in the order of commits."""


@contextmanager
def staged(state: State, view: ViewRecord, access: Access) -> Iterator[None]:
    """Write the file under a hidden name now, and put it in place if the block succeeds.

    Enter this inside the refresh's transaction and leave it after the commit. Then a file that
    cannot be written undoes the refresh, and no file shows an answer that was never committed.
    """
    place = view.definition.publish
    assert place is not None
    destination.check(state, view, place, access)
    write = partial(_write, state, view, Path(place).suffix.lower())
    stage = _staged_object(place, write, access) if is_remote(place) else _staged_file(place, write)
    with _publishing, stage:
        yield


@contextmanager
def _staged_file(place: str, write: Callable[[Path], None]) -> Iterator[None]:
    path = Path(place)
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.tmp")
    try:
        with _errors_translated(place):
            _remove_abandoned_drafts(path)
            if path.exists():
                draft.touch(0o600)  # private until it gets the permissions of the old file
            write(draft)
            match_access(path, draft)
        yield
        with _errors_translated(place):
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _staged_object(address: str, write: Callable[[Path], None], access: Access) -> Iterator[None]:
    with ExitStack() as cleanup:
        with _errors_translated(address):
            write(draft := access.scratch(cleanup) / "draft")
        with Objects(address, access).uploaded(draft, address):
            yield


def _write(state: State, view: ViewRecord, suffix: str, draft: Path) -> None:
    engine, rows = state.engine, _rows(state, view)
    if suffix == ".csv":
        export.write_csv(export.flat(engine.connection.sql(rows)), draft)
    elif suffix == ".xlsx":
        export.write_xlsx(export.flat(engine.connection.sql(rows)), draft)
    else:
        metadata = {
            destination.VIEW_KEY: view.name,
            destination.STATE_KEY: destination.publisher(state),
            footer.KEY: records.dump(footer.Footer.of(state, view)),
        }
        pairs = join(f"{name(key)}: {literal(value)}" for key, value in metadata.items())
        engine.run(
            sql("views/publish:parquet", rows=rows, file=literal(str(draft)), metadata=pairs)
        )
    destination.mark(draft, state)
    with draft.open("r+b") as file:
        os.fsync(file.fileno())


def _rows(state: State, view: ViewRecord) -> Statement:
    answer = AnswerTable(state, view)
    columns = list(state.engine.columns(answer.table))
    renamed = zip(columns, footer.published_names(columns), strict=True)
    return sql(
        "views/publish:rows",
        answer=answer.rows(),
        columns=join(f"answer.{name(old)} AS {name(new)}" for old, new in renamed),
        identity=join(name("answer", column) for column in view.definition.question.identity),
        as_of=view.as_of,
    )


def _remove_abandoned_drafts(path: Path) -> None:
    """This process has locked the database, so any other process that left a draft has died."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*-*.tmp"):
        if not draft.name.startswith(f".{path.name}.{os.getpid()}-"):
            draft.unlink()


@contextmanager
def _errors_translated(place: str) -> Iterator[None]:
    try:
        with translated(StateError, f"Cannot publish to {place}"):
            yield
    except OSError as error:
        raise StateError(f"Cannot publish to {place}: {error.strerror}.") from error
