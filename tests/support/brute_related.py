"""Related items and their suggestions by brute force, and random questions and views of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations

import brute
from follower import BaseFollower
from helpers import records, unique
from random_constraints import ITEMS, Constraint, draw


def related(baskets, n=20, min_count=1, discount=0.8, shrink=20, damping=0.25, keep=brute.anything):
    """{(item, partner): (rank, score, count, confidence, lift)}"""
    counts = Counter(item for basket in baskets for item in set(basket))
    pairs = Counter(pair for basket in baskets for pair in permutations(set(basket), 2))
    lists = defaultdict(list)
    for (item, partner), c in pairs.items():
        if c >= min_count and keep((item,), (partner,)):
            a, b = counts[item], counts[partner]
            score = (c - discount) / ((a + shrink) * b**damping)
            lists[item].append((-score, partner, c, c / a, c * len(baskets) / (a * b)))
    return {
        (item, partner): (rank, -score, *measures)
        for item, partners in lists.items()
        for rank, (score, partner, *measures) in enumerate(sorted(partners)[:n], 1)
    }


def bestsellers(baskets):
    counts = Counter(item for basket in baskets for item in set(basket))
    return sorted(counts, key=lambda item: (-counts[item], item))


def recommend(rows, sellers, basket, n, keep=None):
    """[(item, the item that gave most)], with None for a filler. `keep` is None without where."""
    scores = defaultdict(dict)
    for (item, partner), (_, score, *_) in rows.items():
        if item in basket and partner not in basket and (not keep or keep((item,), (partner,))):
            scores[partner][item] = score
    totals = {p: sum(Fraction(s * s) for s in given.values()) for p, given in scores.items()}
    found = [
        (partner, min(scores[partner], key=lambda item: (-scores[partner][item], item)))
        for partner in sorted(totals, key=lambda partner: (-totals[partner], partner))
    ]
    fillers = [
        (seller, None)
        for seller in sellers
        if seller not in basket and seller not in totals
        if not keep or any(keep((item,), (seller,)) for item in basket)
    ]
    return (found + fillers)[:n]


def related_of(result):
    return unique([(row[:2], row[2:7]) for row in result.fetchall()])


def suggestions_of(result):
    rows = records(result)
    assert all(row["is_filler"] == (row["because"] is None) for row in rows)
    return [(row["item"], row["because"]) for row in rows]


def random_scoring(rng):
    """Plain numbers make ties between pairs with different counts."""
    return {
        "n": rng.choice([1, 2, 2, 3, 20]),
        "min_count": rng.choice([1, 1, 1, 2, 4]),
        "discount": rng.choice([0.8, 0.8, 0, 1]),
        "shrink": rng.choice([20, 0, 1.5]),
        "damping": rng.choice([0.25, 0.25, 0, 1]),
    }


@dataclass(frozen=True)
class RelatedQuestion:
    scoring: dict
    constraint: Constraint | None = None

    @staticmethod
    def draw(rng, baskets, info, *, constrained=True, items=ITEMS):
        """A question whose constraint, as a rule, keeps some of the pairs but not all."""
        plain = RelatedQuestion(random_scoring(rng))
        if not constrained:
            return plain
        pairs = len(related(baskets))

        def selective(constraint):
            return 0 < len(related(baskets, keep=constraint.on(info))) < pairs

        return replace(plain, constraint=draw(rng, rules=True, wanted=selective, items=items))

    def ask(self, baskets, **more):
        if self.constraint:
            more |= {"where": self.constraint.text, "params": self.constraint.params}
        return baskets.related(**self.scoring, **more)

    def read(self, result):
        return related_of(result)

    def keep(self, info):
        return self.constraint and self.constraint.on(info)

    def answer(self, baskets, info):
        return related(baskets, **self.scoring, keep=self.keep(info) or brute.anything)

    def suggestions(self, baskets, info, basket, n):
        rows = self.answer(baskets, info)
        return recommend(rows, bestsellers(baskets), basket, n, self.keep(info))

    def __str__(self):
        return f"related {self.scoring}, where {self.constraint and self.constraint[:2]}"


def changed_pairs(result):
    return unique([(row[1:3], row[0]) for row in result.fetchall()])


class RelatedFollower(BaseFollower):
    def draw(self, baskets):
        info, items = self.warehouse.info, self.warehouse.catalog
        constrained = self.rng.random() < 0.5
        return RelatedQuestion.draw(self.rng, baskets, info, constrained=constrained, items=items)

    def alteration(self):
        if self.rng.random() < 0.3:
            return super().alteration()
        self.question = replace(self.question, scoring=random_scoring(self.rng))
        return self.question.scoring

    def catch_up(self):
        super().catch_up()
        if self.segments and self.rng.random() < 0.3:
            self.check_suggestions()

    def check_suggestions(self):
        segment, baskets = self.rng.choice(list(self.segments.items()))
        basket, more = self.rng.sample(self.warehouse.catalog, 2), {}
        if self.by:
            more["segment"] = segment
        expected = self.question.suggestions(baskets, self.info, basket, 4)
        assert suggestions_of(self.view.recommend(basket, 4, **more)) == expected
        assert self.view.recommender().recommend(basket, 4, **more) == [i for i, _ in expected]

    def check_run(self, run, forced, untouched, baskets, answer):
        super().check_run(run, forced, untouched, baskets, answer)
        assert run.history_passes == (run.strategy == "remine")
        expected = dict.fromkeys(self.answer.keys() - answer.keys(), "added")
        expected |= dict.fromkeys(answer.keys() - self.answer.keys(), "removed")
        if expected or run.baskets_added or run.baskets_removed:
            assert self.read(changed_pairs, self.view.changes()) == expected
