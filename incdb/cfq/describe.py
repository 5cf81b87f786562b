"""Describes a constraint's tree in English, for `explain` and error messages."""

from collections.abc import Callable
from heapq import nsmallest
from typing import Any

from incdb.cfq import tree
from incdb.cfq.attributes import Attribute
from incdb.cfq.tree import Aggregate, Node, Ref, Side

SET_NAMES: dict[Side, str] = {"s": "the itemset", "lhs": "the left side", "rhs": "the right side"}

_MAX_SHOWN = 6
_WHERE: dict[Side, str] = {"s": "", "lhs": " on the left", "rhs": " on the right"}
_FUNCTIONS = {"min": "lowest", "max": "highest", "sum": "total", "avg": "average"}
_OPERATORS = {
    **{"<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"},
    **{"=": "is", "!=": "is not"},
}
_RELATIONS = {
    "<@": ("are all among", "are not all among"),
    "&&": ("overlap", "have nothing in common with"),
    "=": ("are the same as", "are not the same as"),
}


def items(count: int) -> str:
    return "1 item" if count == 1 else f"{count:,} items"


def meaning(node: Node) -> str:
    """A condition on sets, as a clause."""
    match node:
        case tree.And() | tree.Or():
            return _joined(node, meaning)
        case tree.Some(side, test):
            return f"some item{_WHERE[side]} is one whose {item(test)}"
        case tree.Every(side, test):
            return f"every item{_WHERE[side]} is one whose {item(test)}"
        case tree.Covers(side, attribute, values, negated):
            which, found = ("one", "no") if negated else ("each", "some")
            owner = f"{found} item{_WHERE[side]}"
            return f"{which} of {_list(values)} is the {_name(attribute)} of {owner}"
        case tree.Limit(aggregate, op, value):
            return f"{_aggregate(aggregate)} {_OPERATORS[op]} {_value(value)}"
        case tree.Pair(left, op, right):
            return f"{_aggregate(left)} {_OPERATORS[op]} {_aggregate(right)}"
    assert isinstance(node, tree.Sets)
    return f"{_values(node.left)} {_RELATIONS[node.op][node.negated]} {_values(node.right)}"


def item(node: Node) -> str:
    """A condition on one item, as a clause that can follow "whose"."""
    match node:
        case tree.And() | tree.Or():
            return _joined(node, item)
        case tree.Compared(attribute, op, value):
            return f"{_name(attribute)} {_OPERATORS[op]} {_value(value)}"
        case tree.Listed(attribute, values, negated):
            verbs = ("is", "is not") if len(values) == 1 else ("is one of", "is none of")
            return f"{_name(attribute)} {verbs[negated]} {_list(values)}"
        case tree.Like(attribute, pattern, ignore_case, _, negated):
            verb, case = ("is not" if negated else "is"), (" in any case" if ignore_case else "")
            return f"{_name(attribute)} {verb} like {pattern!r}{case}"
    assert isinstance(node, tree.Known)
    return f"{_name(node.attribute)} is {'unknown' if node.negated else 'known'}"


def _joined(node: tree.And | tree.Or, describe: Callable[[Node], str]) -> str:
    if not node.parts:
        return "always true" if node == tree.TRUE else "never true"
    clauses = [
        f"({describe(part)})" if isinstance(part, tree.And | tree.Or) else describe(part)
        for part in node.parts[:_MAX_SHOWN]
    ]
    if len(node.parts) > _MAX_SHOWN:
        clauses.append(f"{len(node.parts) - _MAX_SHOWN:,} more")
    return (" and " if isinstance(node, tree.And) else " or ").join(clauses)


def _name(attribute: Attribute) -> str:
    return "value" if attribute.name is None else attribute.name


def _value(value: Any) -> str:
    if isinstance(value, Attribute):
        return f"its {_name(value)}"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return repr(value) if isinstance(value, str) else str(value)


def _list(values: frozenset[Any]) -> str:
    shown = ", ".join(map(_value, nsmallest(_MAX_SHOWN, values, key=str))) or "an empty list"
    return f"{shown} and {len(values) - _MAX_SHOWN:,} more" if len(values) > _MAX_SHOWN else shown


def _values(ref: Ref) -> str:
    what = "items" if ref.attribute.name is None else f"{ref.attribute.name} values"
    return f"the {what}{_WHERE[ref.side]}"


def _aggregate(aggregate: Aggregate) -> str:
    name, where = _name(aggregate.attribute), _WHERE[aggregate.side]
    if aggregate.is_size:
        return f"the number of items{where}"
    if aggregate.function == "count":
        return f"the number of different {name} values{where}"
    return f"the {_FUNCTIONS[aggregate.function]} {name}{where}"
