"""Writing a view's answer to a file, which dashboards can read while the database is locked."""

import glob
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from incdb.engine import export
from incdb.engine.failures import translated
from incdb.engine.sql import Statement, join, literal, name, sql
from incdb.errors import StateError
from incdb.mining import notes
from incdb.paths import match_access
from incdb.queries.summary import Summary
from incdb.sources.files.access import is_remote
from incdb.sources.files.object_storage import Objects
from incdb.storage import records
from incdb.views import asked, destination, footer
from incdb.views.schedule import datetime_of
from incdb.views.stored import StoredView

_publishing = threading.RLock()
"""Held until after the commit, so that threads put their files in place in the order of commits."""


@contextmanager
def staged(view: StoredView) -> Iterator[None]:
    """Write the file under a hidden name now, and put it in place if the block succeeds.

    Enter this inside the refresh's transaction and leave it after the commit. Then a file that
    cannot be written undoes the refresh, and no file shows an answer that was never committed.
    """
    place, access = view.record.definition.publish, view.session.options.access
    assert place is not None
    destination.check(view.state, view.record, place, access)
    with _publishing, (_staged_object if is_remote(place) else _staged_file)(view, place):
        yield


@contextmanager
def _staged_file(view: StoredView, place: str) -> Iterator[None]:
    path = Path(place)
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.tmp")
    try:
        with _errors_translated(place):
            _remove_abandoned_drafts(path)
            if path.exists():
                draft.touch(0o600)  # private until it gets the permissions of the old file
            _write(view, place, draft)
            match_access(path, draft)
        yield
        with _errors_translated(place):
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _staged_object(view: StoredView, address: str) -> Iterator[None]:
    access = view.session.options.access
    metadata = {destination.OBJECT_KEY: destination.publisher(view.state)}
    with ExitStack() as cleanup:
        with _errors_translated(address):
            _write(view, address, draft := access.scratch(cleanup) / "draft")
        with Objects(address, access).uploaded(draft, address, metadata):
            yield


def _write(view: StoredView, place: str, draft: Path) -> None:
    state, engine, rows, suffix = view.state, view.engine, _rows(view), Path(place).suffix.lower()
    if suffix == ".csv":
        export.write_csv(export.flat(engine.connection.sql(rows)), draft)
    elif suffix == ".xlsx":
        export.write_xlsx(engine.connection.sql(rows), draft, _about(view))
    else:
        metadata = {
            destination.VIEW_KEY: view.record.name,
            destination.STATE_KEY: destination.publisher(state),
            footer.KEY: records.dump(footer.Footer.of(state, view.record)),
        }
        pairs = join(f"{name(key)}: {literal(value)}" for key, value in metadata.items())
        engine.run(
            sql("views/publish:parquet", rows=rows, file=literal(str(draft)), metadata=pairs)
        )
    destination.mark(draft, state)
    with draft.open("r+b") as file:
        os.fsync(file.fileno())


def _about(view: StoredView) -> Iterator[tuple[str, str]]:
    """What was asked, as (topic, text), for the second sheet of a workbook."""
    record = view.record
    question = asked.of_view(view, asked.measured(view, Summary(record.baskets, record.threshold)))
    yield "View", record.name
    yield "Query", record.definition.question.query
    yield "As of", f"{datetime_of(record.as_of):%Y-%m-%d %H:%M:%S} UTC"
    yield "Baskets", f"{record.baskets:,}"
    yield from question.words.items()
    yield from (("Note", text) for text in notes.texts(record.notes))


def _rows(view: StoredView) -> Statement:
    answer, record = view.answer, view.record
    columns = list(view.engine.columns(answer.table))
    renamed = zip(columns, footer.published_names(columns), strict=True)
    return sql(
        "views/publish:rows",
        answer=answer.rows(),
        columns=join(f"answer.{name(old)} AS {name(new)}" for old, new in renamed),
        identity=join(name("answer", column) for column in record.definition.question.identity),
        as_of=record.as_of,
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
