"""A view's counts of all segments, items and pairs. They add up, so they need no border."""

from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.queries.miner import TableNames
from incdb.queries.related.counting import count_pairs
from incdb.storage.per_segment import PerSegment

_MAX_LOG_SHARE = 0.5
"""The log is merged into `pairs` when it has this many rows for each of that table's."""


@dataclass(frozen=True)
class PairCounts:
    """Owns four tables, each with a count `n`. Items are identified by their dictionary ids.

    Updating rows all over a large table makes DuckDB write the whole table again. So a refresh
    appends the changes of pairs to a log, and `compact` merges the log from time to time.
    """

    engine: Engine
    segments: Sql
    """segment, and its number of baskets."""
    items: Sql
    """id."""
    pairs: Sql
    """first and second, which is the higher id. The counts lack the changes in the log."""
    log: Sql
    """The same columns, with each refresh's changes."""

    @staticmethod
    def stored(engine: Engine, table: TableNames) -> "PairCounts":
        return PairCounts(engine, *map(table, ("sizes", "singles", "pairs", "pair_log")))

    def sizes(self) -> PerSegment:
        return PerSegment.read(self.engine, self.segments)

    def replace(self, baskets: EncodedBaskets, budget: Budget) -> None:
        """Count all of the view's baskets."""
        self._replace_pairs(count_pairs(self.engine, baskets, budget, has_commonest_first=True))
        for table, _, counts in self._count_others(baskets):
            self.engine.create(table, rows_of(counts, columns="* REPLACE (n::BIGINT AS n)"))

    def add(self, increment: EncodedBaskets, budget: Budget) -> Table:
        """Add the counts of an increment, and return the change of each pair in it."""
        engine = self.engine
        change = engine.held("change", count_pairs(engine, increment, budget))
        engine.insert(self.log, sql("queries/related/tables:nonzero_pairs", pairs=change))
        for table, key, counts in self._count_others(increment):
            engine.run(sql("queries/related/tables:add", counts=table, change=counts, key=key))
        return change

    def is_log_long(self) -> bool:
        return self.engine.count(self.log) > _MAX_LOG_SHARE * self.engine.count(self.pairs)

    def compact(self) -> None:
        """Merge the log into `pairs`."""
        if self.engine.count(self.log):
            self._replace_pairs(self.all_pairs())

    def all_pairs(self) -> Statement:
        return sql("queries/related/tables:all_pairs", pairs=self.pairs, log=self.log)

    def changed_pairs(self, change: Table) -> Table:
        """The pairs in a result of `add`, with their counts after it (`n`) and before (`old_n`)."""
        return self._look_up("queries/related/tables:changed_pairs", change=change)

    def pairs_of(self, items: Table) -> Table:
        """All pairs of some `items` (id), with the same columns."""
        return self._look_up("queries/related/tables:pairs_of", items=items)

    def _look_up(self, statement: str, **slots: Sql) -> Table:
        return self.engine.make("pairs", sql(statement, pairs=self.pairs, log=self.log, **slots))

    def _replace_pairs(self, pairs: Sql) -> None:
        self.engine.create(self.pairs, sql("queries/related/tables:nonzero_pairs", pairs=pairs))
        self.engine.create(self.log, rows_of(self.pairs, "false"))

    def _count_others(self, baskets: EncodedBaskets) -> list[tuple[Sql, Sql, Sql]]:
        """For segments and for items: the table, its key, and the counts in `baskets`."""
        sizes = sql("queries/related/counting:sizes", baskets=baskets.rows, total=baskets.total)
        return [
            (self.segments, Sql("segment"), self.engine.shards.total(sizes)),
            (self.items, Sql("id"), baskets.count_items(self.engine)),
        ]
