"""What a whole constraint needs of each side, and of their union."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from incdb.cfq import tree, words
from incdb.cfq.attributes import Attribute
from incdb.cfq.compile import COUNTS
from incdb.cfq.implied import implied, size, summed_attribute
from incdb.cfq.satisfiable import satisfiable
from incdb.cfq.tree import SIDES, TRUE, Node, Side


@dataclass(frozen=True)
class Need:
    """Necessary conditions on one set. `prune` is anti-monotone, and written for side "s"."""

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


Needs = dict[Side, Need]


def needs_of(node: Node, rules: bool, nonnegative: Collection[Attribute]) -> Needs:
    if isinstance(node, tree.Or):
        options = [with_union(needs_of(part, rules, nonnegative), rules) for part in node.parts]
        possible = [needs for needs in options if not obstacle(needs, rules)]
        return {side: _either([needs[side] for needs in possible]) for side in SIDES}
    if isinstance(node, tree.And):
        parts = [needs_of(part, rules, nonnegative) for part in node.parts]
        return {side: _both(needs[side] for needs in parts) for side in SIDES}
    found = [_need(part) for part in implied(node, summed_attribute(node) in nonnegative)]
    return {side: _both(need for owner, need in found if owner == side) for side in SIDES}


def _need(node: Node) -> tuple[Side, Need]:
    match node:
        case tree.Every(side, test):
            return side, Need(keep=test)
        case tree.Some(side, test):
            return side, Need(required=(test,))
        case tree.Limit(aggregate) if aggregate.is_size:
            op, count = COUNTS.snap(node.op, node.value)
            if op[0] == "<":
                return aggregate.side, Need(max_size=count - (op == "<"))
            return aggregate.side, Need(min_size=count + (op == ">"))
        case tree.Limit(aggregate):
            return aggregate.side, Need(prune=replace(node, aggregate=replace(aggregate, side="s")))
        case tree.Pair(left, op, right):
            pair = tree.Pair(replace(left, side="s"), op, replace(right, side="s"))
            return left.side, Need(prune=pair)
    assert isinstance(node, tree.Covers)
    return node.side, Need(prune=replace(node, side="s"))


def _both(given: Iterable[Need]) -> Need:
    needs = [Need(), *given]
    return Need(
        keep=tree.all_of(need.keep for need in needs),
        required=tuple(dict.fromkeys(test for need in needs for test in need.required)),
        min_size=max(need.min_size for need in needs),
        max_size=min(need.max_size for need in needs),
        prune=tree.all_of(need.prune for need in needs),
    )


def _either(needs: list[Need]) -> Need:
    if not needs:
        return Need(required=(tree.FALSE,))
    if len(needs) == 1:
        return needs[0]
    shared = [test for test in needs[0].required if all(test in need.required for need in needs)]
    own = [next((test for test in need.required if test not in shared), TRUE) for need in needs]
    loose = Need(
        keep=tree.any_of(need.keep for need in needs),
        required=tuple(test for test in (*shared, tree.any_of(own)) if test != TRUE),
        min_size=min(need.min_size for need in needs),
        max_size=max(need.max_size for need in needs),
    )
    options = [need.anti_monotone for need in needs]
    if loose.anti_monotone in options:
        return loose
    return replace(loose, prune=tree.any_of(options))


def with_union(needs: Needs, rules: bool) -> Needs:
    """Add what a rule's sides imply for their union."""
    if not rules:
        return needs
    lhs, rhs = needs["lhs"], needs["rhs"]
    union = Need(
        keep=tree.any_of([lhs.keep, rhs.keep]),
        required=lhs.required + rhs.required,
        min_size=lhs.min_size + rhs.min_size,
        max_size=lhs.max_size + rhs.max_size,
    )
    return {**needs, "s": _both([needs["s"], union])}


def with_sides(needs: Needs) -> Needs:
    """Add what the union implies for each of a rule's sides."""
    union, lhs, rhs = needs["s"], needs["lhs"], needs["rhs"]

    def beside(other: Need) -> Need:
        return Need(keep=union.keep, max_size=max(0, union.max_size - other.min_size))

    return {"s": union, "lhs": _both([lhs, beside(rhs)]), "rhs": _both([rhs, beside(lhs)])}


def obstacle(needs: Needs, rules: bool) -> str | None:
    """Why no set can meet the needs, if that shows."""
    for side in ("lhs", "rhs", "s") if rules else ("s",):
        need, name = needs[side], words.SET_NAMES[side]
        if need.min_size > need.max_size:
            least, most = words.items(need.min_size), max(0, int(need.max_size))
            return f"{name} needs at least {least}, but may have at most {most}"
        keep = tree.all_of([need.keep, needs["s"].keep])
        if not satisfiable(keep):
            return f"every item of {name} must be one whose {words.item(keep)}, and none can be"
        for test in need.required:
            if test == tree.FALSE:
                return "the constraint can never be true"
            if not satisfiable(both := tree.all_of([test, keep])):
                return f"{name} needs an item whose {words.item(both)}, and there can be none"
    return None
