"""Rules from frequent itemsets, made by moving one more item at a time to one side."""

from fractions import Fraction
from math import ceil

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, Statement, rows_of, sql
from incdb.mining.scope import Scope

_FINEST = 10**19
"""Confidences are compared as whole numbers, which must fit 128 bits."""


def generate(scope: Scope, frequent: Sql, known: Table) -> Table:
    """The rules that reach the confidence and pass the constraint.

    `known` has the counts of the `frequent` sets' subsets. A rule is its three keys and counts.
    """
    engine, pushdown = scope.engine, scope.pushdown
    engine.report("making rules")
    grows_rhs = _openness(pushdown.rhs) <= _openness(pushdown.lhs)
    bounds = pushdown.rhs if grows_rhs else pushdown.lhs
    movable = sql("mining/movable_items", facts=scope.facts, keep=Sql(bounds.keep or TRUE))
    splits = engine.make("splits", sql("mining/unsplit", sets=frequent, least=pushdown.s.min_size))
    rules = engine.make("rules", rows_of(_confident_rules(scope, splits, known, True), "false"))
    for size in range(1, (bounds.max_size or 2**31) + 1):
        moves = engine.value(sql("mining/count_moves", splits=splits, size=size))
        if not moves:
            break
        scope.budget.admit_candidates(moves * 4, "rules")
        grown = sql("mining/grow_side", splits=splits, movable=movable, size=size)
        if bounds.prune:
            passing = scope.sets_passing(known, bounds.prune)
            grown = sql("mining/prune_side", splits=grown, known=known, passing=passing)
        if grows_rhs and size != bounds.max_size:
            grown = sql(
                "mining/prune_confidence", splits=grown, known=known, test=_confident(scope)
            )
        previous, splits = splits, engine.make("splits", grown, scope.constraint.values)
        engine.drop(previous)
        if size >= bounds.min_size:
            found = _confident_rules(scope, splits, known, grows_rhs)
            if condition := scope.constraint.condition:
                found = scope.passing(found, condition, known)
            rules.size += engine.insert(rules, found, scope.constraint.values)
            scope.budget.admit(rules.size, "rules")
    return rules


def _openness(bounds: cfq.Bounds) -> tuple[int, bool]:
    """The side that is held tighter is the cheaper one to list."""
    return bounds.max_size or 2**31, bounds.keep is None


def _confident_rules(scope: Scope, splits: Table, known: Table, grows_rhs: bool) -> Statement:
    grown, rest = Sql("side"), Sql("xor(key, side)")
    return sql(
        "mining/rules",
        splits=splits,
        known=known,
        lhs=rest if grows_rhs else grown,
        rhs=grown if grows_rhs else rest,
        test=_confident(scope),
    )


def _confident(scope: Scope) -> Sql:
    least = Fraction(scope.question.min_confidence or 0)
    if least.denominator > _FINEST:
        least = Fraction(ceil(least * _FINEST), _FINEST)
    number = "BIGINT" if least.denominator < 2**20 else "HUGEINT"
    return Sql(f"split.n::{number} * {least.denominator} >= lhs.n::{number} * {least.numerator}")
