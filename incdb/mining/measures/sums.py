"""Sums over the baskets that contain each of some sets: counts by stratum, and value.

The sets form a prefix tree, and all baskets go down it together, a level at a time. A basket goes
from a node to each child whose item it has, and takes along only the lines that are needed further
down. So the work is proportional to the sum of the sets' counts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices, streamed
from incdb.engine.sql import Slot, Sql, SqlFile, Statement, join, union
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.sources.types import is_float
from incdb.storage.dictionary import lookup

_sql = SqlFile("mining/sums")

SIZE = "len(items)"
"""The stratum of a basket's size."""

_ROOT_MASK_BITS = 2**14
_MASK_BITS = 64
_BASKETS_IN_ONE_BATCH = 30_000
_LINES_PER_BATCH = 1_000_000
"""More baskets go down the tree in batches, which bounds the scratch tables and hash tables."""
_FEW_FIRST_ITEMS = 500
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

        A set's stratum is in one part only, except that with `has_value` the stratum NULL may be in
        several. Use each part before asking for the next, because its tables are then dropped.
        """
        if not engine.shards.holds(baskets.rows):
            return self._parts(engine, baskets, sets)
        each = engine.shards.gather(
            lambda: engine.gather("sums", self._parts(engine, baskets, sets))
        )
        return iter([_sql("across_shards", rows=each, has_value=self.has_value)])

    def _parts(self, engine: Engine, baskets: EncodedBaskets, sets: Sql) -> Iterator[Statement]:
        slots: dict[str, Slot] = {
            "strata": _listed(self.columns),
            "has_value": self.has_value,
            "type": self._exact_type,
        }
        yield _sql("empty_sets", baskets=self._with_lines(baskets, "segment"), sets=sets, **slots)
        tree = engine.make("tree", _sql("prefix_tree", sets=sets))
        if levels := engine.run(_sql("levels", tree=tree)):
            walk = _Walk(engine, tree, levels, slots)
            yield from walk.sums(self._with_lines(walk.entering(baskets)), baskets.size)
        engine.drop(tree)

    def _with_lines(self, baskets: EncodedBaskets, *more: str) -> Statement:
        named = (f"{value} AS {c}" for c, value in zip(self.columns, self.strata, strict=True))
        return _sql(
            "priced" if self.value_type else "unpriced",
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
            return Sql(f"DECIMAL(17, {decimal[2]})")
        return Sql("DECIMAL(38, 12)" if is_float(self.value_type) else total_type(self.value_type))


@dataclass(frozen=True)
class _Walk:
    """Takes baskets down the prefix tree of some sets."""

    engine: Engine
    tree: Table
    levels: list[tuple[int, bool, int]]
    """Each level's number of nodes, whether it has whole sets, and its highest id."""
    slots: dict[str, Slot]

    @property
    def _highest(self) -> int:
        return max(highest for _, _, highest in self.levels)

    def entering(self, baskets: EncodedBaskets) -> EncodedBaskets:
        """If few items begin a set, only the baskets that have one of those."""
        if self.levels[0][0] > _FEW_FIRST_ITEMS or baskets.size <= _BASKETS_IN_ONE_BATCH:
            return baskets
        is_first = lookup(_sql("first_items", tree=self.tree))
        return replace(baskets, rows=_sql("entering", baskets=baskets.rows, is_first=is_first))

    def sums(self, baskets: Sql, size: int) -> Iterator[Statement]:
        """The sums in up to `size` baskets with lines, by batch and level."""
        engine, is_large = self.engine, size > _BASKETS_IN_ONE_BATCH
        slots: dict[str, Slot] = {**self.slots, "tree": self.tree, "highest": self._highest}
        top = engine.make("reached", _sql("start", **slots, baskets=baskets, is_large=is_large))
        batches = _sql("batches", reached=top, lines=_LINES_PER_BATCH)
        for batch in engine.run(batches) if is_large else [None]:
            yield from self._from(top, 1, batch)
        engine.drop(top)

    def _from(
        self, reached: Table, size: int, batch: tuple[int, ...] | None = None
    ) -> Iterator[Statement]:
        """The same for baskets that have reached the level above `size`."""
        engine, (_, has_sets, _) = self.engine, self.levels[size - 1]
        first, last = batch or (None, None)
        parts = union(slices(engine, reached, _WORK_PER_BASKET * reached.size))
        steps = _sql(
            "steps",
            reached=parts,
            batch=batch,
            first=first,
            last=last,
            streamed=streamed("edge"),
            **self.slots,
        )
        if has_sets:
            yield _sql("add_up", steps=steps, tree=self.tree, size=size, **self.slots)
        if size < len(self.levels):
            most = _ROOT_MASK_BITS if size == 1 else _MASK_BITS
            last_bit = min(most, 1 << self._highest.bit_length()) - 1
            descend = _sql("descend", steps=steps, tree=self.tree, size=size, last_bit=last_bit)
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
