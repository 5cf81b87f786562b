"""Exact counts of the same itemsets in several parts of the baskets, such as periods.

Each part is mined on its own, which gives the counts of the sets that are frequent there. A set
that was found only in other parts is then counted in this one too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, rows_of, union
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.mining.frequent import Frequent
from incdb.mining.scope import Scope
from incdb.storage.itemsets import ItemsetTable, Space
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("analysis/parts")


@dataclass(frozen=True)
class Part:
    baskets: Table
    sizes: PerSegment
    """The number of baskets in each segment."""
    item_counts: Sql
    """The `id` and count `n` of the items that occur."""
    known: Sql
    """The sets whose counts are known already: key, segment, items and n."""

    @staticmethod
    def mined(baskets: Table, frequent: Frequent) -> "Part":
        known: Sql = frequent.known
        if frequent.closed:
            known = _sql("with_closed", known=known, closed=frequent.closed)
        return Part(baskets, frequent.sizes, frequent.itemsets.item_rows(), known)


def count_in_each(scope: Scope, parts: Sequence[Part], sets: Table) -> Table:
    """Count `sets` (key, segment, items) in every part.

    The rows have the index of the `part`, the `key` and the count `n`. Zeros are left out.
    """
    engine = scope.engine
    # This table only gives the items an order. Nothing is searched, so any space will do.
    items = ItemsetTable.scratch(engine, Space((), is_gated=True, premise=""))
    item_counts = union(rows_of(part.item_counts, columns="id, n") for part in parts)
    used = engine.make("used", _sql("used_items", sets=sets, counts=item_counts))
    items.create(rows_of(used, columns="id, segment, covers"), used)
    ordered = engine.make("sets", _sql("reordered", sets=sets, items=items.items))
    counts = engine.make("counts", _sql("counts_table"))
    for index, part in enumerate(parts):
        uncounted = _sql("unknown", sets=ordered, known=part.known)
        unknown, counted = engine.make("unknown", uncounted), None
        if unknown.size and part.baskets.size:
            counted = count_sets(engine, EncodedBaskets.of(part.baskets), items.items, unknown)
        of_part = _sql(
            "counts",
            part=index,
            sets=sets,
            known=part.known,
            counted=counted,
            item_counts=part.item_counts,
        )
        engine.insert(counts, of_part)
        engine.drop(unknown)
    return counts
