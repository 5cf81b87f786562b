"""A view's small table of segments, each with its baskets, its threshold and its ceiling."""

from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import TRUE, Sql, Statement, join, rows_of, sql
from incdb.storage.increment import Increment
from incdb.storage.per_segment import PerSegment


@dataclass(frozen=True)
class ThresholdSummary:
    """The table in a few numbers."""

    baskets: int
    segments: int
    changed_segments: int
    lowest_threshold: int
    threshold: int
    """This and the `ceiling` are of the segment in which they are closest."""
    ceiling: int
    room: int
    """The least by which a threshold exceeds the bounds of the closed partitions."""
    open_baskets: int
    far_border_can_wait: bool
    """Whether it stays under the threshold through this increment and another like it."""
    may_reach_threshold: bool
    """Whether the increment may have lifted a set on the border to the threshold."""
    size_range: list[int]
    threshold_range: list[int]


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
        """For a new mine. `sizes` has each segment's `baskets` and their `newest` time."""
        select = sql("storage/thresholds:first", sizes=sizes, threshold=threshold.of())
        return ThresholdTable(engine, select, has_segments=has_segments)

    @staticmethod
    def after(
        stored: Sql, increment: Increment, closed: Sql, threshold: Sql, *, has_segments: bool
    ) -> "ThresholdTable":
        """The `stored` table with the increment's baskets, and with the ceilings as they were.

        `threshold` is SQL over `baskets`, `is_changed`, `old_baskets` and `old_threshold`.
        """
        select = sql(
            "storage/thresholds:after",
            stored=stored,
            totals=increment.totals,
            items=increment.item_counts,
            closed=closed,
            threshold=threshold,
        )
        return ThresholdTable(increment.engine, select, has_segments=has_segments)

    @staticmethod
    def stored_as_partitions(stored: Sql) -> Statement:
        """Each segment as one closed partition, which its ceiling bounds."""
        return rows_of(stored, columns="segment, ceiling AS bound, newest")

    @staticmethod
    def has_open_baskets(engine: Engine, stored: Sql) -> bool:
        return bool(engine.count(stored, "open_baskets > 0"))

    def as_partitions(self) -> Statement:
        return self.stored_as_partitions(self._rows)

    def save(self, stored: Sql) -> None:
        self.engine.create(
            stored, rows_of(self._rows, columns="* EXCLUDE (gain, closed, changed, is_changed)")
        )

    @property
    def summary(self) -> ThresholdSummary:
        summary = sql("storage/thresholds:summary", rows=self._rows)
        self._summary = self._summary or ThresholdSummary(*self.engine.row(summary))
        return self._summary

    @property
    def sizes(self) -> PerSegment:
        return PerSegment(self._numbers("baskets"), *self.summary.size_range)

    @property
    def threshold(self) -> PerSegment:
        return PerSegment(self._numbers("threshold"), *self.summary.threshold_range)

    def baskets_in(self, segments: Sql) -> int:
        if segments == TRUE:
            return self.summary.baskets
        return int(self.engine.value(rows_of(self._rows, segments, "sum(baskets)")) or 0)

    def above_ceiling(self) -> PerSegment:
        """The lowest counts from which all sets are tracked."""
        return PerSegment.read(self.engine, self._rows, "ceiling + 1")

    def changed(self) -> Sql:
        """The condition that a row's segment has other baskets or another threshold than before."""
        return self._segments("is_changed")

    def unsettled(self) -> Sql:
        """The condition that a row's segment has changed, or has baskets in the open partition."""
        return self._segments("is_changed OR open_baskets > 0 OR ceiling >= threshold")

    def occupied(self) -> Sql:
        return Sql(f"segment IN (SELECT segment FROM {self._rows} WHERE baskets > 0)")

    def to_mine(
        self, tracking: PerSegment, closing_share: float, least_closing_count: int
    ) -> Table:
        select = sql(
            "storage/thresholds:to_mine",
            rows=self._rows,
            tracking=tracking.of(),
            closing_share=Sql(closing_share),
            least_closing_count=least_closing_count,
        )
        return self.engine.make("to_mine", select)

    # Each of these takes numbers (segment, n), and a condition on the segments to change.

    def set_thresholds(self, numbers: Sql, among: Sql) -> None:
        self._set(numbers, among, threshold="n")

    def set_ceilings(self, numbers: Sql, among: Sql = TRUE) -> None:
        self._set(numbers, among, ceiling="n")

    def set_far_ceilings(self, numbers: Sql, among: Sql = TRUE) -> None:
        """The far border has just been counted, so no baskets are open."""
        self._set(numbers, among, far_ceiling="n", open_baskets="0")

    def put_off_far_border(self, near_ceilings: Sql) -> None:
        """The increment has been counted in the near border alone."""
        self._set(
            near_ceilings,
            self.changed(),
            ceiling="greatest(n, far_ceiling + gain)",
            far_ceiling="far_ceiling + gain",
            open_baskets="open_baskets + changed",
        )

    def bound_by_partitions(self, open_sizes: Sql) -> None:
        """An untracked set is in no more than all open baskets, and has risen by at most `gain`."""
        self._set(open_sizes, TRUE, ceiling="least(ceiling + gain, closed + n)", open_baskets="n")

    def bound_by_mining(self, mined: Table) -> None:
        """The open partitions of the segments from `to_mine` have been mined, and some closed."""
        is_mined = Sql(f"segment IN (SELECT segment FROM {mined})")
        closes = f"segment IN (SELECT segment FROM {mined} WHERE closes)"
        still_open = f"if({closes}, 0, open_baskets)"
        self._set(mined, is_mined, ceiling="closed + n - 1", open_baskets=still_open)

    def _numbers(self, column: str) -> Statement:
        return rows_of(self._rows, columns=f"segment, {column} AS n")

    def _segments(self, test: str) -> Sql:
        """The segments are noted now, so that the condition outlasts changes to the table."""
        if not self._has_segments:
            return TRUE
        segments = self.engine.make("segments", rows_of(self._rows, test, "segment"))
        return Sql(f"segment IN (FROM {segments})")

    def _set(self, numbers: Sql, among: Sql, **columns: str) -> None:
        """Set some columns from each segment's number `n`, which is 0 where there is none."""
        found = rows_of(numbers, columns="0 AS numbered, coalesce(max(n), 0) AS n")
        if self._has_segments:
            both = Sql(f"{self._rows} LEFT JOIN ({rows_of(numbers)}) USING (segment)")
            found = rows_of(both, columns="segment AS numbered, coalesce(n, 0) AS n")
        is_set = f"segment = numbered AND {among}" if self._has_segments else among
        values = join(f"{column} = {value}" for column, value in columns.items())
        self.engine.run(f"UPDATE {self._rows} SET {values} FROM ({found}) WHERE {is_set}")
        self._summary = None
