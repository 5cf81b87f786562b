"""Leaving out rules that have too low a lift, that are redundant, or that repeat an itemset."""

from fractions import Fraction

from incdb.engine.sql import Sql, SqlFile, Statement, sql
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.queries.rules.generation import RULES
from incdb.queries.rules.spec import RuleSpec
from incdb.storage.per_segment import round_up

_sql = SqlFile("queries/redundant_rules")


def lift(question: RuleSpec, baskets: Sql) -> Sql:
    """A rule's lift, as SQL: against its `expected` count if the question has `adjust`."""
    return Sql("n / expected") if question.adjust else plain_lift(baskets)


def plain_lift(baskets: Sql) -> Sql:
    return Sql(f"n::DOUBLE * {baskets} / (lhs_n::DOUBLE * rhs_n)")


def has_lift(question: RuleSpec, frequent: Frequent) -> Sql:
    """The condition that a rule reaches `min_lift`. Without `adjust` it compares whole numbers.

    The threshold is rounded to keep those numbers small, which changes no answer: a lift is at
    most the number of baskets, and its denominator is at most the square of that number.
    """
    min_lift, sizes = question.min_lift, frequent.sizes
    if question.adjust:
        return formulas.at_least("n / expected", float(Fraction(min_lift or 0)))
    least = round_up(
        min(float_lower_bound(min_lift), Fraction(sizes.high + 1)), max(1, sizes.high**2)
    )
    found = f"n::HUGEINT * {frequent.baskets()} * {least.denominator}"
    return Sql(f"{found} >= lhs_n::HUGEINT * rhs_n * {least.numerator}")


def without_redundant(scope: Scope, frequent: Frequent, rules: Sql) -> Statement:
    """The rules that are more confident than every rule with a subset of their left side.

    Each round removes one more item from the left sides of the rules that are not yet beaten.
    """
    engine = scope.engine
    rules = engine.held("rules", rules)
    first = _sql("first_probes", rules=rules, known=frequent.known)
    probes = engine.make("probes", first)
    beaten = engine.make("beaten", _sql("none_beaten", rules=rules))
    while steps := engine.value(_sql("count_steps", probes=probes)):
        scope.budget.admit_candidates(steps, RULES)
        step = _sql("next_probes", probes=probes, items=frequent.items)
        smaller = engine.make("probes", step)
        engine.drop(probes)
        engine.insert(beaten, _sql("beaten_rules", probes=smaller, rules=rules))
        probes = engine.make("probes", _sql("unbeaten", rows=smaller, beaten=beaten))
        engine.drop(smaller)
    return _sql("unbeaten", rows=rules, beaten=beaten)


def one_per_itemset(scope: Scope, frequent: Frequent, rules: Sql) -> Statement:
    """The most confident of the rules over the same items."""
    sides = scope.decoder(frequent.items).with_ordinals(frequent.known)
    return sql("queries/rules:one_per_itemset", rules=rules, sides=sides)
