"""A view's parts: the one family of a plain view, or one for each segment of a view with `by`."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from incdb.engine.sql import Sql, sql
from incdb.maintenance.ledger import Job, Part
from incdb.mining import segments
from incdb.mining.family import Family
from incdb.mining.scope import Scope
from incdb.mining.segments import Key, Segments
from incdb.storage.change import Change
from incdb.storage.copy import Copy, Moment
from incdb.storage.state import State
from incdb.views.record import ViewRecord

TABLES = ("items", "sets", "open")
"""The tables that a part owns, each with its id as a suffix."""


def family_of(state: State, part: Part) -> Family:
    return Family(state.table("items", part.id), state.table("sets", part.id), part.ledger.space)


def drop(state: State, part: Part) -> None:
    state.drop(*(state.table(table, part.id) for table in TABLES))


@dataclass(frozen=True)
class Parts:
    """Makes the jobs that take a view's parts to a `moment` of its copy."""

    state: State
    view: ViewRecord
    scope: Scope
    copy: Copy
    moment: Moment

    def jobs(self, change: Change) -> list[Job]:
        """A job for each part, after adding to the view the parts that are new."""
        view, engine = self.view, self.state.engine

        @cache
        def baskets() -> Sql:
            return self.copy.baskets(self.copy.visible(self.moment), view.definition.max_size)

        if not view.definition.question.by:
            view.parts = view.parts or [Part(view.id)]
            return [self._job(view.parts[0], change, baskets)]

        @cache
        def all_segments() -> Segments:
            return Segments(engine, baskets())

        def own(key: Key) -> Callable[[], Sql]:
            return lambda: all_segments().rows(key)

        changed = Segments(engine, change.rows) if change.rows else None
        changes = (
            {key: Change.of(engine, changed.rows(key)) for key in changed.sizes} if changed else {}
        )
        self._add_parts(list(changes if view.parts else all_segments().sizes or [None]))
        return [
            self._job(part, changes.get(part.key, Change()), own(part.key)) for part in view.parts
        ]

    def drop_empty(self) -> None:
        """A segment goes with its last basket. One part stays, to give the answer its columns."""
        kept = [part for part in self.view.parts if part.ledger.baskets] or self.view.parts[:1]
        for part in self.view.parts:
            if part not in kept:
                drop(self.state, part)
        self.view.parts = kept

    def value(self, part: Part) -> Sql:
        return segments.value_of(part.key, str(self.copy.record.types.segment))

    def _add_parts(self, keys: list[Key]) -> None:
        """The known keys are written anew first: a wider type may spell a value another way."""
        view, kind = self.view, segments.spelling(str(self.copy.record.types.segment))
        known = [part.key for part in view.parts]
        known = self.state.engine.value(sql("maintenance/respell", type=kind), {"keys": known})
        for part, key in zip(view.parts, known, strict=True):
            part.key = key
        new = [key for key in keys if key not in known]
        segments.admit(len(known) + len(new))
        view.parts += [Part(self.state.next_id(), key) for key in new]

    def _job(self, part: Part, change: Change, current: Callable[[], Sql]) -> Job:
        items, sets, open_partition = (self.state.table(table, part.id) for table in TABLES)
        slack, cutoff = Fraction(self.view.definition.slack), self.moment.cutoff
        return Job(self.scope, part, items, sets, open_partition, change, slack, cutoff, current)
