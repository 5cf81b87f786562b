"""Explaining an empty answer of rules by its confidence or its lift."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from incdb.engine.sql import TRUE, sql
from incdb.errors import BudgetError
from incdb.messages import Mention, Message
from incdb.mining.budget import Budget
from incdb.mining.frequent import Frequent
from incdb.mining.scope import Scope
from incdb.queries.empty import rounded
from incdb.queries.frequent.miner import within_max_support
from incdb.queries.rules import generation, trimming
from incdb.queries.rules.spec import RuleSpec

_BUDGET = Budget(1_000_000)
"""An explanation gives up if it would have to make more rules than this."""


def explain_weak_rules(scope: Scope[RuleSpec], frequent: Frequent) -> Iterator[str]:
    """Lower `min_confidence` step by step until there are rules, and describe the best of them."""
    question = scope.question
    asked = Fraction(question.min_confidence or 0)
    lift = trimming.lift(question, frequent.baskets())
    confidences = [asked * 3 / 4, asked / 4, Fraction(0)]
    if question.min_lift:
        confidences.insert(0, asked)
    for confidence in dict.fromkeys(confidences):
        relaxed = scope.with_question(replace(question, min_confidence=str(confidence)), _BUDGET)
        try:
            tested = generation.tested_rules(relaxed, frequent)
        except BudgetError:
            if asked or question.min_lift:
                lift_or = Message("{min_lift} or ") if question.min_lift else ""
                advice = Message("Try a lower {}{min_confidence}.", lift_or)
                yield "No rule of the frequent sets meets all conditions. " + advice
            return
        found = scope.engine.held("rules", within_max_support(scope, frequent, tested))
        if not found.size:
            continue
        has_lift = trimming.has_lift(question, frequent) if question.min_lift else TRUE
        measures = sql("queries/rules:best_measures", rules=found, has_lift=has_lift, lift=lift)
        best_confidence, best_lift, its_confidence = scope.engine.row(measures)
        if best_confidence is not None:
            yield _try_lower("confidence", asked, best_confidence)
            return
        also = Message(" with {min_confidence}", min_confidence=rounded(its_confidence))
        min_lift = Fraction(question.min_lift or 0)
        yield _try_lower("lift", min_lift, best_lift, "" if confidence == asked else also)
        return


def _try_lower(measure: str, asked: Fraction, highest: float, also: str = "") -> str:
    scale, unit = (100, "%") if measure == "confidence" else (1, "")
    wanted, found = f"{float(scale * asked):g}{unit}", f"{scale * highest:.4g}{unit}"
    lower = Mention.of(f"min_{measure}", rounded(highest))
    return (
        f"No rule that meets the other conditions has a {measure} of {wanted} or more. "
        + Message("The highest is {}, so {}{} gives rows.", found, lower, also)
    )
