"""Sums over the baskets that contain each of some sets: counts by stratum, and value.

The sets form a prefix tree, and all baskets go down it together, a level at a time. A basket goes
from a node to each child whose item it has, and takes along only the lines that are needed further
down. So the work is proportional to the sum of the sets' counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.mining.counting.kernel import EncodedBaskets, Measure
from incdb.sources.types import is_float

SIZE = "len(items)"
"""The stratum of a basket's size."""

_ROOT_MASK_BITS = 2**14
_MASK_BITS = 64
_LINES_PER_TURN = 4_000_000
"""If the baskets have more lines, the first items take turns, which bounds the scratch tables."""
_WORK_PER_BASKET = 20
_SMALL_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER")


@dataclass(frozen=True)
class Sums(Measure):
    """A set's number of baskets `n` in each stratum. Every basket has its segment's empty set."""

    name: str
    strata: tuple[str, ...] = ()
    """SQL over a basket for each of the columns `stratum0`, `stratum1` and so on."""
    value_type: str | None = None
    """The type of a line's value. If there is one, `value` adds up the lines of the set's items."""

    @property
    def columns(self) -> list[str]:
        return [f"stratum{number}" for number in range(len(self.strata))]

    @property
    def sums(self) -> tuple[str, ...]:
        return ("n", "value") if self.value_type else ("n",)

    def add_up(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Table:
        return engine.gather("sums", self._each_level(engine, baskets, sets))

    def _each_level(
        self, engine: Engine, baskets: EncodedBaskets, sets: Sql
    ) -> Iterator[Statement]:
        """Each statement must run before the next is asked for, which drops what it reads."""
        slots = {"strata": _listed(self.columns), "sums": join(self.sums), "type": self._exact_type}
        with_segment = self._with_lines(baskets, "segment")
        yield sql("mining/sums:empty_sets", baskets=with_segment, sets=sets, **slots)
        tree = engine.make("tree", sql("mining/sums:prefix_tree", sets=sets))
        if not (levels := engine.run(sql("mining/sums:levels", tree=tree))):
            return
        highest = max(last_id for _, _, last_id in levels)
        start = sql(
            "mining/sums:start",
            baskets=self._with_lines(baskets),
            tree=tree,
            highest=highest,
            type=self._exact_type,
        )
        top = engine.make("reached", start)
        lines = engine.value(rows_of(top, columns="sum(len(lines))")) or 0
        turns = 1 + lines // _LINES_PER_TURN
        for turn in range(turns):
            reached = top
            for size, has_sets, _ in levels:
                is_root = size == 1
                nodes = rows_of(
                    tree,
                    f"size = {size} AND node % {turns if is_root else 1} = {turn if is_root else 0}",
                )
                parts = union(slices(engine, reached, _WORK_PER_BASKET * reached.size))
                steps = sql("mining/sums:steps", reached=parts)
                if has_sets:
                    yield sql("mining/sums:add_up", steps=steps, nodes=nodes, **slots)
                if size == len(levels):
                    break
                bits = min(_ROOT_MASK_BITS, 1 << highest.bit_length()) if is_root else _MASK_BITS
                lower = sql("mining/sums:descend", steps=steps, nodes=nodes, last_bit=bits - 1)
                above, reached = reached, engine.make("reached", lower)
                if not is_root:
                    engine.drop(above)
                if not reached.size:
                    break
            if reached != top:
                engine.drop(reached)
        engine.drop(top, tree)

    def _with_lines(self, baskets: EncodedBaskets, *more: str) -> Statement:
        named = (f"{value} AS {c}" for c, value in zip(self.columns, self.strata, strict=True))
        return sql(
            "mining/sums:priced" if self.value_type else "mining/sums:unpriced",
            baskets=baskets.rows,
            strata=_listed([*named, *more]),
            weight=baskets.weight,
            type=self._exact_type,
        )

    @property
    def _exact_type(self) -> Sql:
        """Floats are added as decimals, whose sum is the same in any order and after any change."""
        if not self.value_type:
            return Sql("TINYINT")
        return Sql("DECIMAL(38, 12)" if is_float(self.value_type) else total_type(self.value_type))


def total_type(value_type: str) -> str:
    """The type in which users get a sum of values."""
    if value_type.startswith("DECIMAL"):
        return f"DECIMAL(38,{value_type.partition(',')[2]}"
    if is_float(value_type):
        return "DOUBLE"
    return "BIGINT" if value_type.removeprefix("U") in _SMALL_INTEGERS else "HUGEINT"


def _listed(columns: list[str]) -> Sql:
    return join((f"{column}," for column in columns), " ")
