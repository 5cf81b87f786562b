"""Where the next item of a sequence may be, in one batch of histories.

A sequence grows by an item that either joins its last step or starts a new one. An *anchor* is a
sequence together with one of those two ways, and its *slots* are the baskets in which the item may
be. The slots that hold the item are the *ends* of the longer sequence, and its own slots follow
from those. There are three forms, of which `DeadlineSlots` is the general one.
"""

from abc import ABC, abstractmethod
from functools import cached_property

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql
from incdb.queries.sequences.histories import Bitmaps, WordRange
from incdb.queries.sequences.spec import Sequences

_ALL_BITS = 2**63 - 1
_MOST_KEPT_COLUMNS = 6


class Slots(ABC):
    bytes_per_row = 24
    is_worth_keeping = True
    """Whether storing them for the next level is cheaper than deriving them again."""

    def __init__(self, engine: Engine, bitmaps: Bitmaps, batch: WordRange):
        self.batch, self._engine, self._bitmaps = batch, engine, bitmaps
        self.item_bits, self._starts = batch.of(bitmaps.item_bits), batch.of(bitmaps.starts)

    @abstractmethod
    def of(self, anchors: Sql, parents: Sql | None) -> Statement:
        """The slots of `anchors` from those of their `parents`, which single items do not have."""

    def for_counting(self, slots: Sql) -> Sql:
        """One row (anchor, word, bits) for each anchor and word."""
        return slots

    def only_for_counting(self, anchors: Sql, parents: Sql | None) -> Statement:
        """The same as `for_counting` of `of`, for slots from which no others will be derived."""
        return rows_of(self.for_counting(self.of(anchors, parents)))

    def _ends(self, anchors: Sql, parents: Sql | None) -> Statement:
        tables = {"anchors": anchors, "item_bits": self.item_bits}
        if parents:
            return _sql("ends", **tables, slots=parents, item_ids=self._bitmaps.item_ids)
        return _sql("first_ends", **tables, starts=self._starts)


class UnlimitedSlots(Slots):
    """Without limits on time, and in one word: a new step may be anywhere after the first end."""

    def of(self, anchors: Sql, parents: Sql | None) -> Statement:
        return _sql("unlimited_slots", ends=self._ends(anchors, parents))


class DeadlineSlots(Slots):
    """For any limits and any length. Slots are kept apart by the deadline of their first step."""

    def of(self, anchors: Sql, parents: Sql | None) -> Statement:
        ends = self._ends(anchors, parents)
        if gaps := self._bitmaps.gaps:
            ends = _sql("until_gap_end", ends=ends, gaps=self.batch.of(gaps))
        else:
            ends = _sql("until_deadline", ends=ends)
        return _sql("slots", ends=ends, all_bits=_ALL_BITS)

    def for_counting(self, slots: Sql) -> Sql:
        return _sql("merged_slots", slots=slots) if self._bitmaps.has_deadlines else slots


class WindowSlots(Slots):
    """For `within` alone, if few baskets fit in that time. It needs no grouping.

    Each bit stands for a basket in which a sequence might finish, and looks back from there. In
    the column `slot_d` it says that the next item may be d baskets earlier. For a loyal customer
    this handles the occurrences in 63 baskets at once, where `DeadlineSlots` has a row for each.
    """

    def __init__(self, engine: Engine, bitmaps: Bitmaps, batch: WordRange, span: int):
        super().__init__(engine, bitmaps, batch)
        self._distances = range(span + 1)
        self.bytes_per_row = 16 + 8 * span
        self.is_worth_keeping = span <= _MOST_KEPT_COLUMNS

    def of(self, anchors: Sql, parents: Sql | None) -> Statement:
        return self._slots(anchors, parents, self._distances)

    def for_counting(self, slots: Sql) -> Sql:
        return rows_of(slots, "slot_0 != 0", "anchor, word, slot_0 AS bits")

    def only_for_counting(self, anchors: Sql, parents: Sql | None) -> Statement:
        return rows_of(self.for_counting(self._slots(anchors, parents, range(1))))

    def _slots(self, anchors: Sql, parents: Sql | None, distances: range) -> Statement:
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
        return Sql(f"({ends or 0})")

    @cached_property
    def _shifted(self) -> Table:
        def columns(expression: str) -> Sql:
            return join(_sql(expression, d=d, all_bits=_ALL_BITS) for d in self._distances)

        select = _sql(
            "shifted_bits",
            item_bits=self.item_bits,
            starts=self._starts,
            reaches=columns("reach"),
            shifts=columns("shift"),
            span=self._distances[-1],
        )
        return self._engine.make("shifted_bits", select)


def choose(engine: Engine, spec: Sequences, bitmaps: Bitmaps, batch: WordRange) -> Slots:
    """The cheapest form that can serve a batch."""
    if batch.span is not None:
        return WindowSlots(engine, bitmaps, batch, batch.span)
    if spec.limits_time or batch.has_long_histories:
        return DeadlineSlots(engine, bitmaps, batch)
    return UnlimitedSlots(engine, bitmaps, batch)


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/slots:{statement}", **slots)
