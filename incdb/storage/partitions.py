"""Partitions of a view's baskets: the open one that grows, and the bounds of the closed ones."""

from dataclasses import dataclass
from functools import partial

from incdb.engine.engine import Engine
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, rows_of
from incdb.sources.lines.window import Instant

_sql = SqlFile("storage/partitions")


@dataclass(frozen=True)
class OpenPartition:
    """Owns a table of recent baskets: items, newest, weight and, only with `by`, segment.

    Under NFUP these are the baskets that are in no closed partition. Under ICAP they are the added
    and removed baskets that the far border's counts do not include yet. The *far border* is the
    border sets that are too far below the threshold to be counted at each refresh.
    """

    engine: Engine
    table: Sql
    has_segments: bool

    def rows(self, among: Sql = TRUE) -> Statement:
        """The baskets of the segments that meet `among`: items, newest, weight and segment."""
        return _sql("rows", open=self.table, among=among, has_segments=self.has_segments)

    def sizes(self) -> Sql:
        """Each segment's number of baskets `n`."""
        return self.engine.shards.total(_sql("sizes", baskets=self.rows()))

    def newest(self) -> Sql:
        """The `newest` time of each segment, with a row for each shard."""
        return self.engine.shards.gather(_sql("newest", baskets=self.rows()))

    def clear(self, beside: Sql | None = None) -> None:
        """Empty the table. On Spark it is sharded like the baskets `beside`, if they are given."""
        self.engine.shards.clear(
            self.table, self._stored_columns(_sql("empty")), beside or self.table
        )

    def add(self, baskets: Sql) -> None:
        insert = partial(self.engine.insert, self.table, self._stored_columns(baskets))
        self.engine.shards.extend(self.table, insert)

    def add_and_remove(self, baskets: Sql) -> None:
        """Like `add`, but cancel each removed basket against an equal one here, or else ignore it.

        Cancelling rewrites the table. It is skipped if no removed basket has the time of one here,
        as is usual for those that leave a window.
        """
        shards = self.engine.shards
        if not any(shards.sums(_sql("count_removable", baskets=baskets, open=self.table))):
            self.add(rows_of(baskets, "weight > 0"))
            return
        self.add(baskets)
        shards.create(self.table, self._stored_columns(_sql("net", baskets=self.rows())))

    def remove(self, segments: Sql) -> None:
        """Delete the baskets of the segments that meet a condition."""
        others = self.rows(Sql(f"NOT ({segments})"))
        self.engine.shards.create(self.table, self._stored_columns(others))

    def _stored_columns(self, baskets: Sql) -> Statement:
        return _sql("stored_columns", baskets=baskets, has_segments=self.has_segments)


@dataclass(frozen=True)
class ClosedPartitions:
    """Owns a table of segment, bound and newest. No untracked set has a count above `bound`."""

    engine: Engine
    table: Sql

    @staticmethod
    def in_window(partitions: Sql, cutoff: Instant | None) -> Statement:
        """The partitions that still have baskets after `cutoff`. The others' bounds are dropped."""
        return _sql(
            "in_window", partitions=partitions, cutoff=cutoff, has_window=cutoff is not None
        )

    def replace(self, partitions: Sql, among: Sql = TRUE) -> None:
        self.engine.create(self.table, _sql("closed", partitions=partitions, among=among))

    def close(self, mined: Sql, newest: Sql) -> None:
        """Add the bounds of those `mined` open partitions (segment, n, closes) that close now."""
        closing = _sql("closing", mined=mined, newest=newest)
        self.engine.insert(self.table, closing)
