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
from incdb.queries.sequences.slots import Slots, choose
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tree import NO_LIMIT
from incdb.storage.dictionary import USABLE_MEMORY

_KEPT_SHARE_OF_MEMORY = 0.25


class SequenceCounter:
    """Counts extensions of the sequences in a tree. Each count is a row (anchor, item, n)."""

    def __init__(self, scope: Scope[Sequences], tree: Sql, bitmaps: Bitmaps):
        self._engine, self._spec = scope.engine, scope.question
        self._tree, self.bitmaps = tree, bitmaps
        self._forms = [choose(scope.engine, self._spec, bitmaps, each) for each in bitmaps.batches]
        self._kept: dict[Slots, Table] = {}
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
            engine.drop(*self._kept.values())
            self._kept.clear()
        is_all_kept = len(self._kept) == len(self._forms)
        anchors = self._anchors(candidates, sizes[0] - 1 if is_all_kept else 1)
        counts = engine.make("counts", _sql("no_counts"))
        for form in self._forms:
            slots = self._kept.pop(form, None)
            keeps = form.is_worth_keeping and self._kept_bytes() < self._most_kept_bytes
            for size in range(sizes[0] - 1 if slots else 1, sizes[-1]):
                parents, own = slots, rows_of(anchors, f"size = {size}")
                if size + 1 < sizes[-1] or keeps:
                    slots = engine.make("slots", form.of(own, parents))
                    countable = form.for_counting(slots)
                else:
                    countable = slots = engine.make("slots", form.only_for_counting(own, parents))
                engine.drop(*filter(None, [parents]))
                if size + 1 in sizes:
                    level = rows_of(candidates, f"size = {size + 1}")
                    engine.insert(counts, self._counts(form, countable, level, matches))
            assert slots
            if keeps:
                self._kept[form] = slots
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

    def _counts(self, form: Slots, slots: Sql, candidates: Sql, matches: str) -> Statement:
        batch, tables = form.batch, {"slots": slots, "item_bits": form.item_bits}
        if batch.has_heads and self.bitmaps.tails:
            return _sql("count_tails", **tables, tails=batch.of(self.bitmaps.tails))
        found = _sql(matches, **tables, candidates=candidates, item_ids=self.bitmaps.item_ids)
        return _sql("count_histories" if batch.has_long_histories else "count_words", matches=found)

    def _kept_bytes(self) -> int:
        return sum(form.bytes_per_row * slots.size for form, slots in self._kept.items())

    @cached_property
    def _most_kept_bytes(self) -> float:
        return float(self._engine.value(USABLE_MEMORY) * _KEPT_SHARE_OF_MEMORY)


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/counting:{statement}", **slots)
