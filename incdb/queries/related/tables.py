"""A view's counts of all segments, items and pairs. They add up, so they need no border."""

from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, name, rows_of, sql
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.queries.miner import TableNames
from incdb.queries.related.counting import count_pairs
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/related/tables")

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
    """key, which holds the ids of both items. The counts lack the changes in the log."""
    log: Sql
    """The same columns, with each refresh's changes."""

    @staticmethod
    def stored(engine: Engine, table: TableNames) -> "PairCounts":
        return PairCounts(engine, *map(table, ("sizes", "singles", "pairs", "pair_log")))

    def sizes(self) -> PerSegment:
        return PerSegment.read(self.engine, self.segments)

    def replace(self, baskets: EncodedBaskets, budget: Budget) -> None:
        """Count all of the view's baskets."""
        pairs = count_pairs(self.engine, baskets, budget, has_commonest_first=True)
        self._replace_pairs(_encoded(pairs))
        for table, _, counts in self._count_others(baskets):
            self.engine.create(table, rows_of(counts, columns="* REPLACE (n::BIGINT AS n)"))

    def add(self, increment: EncodedBaskets, budget: Budget) -> Table:
        """Add the counts of an increment, and return the change of each pair in it."""
        engine = self.engine
        change = engine.make("change", _encoded(count_pairs(engine, increment, budget)))
        engine.insert(self.log, change)
        for table, key, counts in self._count_others(increment):
            engine.run(_sql("add", counts=table, change=counts, key=key))
        return change

    def is_log_long(self) -> bool:
        return self.engine.count(self.log) > _MAX_LOG_SHARE * self.engine.count(self.pairs)

    def compact(self) -> Statement:
        """Merge the log into `pairs`, and return the same as `all_pairs`."""
        if self.engine.count(self.log):
            self._replace_pairs(self._merged())
        return _decoded(self.pairs)

    def all_pairs(self) -> Statement:
        """Each pair's ids, `first` and the higher `second`, and its count `n`."""
        return _decoded(self._merged())

    def changed_pairs(self, change: Table) -> Statement:
        """The pairs in a result of `add`, with their counts after it (`n`) and before (`old_n`)."""
        return self._look_up("changed_pairs", change=change)

    def pairs_of(self, items: Table) -> Statement:
        """All pairs of some `items` (id), with the same columns."""
        return self._look_up("pairs_of", items=items)

    def _look_up(self, statement: str, **slots: Sql) -> Statement:
        found = _sql(statement, pairs=self.pairs, log=self.log, **slots)
        return _decoded(self.engine.make("pairs", found))

    def _merged(self) -> Statement:
        return _sql("merged", pairs=self.pairs, log=self.log)

    def _replace_pairs(self, pairs: Statement) -> None:
        self.engine.create(self.pairs, pairs)
        self.engine.create(self.log, rows_of(self.pairs, "false"))

    def _count_others(self, baskets: EncodedBaskets) -> list[tuple[Sql, Sql, Sql]]:
        """For segments and for items: the table, its key, and the counts in `baskets`."""
        sizes = sql("queries/related/counting:sizes", baskets=baskets.rows, total=baskets.total)
        return [
            (self.segments, name("segment"), self.engine.shards.total(sizes)),
            (self.items, name("id"), baskets.count_items(self.engine)),
        ]


def _encoded(pairs: Sql) -> Statement:
    return _sql("encode", pairs=pairs)


def _decoded(pairs: Sql) -> Statement:
    return _sql("decode", pairs=pairs)
