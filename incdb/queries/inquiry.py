"""`Inquiry`: one row that a user has asked about, and the checks that all kinds of query share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil
from typing import Any, Generic, TypeVar

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, join, rows_of, sql
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.queries.options import to_float
from incdb.queries.spec import Spec
from incdb.queries.verdict import shown
from incdb.storage.dictionary import Dictionary

S = TypeVar("S", bound=Spec, covariant=True)

UNSOLD = 0
"""The id of an item that is in no basket of the segment."""


@dataclass(frozen=True)
class Inquiry(Generic[S]):
    """`Miner.why` records the row's `figures`, `reasons` for the arguments it fails, and `notes`.

    A row has *parts*: its itemset, the two sides of a rule, or the steps of a sequence.
    """

    scope: Scope[S]
    given: Table
    """The row's items as a dictionary of their own, with the `part` (from 0) that each is in."""
    ids: Sequence[Sequence[int]]
    """The items of each part, by the ids that they have in `baskets`."""
    segment: int
    baskets: Table
    """All baskets of the row's segment, after the scope's derivation."""
    answer: Callable[[], Sql]
    """Returns the answer's rows in that segment. For a query this mines, so avoid calling it."""
    figures: dict[str, Any] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def all_ids(self) -> list[int]:
        return [each for part in self.ids for each in part]

    def count(self, *sets: Iterable[int], among: str = TRUE) -> tuple[int, ...]:
        """Count the baskets that contain each set, of those that meet the condition `among`."""
        counts = join(f"count(*) FILTER ({contains_all(ids)})" for ids in sets)
        return self.scope.engine.shards.sums(rows_of(self.baskets, among, counts))

    def check_count(self, count: int, total: int) -> None:
        """Check `min_support`, which is a share of `total`, and `min_count`."""
        spec = self.scope.question
        needed = max(1, ceil(float_lower_bound(spec.min_support) * total))
        if spec.min_support and count < needed:
            self.reasons["min_support"] = (
                f"its count is {count:,}, and {to_float(spec.min_support):g} of {total:,} "
                f"takes {needed:,}"
            )
        if (spec.min_count or spec.since_launch) and count < spec.least_count:
            self.reasons["min_count"] = f"its count is {count:,}, below {spec.least_count:,}"

    def check_minimum(self, measure: str, value: Fraction | float | None) -> None:
        """Check the option `min_<measure>`. An undefined value fails any minimum above 0."""
        least = getattr(self.scope.question, f"min_{measure}")
        exact = float_lower_bound(least and str(least))
        tolerance = Fraction(1, 10**12) if isinstance(value, float) else 0
        if exact and (value is None or value * (1 + tolerance) < exact):
            figure = shown(float(value) if isinstance(value, Fraction) else value)
            self.reasons[f"min_{measure}"] = (
                f"its {measure} is {figure}, and the least allowed is {to_float(str(least)):g}"
            )

    def check_where(self) -> None:
        """The last part is `rhs`, and the earlier ones are `lhs`. They need not have been sold."""
        scope, engine = self.scope, self.scope.engine
        if not scope.question.where:
            return
        dictionary = Dictionary(engine, self.given)
        own = Scope(scope.question, dictionary, scope.info, scope.budget, scope.derivation)
        if condition := own.constraint.condition:
            slots: dict[str, Sql | int] = {"given": self.given, "last": len(self.ids) - 1}
            row, sets = sql("queries/why:row", **slots), sql("queries/why:sides", **slots)
            if not engine.run(
                own.filter_by_constraint(row, condition, sets), own.constraint.values
            ):
                self.reasons["where"] = f"it does not satisfy {scope.question.where}"

    def has_part(self, column: str, part: int) -> Sql:
        """The condition that a list `column` of the answer has exactly the items of a part."""
        return sql("queries/why:has_part", column=Sql(column), given=self.given, part=part)


def contains_all(ids: Iterable[int]) -> Sql:
    """The condition that a basket has all these items."""
    return join([TRUE, *(f"list_contains(items, {each})" for each in ids)], " AND ")


def ratio(numerator: int, denominator: int) -> Fraction | None:
    return Fraction(numerator, denominator) if denominator else None
