"""The sets that a search looks at: what is left once the constraint is pushed down.

An item that fails a succinct anti-monotone constraint is out. Each set must also hit up to two
`groups` of required items. An item `covers` group one (1), group two (2), both (3) or neither
(0); a group that does not exist is covered by all. Items are ordered 3, 1, 2, 0 and rarest first
within each, so every set begins with its *root*: the one or two items that satisfy the groups.
A set's `depth` is the number of items after its root, and `spare` is what those cover.
"""

from math import prod

from incdb.engine.sql import TRUE, Sql, sql
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.scope import Scope
from incdb.storage.itemsets import Space

_SMALL_BORDER = 100_000
_CHEAP_TRIPLES = 1_000_000


def choose(scope: Scope, counts: Sql, baskets: EncodedBaskets, *, border: bool) -> Space:
    """Push the rarest groups of required items, given each item's `counts` (id, n)."""
    engine = scope.engine

    def extent(group: str) -> tuple[int, int]:
        slots = {"counts": counts, "facts": scope.facts}
        return engine.row(sql("mining/space:extent", **slots, is_member=Sql(group)))

    extents = {group: extent(group) for group in scope.pushdown.s.required}
    groups = sorted(extents, key=extents.__getitem__)[:2]
    if scope.conflicts:  # levels have about equally many lines, so begin with the finer one
        groups.sort(key=lambda group: extents[group][0] / max(extents[group][1], 1))
    if not groups:
        return Space((), True, premise(scope))
    lines, items = extent(TRUE)
    if len(groups) == 2:
        _, pairs, triples = baskets.moments(engine)
        if triples * extents[groups[1]][0] > max(4 * pairs, _CHEAP_TRIPLES) * lines:
            groups.pop()  # listing a basket's two-item roots would cost more than it saves
    is_small = border and items * prod(extents[group][1] for group in groups) <= _SMALL_BORDER
    return Space(tuple(groups), not is_small, premise(scope))


def premise(scope: Scope) -> str:
    pushdown = scope.pushdown
    return repr((pushdown.s, pushdown.impossible, [_reach(scope, side) for side in ("lhs", "rhs")]))


def classes(scope: Scope, groups: tuple[str, ...]) -> Sql:
    """Each item's id, segment and `covers`, which is NULL if it is out."""
    bounds = scope.pushdown.s
    passing = None
    if bounds.prune:
        passing = scope.filter_sets(sql("mining/space:singletons", facts=scope.facts), bounds.prune)
    first, second = map(Sql, (groups * 2)[:2] if groups else (TRUE, TRUE))
    rows = sql(
        "mining/space:classes",
        facts=scope.facts,
        is_kept=Sql("false" if scope.pushdown.impossible else bounds.keep or TRUE),
        passing=passing,
        first=first,
        second=second,
    )
    return scope.engine.make("classes", rows, scope.constraint.values) if passing else rows


def longest_side(scope: Scope, groups: tuple[str, ...]) -> int:
    """The most items on a side of a rule that may miss a group, and so lie outside the space."""
    if not scope.question.needs_side_counts:
        return 0
    reaches = [_reach(scope, side) for side in ("lhs", "rhs")]
    return max((size for size, required in reaches if set(groups) - set(required)), default=0)


def _reach(scope: Scope, side: str) -> tuple[int, tuple[str, ...]]:
    bounds = getattr(scope.pushdown, side)
    return bounds.max_size or 2**31, bounds.required
