"""The result of a search for frequent itemsets, from which an answer is built."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment


@dataclass(frozen=True)
class Frequent:
    itemsets: ItemsetTable
    """Contains every set that reaches the threshold, and the sides of their rules."""
    sizes: PerSegment
    """The number of baskets."""
    threshold: PerSegment
    closed: Table | None = None
    """The closed or maximal sets, if they were mined directly. `itemsets` is then incomplete."""
    columns: ClassVar[tuple[str, ...]] = ()
    """More columns that the `sets` have, and that the answer shows."""

    @property
    def sets(self) -> Statement:
        """The frequent sets in the search space: key, segment, items and n."""
        return self.itemsets.reaching(self.threshold)

    @cached_property
    def known(self) -> Table:
        """Like `sets`, but with those outside the search space, so it has every side of a rule."""
        return self.itemsets.engine.make("known", self.itemsets.known(self.threshold))

    @property
    def side_counts(self) -> Sql:
        """The counts from which confidence and lift are computed, in the form of `known`."""
        return self.known

    def baskets(self, segment: str = "segment") -> Sql:
        """SQL for the number of baskets in which a set or a rule is measured."""
        return self.sizes.of(segment)

    @property
    def items(self) -> Statement:
        return self.itemsets.item_rows(self.threshold)
