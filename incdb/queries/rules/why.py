"""`why` for one rule."""

from collections.abc import Collection
from typing import Any

from incdb.engine.sql import TRUE, join, name, rows_of, sql
from incdb.mining.measures import formulas
from incdb.queries.frequent import why
from incdb.queries.inquiry import Inquiry, ratio
from incdb.queries.rules.generation import counts_of_answer
from incdb.queries.rules.spec import RuleSpec
from incdb.queries.tallies import one_row

_LEVELS = {"lhs_level", "rhs_level"}


def explain(inquiry: Inquiry[RuleSpec]) -> None:
    spec, figures = inquiry.scope.question, inquiry.figures
    total, count, (lhs_count, rhs_count) = why.count_row(inquiry, inquiry.ids)
    figures["confidence"] = ratio(count, lhs_count)
    figures["lift"] = ratio(count * total, lhs_count * rhs_count)
    figures.update(lhs_count=lhs_count, rhs_count=rhs_count)
    if spec.adjust:
        expected = one_row.expected(inquiry, *inquiry.ids)
        lift = count / expected if expected else None
        figures.update(expected=expected, plain_lift=figures["lift"], lift=lift)
    figures.update(_measures(inquiry, total, spec.measures))
    for measure in ("confidence", "lift"):
        inquiry.check_minimum(measure, figures[measure])
    why.check_items_and_sums(inquiry)
    _check_levels(inquiry)
    compares = spec.one_per_itemset or not spec.redundant
    if compares and count and not inquiry.reasons.keys() & _LEVELS:
        with why.relaxed(inquiry, "redundant or one_per_itemset") as relaxed:
            _check_other_rules(relaxed)
    why.check_top(inquiry, lambda: _count_better(inquiry, total))
    if "p_adjusted" in spec.measures:  # it depends on the number of rules that were tested
        (figures["p_adjusted"],) = why.answer_row(inquiry, "p_adjusted") or (None,)


def _measures(inquiry: Inquiry[RuleSpec], total: int, names: Collection[str]) -> dict[str, Any]:
    figures = inquiry.figures
    if not (names and figures["count"]):
        return dict.fromkeys(names)
    counts = {key: figures[key] for key in ("count", "lhs_count", "rhs_count")}
    rule = sql("queries/why:one_rule", **counts, expected=float(figures.get("expected", 0)))
    measured = formulas.add(
        rule, names, total, tested=1, are_adjusted=bool(inquiry.scope.question.adjust)
    )
    values = inquiry.scope.engine.row(rows_of(measured, columns=join(map(name, names))))
    return dict(zip(names, values, strict=True))


def _check_levels(inquiry: Inquiry[RuleSpec]) -> None:
    scope, (lhs, rhs) = inquiry.scope, inquiry.ids
    is_in_rule = f"list_contains({list(lhs)}, first) AND list_contains({list(rhs)}, second)"
    if scope.conflicts and scope.engine.count(scope.conflicts, is_in_rule):
        for level in sorted(scope.question.arguments().keys() & _LEVELS):
            inquiry.reasons[level] = "one item has both a value on its left and one on its right"


def _check_other_rules(inquiry: Inquiry[RuleSpec]) -> None:
    """A rule is compared only with rules over its own items, so the other items are left out."""
    spec = inquiry.scope.question
    narrowed = sql("queries/why:narrowed", baskets=inquiry.baskets, ids=inquiry.all_ids)
    baskets = inquiry.scope.engine.shards.make("baskets", narrowed)
    all_rules = {"one_per_itemset": False} if spec.one_per_itemset else {}
    if not (spec.redundant or why.is_kept(inquiry, baskets, **all_rules)):
        inquiry.reasons["redundant"] = "a rule with a part of its left side is as confident"
    redundant = spec.redundant or "redundant" in inquiry.reasons
    if spec.one_per_itemset and not why.is_kept(inquiry, baskets, redundant=redundant):
        inquiry.reasons["one_per_itemset"] = "another rule over the same items comes first"


def _count_better(inquiry: Inquiry[RuleSpec], total: int) -> int:
    """The number of rules in the answer that rank above this one for `top`."""
    spec = inquiry.scope.question
    is_rival = inquiry.has_part(spec.per, spec.item_columns.index(spec.per)) if spec.per else TRUE
    rivals = rows_of(inquiry.answer(), f"({is_rival})")
    if spec.rank_by not in formulas.FORMULAS:
        return why.count_above(inquiry, rivals, spec.rank_by, inquiry.figures[spec.rank_by])
    measure = "p_value" if spec.rank_by in formulas.P_VALUES else spec.rank_by
    own = _measures(inquiry, total, [measure])[measure]
    is_adjusted = bool(spec.adjust)
    counts = counts_of_answer(rivals, is_adjusted=is_adjusted)
    rivals = formulas.add(counts, [measure], name("baskets"), tested=1, are_adjusted=is_adjusted)
    return why.count_above(inquiry, rivals, measure, own)
