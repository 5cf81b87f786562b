"""The brute-force miner, extended to `since_launch`, rules across levels and the options that trim.

A basket has `lines`, as in warehouse.py. A row's value is a dict of the columns that are checked.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from math import ceil, prod
from zoneinfo import ZoneInfo

import brute
import brute_analysis
from brute_actions import near, start
from follower import BaseFollower, Follower
from helpers import records, unique
from random_queries import Question, random_question

LEFT, RIGHT = 0, 1


def day_of(basket, zone):
    time = start(basket)
    return time and (time.astimezone(zone) if time.tzinfo else time).date()


def value_at(level, item, info):
    return item if level is None else info.get(item, {}).get(level)


@dataclass(frozen=True)
class WithOptions(Question):
    options: dict = field(default_factory=dict)
    zone: object = None

    def ask(self, baskets, **more):
        measures = {} if self.confidence else {"measures": "lift"}
        return super().ask(baskets, **self.options, **measures, **more)

    def read(self, result):
        names = ["count", "support", "lift"]
        names += ["lhs_count", "rhs_count", "confidence"] if self.confidence else []
        names += ["launch", "baskets"] if self.options.get("since_launch") else []
        return unique([(self._key(r), {name: r[name] for name in names}) for r in records(result)])

    def _key(self, row):
        return (tuple(row["lhs"]), tuple(row["rhs"])) if self.confidence else tuple(row["itemset"])

    def counted(self, baskets):
        """The baskets that the query counts."""
        return [b for b in baskets if start(b) or not self.options.get("since_launch")]

    def answer(self, baskets, info):
        return {
            row: {name: near(v) if isinstance(v, Fraction) else v for name, v in figures.items()}
            for row, figures in self._trimmed(self._measured(baskets, info)).items()
        }

    def _measured(self, baskets, info):
        """The rows that reach the thresholds and satisfy `where`. An item is (side, value)."""
        is_fair, keep = self.options.get("since_launch"), self.keep(info)
        levels = [self.options.get("lhs_level"), self.options.get("rhs_level")]
        sides = [LEFT] if levels[0] == levels[1] else [LEFT, RIGHT]

        def held(item):
            found = ((side, value_at(levels[side], item, info)) for side in sides)
            return {each for each in found if each[1] is not None}

        dated = [
            (day_of(basket, self.zone) if is_fair else 0, set().union(*map(held, basket)))
            for basket in self.counted(baskets)
        ]
        launches = {i: min(d for d, b in dated if i in b) for _, basket in dated for i in basket}
        trivial = [held(item) for item in info if len(held(item)) == 2]
        share = Fraction(str(self.threshold.get("min_support", 0)))
        floor = self.threshold.get("min_count", 10 if is_fair else 1)

        @cache
        def since(launch):
            return [basket for day, basket in dated if day >= launch]

        @cache
        def count(items, launch):
            return sum(basket >= set(items) for basket in since(launch))

        found = {}
        for itemset, n in Counter(s for _, basket in dated for s in brute.subsets(basket)).items():
            launch = max(launches[item] for item in itemset)
            size = len(since(launch))
            if n < max(floor, ceil(share * size)) or any(pair <= set(itemset) for pair in trivial):
                continue
            own = {"count": n, "support": Fraction(n, size)}
            own |= {"launch": launch, "baskets": size} if is_fair else {}
            if not self.confidence:
                chance = prod(Fraction(count((item,), launch), size) for item in itemset)
                if keep(row := values(itemset)):
                    found[row] = own | {"lift": own["support"] / chance}
                continue
            for lhs, rhs in brute.splits(itemset):
                is_sorted = {s for s, _ in lhs} == {LEFT} and {s for s, _ in rhs} == {sides[-1]}
                a, b = count(lhs, launch), count(rhs, launch)
                is_confident = Fraction(n, a) >= Fraction(str(self.confidence))
                if is_sorted and is_confident and keep(*(row := (values(lhs), values(rhs)))):
                    found[row] = own | {"lhs_count": a, "rhs_count": b}
                    found[row] |= {"confidence": Fraction(n, a), "lift": Fraction(n * size, a * b)}
        return found

    def _trimmed(self, rows):
        options = self.options
        kind = options.get("kind", "all")
        rows = {
            r: rows[r] for r in brute_analysis.of_kind({r: rows[r]["count"] for r in rows}, kind)
        }
        rows = {
            row: own
            for row, own in rows.items()
            if own["support"] <= Fraction(str(options.get("max_support", 1)))
            if own["lift"] >= Fraction(str(options.get("min_lift", 0)))
        }
        if not options.get("redundant", True):
            counts = {row: (own["count"], own["lhs_count"], 0) for row, own in rows.items()}
            rows = {row: rows[row] for row in brute_analysis.without_redundant(counts)}
        if options.get("one_per_itemset"):
            best = {}
            for lhs, rhs in sorted(rows, key=lambda r: (-rows[r]["confidence"], len(r[1]), r[0])):
                best.setdefault(frozenset(lhs + rhs), (lhs, rhs))
            rows = {row: rows[row] for row in best.values()}
        rank_by = options.get("rank_by", "count")
        return brute_analysis.best(rows, options.get("top"), lambda row: rows[row][rank_by])

    def __str__(self):
        return f"{super().__str__()}, {self.options}"


def values(items):
    return tuple(value for _, value in items)


def random_options(rng, question, *, since_launch=False, levels=False):
    """The question with some options that trim, and with `since_launch` or levels if asked."""
    choices = {"max_support": [0.3, 0.5], "min_lift": [0.9, 1.1], "top": [2, 6]}
    if question.confidence:
        choices["redundant"] = [False]
        choices |= {} if levels else {"one_per_itemset": [True]}
    else:
        choices["kind"] = ["closed", "maximal"]
    options = {name: rng.choice(some) for name, some in choices.items() if rng.random() < 0.3}
    threshold = question.threshold
    if options.get("max_support", 1) < threshold.get("min_support", 0):
        del options["max_support"]
    if "top" in options and rng.random() < 0.6:
        options["rank_by"] = "lift"
    if since_launch:
        options["since_launch"] = True
        threshold = {"min_count": rng.randint(1, 4)} | threshold
    if levels:
        pairs = [
            (None, "type"),
            (None, "type"),
            ("type", None),
            ("weight", "type"),
            ("type", "type"),
        ]
        options["lhs_level"], options["rhs_level"] = rng.choice(pairs)
    return WithOptions(threshold, question.confidence, question.constraint, options)


class TrimmedFollower(Follower):
    """A view of itemsets or rules with options that trim."""

    since_launch = levels = False

    def draw(self, baskets):
        rng, warehouse = self.rng, self.warehouse
        plain = random_question(
            rng,
            baskets,
            warehouse.info,
            rules=self.levels or rng.random() < 0.6,
            constrained=not self.levels and rng.random() < 0.4,
            items=warehouse.catalog,
        )
        question = random_options(rng, plain, since_launch=self.since_launch, levels=self.levels)
        return replace(question, zone=ZoneInfo(self.settings["TimeZone"]))

    def alteration(self):
        if self.rng.random() < 0.4 or "min_support" not in self.question.threshold:
            return BaseFollower.alteration(self)
        threshold = self.question.threshold | {"min_support": self.rng.choice([0.1, 0.2, 0.3])}
        self.question = replace(self.question, threshold=threshold)
        return threshold

    def check_answer(self):
        assert self.read(self.question.read, self.view) == self.answer
        assert self.view.baskets == len(self.question.counted(self.baskets.values()))

    def check_ceiling(self):
        """These views have no ceiling that `tracked` could check."""

    def check_run(self, run, forced, untouched, baskets, answer):
        if untouched and forced != "remine":
            assert (run.strategy, run.history_passes) == ("none", 0)


class LaunchFollower(TrimmedFollower):
    since_launch = True


class LevelFollower(TrimmedFollower):
    levels = True
