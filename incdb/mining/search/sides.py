"""Counts the left and right sides of rules that the search did not count.

The search skips itemsets that lack an item that the constraint requires. One side of a valid rule
may be such an itemset, and its count is still needed for the confidence or the lift.
"""

from collections.abc import Callable

from incdb.engine.sql import Statement, sql
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import count_sets
from incdb.mining.scope import Scope
from incdb.mining.search.space import longest_side
from incdb.storage.itemsets import ItemsetTable


def needed(scope: Scope, itemsets: ItemsetTable) -> Statement | None:
    """The sides of the expanded sets' rules: key, segment and items. None if there can be none.

    Single items are always counted, so only longer sides can be missing.
    """
    longest = longest_side(scope, itemsets.space.groups)
    if longest < 2:
        return None
    return sql(
        "mining/sides", sets=itemsets.expanded(), items=itemsets.item_rows(), longest=longest
    )


def complete(
    scope: Scope, itemsets: ItemsetTable, baskets: EncodedBaskets | Callable[[], EncodedBaskets]
) -> None:
    """Count the sides that are needed and missing. `baskets` is called only if there are any."""
    engine, sides = scope.engine, needed(scope, itemsets)
    if sides and (missing := engine.make("sides", itemsets.unknown(sides))).size:
        engine.report("counting the sides of rules")
        rows = baskets() if callable(baskets) else baskets
        itemsets.add_sides(count_sets(engine, rows, itemsets.item_rows(), missing))
