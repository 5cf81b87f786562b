"""One view's refresh, from its source to its answer, inside the caller's transaction."""

from dataclasses import replace

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.errors import SourceError
from incdb.maintenance import planner, strategies
from incdb.maintenance.ledger import Job
from incdb.maintenance.planner import Plan
from incdb.mining import fresh, notes, segments
from incdb.mining.answer import answer
from incdb.mining.budget import Budget
from incdb.mining.scope import Scope
from incdb.sources.dataset import Dataset
from incdb.sources.item_info import KEY, ItemInfo
from incdb.sources.location import Location
from incdb.sources.warehouse import Warehouse
from incdb.sources.window import Instant
from incdb.storage import change as changes
from incdb.storage.change import Change
from incdb.storage.copy import Copy, CopyRecord, Moment, is_sharded, require_at_hand
from incdb.storage.state import State
from incdb.storage.sync import sync
from incdb.views import answers, remarks
from incdb.views.parts import Parts
from incdb.views.record import Earlier, ViewRecord

UNSEEN = Moment(0, None)
"""What a view has seen before its first mine."""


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
        self._plans: list[tuple[Job, Plan]] = []

    def read_source(self, warehouse: Warehouse, requested: str = "auto") -> None:
        """Take all that is needed from the warehouse, so that it is free while we mine."""
        definition, record = self.view.definition, self.copy.record
        self.engine.report("finding the change")
        self.view.as_of = self.now
        # The promise covers what came after the view's last look, and a shared copy may be older.
        trusts = definition.append_only and self.view.moment != UNSEEN and requested != "remine"
        with record.source.open(self._where_made(warehouse), self.engine) as lines:
            if self.engine.shards.holds(self.copy.pieces) and not lines.rows.is_spread:
                raise SourceError(
                    "The view was made on Spark, so its source must be Parquet files, or a Spark "
                    f"table or DataFrame; {record.source.location.label} is none of those."
                )
            finish = sync(self.copy, lines, definition.window, append_only=trusts)
            info = definition.item_info
            if info and warehouse.is_at_hand(info.location):
                self._info = info.read(warehouse, self.engine, record.types.item)
        self.moment = finish()

    def scope(self) -> Scope:
        require_at_hand(self.state, self.copy.record)
        question = self.view.definition.question
        return Scope(self.engine, question, self.copy.dictionary, self._info, self.budget)

    def dataset(self, warehouse: Warehouse) -> Dataset:
        definition, info = self.view.definition, self.view.definition.item_info
        if info and not warehouse.is_at_hand(info.location):  # only the view has that frame's rows
            info = ItemInfo(Location("state", self._table("info"), info.location.label), KEY)
        return Dataset(
            self.copy.record.source, info, definition.max_size, definition.question.label
        )

    def mine_afresh(self, warehouse: Warehouse) -> Sql:
        """The query's answer on the source as it is now, from nothing that the view has stored."""
        warehouse = self._where_made(warehouse)
        definition, dataset = self.view.definition, self.dataset(warehouse)
        question, window = definition.question, definition.window
        return fresh.mine(self.engine, warehouse, dataset, question, self.budget, window)[0]

    def plan(self, requested: str = "auto") -> Plan:
        view, definition = self.view, self.view.definition
        scope, change = self.scope(), Change()
        if view.parts:
            change = changes.between(self.copy, view.moment, self.moment, definition.max_size)
        jobs = self._parts(scope).jobs(change)
        if change.added and not (definition.question.is_rules or definition.question.by):
            self._remember_earlier(jobs[0])
        self._plans = [
            (job, planner.plan(strategies.prepare(job), requested, definition.strategy))
            for job in jobs
        ]
        if any(plan.figures.obstacle for _, plan in self._plans):
            view.earlier = None
        return planner.overall([plan for _, plan in self._plans])

    def run(self, requested: str = "auto", *, is_altered: bool = False) -> tuple[Plan, int]:
        """Carry out the plan. Gives the plan that was followed, and the history passes it took."""
        view, jobs = self.view, [job for job, _ in self._plans]
        storage = requested if requested in ("icap", "nfup") else view.definition.strategy
        if storage == "auto" and self.engine.shards.holds(self.copy.pieces):
            storage = "nfup"  # a border takes a job for each level, and local passes take two
        followed = []
        for job, plan in self._plans:
            job.is_stale = job.is_stale or is_altered
            with segments.blamed(job.scope.question, job.part.key):
                followed.append(strategies.run(job, plan, storage))
        plan = planner.overall(followed)
        if any(job.is_stale for job in jobs) or self._labels_changed(jobs[0].scope):
            self._publish(jobs)
            if plan.strategy == "none" and not is_altered:
                plan = replace(plan, reason="the item info changed, but no count did")
        elif self.moment != view.moment:
            self._note(jobs, is_empty=not self.engine.count(self.state.answer(view.name)))
        return plan, max(job.history_passes for job in jobs)

    def finish(self, others: list[ViewRecord]) -> None:
        """Save the copy, less what neither this view nor the `others` can still see."""
        moved, self.view.moment = self.moment != self.view.moment, self.moment
        if moved:
            sharers = [view for view in others if view.copy == self.view.copy]
            self.copy.forget([self.moment, *(v.moment for v in sharers if v.id != self.view.id)])
        self.state.save("copies", self.copy.record)

    def _where_made(self, warehouse: Warehouse) -> Warehouse:
        """A copy stays where it was made: on Spark, or in the state."""
        record = self.copy.record
        require_at_hand(self.state, record)
        is_here = warehouse.spark and record.version and not is_sharded(self.state, record)
        return replace(warehouse, spreads=False) if is_here else warehouse

    def _parts(self, scope: Scope) -> Parts:
        return Parts(self.state, self.view, scope, self.copy, self.moment)

    def _remember_earlier(self, job: Job) -> None:
        """Keep what `trends` needs to set the new baskets against the old without reading those."""
        assert job.change.rows
        ledger, added = job.ledger, rows_of(job.change.rows, "differs AND weight > 0", "tid")
        self.engine.shards.create(self._table("recent"), added)
        self.engine.create(self._table("previous"), job.family.tracked(ledger.threshold))
        self.view.has_recent, self.view.earlier = True, Earlier(ledger.baskets, ledger.threshold)

    def _publish(self, jobs: list[Job]) -> None:
        scope = jobs[0].scope
        self.engine.report("writing the answer")
        rows = self._answer(scope, jobs)
        answers.replace(self.state, self.view, rows, self.now)
        self._note(jobs, is_empty=not rows.size)
        self._parts(scope).drop_empty()
        if self._info and self._info != self._table("info"):
            labels = [scope.label] if scope.label else []
            used = join(dict.fromkeys([KEY, *map(name, scope.constraint.attributes), *labels]))
            self.engine.create(self._table("info"), rows_of(self._info, columns=used))

    def _answer(self, scope: Scope, jobs: list[Job]) -> Table:
        rows = [answer(scope, job.family, job.ledger.baskets, job.ledger.threshold) for job in jobs]
        if not scope.question.by:
            return rows[0]
        values = (self._parts(scope).value(job.part) for job in jobs)
        return segments.united(scope, list(zip(rows, values, strict=True)))

    def _labels_changed(self, scope: Scope) -> bool:
        stored = self._table("info")
        if scope.label is None or self._info == stored:
            return False
        changed = sql("maintenance/labels_differ", label=scope.label, old=stored, new=self._info)
        return bool(self.engine.value(changed))

    def _note(self, jobs: list[Job], *, is_empty: bool) -> None:
        self.view.notes = (
            *notes.skipped_lines(self.copy.skipped_lines(self.moment)),
            *remarks.on_answer(jobs, self.view.notes, is_empty=is_empty),
        )

    def _table(self, table: str) -> Sql:
        return self.state.table(table, self.view.id)
