"""An integer for each segment, such as its number of baskets or its support threshold.

Baskets, items and itemsets all have a column `segment`. Without `by`, it is 0 in every row.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from incdb.engine.engine import Engine
from incdb.engine.sql import TRUE, Sql, Statement, rows_of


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
        """Take the numbers from a `column` of some rows, and query their range."""
        numbers = rows_of(rows, columns=f"segment, {column} AS n")
        low, high = engine.row(rows_of(numbers, columns="min(n), max(n)"))
        return PerSegment(numbers, low or 0, high or 0)

    def total(self, engine: Engine) -> int:
        """The sum over all segments."""
        return int(engine.value(rows_of(self.rows, columns="sum(n)")) or 0)

    def of(self, segment: str = "segment") -> Sql:
        """SQL for the number of a row's segment. It is a constant if all segments have the same."""
        if self.low == self.high:
            return Sql(self.low)
        return Sql(
            f"(SELECT own_n FROM ({self.rows}) AS own (own_segment, own_n) "
            f"WHERE own_segment = {segment})"
        )

    def scaled(self, share: Fraction, least: int = 1) -> "PerSegment":
        """Each number times `share`, rounded up, and no less than `least`."""
        rows = rows_of(self.rows, columns=f"segment, {scaled('n', share, least, self.high)} AS n")
        return PerSegment(rows, *(max(least, ceil(share * n)) for n in (self.low, self.high)))


def in_segments(table: Sql, where: str = TRUE) -> Sql:
    """A condition that selects the segments of those rows of a `table` that satisfy `where`."""
    return Sql(f"segment IN (SELECT segment FROM {table} WHERE {where})")


def scaled(column: str, share: Fraction, least: int, most: int) -> Sql:
    """`PerSegment.scaled` in exact integer SQL, for a column whose values are at most `most`."""
    share = round_up(share, max(most, 1))
    product = f"{column}::HUGEINT * {share.numerator} + {share.denominator - 1}"
    return Sql(f"greatest({least}, ({product}) // {share.denominator})::BIGINT")


def round_up(number: Fraction, max_denominator: int) -> Fraction:
    """The smallest fraction at or above `number` whose denominator is at most `max_denominator`."""
    near = number.limit_denominator(max_denominator)
    if near >= number:
        return near
    # Its neighbour p/q in the Farey sequence has p * near.denominator - q * near.numerator = 1.
    inverse = pow(near.numerator, -1, near.denominator)
    q = max_denominator - (max_denominator + inverse) % near.denominator
    return Fraction((1 + q * near.numerator) // near.denominator, q)
