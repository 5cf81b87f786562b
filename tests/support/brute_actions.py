"""Brute force for customers, value, adjusted lift, substitutes and what comes next.

A basket is a `warehouse.Basket`: a set of items, whose `lines` are dicts with the source's columns.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import timedelta
from fractions import Fraction
from itertools import combinations
from math import comb
from zoneinfo import ZoneInfo

import brute
import brute_analysis
import pytest
from follower import BaseFollower, Follower
from helpers import records, unique
from random_constraints import draw
from random_queries import Question, random_question
from scipy import stats
from warehouse import Basket


def near(number):
    return pytest.approx(float(number), rel=1e-9, abs=1e-14)


def baskets_in(con, table):
    """The baskets of a table that has the columns `tid` and `item`."""
    rows, found = con.sql(f"from {table}"), defaultdict(Basket)
    for row in rows.fetchall():
        line = dict(zip(rows.columns, row, strict=True))
        found[line["tid"]].add(line["item"])
        found[line["tid"]].lines.append(line)
    return list(found.values())


def the(basket, column):
    """The one value that a basket's lines have, or None."""
    (value,) = {line[column] for line in basket.lines} - {None} or {None}
    return value


def start(basket):
    return min(filter(None, (line["ts"] for line in basket.lines)), default=None)


def customers(baskets, itemset):
    holders = [basket for basket in baskets if basket.issuperset(itemset)]
    owners = [the(basket, "customer") for basket in holders]
    return len(set(owners) - {None}) + owners.count(None)


def value(baskets, itemset, column="quantity"):
    holders = [basket for basket in baskets if basket.issuperset(itemset)]
    return sum(line[column] or 0 for b in holders for line in b.lines if line["item"] in itemset)


def strata(baskets, adjust, zone=None):
    def stratum(basket, name):
        if name == "size":
            return len(basket)
        if name not in ("day", "week"):
            return the(basket, name)
        if (time := start(basket)) is None:
            return None
        day = (time.astimezone(zone) if time.tzinfo else time).date()
        return day - timedelta(day.weekday() * (name == "week"))

    found = defaultdict(list)
    for basket in baskets:
        found[tuple(stratum(basket, name) for name in adjust)].append(basket)
    return list(found.values())


def expected(strata, lhs, rhs, *, by_size):
    total = Fraction(0)
    for baskets in strata:
        left, right = (sum(b.issuperset(side) for b in baskets) for side in (lhs, rhs))
        size, share = len(baskets[0]), 1
        if by_size and left and right:
            share = Fraction(comb(size - len(lhs), len(rhs)), comb(size, len(rhs)))
        total += Fraction(left * right, len(baskets)) * share
    return total


def next_baskets(baskets, within, order, first_time):
    """Each basket with what follows it. An item is (0, item) now, and (1, item) later."""
    timed, visits = [b for b in baskets if start(b)], defaultdict(list)
    for basket in sorted(timed, key=lambda b: (start(b), order(b))):
        owner = the(basket, "customer")
        visits[object() if owner is None else owner].append(basket)
    for own in visits.values():
        for place, basket in enumerate(own, 1):
            later = own[place : place + 1]
            if within:
                later = [b for b in own[place:] if start(b) <= start(basket) + within]
            if start(basket) + within <= max(map(start, timed)) if within else later:
                bought = set().union(*own[:place]) if first_time else set()
                yield _joined([(0, basket), *((1, b) for b in later)], bought)


def _joined(parts, bought):
    joined = Basket()
    for side, basket in parts:
        joined.update((side, item) for item in basket if not (side and item in bought))
        joined.lines += [line | {"item": (side, line["item"])} for line in basket.lines]
    return joined


@dataclass(frozen=True)
class Tallied(Question):
    """Itemsets or rules, with whichever of the `columns` customers and value."""

    columns: tuple = ()
    options: dict = field(default_factory=dict)
    zone: object = None

    def ask(self, baskets, **more):
        measures = {"measures": ["p_value"]} if self.options.get("adjust") else {}
        return super().ask(baskets, **self.options, **measures, **more)

    def read(self, result):
        shown = ["count", *self.columns]
        shown += ["expected", "lift", "plain_lift", "p_value"] * bool(self.options.get("adjust"))
        return unique([(_key(row), [row[name] for name in shown]) for row in records(result)])

    def plain(self, baskets, info):
        """{row: (count, lhs_count, rhs_count) or count}"""
        return super().answer(baskets, info)

    def itemset(self, row):
        return (*row[0], *row[1]) if self.confidence else row

    def answer(self, baskets, info):
        options, plain = self.options, self.plain(baskets, info)
        adjust = options.get("adjust", [])
        alike, found = strata(baskets, adjust, self.zone), {}
        for row, counts in plain.items():
            n, itemset = counts[0] if self.confidence else counts, self.itemset(row)
            sums = {"customers": customers, "value": value}
            own = {"count": n} | {name: sums[name](baskets, itemset) for name in self.columns}
            if adjust:
                chance = expected(alike, *row, by_size="size" in adjust)
                own |= {"expected": chance, "lift": n / chance}
                own["plain_lift"] = Fraction(n * len(baskets), counts[1] * counts[2])
                own["p_value"] = stats.poisson.sf(n - 1, float(chance))
            if all(own.get(name, 0) >= options.get(f"min_{name}", 0) for name in own):
                found[row] = own
        if kind := options.get("kind"):
            found = {
                s: found[s] for s in brute_analysis.of_kind({s: plain[s] for s in found}, kind)
            }
        rank_by = options.get("rank_by", "count")
        best = brute_analysis.best(found, options.get("top"), lambda row: found[row][rank_by])
        return {
            row: [v if isinstance(v, int) else near(v) for v in own.values()]
            for row, own in best.items()
        }

    def __str__(self):
        return f"{super().__str__()}, {self.columns}, {self.options}"


@dataclass(frozen=True)
class Next(Tallied):
    days: int | None = None
    first_time: bool = False
    order: object = None
    """Gives what breaks a tie between two baskets of one time."""

    def ask(self, baskets, **more):
        arguments = self.threshold | self.options | more
        if self.constraint:
            arguments |= {"where": self.constraint.text, "params": self.constraint.params}
        arguments |= {"within": self.days and f"{self.days} days", "first_time": self.first_time}
        return baskets.next_rules(min_confidence=self.confidence, **arguments)

    def derived(self, baskets):
        within = self.days and timedelta(self.days)
        return list(next_baskets(baskets, within, self.order, self.first_time))

    def plain(self, baskets, info):
        least, found = brute.threshold(len(baskets), **self.threshold), {}
        sides = [[{item for s, item in b if s == side} for b in baskets] for side in (0, 1)]
        lefts, rights = (brute.frequent(side, min_count=least) for side in sides)
        for lhs in lefts:
            later = [after for now, after in zip(*sides, strict=True) if now.issuperset(lhs)]
            for rhs, n in brute.frequent(later, min_count=least).items():
                if Fraction(n, lefts[lhs]) >= Fraction(str(self.confidence)) and self.keep(info)(
                    lhs, rhs
                ):
                    found[lhs, rhs] = n, lefts[lhs], rights[rhs]
        return found

    def itemset(self, row):
        return [(side, item) for side in (0, 1) for item in row[side]]

    def answer(self, baskets, info):
        return super().answer(self.derived(baskets), info)

    def __str__(self):
        return f"next within {self.days}, first_time {self.first_time}, {super().__str__()}"


@dataclass(frozen=True)
class Substitutes:
    within: str
    min_expected: float
    max_lift: float
    adjust: list
    constraint: object = None
    zone: object = None

    def ask(self, baskets, **more):
        if self.constraint:
            more |= {"where": self.constraint.text, "params": self.constraint.params}
        limits = {"min_expected": self.min_expected, "max_lift": self.max_lift}
        return baskets.substitutes(self.within, adjust=self.adjust, **limits, **more)

    def read(self, result):
        return unique([(tuple(row[0]), list(row[1:5])) for row in result.fetchall()])

    def answer(self, baskets, info):
        counts, alike, found = brute.counts(baskets), strata(baskets, self.adjust, self.zone), {}
        keep = self.constraint.on(info) if self.constraint else brute.anything
        for pair in combinations(sorted(set().union(*baskets)), 2):
            one, other = (info.get(item, {}).get(self.within) for item in pair)
            n, chance = counts[pair], expected(alike, *zip(pair), by_size="size" in self.adjust)
            is_rare = chance >= Fraction(str(self.min_expected)) and n <= self.max_lift * chance
            if one is not None and one == other and is_rare and keep(pair):
                p = stats.hypergeom.cdf(n, len(baskets), counts[pair[:1]], counts[pair[1:]])
                p = stats.poisson.cdf(n, float(chance)) if self.adjust else p
                found[pair] = [n, near(chance), near(n / chance), near(p)]
        return found


def _key(row):
    return tuple(row["itemset"]) if "itemset" in row else (tuple(row["lhs"]), tuple(row["rhs"]))


def random_strata(rng):
    return rng.sample(["size", "week", "day", "channel"], rng.choice([1, 1, 2]))


def random_options(rng, columns, *, rules, adjusts=True):
    options = {"adjust": random_strata(rng)} if rules and adjusts and rng.random() < 0.6 else {}
    if options and rng.random() < 0.5:
        options["min_lift"] = rng.choice([1, 1.25])
    if "customers" in columns and rng.random() < 0.5:
        options["min_customers"] = rng.randint(2, 5)
    if not rules and rng.random() < 0.3:
        options["kind"] = rng.choice(["closed", "maximal"])
    if rng.random() < 0.3:
        rank_by = rng.choice(["count", *columns, *["lift"] * ("adjust" in options)])
        options |= {"top": rng.randint(1, 6), "rank_by": rank_by}
    return options


class TalliedFollower(Follower):
    """A view of itemsets or rules with customers, value or `adjust`."""

    check_run = BaseFollower.check_run

    def draw(self, baskets):
        plain = super().draw(baskets)
        sums = self.choose_columns(customer=self.rng.random() < 0.6)
        options = random_options(self.rng, sums, rules=bool(plain.confidence))
        return Tallied(**vars(plain), columns=sums, options=options, zone=_zone(self))

    def choose_columns(self, *, customer):
        """Gives the columns that the answer then has."""
        warehouse, self.columns = self.warehouse, {}
        if customer and "spark" not in warehouse.connecting:
            self.columns["customer"] = "customer"
        if warehouse.columns["item"] == "item" and self.rng.random() < 0.6:
            self.columns["value"] = "quantity"
        return tuple({"customer": "customers"}.get(name, name) for name in self.columns)


class NextFollower(TalliedFollower):
    def draw(self, baskets):
        """Without a tid, nothing that a test can know breaks a tie in time."""
        rng, warehouse = self.rng, self.warehouse
        if not (tid := warehouse.columns.get("tid")):
            return super().draw(baskets)
        names = [tid] if isinstance(tid, str) else tid
        plain = random_question(
            rng,
            baskets,
            warehouse.info,
            rules=True,
            constrained=rng.random() < 0.6,
            items=warehouse.catalog,
        )
        sums = self.choose_columns(customer=True)
        first_time = rng.random() < 0.35
        support = rng.choice([0.2, 0.28, 0.35]) / (4 if first_time else 1)
        return Next(
            **vars(plain) | {"threshold": {"min_support": support}},
            first_time=first_time,
            columns=sums,
            options=random_options(rng, sums, rules=True, adjusts=False),
            days=rng.choice([None, None, 1, 2]),
            order=lambda basket: [_numbers_first(basket.lines[0][name]) for name in names],
        )

    def seen(self):
        return super().seen() | {"only_due": isinstance(self.question, Next) and self.question.days}

    def alteration(self):
        return BaseFollower.alteration(self)

    def check_answer(self):
        if not isinstance(self.question, Next):
            super().check_answer()
            return
        assert self.read(self.question.read, self.view) == self.answer
        assert self.view.baskets == sum(
            len(self.question.derived(b)) for b in self.segments.values()
        )

    def check_ceiling(self):
        assert self.view.ceiling < self.view.threshold

    def check_run(self, run, forced, untouched, baskets, answer):
        if untouched and forced != "remine":
            assert (run.strategy, run.history_passes) == ("none", 0)


class SubstituteFollower(BaseFollower):
    def draw(self, baskets):
        rng = self.rng
        plain = Substitutes(
            "type",
            min_expected=rng.choice([0.5, 1, 3]),
            max_lift=rng.choice([0.5, 1, 2]),
            adjust=random_strata(rng) if rng.random() < 0.6 else [],
            zone=_zone(self),
        )
        if rng.random() < 0.6:
            return plain
        info, items = self.warehouse.info, self.warehouse.catalog

        def leaves_some(constraint):
            return bool(replace(plain, constraint=constraint).answer(baskets, info))

        return replace(plain, constraint=draw(rng, rules=False, wanted=leaves_some, items=items))


def _numbers_first(tid):
    """Text that is a number sorts as one, before other text."""
    is_number = isinstance(tid, str) and re.fullmatch(r"-?\d+(\.\d+)?", tid)
    return float(tid) if is_number else math.inf, tid


def _zone(follower):
    return ZoneInfo(follower.settings["TimeZone"])
