"""Keeping NFUP's ceiling below the threshold without mining the open partition again each time.

The *fringe* is the untracked sets whose prefix (all items but the last) is tracked. Every untracked
set begins with a set on the fringe, so a bound on their counts is a ceiling. That bound is a common
*base*, plus an *excess* that is stored for the sets that have gained more than the base has.

A refresh extends each tracked set in each new basket by each of the basket's later items. That
counts the increment for the tracked sets and for the fringe at once. Most sets on the fringe occur
just once in a large increment, so the base rises instead of those being stored, as in Manku and
Motwani's lossy counting. When a set's bound reaches the threshold, it is counted in the history.
"""

from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import Slot, Sql, Statement, rows_of, sql, union
from incdb.maintenance.maintainer import History
from incdb.maintenance.tracked import Tracked
from incdb.mining.budget import TooMuchWorkError
from incdb.storage.increment import Increment
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable

MIN_HEADROOM = 8
"""If the base is closer than this to the threshold, too many sets reach it by chance."""
_LOSSLESS_OCCURRENCES = 100_000
"""An increment with no more occurrences than this is stored without raising the base."""
_FREE_ROWS, _ROWS_PER_SET = 200_000, 4
"""The stored fringe is trimmed once it has more than this many rows."""
_FREE_WORK, _WORK_PER_BASKET, _MAX_WORK = 500_000, 500, 10_000_000
"""Beyond this many occurrences, as in dense data, bitmaps count an increment faster."""
_TESTS_PER_BASKET = 4
"""A history pass may test each basket for this many sets, on average."""


def base_of(tracked: Tracked, thresholds: ThresholdTable, history: History) -> int | None:
    """The base that this refresh can start from, or None if it has to mine the open partition."""
    scope, record, summary = tracked.scope, tracked.record, thresholds.summary
    is_constrained = record.space.groups or scope.pushdown.s.prune or scope.conflicts
    if is_constrained or scope.question.by or scope.engine.shards.holds(history.store.fragments):
        return None
    base = summary.ceiling if record.fringe_base is None else record.fringe_base
    return base if summary.threshold - base >= MIN_HEADROOM else None


def forget(tracked: Tracked) -> None:
    """Call this when the tracked sets or their counts change in some other way."""
    if tracked.record.fringe_base is not None:
        tracked.scope.engine.drop(tracked.table("fringe"))
        tracked.record.fringe_base = None


@dataclass
class Fringe:
    """Owns the table `fringe`, for one refresh of a view that has a single segment."""

    tracked: Tracked
    thresholds: ThresholdTable
    base: int

    def __post_init__(self) -> None:
        self._engine, self._table = self.tracked.scope.engine, self.tracked.table("fringe")
        self._threshold = self.thresholds.summary.threshold
        self._tracking = self.tracked.tracking(self.thresholds).low
        self._max_size = self.tracked.scope.pushdown.s.max_size or 2**31

    def count(self, increment: Increment) -> bool:
        """Add the increment to the tracked sets and the fringe, unless that is too much work."""
        engine, record = self._engine, self.tracked.record
        lines = engine.make(
            "lines", self._sql("lines", baskets=increment.differing, has_stems=False)
        )
        levels, room = [lines], min(_FREE_WORK + _WORK_PER_BASKET * increment.changed, _MAX_WORK)
        while len(levels) < self._max_size and (work := self._count_extensions(levels[-1])):
            if (room := room - work) < 0:
                return False
            levels.append(self._extend(levels[-1], lines))
        if record.fringe_base is None:
            engine.create(self._table, self._sql("empty"))
        if longer := levels[1:]:
            is_large = sum(level.size for level in longer) > _LOSSLESS_OCCURRENCES
            rise = self._raise_base() if is_large else 0
            self.tracked.itemsets.add_counts(self._sql("counts", occurrences=union(longer)))
            engine.run(self._sql("add_excess", occurrences=union(longer), rise=rise))
        record.fringe_base = self.base
        return True

    def lower_ceiling(self, history: History) -> int | None:
        """Return a ceiling below the threshold, or None if too many sets would need counting."""
        engine, record = self._engine, self.tracked.record
        rows, excess = engine.row(self._sql("extent"))
        if self.base + excess >= self._threshold:
            if not self._track_risen(history):
                return None
            rows, excess = engine.row(self._sql("extent"))
        ceiling: int = self.base + excess
        if rows > _FREE_ROWS + _ROWS_PER_SET * record.sets and self.base < self._threshold - 1:
            engine.create(self._table, self._sql("trimmed", rise=self._raise_base()))
        record.fringe_base = self.base
        return max(ceiling, self.base)

    def _raise_base(self) -> int:
        """Raise the base to where a new mine would put it, but at least by 1. Returns the rise."""
        rise = max(min(self._tracking - 1, self._threshold - MIN_HEADROOM) - self.base, 1)
        self.base += rise
        return rise

    def _track_risen(self, history: History) -> bool:
        """Count and track the sets whose bound has reached the threshold, in one history pass."""
        engine, size = self._engine, self.thresholds.summary.baskets
        has_risen = f"excess >= {self._threshold - self.base}"
        found = rows_of(self._table, has_risen, "key, id")
        risen = engine.make("risen", self._sql("with_items", found=found))
        if (
            engine.value(self._sql("count_roots", risen=risen))
            > _FREE_WORK + _TESTS_PER_BASKET * size
        ):
            return False
        select = self._sql("containing", baskets=history.baskets(size).rows, risen=risen)
        containing = engine.make("containing", select)
        self._track(self._sql("with_counts", risen=risen, containing=containing), 0)
        engine.delete(self._table, has_risen)
        self._bound_extensions(containing)
        return True

    def _bound_extensions(self, containing: Table) -> None:
        """The extensions of a newly tracked set join the fringe, or are tracked in their turn."""
        engine, least = self._engine, max(self._tracking, self.base + 1)
        level = lines = engine.make("lines", self._sql("lines", baskets=containing, has_stems=True))
        while level.size:
            found = self._sql("above_base", occurrences=level)
            counted = engine.make("counted", self._sql("with_items", found=found))
            if not counted.size:
                return
            engine.insert(self._table, self._sql("excess_of", counted=counted, least=least))
            self._track(counted, least)
            parents = self._sql("tracked_now", occurrences=level, counted=counted, least=least)
            if self._count_extensions(parents) > _MAX_WORK:
                raise TooMuchWorkError("The newly tracked sets have too many extensions.")
            level = self._extend(parents, lines)

    def _track(self, counted: Sql, least: int) -> None:
        added = self.tracked.itemsets.add(counted, PerSegment.single(least), with_border=False)
        self.tracked.admit(added, self.thresholds)

    def _count_extensions(self, occurrences: Sql) -> int:
        return int(self._engine.value(self._sql("count_extensions", occurrences=occurrences)))

    def _extend(self, occurrences: Sql, lines: Table) -> Table:
        return self._engine.make("level", self._sql("extend", occurrences=occurrences, lines=lines))

    def _sql(self, statement: str, **slots: Slot) -> Statement:
        itemsets = self.tracked.itemsets
        tables = {"fringe": self._table, "items": itemsets.items, "sets": itemsets.sets}
        numbers = {"base": self.base, "max_size": self._max_size}
        return sql(f"maintenance/fringe:{statement}", **tables, **numbers, **slots)
