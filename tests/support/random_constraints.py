"""Random constraints from the whole grammar, each with its meaning as a Python function.

Item info is {item: {attribute: value}}. None stands for SQL's NULL and for "unknown".
"""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import NamedTuple

import pyarrow as pa

ITEMS = "abcdefghij"
VALUES = {
    "type": ["soda", "snack", "sauce", "dairy"],
    "price": [Decimal(v) for v in ["-2.5", "0", "0.1", "0.2", "0.3", "1.5", "4"]],
    "weight": [-3, 0, 1, 2, 3, 5],
}
INFO_SCHEMA = pa.schema(
    {"item": pa.string(), "type": pa.string(), "price": pa.decimal128(6, 2), "weight": pa.int32()}
)
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
SET_COMPARISONS = {
    "@>": operator.ge,
    "<@": operator.le,
    "=": operator.eq,
    "&&": operator.and_,
}
AGGREGATES = {
    "min": min,
    "max": max,
    "sum": sum,
    "avg": lambda values: Fraction(sum(values)) / len(values),
    "count": lambda values: len(set(values)),
}
PAPER = {
    **{"@>": "⊇", "<@": "⊆", "in": "∈", "not in": "∉", ">=": "≥", "<=": "≤", "!=": "≠"},
    **{"and": "&", "S": "X"},
}
PAPER_SIDES = [{"lhs": "S1", "rhs": "S2"}, {"lhs": "Sa", "rhs": "Sc"}]


def some(truths):
    truths = list(truths)
    return True if True in truths else None if None in truths else False


def every(truths):
    return negate(some(map(negate, truths)))


def negate(truth):
    return None if truth is None else not truth


def compare(left, sign, right):
    return None if left is None or right is None else COMPARISONS[sign](left, right)


def compare_extreme(name, values, sign, bound):
    """`min` or `max` against a value, as the matching "some item" or "every item"."""
    if sign in ("=", "!="):
        equal = every(compare_extreme(name, values, half, bound) for half in ("<=", ">="))
        return equal if sign == "=" else negate(equal)
    quantifier = some if (name == "min") == sign.startswith("<") else every
    return quantifier(compare(value, sign, bound) for value in values)


def aggregate(name, values):
    return None if None in values else Fraction(AGGREGATES[name](values))


def random_attributes(rng, nulls=0.08, negative=True):
    def value(name):
        choices = VALUES[name] if negative or name == "type" else VALUES[name][1:]
        return None if rng.random() < nulls else rng.choice(choices)

    return {name: value(name) for name in VALUES}


def random_info(rng, items=ITEMS):
    """Item info with ties and, more often than not, NULLs, missing items and negative values."""
    nulls, negative = rng.choice([0, 0.08, 0.15]), rng.random() < 0.6
    return {i: random_attributes(rng, nulls, negative) for i in items if rng.random() >= nulls}


def info_table(info, item_type=INFO_SCHEMA.types[0]):
    schema = INFO_SCHEMA.set(0, pa.field("item", item_type))
    return pa.Table.from_pylist([{"item": i, **row} for i, row in info.items()], schema)


class Constraint(NamedTuple):
    text: str
    params: dict
    predicate: Callable  # (info, itemset) or (info, lhs, rhs) -> True, False or None

    def on(self, info):
        """The constraint as the brute-force miner's `keep`."""
        return lambda *sides: self.predicate(info, *sides)


def draw(rng, *, rules, wanted=lambda constraint: True, items=ITEMS):
    """A constraint for rules or for itemsets; nine times in ten, one that is `wanted`."""
    for _ in range(30 if rng.random() < 0.9 else 1):
        constraint = Grammar(rng, rules, items).constraint()
        if wanted(constraint):
            break
    return constraint


class Grammar:
    """Each form gives its text and its truth as a function of `get(variable, attribute)`."""

    def __init__(self, rng, rules, items=ITEMS):
        self.rng, self.rules, self.items, self.params = rng, rules, items, {}
        self.spelling = PAPER | rng.choice(PAPER_SIDES) if rng.random() < 0.25 else {}

    def constraint(self):
        text, truth = self.logic(self.atom, self.rng.choice([0, 1, 1, 2, 2, 3]))
        if self.rules and self.spelling and self.rng.random() < 0.5:
            text = f"{{({self.spell('lhs')}, {self.spell('rhs')}) | {text}}}"

        def predicate(info, *sides):
            sets = dict(zip(["lhs", "rhs"], sides, strict=False), S=sum(sides, ()))
            return truth(
                lambda var, name: [info.get(i, {}).get(name) if name else i for i in sets[var]]
            )

        return Constraint(text, self.params, predicate)

    # Words

    def spell(self, word):
        return self.spelling.get(word, word)

    def variable(self):
        return self.rng.choice(["S", "lhs", "rhs"]) if self.rules else "S"

    def column(self, var, name):
        """An attribute of a variable or, without a name, its items."""
        text = f"{self.spell(var)}.{name}" if name else self.spell(var)
        return self.rng.choice([str, str, str, str.upper, str.lower])(text)

    def value(self, name):
        if name == "type" and self.rng.random() < 0.05:
            return "Soda"  # no item has it
        return self.rng.choice(VALUES[name] if name else self.items[:7])

    def values(self, name, most):
        return list(dict.fromkeys(self.value(name) for _ in range(self.rng.randint(1, most))))

    def literal(self, value):
        values = value if isinstance(value, list) else [value]
        if self.rng.random() < 0.2 or not all(map(is_easily_written, values)):
            name = f"p{len(self.params)}"
            self.params[name] = value
            return f"${name}"
        if not isinstance(value, list):
            return f"'{value}'" if isinstance(value, str) else str(value)
        if self.spelling:
            return "{" + ", ".join(map(str, value)) + "}"
        return "[" + ", ".join(f"'{v}'" if isinstance(v, str) else str(v) for v in value) + "]"

    # Conditions

    def logic(self, leaf, depth, inside=None):
        word = self.rng.choice(["and", "and", "or", "or", "not", None]) if depth else None
        if word is None:
            return leaf()
        left, first = self.logic(leaf, depth - 1, word)
        if word == "not":
            return f"not ({left})", lambda x: negate(first(x))
        right, second = self.logic(leaf, depth - 1, word)
        text, join = f"{left} {self.spell(word)} {right}", every if word == "and" else some
        if (word, inside) == ("or", "and") or self.rng.random() < 0.3:
            text = f"({text})"
        return text, lambda x: join([first(x), second(x)])

    def atom(self):
        forms = [self.member, self.listed, self.each, self.quantified, self.bounded, self.bounded]
        if self.rules:
            forms += [self.two_aggregates, self.two_sets]
        return self.rng.choice(forms)()

    def member(self):
        var, name = self.variable(), self.rng.choice(["type", "type", "weight", None, None])
        value, word = self.value(name), self.rng.choice(["in", "in", "not in"])

        def truth(get):
            found = some(compare(v, "=", value) for v in get(var, name))
            return found if word == "in" else negate(found)

        return f"{self.literal(value)} {self.spell(word)} {self.column(var, name)}", truth

    def listed(self):
        var, name = self.variable(), self.rng.choice(["type", "type", "weight", None])
        sign = self.rng.choice(list(SET_COMPARISONS))
        listed = self.values(name, 6 if sign == "<@" else 2)

        def truth(get):
            values = get(var, name)
            there = [some(compare(v, "=", wanted) for v in values) for wanted in listed]
            within = [None if v is None else v in listed for v in values]
            if sign == "&&":
                return some(within)
            return every({"@>": there, "<@": within, "=": there + within}[sign])

        return f"{self.column(var, name)} {self.spell(sign)} {self.literal(listed)}", truth

    def about_one_item(self, var, negated=False):
        """A test of one item, whose truth is a function of {attribute: value}."""
        name = self.rng.choice(list(VALUES))
        form = self.rng.choice(
            ["sign", "sign", "in", "null", "like" if name == "type" else "range"]
        )
        column = self.column(var, name)
        no = "not " if negated and form != "sign" else ""
        if form == "null":
            return f"{column} is {no}null", lambda item: (item[name] is None) != negated
        text, holds = self.test_of_value(form, name)
        return (
            f"{column} {no}{text}",
            lambda item: None if item[name] is None else holds(item[name]) != bool(no),
        )

    def test_of_value(self, form, name):
        if form == "in":
            listed = self.values(name, 5)
            return f"in ({', '.join(map(self.literal, listed))})", lambda v: v in listed
        if form == "like":
            pattern = self.rng.choice(["s%", "%a", "s_a%", "%a%", "S%"])
            glob = pattern.replace("%", "*").replace("_", "?")
            return f"like {self.literal(pattern)}", lambda v: fnmatchcase(v, glob)
        if form == "range":
            low, high = sorted([self.value(name), self.value(name)])
            return (
                f"between {self.literal(low)} and {self.literal(high)}",
                lambda v: low <= v <= high,
            )
        sign = self.rng.choice(["=", "!="] if name == "type" else list(COMPARISONS))
        value = self.value(name)
        return f"{self.spell(sign)} {self.literal(value)}", lambda v: compare(v, sign, value)

    def each(self):
        var = self.variable()
        text, holds = self.about_one_item(var)
        return text, lambda get: every(map(holds, items_of(get, var)))

    def quantified(self):
        var = self.variable()
        word, join = self.rng.choice([("any", some), ("all", every)])
        text, holds = self.logic(lambda: self.about_one_item(var, self.rng.random() < 0.25), 2)
        return f"{word}({text})", lambda get: join(map(holds, items_of(get, var)))

    def call(self, var, function):
        """An aggregate's text and the attribute that it reads."""
        if function != "count":
            name = self.rng.choice(["price", "weight"])
            return f"{function}({self.column(var, name)})", name
        name = self.rng.choice([None, None, "type", "weight"])
        return f"count({'distinct ' if name else ''}{self.column(var, name)})", name

    def bound(self, function, name):
        if function == "count":
            return self.rng.randint(1, 3)
        return self.value(name) + (self.value(name) if function == "sum" else 0)

    def bounded(self):
        var, function = self.variable(), self.rng.choice(list(AGGREGATES))
        call, name = self.call(var, function)
        bound, sign = self.bound(function, name), self.rng.choice([*COMPARISONS, "between"])
        tests = [(sign, bound)]
        if sign == "between":
            low, high = sorted([bound, self.bound(function, name)])
            text = f"{call} between {self.literal(low)} and {self.literal(high)}"
            tests = [(">=", low), ("<=", high)]
        elif self.rng.random() < 0.2:
            mirrored = sign.translate(str.maketrans("<>", "><"))
            text = f"{self.literal(bound)} {self.spell(mirrored)} {call}"
        else:
            text = f"{call} {self.spell(sign)} {self.literal(bound)}"

        def holds(values, sign, bound):
            if function in ("min", "max"):
                return compare_extreme(function, values, sign, bound)
            return compare(aggregate(function, values), sign, Fraction(bound))

        return text, lambda get: every(holds(get(var, name), *test) for test in tests)

    def two_aggregates(self):
        one, other = self.rng.sample(["lhs", "rhs"], 2)
        f, g = self.rng.choices(list(AGGREGATES), k=2)
        (left, a), (right, b) = self.call(one, f), self.call(other, g)
        sign = self.rng.choice(list(COMPARISONS))
        return (
            f"{left} {self.spell(sign)} {right}",
            lambda get: compare(aggregate(f, get(one, a)), sign, aggregate(g, get(other, b))),
        )

    def two_sets(self):
        one, other = self.rng.sample(["lhs", "rhs"], 2)
        name, sign = self.rng.choice(["type", "weight"]), self.rng.choice(list(SET_COMPARISONS))

        def truth(get):
            left, right = set(get(one, name)), set(get(other, name))
            return None if None in left | right else bool(SET_COMPARISONS[sign](left, right))

        return f"{self.column(one, name)} {self.spell(sign)} {self.column(other, name)}", truth


def is_easily_written(value):
    if isinstance(value, str):
        return bool(re.fullmatch("S?[a-z%_]+", value))
    return isinstance(value, int | float | Decimal)


def items_of(get, var):
    rows = zip(*(get(var, name) for name in VALUES), strict=True)
    return [dict(zip(VALUES, row, strict=True)) for row in rows]
