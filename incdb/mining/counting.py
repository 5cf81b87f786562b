"""Counting in baskets. Every count is a sum over baskets, so a removed one is a weight of -1."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql, union
from incdb.mining.lanes import lanes
from incdb.mining.projection import Projection

_MOST_DIRECT_GROUPS = 2**23
_HUGE_BASKET = 200
_LONG_BASKET = 16
"""Where the typical line lies in a basket longer than this, sorting the baskets pays."""


@dataclass(frozen=True)
class Baskets:
    rows: Sql
    """A list of distinct item ids, `items`, for each basket."""
    is_weighted: bool = False
    """Whether the rows have a `weight`."""

    @property
    def weight(self) -> Sql:
        return Sql("weight" if self.is_weighted else "1")

    @property
    def tally(self) -> Sql:
        return Sql("sum(weight)::BIGINT" if self.is_weighted else "count(*)")

    def moments(self, engine: Engine) -> tuple[int, ...]:
        """The number of baskets, and about how many pairs and triples a pass over them lists."""
        return engine.shards.sums(sql("mining/basket_moments", baskets=self.rows, tally=self.tally))

    def lanes(self, engine: Engine) -> Sequence[Sql]:
        rows = self.rows
        return lanes(engine, rows, _LONG_BASKET * rows.size) if isinstance(rows, Table) else [rows]


def count_items(engine: Engine, baskets: Baskets) -> Table:
    """Each occurring item's `id` and count `n`."""
    counts = sql(
        "mining/count_items", baskets=baskets.rows, weight=baskets.weight, tally=baskets.tally
    )
    return engine.held("item_counts", engine.shards.total(counts))


class Counts(ABC):
    """Counts sets of some items. They go by their *ranks*: their places in the order of sets."""

    def __init__(self, engine: Engine, items: Sql):
        self.engine = engine
        self.ranks = engine.make("ranks", sql("mining/ranks", items=items))

    def pairs(self, least: int | None) -> Statement:
        """The pairs that occur and begin with a one-item root, with counts of `least` or more."""
        return sql(
            "mining/pairs_as_sets", pairs=self.ranked_pairs(least), ranks=self.ranks, depth=1
        )

    def couples(self, least: int | None) -> Statement:
        """The two-item roots that occur."""
        couples = self.ranked_couples(least)
        return sql("mining/pairs_as_sets", pairs=couples, ranks=self.ranks, depth=0)

    def couple_extensions(self, roots: Sql, least: int | None) -> Statement:
        """The sets that occur and are one of the two-item `roots` with one more item."""
        triples = self.ranked_extensions(roots, least)
        return sql("mining/triples_as_sets", triples=triples, ranks=self.ranks)

    @abstractmethod
    def longest(self) -> int:
        """The most of the items that one basket has."""

    @abstractmethod
    def count(self, sets: Table) -> Table:
        """The same rows, with their counts `n`."""

    @abstractmethod
    def ranked_pairs(self, least: int | None) -> Sql: ...

    @abstractmethod
    def ranked_couples(self, least: int | None) -> Sql: ...

    @abstractmethod
    def ranked_extensions(self, roots: Sql, least: int | None) -> Sql: ...


class Counter(Counts):
    """Counts in the engine's own baskets, in a copy of them that holds only the ranks."""

    def __init__(self, engine: Engine, baskets: Baskets, items: Sql, *, has_all: bool = False):
        """`has_all` promises that the baskets hold no other items, which saves filtering them."""
        super().__init__(engine, items)
        self.tally = baskets.tally
        self._single_roots, self._first_items, self._root_items, renumbered = engine.row(
            sql("mining/rank_tiers", ranks=self.ranks)
        )
        table = baskets.rows
        if renumbered or not has_all or not isinstance(table, Table):
            table = self._rank(baskets, has_all)
        lines, self.work, self._longest = engine.row(sql("mining/pair_work", baskets=table))
        self._lanes = lanes(engine, table, self.work, f"items, {baskets.weight} AS weight")
        self._is_long, self._is_weighted = self.work > _LONG_BASKET * lines, baskets.is_weighted

    def longest(self) -> int:
        return int(self._longest)

    def ranked_pairs(self, least: int | None) -> Table:
        if least is None or least < 2 or self._longest <= _HUGE_BASKET or self._is_weighted:
            return self._count_pairs(self._lanes, least)
        # A few huge baskets cannot make a pair frequent alone, so theirs are looked up, not listed.
        engine, baskets, most = self.engine, union(self._lanes), min(64, least // 2)
        limit = sql("mining/longest_ordinary", baskets=baskets, huge=_HUGE_BASKET, most=most)
        is_huge = f"len(items) > {engine.value(limit)}"
        huge = engine.make("huge", rows_of(baskets, is_huge))
        ordinary = [rows_of(lane, f"NOT {is_huge}") for lane in self._lanes]
        partial = self._count_pairs(ordinary, least - huge.size)
        whole = sql("mining/add_huge_baskets", pairs=partial, baskets=huge, least=least)
        return engine.make("pairs", whole)

    def ranked_couples(self, least: int | None) -> Table:
        couples = sql(
            "mining/count_couples", couples=self._couples(), tally=self.tally, least=least
        )
        return self.engine.make("couples", couples)

    def ranked_extensions(self, roots: Sql, least: int | None) -> Table:
        extensions = sql(
            "mining/count_couple_extensions",
            couples=self._couples(),
            roots=roots,
            ranks=self.ranks,
            first_items=self._first_items,
            tally=self.tally,
            least=least,
        )
        return self.engine.make("triples", extensions)

    def project(self, sets: Sql, shortest: int) -> Projection:
        """Prepare to count unions, of `shortest` items or more, of `sets` that begin alike."""
        all_tails = self._tails(self._lanes)
        return Projection(self.engine, all_tails, self.tally, self.ranks, sets, shortest)

    def count(self, sets: Table) -> Table:
        shortest, longest = self.engine.row(sql("mining/set_sizes", sets=sets))
        with self.project(sets, shortest) as projection:
            return projection.count(sets, longest, placed=projection.place(sets))

    def _tails(self, baskets: list[Statement]) -> list[Statement]:
        return [tails(lane, is_long=self._is_long) for lane in baskets]

    def _count_pairs(self, baskets: list[Statement], least: int | None) -> Table:
        roots, ranks = self._single_roots, self.ranks.size
        cells = 1 << (roots + 1).bit_length() + (ranks + 1).bit_length()
        is_dense = cells <= min(self.work, _MOST_DIRECT_GROUPS)
        pairs = pair_count(union(self._tails(baskets)), roots, ranks, self.tally, least)
        with self.engine.direct_grouping(cells if is_dense else 0):
            return self.engine.make("pairs", pairs)

    def _rank(self, baskets: Baskets, has_all: bool) -> Table:
        ranked = union(
            sql(
                "mining/ranked_baskets",
                baskets=lane,
                ranks=self.ranks,
                type=rank_type(self.ranks.size),
                weight=baskets.weight,
                has_all=has_all,
            )
            for lane in baskets.lanes(self.engine)
        )
        return self.engine.make("baskets", ranked)

    def _couples(self) -> Statement:
        return sql(
            "mining/couples",
            baskets=union(self._lanes),
            single_roots=self._single_roots,
            first_items=self._first_items,
            root_items=self._root_items,
        )


def rank_type(ranks: int) -> Sql:
    return Sql("USMALLINT" if ranks < 2**16 - 1 else "INTEGER")


def tails(baskets: Sql, *, is_long: bool) -> Statement:
    """Each item of each basket, as `root`, with a list `tail` that has all its later items."""
    return sql("mining/sorted_tails" if is_long else "mining/tails", baskets=baskets)


def pair_count(tails: Sql, roots: int, ranks: int, tally: Sql, least: int | None) -> Statement:
    return sql(
        "mining/count_pairs",
        tails=tails,
        roots=roots,
        ranks=ranks,
        type=rank_type(ranks),
        tally=tally,
        least=least,
    )
