"""Partitions of a view's baskets: the open one that grows, and the bounds of the closed ones."""

from dataclasses import dataclass
from functools import partial

from incdb.engine.engine import Engine
from incdb.engine.sql import TRUE, Sql, Statement, rows_of, sql
from incdb.sources.lines.window import Instant


@dataclass(frozen=True)
class OpenPartition:
    """Owns a table of recent baskets: items, newest, weight and, only with `by`, segment.

    Under NFUP these are the baskets that are in no closed partition. Under ICAP they are the added
    and removed baskets that the far border's counts do not include yet.
    """

    engine: Engine
    table: Sql
    has_segments: bool

    def rows(self, among: Sql = TRUE) -> Statement:
        """The baskets of the segments that meet `among`: items, newest, weight and segment."""
        return rows_of(self.table, among, "*" if self.has_segments else "*, 0 AS segment")

    def sizes(self) -> Sql:
        """Each segment's number of baskets `n`."""
        return self.engine.shards.total(sql("storage/partitions:sizes", baskets=self.rows()))

    def newest(self) -> Sql:
        """The `newest` time of each segment, with a row for each shard."""
        return self.engine.shards.gather(sql("storage/partitions:newest", baskets=self.rows()))

    def clear(self, beside: Sql | None = None) -> None:
        """Empty the table. On Spark it is sharded like the baskets `beside`, if they are given."""
        self.engine.shards.clear(
            self.table, self._stored_columns(sql("storage/partitions:empty")), beside or self.table
        )

    def add(self, baskets: Sql) -> None:
        insert = partial(self.engine.insert, self.table, self._stored_columns(baskets))
        self.engine.shards.extend(self.table, insert)

    def cancel_removals(self) -> None:
        """Cancel each removed basket against an equal added one."""
        net = sql("storage/partitions:net", baskets=self.rows())
        self.engine.shards.create(self.table, self._stored_columns(net))

    def remove(self, segments: Sql) -> None:
        """Delete the baskets of the segments that meet a condition."""
        others = rows_of(self.rows(), f"NOT ({segments})")
        self.engine.shards.create(self.table, self._stored_columns(others))

    def _stored_columns(self, baskets: Sql) -> Statement:
        segment = ", segment" if self.has_segments else ""
        return rows_of(baskets, columns=f"items, newest, weight{segment}")


@dataclass(frozen=True)
class ClosedPartitions:
    """Owns a table of segment, bound and newest. No untracked set has a count above `bound`."""

    engine: Engine
    table: Sql

    @staticmethod
    def in_window(partitions: Sql, cutoff: Instant | None) -> Statement:
        """The partitions that still have baskets after `cutoff`. The others' bounds are dropped."""
        return rows_of(partitions, TRUE if cutoff is None else f"newest > {cutoff}")

    def replace(self, partitions: Sql, among: Sql = TRUE) -> None:
        columns = "segment, bound::BIGINT AS bound, newest"
        self.engine.create(self.table, rows_of(partitions, among, columns))

    def close(self, mined: Sql, newest: Sql) -> None:
        """Add the bounds of those `mined` open partitions (segment, n, closes) that close now."""
        closing = sql("storage/partitions:closing", mined=mined, newest=newest)
        self.engine.insert(self.table, closing)
