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

_WORDS_PER_PAGE = 2**22
"""Words lie end to end in lists of about this length, where a look-up needs no join."""
_MASK_BITS = 2**14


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
        strips = sql(
            "mining/conditional:strips", bits=bits, partners=partners, page_size=_WORDS_PER_PAGE
        )
        self._partners, self._strips = partners, engine.make("strips", strips)
        extents = rows_of(self._strips, columns="page, max(start + width), count(DISTINCT root)")
        pages = engine.run(f"{extents} GROUP BY page")
        self._pages = {page: self._words(bits, page, size) for page, size, _ in pages}
        self._roots = max(1, sum(roots for *_, roots in pages))
        engine.drop(bits)

    def __enter__(self) -> "ConditionalDatabases":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if kind is None:
            self.engine.drop(self._partners, self._strips, *self._pages.values())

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
        parts = slices(self.engine, placed or sets, work, columns)
        steps = range(1, longest)  # a shorter set repeats its first word, which changes nothing
        counts = [
            sql(
                "mining/conditional:count",
                places=join(
                    f"coalesce(places[{step}], places[1]) AS place{step}" for step in steps
                ),
                shared=join((f"words[start + place{step}]" for step in steps), " & "),
                placed=part,
                strips=rows_of(self._strips, f"page = {page}"),
                words=words,
            )
            for page, words in self._pages.items()
            for part in parts
        ]
        none = rows_of(parts[0], "false", "set_row, 0 AS n")
        return with_counts(self.engine, sets, union(counts or [none]), least)

    def _places(self, sets: Table) -> Statement:
        return sql("mining/conditional:place", sets=sets, partners=self._partners)

    def _words(self, bits: Table, page: int, size: int) -> Table:
        slots = {"bits": bits, "strips": rows_of(self._strips, f"page = {page}")}
        words = sql("mining/conditional:words", **slots, partners=self._partners, size=size)
        with self.engine.direct_grouping(4 * size):
            return self.engine.make("words", words)
