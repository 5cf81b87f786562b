"""Making, refreshing and dropping views. Each is one transaction, which a failure undoes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from incdb.errors import Error, UsageError
from incdb.maintenance.planner import Plan
from incdb.sources import kinds
from incdb.sources.location import Location
from incdb.sources.source import Source
from incdb.sources.window import instant
from incdb.storage.copy import Copy, CopyRecord, is_sharded
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import origin, parts, publish, runs
from incdb.views import record as records
from incdb.views.record import Definition, Failure, ViewRecord
from incdb.views.runs import Run
from incdb.views.upkeep import UNSEEN, Upkeep


def create(
    session: Session, name: str, source: Source, definition: Definition, *, replaces: bool
) -> None:
    started, clock = session.now(), time.perf_counter()
    with ExitStack() as after_commit, session.writing() as state:
        old = records.named(records.all_views(state), name)
        if old and not replaces:
            raise UsageError(
                f"There is already a view {old.name!r}. Pass replace=True to replace it."
            )
        if not old and state.has("incdb", name):
            raise UsageError(
                f"The schema incdb has a table {name!r} of yours. Choose another name."
            )
        copy = _copy_for(session, state, session.with_settings(source))
        if old:
            _remove_view(state, old)
        view = ViewRecord(state.next_id(), name, definition, copy.id, UNSEEN, last_run=1)
        view.directory = str(Path.cwd())
        upkeep = Upkeep(state, view, copy, session.budget, instant(session.now()))
        upkeep.read_source(session.warehouse)
        upkeep.plan()
        upkeep.run()
        upkeep.finish(records.all_views(state))
        seconds = time.perf_counter() - clock
        run = Run(started, "remine", view.baskets, 0, 1, seconds, "the view is new")
        runs.log(state, view, run)
        if old:
            _release_copy(state, old.copy)
        after_commit.enter_context(publish.staged(state, view))
    runs.announce(name, run)


def refresh(
    session: Session,
    name: str,
    requested: str = "auto",
    *,
    altered: Definition | None = None,
    frame: Location | None = None,
) -> Run:
    """Follow the source or, if `altered` keeps the window, the stored baskets."""
    started, clock = session.now(), time.perf_counter()
    with (
        _failure_logged(session, name, started, clock, is_setback=altered is None),
        ExitStack() as after_commit,
        session.writing() as state,
    ):
        views = records.all_views(state)
        view = records.find(state, name)
        reads_source = altered is None or altered.window != view.definition.window
        is_altered = altered is not None and altered.question != view.definition.question
        view.definition = altered or view.definition
        view.last_run += 1
        upkeep = open_upkeep(session, state, view)
        if frame:
            _hand_frame(upkeep.copy.record, frame)
        if reads_source:
            warehouse = origin.warehouse_of(session, state, view, upkeep.copy.record)
            upkeep.read_source(warehouse, requested)
            view.failure = None
        upkeep.plan(requested)
        plan, passes = upkeep.run(requested, is_altered=is_altered)
        upkeep.finish(views)
        change, seconds = plan.figures, time.perf_counter() - clock
        run = Run(
            started,
            plan.strategy,
            change.added,
            change.removed,
            passes,
            seconds,
            plan.reason,
        )
        runs.log(state, view, run)
        after_commit.enter_context(publish.staged(state, view))
    run = replace(run, seconds=time.perf_counter() - clock)
    runs.announce(name, run)
    return run


def attempt(session: Session, name: str) -> Run:
    """Refresh a view, and give any failure as its run."""
    started, clock = session.now(), time.perf_counter()
    try:
        return refresh(session, name)
    except Exception as error:
        return _failed(started, clock, error)


def explain(session: Session, name: str, requested: str = "auto") -> Plan:
    """Go as far as a refresh's plan, then undo it all."""
    with session.writing(commit=False) as state:
        view = records.find(state, name)
        upkeep = open_upkeep(session, state, view)
        upkeep.read_source(origin.warehouse_of(session, state, view, upkeep.copy.record), requested)
        return upkeep.plan(requested)


def drop(session: Session, name: str) -> None:
    with session.writing() as state:
        view = records.find(state, name)
        _remove_view(state, view)
        _release_copy(state, view.copy)


def open_upkeep(session: Session, state: State, view: ViewRecord) -> Upkeep:
    (copy,) = state.load("copies", CopyRecord, view.copy)
    session.use_settings(copy.source)
    return Upkeep(state, view, copy, session.budget, instant(session.now()))


def _copy_for(session: Session, state: State, source: Source) -> CopyRecord:
    """The copy that other views have of this source, or else a new one."""
    with source.open(session.warehouse, state.engine) as lines:
        types, is_spread = lines.types(), lines.rows.is_spread
    warehouse = str(session.warehouse.path) if session.warehouse.path else None
    for copy in state.load("copies", CopyRecord):
        is_alike = (copy.source, copy.warehouse, copy.types) == (source, warehouse, types)
        if (
            is_alike
            and is_sharded(state, copy) == is_spread
            and not state.engine.shards.is_lost(state.table("pieces", copy.id))
        ):
            return copy
    return CopyRecord(state.next_id(), source, warehouse, types)


def _hand_frame(copy: CopyRecord, frame: Location) -> None:
    copy.source = replace(copy.source, location=kinds.of(copy.source.location).replaced_by(frame))


def _remove_view(state: State, view: ViewRecord) -> None:
    tables = (state.table(table, view.id) for table in records.TABLES)
    state.drop(state.answer(view.name), *tables)
    for part in view.parts:
        parts.drop(state, part)
    state.engine.delete(state.table("runs"), f"view = {view.id}")
    state.remove("views", view.id)


def _release_copy(state: State, key: int) -> None:
    """Delete what no remaining view needs of a copy. Shards wait for a refresh to do that."""
    copy = Copy.stored(state, *state.load("copies", CopyRecord, key))
    moments = [view.moment for view in records.all_views(state) if view.copy == key]
    if not moments:
        state.drop(copy.pieces, copy.dictionary)
        state.remove("copies", key)
    elif not is_sharded(state, copy.record):
        copy.forget(moments)
        state.save("copies", copy.record)


@contextmanager
def _failure_logged(
    session: Session, name: str, started: datetime, clock: float, *, is_setback: bool
) -> Iterator[None]:
    """A setback makes the view a failing one. A refused `alter` is none, and nor is Ctrl-C."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        failed = _failed(started, clock, error)
        runs.announce(name, failed)
        # What stopped the refresh may stop the log too; the first error is the one to tell.
        with suppress(Error), session.writing(wait=False) as state:
            view = records.find(state, name)
            view.last_run += 1
            if is_setback and isinstance(error, Exception):
                count = view.failure.count + 1 if view.failure else 1
                view.failure = Failure(instant(session.now()), count, str(failed.error))
            runs.log(state, view, failed)
        raise


def _failed(started: datetime, clock: float, error: BaseException) -> Run:
    if isinstance(error, KeyboardInterrupt):
        told = "Interrupted."
    else:
        told = str(error) if isinstance(error, Error) else repr(error)
    return Run(started, None, seconds=time.perf_counter() - clock, error=told)
