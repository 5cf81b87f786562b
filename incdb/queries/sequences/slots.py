"""Counting in a bitmap of each customer's baskets.

A sequence grows by an item that either joins its last step or starts a new one. An *anchor* is a
sequence together with one of those two ways, and its *slots* are the baskets in which the item may
be. The slots that hold the item are the *ends* of the longer sequence, and its own slots follow
from those. `DeadlineSlots` is their general form, and `windows.py` has one for loyal customers.

As in SPAM, a customer supports a candidate if its item's bitmap and its anchor's slots have a bit
in common. So counting is the same whatever the limits on time are.

A customer who has changed counts twice, with weights -1 and 1. If the old and the new history
begin with the same baskets, their *head*, a sequence that ends there cancels out. Then only the
sequences that end in the *tail* are looked for, which are few if the change is a new basket.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import enlist_threads, streamed
from incdb.engine.sql import Slot, Sql, Statement, rows_of, sql, union
from incdb.queries.sequences.bitmaps import Bitmaps, WordBatch

ALL_BITS = 2**63 - 1
_WORK_PER_SLOT = 20
"""About how many items a row of slots is compared with."""


@dataclass
class Level:
    """What a `BatchCounter` knows of the anchors whose sequences have one size."""

    countable: Sql
    """What counting reads. For slots, one row (anchor, word, bits) for each anchor and word."""
    tables: list[Table]
    """The scratch tables that hold them, from which the next level is derived."""
    matches: Table | None = None
    """One of those tables, if counting has already made the level of the counted candidates."""


class BatchCounter(ABC):
    """One way to count in one batch of histories."""

    serves_any_descendant = True
    """Whether a level also serves for anchors that were not known when it was made."""

    @abstractmethod
    def derive(self, anchors: Sql, parents: Level | None, *, is_last: bool) -> Level:
        """The level of `anchors` from that of their `parents`, which single items do not have.

        If it `is_last`, no further level is derived in this count.
        """

    @abstractmethod
    def count(self, level: Level, candidates: Sql | None) -> Statement:
        """The counts (key, n) of the `candidates`, or of all extensions that occur."""


class Slots(BatchCounter):
    def __init__(self, engine: Engine, bitmaps: Bitmaps, batch: WordBatch):
        self._engine, self._bitmaps, self._batch = engine, bitmaps, batch
        self._item_bits, self._starts = batch.of(bitmaps.item_bits), batch.of(bitmaps.starts)

    def count(self, level: Level, candidates: Sql | None) -> Statement:
        if candidates or self._batch.has_heads:
            return self._count(level.countable, candidates)
        # DuckDB would scan these few rows with one thread, so each thread is given some sequences.
        parts = enlist_threads(self._engine, _WORK_PER_SLOT * level.tables[0].size)
        slices = (rows_of(level.countable, f"anchor // 2 % {parts} = {p}") for p in range(parts))
        return union(self._count(slots, None) for slots in slices)

    def _count(self, slots: Sql, candidates: Sql | None) -> Statement:
        batch, bitmaps = self._batch, self._bitmaps
        tables = {"slots": slots, "item_bits": self._item_bits, "candidates": candidates}
        if batch.has_heads:
            return _sql("count_tails", **tables, tails=batch.of(bitmaps.tails))
        matches = "candidate_matches" if candidates else "all_matches"
        found = _sql(matches, **tables, item_ids=bitmaps.item_ids)
        return _sql("count_histories" if batch.has_long_histories else "count_words", matches=found)

    def _ends(self, anchors: Sql, parents: Level | None) -> Statement:
        tables = {"anchors": anchors, "item_bits": self._item_bits}
        if parents:
            return _sql("ends", **tables, slots=parents.tables[0], item_ids=self._bitmaps.item_ids)
        return _sql("first_ends", **tables, starts=self._starts)


class UnlimitedSlots(Slots):
    """Without limits on time, a new step may be anywhere after the first end."""

    def derive(self, anchors: Sql, parents: Level | None, *, is_last: bool) -> Level:
        if self._batch.has_long_histories:
            same, new = (self._ends(rows_of(anchors, f"anchor % 2 = {k}"), parents) for k in (0, 1))
            select = _sql("unlimited_long_slots", same_step=same, new_step=new, all_bits=ALL_BITS)
        else:
            select = _sql("unlimited_slots", ends=self._ends(anchors, parents))
        slots = self._engine.make("slots", select)
        return Level(slots, [slots])


class DeadlineSlots(Slots):
    """For any limits on time. Slots are kept apart by the deadline of their first step."""

    def derive(self, anchors: Sql, parents: Level | None, *, is_last: bool) -> Level:
        ends = self._ends(anchors, parents)
        if gaps := self._bitmaps.gaps:
            ends = _sql("until_gap_end", ends=ends, gaps=self._batch.of(gaps))
        else:
            ends = _sql("until_deadline", ends=ends)
        slots = self._engine.make("slots", _sql("slots", ends=ends, all_bits=ALL_BITS))
        has_deadlines = self._bitmaps.has_deadlines
        return Level(_sql("merged_slots", slots=slots) if has_deadlines else slots, [slots])


def _sql(statement: str, **slots: Slot) -> Statement:
    return sql(f"queries/sequences/slots:{statement}", **slots, streamed=streamed())
