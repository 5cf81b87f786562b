"""Counting in a bitmap of each customer's baskets.

A sequence grows by an item that either joins its last step or starts a new one. An *anchor* is a
sequence together with one of those two ways, and its *slots* are the baskets in which the item may
be. The slots that hold the item are the *ends* of the longer sequence, and its own slots follow
from those. There are three forms, of which `DeadlineSlots` is the general one.

As in SPAM, a customer supports a candidate if its item's bitmap and its anchor's slots have a bit
in common. So counting is the same whatever the limits on time are.

A customer who has changed counts twice, with weights -1 and 1. If the old and the new history
begin with the same baskets, their *head*, a sequence that ends there cancels out. Then only the
sequences that end in the *tail* are looked for, which are few if the change is a new basket.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql
from incdb.queries.sequences.histories import Bitmaps, WordRange

STREAMED = Sql(sql("queries/sequences/counting:streamed"))
_ALL_BITS = 2**63 - 1


@dataclass
class Level:
    """What a `BatchCounter` knows of the anchors whose sequences have one size."""

    countable: Sql
    """What counting reads. For slots, one row (anchor, word, bits) for each anchor and word."""
    tables: list[Table]
    """The scratch tables that hold them, from which the next level is derived."""
    matches: Table | None = None
    """The one of those tables that says where the counted candidates occur, if there is one."""


class BatchCounter(ABC):
    """One way to count in one batch of histories."""

    serves_any_descendant = True
    """Whether a level also serves for anchors that were not known when it was made."""

    @abstractmethod
    def derive(self, anchors: Sql, parents: Level | None) -> Level:
        """The level of `anchors` from that of their `parents`, which single items do not have."""

    def resume(self, anchors: Sql, parents: Level) -> Level:
        """The same as `derive`, where any `count` of the parents had the anchors' sequences."""
        return self.derive(anchors, parents)

    @abstractmethod
    def count(self, level: Level, candidates: Sql | None) -> Statement:
        """The count `n` of each `extension` among the `candidates`, or of all that occur."""


class Slots(BatchCounter):
    def __init__(self, engine: Engine, bitmaps: Bitmaps, batch: WordRange):
        self._engine, self._bitmaps, self._batch = engine, bitmaps, batch
        self._item_bits, self._starts = batch.of(bitmaps.item_bits), batch.of(bitmaps.starts)

    def count(self, level: Level, candidates: Sql | None) -> Statement:
        batch, bitmaps = self._batch, self._bitmaps
        tables = {"slots": level.countable, "item_bits": self._item_bits}
        if batch.has_heads and bitmaps.tails:
            return _sql("count_tails", **tables, tails=batch.of(bitmaps.tails))
        if candidates is None:
            found = _sql("all_matches", **tables)
        else:
            ids = bitmaps.item_ids
            found = _sql("candidate_matches", **tables, candidates=candidates, item_ids=ids)
        return _sql("count_histories" if batch.has_long_histories else "count_words", matches=found)

    def _ends(self, anchors: Sql, parents: Level | None) -> Statement:
        tables = {"anchors": anchors, "item_bits": self._item_bits}
        if parents:
            return _sql("ends", **tables, slots=parents.tables[0], item_ids=self._bitmaps.item_ids)
        return _sql("first_ends", **tables, starts=self._starts)


class UnlimitedSlots(Slots):
    """Without limits on time, and in one word: a new step may be anywhere after the first end."""

    def derive(self, anchors: Sql, parents: Level | None) -> Level:
        select = _sql("unlimited_slots", ends=self._ends(anchors, parents))
        slots = self._engine.make("slots", select)
        return Level(slots, [slots])


class DeadlineSlots(Slots):
    """For any limits and any length. Slots are kept apart by the deadline of their first step."""

    def derive(self, anchors: Sql, parents: Level | None) -> Level:
        ends = self._ends(anchors, parents)
        if gaps := self._bitmaps.gaps:
            ends = _sql("until_gap_end", ends=ends, gaps=self._batch.of(gaps))
        else:
            ends = _sql("until_deadline", ends=ends)
        slots = self._engine.make("slots", _sql("slots", ends=ends, all_bits=_ALL_BITS))
        has_deadlines = self._bitmaps.has_deadlines
        return Level(_sql("merged_slots", slots=slots) if has_deadlines else slots, [slots])


class WindowSlots(Slots):
    """For `within` alone, if customers repeat their items and few baskets fit in that time.

    Each bit stands for a basket in which a sequence might finish, and looks back from there. In
    the column `slot_d` it says that the next item may be d baskets earlier. This handles all the
    occurrences in 63 baskets at once, where `DeadlineSlots` has a row for each. Counting reads only
    the distance 0, so the others are made only for the anchors that precede a new step.
    """

    serves_any_descendant = False

    def derive(self, anchors: Sql, parents: Level | None) -> Level:
        engine, windows = self._engine, parents.tables[1] if parents else None
        new_steps = self._windows(rows_of(anchors, "anchor % 2 = 1"), windows, range(1))
        slots = engine.make("slots", _sql("nearest_slots", windows=new_steps))
        same_step = self._ends(rows_of(anchors, "anchor % 2 = 0"), parents)
        if not parents:
            same_step = _sql("merged_slots", slots=same_step)
        engine.insert(slots, rows_of(same_step, columns="anchor, word, bits, 0 AS deadline"))
        wide = self._windows(rows_of(anchors, "precedes_new_step"), windows, self._distances)
        return Level(slots, [slots, engine.make("windows", wide)])

    @property
    def _distances(self) -> range:
        return range((self._batch.span or 0) + 1)

    def _windows(self, anchors: Sql, parents: Sql | None, distances: range) -> Statement:
        tables, ids = {"anchors": anchors, "shifted": self._shifted}, self._bitmaps.item_ids
        if parents:
            columns = join(f"slot_{d} & back_{d} AS end_{d}" for d in self._distances)
            ends = _sql("window_ends", **tables, slots=parents, ends=columns, item_ids=ids)
        else:
            columns = join(f"back_{d} AS end_{d}" for d in self._distances)
            ends = _sql("first_window_ends", **tables, ends=columns)
        slots = join(
            f"if(anchor % 2 = 1, {self._any_end(d + 1)}, end_{d}) AS slot_{d}" for d in distances
        )
        return _sql("window_slots", ends=ends, slots=slots, any_end=self._any_end(0))

    def _any_end(self, nearest: int) -> Sql:
        """The baskets that have an end at this distance or further back."""
        ends = join((f"end_{d}" for d in self._distances[nearest:]), " | ")
        return Sql(f"({ends or '0::BIGINT'})")

    @cached_property
    def _shifted(self) -> Table:
        def columns(expression: str) -> Sql:
            return join(_sql(expression, d=d, all_bits=_ALL_BITS) for d in self._distances)

        select = _sql(
            "shifted_bits",
            item_bits=self._item_bits,
            starts=self._starts,
            reaches=columns("reach"),
            shifts=columns("shift"),
            span=self._distances[-1],
        )
        return self._engine.make("shifted_bits", select)


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/slots:{statement}", **slots, streamed=STREAMED)
