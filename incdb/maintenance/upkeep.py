"""One view's refresh, from its source to its answer, inside the caller's transaction."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cache

from incdb.maintenance import answers, planner, strategies
from incdb.maintenance import change as changes
from incdb.maintenance.change import Change
from incdb.maintenance.copy import Copy, CopyRecord, Moment
from incdb.maintenance.ledger import Job
from incdb.maintenance.planner import Plan
from incdb.maintenance.record import Earlier, ViewRecord
from incdb.maintenance.sync import sync
from incdb.mining import fresh, notes
from incdb.mining.answer import answer
from incdb.mining.budget import Budget
from incdb.mining.family import Family
from incdb.mining.scope import Scope
from incdb.sources.dataset import Dataset
from incdb.sources.item_info import KEY, ItemInfo
from incdb.sources.location import Location
from incdb.sources.warehouse import Warehouse
from incdb.sources.window import Instant
from incdb.store.sql import Sql, join, name, rows_of, sql
from incdb.store.state import State


class Upkeep:
    """Call `read_source` (or not, to stay with the stored baskets), then `plan`, then `run`."""

    def __init__(
        self, state: State, view: ViewRecord, copy: CopyRecord, budget: int | None, now: Instant
    ):
        self.state, self.engine, self.view, self.now = state, state.engine, view, now
        self.copy = Copy.stored(state, copy)
        self.budget = Budget(budget or view.definition.budget)
        self.moment = view.moment
        self._info: Sql | None = self._table("info") if view.definition.item_info else None
        self._facts_changed = False

    def read_source(self, warehouse: Warehouse) -> None:
        """Take all that is needed from the warehouse, so that it is free while we mine."""
        definition, record = self.view.definition, self.copy.record
        self.engine.report("finding the change")
        self.view.as_of = self.now
        with record.source.open(warehouse, self.engine) as lines:
            self.moment = sync(
                self.copy, lines, definition.window, append_only=definition.append_only
            )
            info = definition.item_info
            if info and warehouse.is_at_hand(info.location):
                self._info = info.read(warehouse, self.engine, record.types.item)

    def scope(self) -> Scope:
        question = self.view.definition.question
        return Scope(self.engine, question, self.copy.dictionary, self._info, self.budget)

    def mine(self) -> Job:
        """Give a new view its first answer."""
        job = self._job(Change())
        strategies.mine(job, self.view.definition.strategy)
        self._publish(job)
        return job

    def dataset(self, warehouse: Warehouse) -> Dataset:
        definition, info = self.view.definition, self.view.definition.item_info
        if info and not warehouse.is_at_hand(info.location):  # only the view has that frame's rows
            info = ItemInfo(Location("state", self._table("info"), info.location.label), KEY)
        return Dataset(
            self.copy.record.source, info, definition.max_size, definition.question.label
        )

    def mine_afresh(self, warehouse: Warehouse) -> Sql:
        """The query's answer on the source as it is now, from nothing that the view has stored."""
        definition, dataset = self.view.definition, self.dataset(warehouse)
        question, window = definition.question, definition.window
        return fresh.mine(self.engine, warehouse, dataset, question, self.budget, window)[0]

    def plan(self, requested: str) -> tuple[Job, Plan]:
        view, definition = self.view, self.view.definition
        job = self._job(changes.between(self.copy, view.moment, self.moment, definition.max_size))
        if job.change.added:
            self._remember_earlier(job)
        figures, self._facts_changed = strategies.prepare(job)
        if figures.obstacle:
            view.earlier = None
        return job, planner.plan(figures, requested, definition.strategy)

    def run(self, job: Job, plan: Plan, requested: str, *, is_altered: bool = False) -> Plan:
        storage = requested if requested in ("icap", "nfup") else self.view.definition.strategy
        plan = strategies.run(job, plan, storage)
        if job.change.baskets or self._facts_changed or is_altered or self._labels_changed(job):
            self._publish(job)
        elif self.moment != self.view.moment:
            self.view.notes = self._notes(job, is_empty=not self.engine.count(self._answer))
        if plan.strategy == "none" and self._facts_changed:
            plan = replace(plan, reason="the item info changed, but no count did")
        return plan

    def finish(self, others: list[ViewRecord]) -> None:
        """Save the copy, less what neither this view nor the `others` can still see."""
        moved, self.view.moment = self.moment != self.view.moment, self.moment
        if moved:
            sharers = [view for view in others if view.copy == self.view.copy]
            self.copy.forget([self.moment, *(v.moment for v in sharers if v.id != self.view.id)])
        self.state.save("copies", self.copy.record)

    def _job(self, change: Change) -> Job:
        copy, moment, definition = self.copy, self.moment, self.view.definition

        @cache
        def current() -> Sql:
            return copy.baskets(copy.visible(moment), definition.max_size)

        return Job(
            self.scope(),
            self.view.ledger,
            self._table("items"),
            self._table("sets"),
            self._table("open"),
            change,
            Fraction(definition.slack),
            moment.cutoff,
            current,
        )

    def _remember_earlier(self, job: Job) -> None:
        """Keep what `trends` needs to set the new baskets against the old without reading those."""
        view, ledger = self.view, self.view.ledger
        if view.definition.question.is_rules or job.change.rows is None:
            return
        added = rows_of(job.change.rows, "differs AND weight > 0", "tid")
        self.engine.create(self._table("recent"), added)
        self.engine.create(self._table("previous"), job.family.tracked(ledger.threshold))
        view.has_recent, view.earlier = True, Earlier(ledger.baskets, ledger.threshold)

    def _publish(self, job: Job) -> None:
        ledger, scope = job.ledger, job.scope
        self.engine.report("writing the answer")
        rows = answer(scope, job.family, ledger.baskets, ledger.threshold)
        answers.replace(self.state, self.view, rows, self.now)
        self.view.notes = self._notes(job, is_empty=not rows.size)
        if self._info and self._info != self._table("info"):
            labels = [scope.label] if scope.label else []
            used = join(dict.fromkeys([KEY, *map(name, scope.constraint.attributes), *labels]))
            self.engine.create(self._table("info"), rows_of(self._info, columns=used))

    def _labels_changed(self, job: Job) -> bool:
        label, stored = job.scope.label, self._table("info")
        if label is None or self._info == stored:
            return False
        changed = sql("maintenance/labels_differ", label=label, old=stored, new=self._info)
        return bool(self.engine.value(changed))

    def _notes(self, job: Job, *, is_empty: bool) -> tuple[str, ...]:
        ledger = job.ledger
        said = [
            *notes.skipped_lines(self.copy.skipped_lines(self.moment)),
            *notes.on_constraint(job.scope, rows_of(job.items, "n > 0")),
            *self._on_huge_baskets(job),
        ]
        if is_empty:
            said += notes.on_no_rows(job.scope, job.items, ledger.baskets, ledger.threshold)
        return tuple(said)

    def _on_huge_baskets(self, job: Job) -> Iterable[str]:
        """Measuring every basket must not be what makes a refresh slow, so the note may stand."""
        if not job.history_passes and self._huge_work(job.change) < job.ledger.baskets:
            return (note for note in self.view.notes if note.startswith(notes.HUGE_BASKETS))
        sizes = rows_of(job.current(), columns="len(items) AS size")
        return notes.on_huge_baskets(self.engine, sizes)

    def _huge_work(self, change: Change) -> int:
        if change.rows is None:
            return 0
        work = rows_of(change.rows, f"len(items) > {notes.HUGE}", "sum(len(items) * len(items))")
        return self.engine.value(work) or 0

    @property
    def _answer(self) -> Sql:
        return self.state.answer(self.view.name)

    def _table(self, table: str) -> Sql:
        return self.state.table(table, self.view.id)


def family_of(state: State, view: ViewRecord) -> Family:
    return Family(state.table("items", view.id), state.table("sets", view.id), view.ledger.space)


UNSEEN = Moment(0, None)
"""What a view has seen before its first mine."""
