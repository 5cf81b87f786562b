"""Checks a syntax tree and converts it to a `tree.Node`. Unknown kinds of node are refused."""

from collections.abc import Iterator
from decimal import Decimal

from sqlglot import exp

from incdb.cfq import tree
from incdb.cfq.attributes import FixedPoint
from incdb.cfq.spans import SpanError, has_span
from incdb.cfq.terms import Constant, Resolver, Term, label, typed, value_for
from incdb.cfq.tree import Aggregate, Node, Ref, Side

# An exact average is compared by cross-multiplying, which must fit into 38 digits.
MAX_AVERAGE_DIGITS = 32
MAX_AVERAGE_DECIMALS = 20

_OPERATORS: dict[type, str] = {
    **{exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
}
_SET_OPERATORS = ("@>", "<@", "&&")


def operands(node: exp.Expr, connector: type[exp.Connector]) -> Iterator[exp.Expr]:
    """The operands of a chain of `and` or of `or`, from left to right, ignoring parentheses."""
    pending = [node]
    while pending:
        node = pending.pop()
        inner = node.unnest()
        if isinstance(inner, connector):
            pending += [inner.expression, inner.this]
        else:
            yield node


class Checker:
    """Checks a condition on sets or, between the brackets of `any` and `all`, on one item."""

    def __init__(self, resolver: Resolver, quantifier: str | None = None) -> None:
        self._resolver = resolver
        self._quantifier = quantifier
        self._side: Side | None = None

    def condition(self, node: exp.Expr, negated: bool = False) -> Node:
        """`negated` is a `not` after the operand: `S.a not in (1)` holds for every item."""
        match node:
            case exp.Paren():
                return self.condition(node.this)
            case exp.And():
                return tree.all_of(map(self.condition, operands(node, exp.And)))
            case exp.Or():
                return tree.any_of(map(self.condition, operands(node, exp.Or)))
            case exp.Not(this=exp.In() | exp.Between() | exp.Is()) if not has_span(node.this):
                return self.condition(node.this, negated=True)
            case exp.Not():
                return tree.negate(self.condition(node.this))
            case exp.Boolean():
                return tree.TRUE if node.this else tree.FALSE
            case exp.Anonymous() if node.name.lower() in ("any", "all"):
                return self._quantified(node)
            case exp.In():
                return self._membership(node, negated)
            case exp.Between():
                return self._between(node, negated)
            case exp.Like() | exp.ILike() | exp.Escape():
                return self._like(node)
            case exp.Is():
                return self._is_null(node, negated)
            case exp.Binary() if op := _OPERATORS.get(type(node)) or node.args.get("operator"):
                left, right = self._resolver.term(node.this), self._resolver.term(node.expression)
                return self._comparison(left, op, right, node)
            case exp.Column() if (ref := self._ref(node)).attribute.type == "BOOLEAN":
                return self._for_each_item(ref, tree.compared(ref.attribute, "=", True), node)
        raise SpanError("A condition is expected here, such as count(S) <= 3.", node)

    def _quantified(self, node: exp.Anonymous) -> Node:
        self._refuse_in_quantifier(node)
        name = node.name.lower()
        inner = Checker(self._resolver, name)
        test = inner.condition(node.expressions[0]) if len(node.expressions) == 1 else None
        if test is None or inner._side is None:
            raise SpanError(f"{name} takes one condition, as in {name}(S.price > 5).", node)
        return (tree.Some if name == "any" else tree.Every)(inner._side, test)

    def _membership(self, node: exp.In, negated: bool) -> Node:
        left, field = self._resolver.term(node.this), node.args.get("field")
        right = self._resolver.term(field) if field else self._resolver.listing(node)
        if isinstance(left, Constant) and not left.is_list and isinstance(right, Ref):
            self._refuse_in_quantifier(node)
            found = tree.Listed(right.attribute, self._resolver.listed_values(right, left))
            return _negate_if(negated, tree.Some(right.side, found))
        if isinstance(left, Ref) and isinstance(right, Constant) and right.is_list:
            listed = tree.Listed(left.attribute, self._resolver.listed_values(left, right), negated)
            return self._for_each_item(left, listed, node)
        raise SpanError(
            "Use `in` as in 'soda' in S.type, or S.type in ('soda', 'snack'). "
            "To compare two sets, use @>, <@ or &&.",
            node,
        )

    def _between(self, node: exp.Between, negated: bool) -> Node:
        term, low, high = (self._resolver.term(node.args[key]) for key in ("this", "low", "high"))
        if not isinstance(term, Ref) or any(_needs_one_value(term, "<", e) for e in (low, high)):
            ends = [self._comparison(term, *end, node) for end in ((">=", low), ("<=", high))]
            return _negate_if(negated, tree.all_of(ends))
        ends = [self._item_test(term, *end, node) for end in ((">=", low), ("<=", high))]
        return self._for_each_item(term, _negate_if(negated, tree.all_of(ends)), node)

    def _like(self, node: exp.Expr) -> Node:
        escape = None
        if isinstance(node, exp.Escape):
            escape, node = node.expression.name, node.this
        ref, pattern = self._ref(node.this), self._resolver.term(node.expression)
        if ref.attribute.type != "VARCHAR" or not isinstance(pattern, Constant):
            raise SpanError("`like` matches a text attribute against a pattern.", node)
        text = value_for(ref, pattern)
        if escape is not None and len(escape.encode(errors="replace")) != 1:
            raise SpanError("`escape` takes one ASCII character.", node)
        if escape and (len(text) - len(text.rstrip(escape))) % 2:
            raise SpanError("A pattern cannot end in its escape character.", pattern.node)
        ignore_case, negated = isinstance(node, exp.ILike), bool(node.args.get("negate"))
        return self._for_each_item(
            ref, tree.Like(ref.attribute, text, ignore_case, escape, negated), node
        )

    def _is_null(self, node: exp.Is, negated: bool) -> Node:
        if not isinstance(node.expression, exp.Null):
            raise SpanError("Only `null` or `not null` may follow `is`. Use =.", node)
        ref = self._ref(node.this)
        return self._for_each_item(ref, tree.Known(ref.attribute, negated=not negated), node)

    def _comparison(self, left: Term, op: str, right: Term, node: exp.Expr) -> Node:
        if isinstance(left, Constant):
            left, op, right = right, tree.MIRRORED.get(op, op), left
        if isinstance(left, Constant):
            raise SpanError("This compares two values. One must be about the items.", node)
        if op not in _SET_OPERATORS and _needs_one_value(left, op, right):
            left, right = self._resolver.as_value(left), self._resolver.as_value(right)
            assert not isinstance(left, Constant)
        if isinstance(left, Aggregate):
            return self._aggregates(left, op, right, node)
        two_sides = isinstance(right, Ref) and right.side != left.side
        if op in _SET_OPERATORS or two_sides or (isinstance(right, Constant) and right.is_list):
            return self._sets(left, op, right, node)
        return self._for_each_item(left, self._item_test(left, op, right, node), node)

    def _item_test(self, left: Ref, op: str, right: Term, node: exp.Expr) -> Node:
        if isinstance(right, Constant):
            if op in ("=", "!="):
                self._resolver.listed_values(left, right)
            return tree.compared(left.attribute, op, value_for(left, right))
        if isinstance(right, Aggregate) or right.side != left.side:
            raise _needs_aggregate(left, node)
        _check_comparable(left, right, node)
        return tree.Compared(left.attribute, op, right.attribute)

    def _aggregates(self, left: Aggregate, op: str, right: Term, node: exp.Expr) -> Node:
        self._refuse_in_quantifier(node)
        if op in _SET_OPERATORS:
            raise SpanError(f"{op} compares sets, but {label(left)} is one value.", node)
        if isinstance(right, Ref):
            raise _needs_aggregate(right, node)
        if isinstance(right, Aggregate):
            _check_comparable(left, right, node)
            return tree.Pair(left, op, right)
        value = value_for(left, right)
        if left.function == "avg" and (fixed := left.attribute.fixed):
            _check_average(value, fixed, right.node)
        return tree.aggregate_compared(left, op, value)

    def _sets(self, left: Ref, op: str, right: Term, node: exp.Expr) -> Node:
        self._refuse_in_quantifier(node)
        if op == "!=":
            return tree.negate(self._sets(left, "=", right, node))
        if op != "=" and op not in _SET_OPERATORS:
            raise _needs_aggregate(left, node)
        if isinstance(right, Ref):
            _check_comparable(left, right, node)
            return tree.Sets(right, "<@", left) if op == "@>" else tree.Sets(left, op, right)
        if not isinstance(right, Constant) or not right.is_list:
            raise SpanError(f"{op} needs a list, as in {left} {op} ['a', 'b'].", node)
        listed = tree.Listed(left.attribute, self._resolver.listed_values(left, right))
        within, meets = tree.Every(left.side, listed), tree.Some(left.side, listed)
        covers: Node = meets if listed.values else tree.TRUE
        if len(listed.values) > 1:
            covers = tree.Covers(left.side, left.attribute, listed.values)
        parts: dict[str, list[Node]] = {"<@": [within], "&&": [meets], "@>": [covers]}
        return tree.all_of(parts.get(op, [within, covers]))

    def _ref(self, node: exp.Expr) -> Ref:
        term = self._resolver.term(node)
        if not isinstance(term, Ref):
            raise SpanError("An attribute is expected here, such as S.type.", node)
        return term

    def _for_each_item(self, ref: Ref, test: Node, node: exp.Expr) -> Node:
        """Apply an item test. Outside `any` and `all`, it must hold for every item."""
        if self._quantifier is None:
            return tree.Every(ref.side, test)
        if self._side not in (None, ref.side):
            message = f"{self._quantifier}(...) is about one item, so it can name only one set."
            raise SpanError(message, node)
        self._side = ref.side
        return test

    def _refuse_in_quantifier(self, node: exp.Expr) -> None:
        if self._quantifier:
            raise SpanError(
                f"{self._quantifier}(...) is about one item, but this is about a whole set. "
                "Move it outside the brackets.",
                node,
            )


def _needs_one_value(left: Ref | Aggregate, op: str, right: Term) -> bool:
    """Whether the comparison needs single values, rather than one value per item."""
    if isinstance(right, Constant):
        return False
    if isinstance(left, Ref) and isinstance(right, Ref):
        return left.side != right.side and op not in ("=", "!=")
    return True


def _negate_if(negated: bool, node: Node) -> Node:
    return tree.negate(node) if negated else node


def _needs_aggregate(ref: Ref, node: exp.Expr) -> SpanError:
    message = f"{ref} has a value for each item. Compare min({ref}) or max({ref}) with one value."
    return SpanError(message, node)


def _check_comparable(left: Ref | Aggregate, right: Ref | Aggregate, node: exp.Expr) -> None:
    first, second = (typed(term).description or typed(term).type for term in (left, right))
    if first != second:
        message = f"{label(left)} holds {first} and {label(right)} holds {second}"
        raise SpanError(f"{message}, so they cannot be compared.", node)


def _check_average(value: Decimal, fixed: FixedPoint, node: exp.Expr) -> None:
    decimals = -int(value.as_tuple().exponent)
    digits = value.adjusted() + 1 + max(decimals, fixed.scale)
    if digits > MAX_AVERAGE_DIGITS or decimals > MAX_AVERAGE_DECIMALS:
        raise SpanError(
            f"An average is compared to at most {MAX_AVERAGE_DIGITS} digits, "
            f"{MAX_AVERAGE_DECIMALS} of them after the point. Use a shorter number.",
            node,
        )
