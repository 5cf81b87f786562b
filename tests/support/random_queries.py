"""Random baskets, and random queries that both incdb and the brute-force miner can answer."""

from dataclasses import dataclass, replace

import brute
from helpers import itemsets_of, rules_of
from random_constraints import ITEMS, Constraint, draw

SUPPORTS = [0.1, 0.15, 0.2, 0.28, 0.35]
CONFIDENCES = [0.2, 0.4, 0.5, 0.75]


def random_basket(rng, items=ITEMS[:7]):
    """Up to six items. Those early in `items` are the popular ones."""
    return [item for rank, item in enumerate(items) if rng.random() < 0.7 * 0.85**rank][:6]


def random_threshold(rng):
    if rng.random() < 0.25:
        return {"min_count": rng.randint(1, 6)}
    return {"min_support": rng.choice(SUPPORTS)}


@dataclass(frozen=True)
class Question:
    """A query for rules or, without a confidence, for itemsets."""

    threshold: dict
    confidence: float | None
    constraint: Constraint | None = None

    def ask(self, baskets, **more):
        arguments = self.threshold | more
        if self.constraint:
            arguments |= {"where": self.constraint.text, "params": self.constraint.params}
        if self.confidence:
            return baskets.rules(min_confidence=self.confidence, **arguments)
        return baskets.itemsets(**arguments)

    def read(self, result):
        return rules_of(result) if self.confidence else itemsets_of(result)

    def keep(self, info):
        return self.constraint.on(info) if self.constraint else brute.anything

    def answer(self, baskets, info):
        arguments = {**self.threshold, "keep": self.keep(info)}
        if self.confidence:
            return brute.rules(baskets, min_confidence=self.confidence, **arguments)
        return brute.itemsets(baskets, **arguments)

    def could_return(self, itemset, info):
        keep = self.keep(info)
        if self.confidence:
            return any(keep(*sides) for sides in brute.splits(itemset))
        return keep(itemset)

    def __str__(self):
        where = self.constraint and self.constraint[:2]
        return f"{self.threshold}, confidence {self.confidence}, where {where}"


def random_question(rng, baskets, info, *, rules, constrained=True, items=ITEMS):
    """A question whose constraint, as a rule, keeps some of the rows but not all."""
    plain = Question(random_threshold(rng), rng.choice(CONFIDENCES) if rules else None)
    if not constrained:
        return plain
    rows = len(plain.answer(baskets, info))

    def selective(constraint):
        return 0 < len(replace(plain, constraint=constraint).answer(baskets, info)) < rows

    return replace(plain, constraint=draw(rng, rules=rules, wanted=selective, items=items))
