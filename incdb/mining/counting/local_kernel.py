"""Counting in the engine's own tables.

Pairs are counted straight from the baskets (`pairs.py`), and longer sets in bitmaps (`bitmaps.py`).
"""

from functools import cached_property
from typing import NamedTuple

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, sql, union
from incdb.mining.counting.bitmaps import WORD_BITS, BasketBitmaps
from incdb.mining.counting.kernel import EncodedBaskets, Kernel, with_counts
from incdb.mining.counting.pairs import PairCounter, ranked_slices
from incdb.mining.counting.projection import BitmapBuilder, Wanted
from incdb.storage.dictionary import lookup

_ASSUMED_ITEMS_PER_BASKET = 16
_MAX_BASKETS_IN_ONE_DATABASE = 100_000
_FREE_WORDS = 2_000_000
_WORDS_PER_BASKET = 100
"""The cost of building conditional databases, as a number of bitmap words that could be counted in
the same time, is `_FREE_WORDS` plus this many for each basket."""


class _Ranked(NamedTuple):
    """The baskets as lists of item ranks, in a slice for each thread.

    `work` is the sum of the squares of the baskets' sizes, and `longest` is the largest size. The
    last three fields are the highest rank of an item that is a root by itself, of one that can
    begin a root, and of one that can be anywhere in a root. `Kernel` explains roots.
    """

    slices: list[Statement]
    work: int
    longest: int
    last_rank: int
    single_roots: int
    first_items: int
    root_items: int


class LocalKernel(Kernel):
    def __init__(
        self, engine: Engine, baskets: EncodedBaskets, items: Sql, last_id: int | None = None
    ):
        """If `last_id` is given, the ids may be used as ranks, which saves rewriting the baskets.

        No basket may then have a higher id, even of an item that is not among the `items`. Its
        pairs would be counted for another item.
        """
        super().__init__(engine, baskets, items)
        self._last_id = last_id
        self._bitmaps: BasketBitmaps | None = None
        """The bitmaps that `prepare` has built, which later counts reuse."""

    def longest(self) -> int:
        return self._ranked.longest

    def work(self) -> int:
        return self._ranked.work

    def count(self, sets: Table, least: Sql | None = None) -> Table:
        shortest, longest, members = self.engine.row(sql("mining/counts:set_sizes", sets=sets))
        bitmaps = self._bitmaps or self._build(Wanted(sets, shortest or 2, members or 0))
        counted = with_counts(
            self.engine, sets, bitmaps.count(sets, shortest or 2, longest or 2), least
        )
        if not self._bitmaps:
            self.engine.drop(bitmaps.words)
        return counted

    def prepare(self, parents: Table, joins: int, size: int) -> None:
        """Build the bitmaps, or reuse an earlier level's, which have all the items needed."""
        kept, members = self._bitmaps, joins + parents.size * size
        if not kept or not (kept.is_conditional or self._suits_one_database(members)):
            with_siblings = sql("mining/candidates:with_siblings", parents=parents)
            self._bitmaps = self._build(Wanted(with_siblings, size, members))

    def count_unions(self, parents: Sql, longest: int, least: int) -> Sql:
        assert self._bitmaps
        return self._bitmaps.count_unions(parents, longest, least)

    def ranked_pairs(self, least: int | None) -> Table:
        ranked, total = self._ranked, self.baskets.total
        counter = PairCounter(
            self.engine, total, ranked.single_roots, ranked.last_rank, ranked.work
        )
        return counter.count(ranked.slices, least)

    def ranked_roots(self, least: int | None) -> Table:
        counts = sql(
            "mining/pairs:count_roots", roots=self._roots(), total=self.baskets.total, least=least
        )
        return self.engine.make("roots", counts)

    def ranked_root_extensions(self, roots: Sql, least: int | None) -> Table:
        extensions = sql(
            "mining/pairs:count_root_extensions",
            roots=self._roots(),
            expanded=roots,
            ranks=self.ranks,
            first_items=self._ranked.first_items,
            total=self.baskets.total,
            least=least,
        )
        return self.engine.make("triples", extensions)

    def _suits_one_database(self, members: int) -> bool:
        """Whether bitmaps of all the baskets are cheaper than conditional databases.

        `members` is the total size of the sets to count. Each one costs a pass over a bitmap.
        """
        words = members * (self.baskets.size // WORD_BITS + 8)
        size = self.baskets.size
        return (
            size <= _MAX_BASKETS_IN_ONE_DATABASE and words <= _FREE_WORDS + _WORDS_PER_BASKET * size
        )

    def _build(self, sets: Wanted) -> BasketBitmaps:
        builder = BitmapBuilder(self.engine, self.baskets, self.items, sets)
        if self._suits_one_database(sets.members):
            return builder.one_database()
        return builder.conditional_databases()

    @cached_property
    def _ranked(self) -> _Ranked:
        engine, table = self.engine, self.baskets.rows
        ranks, last = self.ranks, self._last_id
        *limits, ids_are_ranks = engine.row(sql("mining/pairs:limits", ranks=ranks, last_id=last))
        if last and ids_are_ranks and isinstance(table, Table):
            engine.run(sql("mining/pairs:use_ids_as_ranks", ranks=ranks))
            limits = [last] * len(limits)
        else:
            table, last = self._rank(), ranks.size
        sizes = engine.row(sql("mining/counts:basket_sizes", baskets=table))
        work, longest = (n or 0 for n in sizes)
        parts = ranked_slices(engine, table, self.baskets.weight, work)
        return _Ranked(parts, work, longest, last, *limits)

    def _rank(self) -> Table:
        engine, rows = self.engine, self.baskets.rows
        parts = (
            slices(engine, rows, _ASSUMED_ITEMS_PER_BASKET * rows.size)
            if isinstance(rows, Table)
            else [rows]
        )
        ranked = union(
            sql(
                "mining/pairs:ranked_baskets",
                baskets=part,
                rank_by_id=lookup(self.ranks, "rank::UINTEGER"),
                weight=self.baskets.weight,
            )
            for part in parts
        )
        return engine.make("baskets", ranked)

    def _roots(self) -> Statement:
        ranked = self._ranked
        return sql(
            "mining/pairs:roots",
            baskets=union(ranked.slices),
            single_roots=ranked.single_roots,
            first_items=ranked.first_items,
            root_items=ranked.root_items,
        )
