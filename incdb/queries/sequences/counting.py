"""Counting given sequences, one batch of histories after another.

Each batch has a `BatchCounter`, from `slots.py` or `paths.py`, which is taken down the tree from
the single items to the candidates' prefixes. Where memory allows, the level that it ends with is
kept, so that the next level of a search starts from there.
"""

from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.scope import Scope
from incdb.queries.sequences.histories import Bitmaps, WordRange
from incdb.queries.sequences.paths import PathCounter
from incdb.queries.sequences.slots import (
    BatchCounter,
    DeadlineSlots,
    Level,
    UnlimitedSlots,
    WindowSlots,
)
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tree import NO_LIMIT
from incdb.storage.dictionary import USABLE_MEMORY

_MEMORY_PER_KEPT_SLOT = 100
"""A slot takes a quarter of this many bytes, which leaves the rest for the joins."""


class SequenceCounter:
    """Counts extensions of the sequences in a tree. Each count is a row (anchor, item, n)."""

    def __init__(
        self, scope: Scope[Sequences], tree: Sql, bitmaps: Bitmaps, *, has_all_pairs: bool = True
    ):
        """The tree `has_all_pairs` if the consecutive items of its sequences are expanded pairs."""
        self._engine, self._spec = scope.engine, scope.question
        self._tree, self.bitmaps = tree, bitmaps
        self._batches = [self._choose(b, tree if has_all_pairs else None) for b in bitmaps.batches]
        self._kept: dict[BatchCounter, Level] = {}
        """The level that the last count ended with, for as many batches as memory allows."""

    def count(self, candidates: Sql, sizes: range, *, continues: bool = False) -> Statement:
        """Count `candidates` (anchor, item, size), whose sizes are among `sizes` and above 1.

        Pass `continues` if each one's prefix is among them or was counted by the previous call.
        In a change, the result may have other extensions of the candidates' anchors too.
        """
        return self._count(candidates, sizes, continues=continues, finds_all=False)

    def count_extensions(self, anchors: Sql, size: int, *, continues: bool = False) -> Statement:
        """Count every extension that occurs of some `anchors`, whose sequences have one `size`."""
        candidates = rows_of(anchors, columns=f"anchor, {size + 1} AS size")
        sizes = range(size + 1, size + 2)
        return self._count(candidates, sizes, continues=continues, finds_all=True)

    def _count(
        self, candidates: Sql, sizes: range, *, continues: bool, finds_all: bool
    ) -> Statement:
        engine = self._engine
        if not continues:
            for batch in self._batches:
                self._drop(self._kept.pop(batch, None))
        is_all_kept = len(self._kept) == len(self._batches)
        anchors = self._anchors(candidates, sizes[0] - 1 if is_all_kept else 1)
        counts = engine.make("counts", _sql("no_counts"))
        for batch in self._batches:
            level = self._kept.pop(batch, None)
            for size in range(sizes[0] - 1 if level else 1, sizes[-1]):
                parents, own = level, rows_of(anchors, f"size = {size}")
                if parents and continues:
                    level = batch.resume(own, parents)
                else:
                    level = batch.derive(own, parents)
                self._drop(parents)
                if size + 1 in sizes:
                    wanted = None if finds_all else rows_of(candidates, f"size = {size + 1}")
                    engine.insert(counts, batch.count(level, wanted))
            if level and batch.serves_any_descendant and self._has_room():
                self._kept[batch] = level
            else:
                self._drop(level)
        engine.drop(anchors)
        return _sql("total", counts=counts)

    def _anchors(self, candidates: Sql, smallest: int) -> Table:
        needed = _sql(
            "anchors",
            anchors=candidates,
            tree=self._tree,
            size=smallest,
            max_steps=self._spec.max_steps or NO_LIMIT,
        )
        return self._engine.make("anchors", needed)

    def _choose(self, batch: WordRange, tree: Sql | None) -> BatchCounter:
        """The cheapest way to count in a batch."""
        engine, bitmaps = self._engine, self.bitmaps
        if batch.has_paths and bitmaps.events:
            return PathCounter(engine, batch.of(bitmaps.events), bitmaps.item_ids, tree)
        if batch.span is not None and bitmaps.has_repeats:
            return WindowSlots(engine, bitmaps, batch)
        if self._spec.limits_time or batch.has_long_histories:
            return DeadlineSlots(engine, bitmaps, batch)
        return UnlimitedSlots(engine, bitmaps, batch)

    def _drop(self, level: Level | None) -> None:
        if level:
            self._engine.drop(*level.tables)

    def _has_room(self) -> bool:
        kept = sum(table.size for level in self._kept.values() for table in level.tables)
        return kept < self._most_kept_slots

    @cached_property
    def _most_kept_slots(self) -> int:
        return int(self._engine.value(USABLE_MEMORY)) // _MEMORY_PER_KEPT_SLOT


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/counting:{statement}", **slots)
