"""`why` for one partner of an item."""

from dataclasses import replace

from incdb.engine.sql import rows_of, sql
from incdb.errors import UsageError
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.queries.inquiry import Inquiry, contains_all, ratio
from incdb.queries.related.ranking import Ranking
from incdb.queries.related.spec import Related
from incdb.queries.survey import sizes_of


def explain(inquiry: Inquiry[Related]) -> None:
    """A partner that fails `min_count` or `where` has no rank and no score."""
    spec, figures = inquiry.scope.question, inquiry.figures
    if len(inquiry.all_ids) != 2:
        raise UsageError("For related, why takes one item and one partner.")
    total, count, own, partner = inquiry.count([], inquiry.all_ids, *inquiry.ids)
    figures.update(rank=None, score=None, count=count, support=ratio(count, total))
    figures.update(confidence=ratio(count, own), lift=ratio(count * total, own * partner))
    inquiry.check_count(count, total)
    inquiry.check_where()
    if not inquiry.reasons:
        figures["rank"], figures["score"] = _rank(inquiry)
        if figures["rank"] > spec.n:
            inquiry.reasons["n"] = f"its rank is {figures['rank']:,}, beyond {spec.n:,}"


def _rank(inquiry: Inquiry[Related]) -> tuple[int, float]:
    """Rank all partners of the item."""
    scope, engine, item = inquiry.scope, inquiry.scope.engine, inquiry.all_ids[0]
    holders = EncodedBaskets(rows_of(inquiry.baskets, contains_all([item])), inquiry.baskets.size)
    pairs = sql("queries/why:partners", counts=holders.count_items(engine), item=item)
    items = EncodedBaskets.of(inquiry.baskets).count_items(engine)
    unlimited = scope.with_question(replace(scope.question, n=items.size), scope.budget)
    ranking = Ranking(unlimited, sizes_of(scope, inquiry.baskets), items)
    partners = ranking.partners(pairs)
    rows = ranking.rows(partners, ranking.cutoffs(partners))
    is_row = f"({inquiry.has_part('[item]', 0)}) AND ({inquiry.has_part('[related]', 1)})"
    rank, score = engine.row(rows_of(rows, is_row, "rank, score"))
    return rank, score
