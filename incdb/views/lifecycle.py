"""Making, refreshing and dropping views. Each is one transaction, which a failure undoes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from incdb.engine.redaction import redact
from incdb.errors import Error, SourceError, UsageError
from incdb.maintenance.planner import Plan
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import instant
from incdb.sources.location import Location
from incdb.storage.baskets import BasketStore, StoreRecord, is_sharded, store_records
from incdb.storage.session import Session
from incdb.storage.state import PUBLIC_SCHEMAS, State
from incdb.views import catalog, publish, runs
from incdb.views.answer import AnswerTable
from incdb.views.catalog import Definition, Failure, ViewRecord
from incdb.views.origin import NO_FRAMES, Frames
from incdb.views.refresh import Refresh
from incdb.views.runs import Run
from incdb.views.stored import StoredView


@dataclass
class Batch:
    """Changes to any number of views, in one transaction."""

    session: Session
    state: State
    after_commit: ExitStack
    done: dict[str, Run] = field(default_factory=dict)

    def create(
        self, name: str, source: Source, definition: Definition, *, keeps_history: bool = False
    ) -> None:
        """Make a view, in place of any of that name, whose runs and changes it may keep."""
        session, state = self.session, self.state
        started, clock = session.now(), time.perf_counter()
        old = catalog.named(catalog.all_views(state), name)
        for schema in PUBLIC_SCHEMAS:
            if not old and state.has(schema, name):
                raise UsageError(
                    f"The schema {schema} has a table {name!r} of yours. Choose another name."
                )
        source = session.with_settings(source)
        session.use_settings(source)
        store = _store_for(session, state, source)
        view = ViewRecord(state.next_id(), name, definition, store.id, last_run=1)
        view.directory, past = str(Path.cwd()), None
        if old and keeps_history:
            view.last_run, past = old.last_run + 1, AnswerTable(state, old).past()
            runs.transfer(state, old, view)
        if old:
            _remove_view(state, old)
        stored = StoredView(session, state, view, BasketStore.stored(state, store))
        first = Refresh(stored, instant(session.now()))
        first.read_source()
        first.run(first.plan(), catalog.all_views(state))
        if past:
            stored.answer.follow(past)
        state.create_log_views(name, view.id)
        reason = "its definition changed" if past else "the view is new"
        self._log(
            view, Run(started, "remine", view.baskets, 0, 1, time.perf_counter() - clock, reason)
        )
        if old:
            _release_store(state, old.store)

    def refresh(
        self,
        name: str,
        requested: str = "auto",
        *,
        altered: Definition | None = None,
        frames: Frames = NO_FRAMES,
        is_scheduled: bool = False,
    ) -> None:
        """Follow the source or, if `altered` keeps the window, the stored baskets."""
        session, state = self.session, self.state
        started, clock = session.now(), time.perf_counter()
        views = catalog.view_records(state).all()
        view = catalog.find(views, name)
        stored = StoredView.open(session, state, view)
        definition, had_baskets = view.definition, view.baskets
        view.definition, view.last_run = altered or definition, view.last_run + 1
        frames.hand_to(view, stored.store.record)
        step = Refresh(stored, instant(session.now()), requested)
        if altered is None or altered.window != definition.window or not view.snapshot.version:
            step.read_source()
            view.failure = None
        if is_scheduled and definition.item_info and step.has_lost_item_info():
            raise _emptied("items", definition.item_info.location)
        plan = step.plan(is_altered=view.definition.question != definition.question)
        plan, passes = step.run(plan, views)
        if is_scheduled and had_baskets and not view.baskets:
            raise _emptied("baskets", stored.store.record.source.location)
        change, seconds = plan.figures, time.perf_counter() - clock
        self._log(
            view,
            Run(started, plan.strategy, change.added, change.removed, passes, seconds, plan.reason),
        )

    def drop(self, name: str) -> None:
        view = catalog.find(catalog.all_views(self.state), name)
        _remove_view(self.state, view)
        _release_store(self.state, view.store)

    def publish(self, name: str) -> None:
        """Write a view's file, which appears after the commit. Other views may give way first."""
        view = catalog.find(catalog.all_views(self.state), name)
        if view.definition.publish and view.name in self.done:
            StoredView.open(self.session, self.state, view)  # for its time zone
            access = self.session.options.access
            self.after_commit.enter_context(publish.staged(self.state, view, access))

    def _log(self, view: ViewRecord, run: Run) -> None:
        self.done[view.name] = runs.log(self.state, view, run)


@contextmanager
def changing(session: Session) -> Iterator[Batch]:
    with ExitStack() as after_commit, session.writing() as state:
        batch = Batch(session, state, after_commit)
        yield batch
    for name, run in batch.done.items():
        runs.announce(name, run)


def create(
    session: Session, name: str, source: Source, definition: Definition, *, replaces: bool
) -> None:
    with changing(session) as batch:
        if not replaces and (old := catalog.named(catalog.all_views(batch.state), name)):
            raise UsageError(
                f"There is already a view {old.name!r}. Pass replace=True to replace it."
            )
        batch.create(name, source, definition)
        batch.publish(name)


def refresh(
    session: Session,
    name: str,
    requested: str = "auto",
    *,
    altered: Definition | None = None,
    frames: Frames = NO_FRAMES,
    is_scheduled: bool = False,
) -> Run:
    started, clock = session.now(), time.perf_counter()
    with (
        _failure_logged(session, name, started, clock, is_setback=altered is None),
        changing(session) as batch,
    ):
        batch.refresh(name, requested, altered=altered, frames=frames, is_scheduled=is_scheduled)
        batch.publish(name)
    (run,) = batch.done.values()
    return replace(run, seconds=time.perf_counter() - clock)


def attempt(session: Session, name: str) -> Run:
    """Refresh a view that is due, and give any failure as its run."""
    started, clock = session.now(), time.perf_counter()
    try:
        return refresh(session, name, is_scheduled=True)
    except Exception as error:
        return _failed(started, clock, error)


def explain(session: Session, name: str, requested: str = "auto") -> Plan:
    """Go as far as a refresh's plan, on a scratch copy of the stored baskets."""
    with session.reading() as state:
        view = StoredView.open(session, state, name)
        view.require_at_hand()
        step = Refresh(replace(view, store=view.store.copied()), instant(session.now()), requested)
        step.read_source()
        return step.plan()


def drop(session: Session, name: str) -> None:
    with changing(session) as batch:
        batch.drop(name)


def _emptied(rows: str, place: Location) -> SourceError:
    return SourceError(
        f"There are no {rows} in {place.label} any more, as if it were being loaded again, so the "
        "view keeps its answer. If it is meant to be empty, refresh the view by name: a plain "
        "refresh accepts that."
    )


def _store_for(session: Session, state: State, source: Source) -> StoreRecord:
    """The store that other views have of this source, or else a new one."""
    with source.open(session.warehouse, state.engine) as lines:
        types, is_spread = lines.types(), lines.rows.is_spread
    warehouse = str(session.warehouse.path) if session.warehouse.path else None
    for store in store_records(state).all():
        is_alike = (store.source, store.warehouse, store.types) == (source, warehouse, types)
        if (
            is_alike
            and is_sharded(state, store) == is_spread
            and not state.engine.shards.is_lost(state.table("baskets", store.id))
        ):
            return store
    return StoreRecord(state.next_id(), source, warehouse, types)


def _remove_view(state: State, view: ViewRecord) -> None:
    state.engine.drop(state.answer(view.name))
    state.drop_log_views(view.name)
    state.drop_all_of(view.id)
    runs.delete(state, view, view.last_run)
    catalog.view_records(state).remove(view.id)


def _release_store(state: State, key: int) -> None:
    """Delete what no remaining view needs of a store. Shards wait for a refresh to do that."""
    records = store_records(state)
    snapshots = [view.snapshot for view in catalog.all_views(state) if view.store == key]
    if not snapshots:
        state.drop_all_of(key)
        records.remove(key)
    elif (record := records.get(key)).version and not is_sharded(state, record):
        BasketStore.stored(state, record).forget(snapshots)
        records.save(record)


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
            view = catalog.find(catalog.all_views(state), name)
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
        told = str(error) if isinstance(error, Error) else redact(repr(error))
    return Run(started, None, seconds=time.perf_counter() - clock, error=told)
