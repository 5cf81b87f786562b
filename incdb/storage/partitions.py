"""Partitions of a view's baskets: the open one that grows, and the bounds of the closed ones."""

from dataclasses import dataclass
from functools import partial

from incdb.engine.engine import Engine
from incdb.engine.sql import TRUE, Sql, Statement, rows_of
from incdb.sources.lines.window import Instant

_NO_BASKETS = Statement(
    "SELECT []::INTEGER[] AS items, NULL::BIGINT AS newest, 0::BIGINT AS weight, 0 AS segment"
)


@dataclass(frozen=True)
class OpenPartition:
    """Owns a table of recent baskets: items, newest, weight and, only with `by`, segment.

    Under NFUP they are those that no closed partition has. Under ICAP they are those, removed ones
    too, that the far border has not been counted in.
    """

    engine: Engine
    table: Sql
    has_segments: bool

    def rows(self, among: Sql = TRUE) -> Statement:
        """items, newest, weight and segment."""
        return rows_of(self.table, among, "*" if self.has_segments else "*, 0 AS segment")

    def sizes(self) -> Sql:
        """Each segment's number of baskets `n`."""
        sizes = rows_of(self.rows(), columns="segment, sum(weight)::BIGINT AS n")
        return self.engine.shards.total(Statement(f"{sizes} GROUP BY segment"))

    def newest(self) -> Sql:
        """The `newest` time of each segment, perhaps in several rows."""
        times = rows_of(self.rows(), columns="segment, max(newest) AS newest")
        return self.engine.shards.gather(Statement(f"{times} GROUP BY segment"))

    def clear(self, beside: Sql | None = None) -> None:
        """Make it empty, in the shards of the baskets `beside` or else in its own."""
        self.engine.shards.clear(self.table, self._own(_NO_BASKETS), beside or self.table)

    def add(self, baskets: Sql) -> None:
        insert = partial(self.engine.insert, self.table, self._own(baskets))
        self.engine.shards.extend(self.table, insert)

    def net(self) -> None:
        """Set each removed basket against an equal one. One that has none was in a closed part."""
        columns = "list_sort(items) AS items, newest, sum(weight)::BIGINT AS weight, segment"
        netted = f"{rows_of(self.rows(), columns=columns)} GROUP BY ALL HAVING sum(weight) > 0"
        self.engine.shards.create(self.table, self._own(Statement(netted)))

    def remove(self, segments: Sql) -> None:
        """Delete the baskets of the segments that meet a condition."""
        self.engine.shards.create(self.table, self._own(rows_of(self.rows(), f"NOT ({segments})")))

    def _own(self, baskets: Sql) -> Statement:
        segment = ", segment" if self.has_segments else ""
        return rows_of(baskets, columns=f"items, newest, weight{segment}")


@dataclass(frozen=True)
class ClosedPartitions:
    """Owns a table of segment, bound and newest. No untracked set has a count above `bound`."""

    engine: Engine
    table: Sql

    @staticmethod
    def left(partitions: Sql, cutoff: Instant | None) -> Statement:
        """Those that are still in a window. One that leaves it takes its bound along."""
        return rows_of(partitions, TRUE if cutoff is None else f"newest > {cutoff}")

    def replace(self, partitions: Sql, among: Sql = TRUE) -> None:
        columns = "segment, bound::BIGINT AS bound, newest"
        self.engine.create(self.table, rows_of(partitions, among, columns))

    def close(self, mined: Sql, newest: Sql) -> None:
        """Add the open partitions that were `mined` (segment, n, closes) in order to close."""
        closing = Sql(f"{mined} JOIN ({rows_of(newest)}) USING (segment)")
        rows = rows_of(closing, "closes", "segment, n - 1 AS bound, max(newest) AS newest")
        self.engine.insert(self.table, Statement(f"{rows} GROUP BY ALL"))
