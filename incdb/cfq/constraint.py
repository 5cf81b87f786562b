"""Parses and checks the text of a constraint."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from incdb.cfq import tree
from incdb.cfq.attributes import Attribute
from incdb.cfq.checker import Checker, operands
from incdb.cfq.compile import Compiler, Condition
from incdb.cfq.facts import Facts
from incdb.cfq.grammar import parse_syntax
from incdb.cfq.implied import implied, implied_across_sides, summed_attribute
from incdb.cfq.spans import SpanError, node_span
from incdb.cfq.terms import ListedValues, Resolver
from incdb.cfq.tree import Node
from incdb.errors import ConstraintError

MAX_LENGTH = 100_000

_IS_NEXT = Attribute("incdb_is_next", "BOOLEAN")
IS_NEXT = _IS_NEXT.column
_NEXT_ITEMS_ON_RIGHT = [
    quantifier(side, tree.compared(_IS_NEXT, "=", side == "rhs"))
    for side in tree.SIDES[1:]
    for quantifier in (tree.Every, tree.Some)
]


@dataclass(frozen=True)
class Constraint:
    """A checked constraint.

    A *fact* is a value that is computed once per item, such as its price or whether it is a soda.
    `facts` maps each fact's name to its SQL over the catalog, and `values` has that SQL's
    parameters. All other SQL, such as `condition`, reads only facts.
    """

    attributes: tuple[str, ...]
    read_from: dict[str, set[str]] = field(repr=False)
    """The variables (s, lhs or rhs) that each attribute is read from."""
    facts: dict[str, str]
    values: dict[str, object] = field(repr=False)
    condition: Condition | None
    summed: tuple[str, ...]
    """The facts whose sum is limited. `push_down` needs to know if they can be negative."""
    mentions: tuple[ListedValues, ...] = field(repr=False)
    rules: bool
    """Whether a row has two sides, `lhs` and `rhs`, neither of which is empty."""
    conjuncts: tuple[tuple[str, Node], ...] = field(repr=False)
    """The text and the tree of each part of the top-level `and`."""
    root: Node = field(repr=False)
    """The whole tree, with the conditions that each side of a rule implies for the other."""
    names: Facts = field(repr=False, compare=False)
    """Gives the name of the fact for each test or attribute."""


def is_item_filter(constraint: Constraint) -> bool:
    """Whether the constraint only restricts which items a set may contain."""
    parts = tree.conjuncts(constraint.root) if constraint.root != tree.TRUE else ()
    return all(isinstance(part, tree.Every) for part in parts)


def parse(
    where: str | None,
    params: Mapping[str, object] | None,
    *,
    rules: bool,
    item_type: str,
    side_types: Mapping[str, str] | None = None,
    attributes: Mapping[str, str],
    pairs: bool = False,
    separate_sides: bool = False,
    repeats: bool = False,
    optional_lhs: bool = False,
) -> Constraint:
    """Check a constraint. `attributes` maps item_info's columns to their DuckDB types.

    `side_types` has the type of `lhs` or `rhs`, if that side's items are not of `item_type`.
    `pairs` says that each side is one item, so that `rhs.price <= lhs.price` has a meaning.
    With `separate_sides`, an item has one id for each side, and the column `IS_NEXT` says which.
    With `repeats`, a row may have an item more than once, as it may with `separate_sides`.
    With `optional_lhs`, that side may be empty unless the constraint mentions it. The result's
    `rules` is then false, so that the push-down does not assume two sides.
    """
    _check_arguments(where, params)
    repeats |= separate_sides
    resolver = Resolver(params or {}, rules, item_type, attributes, pairs, repeats, side_types)
    conjuncts = _conjuncts(where, resolver) if where and where.strip() else ()
    written = tree.all_of(
        [*(node for _, node in conjuncts), *(_NEXT_ITEMS_ON_RIGHT if separate_sides else ())]
    )
    whole = tree.simplify(written)
    root = tree.all_of([whole, *implied_across_sides(written)])
    facts = Facts()
    condition = Compiler(facts).condition(whole)
    summed = _name_pushed_facts(tree.And((root, *(node for _, node in conjuncts))), facts)
    return Constraint(
        attributes=tuple(resolver.used),
        read_from=resolver.used,
        facts=dict(facts.expressions),
        values=facts.values,
        condition=condition,
        summed=summed,
        mentions=resolver.mentions,
        rules="lhs" in resolver.sides if optional_lhs else rules,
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


def _conjuncts(where: str, resolver: Resolver) -> tuple[tuple[str, Node], ...]:
    checker = Checker(resolver)
    try:
        return tuple(
            (where[slice(*node_span(part))], tree.simplify(checker.condition(part)))
            for part in operands(parse_syntax(where), exp.And)
        )
    except SpanError as error:
        raise error.with_excerpt(where) from None


def _name_pushed_facts(node: Node, facts: Facts) -> tuple[str, ...]:
    """Define every fact that a push-down could use, and return those that are summed."""
    summed: dict[str, None] = {}
    for leaf in tree.leaves(node):
        for nonnegative in (False, True):
            Compiler(facts).condition(tree.all_of(implied(leaf, nonnegative)))
        if attribute := summed_attribute(leaf):
            summed[facts.name(attribute)] = None
    return tuple(summed)
