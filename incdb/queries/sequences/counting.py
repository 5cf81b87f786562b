"""Counting sequences with a bitmap of baskets for each customer, as in SPAM.

A candidate is an anchor and an item. A customer supports it if the item's bitmap and the anchor's
slots (see `slots.py`) have a bit in common, so counting is the same whatever the limits on time.

A customer who has changed counts twice, with weights -1 and 1. If the old and the new history
begin with the same baskets, their *head*, a sequence that ends there cancels out. Then only the
sequences that end in the *tail* are looked for, which are few if the change is a new basket.
"""

from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.scope import Scope
from incdb.queries.sequences.histories import Bitmaps
from incdb.queries.sequences.slots import Level, Slots, choose
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tree import NO_LIMIT
from incdb.storage.dictionary import USABLE_MEMORY

_MEMORY_PER_KEPT_SLOT = 100
"""A slot takes a quarter of this many bytes, which leaves the rest for the joins."""


class SequenceCounter:
    """Counts extensions of the sequences in a tree. Each count is a row (anchor, item, n)."""

    def __init__(self, scope: Scope[Sequences], tree: Sql, bitmaps: Bitmaps):
        self._engine, self._spec = scope.engine, scope.question
        self._tree, self.bitmaps = tree, bitmaps
        self._forms = [choose(scope.engine, self._spec, bitmaps, each) for each in bitmaps.batches]
        self._kept: dict[Slots, Level] = {}
        """The slots that the last count ended with, for as many batches as memory allows."""

    def count(self, candidates: Sql, sizes: range, *, continues: bool = False) -> Table:
        """Count `candidates` (anchor, item, size), whose sizes are among `sizes` and above 1.

        Pass `continues` if their prefixes were all counted by the previous call. The slots from
        that call then serve, and are not derived again from those of single items. In a change,
        the result may have other extensions of the candidates' anchors too.
        """
        return self._count(candidates, sizes, "candidate_matches", continues)

    def count_extensions(self, anchors: Sql, size: int, *, continues: bool = False) -> Table:
        """Count every extension that occurs of some `anchors`, whose sequences have one `size`."""
        candidates = rows_of(anchors, columns=f"anchor, {size + 1} AS size")
        return self._count(candidates, range(size + 1, size + 2), "all_matches", continues)

    def _count(self, candidates: Sql, sizes: range, matches: str, continues: bool) -> Table:
        engine = self._engine
        if not continues:
            for form in self._forms:
                self._drop(self._kept.pop(form, None))
        is_all_kept = len(self._kept) == len(self._forms)
        anchors = self._anchors(candidates, sizes[0] - 1 if is_all_kept else 1)
        counts = engine.make("counts", _sql("no_counts"))
        for form in self._forms:
            level = self._kept.pop(form, None)
            for size in range(sizes[0] - 1 if level else 1, sizes[-1]):
                parents, level = level, form.derive(rows_of(anchors, f"size = {size}"), level)
                self._drop(parents)
                if size + 1 in sizes:
                    own = rows_of(candidates, f"size = {size + 1}")
                    engine.insert(counts, self._counts(form, level.countable, own, matches))
            if level and form.serves_any_descendant and self._has_room():
                self._kept[form] = level
            else:
                self._drop(level)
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

    def _counts(self, form: Slots, slots: Sql, candidates: Sql, matches: str) -> Statement:
        batch, tables = form.batch, {"slots": slots, "item_bits": form.item_bits}
        if batch.has_heads and self.bitmaps.tails:
            return _sql("count_tails", **tables, tails=batch.of(self.bitmaps.tails))
        found = _sql(matches, **tables, candidates=candidates, item_ids=self.bitmaps.item_ids)
        return _sql("count_histories" if batch.has_long_histories else "count_words", matches=found)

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
