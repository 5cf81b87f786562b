"""What a search has found, which is all that an answer is made from."""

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
    """It has every set that reaches the threshold, and the sides of their rules."""
    sizes: PerSegment
    """The number of baskets."""
    threshold: PerSegment
    closed: Table | None = None
    """The closed or maximal sets, if they were found directly. `itemsets` then lacks many."""
    columns: ClassVar[tuple[str, ...]] = ()
    """More columns that the `sets` have, and that the answer shows."""

    @property
    def sets(self) -> Statement:
        """The frequent sets of the space: key, segment, items and n."""
        return self.itemsets.reaching(self.threshold)

    @cached_property
    def known(self) -> Table:
        """The same with those outside the space, and so with the sides of all rules."""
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
