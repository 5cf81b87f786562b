"""Creates, refreshes and drops views, each in one transaction that is rolled back on failure."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from incdb.engine.redaction import redact
from incdb.errors import Error, SourceError, UsageError
from incdb.maintenance.planner import Plan
from incdb.messages import Message, parts_of
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import instant
from incdb.sources.location import Location
from incdb.storage import retention
from incdb.storage.baskets import BasketStore, StoreRecord, is_sharded, store_records
from incdb.storage.session import Session
from incdb.storage.state import PUBLIC_SCHEMAS, State
from incdb.views import catalog, publish, runs
from incdb.views.answer import AnswerTable
from incdb.views.catalog import Definition, Failure, ViewRecord
from incdb.views.origin import NO_FRAMES, Frames, addresses_in_use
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
    changed: list[ViewRecord] = field(default_factory=list)
    published: list[ViewRecord] = field(default_factory=list)

    def create(
        self, name: str, source: Source, definition: Definition, *, keeps_history: bool = False
    ) -> None:
        """Make a view, replacing any view of that name.

        With `keeps_history`, the new view takes over the old one's runs and log of changes.
        """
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
            self._release_store(old.store)

    def refresh(
        self,
        name: str,
        requested: str = "auto",
        *,
        altered: Definition | None = None,
        frames: Frames = NO_FRAMES,
        is_scheduled: bool = False,
    ) -> None:
        """Bring a view up to date with its source, or give it the `altered` definition.

        Altering works from the stored baskets, and reads the source only for a new window.
        """
        session, state = self.session, self.state
        started, clock = session.now(), time.perf_counter()
        views = catalog.view_records(state).all()
        view = catalog.find(views, name)
        stored = StoredView.open(session, state, view)
        definition, had_baskets = view.definition, view.baskets
        view.definition, view.last_run = altered or definition, view.last_run + 1
        frames.apply_to(view, stored.store.record)
        step = Refresh(stored, instant(session.now()), requested)
        if altered is None or altered.window != definition.window or not view.snapshot.version:
            step.read_source()
            view.failure = None
        if is_scheduled and definition.item_info and step.has_lost_item_info():
            raise _empty_source_error("items", definition.item_info.location)
        if altered is None and step.finish_if_idle():
            seconds = time.perf_counter() - clock
            self._log(view, Run(started, "none", seconds=seconds, reason="no basket changed"))
            return
        plan = step.plan(is_altered=view.definition.question != definition.question)
        plan, passes = step.run(plan, views)
        if is_scheduled and had_baskets and not view.baskets:
            raise _empty_source_error("baskets", stored.store.record.source.location)
        change, seconds = plan.figures, time.perf_counter() - clock
        self._log(
            view,
            Run(started, plan.strategy, change.added, change.removed, passes, seconds, plan.reason),
        )

    def drop(self, name: str) -> None:
        view = catalog.find(catalog.all_views(self.state), name)
        _remove_view(self.state, view)
        self._release_store(view.store)

    def publish(self, name: str) -> None:
        """Stage a view's published file if it is out of date. It replaces the old one after commit.

        Call this after all other changes, since another view may be giving up the same path.
        """
        view = catalog.named(self.changed, name) or catalog.find(
            catalog.all_views(self.state), name
        )
        if view.unpublished_since is not None:
            stored = StoredView.open(self.session, self.state, view)
            self.after_commit.enter_context(publish.staged(stored))
            self.published.append(view)

    def _release_store(self, key: int) -> None:
        """Drop a basket store that no view uses, or else delete the rows that no view needs.

        For a store on Spark, deleting those rows is left to a later refresh.
        """
        state, records = self.state, store_records(self.state)
        views = [view.subscriber for view in catalog.all_views(state) if view.store == key]
        if not views:
            state.drop_all_of(key)
            records.remove(key)
        elif (record := records.get(key)).version and not is_sharded(state, record):
            store = BasketStore.stored(state, record)
            retention.delete_unneeded(store, views, instant(self.session.now()))
            records.save(record)

    def _log(self, view: ViewRecord, run: Run) -> None:
        if view.definition.publish is None:
            view.unpublished_since = None
        elif view.unpublished_since is None:
            view.unpublished_since = instant(self.session.now())
        self.done[view.name] = runs.log(self.state, view, run)
        self.changed.append(view)


@contextmanager
def changing(session: Session) -> Iterator[Batch]:
    """Yield a `Batch`. When the block ends, commit it, publish its files and log its runs."""
    objects = session.warehouse.objects
    with session.lock:
        with ExitStack() as after_commit:
            with session.writing() as state:
                batch = Batch(session, state, after_commit)
                yield batch
                in_use = addresses_in_use(state) if objects.has_frames else set()
            objects.keep_for_views(in_use)
        if batch.published:
            _mark_published(session, batch.published)
    for name, run in batch.done.items():
        runs.announce(name, run)


def _mark_published(session: Session, views: list[ViewRecord]) -> None:
    """Record that these views' files are published.

    An error is ignored: the views then remain due for a refresh, which publishes them again.
    """
    published = {(view.id, view.last_run) for view in views}
    with suppress(Error), session.writing() as state:
        for view in catalog.all_views(state):
            if (view.id, view.last_run) in published:  # no other connection has refreshed it since
                catalog.view_records(state).save(replace(view, unpublished_since=None))


def create(
    session: Session, name: str, source: Source, definition: Definition, *, replaces: bool
) -> None:
    with changing(session) as batch:
        if not replaces and (old := catalog.named(catalog.all_views(batch.state), name)):
            raise UsageError(
                f"There is already a view {old.name!r}. " + Message("{PASS_REPLACE} to replace it.")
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
        _failure_logged(session, name, started, clock, marks_failing=altered is None),
        changing(session) as batch,
    ):
        batch.refresh(name, requested, altered=altered, frames=frames, is_scheduled=is_scheduled)
        batch.publish(name)
    (run,) = batch.done.values()
    return replace(run, seconds=time.perf_counter() - clock)


def attempt(session: Session, name: str) -> Run:
    """Refresh a view that is due. A failure is returned as a run with an error, not raised."""
    started, clock = session.now(), time.perf_counter()
    try:
        return refresh(session, name, is_scheduled=True)
    except Exception as error:
        return _failed_run(started, clock, error)


def explain(session: Session, name: str, requested: str = "auto") -> Plan:
    """Plan a refresh without running it, on a temporary copy of the stored baskets."""
    with session.reading() as state:
        view = StoredView.open(session, state, name)
        view.require_at_hand()
        step = Refresh(replace(view, store=view.store.copied()), instant(session.now()), requested)
        step.read_source()
        return step.plan()


def drop(session: Session, name: str) -> None:
    with changing(session) as batch:
        batch.drop(name)


def _empty_source_error(rows: str, place: Location) -> SourceError:
    return SourceError(
        f"There are no {rows} in {place.label} any more, as if it were being loaded again, so the "
        "view keeps its answer. If it is meant to be empty, refresh the view by name: a plain "
        "refresh accepts that."
    )


def _store_for(session: Session, state: State, source: Source) -> StoreRecord:
    """The basket store that other views already use for this source, or else a new one."""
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


@contextmanager
def _failure_logged(
    session: Session, name: str, started: datetime, clock: float, *, marks_failing: bool
) -> Iterator[None]:
    """Log an error in the block as a failed run.

    With `marks_failing`, the view's health also becomes `failing`, unless the error is Ctrl-C.
    """
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        failed = _failed_run(started, clock, error)
        runs.announce(name, failed)
        # Whatever stopped the refresh may stop the logging too. Raise the first error.
        with suppress(Error), session.writing(wait=False) as state:
            view = catalog.find(catalog.all_views(state), name)
            view.last_run += 1
            if marks_failing and isinstance(error, Exception):
                count = view.failure.count + 1 if view.failure else 1
                message = failed.error or ""
                view.failure = Failure(instant(session.now()), count, message, parts_of(message))
            runs.log(state, view, failed)
        raise


def _failed_run(started: datetime, clock: float, error: BaseException) -> Run:
    if isinstance(error, KeyboardInterrupt):
        message = "Interrupted."
    else:
        message = error.message if isinstance(error, Error) else redact(repr(error))
    return Run(started, None, seconds=time.perf_counter() - clock, error=message)
