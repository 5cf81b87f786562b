"""A quick refusal of next rules whose `within` is too long for their threshold.

Over a long time, a customer's derived baskets all contain most of what that customer ever buys. If
one customer's baskets alone can reach the threshold, every combination of those items is frequent.
Mining only the busiest customer shows this at a small part of the cost of counting all pairs.
"""

from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import sql
from incdb.errors import BudgetError
from incdb.maintenance.maintainer import Change, History, Maintainer, Outcome
from incdb.maintenance.planner import Plan
from incdb.messages import Message
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.scope import Scope
from incdb.mining.search.one_off import search
from incdb.queries.next_rules.spec import NextRules
from incdb.queries.survey import sizes_of

_FEW_LINES = 1_000_000
"""With fewer lines than this, the search itself is refused soon enough."""


def check_busiest_customer(scope: Scope[NextRules], baskets: Table) -> None:
    """Raise a `BudgetError` if one customer's derived baskets have too many frequent sets."""
    engine, spec = scope.engine, scope.question
    if spec.within is None or not spec.has_threshold:
        return
    sizes = sizes_of(scope, baskets)
    threshold = spec.thresholds(sizes)
    busiest = sql(
        "queries/next_baskets:of_busiest", baskets=baskets, least=threshold.of(), lines=_FEW_LINES
    )
    if not (own := EncodedBaskets.of(engine.make("busiest", busiest))).size:
        return
    try:
        search(scope, own, own.count_items(engine), sizes, threshold)
    except BudgetError as error:
        customer = engine.value(f"SELECT customer::VARCHAR FROM {own.rows} LIMIT 1")
        raise BudgetError(
            f"Within {spec.within}, the {own.size:,} baskets of customer {customer} alone make "
            "too many itemsets frequent. "
            + Message(
                "Choose a shorter {within} or a higher threshold. If this value stands for "
                "unknown customers, list it in {anonymous}. {}",
                error.message,
                anonymous=[...],
            )
        ) from error


@dataclass(frozen=True)
class CheckedMaintainer(Maintainer):
    """Makes the same check before a view is mined."""

    scope: Scope[NextRules]
    inner: Maintainer

    def plan(self, change: Change, requested: str) -> Plan:
        return self.inner.plan(change, requested)

    def run(self, change: Change, plan: Plan, requested: str, history: History) -> Outcome:
        if plan.strategy == "remine":
            check_busiest_customer(self.scope, self.scope.engine.held("baskets", history.rows))
        return self.inner.run(change, plan, requested, history)
