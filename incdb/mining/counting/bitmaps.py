"""Counting sets of any length in bitmaps of baskets.

Each item has a bit for each basket of a database, and a set's count is the number of bits that all
its items share. A bitmap is cut into blocks. A row holds one block as a few columns of 128-bit
words, because DuckDB computes much faster on such columns than on lists or bit strings.

The rows have consecutive *addresses*: the start of their bitmap plus the number of their block.
DuckDB joins on such a dense key by indexing an array, without hashing or copying, so looking up an
item's words costs almost nothing. `projection.py` builds the bitmaps.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from incdb.engine.engine import Engine, Table
from incdb.engine.settings import IS_DUCKDB_1
from incdb.engine.slicing import slice_count, slices
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union

WORD_BITS = 128
_BITS_IN_WORD = "abs(bit_count({})::FLOAT)" if IS_DUCKDB_1 else "bit_count({})::FLOAT"
"""Small whole numbers are exact as floats, which DuckDB adds faster, having no overflow to check.

DuckDB 1.5 returns a TINYINT, in which a count of 128 is negative.
"""
_MOST_JOINED_ITEMS = 32
"""Each item of a set takes a join, and DuckDB needs minutes to plan a few hundred of them."""


@dataclass(frozen=True)
class BasketBitmaps:
    engine: Engine
    words: Table
    """The bitmap, block, weight and words of each block that has any bits."""
    directory: Table
    """Each bitmap's start, its number of blocks, and the part that it is counted in."""
    width: int
    """The number of words in a block."""
    is_conditional: bool
    """Whether each first item has its own database. It then needs no bitmap itself."""

    def count(self, sets: Table, longest: int) -> Table:
        """The `set_row` and count `n` of those `sets` that occur. They have two items or more."""
        engine, prefix = self.engine, self._prefix(min(longest, _MOST_JOINED_ITEMS))
        numbered = rows_of(sets, columns="rowid AS set_row, items")
        short = rows_of(numbered, f"len(items) <= {_MOST_JOINED_ITEMS}")
        located = engine.make("located", self._locate_prefix(self._locate_last(short), prefix))
        parts = engine.run(f"SELECT part, sum(blocks) FROM {located} GROUP BY part") or [(0, 0)]

        def count_part(part: int, blocks: int) -> Statement:
            starts = rows_of(located, f"part = {part}", self._starts(prefix, "start"))
            shares = union(slices(engine, located, blocks * self.width))
            counted = rows_of(shares, f"part = {part}")
            return sql("mining/bitmaps:count", **self._shared_slots(counted, prefix, starts))

        counts = engine.gather("counts", (count_part(*part) for part in parts))
        if longest > _MOST_JOINED_ITEMS:
            long = rows_of(numbered, f"len(items) > {_MOST_JOINED_ITEMS}")
            counts.size += engine.insert(counts, self._count_long(long))
        engine.drop(located)
        return counts

    def count_unions(self, parents: Sql, longest: int, least: int) -> Table:
        """`Kernel.count_unions`, for parents that have at most `longest` items."""
        engine = self.engine
        located = self._locate_last(parents)
        with_items = sql("mining/bitmaps:families", located=located, parents=parents)
        families = engine.make("families", self._locate_prefix(with_items, self._prefix(longest)))
        groups = engine.run(sql("mining/bitmaps:family_groups", families=families))

        def count_group(part: int, size: int, blocks: int) -> Statement:
            prefix, is_in_group = self._prefix(size), f"part = {part} AND size = {size}"
            used = f"unnest(flatten([starts, [{_each(prefix, 'start{0}')}]]))"
            starts = rows_of(families, is_in_group, used)
            shares = rows_of(union(slices(engine, families, blocks * self.width)), is_in_group)
            return sql(
                "mining/bitmaps:count_unions",
                **self._shared_slots(shares, prefix, starts),
                directory=self.directory,
                each_word=self._each_word("w{0}"),
                any_word=self._each_word("w{0}", " | "),
                shared_words=self._each_word("a.w{0} & b.w{0} AS w{0}"),
                fewest=min(len(prefix) + 2, 64),
                least=least,
            )

        unions = engine.gather("unions", (count_group(*each) for each in groups or [(0, 2, 0)]))
        engine.drop(families)
        return unions

    def _count_long(self, sets: Sql) -> Statement:
        return sql(
            "mining/bitmaps:count_long",
            sets=sets,
            words=self.words,
            root=self._root,
            first_place=self._prefix(0).start,
            shared_words=self._each_word("bit_and(w{0}) AS w{0}"),
            shared_bits=self._each_word(_BITS_IN_WORD.format("w{0}"), " + "),
        )

    @property
    def _root(self) -> Sql:
        return Sql("items[1]" if self.is_conditional else "0")

    def _prefix(self, size: int) -> range:
        """The places of the items before the last that have bitmaps, in a set of this size."""
        return range(2 if self.is_conditional else 1, size)

    def _locate_last(self, sets: Sql) -> Statement:
        slots = {"sets": sets, "directory": self.directory, "root": self._root}
        return sql("mining/bitmaps:locate_last", **slots)

    def _locate_prefix(self, sets: Sql, prefix: range) -> Statement:
        """A shorter set repeats its last item in the places that it lacks."""
        bitmap = f"{self._root} * (1::BIGINT << 32) + coalesce(items[{{0}}], items[-1])"
        entries = f"(SELECT bitmap, start FROM {self.directory})"
        return sql(
            "mining/bitmaps:locate_prefix",
            sets=sets,
            prefix_starts=_each(prefix, "item{0}.start AS start{0}"),
            prefix_joins=_each(
                prefix, f"JOIN {entries} AS item{{0}} ON item{{0}}.bitmap = {bitmap}", " "
            ),
        )

    def _starts(self, prefix: range, *others: str) -> str:
        return f"unnest([{join([*others, *(f'start{place}' for place in prefix)])}])"

    def _shared_slots(self, located: Sql, prefix: range, starts: Statement) -> dict[str, Sql]:
        """The slots that both counting statements have. `starts` are those of the bitmaps used."""
        in_prefix = join((f"item{place}.w{{0}}" for place in prefix), " & ") or "-1::HUGEINT"
        tables = {"words": self.words, "directory": self.directory}
        return {
            "words": sql("mining/bitmaps:addressed_words", **tables, starts=starts),
            "blocks": sql("mining/bitmaps:each_block", sets=located),
            "prefix_joins": _each(
                prefix, "JOIN words AS item{0} ON item{0}.address = start{0} + block", " "
            ),
            "prefix_words": self._each_word(f"{in_prefix} AS w{{0}}"),
            "shared_bits": self._each_word(_BITS_IN_WORD.format("a.w{0} & b.w{0}"), " + "),
        }

    def _each_word(self, expression: str, separator: str = ", ") -> Sql:
        return _each(range(self.width), expression, separator)


def _each(numbers: Iterable[int], expression: str, separator: str = ", ") -> Sql:
    """Repeat an expression with each number in place of {0}."""
    return join(map(expression.format, numbers), separator)
