"""Derives simpler conditions from a constraint, which a miner can check early.

For example, `avg(S.price) <= 5` implies that some item has a price of at most 5.
"""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from heapq import nsmallest
from typing import Any

from incdb.cfq import tree
from incdb.cfq.attributes import Attribute
from incdb.cfq.tree import Aggregate, Every, Limit, Node, Ref, Side, Some

_MAX_REQUIRED_ITEMS = 16
_MAX_RELATIONS = 16
_ITEM = Attribute(None, "")


def size(side: Side, op: str, count: int | Decimal) -> Limit:
    return Limit(Aggregate("count", side, _ITEM), op, Decimal(count))


def summed_attribute(leaf: Node) -> Attribute | None:
    """The attribute whose sum has an upper limit in this condition, or None."""
    if isinstance(leaf, Limit) and leaf.aggregate.function == "sum" and leaf.op in ("<", "<=", "="):
        return leaf.aggregate.attribute
    return None


def implied(leaf: Node, nonnegative: bool) -> Iterator[Node]:
    """Necessary conditions for a leaf of the tree to be true.

    Each is a `Some`, an `Every`, a limit on the size, or another anti-monotone condition, which is
    one that no superset of a failing set can satisfy. `nonnegative` says that the attribute that
    the leaf sums has no negative value.
    """
    match leaf:
        case Some():
            yield leaf
        case Every(side, test):
            yield leaf
            for part in tree.conjuncts(test):
                if (
                    isinstance(part, tree.Listed)
                    and part.attribute.is_identity
                    and not part.negated
                ):
                    yield size(side, "<=", len(part.values))
        case tree.Covers(side, attribute, negated=True):
            yield from _known(Ref(side, attribute))
            yield leaf
        case tree.Covers(side, attribute, values):
            yield size(side, ">=", len(values))
            for value in nsmallest(_MAX_REQUIRED_ITEMS, values, key=str):
                yield Some(side, tree.compared(attribute, "=", value))
        case Limit():
            yield from _known(leaf.aggregate)
            for op in ("<=", ">=") if leaf.op == "=" else (leaf.op,):
                yield from _from_limit(replace(leaf, op=op), nonnegative)
        case tree.Pair(left, op, right):
            yield from _known(left, right)
            shape = (left.function, op[0], right.function)
            if left.side == right.side and shape in (("max", "<", "min"), ("min", ">", "max")):
                yield leaf
        case tree.Sets(left, _, right, negated):
            yield from _known(left, right)
            items = left.attribute.is_identity and right.attribute.is_identity
            if items and {left.side, right.side} == {"lhs", "rhs"} and not negated:
                yield Some("s", tree.FALSE)  # a rule's sides share no item


def _known(*terms: Ref | Aggregate) -> Iterator[Node]:
    for term in terms:
        if term.attribute.name is not None:
            yield Every(term.side, tree.Known(term.attribute))


def _from_limit(limit: Limit, nonnegative: bool) -> Iterator[Node]:
    aggregate, op, value = limit.aggregate, limit.op, limit.value
    side, attribute, caps = aggregate.side, aggregate.attribute, op in ("<", "<=")
    if op == "!=":
        if aggregate.function == "count" and value == 1:
            yield size(side, ">=", 2)
    elif aggregate.function == "count":
        if aggregate.is_size or not caps or value < 1 or (op, value) == ("<", 1):
            yield size(side, op, value)
        else:
            yield limit
    elif aggregate.function == "avg":
        yield Some(side, tree.Compared(attribute, op, value))
    elif caps and nonnegative:
        yield Every(side, tree.Compared(attribute, op, value))
        yield limit
    elif caps:
        yield Some(side, tree.Compared(attribute, op, max(value, type(value)(0))))


def implied_across_sides(node: Node) -> Iterator[Node]:
    """Conditions on one side of a rule, or on both together, that follow from the other's."""
    parts = tree.conjuncts(node)
    relations = [part for part in parts if isinstance(part, tree.Pair | tree.Sets)]
    for relation in relations[:_MAX_RELATIONS]:
        for part in parts:
            if isinstance(relation, tree.Pair):
                yield from _across_pair(relation, part)
            elif not relation.negated:
                yield from _across_sets(relation, part)
    yield from _sums_of_both_sides(parts)


def _across_pair(pair: tree.Pair, part: Node) -> Iterator[Node]:
    """From `a <= b` and `b <= 5` follows `a <= 5`."""
    mirrored = tree.MIRRORED.get(pair.op, pair.op)
    for this, op, other in ((pair.left, pair.op, pair.right), (pair.right, mirrored, pair.left)):
        if this.type == other.type:
            for bound, value in _bounds(other, part):
                if op in ("=", bound[0], bound[0] + "="):
                    yield tree.aggregate_compared(this, op if op in ("<", ">") else bound, value)


def _bounds(aggregate: Aggregate, part: Node) -> Iterator[tuple[str, Any]]:
    """The upper and lower bounds that a conjunct sets on an aggregate."""
    if isinstance(part, Limit) and part.aggregate == aggregate and part.op != "!=":
        for op in ("<=", ">=") if part.op == "=" else (part.op,):
            yield op, part.value
    if not isinstance(part, Some | Every) or part.side != aggregate.side:
        return
    for test in tree.conjuncts(part.test):
        if isinstance(test, tree.Compared) and not isinstance(test.value, Attribute):
            extreme = "min" if test.op[0] == "<" else "max"
            bounded = ("min", "max", "avg") if isinstance(part, Every) else (extreme,)
            if test.attribute == aggregate.attribute and aggregate.function in bounded:
                yield test.op, test.value


def _across_sets(sets: tree.Sets, part: Node) -> Iterator[Node]:
    """Transfer a test on one side's values to the other side, which shares those values."""
    attribute = sets.left.attribute
    if not isinstance(part, Some | Every) or sets.right.attribute != attribute:
        return
    if not isinstance(part.test, tree.Listed | tree.Like) or part.test.attribute != attribute:
        return
    left, right = sets.left.side, sets.right.side
    for inner, outer in [(left, right)] if sets.op == "<@" else [(left, right), (right, left)]:
        if isinstance(part, Every) and part.side == outer:
            yield (Some if sets.op == "&&" else Every)(inner, part.test)
        elif part.side == inner and sets.op != "&&":
            yield Some(outer, part.test)


def _sums_of_both_sides(parts: tuple[Node, ...]) -> Iterator[Node]:
    caps: dict[Attribute, dict[Side, Decimal]] = {}
    for part in parts:
        if isinstance(part, Limit) and (attribute := summed_attribute(part)) and attribute.fixed:
            caps.setdefault(attribute, {})[part.aggregate.side] = part.value
    for attribute, cap in caps.items():
        if "lhs" in cap and "rhs" in cap:
            total = cap["lhs"] + cap["rhs"]
            if Fraction(total) == Fraction(cap["lhs"]) + Fraction(cap["rhs"]):  # not rounded
                yield Limit(Aggregate("sum", "s", attribute), "<=", total)
