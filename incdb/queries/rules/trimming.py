"""Cutting an answer down. Each row is judged against the other rows of its segment."""

from fractions import Fraction

from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.question import Question, float_lower_bound
from incdb.mining.scope import Scope
from incdb.storage.per_segment import PerSegment, round_up

KINDS = ("all", "closed", "maximal")


def of_kind(scope: Scope, frequent: Frequent, sets: Sql) -> Statement:
    """The `sets` that lie in no other (maximal), or in none with the same count (closed).

    A constraint may leave *gaps*: sets that fail it, between two that pass. All are tracked, and
    a superset's count is handed down through them.
    """
    engine = scope.engine
    sets = above = engine.make("sets", rows_of(sets), scope.constraint.values)
    longer = rows_of(frequent.sets, "len(items) > 1", "key, items")
    gaps = engine.make("gaps", _without(longer, sets, "key"))
    covered = engine.make("covered", rows_of(sets, "false", "key, n"))
    while above.size:
        below = engine.make(
            "below", sql("mining/trimming:subset_keys", sets=above, items=frequent.items)
        )
        engine.insert(covered, rows_of(below))
        above = engine.make("above", rows_of(Sql(f"{gaps} JOIN {below} USING (key)")))
        engine.drop(below)
    return _without(sets, covered, "key, n" if scope.question.kind == "closed" else "key")


def lift(question: Question, baskets: Sql) -> Sql:
    """A rule's lift, as SQL: against its `expected` count if the question has `adjust`."""
    return Sql(
        "n / expected" if question.adjust else f"n::DOUBLE * {baskets} / (lhs_n::DOUBLE * rhs_n)"
    )


def has_lift(question: Question, sizes: PerSegment) -> Sql:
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


def best(rows: Sql, question: Question) -> Statement:
    """The `top` rows, of all or for each side, with any that tie with the last."""
    groups = f"{question.per}_key" if question.per else "segment" if question.by else None
    order = formulas.best_first("n" if question.rank_by == "count" else question.rank_by)
    window = f"PARTITION BY {groups} ORDER BY {order}" if groups else f"ORDER BY {order}"
    return Statement(f"{rows_of(rows)} QUALIFY rank() OVER ({window}) <= {question.top}")


def _without(rows: Sql, others: Sql, alike: str) -> Statement:
    return rows_of(Sql(f"({rows_of(rows)}) ANTI JOIN {others} USING ({alike})"))
