"""A search whose tables are not kept, so that it needs no border and may skip sets."""

from incdb import cfq
from incdb.engine.sql import Sql
from incdb.errors import BudgetError
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.frequent import Frequent
from incdb.mining.scope import Scope
from incdb.mining.search import sides, space
from incdb.mining.search.level_loop import Search
from incdb.mining.search.perfect import PerfectExtensions
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment

_NODES_PER_RESULT = 4
"""The search for closed sets may visit this many sets for each one that the budget allows."""


def search(
    scope: Scope, baskets: EncodedBaskets, counts: Sql, sizes: PerSegment, threshold: PerSegment
) -> Frequent:
    """Find the frequent sets and the sides of their rules, in scratch tables and with no border.

    `counts` are those of the items (id, n), and `sizes` the numbers of baskets.
    """
    try:
        itemsets = _search(scope, baskets, counts, threshold, "all")[0]
    except BudgetError:
        if not can_skip_to_closed(scope):
            raise
        return search_closed(scope, baskets, counts, sizes, threshold)
    sides.complete(scope, itemsets, baskets)
    return Frequent(itemsets, sizes, threshold)


def can_skip_to_closed(scope: Scope) -> bool:
    """Whether the question's closed or maximal sets can be found without all frequent ones."""
    question = scope.question
    return (
        question.kind != "all"
        and not question.min_customers
        and cfq.is_item_filter(scope.constraint)
    )


def search_closed(
    scope: Scope, baskets: EncodedBaskets, counts: Sql, sizes: PerSegment, threshold: PerSegment
) -> Frequent:
    """Find only the closed or the maximal sets. The budget counts those."""
    for_nodes = scope.with_question(
        scope.question, Budget(_NODES_PER_RESULT * scope.budget.results)
    )
    try:
        itemsets, perfect = _search(for_nodes, baskets, counts, threshold, scope.question.kind)
    except BudgetError:
        scope.budget.admit(for_nodes.budget.results)
        raise
    assert perfect
    closed = perfect.closed_sets()
    scope.budget.admit(closed.size)
    return Frequent(itemsets, sizes, threshold, closed)


def _search(
    scope: Scope, baskets: EncodedBaskets, counts: Sql, threshold: PerSegment, kind: str
) -> tuple[ItemsetTable, PerfectExtensions | None]:
    itemsets = ItemsetTable.scratch(
        scope.engine, space.choose(scope, counts, baskets, border=False)
    )
    itemsets.create(space.classes(scope, itemsets.space.groups), counts)
    search, bounds = Search(scope, itemsets, threshold, threshold), scope.pushdown.s
    if not (bounds.required or bounds.prune or bounds.max_size):
        search.perfect = PerfectExtensions(itemsets, kind)
    search.mine(baskets)
    if kind == "all" and search.perfect and (implied := search.perfect.implied()):
        itemsets.add(implied, threshold)
    return itemsets, search.perfect
