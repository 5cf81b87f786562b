"""The tallies of one row that `why` explains, added up in the baskets of its segment."""

from collections.abc import Sequence
from typing import Any

from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.queries.inquiry import Inquiry, contains_all
from incdb.queries.spec import Spec
from incdb.queries.tallies import tallied


def sums(inquiry: Inquiry[Spec]) -> dict[str, Any]:
    """The row's `customers` and `value`, where the baskets have them."""
    scope, engine, found = inquiry.scope, inquiry.scope.engine, {}
    if names := tallied.columns(scope):
        holders = rows_of(inquiry.baskets, contains_all(inquiry.all_ids))
        tallies = scope.over(EncodedBaskets.of(engine.shards.make("holders", holders))).tallies
        for name in names:
            total = f"coalesce(sum(n), 0)::{scope.measures[name].total_type}"
            rows = tallies.sums(name, _as_sets(inquiry, [inquiry.all_ids]))
            found[name] = engine.value(rows_of(rows, columns=total))
    return found


def expected(inquiry: Inquiry[Spec], lhs: Sequence[int], rhs: Sequence[int]) -> float:
    """The number of baskets in which chance would put both sides, within the strata of `adjust`."""
    scope = inquiry.scope.over(EncodedBaskets.of(inquiry.baskets))
    strata = tallied.in_strata(scope, _as_sets(inquiry, [lhs, rhs]))
    rule = Statement(
        f"SELECT 1 AS lhs_key, 2 AS rhs_key, {len(lhs)} AS lhs_size, {len(rhs)} AS rhs_size"
    )
    found = tallied.with_expected(scope, rule, strata)
    return float(scope.engine.value(rows_of(found, columns="expected")) or 0)


def _as_sets(inquiry: Inquiry[Spec], sets: Sequence[Sequence[int]]) -> Statement:
    lists = Sql([list(ids) for ids in sets])
    return sql("queries/why:sets", lists=lists, segment=inquiry.segment)
