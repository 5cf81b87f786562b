"""An integer for each segment, such as its number of baskets or its support threshold.

Baskets, items and itemsets all have a column `segment`. Without `by`, it is 0 in every row.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from incdb.engine.engine import Engine
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, rows_of

_sql = SqlFile("storage/per_segment")


@dataclass(frozen=True)
class PerSegment:
    rows: Statement
    """Has the columns `segment` and `n`. `low` and `high` are the range of `n`."""
    low: int
    high: int

    @staticmethod
    def single(n: int) -> "PerSegment":
        return PerSegment(_sql("single", n=n), n, n)

    @staticmethod
    def read(engine: Engine, rows: Sql, column: str = "n") -> "PerSegment":
        """Take the numbers from a `column` of some rows, and query their range."""
        numbers = rows_of(rows, columns=f"segment, {column} AS n")
        return PerSegment(numbers, *engine.row(_sql("range", numbers=numbers)))

    def total(self, engine: Engine, among: Sql = TRUE) -> int:
        """The sum over the segments that meet a condition."""
        return int(engine.value(_sql("total", numbers=self.rows, among=among)))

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
    return Sql(f"segment IN ({rows_of(table, where, 'segment')})")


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
