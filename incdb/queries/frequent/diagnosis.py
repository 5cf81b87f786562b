"""Why an answer is empty: the condition that emptied it, and a value that gives rows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from incdb.engine.sql import TRUE, rows_of
from incdb.errors import BudgetError
from incdb.mining import answer
from incdb.mining.budget import Budget
from incdb.mining.frequent import Frequent
from incdb.mining.kernel import Baskets
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.mining.search import search
from incdb.queries.rules import trimming
from incdb.queries.tallies import tallied
from incdb.storage.per_segment import PerSegment
from incdb.wording import counted

_BUDGET, _RULES = Budget(200_000), Budget(1_000_000)
"""The most itemsets, and rules, that an explanation is worth."""
_MOST_BASKETS_MINED_AGAIN = 200_000

Everything = Callable[[], tuple[Scope, Baskets, PerSegment]]
"""Gives all of the baskets with all of their items, a scope for those, and their numbers."""


def why_empty(scope: Scope, frequent: Frequent, baskets: int, everything: Everything) -> list[Note]:
    if (texts := plain_causes(scope, baskets)) is None:
        texts = [*_few_customers(scope, frequent)] or [*_weak_rules(scope, frequent)]
        texts = texts or [_high_threshold(scope, frequent, baskets, everything)]
    return [Note("empty answer", text) for text in texts]


def plain_causes(scope: Scope, baskets: int) -> list[str] | None:
    """What to say if the cause is plain without any counts. None if it is not."""
    if not baskets:
        sequel = scope.question.sequel
        if sequel and sequel.within:
            return [f"No basket is {sequel.within} older than the newest. Try a shorter within."]
        return ["No customer has two baskets." if sequel else "There are no baskets."]
    if scope.pushdown.impossible:
        return []  # the notes on the constraint say so
    return [*_missing_items(scope)][:1] or None


def _missing_items(scope: Scope) -> Iterator[str]:
    """The constraint's item filters and required groups that no item meets."""
    pushdown = scope.pushdown
    sides = {"": pushdown.s, " on the left": pushdown.lhs, " on the right": pushdown.rhs}
    for place, bounds in sides.items():
        if bounds.keep and not scope.engine.count(scope.facts, bounds.keep):
            yield f"No item in the baskets meets what the constraint asks of every item{place}."
        for group in bounds.required:
            if not scope.engine.count(scope.facts, f"({bounds.keep or TRUE}) AND ({group})"):
                yield f"The constraint requires an item{place} of a kind that no basket has."


def _few_customers(scope: Scope, frequent: Frequent) -> Iterator[str]:
    if not (least := scope.question.min_customers):
        return
    anyone = replace(
        scope.question,
        min_customers=None,
        top=None,
        per=None,
        rank_by="count",
        min_count=1,
        min_support=None,
    )
    with suppress(BudgetError):
        rows = answer.kept_rows(scope.with_question(anyone, scope.budget), frequent)
        found = tallied.with_sums(scope, frequent, rows, "customers")
        if most := scope.engine.value(rows_of(found, columns="max(customers)")):
            yield (
                f"No {anyone.noun} that meets the other conditions has {least:,} customers. The "
                f"most is {most:,}, so min_customers={most} gives rows."
            )


def _weak_rules(scope: Scope, frequent: Frequent) -> Iterator[str]:
    """Make the frequent sets' rules with ever less confidence, until there are some."""
    question, sizes = scope.question, frequent.sizes
    if not question.is_rules:
        return
    asked = Fraction(question.min_confidence or 0)
    lift = trimming.lift(question, sizes.of())
    for confidence in dict.fromkeys(
        [asked] * bool(question.min_lift) + [asked * 3 / 4, asked / 4, Fraction(0)]
    ):
        relaxed = scope.with_question(replace(question, min_confidence=str(confidence)), _RULES)
        try:
            found = answer.tested_rules(relaxed, frequent)
        except BudgetError:
            if asked or question.min_lift:
                lower = "min_lift or min_confidence" if question.min_lift else "min_confidence"
                yield f"No rule of the frequent sets meets all conditions. Try a lower {lower}."
            return
        if not found.size:
            continue
        has_lift = trimming.has_lift(question, sizes) if question.min_lift else TRUE
        best = scope.engine.value(rows_of(found, has_lift, "max(n / lhs_n)"))
        if best is not None:
            yield _try_lower("confidence", asked, best)
            return
        highest, own = scope.engine.row(
            rows_of(found, columns=f"max({lift}), arg_max(n / lhs_n, {lift})")
        )
        also = "" if confidence == asked else f" with min_confidence={rounded(own)}"
        yield _try_lower("lift", Fraction(question.min_lift or 0), highest, also)
        return


def _try_lower(measure: str, asked: Fraction, highest: float, also: str = "") -> str:
    return (
        f"No rule that meets the other conditions has a {measure} of {float(asked):g} or more. "
        f"The highest is {highest:.4g}, so min_{measure}={rounded(highest)}{also} gives rows."
    )


def _high_threshold(scope: Scope, frequent: Frequent, baskets: int, everything: Everything) -> str:
    question, threshold = scope.question, frequent.threshold.low
    kind = question.noun + (" that satisfies where" if question.where else "")
    kind += f" with {counted(question.min_customers, 'customer')}" if question.min_customers else ""
    told = f"No {kind} reaches a count of {threshold:,}."
    has_frequent = bool(scope.engine.count(frequent.items))
    if has_frequent and (threshold == 1 or baskets > _MOST_BASKETS_MINED_AGAIN):
        return (
            f"No basket holds a{'n' * (not question.is_rules)} {kind}."
            if threshold == 1
            else f"{told} Try a lower threshold."
        )
    scope, whole, sizes = everything()
    counts = whole.count_items(scope.engine)
    highest = scope.engine.value(rows_of(counts, columns="max(n)")) or 0
    if highest < threshold:
        told = (
            f"Nothing reaches a count of {threshold:,}. The highest support there is "
            f"{highest / baskets:.4g} ({highest:,} of {counted(baskets, 'basket')})."
        )
        if not (question.is_rules or question.where) or baskets > _MOST_BASKETS_MINED_AGAIN:
            return told
    trial, lower = scope.with_question(question, _BUDGET), min(threshold, highest + 1)
    with suppress(BudgetError):
        while lower > 1:
            lower = max(1, lower // 3)
            found = search(trial, whole, counts, sizes, sizes.scaled(Fraction(0), lower))
            most = rows_of(answer.kept_rows(trial, found), columns="max(n)")
            if count := scope.engine.value(most, scope.constraint.values):
                advice = f"so min_count={count} gives rows"
                return f"{told} The most frequent {kind} has {count:,}, {advice}."
        return f"{told} No lower threshold gives rows either."
    return f"{told} Try a lower threshold."


def rounded(number: float, *, up: bool = False) -> str:
    """To three digits, and down unless `up`."""
    return format(
        Context(3, ROUND_CEILING if up else ROUND_FLOOR).create_decimal(repr(number)).normalize(),
        "f",
    )
