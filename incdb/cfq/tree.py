"""The tree of a checked constraint, in negation normal form.

Every `not` is pushed down into a leaf. In that form, a condition is true in SQL's three-valued
logic exactly when it is true with its NULL leaves read as false. So a node only has to say when it
is true.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from incdb.cfq.attributes import Attribute

Side = Literal["s", "lhs", "rhs"]
SIDES: tuple[Side, ...] = ("s", "lhs", "rhs")
LABELS: dict[Side, str] = {"s": "S", "lhs": "lhs", "rhs": "rhs"}

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "@>": "<@", "<@": "@>"}


@dataclass(frozen=True)
class Ref:
    """An attribute of the items on one side, such as `lhs.price`."""

    side: Side
    attribute: Attribute

    def __str__(self) -> str:
        name = self.attribute.name
        return LABELS[self.side] if name is None else f"{LABELS[self.side]}.{name}"


@dataclass(frozen=True)
class Aggregate:
    """A function of one side's values. `count` is of distinct values. A NULL makes it NULL."""

    function: str
    side: Side
    attribute: Attribute

    @property
    def is_size(self) -> bool:
        return self.function == "count" and self.attribute.name is None

    @property
    def type(self) -> str:
        """The type of the values that it is compared with."""
        return "BIGINT" if self.function == "count" else self.attribute.type


@dataclass(frozen=True)
class And:
    parts: "tuple[Node, ...]"


@dataclass(frozen=True)
class Or:
    parts: "tuple[Node, ...]"


# Conditions on one item


@dataclass(frozen=True)
class Compared:
    """An attribute compared with a value, or with another attribute of the same item."""

    attribute: Attribute
    op: str
    value: Any


@dataclass(frozen=True)
class Listed:
    attribute: Attribute
    values: frozenset[Any]
    negated: bool = False


@dataclass(frozen=True)
class Like:
    attribute: Attribute
    pattern: str
    ignore_case: bool
    escape: str | None
    negated: bool = False


@dataclass(frozen=True)
class Known:
    attribute: Attribute
    negated: bool = False


# Conditions on sets of items


@dataclass(frozen=True)
class Some:
    side: Side
    test: "Node"


@dataclass(frozen=True)
class Every:
    side: Side
    test: "Node"


@dataclass(frozen=True)
class Covers:
    """Every one of the values belongs to some item, as in `S.type @> ['a', 'b']`."""

    side: Side
    attribute: Attribute
    values: frozenset[Any]
    negated: bool = False


@dataclass(frozen=True)
class Limit:
    """A sum, average or count compared with a number."""

    aggregate: Aggregate
    op: str
    value: Any


@dataclass(frozen=True)
class Pair:
    """One aggregate compared with another."""

    left: Aggregate
    op: str
    right: Aggregate


@dataclass(frozen=True)
class Sets:
    """One set of values compared with another, by `<@`, `&&` or `=`."""

    left: Ref
    op: str
    right: Ref
    negated: bool = False


Node = And | Or | Compared | Listed | Like | Known | Some | Every | Covers | Limit | Pair | Sets

TRUE = And(())
FALSE = Or(())


def conjuncts(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, And) else (node,)


def branches(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, Or) else (node,)


def all_of(nodes: Iterable[Node]) -> Node:
    parts = tuple(dict.fromkeys(part for node in nodes for part in conjuncts(node)))
    if FALSE in parts:
        return FALSE
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(nodes: Iterable[Node]) -> Node:
    parts = tuple(dict.fromkeys(part for node in nodes for part in branches(node)))
    if TRUE in parts:
        return TRUE
    return parts[0] if len(parts) == 1 else Or(parts)


def leaves(node: Node) -> Iterator[Node]:
    """The conditions that the node's `and`s and `or`s combine."""
    if isinstance(node, And | Or):
        for part in node.parts:
            yield from leaves(part)
    else:
        yield node


def negate(node: Node) -> Node:
    """The negation of a node. Where the node is NULL, so is its negation."""
    match node:
        case And():
            return any_of(map(negate, node.parts))
        case Or():
            return all_of(map(negate, node.parts))
        case Some():
            return Every(node.side, negate(node.test))
        case Every():
            return Some(node.side, negate(node.test))
        case Compared() | Limit() | Pair():
            return replace(node, op=OPPOSITE[node.op])
    return replace(node, negated=not node.negated)


def compared(attribute: Attribute, op: str, value: Any) -> Node:
    if op in ("=", "!="):
        return Listed(attribute, frozenset([value]), negated=op == "!=")
    return Compared(attribute, op, value)


def aggregate_compared(aggregate: Aggregate, op: str, value: Any) -> Node:
    """Compare an aggregate with a value. For `min` and `max`, that is a `Some` or `Every`."""
    if aggregate.function not in ("min", "max"):
        return Limit(aggregate, op, value)
    if op in ("=", "!="):
        equal = all_of(aggregate_compared(aggregate, bound, value) for bound in ("<=", ">="))
        return equal if op == "=" else negate(equal)
    quantifier = Every if (aggregate.function == "min") == (op in (">", ">=")) else Some
    return quantifier(aggregate.side, Compared(aggregate.attribute, op, value))


def simplify(node: Node) -> Node:
    """Merge similar operands: `'a' in S or 'b' in S` becomes `S && ['a', 'b']`."""
    if isinstance(node, Some | Every):
        return replace(node, test=simplify(node.test))
    if not isinstance(node, And | Or):
        return node
    either = isinstance(node, Or)
    join, quantifier = (any_of, Some) if either else (all_of, Every)
    groups: dict[object, list[Any]] = {}
    for part in node.parts:
        key: object = part
        if isinstance(part, Some | Every) and type(part) is quantifier:
            key = part.side
        elif isinstance(part, Listed) and part.negated != either:
            key = part.attribute
        groups.setdefault(key, []).append(part)
    merged = []
    for first, *rest in groups.values():
        if isinstance(first, Some | Every):
            first = replace(first, test=join(part.test for part in (first, *rest)))
        elif isinstance(first, Listed):
            first = replace(first, values=first.values.union(*(part.values for part in rest)))
        merged.append(simplify(first))
    return join(merged)
