"""Turning baskets into bitmaps, in one of two layouts.

Few baskets make one database, in which each item has a bit for every basket. Otherwise there is a
*conditional database* for each *root*, which is the first item of some sets. It has only the
baskets that hold its root, and only the root's *partners*: the other items of those sets. Sets
begin with their rarest item, so these databases are small.
"""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from math import sqrt
from typing import NamedTuple

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import TRUE, Sql, Statement, join, rows_of, sql, union
from incdb.mining.counting.bitmaps import WORD_BITS, BasketBitmaps
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.storage.dictionary import USABLE_MEMORY

_MOST_WORDS = 24
_MOST_MASK_BITS = 2**14
_BITS_IN_ALL_MASKS = 2**30
_FEW_ROOTS = 200
_ADDRESSES_PER_PART = 2**17
"""A statement holds a copy of one part for each item of a set."""
_BYTES_PER_LINE = 50
"""The memory that building conditional databases takes. If they do not fit, they take turns."""


class Wanted(NamedTuple):
    """The sets that bitmaps are built for."""

    rows: Sql
    shortest: int
    """The fewest items of any set that will be counted."""
    members: int
    """About how many bitmaps counting them reads, which is one for each item of each set."""


def one_database(
    engine: Engine, baskets: EncodedBaskets, sets: Wanted, items: Sql
) -> BasketBitmaps:
    """Bitmaps over all the baskets, for counting `sets` and their unions."""
    rows = sql("mining/projection:all_baskets", baskets=baskets.rows, weight=baskets.weight)
    return _pack(engine, baskets, [rows], sets, items, is_conditional=False)


def conditional_databases(
    engine: Engine, baskets: EncodedBaskets, sets: Wanted, items: Sql
) -> BasketBitmaps:
    """Bitmaps for counting `sets` and their unions, which are made of some `items`."""
    sizes = sql(
        "mining/projection:sizes", baskets=baskets.rows, items=items, memory=Sql(USABLE_MEMORY)
    )
    lines, item_count, memory = engine.row(sizes)
    scale = item_count.bit_length()
    last_bit = min(_MOST_MASK_BITS, 4 << scale, max(_BITS_IN_ALL_MASKS >> scale, 256)) - 1
    masks = engine.make("masks", sql("mining/projection:masks", sets=sets.rows, last_bit=last_bit))
    shares = [baskets.rows]
    if isinstance(baskets.rows, Table):
        shares = [*slices(engine, baskets.rows, 10 * lines)]
    turns = 1 + lines * _BYTES_PER_LINE // memory

    def project(turn: int) -> Statement:
        return union(
            sql(
                "mining/projection:project",
                baskets=share,
                weight=baskets.weight,
                masks=rows_of(masks, f"root % {turns} = {turn}"),
                last_bit=last_bit,
                has_many_roots=masks.size > _FEW_ROOTS,
                fewest=sets.shortest - 1,
            )
            for share in shares
        )

    return _pack(engine, baskets, map(project, range(turns)), sets, items, is_conditional=True)


def _pack(
    engine: Engine,
    baskets: EncodedBaskets,
    turns: Iterable[Statement],
    sets: Wanted,
    items: Sql,
    *,
    is_conditional: bool,
) -> BasketBitmaps:
    """Turn the baskets (root, weight, items) of some databases into bitmaps, a turn at a time."""
    fewest, is_wanted = sets.shortest - 1, TRUE
    if not is_conditional:
        fewest = sets.shortest
        is_wanted = Sql(f"id IN ({rows_of(sets.rows, columns='unnest(items)')})")
    # The sort is a statement of its own, because beside one DuckDB spills the bits without bound.
    scratch = engine.scratch("projected")
    sort = partial(sql, "mining/projection:sort", fewest=fewest, is_weighted=baskets.is_weighted)
    sorted_turns = (engine.create(scratch, sort(baskets=rows)) for rows in turns)
    first = next(sorted_turns)
    width = _width(engine.value(sql("mining/projection:typical_size", sorted=first)), sets.members)
    size = WORD_BITS // 8
    columns = join(
        f"bytes[{w * size + 1}:{(w + 1) * size}]::BIT::HUGEINT AS w{w}" for w in range(width)
    )
    pack = partial(
        sql,
        "mining/projection:pack",
        block_bits=WORD_BITS * width,
        is_wanted=is_wanted,
        words_of_bytes=columns,
        weight=baskets.weight,
        is_weighted=baskets.is_weighted,
    )
    words = engine.gather("words", (pack(sorted=rows) for rows in chain([first], sorted_turns)))
    engine.drop(scratch)
    directory = sql(
        "mining/projection:directory", words=words, items=items, part_size=_ADDRESSES_PER_PART
    )
    return BasketBitmaps(engine, words, engine.make("directory", directory), width, is_conditional)


def _width(baskets: int, members: int) -> int:
    """The words in a block, for databases of about so many baskets.

    Wide blocks spread the cost of a row over more words. But they waste more of the last block, and
    their statements take longer to plan, which matters when there are few sets.
    """
    return min(max(round(sqrt(baskets * min(1 / 40, members / 4e6))), 1), _MOST_WORDS)
