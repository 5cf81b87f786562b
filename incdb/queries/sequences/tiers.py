"""Counting most candidates without reading the longest histories.

Loyal customers have most of the baskets, and support most candidates anyway. So the customers are
divided into *tiers* by their number of baskets. A candidate of three or more items is counted in
the tier of the shortest histories, and all other customers are assumed to support it. That gives an
upper bound. The next tier is read only for the candidates whose bounds reach the threshold, and so
on until the counts are exact.

In a view, the bounds stay on the border. A refresh counts each sequence in the same tiers as
before, and adds the change in the size of the others, so a bound does not get looser with time.
"""

from functools import cached_property
from itertools import pairwise

from incdb.engine.engine import Table
from incdb.engine.sql import SqlFile, Statement, union
from incdb.queries.sequences.counting import SequenceCounter, extensions
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/sequences/tiers")

_ASSUMED_PERCENTS = (80, 60, 40, 20)
"""The customers who are in or above each later tier, as percentages of the threshold."""
_LEAST_SHARE = 0.2
_LEAST_LINES = 100_000
"""Customers are set apart only if they have this share of the lines, and this number."""


def choose_tiers(histories: Histories, threshold: PerSegment) -> list[int]:
    """The number of baskets at which each tier but the first begins. Often there is none."""
    select = _sql(
        "lengths",
        customers=histories.customers,
        thresholds=threshold.rows,
        percents=_ASSUMED_PERCENTS,
        least_share=_LEAST_SHARE,
        least_lines=_LEAST_LINES,
    )
    return [length for (length,) in histories.scope.engine.run(select)]


class _Tier:
    def __init__(self, tree: SequenceTree, histories: Histories, one_of: int):
        self._tree, self._histories, self._one_of = tree, histories, one_of
        self.sizes = _sql("sizes", customers=histories.customers)

    @cached_property
    def counter(self) -> SequenceCounter:
        return SequenceCounter(self._tree, self._histories, one_of=self._one_of)


class TieredCounter:
    """Counts the candidates of a tree in the tiers that begin at some `lengths`."""

    def __init__(self, tree: SequenceTree, histories: Histories, lengths: list[int]):
        self._tree, self._engine = tree, tree.scope.engine
        parts = [histories.of_length(*limits) for limits in pairwise([None, *lengths, None])]
        self._first, *later = (_Tier(tree, part, len(parts)) for part in parts)
        self._later = dict(zip(range(len(later), 0, -1), later, strict=True))
        """Each under the `tiers_left` of the sequences that are to be counted in it next."""

    def count_pairs(self) -> Statement:
        """The exact counts (anchor, item, n) of all pairs of expanded items that occur."""
        items, tiers = self._tree.expanded(1), [self._first, *self._later.values()]
        return extensions(union(tier.counter.count_extensions(items, 1) for tier in tiers))

    def insert(self, candidates: Table, size: int, *, continues: bool) -> None:
        """Count candidates of one size in the first tier, and put them in the tree."""
        counts = self._first.counter.count(candidates, range(size, size + 1), continues=continues)
        sizes = union(tier.sizes for tier in self._later.values()) if self._later else None
        self._tree.insert(
            _sql("bounded", sequences=candidates, counts=counts, sizes=sizes, left=len(self._later))
        )

    def settle(self, size: int, threshold: PerSegment, *, continues: bool) -> None:
        """Count the sequences of one size further, until each is exact or below the threshold."""
        tree, engine = self._tree.table, self._engine
        for left, tier in self._later.items():
            select = _sql("due", tree=tree, size=size, left=left, threshold=threshold.of())
            if (due := engine.make("due", select)).size:
                counts = tier.counter.count(due, range(size, size + 1), continues=continues)
                engine.run(_sql("settle", tree=tree, due=due, counts=counts, sizes=tier.sizes))

    def add_to_longer(self) -> None:
        """Add the histories of a change to the counts and bounds of three or more items."""
        tree = self._tree.table
        if not (sizes := range(3, self._tree.largest_size() + 1)):
            return
        counts = [self._first.counter.count(tree, sizes, continues=True)]
        for left, tier in self._later.items():
            counted = self._engine.make("counted", _sql("counted", tree=tree, left=left))
            counts.append(tier.counter.count(counted, sizes, continues=True))
            counts.append(_sql("assumed", tree=tree, left=left, sizes=tier.sizes))
        self._tree.add_counts(_sql("sum", counts=union(counts)))
