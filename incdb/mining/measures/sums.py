"""Sums over the baskets that contain each of some sets: counts by stratum, and value.

The sets form a prefix tree, and all baskets go down it together, a level at a time. A basket goes
from a node to each child whose item it has, and takes along only the lines that are needed further
down. So the work is proportional to the sum of the sets' counts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import TRUE, Slot, Sql, Statement, join, rows_of, sql, union
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.sources.types import is_float

SIZE = "len(items)"
"""The stratum of a basket's size."""

_ROOT_MASK_BITS = 2**14
_MASK_BITS = 64
_LINES_PER_TURN = 4_000_000
"""If the baskets have more lines, the first items take turns, which bounds the scratch tables."""
_WORK_PER_BASKET = 20
_SMALL_PRECISION = 10
_SMALL_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER")


@dataclass(frozen=True)
class Sums:
    """A set's number of baskets `n` in each stratum. Every basket has its segment's empty set."""

    name: str
    strata: tuple[str, ...] = ()
    """SQL over a basket for each of the columns `stratum0`, `stratum1` and so on."""
    has_value: bool = False
    """Whether there is a column `value`, which adds up the lines of the set's items."""
    value_type: str | None = None
    """The type of a line's value. If lines have none, `value` is 0."""

    @property
    def columns(self) -> list[str]:
        return [f"stratum{number}" for number in range(len(self.strata))]

    def add_up(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Iterator[Sql]:
        """The weighted sums of some `sets` (key, segment, items), in at least one part.

        All of a set's rows are in one part. Use each part before asking for the next.
        """
        if not engine.shards.holds(baskets.rows):
            return self._parts(engine, baskets, sets)
        each = engine.shards.gather(
            lambda: engine.gather("sums", self._parts(engine, baskets, sets))
        )
        return iter([sql("mining/sums:across_shards", rows=each, has_value=self.has_value)])

    def _parts(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Iterator[Statement]:
        slots: dict[str, Slot] = {"strata": _listed(self.columns), "has_value": self.has_value}
        with_segment = self._with_lines(baskets, "segment")
        yield sql(
            "mining/sums:empty_sets",
            baskets=with_segment,
            sets=sets,
            type=self._exact_type,
            **slots,
        )
        for steps, nodes in _Walk(engine, sets).levels(self._with_lines(baskets), self._exact_type):
            yield sql("mining/sums:add_up", steps=steps, nodes=nodes, **slots)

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
        """The type of a sum within one basket. It has 64 bits where those are sure to suffice.

        Floats are added as decimals, whose sum is the same in any order and after any change.
        """
        if not self.value_type:
            return Sql("TINYINT")
        decimal = re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", self.value_type)
        if decimal and int(decimal[1]) <= _SMALL_PRECISION:
            return Sql(f"DECIMAL(18, {decimal[2]})")
        return Sql("DECIMAL(38, 12)" if is_float(self.value_type) else total_type(self.value_type))


class _Walk:
    """Takes baskets down the prefix tree of some sets."""

    def __init__(self, engine: Engine, sets: Sql):
        self._engine = engine
        self._tree = engine.make("tree", sql("mining/sums:prefix_tree", sets=sets))
        self._levels = engine.run(sql("mining/sums:levels", tree=self._tree))
        self._highest = max((last_id for _, _, last_id in self._levels), default=0)

    def levels(self, baskets: Sql, amount_type: Sql) -> Iterator[tuple[Sql, Sql]]:
        """The baskets' steps to each level that has whole sets, and that level's nodes.

        Use each pair before asking for the next, because its tables are then dropped.
        """
        if not self._levels:
            return
        engine, slots = self._engine, {"baskets": baskets, "tree": self._tree, "type": amount_type}
        top = engine.make("reached", sql("mining/sums:start", **slots, highest=self._highest))
        lines = engine.value(rows_of(top, columns="sum(len(lines))")) or 0
        turns = 1 + lines // _LINES_PER_TURN
        for turn in range(turns):
            yield from self._from(top, 1, f"node % {turns} = {turn}")
        engine.drop(top, self._tree)

    def _from(self, reached: Table, size: int, among: str = TRUE) -> Iterator[tuple[Sql, Sql]]:
        """The same for baskets that have reached the level above `size`, and for some nodes."""
        engine, (_, has_sets, _) = self._engine, self._levels[size - 1]
        nodes = rows_of(self._tree, f"size = {size} AND {among}")
        parts = union(slices(engine, reached, _WORK_PER_BASKET * reached.size))
        steps = sql("mining/sums:steps", reached=parts)
        if has_sets:
            yield steps, nodes
        if size < len(self._levels):
            bits = min(
                _ROOT_MASK_BITS if size == 1 else _MASK_BITS, 1 << self._highest.bit_length()
            )
            descend = sql("mining/sums:descend", steps=steps, nodes=nodes, last_bit=bits - 1)
            if (lower := engine.make("reached", descend)).size:
                yield from self._from(lower, size + 1)
            engine.drop(lower)


def total_type(value_type: str) -> str:
    """The type in which users get a sum of values."""
    if value_type.startswith("DECIMAL"):
        return f"DECIMAL(38,{value_type.partition(',')[2]}"
    if is_float(value_type):
        return "DOUBLE"
    return "BIGINT" if value_type.removeprefix("U") in _SMALL_INTEGERS else "HUGEINT"


def _listed(columns: list[str]) -> Sql:
    return join((f"{column}," for column in columns), " ")
