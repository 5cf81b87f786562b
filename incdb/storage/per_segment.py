"""A whole number for each segment, such as its number of baskets or its support threshold.

Baskets, items and itemsets all have a column `segment`. Without `by`, it is 0 in every row.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, rows_of


@dataclass(frozen=True)
class PerSegment:
    rows: Statement
    """Has the columns `segment` and `n`. `low` and `high` are the range of `n`."""
    low: int
    high: int

    @staticmethod
    def single(n: int) -> "PerSegment":
        return PerSegment(Statement(f"SELECT 0 AS segment, {n}::BIGINT AS n"), n, n)

    @staticmethod
    def read(engine: Engine, rows: Sql, column: str = "n") -> "PerSegment":
        numbers = rows_of(rows, columns=f"segment, {column} AS n")
        low, high = engine.row(rows_of(numbers, columns="min(n), max(n)"))
        return PerSegment(numbers, low or 0, high or 0)

    def of(self, segment: str = "segment") -> Sql:
        """SQL for the number of a row's segment. It is a constant if all segments have the same."""
        if self.low == self.high:
            return Sql(self.low)
        own = f"({self.rows}) AS own (own_segment, own_n)"
        return Sql(f"(SELECT own_n FROM {own} WHERE own_segment = {segment})")

    def scaled(self, share: Fraction, least: int = 1) -> "PerSegment":
        """Each number times `share`, rounded up, and no less than `least`."""
        rows = rows_of(self.rows, columns=f"segment, {scaled('n', share, least, self.high)} AS n")
        return PerSegment(rows, *(max(least, ceil(share * n)) for n in (self.low, self.high)))


def scaled(column: str, share: Fraction, least: int, most: int) -> Sql:
    """`PerSegment.scaled` for a column whose values are at most `most`, in whole numbers."""
    share = round_up(share, max(most, 1))
    product = f"{column}::HUGEINT * {share.numerator} + {share.denominator - 1}"
    return Sql(f"greatest({least}, ({product}) // {share.denominator})::BIGINT")


def round_up(number: Fraction, finest: int) -> Fraction:
    """The least fraction at or above `number` whose denominator is at most `finest`."""
    near = number.limit_denominator(finest)
    if near >= number:
        return near
    # Its neighbour p/q in the Farey sequence has p * near.denominator - q * near.numerator = 1.
    q = finest - (finest + pow(near.numerator, -1, near.denominator)) % near.denominator
    return Fraction((1 + q * near.numerator) // near.denominator, q)
