"""Combines a constraint's implied conditions into requirements on `S`, `lhs` and `rhs`."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from incdb.cfq import describe, tree
from incdb.cfq.attributes import Attribute
from incdb.cfq.compile import COUNTS
from incdb.cfq.implied import implied, size, summed_attribute
from incdb.cfq.satisfiable import satisfiable
from incdb.cfq.tree import SIDES, TRUE, Node, Side


@dataclass(frozen=True)
class Requirements:
    """Necessary conditions on one set.

    Every item must pass `keep`, and each test in `required` must be passed by some item. `prune` is
    an anti-monotone condition on the set, and always refers to it as side "s".
    """

    keep: Node = TRUE
    required: tuple[Node, ...] = ()
    min_size: int = 1
    max_size: float = math.inf
    prune: Node = TRUE

    @property
    def anti_monotone(self) -> Node:
        keep = [] if self.keep == TRUE else [tree.Every("s", self.keep)]
        cap = [] if self.max_size == math.inf else [size("s", "<=", int(self.max_size))]
        return tree.all_of([*keep, *cap, self.prune])


BySide = dict[Side, Requirements]


def requirements_of(node: Node, rules: bool, nonnegative: Collection[Attribute]) -> BySide:
    if isinstance(node, tree.Or):
        options = [
            with_union(requirements_of(part, rules, nonnegative), rules) for part in node.parts
        ]
        possible = [needs for needs in options if not contradiction(needs, rules)]
        return {side: _disjunction_of([needs[side] for needs in possible]) for side in SIDES}
    if isinstance(node, tree.And):
        parts = [requirements_of(part, rules, nonnegative) for part in node.parts]
        return {side: _conjunction_of(needs[side] for needs in parts) for side in SIDES}
    found = [_requirement(part) for part in implied(node, summed_attribute(node) in nonnegative)]
    return {side: _conjunction_of(need for owner, need in found if owner == side) for side in SIDES}


def _requirement(node: Node) -> tuple[Side, Requirements]:
    match node:
        case tree.Every(side, test):
            return side, Requirements(keep=test)
        case tree.Some(side, test):
            return side, Requirements(required=(test,))
        case tree.Limit(aggregate) if aggregate.is_size:
            op, count = COUNTS.exact_comparison(node.op, node.value)
            if op[0] == "<":
                return aggregate.side, Requirements(max_size=count - (op == "<"))
            return aggregate.side, Requirements(min_size=count + (op == ">"))
        case tree.Limit(aggregate):
            return aggregate.side, Requirements(
                prune=replace(node, aggregate=replace(aggregate, side="s"))
            )
        case tree.Pair(left, op, right):
            pair = tree.Pair(replace(left, side="s"), op, replace(right, side="s"))
            return left.side, Requirements(prune=pair)
    assert isinstance(node, tree.Covers)
    return node.side, Requirements(prune=replace(node, side="s"))


def _conjunction_of(given: Iterable[Requirements]) -> Requirements:
    needs = [Requirements(), *given]
    return Requirements(
        keep=tree.all_of(need.keep for need in needs),
        required=tuple(dict.fromkeys(test for need in needs for test in need.required)),
        min_size=max(need.min_size for need in needs),
        max_size=min(need.max_size for need in needs),
        prune=tree.all_of(need.prune for need in needs),
    )


def _disjunction_of(needs: list[Requirements]) -> Requirements:
    if not needs:
        return Requirements(required=(tree.FALSE,))
    if len(needs) == 1:
        return needs[0]
    shared = [test for test in needs[0].required if all(test in need.required for need in needs)]
    own = [next((test for test in need.required if test not in shared), TRUE) for need in needs]
    combined = Requirements(
        keep=tree.any_of(need.keep for need in needs),
        required=tuple(test for test in (*shared, tree.any_of(own)) if test != TRUE),
        min_size=min(need.min_size for need in needs),
        max_size=max(need.max_size for need in needs),
    )
    options = [need.anti_monotone for need in needs]
    if combined.anti_monotone in options:
        return combined
    return replace(combined, prune=tree.any_of(options))


def with_union(needs: BySide, rules: bool) -> BySide:
    """Add what a rule's sides imply for their union."""
    if not rules:
        return needs
    lhs, rhs = needs["lhs"], needs["rhs"]
    union = Requirements(
        keep=tree.any_of([lhs.keep, rhs.keep]),
        required=lhs.required + rhs.required,
        min_size=lhs.min_size + rhs.min_size,
        max_size=lhs.max_size + rhs.max_size,
    )
    return {**needs, "s": _conjunction_of([needs["s"], union])}


def with_sides(needs: BySide) -> BySide:
    """Add what the union implies for each of a rule's sides."""
    union, lhs, rhs = needs["s"], needs["lhs"], needs["rhs"]

    def given(other: Requirements) -> Requirements:
        return Requirements(keep=union.keep, max_size=max(0, union.max_size - other.min_size))

    return {
        "s": union,
        "lhs": _conjunction_of([lhs, given(rhs)]),
        "rhs": _conjunction_of([rhs, given(lhs)]),
    }


def contradiction(needs: BySide, rules: bool) -> str | None:
    """The reason why no set can meet the requirements, or None if none is found."""
    for side in ("lhs", "rhs", "s") if rules else ("s",):
        need, name = needs[side], describe.SET_NAMES[side]
        if need.min_size > need.max_size:
            least, most = describe.items(need.min_size), max(0, int(need.max_size))
            return f"{name} needs at least {least}, but may have at most {most}"
        keep = tree.all_of([need.keep, needs["s"].keep])
        if not satisfiable(keep):
            return f"every item of {name} must be one whose {describe.item(keep)}, and none can be"
        for test in need.required:
            if test == tree.FALSE:
                return "the constraint can never be true"
            if not satisfiable(both := tree.all_of([test, keep])):
                return f"{name} needs an item whose {describe.item(both)}, and there can be none"
    return None
