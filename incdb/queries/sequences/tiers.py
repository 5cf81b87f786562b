"""Counting most candidates without reading the longest histories.

Loyal customers have most of the baskets, and support most candidates anyway. So the *heavy*
customers, those with at least some number of baskets, are at first assumed to support every
candidate of three or more items. With the count among the *light* customers, that gives an upper
bound. Only a candidate whose bound reaches the threshold is *settled*, by counting it among the
heavy customers too.

In a view, the bounds stay on the border. A refresh updates them from the changed light customers
and the number of heavy ones, so they do not get looser with time.
"""

from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement, union
from incdb.queries.sequences.counting import SequenceCounter, extensions
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/sequences/tiers")

_HEAVY_PER_THRESHOLD = 0.5
"""The number of heavy customers, as a share of the threshold. With more, fewer bounds suffice."""
_LEAST_HEAVY_SHARE = 0.3
_LEAST_HEAVY_LINES = 100_000
"""Heavy customers are set apart only if they have this share of the lines, and this number."""


def choose_heavy_length(histories: Histories, threshold: PerSegment) -> int | None:
    """The number of baskets from which a customer is heavy, or None if none should be."""
    select = _sql(
        "heavy_length",
        customers=histories.customers,
        thresholds=threshold.rows,
        per_threshold=_HEAVY_PER_THRESHOLD,
        least_share=_LEAST_HEAVY_SHARE,
        least_lines=_LEAST_HEAVY_LINES,
    )
    length: int | None = histories.scope.engine.value(select)
    return length


class TieredCounter:
    """Counts the candidates of a tree among light and heavy customers."""

    def __init__(self, tree: SequenceTree, histories: Histories, heavy_length: int | None):
        self._tree, self._engine = tree, tree.scope.engine
        self._light, self._heavy = (
            histories.split(heavy_length) if heavy_length else (histories, None)
        )

    def count_pairs(self) -> Statement:
        """The exact counts (anchor, item, n) of all pairs of expanded items that occur."""
        items = self._tree.expanded(1)
        counters = [self._of_light, *([self._of_heavy] if self._of_heavy else [])]
        return extensions(union(counter.count_extensions(items, 1) for counter in counters))

    def insert(self, candidates: Table, size: int, *, continues: bool) -> None:
        """Put candidates of one size in the tree, with bounds if there are heavy customers."""
        counts = self._of_light.count(candidates, range(size, size + 1), continues=continues)
        self._tree.insert(_sql("bounded", sequences=candidates, counts=counts, heavy=self._assumed))

    def settle(self, size: int, threshold: PerSegment, *, continues: bool) -> None:
        """Give exact counts to the sequences of one size whose bounds reach the threshold."""
        if not self._of_heavy:
            return
        tree, engine = self._tree, self._engine
        due = engine.make("due", _sql("due", tree=tree.table, size=size, threshold=threshold.of()))
        if due.size:
            counts = self._of_heavy.count(due, range(size, size + 1), continues=continues)
            engine.run(_sql("settle", tree=tree.table, due=due, counts=counts, heavy=self._assumed))

    def add_to_longer(self) -> None:
        """Add the histories of a change to the counts and bounds of three or more items."""
        tree = self._tree
        if not (sizes := range(3, tree.largest_size() + 1)):
            return
        counts = [self._of_light.count(tree.table, sizes, continues=True)]
        if self._of_heavy:
            exact = self._engine.make("exact", _sql("exact", tree=tree.table))
            counts.append(self._of_heavy.count(exact, sizes, continues=True))
            counts.append(_sql("assumed_counts", tree=tree.table, heavy=self._assumed))
        tree.add_counts(_sql("sum", counts=union(counts)))

    @cached_property
    def _of_light(self) -> SequenceCounter:
        return SequenceCounter(self._tree, self._light)

    @cached_property
    def _of_heavy(self) -> SequenceCounter | None:
        return self._heavy and SequenceCounter(self._tree, self._heavy)

    @property
    def _assumed(self) -> Sql | None:
        return self._heavy and _sql("assumed", customers=self._heavy.customers)
