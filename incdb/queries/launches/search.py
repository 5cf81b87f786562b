"""Searching for sets whose threshold depends on their newest item.

Items are ordered newest first, so a set's threshold is that of its first item, its *root*. The
level loop only joins sets that have the same root, so it finds all frequent sets, even those that
have an infrequent subset. It reads a threshold for each segment, and so each root is given a
segment of its own during the search.

The kernel prunes by the lowest threshold that it is asked for. Roots are therefore searched in
*tiers* of similar thresholds, and the lower tiers only in the baskets that have one of their roots.
"""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.scope import Scope
from incdb.mining.search.level_loop import Search
from incdb.storage.dictionary import lookup
from incdb.storage.itemsets import ItemsetTable, Space
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/launches")

_TIER_RATIO = 3
"""The thresholds of one tier differ by less than this factor."""
_FEWEST_FOR_TIERS = 20_000
"""With fewer baskets, one search costs less than several."""


def search_newest_first(
    scope: Scope, baskets: EncodedBaskets, counts: Sql, items: Sql, budget: Budget
) -> Table:
    """The sets of two or more `items` that reach the count `needed` by their newest item.

    `items` has id, segment, launch and needed, and `counts` (id, n) are those in the `baskets`.
    The sets have key, segment, items, depth, spare, n and launch.
    """
    engine, has_tiers = scope.engine, baskets.size >= _FEWEST_FOR_TIERS
    in_order = _sql("ordered", items=items, counts=counts, ratio=_TIER_RATIO, has_tiers=has_tiers)
    ordered = engine.make("ordered", in_order)
    places = lookup(ordered, "place")
    found = engine.make("found", _sql("no_sets"))
    for (tier,) in engine.run(_sql("tiers", items=ordered)):
        roots = _sql("roots", items=ordered, tier=tier)
        threshold = PerSegment.read(engine, roots)
        some = baskets.containing(engine, roots) if tier else baskets
        own_counts = some.count_items(engine) if tier else counts
        classes = _sql("classes", items=ordered, counts=own_counts, tier=tier)
        itemsets = ItemsetTable.scratch(engine, Space((), is_gated=False, premise=""))
        itemsets.create(classes, own_counts)
        Search(scope, itemsets, threshold, threshold, budget=budget).mine(some)
        sets = _sql("rooted", sets=itemsets.expanded(), items=ordered, places=places)
        found.size += engine.insert(found, sets)
        engine.drop(itemsets.items, itemsets.sets)
        budget.admit(found.size)
    return found
