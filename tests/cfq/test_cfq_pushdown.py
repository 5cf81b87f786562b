"""Push-downs are sound, and as strong as each class allows."""

import random

import pytest
from cfq_catalog import Catalog

from incdb.cfq import push_down

TYPES = {"type": "VARCHAR", "p": "DECIMAL(4,1)", "n": "INTEGER", "w": "DOUBLE"}
OPERATORS = ["<", "<=", "<=", ">", ">=", "=", "!="]


class Writer:
    """Random constraints. Each keeps to one number, so that its parts bear on each other."""

    def __init__(self, rng, rules):
        self.rng, self.pick = rng, rng.choice
        self.sides = ["S", "lhs", "rhs", "lhs", "rhs"] if rules else ["S"]
        self.numbers = [*rng.choice("pnw") * 8, "p", "w"]

    def value(self):
        return self.pick([-1, 0, 0.1, 0.3, 0.25, 1, 1, 2, 2, 3, 5])

    def types(self):
        return self.rng.sample("abc", self.pick([0, 1, 1, 1, 2, 2, 2, 3]))

    def item(self, side):
        number, maybe = f"{side}.{self.pick(self.numbers)}", self.pick(["", "not "])
        return self.pick(
            [
                *[f"{number} {self.pick(OPERATORS)} {self.value()}"] * 3,
                f"{number} {maybe}between {self.value()} and {self.value()}",
                f"{number} {self.pick(OPERATORS)} {side}.n",
                f"{number} is {maybe}null",
                f"{side}.type {maybe}in {self.types()}",
                f"{side}.type {maybe}like 'a%'",
                f"{side} {maybe}in {self.rng.sample('ABCDE', 2)}",
            ]
        )

    def aggregate(self, side):
        number = f"{side}.{self.pick(self.numbers)}"
        over = [f"{function}({number})" for function in ("min", "max", "sum", "sum", "avg")]
        return self.pick([*over, f"count({side})", f"count(distinct {side}.type)"])

    def leaf(self):
        side, other, op = self.pick(self.sides), self.pick(self.sides), self.pick(OPERATORS)
        relation, both = self.pick(["@>", "<@", "&&", "="]), self.pick(["and", "or", "and not"])
        return self.pick(
            [
                self.item(side),
                f"{self.pick(['any', 'all'])}({self.item(side)} {both} {self.item(side)})",
                *[f"{self.aggregate(side)} {op} {self.value()}"] * 3,
                f"{self.aggregate(side)} {op} {self.aggregate(other)}",
                f"{side}.type {relation} {self.types()}",
                f"{side} {relation} {self.rng.sample('ABCDE', self.pick([1, 2]))}",
                f"{side}{self.pick(['.type'] * 3 + [''])} {relation} {other}.type",
            ]
        )

    def across(self):
        """A condition between the sides, beside one that may carry over."""
        (side, other), op = self.rng.sample(["lhs", "rhs", "S"], 2), self.pick(OPERATORS)
        bounded, relations = self.aggregate(side), self.rng.choices(["@>", "<@", "&&", "="], k=2)
        limit, number = f"{self.pick(OPERATORS)} {self.value()}", self.numbers[0]
        return self.pick(
            [
                *[f"{self.aggregate(other)} {op} {bounded} and {bounded} {limit}"] * 2,
                f"{self.aggregate(other)} {op} {bounded} and {side}.{number} {limit}",
                f"{side}.type {relations[0]} {other}.type "
                f"and {side}.type {relations[1]} {self.types()}",
                f"sum(lhs.{number}) <= {self.value()} and sum(rhs.{number}) {limit}",
            ]
        )

    def condition(self, depth):
        if not depth:
            return self.pick(["", "", "", "not "]) + self.leaf()
        parts = [self.condition(self.rng.randrange(depth)) for _ in range(self.pick([2, 2, 3]))]
        return self.pick(["", "", "not "]) + f"({self.pick([' and ', ' or ']).join(parts)})"


def random_catalog(rng):
    unknown, low = rng.choice([0, 0.15]), rng.choice([0, -2])
    pools = ["abc", [low, 0, 0.1, 0.2, 1, 2], [low, 0, 1, 2, 3], [low, 0.1, 0.1, 0.2, 1, 2]]
    rows = {
        item: [None if rng.random() < unknown else rng.choice(pool) for pool in pools]
        for item in "ABCDE"
    }
    return Catalog(TYPES, rows)


def pushed(catalog, where, rules):
    constraint = catalog.load(where, rules=rules)
    negative = {f for f in constraint.summed if catalog.run(f"FROM facts WHERE {f} < 0")}
    return push_down(constraint, set(constraint.summed) - negative)


def check_bounds(catalog, bounds, sets):
    kept = catalog.passing(bounds.keep or "true")
    required = [catalog.passing(test) for test in bounds.required]
    for items in sets:
        assert kept >= set(items)
        assert all(passing & set(items) for passing in required)
        assert bounds.min_size <= len(items)
        assert bounds.max_size is None or len(items) <= bounds.max_size
    if bounds.prune:
        survivors = {s for (s,) in catalog.satisfying(bounds.prune)}
        assert sets <= survivors
        assert all(s.replace(item, "") in survivors for s in survivors if s[1:] for item in s)
        read = " ".join(bounds.prune.aggregates.get("s", {}).values())
        assert set(bounds.prune_facts) == {f for f in catalog.constraint.facts if f'"{f}"' in read}


@pytest.mark.parametrize("seed", range(16))
def test_no_push_down_loses_a_row(seed):
    rng, rules = random.Random(seed), seed % 4 > 0
    catalog, answered = random_catalog(rng), 0
    for _ in range(30):
        writer = Writer(rng, rules)
        where = (
            writer.across() if rules and rng.random() < 0.3 else writer.condition(rng.randrange(4))
        )
        print(where)
        plan = pushed(catalog, where, rules)
        rows = catalog.satisfying(catalog.constraint.condition, rules)
        assert not (plan.impossible and rows)
        for at, bounds in enumerate([plan.s, plan.lhs, plan.rhs] if rules else [plan.s]):
            check_bounds(catalog, bounds, {row[at] for row in rows})
        for step in plan.steps:
            assert not rows or catalog.passing(step.leaves or "true")
        answered += bool(rows)
    assert answered >= 5


@pytest.fixture(scope="module")
def shop():
    rows = {"A": ("a", 1, -1, 1), "B": ("b", 2, 2, 2), "C": ("c", 3, 3, 3), "D": (None,) * 4}
    return Catalog(TYPES, rows)


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("where", "keep", "required", "max_size"),
    [
        ("min(S.p) >= 2", "BC", [], None),
        ("S.type @> ['a', 'b']", "ABCD", ["A", "B"], None),
        ("not min(S.p) > 2", "ABCD", ["AB"], None),
        ("sum(S.p) <= 2", "AB", [], None),
        ("sum(S.n) <= 2", "ABC", ["AB"], None),
        ("avg(S.p) >= 2", "ABC", ["BC"], None),
        ("S.p < 2 or S.p > 2", "AC", [], None),
        ("'A' in lhs or avg(rhs.p) > 2", "ABCD", ["AC"], None),
        ("count(S) < 1 or S.p < 3", "AB", [], None),
        ("count(lhs) <= 2 and rhs = ['A']", "ABCD", ["A"], 3),
        ("count(lhs) <= count(rhs) and count(rhs) <= 2", "ABCD", [], 4),
        ("lhs.type = 'a' and rhs.type = 'b'", "AB", [], None),
        ("max(lhs.p) <= min(rhs.p)", "ABC", [], None),
        ("max(lhs.p) <= min(rhs.p) and rhs.p <= 2", "AB", [], None),
        ("lhs.type <@ rhs.type and rhs.type != 'a'", "BC", [], None),
    ],
)
def test_what_reaches_the_whole_itemset(shop, where, keep, required, max_size):
    bounds = pushed(shop, where, rules=True).s
    assert shop.passing(bounds.keep or "true") == set(keep)
    assert [shop.passing(test) for test in bounds.required] == list(map(set, required))
    assert bounds.max_size == max_size


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("where", "survivors"),
    [
        ("sum(S.p) <= 3", "A B C AB"),
        ("sum(lhs.p) <= 1 and sum(rhs.p) <= 2", "A B C AB"),
        ("count(distinct S.type) = 1", "A B C"),
        ("S.p <= 2 or S.p >= 2", "A B C AB BC"),
        ("not S.type @> ['a', 'b']", "A B C AC BC"),
    ],
)
def test_pruning(shop, where, survivors):
    prune = pushed(shop, where, rules=True).s.prune
    assert {s for (s,) in shop.satisfying(prune)} == set(survivors.split())


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("count(S) < 1", "at most 0"),
        ("count(S) = 1", "at least 2 items"),
        ("count(S) <= 2 and count(S) >= 3", "at least 3 items"),
        ("count(rhs) = 1 and rhs @> ['A', 'B']", "the right side needs at least 2"),
        ("min(S.p) >= 10 and max(S.p) <= 5", "p is at least 10 and p is at most 5"),
        ("'a' in lhs.type and 'a' not in S.type", "the left side needs an item"),
        ("avg(S.p) < 5 and S.p >= 5", "p is below 5"),
        ("lhs && rhs", "never"),
        ("false and S.p > 1", "never"),
    ],
)
def test_impossible(shop, where, words):
    assert words in pushed(shop, where, rules=True).impossible


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("where", "kind", "meaning", "applied"),
    [
        ("min(S.p) ≥ 2", "succinct, anti-monotone", "every item", "an item filter"),
        ("'a' in lhs.type", "succinct", "some item on the left", "required items"),
        ("sum(S.p) <= 5", "anti-monotone", "the total p is at most 5", "pruning"),
        ("sum(S.n) <= 5", "neither", "the total n is at most 5", "required items"),
        ("count(rhs) = 1", "anti-monotone", "items on the right is 1", "pruning"),
        ("max(lhs.p) <= min(rhs.p)", "between sides", "the highest p on the left", "item filter"),
        ("(S.p > 1 or count(S) != 3)", "or", " or the number of items", "finished rows"),
    ],
)
def test_steps(shop, where, kind, meaning, applied):
    _, step = pushed(shop, f"count(S) < 9 & {where}", rules=True).steps
    assert (step.text, step.kind) == (where, kind)
    assert meaning in step.meaning
    assert applied in step.applied
