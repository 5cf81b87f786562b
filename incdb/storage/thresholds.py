"""A view's table of segments: each one's number of baskets, support threshold and ceiling.

The *ceiling* is an upper bound on the count of any itemset that the view does not track.
"""

from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import TRUE, Slot, Sql, SqlFile, Statement, rows_of
from incdb.storage.increment import Increment
from incdb.storage.per_segment import PerSegment, in_segments

_sql = SqlFile("storage/thresholds")


@dataclass(frozen=True)
class ThresholdSummary:
    """Totals and extremes over all segments, which the planner and the strategies read."""

    baskets: int
    segments: int
    changed_segments: int
    lowest_threshold: int
    threshold: int
    """This and `ceiling` come from the segment where the ceiling is closest to the threshold."""
    ceiling: int
    margin: int
    """The smallest gap between a segment's threshold and its closed partitions' total bound."""
    open_baskets: int
    far_border_can_wait: bool
    """Whether the far border would stay infrequent after this increment and another as large."""
    may_reach_threshold: bool
    """Whether the increment may have lifted a set on the border to the threshold."""
    size_range: list[int]
    threshold_range: list[int]

    @property
    def is_exact(self) -> bool:
        """Whether every segment's ceiling is below its threshold, so the answer is complete."""
        return self.ceiling < self.threshold


class ThresholdTable:
    """Owns the table whose columns are in `sql/storage/thresholds.sql`.

    All work is done on a scratch copy, which `save` stores.
    """

    def __init__(self, engine: Engine, select: Statement, *, has_segments: bool):
        self.engine, self._has_segments = engine, has_segments
        self._rows = engine.make("thresholds", select)
        self._summary: ThresholdSummary | None = None

    @staticmethod
    def first(
        engine: Engine, sizes: Sql, threshold: PerSegment, *, has_segments: bool
    ) -> "ThresholdTable":
        """The table after mining from scratch. `sizes` has segment, baskets and newest (a time)."""
        select = _sql("first", sizes=sizes, threshold=threshold.of())
        return ThresholdTable(engine, select, has_segments=has_segments)

    @staticmethod
    def after(
        stored: Sql, increment: Increment, closed: Sql, threshold: Sql, *, has_segments: bool
    ) -> "ThresholdTable":
        """The `stored` table with sizes and thresholds updated for an increment, but not ceilings.

        `threshold` is an SQL expression over baskets, is_changed, old_baskets and old_threshold.
        """
        select = _sql(
            "after",
            stored=stored,
            totals=increment.totals,
            items=increment.item_counts,
            closed=closed,
            threshold=threshold,
        )
        return ThresholdTable(increment.engine, select, has_segments=has_segments)

    @staticmethod
    def stored_as_partitions(stored: Sql) -> Statement:
        """Each segment as a single closed partition, whose bound is the segment's ceiling."""
        return _sql("as_partitions", rows=stored)

    @staticmethod
    def has_open_baskets(engine: Engine, stored: Sql) -> bool:
        return bool(engine.count(stored, "open_baskets > 0"))

    def as_partitions(self) -> Statement:
        return self.stored_as_partitions(self._rows)

    def save(self, stored: Sql) -> None:
        self.engine.create(stored, _sql("stored", rows=self._rows))

    @property
    def summary(self) -> ThresholdSummary:
        summary = _sql("summary", rows=self._rows)
        self._summary = self._summary or ThresholdSummary(*self.engine.row(summary))
        return self._summary

    @property
    def sizes(self) -> PerSegment:
        return PerSegment(self._numbers("baskets"), *self.summary.size_range)

    @property
    def threshold(self) -> PerSegment:
        return PerSegment(self._numbers("threshold"), *self.summary.threshold_range)

    def baskets_in(self, segments: Sql) -> int:
        return self.summary.baskets if segments == TRUE else self.sizes.total(self.engine, segments)

    def above_ceiling(self) -> PerSegment:
        """Each segment's ceiling plus one. Every set with that count or more is tracked."""
        return PerSegment.read(self.engine, self._rows, "ceiling + 1")

    def changed(self) -> Sql:
        """A condition that selects the segments whose baskets or threshold have changed."""
        return self._segments("is_changed")

    def needing_recount(self) -> Sql:
        """A condition for segments that changed, have open baskets, or have too high a ceiling."""
        return self._segments("is_changed OR open_baskets > 0 OR ceiling >= threshold")

    def nonempty(self) -> Sql:
        """A condition that selects the segments that have baskets."""
        return in_segments(self._rows, "baskets > 0")

    def to_mine(
        self, tracking: PerSegment, closing_share: float, least_closing_count: int
    ) -> Table:
        """The segments whose open partition NFUP must mine now. The SQL describes the columns."""
        select = _sql(
            "to_mine",
            rows=self._rows,
            tracking=tracking.of(),
            closing_share=closing_share,
            least_closing_count=least_closing_count,
        )
        return self.engine.make("to_mine", select)

    # In the methods below, `numbers` has a value `n` for each `segment`, and a missing segment
    # counts as 0. `among` is a condition that selects the segments to update.

    def set_thresholds(self, numbers: Sql, among: Sql) -> None:
        self._update("set_thresholds", numbers, among)

    def set_ceilings(self, numbers: Sql, among: Sql = TRUE) -> None:
        self._update("set_ceilings", numbers, among)

    def set_far_ceilings(self, numbers: Sql, among: Sql = TRUE) -> None:
        """Record the far border's highest counts, after counting the open baskets in it."""
        self._update("set_far_ceilings", numbers, among)

    def defer_far_border(self, near_ceilings: Sql) -> None:
        """Update the ceilings after counting the increment in the near border only."""
        self._update("defer_far_border", near_ceilings, self.changed())

    def bound_by_partitions(self, open_sizes: Sql, known: Sql | None = None) -> None:
        """Update the ceilings from the open partitions' sizes, and from any `known` ceiling."""
        self._update("bound_by_partitions", open_sizes, TRUE, known=known)

    def bound_by_mining(self, mined: Table) -> None:
        """Update the ceilings after mining the open partitions that `to_mine` returned."""
        self._update("bound_by_mining", mined, in_segments(mined), mined=mined)

    def _numbers(self, column: str) -> Statement:
        return rows_of(self._rows, columns=f"segment, {column} AS n")

    def _segments(self, test: str) -> Sql:
        """A condition for the segments that pass `test` now. Later updates do not affect it."""
        if not self._has_segments:
            return TRUE
        return in_segments(self.engine.make("segments", rows_of(self._rows, test, "segment")))

    def _update(self, statement: str, numbers: Sql, among: Sql, **slots: Slot) -> None:
        if self._has_segments:
            numbers = _sql("each_number", rows=self._rows, numbers=numbers)
            among = Sql(f"segment = numbered AND {among}")
        else:
            numbers = _sql("only_number", numbers=numbers)
        slots |= {"rows": self._rows, "numbers": numbers, "among": among}
        self.engine.run(_sql(statement, **slots))
        self._summary = None
