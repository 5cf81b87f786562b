"""Finding the thresholds at which an answer has its `top` most frequent rows."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, rows_of, sql
from incdb.errors import BudgetError
from incdb.mining.answer import AnswerBuilder
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.frequent import Frequent
from incdb.mining.scope import Scope
from incdb.mining.search.one_off import search
from incdb.storage.per_segment import PerSegment

_FIRST_BUDGET = 20_000
_GROWTH = 10
"""An attempt may find the first budget, plus this many times the sets that the last one found."""


def descend(
    scope: Scope,
    baskets: EncodedBaskets,
    counts: Sql,
    sizes: PerSegment,
    builder: AnswerBuilder,
    search: Callable[[Scope[Any], EncodedBaskets, Sql, PerSegment, PerSegment], Frequent] = search,
) -> Frequent:
    """Mine at decreasing thresholds until there are enough rows.

    The result's threshold is the count of the last of the `top` rows. On dense data a small step
    down can multiply the sets, so each attempt has a small budget, and exceeding it halves
    the step. Each segment's threshold falls in proportion to the count of its most frequent item,
    until the segment has enough rows.
    """
    engine, items = scope.engine, scope.dictionary.items
    start = engine.make(
        "highest", sql("mining/top:highest_counts", sizes=sizes.rows, counts=counts, items=items)
    )
    highest = PerSegment.read(engine, start)
    settled: Sql = rows_of(start, "false")
    too_high = max(highest.high, 1) + 1
    step, found = too_high // 2, (scope.question.top or 0) * max(start.size, 1)
    while True:
        level = max(1, too_high - step)
        tried = highest.scaled(Fraction(level, max(highest.high, 1))).rows
        rows = sql(
            "mining/top:next_thresholds", tried=tried, cuts=settled, lowest=_lowest_count(scope)
        )
        threshold = PerSegment.read(engine, rows)
        most = scope.budget.results if step == 1 else _FIRST_BUDGET + _GROWTH * found
        trial = scope.with_question(scope.question, Budget(min(most, scope.budget.results)))
        try:
            frequent = search(trial, baskets, counts, sizes, threshold)
            cuts = cut(trial, frequent, builder)
        except BudgetError:
            if step == 1:
                raise
            step //= 2
            continue
        if not engine.count(cuts, "n IS NULL"):
            return replace(frequent, threshold=PerSegment.read(engine, cuts))
        before, found = found, max(found, frequent.itemsets.sizes()[0])
        too_high, settled = level, cuts
        step = max(1, min(2 * step if found < 2 * before else step, level // 2))


def cut(scope: Scope, frequent: Frequent, builder: AnswerBuilder) -> Table:
    """For each segment, the count `n` of its last top row, or NULL if it has too few rows yet."""
    cuts = sql(
        "mining/top:cuts",
        rows=builder.kept_rows(scope, frequent),
        thresholds=frequent.threshold.rows,
        is_wanted=frequent.itemsets.among,
        top=scope.question.top,
        lowest=_lowest_count(scope),
    )
    return scope.engine.make("cuts", cuts, scope.constraint.values)


def _lowest_count(scope: Scope) -> int:
    """A lower bound on the count of any row. Each of a row's customers has at least one basket."""
    return max(scope.question.min_customers or 1, scope.question.least_count)
