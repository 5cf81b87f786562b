"""Counting in the engine's own tables.

Pairs are counted straight from the baskets. Longer sets are counted in plain bitmaps where there
are few sets or few baskets, and otherwise in conditional databases.
"""

from functools import cached_property
from typing import NamedTuple

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, rows_of, sql, union
from incdb.mining.conditional import ConditionalDatabases
from incdb.mining.kernel import Baskets, Kernel, with_counts
from incdb.storage.dictionary import lookup

_MOST_DIRECT_GROUPS = 2**23
_HUGE_BASKET = 200
_LONG_BASKET = 16
"""Where the typical line lies in a basket longer than this, sorting the baskets pays."""
_MOST_BITMAP_BASKETS = 300_000
_BITMAP_WORK = 200_000_000
"""Bits that plain bitmaps get through in the time that it takes to set up conditional databases."""


class _Ranked(NamedTuple):
    """The baskets as lists of ranks, and the last ranks that can have each place in a root."""

    slices: list[Statement]
    lines: int
    work: int
    longest: int
    single_roots: int
    first_items: int
    root_items: int


class LocalKernel(Kernel):
    def __init__(self, engine: Engine, baskets: Baskets, items: Sql, *, has_all: bool = False):
        """`has_all` promises that the baskets hold no other items, which saves filtering them."""
        super().__init__(engine, baskets, items)
        self._has_all = has_all
        self._focused: ConditionalDatabases | Table | None = None
        """The conditional databases, or the bitmaps, that the level loop counts in."""

    def longest(self) -> int:
        return self._ranked.longest

    def work(self) -> int:
        return self._ranked.work

    def count(self, sets: Table, least: Sql | None = None) -> Table:
        sizes = "min(len(items)), max(len(items)), sum(len(items))"
        shortest, longest, members = self.engine.row(rows_of(sets, columns=sizes))
        if self._suits_bitmaps(members or 0):
            bitmaps = self._bitmaps(rows_of(sets, columns="unnest(items)"))
            return self._count_in(bitmaps, sets, least)
        with self._conditional(sets, shortest or 2) as databases:
            return databases.count(sets, longest or 2, least, databases.place(sets))

    def focus(self, parents: Table, unions: Sql, joins: int, size: int) -> Table | None:
        """The first level's parents have all the items of the later ones."""
        if self._suits_bitmaps((joins + parents.size) * size):
            ids = rows_of(parents, columns="unnest(items)")
            self._focused = self._focused or self.engine.make("bitmaps", self._bitmaps(ids))
            return None
        self._focused = self._conditional(unions, size)
        return self._focused.place_parents(parents)

    def count_unions(self, sets: Table, size: int, least: Sql | None) -> Table:
        if isinstance(self._focused, ConditionalDatabases):
            return self._focused.count(sets, size, least)
        return (
            self._count_in(self._focused, sets, least) if self._focused else self.count(sets, least)
        )

    def ranked_pairs(self, least: int | None) -> Table:
        ranked = self._ranked
        if least is None or least < 2 or ranked.longest <= _HUGE_BASKET or self.baskets.is_weighted:
            return self._count_pairs(ranked.slices, least)
        # A few huge baskets cannot make a pair frequent alone, so theirs are looked up, not listed.
        engine, baskets, most = self.engine, union(ranked.slices), min(64, least // 2)
        limit = sql("mining/pairs:longest_ordinary", baskets=baskets, huge=_HUGE_BASKET, most=most)
        is_huge = f"len(items) > {engine.value(limit)}"
        huge = engine.make("huge", rows_of(baskets, is_huge))
        ordinary = [rows_of(part, f"NOT {is_huge}") for part in ranked.slices]
        partial = self._count_pairs(ordinary, least - huge.size)
        whole = sql("mining/pairs:add_huge_baskets", pairs=partial, baskets=huge, least=least)
        return engine.make("pairs", whole)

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

    def _suits_bitmaps(self, members: int) -> bool:
        """Each item of each set costs a bit for every basket, and about 1,500 more."""
        size = self.baskets.size
        is_cheaper = members * (size + 1_500) <= _BITMAP_WORK * (1 + size / 10_000)
        return is_cheaper and size <= _MOST_BITMAP_BASKETS

    def _bitmaps(self, ids: Statement) -> Statement:
        baskets = self.baskets
        slots = {"baskets": baskets.rows, "weight": baskets.weight, "ids": Sql(ids)}
        return sql("mining/counts:bitmaps", **slots, size=baskets.size + 1)

    def _count_in(self, bitmaps: Sql, sets: Table, least: Sql | None) -> Table:
        counts = sql("mining/counts:in_bitmaps", sets=sets, bitmaps=bitmaps)
        return with_counts(self.engine, sets, counts, least)

    def _conditional(self, sets: Sql, shortest: int) -> ConditionalDatabases:
        tails = self._tails(self._ranked.slices)
        return ConditionalDatabases(
            self.engine, tails, self.baskets.total, self.ranks, sets, shortest
        )

    @cached_property
    def _ranked(self) -> _Ranked:
        engine, table = self.engine, self.baskets.rows
        *tiers, renumbered = engine.row(sql("mining/pairs:tiers", ranks=self.ranks))
        if renumbered or not self._has_all or not isinstance(table, Table):
            table = self._rank()
        sums = "sum(len(items)), sum(len(items) * len(items)), max(len(items))"
        lines, work, longest = (n or 0 for n in engine.row(rows_of(table, columns=sums)))
        parts = slices(engine, table, work, f"items, {self.baskets.weight} AS weight")
        return _Ranked(parts, lines, work, longest, *tiers)

    def _rank(self) -> Table:
        engine, rows = self.engine, self.baskets.rows
        ranks = rows_of(self.ranks, columns=f"id, rank::{rank_type(self.ranks.size)} AS value")
        parts = (
            slices(engine, rows, _LONG_BASKET * rows.size) if isinstance(rows, Table) else [rows]
        )
        ranked = union(
            sql(
                "mining/pairs:ranked_baskets",
                baskets=part,
                rank_by_id=lookup(ranks),
                weight=self.baskets.weight,
                has_all=self._has_all,
            )
            for part in parts
        )
        return engine.make("baskets", ranked)

    def _tails(self, baskets: list[Statement]) -> list[Statement]:
        """Each item of each basket, as `root`, with a list `tail` that has all its later items."""
        is_long = self._ranked.work > _LONG_BASKET * self._ranked.lines
        step = "mining/pairs:sorted_tails" if is_long else "mining/pairs:tails"
        return [sql(step, baskets=part) for part in baskets]

    def _count_pairs(self, baskets: list[Statement], least: int | None) -> Table:
        roots, ranks = self._ranked.single_roots, self.ranks.size
        cells = 1 << (roots + 1).bit_length() + (ranks + 1).bit_length()
        is_dense = cells <= min(self._ranked.work, _MOST_DIRECT_GROUPS)
        pairs = sql(
            "mining/pairs:count",
            tails=union(self._tails(baskets)),
            roots=roots,
            ranks=ranks,
            type=rank_type(ranks),
            total=self.baskets.total,
            least=least,
        )
        with self.engine.direct_grouping(cells if is_dense else 0):
            return self.engine.make("pairs", pairs)

    def _roots(self) -> Statement:
        ranked = self._ranked
        return sql(
            "mining/pairs:roots",
            baskets=union(ranked.slices),
            single_roots=ranked.single_roots,
            first_items=ranked.first_items,
            root_items=ranked.root_items,
        )


def rank_type(ranks: int) -> Sql:
    return Sql("USMALLINT" if ranks < 2**16 - 1 else "INTEGER")
