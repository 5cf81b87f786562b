"""The interface through which a view keeps its answer exact, whatever its kind of query."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.maintenance.planner import Plan
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.storage.baskets import BasketStore, Snapshot
from incdb.storage.increment import Increment

_MAX_TIDS_GROUPED_IN_ARRAY = 2**24


@dataclass
class History:
    """All of a view's baskets, the increment included. A refresh avoids reading them."""

    store: BasketStore
    snapshot: Snapshot
    max_size: int | None
    derived: Callable[[Sql], Sql]
    """Converts the stored baskets to those that the query mines."""
    stored: Sql | None = None
    """The converted baskets, if the view stores them."""
    passes: int = 0
    """How many times `baskets` has read the history."""

    @cached_property
    def rows(self) -> Sql:
        """All baskets (tid, segment, items, ts). To count itemsets, call `baskets` instead.

        The first use runs a query, which finds the baskets that are stored in several fragments.
        """
        return self.stored or self._baskets_of(self.store.at(self.snapshot))

    def baskets(self, size: int, segments: Sql = TRUE) -> EncodedBaskets:
        """Read the baskets of the segments that meet a condition, and add one to `passes`.

        `size` is an upper bound on the number of those baskets.
        """
        self.passes += 1
        self.store.engine.expects_small_tables = False
        self.store.engine.report("reading the history")
        if self.stored:
            return EncodedBaskets(rows_of(self.stored, segments), size)
        if segments == TRUE or not self.store.dictionary.segments:
            with self.store.engine.direct_grouping(min(2 * size, _MAX_TIDS_GROUPED_IN_ARRAY)):
                return EncodedBaskets(rows_of(self.rows), size)
        numbered = self.store.dictionary.with_segments(self.store.at(self.snapshot))
        fragments = rows_of(numbered, segments, "* EXCLUDE (segment)")
        return EncodedBaskets(rows_of(self._baskets_of(fragments)), size)

    def _baskets_of(self, fragments: Sql) -> Sql:
        return self.derived(self.store.baskets(fragments, self.max_size))


@dataclass(frozen=True)
class Change:
    """What has happened since a view's last refresh."""

    increment: Increment
    of_customers: Callable[[], Table]
    """Returns all baskets of the changed customers, before (weight -1) and after (weight 1)."""
    earlier_scope: Scope | None = None
    """The scope with the previous item info, if the item info has changed."""
    is_restated: bool = False
    """Whether to rebuild the answer even if no count changed, as when the labels are new."""


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    """The plan that was followed."""
    baskets: int
    threshold: int
    rows: Table | None = None
    """The new answer, or None if the old one is still right."""
    segments: Sql = TRUE
    """A condition on `segment`. The rows replace only those of the segments that meet it."""
    notes: Callable[[bool], list[Note]] = field(default=lambda is_empty: [])
    """Returns the notes on the answer, given whether the whole answer is empty."""


class Maintainer(ABC):
    """Carries out one refresh. It gets the names of its tables from `ViewState.table`."""

    @abstractmethod
    def plan(self, change: Change, requested: str) -> Plan:
        """Choose a strategy. This writes only scratch tables."""

    @abstractmethod
    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        """Carry out the plan that was just made."""
