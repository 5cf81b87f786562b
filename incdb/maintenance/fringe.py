"""Keeping NFUP's ceiling below the threshold without mining the open partition again each time.

The *fringe* is the untracked sets whose prefix (all items but the last) is tracked. Every untracked
set begins with a set on the fringe, so a bound on their counts is a ceiling. That bound is a common
*base*, plus an *excess* that is stored for the sets that have gained more than the base has.

A refresh extends each tracked set in each new basket by each of the basket's later items. That
counts the increment for the tracked sets and for the fringe at once. Most sets on the fringe occur
just once in a large increment, so the base rises instead of those being stored, as in Manku and
Motwani's lossy counting. When a set's bound reaches the threshold, it is counted in the history.
"""

from functools import partial

from incdb.engine.engine import Table
from incdb.engine.slicing import enlist_threads
from incdb.engine.sql import Slot, Statement, rows_of, sql, union
from incdb.maintenance.maintainer import History
from incdb.maintenance.tracked import Tracked
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.storage.increment import Increment
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable

MIN_HEADROOM = 8
"""If the base is closer than this to the threshold, too many sets reach it by chance."""
_LOSSLESS_PAIRS = 20_000
"""An increment with more pairs raises the base, unless it is too small to move the threshold."""
_FREE_ROWS, _ROWS_PER_SET = 300_000, 10
"""The stored fringe is trimmed once it may have more than this many rows."""
_FREE_WORK, _WORK_PER_PAIR, _MAX_WORK = 1_000_000, 6, 10_000_000
"""The rows that one step of a walk may make. On dense data, bitmaps are faster."""
_TESTS_PER_BASKET = 40
"""A history pass may test each basket for this many sets, on average."""


def is_possible(tracked: Tracked, history: History) -> bool:
    """Whether the view has one segment, local baskets, and no constraint on whole sets."""
    scope = tracked.scope
    is_constrained = tracked.record.space.groups or scope.pushdown.s.prune or scope.conflicts
    is_sharded = scope.engine.shards.holds(history.store.fragments)
    return not (is_constrained or scope.question.by or is_sharded)


def is_spent(base: int | None, threshold: int) -> bool:
    return base is not None and threshold - base < MIN_HEADROOM


def forget(tracked: Tracked) -> None:
    """Call this when the tracked sets or their counts change in some other way."""
    if tracked.record.fringe_base is not None:
        tracked.scope.engine.drop(tracked.table("fringe"))
        tracked.record.fringe_base = None


class Fringe:
    """Owns the table `fringe`, for one refresh of a view for which it `is_possible`."""

    def __init__(self, tracked: Tracked, thresholds: ThresholdTable):
        self._tracked, self._thresholds, self._record = tracked, thresholds, tracked.record
        self._engine, self._table = tracked.scope.engine, tracked.table("fringe")
        self._threshold, self._tracking = thresholds.threshold.low, tracked.tracking(thresholds).low
        stored = tracked.record.fringe_base
        self._base = thresholds.summary.ceiling if stored is None else stored

    def count(self, increment: Increment) -> bool:
        """Add the increment to the tracked sets and the fringe, unless that is too much work."""
        engine, record = self._engine, self._record
        if is_spent(self._base, self._threshold):
            return False
        pairs = int(increment.changed * record.pairs_per_basket / 2)
        is_full = record.fringe_rows > _FREE_ROWS + _ROWS_PER_SET * record.sets
        baskets_per_count = self._thresholds.summary.baskets / self._threshold
        is_large = pairs > _LOSSLESS_PAIRS and increment.changed > baskets_per_count / 3
        rise = max(self._free_rise(), int(is_large))
        baskets = EncodedBaskets(increment.differing, increment.changed, increment.removed > 0)
        walked = self._walk(baskets, pairs, rise)
        if not walked.size:
            return False
        if record.fringe_base is None:
            record.fringe_rows = engine.create(self._table, self._sql("empty")).size
        elif is_full:
            record.fringe_rows = engine.create(self._table, self._sql("trimmed")).size
            self._base += 1
        self._tracked.itemsets.add_counts(rows_of(walked, "is_tracked"))
        record.fringe_rows += engine.value(self._sql("add_excess", walked=walked, rise=rise))
        record.fringe_base = self._base = self._base + rise
        return True

    def ceiling(self) -> Statement:
        """The highest bound `n` of any set on the fringe."""
        return self._sql("ceiling")

    def track_risen(self, history: History) -> bool:
        """Count the sets whose bound has reached the threshold, unless that is too much work.

        They are tracked from now on, and their extensions join the fringe or are tracked too.
        """
        engine, size = self._engine, self._thresholds.summary.baskets
        risen = engine.make("risen", self._sql("risen"))
        tests = engine.value(self._sql("count_tests", risen=risen))
        if tests > _FREE_WORK + _TESTS_PER_BASKET * size:
            return False
        select = self._sql("containing", baskets=history.baskets(size).rows, risen=risen)
        containing = engine.make("containing", select)
        self._track(self._sql("with_counts", risen=risen, containing=containing), 0)
        least = max(self._tracking, self._base + 1)
        above_base = self._sql("above_base", containing=containing)
        lines = self._sql("lines", baskets=above_base, has_stems=True)
        select = self._sql("extensions", lines=lines, risen=risen, least=least, room=_FREE_WORK)
        extensions = engine.make("extensions", select)
        if engine.value(self._sql("most_work", extensions=extensions)) > _FREE_WORK:
            return False
        self._track(rows_of(extensions, "step > 0"), least)
        joined = engine.value(self._sql("after_pass", extensions=extensions, least=least))
        self._record.fringe_rows += joined
        return True

    def _walk(self, baskets: EncodedBaskets, pairs: int, rise: int) -> Table:
        """Count `baskets`, which have about this many `pairs`. No rows if that is too much work."""
        parts = enlist_threads(self._engine, _WORK_PER_PAIR * pairs)
        room = min(_FREE_WORK + _WORK_PER_PAIR * pairs, _MAX_WORK) // parts
        walk = partial(self._sql, "walk", total=baskets.total, rise=rise, room=room, parts=parts)
        lines = self._sql("lines", baskets=baskets.rows, has_stems=False)
        walks = union(walk(part=part) for part in range(parts))
        return self._engine.make("walked", self._sql("walks", lines=lines, walks=walks))

    def _free_rise(self) -> int:
        """How far the base can rise without passing the ceiling that a new mine would leave."""
        return max(min(self._tracking - 1, self._threshold - 2 * MIN_HEADROOM) - self._base, 0)

    def _track(self, counted: Statement, least: int) -> None:
        added = self._tracked.itemsets.add(counted, PerSegment.single(least), with_border=False)
        self._tracked.admit(added, self._thresholds)

    def _sql(self, statement: str, **slots: Slot) -> Statement:
        itemsets, max_size = self._tracked.itemsets, self._tracked.scope.pushdown.s.max_size
        tables = {"fringe": self._table, "items": itemsets.items, "sets": itemsets.sets}
        numbers = {"base": self._base, "threshold": self._threshold, "max_size": max_size or 2**31}
        return sql(f"maintenance/fringe:{statement}", **tables, **numbers, **slots)
