"""Counting pairs straight from the baskets, with no candidate table.

Items are numbered by rank, with the commonest last. Most pairs that occur have a common item as
their second, and those are counted in an array, which is several times faster than a hash table.
Pairs of two rare items are too many for that, so several of them share each cell of a second
array, called a *bucket*. A pair can only be frequent if its bucket is, and one more pass counts
those few exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, sql, union

_MOST_CELLS = 2**22
_SQUARE_SIDE = 2**11 - 2
_WORK_PER_CELL = 8
"""With a threshold, buckets prune what the array leaves, so a quarter of that size is faster."""
_FEWEST_COLUMNS = 32
"""With fewer columns than this, an array saves less than it costs."""
_PAIRS_PER_PART = 4_000_000
"""Several small hash tables are faster than one large one, though each reads the baskets again."""
_MOST_PARTS = 8


def ranked_slices(engine: Engine, baskets: Table, weight: Sql, work: int) -> list[Statement]:
    """A table of ranked baskets, in the form that `PairCounter` reads.

    The ranks are cast here, once for each line, to save casting them for each pair.
    """
    return slices(engine, baskets, work, f"items::UINTEGER[] AS items, {weight} AS weight")


@dataclass(frozen=True)
class PairCounter:
    engine: Engine
    total: Sql
    """The aggregate that adds up the baskets' weights."""
    roots: int
    """The last rank that can be the first item of a pair."""
    ranks: int
    """The number of items, which is also the highest rank."""
    work: int
    """The sum of the squares of the baskets' lengths, which is about twice their pairs."""

    def count(self, baskets: Sequence[Sql], least: int | None) -> Table:
        """The pairs (first, second, n) with a count of `least` or more, or else all that occur.

        `baskets` are the slices of a table of ranked `items` and their `weight`.
        """
        columns = self._columns(_WORK_PER_CELL if least is None else 4 * _WORK_PER_CELL)
        if columns < max(min(self.ranks, _FEWEST_COLUMNS), 1):
            return self._by_hashing(self._rare_partners(baskets, self.ranks), least, self.work // 2)
        rare = self.ranks - columns
        partners = union(sql("mining/pairs:all_partners", baskets=b, rare=rare) for b in baskets)
        cells = self._in_array(partners, columns, least)
        common = sql("mining/pairs:common_pairs", cells=cells, rare=rare, columns=columns)
        if rare < 2:
            return self.engine.make("pairs", common)
        partners, listed = self._rare_partners(baskets, rare), self.work // 4
        if least is not None:
            slots = {"partners": partners, "cells": self._in_array(partners, columns, least)}
            partners, listed = sql("mining/pairs:in_frequent_buckets", **slots, buckets=columns), 0
        pairs = self._by_hashing(partners, least, listed)
        pairs.size += self.engine.insert(pairs, common)
        return pairs

    def count_all(self, baskets: Sequence[Sql]) -> Table:
        """Count every pair that occurs, with no threshold and no limit on its first item.

        Buckets cannot prune without a threshold. So a square array counts the pairs of two common
        items, which leaves as few pairs as possible for the hash tables.
        """
        rare = self.ranks - _SQUARE_SIDE
        if rare < 1 or self.work < _WORK_PER_CELL * _MOST_CELLS:
            return self.count(baskets, None)
        partners = union(sql("mining/pairs:all_partners", baskets=b, rare=0) for b in baskets)
        pairs = replace(self, roots=rare)._by_hashing(partners, None, self.work // 4)
        common = [sql("mining/pairs:common_items", baskets=b, rare=rare) for b in baskets]
        counts = replace(self, roots=_SQUARE_SIDE - 1, ranks=_SQUARE_SIDE).count(common, None)
        ranked = sql("mining/pairs:with_original_ranks", pairs=counts, rare=rare)
        pairs.size += self.engine.insert(pairs, ranked)
        return pairs

    def _columns(self, work_per_cell: int) -> int:
        """The number of columns in the array, chosen so that each cell has several pairs to count.

        DuckDB adds two to the range of each grouping key and rounds it up to a power of two, so
        a number that is two less than a power of two wastes no cells.
        """
        cells = min(_MOST_CELLS, max(self.work // work_per_cell, 1))
        bits = cells.bit_length() - 1 - (self.roots + 2).bit_length()
        return min(2 ** max(bits, 1) - 2, self.ranks)

    def _in_array(self, partners: Statement, columns: int, least: int | None) -> Table:
        counts = sql(
            "mining/pairs:count_in_array",
            partners=partners,
            rows=self.roots + 1,
            columns=columns,
            total=self.total,
            least=least,
        )
        with self.engine.direct_grouping(_MOST_CELLS):
            return self.engine.make("cells", counts)

    def _rare_partners(self, baskets: Sequence[Sql], rare: int) -> Statement:
        return union(sql("mining/pairs:rare_partners", baskets=part, rare=rare) for part in baskets)

    def _by_hashing(self, partners: Statement, least: int | None, listed: int) -> Table:
        """Count pairs in hash tables. `listed` estimates how many pairs the `partners` make."""
        distinct = min(listed, self.roots * self.ranks // 2)
        parts = min(1 + distinct // _PAIRS_PER_PART, _MOST_PARTS)
        slots: dict[str, Sql | int | None] = {
            "partners": partners,
            "total": self.total,
            "roots": self.roots,
            "least": least,
        }
        counts = (
            sql("mining/pairs:count_by_hashing", **slots, parts=parts, part=part)
            for part in range(parts)
        )
        return self.engine.gather("pairs", counts)
