"""The measures of a set that are added up over its baskets: value, customers, counts by stratum."""

from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.mining.counting.kernel import EncodedBaskets, Measure
from incdb.mining.measures.classes import ANY_CUT, Classes
from incdb.sources.types import is_float

SIZE = "len(items)"
"""The stratum of a basket's size."""

_NO_SUMS = Statement("SELECT 0 AS node, 0::BIGINT AS n LIMIT 0")
_WORDS_AT_ONCE = 2**20
_MOST_BLOCKS = 64
_SMALL_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER")


@dataclass(frozen=True)
class Value(Measure):
    """The sum of the values of the lines that have a set's items."""

    kind: str
    """The type of a line's value."""

    name = "value"

    def add_up(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Statement:
        """Floats are added as decimals, whose sum is the same in any order and after any change."""
        exact = Sql("DECIMAL(38, 12)" if is_float(self.kind) else self.total_type)
        priced = sql("mining/sums:priced", baskets=baskets.rows, weight=baskets.weight, type=exact)
        classes = Classes(engine, sets, priced, {c: c for c in ("line_items", "amounts", "weight")})
        items = rows_of(classes.cuts(), columns="*, unnest(cut) AS id")
        members = sql("mining/sums:amounts", items=items, groups=Sql("class, root, id"))
        longer = rows_of(classes.held(engine.make("members", members)), columns="node, amount")
        singles = sql("mining/sums:amounts", items=classes.singles(), groups=Sql("node"))
        sums = rows_of(union([singles, longer]), columns="node, sum(amount) AS n")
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

    def add_up(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Statement:
        """Each customer is a bit. They are taken a block at a time, so that few are in memory."""
        seated = sql("mining/sums:seated", baskets=baskets.rows, weight=baskets.weight)
        table = engine.make("seated", seated)
        classes = Classes(engine, sets, table, {"seat": "seat"})
        cuts, singles = (
            engine.make("cuts", classes.cuts()),
            engine.make("singles", classes.singles()),
        )
        held = engine.make(
            "held", rows_of(classes.held(classes.members(cuts)), columns="class, node")
        )
        nodes, sums = classes.trie.size + 1, engine.make("sums", _NO_SUMS)
        extents = rows_of(table, columns="weight, min(seat), max(seat) + 1")
        for weight, first, end in engine.run(f"{extents} GROUP BY weight"):
            needed = (end - first) // 64 + 1
            rows = min(needed, max(_WORDS_AT_ONCE // nodes, needed // _MOST_BLOCKS, 1))
            for start in range(first, end, 64 * rows):
                is_in = f"seat >= {start} AND seat < {min(start + 64 * rows, end)}"
                seats = f"* REPLACE (seat - {start} AS seat)"
                block = {
                    "cuts": rows_of(cuts, is_in, seats),
                    "singles": rows_of(singles, is_in, seats),
                }
                counts = sql(
                    "mining/sums:customers",
                    **block,
                    held=held,
                    nodes=nodes,
                    rows=rows,
                    weight=weight,
                )
                with engine.direct_grouping(min(8 * nodes * rows, 8 * _WORDS_AT_ONCE)):
                    engine.insert(sums, counts)
        return classes.by_key(rows_of(sums))


@dataclass(frozen=True)
class Counts(Measure):
    """The number of baskets with a set in each stratum. All have their segment's empty set."""

    strata: tuple[str, ...] = ()
    """SQL over a basket for each of the columns `stratum0`, `stratum1` and so on."""
    name: str = "counts"

    @property
    def columns(self) -> list[str]:
        return [f"stratum{number}" for number in range(len(self.strata))]

    def add_up(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Statement:
        strata = dict(zip(self.columns, self.strata, strict=True))
        table = engine.held("baskets", baskets.rows)
        classes = Classes(engine, sets, table, {"weight": baskets.weight, **strata})

        def summed(rows: Sql, key: str, n: str, *more: str) -> Statement:
            groups = join([key, *strata])
            sums = rows_of(rows, columns=join([groups, f"sum({n})::BIGINT AS n", *more]))
            return Statement(f"{sums} GROUP BY {groups}")

        shares = engine.make("shares", summed(classes.cuts(), "class", "weight", ANY_CUT))
        held = Sql(f"{shares} JOIN ({classes.held(classes.members(shares))}) USING (class)")
        nodes = union([summed(classes.singles(), "node", "weight"), summed(held, "node", "n")])
        named = (f"{value} AS {column}" for column, value in strata.items())
        each = rows_of(table, columns=join(["segment", f"{baskets.weight} AS weight", *named]))
        empty = Sql(
            f"({each}) JOIN ({rows_of(sets, 'len(items) = 0', 'key, segment')}) USING (segment)"
        )
        return union([classes.by_key(nodes), summed(empty, "key", "weight")])
