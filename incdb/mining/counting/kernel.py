"""The interface for counting. Searches and refreshes get all their counts from a `Kernel`.

A set's count is the sum of the weights of the baskets that contain it. The `weight` is 1 for an
ordinary basket, -1 for a removed one, and 3 for a row that stands for three equal baskets. A sum
that is not a weight per basket, such as the value of a set's items, is in `measures/sums.py`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, sql
from incdb.storage.dictionary import lookup


@dataclass(frozen=True)
class EncodedBaskets:
    rows: Sql
    """A row for each basket. Its column `items` is a list of distinct item ids."""
    size: int
    """An upper bound on the number of rows."""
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
        """The number of baskets, and rough numbers of the pairs and triples in them."""
        return engine.shards.sums(sql("mining/counts:moments", baskets=self.rows, total=self.total))

    def count_items(self, engine: Engine) -> Table:
        """Each occurring item's `id` and count `n`."""
        counts = sql("mining/counts:items", baskets=self.rows, weight=self.weight, total=self.total)
        return engine.held("item_counts", engine.shards.total(counts))

    def containing(self, engine: Engine, items: Sql) -> "EncodedBaskets":
        """The baskets that contain at least one of the `items` (id)."""
        is_wanted = lookup(sql("mining/counts:distinct_ids", items=items), "true")
        select = sql("mining/counts:containing", baskets=self.rows, is_wanted=is_wanted)
        return EncodedBaskets.of(engine.shards.make("containing", select))


class Kernel(ABC):
    """Counts sets of the given items in the given baskets.

    `least` is the minimum count to return. If it is None, every set that occurs is returned. A
    *root* is the one or two leading items of a set that satisfy the constraint's required groups
    (see `mining/search/space.py`). Without such groups, every item is a root.

    A numeric `least` requires that no weight is negative, because partial counts are then taken as
    bounds of the whole count.
    """

    def __init__(self, engine: Engine, baskets: EncodedBaskets, items: Sql):
        """`items` has the id, segment, code, covers and position of each."""
        self.engine, self.baskets, self.items = engine, baskets, items

    @cached_property
    def ranks(self) -> Table:
        """The items with a dense `rank` from 1, which follows their order in a set."""
        return self.engine.make("ranks", sql("mining/pairs:ranks", items=self.items))

    def pairs(self, least: int | None) -> Statement:
        """The pairs that occur and begin with a one-item root, as sets with their counts."""
        pairs = self.ranked_pairs(least)
        return sql("mining/pairs:pairs_as_sets", pairs=pairs, ranks=self.ranks, depth=1)

    def roots(self, least: int | None) -> Statement:
        """The two-item roots that occur, as sets with their counts."""
        roots = self.ranked_roots(least)
        return sql("mining/pairs:pairs_as_sets", pairs=roots, ranks=self.ranks, depth=0)

    def root_extensions(self, roots: Sql, least: int | None) -> Statement:
        """The triples that extend one of the two-item `roots`, as sets with their counts."""
        triples = self.ranked_root_extensions(roots, least)
        return sql("mining/pairs:triples_as_sets", triples=triples, ranks=self.ranks)

    @abstractmethod
    def count(self, sets: Table, least: Sql | None = None) -> Table:
        """The rows of `sets` (items, …) with their counts `n`, including 0 if `least` is None.

        Every set must have two items or more.
        """

    @abstractmethod
    def prepare(self, parents: Table, joins: int, size: int) -> None:
        """Prepare to count the unions of `parents`, and later the supersets of those unions.

        There are `joins` unions, each of `size` items or more. After this call, the kernel may not
        be asked to count any other sets.
        """

    @abstractmethod
    def count_unions(self, parents: Sql, longest: int, least: int) -> Sql:
        """Count the union of each two `parents` that share a prefix, without listing them first.

        Call `prepare` first. The parents have at most `longest` items. For each union with a count
        `n` of `least` or more, this gives the `set_row` of the `parent` whose last item comes
        first, and the `id` of the other one's last item.
        """

    @abstractmethod
    def longest(self) -> int:
        """The size of the largest basket, counting only this kernel's items."""

    @abstractmethod
    def work(self) -> int:
        """The sum of the baskets' squared sizes, which estimates the cost of counting pairs."""

    @abstractmethod
    def ranked_pairs(self, least: int | None) -> Sql:
        """The counts for `pairs`, with each item given by its rank."""

    @abstractmethod
    def ranked_roots(self, least: int | None) -> Sql:
        """The counts for `roots`, with each item given by its rank."""

    @abstractmethod
    def ranked_root_extensions(self, roots: Sql, least: int | None) -> Sql:
        """The counts for `root_extensions`, with each item given by its rank."""


def with_counts(engine: Engine, sets: Table, counts: Sql, least: Sql | None) -> Table:
    """Add up partial `counts` (set_row, n), and join them to `sets` by rowid."""
    counted = sql("mining/counts:with_counts", sets=sets, counts=counts, least=least)
    return engine.make("counted", counted)
