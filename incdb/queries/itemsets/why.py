"""`why` for one itemset."""

from math import prod

from incdb.engine.sql import rows_of
from incdb.queries.frequent import why
from incdb.queries.inquiry import Inquiry, contains_all, ratio
from incdb.queries.itemsets.spec import Itemsets


def explain(inquiry: Inquiry[Itemsets]) -> None:
    spec, ids = inquiry.scope.question, inquiry.all_ids
    total, count, item_counts = why.count_row(inquiry, ([each] for each in ids))
    inquiry.figures["lift"] = lift = ratio(count * total ** (len(ids) - 1), prod(item_counts))
    inquiry.check_minimum("lift", lift)
    why.check_items_and_sums(inquiry)
    if spec.kind != "all" and count:
        with why.relaxed(inquiry, "kind") as relaxed:
            _check_kind(relaxed, total, count)
    own = inquiry.figures[spec.rank_by]
    why.check_top(inquiry, lambda: why.count_above(inquiry, inquiry.answer(), spec.rank_by, own))


def _check_kind(inquiry: Inquiry[Itemsets], total: int, count: int) -> None:
    """A superset has the same count in the baskets that contain the set as it has in all."""
    spec, is_closed = inquiry.scope.question, inquiry.scope.question.kind == "closed"
    if spec.since_launch and spec.min_support and not is_closed:
        # A superset's threshold depends on its own launch, and so on all the baskets.
        is_kept = why.is_kept(inquiry, inquiry.baskets, max_support=None, min_lift=None)
    else:
        holders = rows_of(inquiry.baskets, contains_all(inquiry.all_ids))
        baskets = inquiry.scope.engine.shards.make("holders", holders)
        least = count if is_closed else spec.threshold(total)
        filters = dict.fromkeys(["min_support", "max_support", "min_lift"])
        is_kept = why.is_kept(inquiry, baskets, min_count=least, since_launch=False, **filters)
    if not is_kept:
        is_rare = inquiry.reasons.keys() & {"min_support", "min_count"}
        superset = "has the same count" if is_closed or is_rare else "is frequent too"
        inquiry.reasons["kind"] = f"it is not {spec.kind}, because a superset {superset}"
