"""Compiles a condition on sets to SQL: aggregates over each side's items, and a test of them."""

from dataclasses import dataclass, replace
from fractions import Fraction

from sqlglot import exp

from incdb.cfq import tree
from incdb.cfq.attributes import Attribute, FixedPoint
from incdb.cfq.facts import Facts
from incdb.cfq.nodes import call, cast, column, compare, join, negate_if, number, sql
from incdb.cfq.tree import Aggregate, Node, Ref, Side

COUNTS = FixedPoint(0, 2**31 - 1)
_BIG_INTEGER = "DECIMAL(38,0)"


@dataclass(frozen=True)
class Condition:
    """A condition on sets in SQL.

    `aggregates` gives, for each side, named aggregates over the facts of its items. `test` reads
    those names and the columns `<side>_size`. A row is kept where `test` is TRUE.
    """

    aggregates: dict[Side, dict[str, str]]
    test: str


class Compiler:
    """Builds one `Condition`. Afterwards, `facts_read` has the facts that it uses."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._names: dict[tuple[Side, str], str] = {}
        self.facts_read: dict[str, None] = {}

    def condition(self, node: Node) -> Condition | None:
        if node == tree.TRUE:
            return None
        test = sql(self._test(node))
        aggregates: dict[Side, dict[str, str]] = {}
        for (side, expression), name in self._names.items():
            aggregates.setdefault(side, {})[name] = expression
        return Condition(aggregates, test)

    def _test(self, node: Node) -> exp.Expr:
        match node:
            case tree.And():
                return join(exp.And, map(self._test, node.parts))
            case tree.Or():
                return join(exp.Or, map(self._test, node.parts))
            case tree.Some():
                return self._aggregate_column(
                    node.side, call("bool_or", self._facts.test(node.test))
                )
            case tree.Every():
                return self._aggregate_column(
                    node.side, call("bool_and", self._facts.test(node.test))
                )
            case tree.Covers():
                return self._covers(node)
            case tree.Limit():
                return self._limit(node.aggregate, node)
            case tree.Pair():
                return self._pair(node)
        assert isinstance(node, tree.Sets)
        return negate_if(node.negated, self._sets(node))

    def _covers(self, node: tree.Covers) -> exp.Expr:
        listed = exp.Where(this=self._facts.test(tree.Listed(node.attribute, node.values)))
        found: exp.Expr = exp.Filter(this=self._count_distinct(node.attribute), expression=listed)
        if node.negated:
            found = self._if_known(node.attribute, found)
        op = "<" if node.negated else "="
        return compare(self._aggregate_column(node.side, found), op, number(len(node.values)))

    def _limit(self, aggregate: Aggregate, node: tree.Limit) -> exp.Expr:
        fixed = aggregate.attribute.fixed
        if aggregate.function == "count":
            op, count = COUNTS.exact_comparison(node.op, node.value)
            return compare(self._value(aggregate), op, number(count))
        if fixed is None:
            return self._facts.against(self._value(aggregate), node.op, node.value, "DOUBLE")
        total = self._value(replace(aggregate, function="sum"))
        total_type = f"DECIMAL(38,{fixed.scale})"
        if aggregate.function == "sum":
            return self._facts.against(total, node.op, node.value, total_type)
        # Compare sum / size with that fraction by cross-multiplying, which is exact.
        numerator, denominator = (Fraction(node.value) * 10**fixed.scale).as_integer_ratio()
        bound = self._facts.bind(fixed.text(numerator), total_type)
        scaled = _times(total, self._facts.bind(str(denominator), _BIG_INTEGER))
        return compare(scaled, node.op, _times(bound, _size(aggregate.side)))

    def _pair(self, node: tree.Pair) -> exp.Expr:
        if not (FixedPoint.of(node.left.type) and FixedPoint.of(node.right.type)):
            return compare(self._value(node.left), node.op, self._value(node.right))
        left, right = (
            self._cross_multiplied(node.left, node.right),
            self._cross_multiplied(node.right, node.left),
        )
        return compare(left, node.op, right)

    def _cross_multiplied(self, aggregate: Aggregate, other: Aggregate) -> exp.Expr:
        """One operand of a comparison, cross-multiplied so that no average needs a division."""
        if aggregate.function == "avg":
            aggregate = replace(aggregate, function="sum")
        value = self._value(aggregate)
        return (
            _times(value, cast(_size(other.side), _BIG_INTEGER))
            if other.function == "avg"
            else value
        )

    def _sets(self, node: tree.Sets) -> exp.Expr:
        def apply(function: str, first: Ref, second: Ref) -> exp.Expr:
            return call(function, self._values(first), self._values(second))

        if node.op == "&&":
            return apply("list_has_any", node.left, node.right)
        within = apply("list_has_all", node.right, node.left)
        if node.op == "<@":
            return within
        return join(exp.And, [within, apply("list_has_all", node.left, node.right)])

    def _values(self, ref: Ref) -> exp.Expr:
        values = call("list", self._fact(ref.attribute))
        return self._aggregate_column(ref.side, self._if_known(ref.attribute, values))

    def _value(self, aggregate: Aggregate) -> exp.Expr:
        if aggregate.is_size:
            return _size(aggregate.side)
        value = self._over_items(aggregate.function, aggregate.attribute)
        return self._aggregate_column(aggregate.side, self._if_known(aggregate.attribute, value))

    def _over_items(self, function: str, attribute: Attribute) -> exp.Expr:
        if function == "count":
            return self._count_distinct(attribute)
        if function == "avg":
            # Rounding must not move an average below the minimum or above the maximum.
            total, low, high = (self._over_items(f, attribute) for f in ("sum", "min", "max"))
            mean = exp.Div(this=total, expression=call("count", exp.Star()))
            return call("greatest", low, call("least", high, mean))
        if function == "sum" and not attribute.fixed:
            # A floating-point sum depends on its order, so fix the order.
            return call("list_sum", call("list_sort", call("list", self._fact(attribute))))
        return call(function, self._fact(attribute))

    def _count_distinct(self, attribute: Attribute) -> exp.Expr:
        return call("count", exp.Distinct(expressions=[self._fact(attribute)]))

    def _if_known(self, attribute: Attribute, value: exp.Expr) -> exp.Expr:
        known = compare(call("count", self._fact(attribute)), "=", call("count", exp.Star()))
        return exp.Case(ifs=[exp.If(this=known, true=value)])

    def _fact(self, attribute: Attribute) -> exp.Expr:
        return column(self._facts.name(attribute))

    def _aggregate_column(self, side: Side, aggregate: exp.Expr) -> exp.Expr:
        self.facts_read.update(dict.fromkeys(fact.name for fact in aggregate.find_all(exp.Column)))
        return column(self._names.setdefault((side, sql(aggregate)), f"a{len(self._names) + 1}"))


def _size(side: Side) -> exp.Expr:
    return column(f"{side}_size")


def _times(left: exp.Expr, right: exp.Expr) -> exp.Expr:
    return exp.Mul(this=left, expression=right)
