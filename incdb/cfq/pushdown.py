"""The conditions that a miner may apply while it searches, and their description for `explain`."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from incdb.cfq import describe, tree
from incdb.cfq.attributes import Attribute
from incdb.cfq.compile import Compiler, Condition
from incdb.cfq.constraint import Constraint
from incdb.cfq.facts import Facts
from incdb.cfq.implied import summed_attribute
from incdb.cfq.nodes import sql
from incdb.cfq.requirements import (
    BySide,
    Requirements,
    contradiction,
    requirements_of,
    with_sides,
    with_union,
)
from incdb.cfq.tree import SIDES, TRUE, Node


@dataclass(frozen=True)
class Bounds:
    """Necessary conditions on a set, in SQL. Applying them never loses a row of the answer."""

    keep: str | None
    """A test of an item's facts that every item must pass."""
    required: tuple[str, ...]
    """Tests of an item's facts, each of which some item must pass."""
    max_size: int | None
    min_size: int
    prune: Condition | None
    """An anti-monotone condition. It refers to the set as side "s", even for `lhs` or `rhs`."""
    prune_facts: tuple[str, ...]
    """The names of the facts that `prune` reads."""


@dataclass(frozen=True)
class Step:
    """What `explain` shows for one part of the constraint's top-level `and`."""

    text: str
    meaning: str
    kind: str
    """Its class, such as "succinct" or "anti-monotone"."""
    applied: str
    """Where the search applies it, in words."""
    leaves: str | None
    """A test of an item's facts that selects the items that this part keeps or requires."""


@dataclass(frozen=True)
class Pushdown:
    s: Bounds
    lhs: Bounds
    rhs: Bounds
    impossible: str | None
    """If the constraint contradicts itself, the reason."""
    steps: tuple[Step, ...]


def push_down(constraint: Constraint, nonnegative: Collection[str]) -> Pushdown:
    """`nonnegative` names those of `constraint.summed` that have no negative value."""
    facts, rules = constraint.names, constraint.rules
    summed = filter(None, map(summed_attribute, tree.leaves(constraint.root)))
    nonnegative_sums = {attribute for attribute in summed if facts.name(attribute) in nonnegative}
    needs = with_union(requirements_of(constraint.root, rules, nonnegative_sums), rules)
    impossible = contradiction(needs, rules)
    if rules:
        needs = with_sides(needs)
    s, lhs, rhs = (_bounds(needs[side], facts) for side in SIDES)
    steps = tuple(
        _step(text, node, constraint, nonnegative_sums) for text, node in constraint.conjuncts
    )
    return Pushdown(s, lhs, rhs, impossible, steps)


def _bounds(need: Requirements, facts: Facts) -> Bounds:
    compiler = Compiler(facts)
    prune = compiler.condition(need.prune)
    return Bounds(
        keep=None if need.keep == TRUE else sql(facts.test(need.keep)),
        required=tuple(sql(facts.test(test)) for test in need.required),
        max_size=None if need.max_size == math.inf else max(0, int(need.max_size)),
        min_size=need.min_size,
        prune=prune,
        prune_facts=tuple(compiler.facts_read),
    )


def _step(text: str, node: Node, constraint: Constraint, nonnegative_sums: set[Attribute]) -> Step:
    needs = requirements_of(node, constraint.rules, nonnegative_sums)
    early = "; ".join(_early_uses(needs, constraint.rules))
    tests = [test for need in needs.values() for test in need.required]
    tests = tests or [need.keep for need in needs.values() if need.keep != TRUE]
    return Step(
        text=text,
        meaning=describe.meaning(node),
        kind=_kind(node, nonnegative_sums),
        applied=early or "checked on the finished rows",
        leaves=sql(constraint.names.test(tree.any_of(tests))) if tests else None,
    )


def _kind(node: Node, nonnegative_sums: set[Attribute]) -> str:
    if isinstance(node, tree.Or):
        return "or"
    parts = tree.conjuncts(node)
    for part in parts:
        if isinstance(part, tree.Pair | tree.Sets) and part.left.side != part.right.side:
            return "between sides"
    classes = {
        "succinct": all(map(_is_succinct, parts)),
        "anti-monotone": all(_is_anti_monotone(part, nonnegative_sums) for part in parts),
    }
    return ", ".join(name for name, applies in classes.items() if applies) or "neither"


def _is_succinct(node: Node) -> bool:
    covers = isinstance(node, tree.Covers) and not node.negated
    return covers or isinstance(node, tree.Some | tree.Every)


def _is_anti_monotone(node: Node, nonnegative_sums: set[Attribute]) -> bool:
    if not isinstance(node, tree.Limit):
        return isinstance(node, tree.Every) or (isinstance(node, tree.Covers) and node.negated)
    if node.aggregate.function == "count":
        return node.op[0] == "<" or (node.op, node.value) == ("=", 1)
    return node.op[0] == "<" and summed_attribute(node) in nonnegative_sums


def _early_uses(needs: BySide, rules: bool) -> Iterator[str]:
    for side, need in needs.items():
        name, whole = describe.SET_NAMES[side], side == "s"
        if need.keep != TRUE:
            when = "before anything is counted" if whole else f"for {name}"
            yield f"an item filter {when}"
        if need.required:
            what = "baskets and candidates" if whole else f"candidates for {name}"
            yield f"only {what} with the required items"
        if need.prune != TRUE or need.max_size != math.inf:
            yield "candidate pruning at each level" if whole else f"pruning of {name} as it grows"
        if need.min_size > (2 if rules and whole else 1):
            yield f"{name} starts at {describe.items(need.min_size)}"
