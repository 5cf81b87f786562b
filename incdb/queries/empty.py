"""Explaining an empty answer: the causes that all kinds of query share."""

from collections.abc import Callable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from incdb.engine.sql import TRUE
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.spec import Spec


def notes(scope: Scope[Spec], baskets: int, cause: Callable[[], str]) -> list[Note]:
    """Say why there are no rows. `cause` is called only if the reason depends on counts."""
    if not baskets:
        return [Note("empty answer", scope.question.no_baskets_note)]
    if scope.pushdown.impossible:
        return []  # the notes on the constraint already say so
    return [Note("empty answer", next(_missing_items(scope), None) or cause())]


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


def rounded(number: float, *, up: bool = False) -> Decimal:
    """A threshold to suggest: the number rounded down, or `up`, to three significant digits."""
    context = Context(3, ROUND_CEILING if up else ROUND_FLOOR)
    return context.create_decimal(repr(number)).normalize()
