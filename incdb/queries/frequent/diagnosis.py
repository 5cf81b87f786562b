"""Why an answer is empty: the condition that emptied it, and a value that gives rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from incdb.engine.sql import rows_of
from incdb.errors import BudgetError
from incdb.mining.answer import AllBaskets, AnswerBuilder
from incdb.mining.budget import Budget
from incdb.mining.frequent import Frequent
from incdb.mining.scope import Scope
from incdb.mining.search import search
from incdb.queries.frequent.spec import FrequentSpec
from incdb.queries.tallies import tallied
from incdb.wording import counted

_BUDGET = Budget(200_000)
"""The most itemsets that an explanation is worth."""
_MOST_BASKETS_MINED_AGAIN = 200_000


def too_few_customers(
    scope: Scope[FrequentSpec], frequent: Frequent, builder: AnswerBuilder
) -> Iterator[str]:
    if not (least := scope.question.min_customers):
        return
    anyone = replace(scope.question.without_top(), min_customers=None)
    with suppress(BudgetError):
        rows = builder.kept_rows(scope.with_question(anyone, scope.budget), frequent)
        found = tallied.with_sums(scope, frequent, rows, "customers")
        if most := scope.engine.value(rows_of(found, columns="max(customers)")):
            yield (
                f"No {anyone.noun} that meets the other conditions has {least:,} customers. The "
                f"most is {most:,}, so min_customers={most} gives rows."
            )


def threshold_too_high(
    scope: Scope[FrequentSpec],
    frequent: Frequent,
    builder: AnswerBuilder,
    baskets: int,
    read_all: AllBaskets,
) -> str:
    question, threshold = scope.question, frequent.threshold.low
    kind = question.noun + (" that satisfies where" if question.where else "")
    kind += f" with {counted(question.min_customers, 'customer')}" if question.min_customers else ""
    told = f"No {kind} reaches a count of {threshold:,}."
    has_frequent = bool(scope.engine.count(frequent.items))
    if has_frequent and (threshold == 1 or baskets > _MOST_BASKETS_MINED_AGAIN):
        return (
            f"No basket holds {'an' if kind[0] in 'aeiou' else 'a'} {kind}."
            if threshold == 1
            else f"{told} Try a lower threshold."
        )
    scope, whole, sizes = read_all()
    counts = whole.count_items(scope.engine)
    highest = scope.engine.value(rows_of(counts, columns="max(n)")) or 0
    if highest < threshold:
        told = (
            f"Nothing reaches a count of {threshold:,}. The highest support there is "
            f"{highest / baskets:.4g} ({highest:,} of {counted(baskets, 'basket')})."
        )
        if not (question.has_sides or question.where) or baskets > _MOST_BASKETS_MINED_AGAIN:
            return told
    trial, lower = scope.with_question(question, _BUDGET), min(threshold, highest + 1)
    with suppress(BudgetError):
        while lower > 1:
            lower = max(1, lower // 3)
            found = search(trial, whole, counts, sizes, sizes.scaled(Fraction(0), lower))
            most = rows_of(builder.kept_rows(trial, found), columns="max(n)")
            if count := scope.engine.value(most, scope.constraint.values):
                advice = f"so min_count={count} gives rows"
                return f"{told} The most frequent {kind} has {count:,}, {advice}."
        return f"{told} No lower threshold gives rows either."
    return f"{told} Try a lower threshold."
