"""Counting sets of any length in bitmaps of baskets.

Each item has a bit for each basket of a database, and a set's count is the number of bits that all
its items share. A bitmap is cut into blocks. A row holds one block as a few columns of 128-bit
words, because DuckDB computes much faster on such columns than on lists or bit strings.

The rows have consecutive *addresses*: the start of their bitmap plus the number of their block.
DuckDB joins on such a dense key by indexing an array, without hashing or copying, so looking up an
item's words costs almost nothing. `projection.py` builds the bitmaps, and explains *databases*.

A set is *located* once it has the start of each of its items' bitmaps. A *family* is the parents
that differ only in their last item. A *part* is a group of databases that one statement counts in.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.settings import IS_DUCKDB_1
from incdb.engine.slicing import slices, streamed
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

    def count(self, sets: Table, shortest: int, longest: int) -> Table:
        """The `set_row` and count `n` of those `sets` that occur. They have two items or more."""
        engine, prefix = self.engine, self._prefix(min(longest, _MOST_JOINED_ITEMS))
        short = sql("mining/bitmaps:numbered", sets=sets, shortest=0, longest=_MOST_JOINED_ITEMS)
        located = engine.make("located", self._locate_prefix(self._locate_last(short), prefix))
        parts = engine.run(sql("mining/bitmaps:parts", sets=located)) or [(0, 0)]

        def count_part(part: int, blocks: int) -> Statement:
            slots = self._slots(located, f"part = {part}", blocks, prefix, "[start]", shortest)
            return sql("mining/bitmaps:count", **slots)

        counts = engine.gather("counts", (count_part(*part) for part in parts))
        if longest > _MOST_JOINED_ITEMS:
            first = _MOST_JOINED_ITEMS + 1
            long = sql("mining/bitmaps:numbered", sets=sets, shortest=first, longest=longest)
            counts.size += engine.insert(counts, self._count_long(long))
        engine.drop(located)
        return counts

    def count_unions(self, parents: Sql, longest: int, least: int) -> Table:
        """`Kernel.count_unions`, for parents that have at most `longest` items."""
        engine, located = self.engine, self._locate_last(parents)
        with_items = sql("mining/bitmaps:families", located=located, parents=parents)
        families = engine.make("families", self._locate_prefix(with_items, self._prefix(longest)))
        groups = engine.run(sql("mining/bitmaps:family_groups", families=families)) or [(0, 2, 0)]

        def count_group(part: int, size: int, blocks: int) -> Statement:
            is_in_group, prefix = f"part = {part} AND size = {size}", self._prefix(size)
            return sql(
                "mining/bitmaps:count_unions",
                **self._slots(families, is_in_group, blocks, prefix, "starts", size + 1),
                directory=self.directory,
                each_word=self._each_word("w{0}"),
                any_word=self._each_word("w{0}", " | "),
                shared_words=self._each_word("a.w{0} & b.w{0} AS w{0}"),
                least=least,
            )

        unions = engine.gather("unions", (count_group(*group) for group in groups))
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

    def _slots(
        self, located: Table, where: str, blocks: int, prefix: range, starts: str, shortest: int
    ) -> dict[str, Sql]:
        """The slots that both counting statements have, for the `located` rows that pass `where`.

        `blocks` is the total number of blocks to count for those rows, and `shortest` is the size
        of their smallest set. `starts` is SQL for a list of the starts of the bitmaps that a row
        uses besides those of its `prefix`.
        """
        in_prefix = join((f"item{place}.w{{0}}" for place in prefix), " & ") or "-1::HUGEINT"
        shares = union(slices(self.engine, located, blocks * self.width))
        return {
            "words": sql(
                "mining/bitmaps:addressed_words",
                words=self.words,
                directory=self.directory,
                sets=rows_of(located, where),
                starts=Sql(f"{starts}, [{_each(prefix, 'start{0}')}]"),
                fewest=shortest - 1 if self.is_conditional else shortest,
            ),
            "blocks": sql(
                "mining/bitmaps:each_block", sets=rows_of(shares, where), streamed=streamed("block")
            ),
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
