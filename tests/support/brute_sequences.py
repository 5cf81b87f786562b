"""Sequences by brute force, and a view of them for the stateful test. No code is incdb's.

A history is a list of (time, set of items) in order, and a sequence is a tuple of sorted tuples.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import timedelta
from fractions import Fraction
from functools import cache
from math import ceil

from brute_actions import near, start, the
from follower import SLACKS, BaseFollower
from helpers import unique
from random_constraints import Constraint, draw


def supports(history, sequence, max_gap=None, within=None, contiguous=False):
    """Whether some series of the history's baskets has the steps, by trying every series."""

    def allows(first, previous, place):
        time = history[place][0]
        return not (
            (contiguous and place != previous + 1)
            or (max_gap is not None and time > history[previous][0] + max_gap)
            or (within is not None and time > history[first][0] + within)
        )

    def having(step, after):
        return [p for p in range(after + 1, len(history)) if history[p][1].issuperset(step)]

    @cache
    def goes_on(first, previous, done):
        return done == len(sequence) or any(
            allows(first, previous, place) and goes_on(first, place, done + 1)
            for place in having(sequence[done], previous)
        )

    return any(goes_on(first, first, 1) for first in having(sequence[0], -1))


def frequent(histories, least, max_steps=None, **limits):
    """{sequence: count}. It relies only on a sequence's supporters also having its prefix."""
    items = sorted({item for history in histories for _, basket in history for item in basket})
    found = {}

    def grow(sequence, supporters):
        longer = [(*sequence, (item,)) for item in items if len(sequence) != max_steps]
        if sequence:
            last = sequence[-1]
            longer += [(*sequence[:-1], (*last, item)) for item in items if item > last[-1]]
        for candidate in longer:
            own = [history for history in supporters if supports(history, candidate, **limits)]
            if len(own) >= least:
                found[candidate] = len(own)
                grow(candidate, own)

    grow((), histories)
    return found


def sequences_of(result):
    """{sequence: (count, support, confidence)}"""
    return unique([(tuple(map(tuple, row[0])), tuple(row[1:4])) for row in result.fetchall()])


@dataclass(frozen=True)
class SequenceQuestion:
    threshold: dict
    limits: dict = field(default_factory=dict)
    """Any of max_steps, max_gap, within and contiguous."""
    min_steps: int = 2
    confidence: float | None = None
    constraint: Constraint | None = None
    order: object = None
    """For `answer`: gives what breaks a tie between two baskets of one time."""

    def ask(self, baskets, **more):
        arguments = self.threshold | self.limits | more
        if self.constraint:
            arguments |= {"where": self.constraint.text, "params": self.constraint.params}
        return baskets.sequences(
            min_steps=self.min_steps, min_confidence=self.confidence, **arguments
        )

    read = staticmethod(sequences_of)

    def answer(self, baskets, info):
        """The rows for a list of `warehouse.Basket`."""
        histories = defaultdict(list)
        timed = [basket for basket in baskets if start(basket) and the(basket, "customer")]
        for basket in sorted(timed, key=lambda basket: (start(basket), self.order(basket))):
            histories[the(basket, "customer")].append((start(basket), basket))
        return self.rows(list(histories.values()), info)

    def rows(self, histories, info=None):
        share = Fraction(str(self.threshold.get("min_support", 0)))
        least = max(self.threshold.get("min_count", 1), ceil(share * len(histories)))
        counts, rows = frequent(histories, least, **self.limits), {}
        for sequence, count in counts.items():
            confidence = Fraction(count, counts[sequence[:-1]]) if sequence[1:] else None
            is_confident = self.confidence is None or (
                confidence is not None and confidence >= Fraction(str(self.confidence))
            )
            if len(sequence) >= self.min_steps and is_confident and self.passes(sequence, info):
                rows[sequence] = (
                    count,
                    near(count / len(histories)),
                    confidence and near(confidence),
                )
        return rows

    def passes(self, sequence, info):
        if not self.constraint:
            return True
        condition = self.constraint.text.rpartition(") | ")[2]
        if len(sequence) == 1 and re.search(r"\b(lhs|S1|Sa)\b", condition, re.IGNORECASE):
            return False
        return bool(self.constraint.on(info)(sum(sequence[:-1], ()), sequence[-1]))

    def constrained(self, rng, sequences, info, **options):
        """The same with a random constraint that, as a rule, keeps some of these but not all."""
        some = list(sequences)[:: len(sequences) // 50 + 1]

        def is_selective(constraint):
            return len({replace(self, constraint=constraint).passes(s, info) for s in some}) == 2

        return replace(self, constraint=draw(rng, rules=True, wanted=is_selective, **options))

    def __str__(self):
        where = self.constraint and self.constraint[:2]
        return f"sequences {replace(self, constraint=where, order=None)!r}"


def random_limits(rng, unit=1):
    """Each limit on time, or none, as a few `unit`s."""
    limits = {"max_gap": rng.randint(1, 4) * unit, "within": rng.randint(1, 8) * unit}
    limits = {name: length for name, length in limits.items() if rng.random() < 0.4}
    return limits | ({"contiguous": True} if rng.random() < 0.25 else {})


class SequenceFollower(BaseFollower):
    columns = {"customer": "customer"}  # noqa: RUF012

    def draw(self, baskets):
        """The source must have a tid, or nothing that a test can know breaks a tie in time."""
        rng, warehouse = self.rng, self.warehouse
        tid = warehouse.columns["tid"]
        names = [tid] if isinstance(tid, str) else tid
        question = SequenceQuestion(
            self.random_threshold(),
            random_limits(rng, timedelta(hours=12)) | {"max_steps": rng.choice([2, 2, 3])},
            min_steps=rng.choice([1, 2]),
            confidence=rng.choice([None, None, 0.5]),
            order=lambda basket: [basket.lines[0][name] for name in names],
        )
        if rng.random() < 0.5:
            return question
        found = question.answer(baskets, warehouse.info)
        return question.constrained(rng, found, warehouse.info, items=warehouse.catalog)

    def random_threshold(self):
        share = {"min_support": self.rng.choice([0.4, 0.5])}
        count = {"min_count": self.rng.randint(3, 5)}
        return share | {"min_count": 3} if self.by else self.rng.choice([share, count])

    def alteration(self):
        setting = self.rng.choice(["threshold", "window", "slack", "confidence"])
        if setting == "window":
            return super().alteration()
        if setting == "slack":
            self.slack = self.rng.choice(SLACKS)
            return {"slack": self.slack}
        if setting == "confidence":
            self.question = replace(self.question, confidence=self.rng.choice([0.3, 0.6]))
            return {"min_confidence": self.question.confidence}
        self.question = replace(self.question, threshold=self.random_threshold())
        return self.question.threshold
