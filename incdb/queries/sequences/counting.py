"""Counting sequences with a bitmap of baskets for each customer, as in SPAM.

A sequence grows by an item that either joins its last step or starts a new one. An *anchor* is a
sequence together with one of those two ways. Its *slots* are the baskets in which the item may be.
A customer supports the longer sequence if the item's bitmap and the anchor's slots have a bit in
common, so counting is the same whatever the limits on time are. Only the slots depend on them.

The common bits are the *ends* of the longer sequence, from which its own slots follow. Under
`within`, slots are kept apart by their *deadline*, which the first step has set.
"""

from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.scope import Scope
from incdb.queries.sequences.histories import Bitmaps, WordRange
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tree import NO_LIMIT
from incdb.storage.dictionary import USABLE_MEMORY

_ALL_BITS = 2**63 - 1
_MEMORY_PER_KEPT_SLOT = 100
"""A slot takes about a quarter of this many bytes, which leaves the rest for the joins."""


class SequenceCounter:
    """Counts extensions of the sequences in a tree. Each count is a row (anchor, item, n)."""

    def __init__(self, scope: Scope[Sequences], tree: Sql, bitmaps: Bitmaps):
        self._engine, self._spec = scope.engine, scope.question
        self._tree, self.bitmaps = tree, bitmaps
        self._kept: dict[WordRange, Table] = {}
        """The slots that the last count ended with, for as many batches as memory allows."""

    def count(self, candidates: Sql, sizes: range, *, continues: bool = False) -> Table:
        """Count `candidates` (anchor, item, size), whose sizes are among `sizes` and above 1.

        Pass `continues` if their prefixes were all counted by the previous call. The slots from
        that call then serve, and are not derived again from those of single items.
        """
        return self._count(candidates, sizes, "candidate_matches", continues)

    def count_extensions(self, anchors: Sql, size: int, *, continues: bool = False) -> Table:
        """Count every extension that occurs of some `anchors`, whose sequences have one `size`."""
        candidates = rows_of(anchors, columns=f"anchor, {size + 1} AS size")
        return self._count(candidates, range(size + 1, size + 2), "all_matches", continues)

    def _count(self, candidates: Sql, sizes: range, matches: str, continues: bool) -> Table:
        engine, batches = self._engine, self.bitmaps.batches
        if not continues:
            engine.drop(*self._kept.values())
            self._kept.clear()
        anchors = self._anchors(candidates, sizes[0] - 1 if len(self._kept) == len(batches) else 1)
        counts = engine.make("counts", _sql("no_counts"))
        for batch in batches:
            slots = self._kept.pop(batch, None)
            for size in range(sizes[0] - 1 if slots else 1, sizes[-1]):
                slots = self._advance(batch, slots, rows_of(anchors, f"size = {size}"))
                if size + 1 in sizes:
                    level = rows_of(candidates, f"size = {size + 1}")
                    engine.insert(counts, self._counts(batch, slots, level, matches))
            assert slots
            if sum(kept.size for kept in self._kept.values()) + slots.size < self._most_kept_slots:
                self._kept[batch] = slots
            else:
                engine.drop(slots)
        total = engine.make("counts", _sql("total", counts=counts))
        engine.drop(anchors, counts)
        return total

    def _anchors(self, candidates: Sql, smallest: int) -> Table:
        needed = _sql(
            "anchors",
            anchors=candidates,
            tree=self._tree,
            size=smallest,
            max_steps=self._spec.max_steps or NO_LIMIT,
        )
        return self._engine.make("anchors", needed)

    def _advance(self, batch: WordRange, parents: Table | None, anchors: Sql) -> Table:
        """Make the slots of `anchors` from those of their `parents`, which are then dropped."""
        bitmaps = self.bitmaps
        tables = {"anchors": anchors, "item_bits": batch.of(bitmaps.item_bits)}
        if parents:
            ends = _sql("ends", **tables, slots=parents)
        else:
            ends = _sql("first_ends", **tables, starts=batch.of(bitmaps.starts))
        if bitmaps.gaps:
            limited = _sql("until_gap_end", ends=ends, gaps=batch.of(bitmaps.gaps))
            select = _sql("slots", ends=limited, all_bits=_ALL_BITS)
        elif self._spec.limits_time or batch.has_long_histories:
            select = _sql("slots", ends=_sql("until_deadline", ends=ends), all_bits=_ALL_BITS)
        else:
            select = _sql("unlimited_slots", ends=ends)
        slots = self._engine.make("slots", select)
        if parents:
            self._engine.drop(parents)
        return slots

    def _counts(self, batch: WordRange, slots: Sql, candidates: Sql, matches: str) -> Statement:
        if self._spec.within is not None:
            slots = _sql("merged_slots", slots=slots)
        item_bits = batch.of(self.bitmaps.item_bits)
        found = _sql(matches, slots=slots, candidates=candidates, item_bits=item_bits)
        return _sql("count_histories" if batch.has_long_histories else "count_words", matches=found)

    @cached_property
    def _most_kept_slots(self) -> int:
        return int(self._engine.value(USABLE_MEMORY)) // _MEMORY_PER_KEPT_SLOT


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/counting:{statement}", **slots)
