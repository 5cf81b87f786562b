"""Turning baskets into bitmaps, in one of two layouts.

Few baskets make one database, in which each item has a bit for every basket. Otherwise there is a
*conditional database* for each *root*, which is the first item of some sets. It has only the
baskets that hold its root, and only the root's *partners*: the other items of those sets. Sets
begin with their rarest item, so these databases are small. Here a root is always one item, even
where the search (`search/space.py`) has two-item roots.

Where roots have few partners, a database repeats the same few baskets. These are then merged into
weighted ones, which spares sorting and packing most of them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import sqrt
from typing import NamedTuple

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, SqlFile, Statement, join, sql, union
from incdb.mining.counting.bitmaps import WORD_BITS, BasketBitmaps
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.storage.dictionary import USABLE_MEMORY

_sql = SqlFile("mining/projection")

_MOST_WORDS = 24
_MOST_MASK_BITS = 2**14
_BITS_IN_ALL_MASKS = 2**30
"""Limits on the size of one root's mask of partners, and of all those masks together."""
_ADDRESSES_PER_PART = 2**17
"""A statement holds a copy of one part for each item of a set."""
_BYTES_PER_LINE = 50
"""The memory needed to build conditional databases. If it is too much, the roots are divided into
groups, called *turns*, which are built one after another."""
_MIN_BASKETS_TO_MERGE, _SAMPLE_ONE_IN = 100_000, 50


class Wanted(NamedTuple):
    """The sets that bitmaps are built for."""

    rows: Sql
    shortest: int
    """The fewest items of any set that will be counted."""
    members: int
    """About how many bitmaps counting them reads, which is one for each item of each set."""


@dataclass(frozen=True)
class BitmapBuilder:
    """Builds the bitmaps for counting some sets and their supersets."""

    engine: Engine
    baskets: EncodedBaskets
    items: Sql
    """The id and position of each item that the sets may have."""
    sets: Wanted

    def one_database(self) -> BasketBitmaps:
        baskets = self.baskets
        rows = _sql("all_baskets", baskets=baskets.rows, weight=baskets.weight)
        return self._pack([rows], is_conditional=False, is_weighted=baskets.is_weighted)

    def conditional_databases(self) -> BasketBitmaps:
        engine, rows = self.engine, self.baskets.rows
        lines, items = engine.row(_sql("sizes", baskets=rows, items=self.items))
        scale = items.bit_length()
        # A mask's size is a power of two, so `id & last_bit` is an item's bit in it.
        last_bit = min(_MOST_MASK_BITS, 4 << scale, max(_BITS_IN_ALL_MASKS >> scale, 256)) - 1
        masks = engine.make("masks", _sql("masks", sets=self.sets.rows, last_bit=last_bit))
        shares = slices(engine, rows, 10 * lines) if isinstance(rows, Table) else [rows]
        turns = 1 + lines * _BYTES_PER_LINE // engine.value(USABLE_MEMORY)
        fewest = self.sets.shortest - 1
        project = partial(
            _sql,
            "project",
            weight=self.baskets.weight,
            masks=masks,
            last_bit=last_bit,
            fewest=fewest,
            turns=turns,
        )
        projected = [union(project(baskets=s, turn=turn) for s in shares) for turn in range(turns)]
        is_large = self.baskets.size >= _MIN_BASKETS_TO_MERGE
        merges = is_large and self._has_many_repeats(project, fewest)
        if merges:
            projected = [_sql("merged", baskets=each, fewest=fewest) for each in projected]
        is_weighted = merges or self.baskets.is_weighted
        return self._pack(projected, is_conditional=True, is_weighted=is_weighted)

    def _has_many_repeats(self, project: Callable[..., Statement], fewest: int) -> bool:
        baskets = self.baskets
        sample = sql("sources/sample", rows=baskets.rows, size=baskets.size // _SAMPLE_ONE_IN)
        projected = project(baskets=sample, turn=0)
        return bool(self.engine.value(_sql("has_many_repeats", baskets=projected, fewest=fewest)))

    def _pack(
        self, turns: Iterable[Statement], *, is_conditional: bool, is_weighted: bool
    ) -> BasketBitmaps:
        """Turn the baskets (root, weight, items) of some databases into bitmaps, turn by turn."""
        engine, sets = self.engine, self.sets
        fewest = sets.shortest - 1 if is_conditional else sets.shortest
        # Sorting is a separate statement. If it is part of `pack`, DuckDB spills to disk endlessly.
        sort = partial(_sql, "sort", fewest=fewest, is_weighted=is_weighted)
        sorted_turns = (engine.make("projected", sort(baskets=rows)) for rows in turns)
        first = next(sorted_turns)
        typical_size = engine.value(_sql("typical_size", sorted=first, is_weighted=is_weighted))
        width, size = _width(typical_size, sets.members), WORD_BITS // 8
        pack = partial(
            _sql,
            "pack",
            block_bits=WORD_BITS * width,
            wanted=None if is_conditional else sets.rows,
            words_of_bytes=join(
                f"bytes[{w * size + 1}:{(w + 1) * size}]::BIT::HUGEINT AS w{w}"
                for w in range(width)
            ),
            weight=Sql("weight" if is_weighted else "1"),
            is_weighted=is_weighted,
        )

        def pack_each() -> Iterator[Statement]:
            for table in chain([first], sorted_turns):
                yield pack(sorted=table)
                engine.drop(table)

        words = engine.gather("words", pack_each())
        slots = {"words": words, "items": self.items}
        directory = engine.make(
            "directory", _sql("directory", **slots, part_size=_ADDRESSES_PER_PART)
        )
        return BasketBitmaps(engine, words, directory, width, is_conditional)


def _width(baskets: int, members: int) -> int:
    """The words in a block, for databases that have about this many `baskets`.

    Wide blocks spread the cost of a row over more words. But they waste more of the last block, and
    their statements take longer to plan, which matters when there are few sets.
    """
    return min(max(round(sqrt(baskets * min(1 / 40, members / 4e6))), 1), _MOST_WORDS)
