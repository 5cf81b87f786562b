"""The tallies of one row that `why` explains, added up in the baskets of its segment."""

from collections.abc import Sequence
from typing import Any

from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.measures.tallies import TOTALS
from incdb.queries.inquiry import Inquiry, contains_all
from incdb.queries.spec import Spec
from incdb.queries.tallies import tallied
from incdb.queries.tallies.expected import in_strata, with_expected


def sums(inquiry: Inquiry[Spec]) -> dict[str, Any]:
    """The row's `customers` and `value`, where the baskets have them."""
    scope, engine = inquiry.scope, inquiry.scope.engine
    if not (totals := tallied.columns(scope)):
        return {}
    holders = rows_of(inquiry.baskets, contains_all(inquiry.all_ids))
    tallies = scope.over(EncodedBaskets.of(engine.shards.make("holders", holders))).tallies
    sets = _as_sets(inquiry, [inquiry.all_ids])
    row = engine.row(tallied.with_totals(scope, sets, tallies.sums(TOTALS, sets)))
    return dict(zip(totals, row[-len(totals) :], strict=True))


def expected(inquiry: Inquiry[Spec], lhs: Sequence[int], rhs: Sequence[int]) -> float:
    """The number of baskets in which chance would put both sides, within the strata of `adjust`."""
    scope = inquiry.scope.over(EncodedBaskets.of(inquiry.baskets))
    strata = in_strata(scope, _as_sets(inquiry, [lhs, rhs]))
    rule = sql("mining/expected:one_rule", lhs_size=len(lhs), rhs_size=len(rhs))
    found = with_expected(scope, rule, strata)
    return float(scope.engine.value(f"SELECT expected FROM {found}") or 0)


def _as_sets(inquiry: Inquiry[Spec], sets: Sequence[Sequence[int]]) -> Statement:
    lists = Sql([list(ids) for ids in sets])
    return sql("queries/why:sets", lists=lists, segment=inquiry.segment)
