"""The counting seam. Every count that a search or a refresh needs is asked of a `Kernel`.

What it adds up is a measure of each basket, its `weight`: 1 for a plain count, -1 for a basket
that was removed, 3 for three equal ones, or any other whole number. What is not the same for
all of a basket's sets, such as their value, is a `Measure`, which `EncodedBaskets.add_up` takes.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.storage.dictionary import lookup


@dataclass(frozen=True)
class EncodedBaskets:
    rows: Sql
    """A list of distinct item ids, `items`, for each basket."""
    size: int
    """There are no more rows than this."""
    is_weighted: bool = False
    """Whether the rows have a `weight`."""

    @staticmethod
    def of(table: Table) -> "EncodedBaskets":
        return EncodedBaskets(table, table.size)

    @property
    def weight(self) -> Sql:
        return Sql("weight" if self.is_weighted else "1")

    @property
    def total(self) -> Sql:
        """The aggregate that adds up the weights."""
        return Sql("sum(weight)::BIGINT" if self.is_weighted else "count(*)")

    def moments(self, engine: Engine) -> tuple[int, ...]:
        """The number of baskets, and about how many pairs and triples a pass over them lists."""
        sums = f"{self.total}, sum(len(items) ** 2), sum(len(items) ** 3)"
        return engine.shards.sums(rows_of(self.rows, columns=sums))

    def count_items(self, engine: Engine) -> Table:
        """Each occurring item's `id` and count `n`."""
        counts = sql("mining/counts:items", baskets=self.rows, weight=self.weight, total=self.total)
        return engine.held("item_counts", engine.shards.total(counts))

    def add_up(self, engine: Engine, measure: "Measure", sets: Table) -> Sql:
        """A measure of some `sets` (key, segment, items), as rows of each shard to be added."""
        return engine.shards.gather(partial(measure.add_up, engine, self, sets))

    def containing(self, engine: Engine, items: Sql) -> "EncodedBaskets":
        """The baskets that hold at least one of some `items` (id)."""
        is_wanted = lookup(rows_of(items, columns="DISTINCT id, true AS value"))
        holders = sql("mining/counts:holders", baskets=self.rows, is_wanted=is_wanted)
        return EncodedBaskets.of(engine.shards.make("holders", holders))


class Measure(ABC):
    """Something about a set that is a sum over baskets, and so can follow their change."""

    name: str
    is_per_customer = False
    """Whether it adds up only over baskets that have all of each customer's among them."""

    @property
    def total_type(self) -> str:
        return "BIGINT"

    @abstractmethod
    def add_up(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Statement:
        """In one shard: each set's `key`, any columns to group by, and the weighted sum `n`."""


class Kernel(ABC):
    """Counts sets of some items in some baskets.

    `least` leaves out the sets with a lower count. Without it, all that occur are given.
    """

    def __init__(self, engine: Engine, baskets: EncodedBaskets, items: Sql):
        """`items` has the id, segment, code, covers and position of each."""
        self.engine, self.baskets, self.items = engine, baskets, items

    @cached_property
    def ranks(self) -> Table:
        return self.engine.make("ranks", sql("mining/pairs:ranks", items=self.items))

    def pairs(self, least: int | None) -> Statement:
        """The pairs that occur and begin with a one-item root, as sets with their counts."""
        pairs = self.ranked_pairs(least)
        return sql("mining/pairs:pairs_as_sets", pairs=pairs, ranks=self.ranks, depth=1)

    def roots(self, least: int | None) -> Statement:
        """The same for the two-item roots."""
        roots = self.ranked_roots(least)
        return sql("mining/pairs:pairs_as_sets", pairs=roots, ranks=self.ranks, depth=0)

    def root_extensions(self, roots: Sql, least: int | None) -> Statement:
        """The same for the sets that are one of the two-item `roots` with one more item."""
        triples = self.ranked_root_extensions(roots, least)
        return sql("mining/pairs:triples_as_sets", triples=triples, ranks=self.ranks)

    @abstractmethod
    def count(self, sets: Table, least: Sql | None = None) -> Table:
        """The rows of `sets` (items, …), with their counts `n`. All of them, without `least`."""

    @abstractmethod
    def prepare(self, parents: Table, joins: int, size: int) -> None:
        """Get ready to count the unions of `parents`, and all the sets that grow from those.

        There are so many `joins`, and each union has `size` items or more. From now on, the kernel
        is asked for no other sets.
        """

    @abstractmethod
    def count_unions(self, parents: Sql, longest: int, least: int) -> Sql:
        """Count the union of each two `parents` that share a prefix, without listing them first.

        The parents are prepared, and have at most `longest` items. For each union with a count
        `n` of `least` or more, this gives the `set_row` of its `first` parent and of its `second`.
        """

    @abstractmethod
    def longest(self) -> int:
        """The most of the items that one basket has."""

    @abstractmethod
    def work(self) -> int:
        """About how many pairs a pass over the baskets lists."""

    @abstractmethod
    def ranked_pairs(self, least: int | None) -> Sql: ...

    @abstractmethod
    def ranked_roots(self, least: int | None) -> Sql: ...

    @abstractmethod
    def ranked_root_extensions(self, roots: Sql, least: int | None) -> Sql: ...


def with_counts(engine: Engine, sets: Table, counts: Sql, least: Sql | None) -> Table:
    """Give `sets` the sums of some `counts` (set_row, n)."""
    counted = sql("mining/counts:with_counts", sets=sets, counts=counts, least=least)
    return engine.make("counted", counted)
