"""One view's refresh, from its source to its answer, inside the caller's transaction."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.errors import SourceError
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Plan
from incdb.messages import Message
from incdb.mining import notes
from incdb.mining.budget import Counted
from incdb.mining.notes import Note, Topic
from incdb.mining.scope import Scope
from incdb.queries.spec import Spec
from incdb.sources.lines.level import Levels, LevelsMemo
from incdb.sources.lines.segments import refuse_split_baskets
from incdb.sources.lines.window import Instant
from incdb.sources.warehouse import Warehouse
from incdb.storage import retention
from incdb.storage.baskets import store_records
from incdb.storage.derivation import Transition
from incdb.storage.increment import Increment
from incdb.storage.sync import Trust, sync
from incdb.views import recent
from incdb.views.catalog import ViewRecord
from incdb.views.stored import StoredView


class Refresh:
    """Call `read_source` (or not, to stay with the stored baskets), then `plan`, then `run`."""

    _scope: Scope[Spec]
    _maintainer: Maintainer
    _change: Change
    _transition: Transition
    _is_altered: bool

    def __init__(self, view: StoredView, now: Instant, requested: str = "auto"):
        self.view, self.record, self.engine = view, view.record, view.engine
        self._now, self._requested = now, requested
        self._snapshot, self._info = view.record.snapshot, view.info
        self._types = view.store.record.types
        self._on_source: list[Note] | None = None
        self._levels: Levels | None = None
        self._levels_copy = view.state.table("levels", view.record.store)

    def read_source(self) -> None:
        """Read all that is needed from the warehouse, so that it is not locked while mining."""
        view, definition, stored = self.view, self.record.definition, self.view.store.record
        view.require_at_hand()
        warehouse, trust = view.warehouse(), self._trust()
        self.engine.report("finding the change")
        self.engine.expects_small_tables = bool(self.record.last_change) and trust != "nothing"
        self.record.as_of, version = self._now, stored.version
        if trust == "nothing":
            stored.memo, stored.levels, self.record.info_stamp = "", LevelsMemo(), ""
        levels = stored.levels, self._levels_copy
        with (
            warehouse.collect_notes() as remarks,
            stored.source.open(warehouse, self.engine, stored.memo, stored_levels=levels) as lines,
        ):
            if self.engine.shards.holds(view.store.fragments) and not lines.rows.is_spread:
                raise SourceError(
                    "The view was made on Spark, so its source must be Parquet files, or a Spark "
                    f"table or DataFrame; {stored.source.location.label} is none of those."
                )
            finish = sync(view.store, lines, definition.window, self._now, trust)
            self._levels = lines.levels
            self._read_info(warehouse)
        self._snapshot = finish()
        if definition.question.depends_on_newest_time and not definition.window:
            self._snapshot = view.store.due(self._now)
        if stored.source.by and not self.record.last_change:  # a later refresh only adds a note
            refuse_split_baskets(self.engine, view.store.at(self._snapshot), stored.source)
        if remarks or stored.version != version:  # if no file was read, the old notes stay
            self._on_source = [Note("source", text) for text in remarks]

    def _read_info(self, warehouse: Warehouse) -> None:
        """Read the item info, unless the view's copy was made from info with the same stamp."""
        record, item_type = self.record, self.view.store.record.types.item
        if not ((info := record.definition.item_info) and warehouse.is_at_hand(info.location)):
            return
        memo = self._levels and self._levels.memo
        stamp = f"{memo.info_stamp if memo else info.stamp(warehouse, self.engine)} {item_type}"
        if stamp != record.info_stamp:
            record.info_stamp, used = stamp, record.definition.question.attributes
            self._info = self.view.dataset(warehouse).read_info(
                warehouse, self.engine, item_type, used
            )

    def finish_if_idle(self) -> bool:
        """End the refresh here, if `read_source` found the baskets and the item info unchanged."""
        record, stored = self.record, self.view.store.record
        is_idle = (
            self._requested == "auto"
            and (self._snapshot, self._info) == (record.snapshot, self.view.info)
            and stored.types == self._types
            and not record.is_outdated
        )
        if is_idle:
            if self._on_source:
                others = (note for note in record.notes if note.topic != "source")
                record.notes = (*self._on_source, *others)
            self._save_store()
        return is_idle

    def _save_store(self) -> None:
        stored, levels = self.view.store.record, self._levels
        if levels and levels.memo and levels.memo != stored.levels:
            self.engine.create(self._levels_copy, levels.table)
            stored.levels = levels.memo
        store_records(self.view.state).save(stored)

    def has_lost_item_info(self) -> bool:
        """Whether the item info that was read has no rows, though the view's had."""
        old, new = self.view.info, self._info
        return bool(
            old and new and old != new and not self.engine.count(new) and self.engine.count(old)
        )

    def plan(self, *, is_altered: bool = False) -> Plan:
        """Choose a strategy. This changes nothing."""
        view, record = self.view, self.record
        self._scope = scope = view.scope(self._info)
        self._is_altered = is_altered
        is_retyped = view.store.record.types != self._types
        if 0 < record.snapshot.version < view.store.record.retyped:
            self._requested = "remine"
        increment, earlier, is_relabelled = Increment(self.engine), None, False
        self._transition = transition = Transition(
            view.store,
            record.snapshot,
            self._snapshot,
            record.definition.max_size,
            view.table("derived"),
        )
        of_customers = cache(partial(scope.derivation.of_customers, transition))
        if record.last_change:
            if record.snapshot.version and record.snapshot != self._snapshot:
                increment = scope.derivation.increment(transition)
            if not view.has_same_info(scope):
                earlier = view.scope()
                is_relabelled = bool(scope.derivation.info) or view.has_other_labels(scope)
                if not scope.derivation.is_same_as(earlier.derivation):
                    self._requested = "remine"
        self._change = Change(
            increment,
            of_customers,
            earlier,
            is_altered or is_relabelled or is_retyped or record.is_outdated,
        )
        self._maintainer = view.maintainer(scope, self._snapshot)
        return self._maintainer.plan(self._change, self._requested)

    def run(self, plan: Plan, others: list[ViewRecord]) -> tuple[Plan, int]:
        """Carry out the plan, and delete the baskets that neither this view nor `others` see.

        Returns the plan that was followed, and the number of passes over the old baskets.
        """
        view, record, change = self.view, self.record, self._change
        recent.remember(view, self._scope, change.increment, is_invalid=bool(plan.figures.obstacle))
        derivation = self._scope.derivation
        derived = derivation.store(self._transition, anew=plan.strategy == "remine")
        history = History(
            view.store, self._snapshot, record.definition.max_size, derivation.derive, derived
        )
        outcome = self._maintainer.run(change, plan, self._requested, history)
        record.baskets, record.threshold = outcome.baskets, outcome.threshold
        if outcome.rows:
            self._write(outcome)
        has_moved = self._snapshot != record.snapshot
        if outcome.rows or has_moved or record.definition.window or self._on_source:
            record.notes = (
                *self._notes(history, is_mined=outcome.plan.strategy == "remine"),
                *outcome.notes(self._is_empty(outcome)),
            )
        if self._info != view.info:
            view.save_info(self._scope)
        if has_moved:
            sharers = [
                v.subscriber for v in others if v.store == record.store and v.id != record.id
            ]
            own = retention.Subscriber(self._snapshot, record.definition.window)
            retention.delete_unneeded(view.store, [own, *sharers], self._now)
        record.snapshot, record.is_outdated = self._snapshot, False
        self._save_store()
        plan = outcome.plan
        if plan.strategy == "none" and outcome.rows and change.earlier_scope:
            plan = replace(plan, reason="the item info changed, but no count did")
        return plan, history.passes

    def _trust(self) -> Trust:
        """`append_only` does not apply to a first build, as a shared store may be older than it."""
        if self._requested == "remine":
            return "nothing"
        is_append_only = self.record.definition.append_only and self.record.last_change
        return "old lines" if is_append_only else "fingerprints"

    def _write(self, outcome: Outcome) -> None:
        assert outcome.rows
        values: Sql | None = None
        if outcome.segments != TRUE and (segments := self._scope.dictionary.segments):
            values = rows_of(segments, outcome.segments, "by_value")
        change = self._change
        is_news = bool(self._is_altered or change.increment.changed or change.earlier_scope)
        self.view.answer.replace(outcome.rows, self._now, values, is_news=is_news)
        if self.record.definition.question.by:
            rows = Counted(
                f"{self._scope.question.noun}s",
                Message("raise its thresholds, narrow it with {where}"),
            )
            self._scope.budget.admit(self.engine.count(self.view.answer.table), rows)

    def _notes(self, history: History, *, is_mined: bool) -> Iterator[Note]:
        """A note that needs a pass over all baskets is kept, unless the change may affect it."""
        engine, increment, question = self.engine, self._change.increment, self._scope.question
        yield from self._kept("source") if self._on_source is None else self._on_source
        yield from notes.on_left_out(self.view.store.left_out(self._snapshot))
        if is_mined or increment.size > increment.added or self._kept("several days"):
            store = self.view.store
            yield from notes.on_multi_day_baskets(
                engine, store.at(self._snapshot), store.record.source
            )
        if question.by and (is_mined or self._may_split()):
            yield from notes.on_split_baskets(engine, history.rows, question.segment_noun)
        else:
            yield from self._kept("split baskets")
        if question.needs_times:
            yield from notes.on_untimed(engine, self.view.store.at(self._snapshot))
        if question.follows_customers:
            store = self.view.store
            yield from notes.on_dominant_customer(
                engine, store.at(self._snapshot), store.record.source, self.record.baskets
            )
            return
        if is_mined or self._may_change_huge_baskets():
            yield from notes.on_huge_baskets(engine, notes.histogram(engine, history.rows))
        else:
            yield from self._kept("huge baskets")

    def _is_empty(self, outcome: Outcome) -> bool:
        has_new_rows = outcome.rows and outcome.rows.size
        return not (has_new_rows or self.engine.count(self.view.answer.table))

    def _may_change_huge_baskets(self) -> bool:
        """A note on huge baskets stands while baskets are only added."""
        increment = self._change.increment
        if self._kept("huge baskets") and not increment.removed:
            return False
        return increment.pairs_beyond(notes.HUGE) >= max(self.record.baskets, 1)

    def _may_split(self) -> bool:
        increment = self._change.increment
        return bool(increment.size and self._kept("split baskets")) or increment.splits_baskets()

    def _kept(self, topic: Topic) -> list[Note]:
        return [note for note in self.record.notes if note.topic == topic]
