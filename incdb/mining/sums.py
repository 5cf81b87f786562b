"""The measures of a set that are added up over its baskets: value, customers, counts by stratum."""

from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.mining.classes import Classes
from incdb.mining.kernel import Baskets, Measure
from incdb.sources.types import is_float

SIZE = "len(items)"
"""The stratum of a basket's size."""

_SMALL_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER")


@dataclass(frozen=True)
class Value(Measure):
    """The sum of the values of the lines that have a set's items."""

    kind: str
    """The type of a line's value."""

    name = "value"

    def add_up(self, engine: Engine, baskets: Baskets, sets: Sql) -> Statement:
        """Floats are added as decimals, whose sum is the same in any order and after any change."""
        exact = Sql("DECIMAL(38, 12)" if is_float(self.kind) else self.total_type)
        priced = sql("mining/sums:priced", baskets=baskets.rows, weight=baskets.weight, type=exact)
        classes = Classes(engine, sets)
        cuts = classes.cuts(engine.make("priced", priced), ["line_items", "amounts", "weight"])
        held = classes.held(engine.make("members", sql("mining/sums:amounts", cuts=cuts)))
        sums = rows_of(held, columns="node, sum(amount) AS n")
        return classes.by_key(Statement(f"{sums} GROUP BY node"))

    @property
    def total_type(self) -> str:
        if self.kind.startswith("DECIMAL"):
            return f"DECIMAL(38,{self.kind.partition(',')[2]}"
        if is_float(self.kind):
            return "DOUBLE"
        return "BIGINT" if self.kind.removeprefix("U") in _SMALL_INTEGERS else "HUGEINT"


@dataclass(frozen=True)
class Customers(Measure):
    """The number of different customers who have a basket with a set."""

    name = "customers"
    is_per_customer = True

    def add_up(self, engine: Engine, baskets: Baskets, sets: Sql) -> Statement:
        seated = sql("mining/sums:seated", baskets=baskets.rows, weight=baskets.weight)
        classes = Classes(engine, sets)
        cuts = engine.make("cuts", classes.cuts(engine.make("seated", seated), ["seat", "weight"]))
        held = classes.held(classes.members(cuts))
        return classes.by_key(sql("mining/sums:customers", seats=cuts, held=held))


@dataclass(frozen=True)
class Counts(Measure):
    """The number of baskets with a set in each stratum. All have their segment's empty set."""

    strata: tuple[str, ...] = ()
    """SQL over a basket for each of the columns `stratum0`, `stratum1` and so on."""
    name: str = "counts"

    @property
    def columns(self) -> list[str]:
        return [f"stratum{number}" for number in range(len(self.strata))]

    def add_up(self, engine: Engine, baskets: Baskets, sets: Sql) -> Statement:
        strata = [f"{value} AS {c}" for value, c in zip(self.strata, self.columns, strict=True)]
        columns = join(["segment", "items", f"{baskets.weight} AS weight", *strata])
        rows, classes = (
            engine.make("baskets", rows_of(baskets.rows, columns=columns)),
            Classes(engine, sets),
        )

        def summed(rows: Sql, key: str, n: str, *more: str) -> Statement:
            groups = join([key, *self.columns])
            sums = rows_of(rows, columns=join([groups, f"sum({n})::BIGINT AS n", *more]))
            return Statement(f"{sums} GROUP BY {groups}")

        cuts = classes.cuts(rows, ["weight", *self.columns])
        shares = summed(cuts, "class", "weight", "any_value(root) AS root, any_value(cut) AS cut")
        each = engine.make("shares", shares)
        held = Sql(f"{each} JOIN ({classes.held(classes.members(each))}) USING (class)")
        empty = Sql(
            f"{rows} JOIN ({rows_of(sets, 'len(items) = 0', 'key, segment')}) USING (segment)"
        )
        return union([classes.by_key(summed(held, "node", "n")), summed(empty, "key", "weight")])
