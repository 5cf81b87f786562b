"""The checks of `why` that itemsets and rules share.

Most options judge a row by its own counts. Three compare it with other rows: `kind`, `redundant`
and `one_per_itemset`. They are checked by mining the few sets that it is compared with, as though
the query had been relaxed enough for the row to pass the rest. Only `top` needs the whole answer.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from typing import Any, SupportsFloat, TypeVar

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.errors import BudgetError
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.scope import Scope
from incdb.queries.frequent.miner import frequent_miner_of
from incdb.queries.frequent.spec import FrequentSpec
from incdb.queries.inquiry import Inquiry, ratio
from incdb.queries.options import to_float
from incdb.queries.survey import sizes_of
from incdb.queries.tallies import one_row
from incdb.queries.verdict import shown

F = TypeVar("F", bound=FrequentSpec)

_REMOVABLE = {"max_support", "min_confidence", "min_lift", "min_customers", "where"}
_RARE_ROW_BUDGET = Budget(50_000)
"""Mining at the count of a row that is not frequent could otherwise take minutes."""


def count_row(
    inquiry: Inquiry[FrequentSpec], subsets: Iterable[Iterable[int]]
) -> tuple[int, int, list[int]]:
    """Record the count and the support, and check their thresholds.

    Returns the number of baskets, the row's count, and the counts of some `subsets`.
    """
    spec = inquiry.scope.question
    launch, among = None, "true"
    if spec.since_launch:
        launch = _launch(inquiry)
        among = f"start::DATE >= '{launch}'" if launch else "false"
    total, count, *others = inquiry.count([], inquiry.all_ids, *subsets, among=among)
    inquiry.figures.update(count=count, support=ratio(count, total))
    if spec.since_launch:
        inquiry.figures.update(launch=launch, baskets=total)
    inquiry.check_count(count, total)
    if spec.min_customers and spec.min_count == spec.min_customers and not spec.min_support:
        inquiry.reasons.pop("min_count", None)  # it is implied by `min_customers`
    if spec.max_support and count and count / total > to_float(spec.max_support):
        inquiry.reasons["max_support"] = (
            f"its support is {shown(count / total)}, above {to_float(spec.max_support):g}"
        )
    return total, count, others


def _launch(inquiry: Inquiry[FrequentSpec]) -> date | None:
    """The latest of the items' launches, or None if one of them was never sold."""
    engine, ids = inquiry.scope.engine, inquiry.all_ids
    days = engine.shards.gather(sql("queries/why:first_days", baskets=inquiry.baskets, ids=ids))
    launch: date | None = engine.value(sql("queries/why:launch", shards=days, items=len(set(ids))))
    return launch


def check_items_and_sums(inquiry: Inquiry[FrequentSpec]) -> None:
    inquiry.figures.update(one_row.sums(inquiry))
    inquiry.check_minimum("customers", inquiry.figures.get("customers"))
    inquiry.check_where()


@contextmanager
def relaxed(inquiry: Inquiry[F], options: str) -> Iterator[Inquiry[F]]:
    """Yield the inquiry for a query without the conditions that the row has failed so far.

    A threshold that it failed is lowered to its count. If that needs too much mining, a note says
    that the `options` were not checked.
    """
    scope, spec, count = inquiry.scope, inquiry.scope.question, inquiry.figures["count"]
    changes: dict[str, Any] = dict.fromkeys(_REMOVABLE & inquiry.reasons.keys())
    is_rare = "min_support" in inquiry.reasons or count < spec.least_count
    if is_rare:
        changes |= {"min_support": None, "min_count": count}
    if "where" in changes:
        changes["params"] = {}
    spec, budget = replace(spec, **changes), _RARE_ROW_BUDGET if is_rare else scope.budget
    measures = scope.measures.values()
    scope = Scope(spec, scope.dictionary, scope.info, budget, scope.derivation, measures)
    try:
        yield replace(inquiry, scope=scope)
    except BudgetError:
        if not inquiry.reasons:
            raise
        inquiry.notes.append(f"There are too many rows to compare it with, to check {options}.")


def is_kept(inquiry: Inquiry[FrequentSpec], baskets: Table, **changes: Any) -> bool:
    """Whether the row is in the answer for some baskets, with no `top` and with other options."""
    spec, engine = inquiry.scope.question, inquiry.scope.engine
    least = spec.min_count if spec.has_threshold else inquiry.figures["count"]
    thresholds: dict[str, Any] = {"min_support": spec.min_support, "min_count": least}
    trial = replace(spec.without_top(), **thresholds | changes)
    scope = inquiry.scope.over(EncodedBaskets.of(inquiry.baskets)).with_question(
        trial, inquiry.scope.budget
    )
    miner = frequent_miner_of(trial)
    frequent = miner.find(scope, EncodedBaskets.of(baskets), sizes_of(scope, baskets))
    tables = {"rows": miner.kept_rows(scope, frequent), "items": frequent.items}
    lhs_ids = inquiry.ids[0] if spec.has_sides else None
    rows = sql("queries/why:has_row", **tables, ids=inquiry.all_ids, lhs_ids=lhs_ids)
    return bool(engine.run(rows, scope.constraint.values))


def check_top(inquiry: Inquiry[FrequentSpec], count_better: Callable[[], int]) -> None:
    """`count_better` counts the rows of the answer that outrank one which fails other options."""
    spec = inquiry.scope.question
    if not spec.top:
        return
    is_out = count_better() >= spec.top if inquiry.reasons else not answer_row(inquiry, "1")
    if is_out and not spec.has_threshold and not inquiry.figures["count"]:
        inquiry.reasons["top"] = "it is in no basket"
    elif is_out:
        inquiry.reasons["top"] = f"it is not among the best {spec.top:,} by {spec.rank_by}"


def answer_row(inquiry: Inquiry[FrequentSpec], columns: str) -> tuple[Any, ...] | None:
    """Some columns of the row, if it is in the answer."""
    parts = enumerate(inquiry.scope.question.item_columns)
    is_row = join((f"({inquiry.has_part(column, part)})" for part, column in parts), " AND ")
    return next(iter(inquiry.scope.engine.run(rows_of(inquiry.answer(), is_row, columns))), None)


def count_above(
    inquiry: Inquiry[FrequentSpec], rows: Sql, column: str, own: SupportsFloat | None
) -> int:
    """The number of `rows` with a better value than the row's `own`, which may be undefined."""
    is_p_value = column == "p_value"  # the only measure of which less is better
    better = sql("queries/why:count_above", rows=rows, column=name(column), is_p_value=is_p_value)
    value = None if own is None else float(own)
    return int(inquiry.scope.engine.value(better, {"own": value}))
