"""The operands of a condition: variables, attributes, aggregates, values and lists."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from sqlglot import exp

from incdb.cfq.attributes import Attribute, convert
from incdb.cfq.params import plain
from incdb.cfq.spans import SpanError, node_span, suggest
from incdb.cfq.tree import Aggregate, Ref, Side
from incdb.messages import Message

MAX_LIST = 1_000_000
MAX_DIGITS = 400

_VARIABLES: dict[str, Side] = {
    **{"s": "s", "x": "s"},
    **{"lhs": "lhs", "s1": "lhs", "sa": "lhs", "s_1": "lhs", "s_a": "lhs"},
    **{"rhs": "rhs", "s2": "rhs", "sc": "rhs", "s_2": "rhs", "s_c": "rhs"},
}


@dataclass(frozen=True)
class ListedValues:
    """Values that the constraint looks for in a column. Those that no item has get a warning."""

    column: str
    label: str
    values: tuple[Any, ...]


@dataclass(frozen=True)
class Constant:
    """A value or a list of values, not yet converted to an attribute's type."""

    value: Any
    node: exp.Expr

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)


Term = Ref | Aggregate | Constant


class Resolver:
    """Resolves a constraint's variables, attributes and parameters, and records those used."""

    def __init__(
        self,
        params: Mapping[str, object],
        rules: bool,
        item_type: str,
        attributes: Mapping[str, str],
        pairs: bool = False,
        repeats: bool = False,
        side_types: Mapping[str, str] | None = None,
    ) -> None:
        self._pairs = pairs
        self._params = params
        self._rules = rules
        self._item = Attribute(None, item_type, repeats)
        self._own_items = {
            side: Attribute(None, kind, repeats, side) for side, kind in (side_types or {}).items()
        }
        self._attributes = attributes
        self.used: dict[str, set[str]] = {}
        """The attributes that are used, each with the variables that it is read from."""
        self.sides: set[Side] = set()
        self._mentioned: dict[Ref, dict[Any, None]] = {}

    @property
    def mentions(self) -> tuple[ListedValues, ...]:
        return tuple(
            ListedValues(ref.attribute.column, str(ref), tuple(values))
            for ref, values in self._mentioned.items()
            if values
        )

    def term(self, node: exp.Expr) -> Term:
        match node:
            case exp.Paren():
                return self.term(node.this)
            case exp.Column():
                return self._ref(node)
            case exp.Anonymous() if node.name.lower() not in ("any", "all"):
                return self._aggregate(node)
            case exp.Array() | exp.Tuple():
                return self.listing(node)
            case exp.Placeholder():
                return Constant(self._parameter(node), node)
        return Constant(_checked(_literal(node), node), node)

    def as_value(self, term: Term) -> Term:
        """If each side is one item, treat its attribute as a single value, by way of `min`."""
        if self._pairs and isinstance(term, Ref) and term.side != "s":
            return Aggregate("min", term.side, term.attribute)
        return term

    def listing(self, node: exp.Expr) -> Constant:
        """The values between a node's brackets."""
        values = []
        for element in node.expressions:
            term = self.term(element)
            if not isinstance(term, Constant) or term.is_list:
                raise SpanError(
                    "A list holds only plain values. A list parameter needs no brackets.", element
                )
            values.append(term.value)
        return Constant(values, node)

    def listed_values(self, ref: Ref, constant: Constant) -> frozenset[Any]:
        """Convert the values that an attribute is to equal, and record them in `mentions`."""
        given = constant.value if constant.is_list else [constant.value]
        values = _converted(given, str(ref), ref.attribute, constant.node)
        self._mentioned.setdefault(ref, {}).update(dict.fromkeys(values))
        return frozenset(values)

    def _ref(self, node: exp.Column) -> Ref:
        if node.db:
            raise SpanError('Write an attribute as S.price or S."unit price".', node)
        side = self._side(node)
        item = self._own_items.get(side, self._item)
        return Ref(side, self._attribute(node) if node.table else item)

    def _side(self, node: exp.Column) -> Side:
        name = node.table or node.name
        start, end = node_span(node)
        span = (start, start + len(name)) if node.table else (start, end)
        side = _VARIABLES.get(name.lower())
        if side is None:
            hint = suggest(name, ["S", "lhs", "rhs"] if self._rules else ["S"])
            if not node.table and _find_name(name, self._attributes):
                hint = f"Did you mean S.{name}?"
            elif not node.table:
                hint += f" Text goes in single quotes: '{name}'."
            raise SpanError(f"There is no variable {name}. {hint}", span)
        if side != "s" and not self._rules:
            raise SpanError(f"{name} is a side of a rule. Use S for an itemset.", span)
        self.sides.add(side)
        return side

    def _attribute(self, node: exp.Column) -> Attribute:
        name = _find_name(node.name, self._attributes)
        if name is None:
            hint: str = Message("Pass {item_info} to give the items attributes.")
            if self._attributes:
                hint = suggest(node.name, self._attributes)
            start, end = node_span(node)
            span = (start + len(node.table) + 1, end)
            raise SpanError(f"There is no attribute {node.name}. " + hint, span)
        self.used.setdefault(name, set()).add(node.table.lower())
        return Attribute(name, self._attributes[name])

    def _aggregate(self, node: exp.Anonymous) -> Aggregate:
        function, arguments = node.name.lower(), node.expressions
        distinct = function == "count" and [type(a) for a in arguments] == [exp.Distinct]
        if distinct:
            arguments = arguments[0].expressions
        if [type(argument) for argument in arguments] != [exp.Column]:
            example = "count(S)" if function == "count" else f"{function}(S.price)"
            raise SpanError(f"{function} takes one attribute or set, as in {example}.", node)
        ref = self._ref(arguments[0])
        if function == "count" and not distinct and ref.attribute.name is not None:
            items = Ref(ref.side, self._item)
            raise SpanError(
                f"Write count({items}) for the items, or count(distinct {ref}) for their values.",
                node,
            )
        if function in ("sum", "avg") and ref.attribute.description != "numbers":
            description = ref.attribute.description or ref.attribute.type
            raise SpanError(f"{function} needs numbers, but {ref} holds {description}.", node)
        return Aggregate(function, ref.side, ref.attribute)

    def _parameter(self, node: exp.Placeholder) -> Any:
        name = _find_name(node.name, self._params)
        if name is None:
            hint = "Give its value in params."
            if self._params:
                hint = suggest(f"${node.name}", (f"${known}" for known in self._params))
            raise SpanError(f"There is no parameter ${node.name}. {hint}", node)
        value = plain(self._params[name])
        if not isinstance(value, list | tuple | set | frozenset):
            return _checked(value, node)
        if len(value) > MAX_LIST:
            raise SpanError(
                f"A list holds at most {MAX_LIST:,} values. "
                + Message("Make it a column of {item_info}."),
                node,
            )
        ordered = value if isinstance(value, list | tuple) else sorted(value, key=repr)
        return [_checked(plain(element), node) for element in ordered]


def value_for(term: Ref | Aggregate, constant: Constant) -> Any:
    """The single value that an attribute or aggregate is compared with."""
    if constant.is_list:
        raise SpanError("One value is expected here, not a list.", constant.node)
    return _converted([constant.value], label(term), typed(term), constant.node)[0]


def typed(term: Ref | Aggregate) -> Attribute:
    """An attribute of the term's type."""
    return term.attribute if isinstance(term, Ref) else Attribute(None, term.type)


def label(term: Ref | Aggregate) -> str:
    if isinstance(term, Ref):
        return str(term)
    distinct = "distinct " if term.function == "count" and not term.is_size else ""
    return f"{term.function}({distinct}{Ref(term.side, term.attribute)})"


def _converted(values: list[Any], name: str, attribute: Attribute, node: exp.Expr) -> list[Any]:
    if attribute.description is None:
        raise SpanError(
            f"{name} is of type {attribute.type}, which cannot be compared with a value. "
            "Cast it in the source.",
            node,
        )
    sql_type, converted = attribute.type, []
    for value in values:
        try:
            converted.append(convert(value, sql_type))
        except ValueError:
            shown = (repr(value) if isinstance(value, str) else str(value))[:60]
            hint = {
                "VARCHAR": f"Write text in quotes: '{shown}'.",
                "DATE": "Write a date as '2024-05-31'.",
                "TIMESTAMP": "Write a timestamp as '2024-05-31 18:00'.",
            }.get(sql_type, "Give a value of that kind.")
            message = (
                f"{name} holds {attribute.description}, so it cannot be compared with {shown}."
            )
            raise SpanError(f"{message} {hint}", node) from None
    return converted


def _find_name(name: str, known: Mapping[str, object]) -> str | None:
    if name in known:
        return name
    return next((real for real in known if real.casefold() == name.casefold()), None)


def _literal(node: exp.Expr) -> object:
    match node:
        case exp.Null():
            return None
        case exp.Boolean():
            return node.this
        case exp.Literal() if node.is_string:
            return node.this
        case exp.Literal():
            try:
                return Decimal(node.this)
            except InvalidOperation:
                raise SpanError("This is not a number.", node) from None
        case exp.Neg() if isinstance(number := _literal(node.this), Decimal):
            return number.copy_negate()
        case exp.Add() | exp.Neg():
            raise SpanError(Message("A constraint has no arithmetic. Do it in {item_info}."), node)
    raise SpanError("A value, an attribute or an aggregate is expected here.", node)


def _checked(value: object, node: exp.Expr) -> object:
    """Validate a value. A number becomes a `Decimal` with the digits that the user wrote."""
    if value is None:
        raise SpanError("Nothing compares with NULL. Test for it with `is null`.", node)
    if isinstance(value, str):
        if not value.isascii() and any("\ud800" <= char <= "\udfff" for char in value):
            raise SpanError("This text is not valid Unicode.", node)
    elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        number = Decimal(str(value) if isinstance(value, float) else value)
        _, digits, exponent = number.as_tuple()
        if not isinstance(exponent, int) or max(len(digits), abs(exponent)) > MAX_DIGITS:
            raise SpanError(f"A number must be finite, with at most {MAX_DIGITS} digits.", node)
        return number
    return value
