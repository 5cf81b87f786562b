"""The bitmap count, for sets of any length.

A set is counted among the baskets that hold its first item, cut down to that item's *partners*:
the other items of the sets that begin with it. Such baskets repeat a great deal, so equal ones are
merged into one with a weight. They are then packed 64 to a *strip*, which has a word for each
partner and one `multiplier`: a weight of 5 is a bit in a strip of ones and in a strip of fours.
A set's count is the sum, over its first item's strips, of the bits that all its words share.
"""

from collections.abc import Sequence
from types import TracebackType

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.mining.lanes import lanes

_WORDS_PER_PAGE = 2**22
"""Words lie end to end in lists of about this length, where a look-up needs no join."""


class Projection:
    def __init__(
        self,
        engine: Engine,
        tails: Sequence[Sql],
        tally: Sql,
        ranks: Table,
        sets: Sql,
        shortest: int,
    ):
        self.engine = engine
        self._partners = engine.make("partners", sql("mining/partners", sets=sets, ranks=ranks))
        masks = sql("mining/masks", partners=self._partners, last_rank=ranks.size + 1)
        merged = engine.make("projected", project(tails, masks, shortest - 1, tally))
        bits = engine.make("bits", sql("mining/assign_bits", projected=merged))
        self._strips = engine.make(
            "strips",
            sql("mining/strips", bits=bits, partners=self._partners, page_size=_WORDS_PER_PAGE),
        )
        pages = engine.run(sql("mining/pages", strips=self._strips))
        self._pages = {page: self._words(bits, page, size) for page, size, _ in pages}
        self._roots = max(1, sum(roots for *_, roots in pages))
        engine.drop(merged, bits)

    def __enter__(self) -> "Projection":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if kind is None:
            self.engine.drop(self._partners, self._strips, *self._pages.values())

    def place(self, sets: Table) -> Table:
        """Find the words of any sets that the projection was made for."""
        return self.engine.make("placed", sql("mining/place", sets=sets, partners=self._partners))

    def place_parents(self, parents: Table) -> Table:
        """Give parents a `root` and `places`, which their unions inherit at no cost."""
        placed = sql("mining/place_parents", parents=parents, partners=self._partners)
        return self.engine.make("parents", placed)

    def count(
        self, sets: Table, longest: int, least: int | None = None, placed: Table | None = None
    ) -> Table:
        """The `sets`, of at most `longest` items, that have a count `n` of `least` or more.

        They have their own places, unless they have been `placed`.
        """
        work = sets.size * longest * self._strips.size // self._roots
        columns = "*" if placed else "rowid AS set_row, root, places"
        parts = lanes(self.engine, placed or sets, work, columns)
        counts = [
            bitmap_count(lane, rows_of(self._strips, f"page = {page}"), words, longest)
            for page, words in self._pages.items()
            for lane in parts
        ]
        none = rows_of(parts[0], "false", "set_row, 0 AS n")
        counted = sql("mining/with_counts", sets=sets, counts=union(counts or [none]), least=least)
        return self.engine.make("counted", counted)

    def _words(self, bits: Table, page: int, size: int) -> Table:
        strips = rows_of(self._strips, f"page = {page}")
        words = sql("mining/words", bits=bits, strips=strips, partners=self._partners, size=size)
        with self.engine.direct_grouping(4 * size):
            return self.engine.make("words", words)


def project(tails: Sequence[Sql], masks: Sql, least: int, tally: Sql) -> Statement:
    cut = union(sql("mining/cut_down", tails=lane, masks=masks) for lane in tails)
    return sql("mining/merge_baskets", baskets=cut, least=least, tally=tally)


def bitmap_count(placed: Sql, strips: Sql, words: Sql, longest: int) -> Statement:
    """A set shorter than the `longest` repeats its first word, which changes nothing."""
    steps = range(1, longest)
    return sql(
        "mining/count_bitmaps",
        places=join(f"coalesce(places[{step}], places[1]) AS place{step}" for step in steps),
        shared=join((f"words[start + place{step}]" for step in steps), " & "),
        placed=placed,
        strips=strips,
        words=words,
    )
