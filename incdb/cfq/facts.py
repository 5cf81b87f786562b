"""Compiles conditions on one item to *facts*: named SQL expressions over the catalog."""

import json
from typing import Any

from sqlglot import exp

from incdb.cfq import tree
from incdb.cfq.attributes import Attribute, FixedPoint
from incdb.cfq.nodes import call, cast, column, compare, join, negate_if, sql
from incdb.cfq.tree import Node

_SHORT_LIST = 8


class Facts:
    """Gives each distinct fact and parameter a name. Parameters are bound as text and cast."""

    def __init__(self) -> None:
        self.expressions: dict[str, str] = {}
        self._names: dict[Node | Attribute, str] = {}
        self._parameters: dict[str, str] = {}

    @property
    def values(self) -> dict[str, object]:
        return {name: text for text, name in self._parameters.items()}

    def name(self, subject: Node | Attribute) -> str:
        """The name of the fact for an attribute's value, or for the result of one item test."""
        if subject not in self._names:
            name = self._names[subject] = f"f{len(self._names) + 1}"
            if isinstance(subject, Attribute):
                self.expressions[name] = sql(_read(subject))
            else:
                self.expressions[name] = sql(call("coalesce", self._test(subject), exp.false()))
        return self._names[subject]

    def test(self, node: Node) -> exp.Expr:
        """A condition on one row of facts. It is never NULL."""
        if isinstance(node, tree.And | tree.Or):
            connector = exp.And if isinstance(node, tree.And) else exp.Or
            return join(connector, map(self.test, node.parts))
        return column(self.name(node))

    def bind(self, text: str, sql_type: str) -> exp.Expr:
        name = self._parameters.setdefault(text, f"w_{len(self._parameters) + 1}")
        return cast(exp.Placeholder(this=name), sql_type)

    def against(self, left: exp.Expr, op: str, value: Any, sql_type: str) -> exp.Expr:
        """An exact comparison of an expression of that type with a value."""
        if fixed := FixedPoint.of(sql_type):
            op, units = fixed.exact_comparison(op, value)
            return compare(left, op, self.bind(fixed.text(units), sql_type))
        return compare(left, op, self.bind(_text(value), sql_type))

    def _test(self, node: Node) -> exp.Expr:
        match node:
            case tree.Compared(attribute, op, Attribute() as other):
                return compare(_read(attribute), op, _read(other))
            case tree.Compared(attribute, op, value):
                return self.against(_read(attribute), op, value, attribute.type)
            case tree.Listed():
                return negate_if(node.negated, self._listed(node))
            case tree.Like():
                return negate_if(node.negated, self._like(node))
        assert isinstance(node, tree.Known)
        missing = exp.Is(this=column(node.attribute.column), expression=exp.Null())
        return negate_if(not node.negated, missing)

    def _listed(self, node: tree.Listed) -> exp.Expr:
        value, sql_type = _read(node.attribute), node.attribute.type
        if not node.values:
            return exp.false()
        if fixed := node.attribute.fixed:
            held = (units for units in map(fixed.units, node.values) if units is not None)
            texts = sorted(map(fixed.text, held))
        else:
            texts = sorted(map(_text, node.values))
        if not texts:
            return self.against(value, "=", min(node.values), sql_type)
        if len(texts) <= _SHORT_LIST:
            return exp.In(this=value, expressions=[self.bind(text, sql_type) for text in texts])
        listed = cast(self.bind(json.dumps(texts), "JSON"), "VARCHAR[]")
        rows = exp.Select(expressions=[cast(call("unnest", listed), sql_type)])
        return exp.In(this=value, query=exp.Subquery(this=rows))

    def _like(self, node: tree.Like) -> exp.Expr:
        kind = exp.ILike if node.ignore_case else exp.Like
        like = kind(this=_read(node.attribute), expression=self.bind(node.pattern, "VARCHAR"))
        if node.escape is None:
            return like
        return exp.Escape(this=like, expression=self.bind(node.escape, "VARCHAR"))


def _read(attribute: Attribute) -> exp.Expr:
    value = column(attribute.column)
    if attribute.stored_type == "FLOAT":
        value = cast(value, "VARCHAR")  # so that 0.1 widens to the DOUBLE 0.1
    return value if attribute.type == attribute.stored_type else cast(value, attribute.type)


def _text(value: object) -> str:
    return "".join(f"\\x{byte:02X}" for byte in value) if isinstance(value, bytes) else str(value)
