"""Cutting an answer down. Each row is judged against the other rows of the same answer."""

from fractions import Fraction

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining import measures
from incdb.mining.family import Family
from incdb.mining.question import Question
from incdb.mining.scope import Scope

KINDS = ("all", "closed", "maximal")


def of_kind(scope: Scope, family: Family, sets: Sql, threshold: int) -> Statement:
    """The `sets` that lie in no other (maximal), or in none with the same count (closed).

    A constraint may leave *gaps*: sets that fail it, between two that pass. All are tracked, and
    a superset's count is handed down through them.
    """
    engine = scope.engine
    sets = above = engine.make("sets", rows_of(sets), scope.constraint.values)
    gaps = engine.make("gaps", sql("mining/gaps", tracked=family.tracked(threshold), sets=sets))
    covered = engine.make("covered", rows_of(sets, "false", "key, n"))
    while above.size:
        below = engine.make("below", sql("mining/subset_keys", sets=above, items=family.items))
        engine.insert(covered, rows_of(below))
        above = engine.make("above", sql("mining/reached_gaps", gaps=gaps, below=below))
        engine.drop(below)
    alike = Sql("key, n" if scope.question.kind == "closed" else "key")
    return sql("mining/without", rows=sets, others=covered, alike=alike)


def with_lift(rules: Sql, min_lift: str, baskets: int) -> Statement:
    """No lift is above `baskets`, or has a denominator above its square, which bounds the test."""
    least = _round_up(min(Fraction(min_lift), Fraction(baskets + 1)), max(1, baskets**2))
    return sql(
        "mining/with_lift",
        rules=rules,
        baskets=baskets,
        numerator=least.numerator,
        denominator=least.denominator,
    )


def without_redundant(scope: Scope, family: Family, rules: Sql, known: Table) -> Statement:
    """Take ever more items from each left side, until a rule as confident turns up or none can."""
    engine = scope.engine
    rules = engine.make("rules", rows_of(rules))
    probes = engine.make("probes", sql("mining/first_probes", rules=rules, known=known))
    beaten = engine.make("beaten", rows_of(rules, "false", "lhs_key, rhs_key"))
    alike = Sql("lhs_key, rhs_key")
    while steps := engine.value(rows_of(probes, "spare > 0", "sum(len(rest))")):
        scope.budget.admit_candidates(steps, "rules")
        smaller = engine.make(
            "probes", sql("mining/next_probes", probes=probes, items=family.items)
        )
        engine.drop(probes)
        engine.insert(beaten, sql("mining/beaten_rules", probes=smaller, rules=rules))
        probes = engine.make(
            "probes", sql("mining/without", rows=smaller, others=beaten, alike=alike)
        )
        engine.drop(smaller)
    return sql("mining/without", rows=rules, others=beaten, alike=alike)


def best(rows: Sql, question: Question) -> Statement:
    """The `top` rows, of all or for each side, with any that tie with the last."""
    return sql(
        "mining/best",
        rows=rows,
        groups=Sql(f"PARTITION BY {question.per}_key" if question.per else ""),
        order=measures.best_first("n" if question.rank_by == "count" else question.rank_by),
        top=question.top,
    )


def _round_up(number: Fraction, finest: int) -> Fraction:
    """The least fraction at or above `number` whose denominator is at most `finest`."""
    near = number.limit_denominator(finest)
    if near >= number:
        return near
    # Its neighbour p/q in the Farey sequence has p * near.denominator - q * near.numerator = 1.
    q = finest - (finest + pow(near.numerator, -1, near.denominator)) % near.denominator
    return Fraction((1 + q * near.numerator) // near.denominator, q)
