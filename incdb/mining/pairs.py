"""Counting pairs straight from the baskets, with no candidate table.

Items are numbered by rank, with the commonest last. Most pairs that occur have a common item as
their second, and those are counted in an array, which is several times faster than a hash table.
Pairs of two rare items are too many for the array, so they share its remaining cells, the buckets.
A pair can only be frequent if its bucket is, and a second pass counts those few pairs exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import TRUE, Sql, Statement, rows_of, sql, union

_MOST_CELLS = 2**22
_FEWEST_COLUMNS = 64
"""With fewer columns than this, the array saves less than it costs."""
_PAIRS_PER_PART = 4_000_000
"""Several small hash tables are faster than one large one, though each reads the baskets again."""
_MOST_PARTS = 8


@dataclass(frozen=True)
class PairCounter:
    engine: Engine
    total: Sql
    """The aggregate that adds up the baskets' weights."""
    roots: int
    """The last rank that can be the first item of a pair."""
    ranks: int
    work: int
    """The sum of the squares of the baskets' lengths, which is about twice their pairs."""

    def count(self, baskets: Sequence[Sql], least: int | None) -> Table:
        """The pairs (first, second, n) with a count of `least` or more, or else all that occur.

        `baskets` are the slices of a table of ranked `items` and their `weight`.
        """
        columns = (min(_MOST_CELLS, self.work // 2) - 2) // (self.roots + 1)
        if columns < min(self.ranks, _FEWEST_COLUMNS):
            return self._by_hashing(self._partners(baskets, self.ranks), least, self.work // 2)
        columns = min(columns, self.ranks)
        has_buckets = columns < self.ranks and least is not None
        buckets = 1 << (columns.bit_length() - 2) if has_buckets else 0
        rare = self.ranks - (columns - buckets)
        cells = self._in_array(baskets, columns, buckets, rare, least)
        second = f'first, "column" + {rare + 1 - buckets} AS second, n'
        common = rows_of(cells, f'"column" >= {buckets}', second)
        if not rare:
            return self.engine.make("pairs", common)
        partners = self._partners(baskets, rare)
        if buckets:
            partners = sql(
                "mining/pairs:in_frequent_buckets",
                partners=partners,
                cells=cells,
                last_bucket=buckets - 1,
            )
        pairs = self._by_hashing(partners, least, 0 if buckets else self.work // 4)
        pairs.size += self.engine.insert(pairs, common)
        return pairs

    def _in_array(
        self, baskets: Sequence[Sql], columns: int, buckets: int, rare: int, least: int | None
    ) -> Table:
        cells, column = (self.roots + 1) * columns, f"second - {rare + 1 - buckets}"
        if buckets:
            column = f"if(second > {rare}, {column}, second & {buckets - 1})"
        counts = sql(
            "mining/pairs:count_in_array",
            baskets=union(map(rows_of, baskets)),
            roots=self.roots,
            columns=columns,
            cells=cells,
            column=Sql(f"({column})::UINTEGER"),
            is_counted=Sql(f"second > {rare}") if rare and not buckets else TRUE,
            total=self.total,
            least=least,
        )
        with self.engine.direct_grouping(cells + 2):
            return self.engine.make("cells", counts)

    def _partners(self, baskets: Sequence[Sql], rare: int) -> Statement:
        return union(sql("mining/pairs:rare_partners", baskets=part, rare=rare) for part in baskets)

    def _by_hashing(self, partners: Statement, least: int | None, listed: int) -> Table:
        """`listed` is about how many pairs the `partners` make."""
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
