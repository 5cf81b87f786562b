"""Finding the threshold at which an answer has its `top` most frequent rows."""

from copy import copy

from incdb.engine.sql import Sql, rows_of
from incdb.errors import BudgetError
from incdb.mining import answer
from incdb.mining.budget import Budget
from incdb.mining.counting import Baskets
from incdb.mining.family import Family
from incdb.mining.scope import Scope
from incdb.mining.search import search

_FIRST_TRY = 20_000
_GROWTH = 10


def descend(scope: Scope, baskets: Baskets, counts: Sql, size: int) -> tuple[Family, int]:
    """Mine at ever lower thresholds until there are enough rows; give the family and `cut`.

    On dense data a small step down can multiply the sets, so each try has a small budget, and
    one that exceeds it halves the step.
    """
    engine = scope.engine
    too_high = (engine.value(rows_of(counts, columns="max(n)")) or 1) + 1
    step, found = too_high // 2, scope.question.top or 0
    while True:
        threshold = max(1, too_high - step)
        trial = copy(scope)
        if step > 1:
            trial.budget = Budget(min(_FIRST_TRY + _GROWTH * found, scope.budget.results))
        try:
            family = search(trial, baskets, counts, threshold)
            if last := cut(trial, family, size, threshold):
                return family, last
        except BudgetError:
            if step == 1:
                raise
            step //= 2
            continue
        before, found = found, max(found, engine.count(family.sets))
        too_high = threshold
        step = max(1, min(2 * step if found < 2 * before else step, threshold // 2))


def cut(scope: Scope, family: Family, size: int, threshold: int) -> int | None:
    """The count of the last of the top rows, or None if too few reach `threshold`.

    Where there are fewer rows than that in all, it is 1.
    """
    engine = scope.engine
    if scope.question.is_rules:
        known = engine.make("known", family.known(threshold))
        rows = answer.kept_rules(scope, family, known, size, threshold)
    else:
        rows = answer.kept_sets(scope, family, threshold)
    found, last = engine.row(rows_of(rows, columns="count(*), min(n)"), scope.constraint.values)
    if found >= (scope.question.top or 0):
        return int(last)
    return 1 if threshold == 1 else None
