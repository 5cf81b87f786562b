"""The interface through which a view keeps its answer exact, whatever its kind of query."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.maintenance.planner import Plan
from incdb.mining.kernel import Baskets
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.storage.baskets import BasketStore, Snapshot
from incdb.storage.increment import Increment


@dataclass
class History:
    """All of a view's baskets, the increment included. Reading them is what a refresh avoids."""

    store: BasketStore
    snapshot: Snapshot
    max_size: int | None
    derived: Callable[[Sql], Sql]
    """Gives the baskets to mine, from the stored ones."""
    passes: int = 0

    @cached_property
    def rows(self) -> Sql:
        """tid, segment, items and ts. Whoever counts in them asks for `baskets` instead."""
        return self._baskets_of(self.store.at(self.snapshot))

    def baskets(self, size: int, segments: Sql = TRUE) -> Baskets:
        """Take a pass over the baskets of some segments, of which there are at most `size`."""
        self.passes += 1
        self.store.engine.report("reading the history")
        if segments == TRUE or not self.store.dictionary.segments:
            return Baskets(rows_of(self.rows), size)
        own = self.store.dictionary.with_segments(self.store.at(self.snapshot))
        return Baskets(
            rows_of(self._baskets_of(rows_of(own, segments, "* EXCLUDE (segment)"))), size
        )

    def _baskets_of(self, fragments: Sql) -> Sql:
        return self.derived(self.store.baskets(fragments, self.max_size))


@dataclass(frozen=True)
class Change:
    """What has happened since a view's last refresh."""

    increment: Increment
    of_customers: Callable[[], Table]
    """Gives all baskets of the changed customers, as they were (weight -1) and as they are (1)."""
    earlier_scope: Scope | None = None
    """The constraint on the item info as it was, if that has changed."""
    is_restated: bool = False
    """Whether all rows must be made again, as after a new confidence or new labels."""


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    """The plan that was followed."""
    baskets: int
    threshold: int
    rows: Table | None = None
    """The new answer, or None if the old one stands."""
    segments: Sql = TRUE
    """A condition on `segment`. The rows replace only those of the segments that meet it."""
    notes: Callable[[bool], list[Note]] = field(default=lambda is_empty: [])
    """Gives the notes on the answer, once it is known whether the whole of it is empty."""


class Maintainer(ABC):
    """Made for one refresh. Its tables are named `<table>_<view's id>`, and go with the view."""

    @abstractmethod
    def plan(self, change: Change, requested: str) -> Plan:
        """Choose a strategy. This writes only scratch tables."""

    @abstractmethod
    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        """Carry out the plan that was just made."""
