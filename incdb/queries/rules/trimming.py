"""Cutting an answer down. Each row is judged against the other rows of its segment."""

from fractions import Fraction

from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.queries.rules.spec import RuleSpec
from incdb.storage.per_segment import PerSegment, round_up


def lift(question: RuleSpec, baskets: Sql) -> Sql:
    """A rule's lift, as SQL: against its `expected` count if the question has `adjust`."""
    return Sql("n / expected") if question.adjust else plain_lift(baskets)


def plain_lift(baskets: Sql) -> Sql:
    return Sql(f"n::DOUBLE * {baskets} / (lhs_n::DOUBLE * rhs_n)")


def has_lift(question: RuleSpec, sizes: PerSegment) -> Sql:
    """A test of rules, in whole numbers unless they are adjusted.

    No lift is above the number of baskets, or has a denominator above its square.
    """
    min_lift = question.min_lift
    if question.adjust:
        return formulas.at_least("n / expected", float(Fraction(min_lift or 0)))
    least = round_up(
        min(float_lower_bound(min_lift), Fraction(sizes.high + 1)), max(1, sizes.high**2)
    )
    found = f"n::HUGEINT * {sizes.of()} * {least.denominator}"
    return Sql(f"{found} >= lhs_n::HUGEINT * rhs_n * {least.numerator}")


def without_redundant(scope: Scope, frequent: Frequent, rules: Sql) -> Statement:
    """Take ever more items from each left side, until a rule as confident turns up or none can."""
    engine, alike = scope.engine, "lhs_key, rhs_key"
    rules = engine.make("rules", rows_of(rules))
    probes = engine.make(
        "probes", sql("mining/trimming:first_probes", rules=rules, known=frequent.known)
    )
    beaten = engine.make("beaten", rows_of(rules, "false", alike))
    while steps := engine.value(rows_of(probes, "spare > 0", "sum(len(rest))")):
        scope.budget.admit_candidates(steps, "rules")
        smaller = engine.make(
            "probes", sql("mining/trimming:next_probes", probes=probes, items=frequent.items)
        )
        engine.drop(probes)
        engine.insert(beaten, sql("mining/trimming:beaten_rules", probes=smaller, rules=rules))
        probes = engine.make("probes", _without(smaller, beaten, alike))
        engine.drop(smaller)
    return _without(rules, beaten, alike)


def _without(rows: Sql, others: Sql, alike: str) -> Statement:
    return rows_of(Sql(f"({rows_of(rows)}) ANTI JOIN {others} USING ({alike})"))
