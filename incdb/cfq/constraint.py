"""A parsed constraint."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from incdb.cfq import tree
from incdb.cfq.attributes import Attribute
from incdb.cfq.compile import Compiler, Condition
from incdb.cfq.facts import Facts
from incdb.cfq.grammar import place, read
from incdb.cfq.implied import carried_over, implied, summed_attribute
from incdb.cfq.parser import Checker, joined
from incdb.cfq.places import Mistake
from incdb.cfq.terms import Mention, Scope
from incdb.cfq.tree import Node
from incdb.errors import ConstraintError

MAX_LENGTH = 100_000

_IS_NEXT = Attribute("incdb_is_next", "BOOLEAN")
IS_NEXT = _IS_NEXT.column
_SIDES_APART = [
    quantifier(side, tree.compared(_IS_NEXT, "=", side == "rhs"))
    for side in tree.SIDES[1:]
    for quantifier in (tree.Every, tree.Some)
]


@dataclass(frozen=True)
class Constraint:
    """`facts` are expressions over a row of the catalog. All other SQL reads only the facts."""

    attributes: tuple[str, ...]
    facts: dict[str, str]
    values: dict[str, object] = field(repr=False)
    condition: Condition | None
    summed: tuple[str, ...]  # the facts whose sign matters to `push_down`
    mentions: tuple[Mention, ...] = field(repr=False)
    rules: bool
    conjuncts: tuple[tuple[str, Node], ...] = field(repr=False)  # each with its text
    root: Node = field(repr=False)  # the whole, with what one side implies for the other
    names: Facts = field(repr=False, compare=False)


def is_item_filter(constraint: Constraint) -> bool:
    """Whether it only says which items a set may have."""
    parts = tree.conjuncts(constraint.root) if constraint.root != tree.TRUE else ()
    return all(isinstance(part, tree.Every) for part in parts)


def parse(
    where: str | None,
    params: Mapping[str, object] | None,
    *,
    rules: bool,
    item_type: str,
    attributes: Mapping[str, str],
    pairs: bool = False,
    of_sequels: bool = False,
) -> Constraint:
    """Check a constraint. `attributes` maps item_info's columns to their DuckDB types.

    `pairs` says that each side is one item, so that `rhs.price <= lhs.price` has a meaning.
    In rules `of_sequels` each item is there twice, and the column `IS_NEXT` says on which side.
    """
    _check_arguments(where, params)
    scope = Scope(params or {}, rules, item_type, attributes, pairs, of_sequels)
    conjuncts = _conjuncts(where, scope) if where and where.strip() else ()
    written = tree.all_of([*(node for _, node in conjuncts), *(_SIDES_APART if of_sequels else ())])
    whole = tree.simplify(written)
    root = tree.all_of([whole, *carried_over(written)])
    facts = Facts()
    condition = Compiler(facts).condition(whole)
    summed = _name_pushed_facts(tree.And((root, *(node for _, node in conjuncts))), facts)
    return Constraint(
        attributes=tuple(scope.used),
        facts=dict(facts.expressions),
        values=facts.values,
        condition=condition,
        summed=summed,
        mentions=scope.mentions,
        rules=rules,
        conjuncts=conjuncts,
        root=root,
        names=facts,
    )


def _check_arguments(where: object, params: object) -> None:
    if not isinstance(where, str | None):
        raise ConstraintError(f'where must be text, such as "count(S) <= 3", not {where!r:.60}.')
    if where and len(where) > MAX_LENGTH:
        raise ConstraintError(
            f"A constraint holds at most {MAX_LENGTH:,} characters, and this has {len(where):,}. "
            "Pass a long list in params, as in S <@ $codes."
        )
    named = isinstance(params, Mapping) and all(isinstance(name, str) for name in params)
    if params is not None and not named:
        raise ConstraintError("params must map names to values, such as {'limit': 50}.")


def _conjuncts(where: str, scope: Scope) -> tuple[tuple[str, Node], ...]:
    checker = Checker(scope)
    try:
        return tuple(
            (where[slice(*place(part))], tree.simplify(checker.condition(part)))
            for part in joined(read(where), exp.And)
        )
    except Mistake as mistake:
        raise mistake.shown_in(where) from None


def _name_pushed_facts(node: Node, facts: Facts) -> tuple[str, ...]:
    """Name all that a push-down may use, whatever the data. Returns the summed facts."""
    summed: dict[str, None] = {}
    for leaf in tree.leaves(node):
        for nonnegative in (False, True):
            Compiler(facts).condition(tree.all_of(implied(leaf, nonnegative)))
        if attribute := summed_attribute(leaf):
            summed[facts.name(attribute)] = None
    return tuple(summed)
