"""Conditional databases as bitmaps, which count sets of any length in many baskets.

A set is counted among the baskets that hold its first item, cut down to that item's *partners*:
the other items of the sets that begin with it. Such baskets repeat a great deal, so equal ones are
merged into one with a weight. They are then packed 64 to a *strip*, which has a word for each
partner and one `multiplier`: a weight of 5 is a bit in a strip of ones and in a strip of fours.
A set's count is the sum, over its first item's strips, of the bits that all its words share.
"""

from collections.abc import Sequence
from types import TracebackType

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.mining.kernel import with_counts

_MASK_BITS = 2**14
_MOST_DIRECT_WORDS = 2**24
_WORDS_PER_PART = 2**21
"""Lists cannot spill while they are made, so the strips get theirs in parts."""
_SETS_PER_BLOCK = 2_048


class ConditionalDatabases:
    def __init__(
        self,
        engine: Engine,
        tails: Sequence[Sql],
        total: Sql,
        ranks: Table,
        sets: Sql,
        shortest: int,
    ):
        """Prepare to count unions, of `shortest` items or more, of `sets` that begin alike."""
        self.engine = engine
        partners = engine.make(
            "partners", sql("mining/conditional:partners", sets=sets, ranks=ranks)
        )
        masks = {
            "bit_of_item": Sql("item" if ranks.size < _MASK_BITS else f"item & {_MASK_BITS - 1}"),
            "last_bit": Sql(min(ranks.size + 1, _MASK_BITS)),
            "partners": partners,
        }
        cut = union(sql("mining/conditional:cut_down", tails=part, **masks) for part in tails)
        merged = sql("mining/conditional:merge", baskets=cut, least=shortest - 1, total=total)
        bits = engine.make("bits", merged)
        strips = engine.make(
            "strips", sql("mining/conditional:strips", bits=bits, partners=partners)
        )
        extent = "coalesce(max(start + width), 0) + 1, greatest(count(DISTINCT root), 1)"
        size, self._roots = engine.row(rows_of(strips, columns=extent))
        slots = {"bits": bits, "strips": strips, "partners": partners}
        with engine.direct_grouping(min(4 * size, _MOST_DIRECT_WORDS)):
            words = engine.make("words", sql("mining/conditional:words", **slots, size=size))
        parts = (
            rows_of(strips, f"start >= {start} AND start < {start + _WORDS_PER_PART}")
            for start in range(0, size, _WORDS_PER_PART)
        )
        filled = (sql("mining/conditional:filled", strips=part, words=words) for part in parts)
        self._partners, self._strips = partners, engine.gather("strips", filled)
        engine.drop(bits, strips, words)

    def __enter__(self) -> "ConditionalDatabases":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if kind is None:
            self.engine.drop(self._partners, self._strips)

    def place(self, sets: Table) -> Table:
        """Find the words of any sets that the databases were made for."""
        return self.engine.make("placed", self._places(sets))

    def place_parents(self, parents: Table) -> Table:
        """Give parents a `root` and `places`, which their unions inherit at no cost."""
        slots = {"parents": parents, "placed": self._places(parents), "partners": self._partners}
        return self.engine.make("parents", sql("mining/conditional:place_parents", **slots))

    def count(
        self, sets: Table, longest: int, least: Sql | None, placed: Table | None = None
    ) -> Table:
        """The `sets`, of at most `longest` items, that have a count `n` of `least` or more.

        They have their own places, unless they have been `placed`.
        """
        work = sets.size * longest * self._strips.size // self._roots
        columns = "*" if placed else "rowid AS set_row, root, places"
        parts = slices(self.engine, placed or sets, work, columns, however_long=True)
        steps = range(1, longest)  # a shorter set repeats its first word, which changes nothing
        counts = union(
            sql(
                "mining/conditional:count",
                placed=part,
                strips=self._strips,
                block=_SETS_PER_BLOCK,
                places=join(f"place{i} := coalesce(places[{i}], places[1])" for i in steps),
                shared=join((f"words[place{i}]" for i in steps), " & "),
            )
            for part in parts
        )
        return with_counts(self.engine, sets, counts, least)

    def _places(self, sets: Table) -> Statement:
        return sql("mining/conditional:place", sets=sets, partners=self._partners)
