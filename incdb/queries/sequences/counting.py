"""Counting given sequences, one batch of histories after another.

Each batch has a `BatchCounter`, from `slots.py`, `windows.py` or `paths.py`, which goes down the
tree from the single items to the candidates' prefixes. Where memory allows, the level that it ends
with is kept, so that the next level of a search starts from there.
"""

from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement
from incdb.queries.sequences.bitmaps import WordBatch, encode
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.paths import PathCounter
from incdb.queries.sequences.slots import BatchCounter, DeadlineSlots, Level, UnlimitedSlots
from incdb.queries.sequences.tree import NO_LIMIT, SequenceTree
from incdb.queries.sequences.windows import WindowSlots
from incdb.storage.dictionary import USABLE_MEMORY

_sql = SqlFile("queries/sequences/counting")

_MEMORY_PER_KEPT_SLOT = 100
"""A slot takes a quarter of this many bytes, which leaves the rest for the joins."""


class SequenceCounter:
    """Counts the sequences of a tree, and their extensions, in some histories."""

    def __init__(
        self, tree: SequenceTree, histories: Histories, items: Sql | None = None, *, one_of: int = 1
    ):
        """It counts sequences of some `items` (item), or else the candidates of a search.

        In those, all items and all pairs of consecutive items are expanded in the tree.
        If it is `one_of` several counters, they share the memory equally.
        """
        self._engine, self._spec, self._tree = tree.scope.engine, tree.scope.question, tree
        self._bitmaps = encode(histories, items or tree.expanded(1))
        self._batches = [
            self._choose(b, None if items else tree.table) for b in self._bitmaps.batches
        ]
        self._one_of = one_of
        self._kept: dict[BatchCounter, Level] = {}
        """The level that the last count ended with, for as many batches as memory allows."""

    def count(self, candidates: Sql, sizes: range, *, continues: bool = False) -> Statement:
        """The counts (id, n) of `candidates`, which are rows for the tree with `sizes` above 1.

        Pass `continues` if each one's prefix is among them or was counted by the previous call.
        """
        counts = self._count(candidates, sizes, continues=continues, finds_all=False)
        return _sql("total", counts=counts)

    def count_extensions(self, sequences: Sql, size: int, *, continues: bool = False) -> Table:
        """Count all extensions that occur of `sequences` of one size. `extensions` reads these."""
        anchors = _sql(
            "both_anchors",
            sequences=sequences,
            max_steps=self._spec.max_steps or NO_LIMIT,
            has_wide_baskets=self._bitmaps.has_wide_baskets,
        )
        return self._count(anchors, range(size + 1, size + 2), continues=continues, finds_all=True)

    def _count(self, candidates: Sql, sizes: range, *, continues: bool, finds_all: bool) -> Table:
        engine = self._engine
        if not continues:
            for batch in self._batches:
                self._drop(self._kept.pop(batch, None))
        anchors = self._anchors(candidates, len(sizes))
        counts = engine.make("counts", _sql("no_counts"))
        for batch in self._batches:
            level = self._kept.pop(batch, None)
            for size in range(sizes[0] - 1 if level else 1, sizes[-1]):
                parents, own = level, _sql("of_size", rows=anchors, size=size)
                if parents and continues and parents.matches:  # counting has derived it
                    parents.tables.remove(parents.matches)
                    level = Level(parents.matches, [parents.matches])
                else:
                    level = batch.derive(own, parents, is_last=size + 1 == sizes[-1])
                self._drop(parents)
                if size + 1 in sizes:
                    wanted = None if finds_all else _sql("of_size", rows=candidates, size=size + 1)
                    engine.insert(counts, batch.count(level, wanted))
            if level and batch.serves_any_descendant and self._has_room():
                self._kept[batch] = level
            else:
                self._drop(level)
        return counts

    def _anchors(self, candidates: Sql, levels: int) -> Sql:
        """The anchors that the batches need. Only those that start anew need their ancestors."""
        has_ancestors = levels > 1 or len(self._kept) < len(self._batches)
        tree = self._tree.expanded()  # all prefixes are among these, and the border is far larger
        max_steps = self._spec.max_steps or NO_LIMIT
        needed = _sql("ancestors" if has_ancestors else "own", candidates=candidates, tree=tree)
        anchors = _sql("anchors", needed=needed, tree=tree, max_steps=max_steps)
        return self._engine.make("anchors", anchors) if has_ancestors else anchors

    def _choose(self, batch: WordBatch, tree: Sql | None) -> BatchCounter:
        """The cheapest way to count in a batch."""
        engine, bitmaps = self._engine, self._bitmaps
        if batch.has_paths:
            return PathCounter(engine, batch.of(bitmaps.events), bitmaps.item_ids, tree)
        if batch.span is not None and bitmaps.has_repeats:
            return WindowSlots(engine, bitmaps, batch)
        if self._spec.limits_time:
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
        return int(self._engine.value(USABLE_MEMORY)) // (_MEMORY_PER_KEPT_SLOT * self._one_of)


def extensions(counts: Sql) -> Statement:
    """The totals (anchor, item, n) of one or more results of `count_extensions`."""
    return _sql("extensions", counts=counts)


def add_counts_in(histories: Histories, tree: SequenceTree, sequences: Table, column: str) -> None:
    """Count any of the tree's `sequences` in `histories`, and add that to one of its columns."""
    singles = _sql("singles", sequences=sequences, counts=histories.item_counts())
    tree.add_counts(singles, column)
    if (largest := tree.largest_size(sequences)) > 1:
        counter = SequenceCounter(tree, histories, _sql("items", sequences=sequences))
        tree.add_counts(counter.count(sequences, range(2, largest + 1)), column)
