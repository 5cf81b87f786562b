"""What a view of itemsets or rules keeps between refreshes.

The invariant: tracked sets have exact counts, and no untracked set that the query could return
has a count above its segment's *ceiling*. While the ceiling is below the threshold, the answer is
a filter on the tracked sets.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from incdb.engine.sql import Sql
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.mining.scope import Scope
from incdb.storage.increment import Increment
from incdb.storage.itemsets import ItemsetTable, Space
from incdb.storage.partitions import ClosedPartitions, OpenPartition
from incdb.storage.per_segment import PerSegment
from incdb.storage.thresholds import ThresholdTable

_FEW_BASKETS, _FEW_SETS = 2_048, 20_000
"""Up to these sizes, a single statement counts an increment faster than the kernel does."""
_LARGE_WINDOW = 500_000
"""From this many baskets, tracking more sets is cheaper than the history passes that it saves."""


@dataclass
class TrackingRecord:
    """Statistics that are stored with the view, so that planning need not scan its tables."""

    space: Space
    ceiling: int = 0
    """With `by`, the ceiling that is closest to its segment's threshold."""
    sets: int = 0
    """The number of tracked sets that are not on the border."""
    border: int | None = None
    """The number of sets on the border, or None if no border is stored."""
    sets_mined: int = 0
    pairs_per_basket: float = 0
    """This and `sets_mined` were measured by the last full mine."""
    is_complete: bool = True
    """False if there were too many frequent sets, and only closed or maximal ones are stored."""
    fringe_base: int | None = None
    """The base that `fringe.py` explains, or None if no fringe is stored."""
    fringe_rows: int = 0
    """An upper bound on the size of the stored fringe."""


@dataclass(frozen=True)
class Tracked:
    """Gives access to one view's tables of itemsets and partitions."""

    scope: Scope
    record: TrackingRecord
    table: Callable[[str], Sql]
    """Gives the full name of one of the view's tables."""
    slack: Fraction
    """How far the tracking threshold is below the support threshold, as a share of the latter."""
    has_window: bool

    @property
    def itemsets(self) -> ItemsetTable:
        """The sets whose counts are always current: all but those on the far border."""
        return ItemsetTable(
            self.scope.engine, self.table("items"), self.table("sets"), self.record.space
        )

    @property
    def with_border(self) -> ItemsetTable:
        """Under ICAP, all sets with the whole border. Their counts exclude the open partition."""
        return ItemsetTable(
            self.scope.engine, self.table("items"), self.table("border"), self.record.space
        )

    @property
    def open(self) -> OpenPartition:
        return OpenPartition(self.scope.engine, self.table("open"), bool(self.scope.question.by))

    @property
    def closed(self) -> ClosedPartitions:
        return ClosedPartitions(self.scope.engine, self.table("partitions"))

    def count_increment(self, increment: Increment, segments: Sql) -> None:
        """In some segments, add the increment to the counts of `itemsets` of two items or more."""
        engine, itemsets = self.scope.engine, self.itemsets.within(segments)
        is_small = increment.changed <= _FEW_BASKETS and self.record.sets <= _FEW_SETS
        if is_small and not engine.shards.holds(increment.rows):
            itemsets.add_few_baskets(increment.differing, increment.changed)
            return
        baskets = EncodedBaskets(increment.differing, increment.changed, increment.removed > 0)
        sets = engine.make("sets", itemsets.longer())
        itemsets.add_counts(count_sets(engine, baskets, itemsets.item_rows(), sets))

    def admit(self, added: int, thresholds: ThresholdTable) -> None:
        """Record that sets were added to `itemsets`, and check that the answer fits the budget."""
        self.record.sets += added
        if self.record.sets > self.scope.budget.results // 2:
            frequent = self.itemsets.reaching(thresholds.threshold)
            self.scope.budget.admit(self.scope.engine.count(frequent))

    def tracking(self, thresholds: ThresholdTable) -> PerSegment:
        """The tracking threshold: the count down to which sets are expanded."""
        return thresholds.threshold.scaled(1 - self.effective_slack(thresholds))

    def effective_slack(self, thresholds: ThresholdTable) -> Fraction:
        """The slack, which a large window applies twice.

        A view that only grows gains room as its threshold rises. A window's threshold stays level.
        """
        if self.has_window and thresholds.summary.baskets >= _LARGE_WINDOW:
            return 1 - (1 - self.slack) ** 2
        return self.slack
