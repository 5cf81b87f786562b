"""Rules from frequent itemsets, made by moving one more item at a time to one side."""

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, Statement, join, rows_of, sql
from incdb.messages import Message
from incdb.mining.budget import ITEMSETS, Counted
from incdb.mining.frequent import Frequent
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.queries.rules.spec import RuleSpec
from incdb.queries.tallies import tallied
from incdb.storage.per_segment import round_up

RULES = Counted(
    "rules", Message("raise {min_confidence}, add 'count(rhs) = 1', ") + ITEMSETS.advice
)


def tested_rules(scope: Scope[RuleSpec], frequent: Frequent) -> Table:
    """The rules that reach the confidence and `min_customers`, with their `expected` counts."""
    found = tallied.with_enough_customers(scope, frequent, _generate(scope, frequent))
    return scope.engine.held("rules", tallied.adjusted(scope, frequent, found))


def _generate(scope: Scope[RuleSpec], frequent: Frequent) -> Table:
    """The rules that reach the confidence and pass the constraint.

    A rule is its segment, and the keys, counts and sizes of its set and its two sides.
    """
    engine, pushdown, known = scope.engine, scope.pushdown, frequent.known
    confident = _confident(scope, frequent.sizes.high)
    engine.report("making rules")
    grows_rhs = _looseness(pushdown.rhs) <= _looseness(pushdown.lhs)
    bounds = pushdown.rhs if grows_rhs else pushdown.lhs
    movable = sql(
        "queries/rules:movable_items",
        items=frequent.items,
        facts=scope.facts,
        is_allowed=Sql(bounds.keep or TRUE),
    )
    unsplit = sql(
        "queries/rules:first_splits", sets=frequent.sets, min_size=max(2, pushdown.s.min_size)
    )
    splits = engine.make("splits", unsplit)
    rules = engine.make("rules", rows_of(_as_rules(splits, frequent, True, confident), "false"))
    for size in range(1, (bounds.max_size or 2**31) + 1):
        moves = engine.value(sql("queries/rules:count_moves", splits=splits, size=size))
        if not moves:
            break
        scope.budget.admit_candidates(moves * 4, RULES)
        grown = sql("queries/rules:grow", splits=splits, movable=movable, size=size)
        if bounds.prune:
            passing = scope.filter_sets(known, bounds.prune)
            grown = sql("queries/rules:prune_side", splits=grown, known=known, passing=passing)
        if grows_rhs and size != bounds.max_size:
            grown = sql(
                "queries/rules:prune_confidence",
                splits=grown,
                counts=frequent.side_counts,
                same_baskets=_same_baskets(frequent, "lhs"),
                test=confident,
            )
        previous, splits = splits, engine.make("splits", grown, scope.constraint.values)
        engine.drop(previous)
        if size >= bounds.min_size:
            found = _as_rules(splits, frequent, grows_rhs, confident)
            if condition := scope.constraint.condition:
                found = scope.filter_by_constraint(found, condition, known)
            rules.size += engine.insert(rules, found, scope.constraint.values)
            scope.budget.admit(rules.size, RULES)
    return rules


def _looseness(bounds: cfq.Bounds) -> tuple[int, bool]:
    """How little the constraint restricts a side. The more restricted side is cheaper to list."""
    return bounds.max_size or 2**31, bounds.keep is None


def _as_rules(splits: Table, frequent: Frequent, grows_rhs: bool, confident: Sql) -> Statement:
    grown, rest = Sql("side"), Sql("xor(key, side)")
    return sql(
        "queries/rules:confident",
        splits=splits,
        counts=frequent.side_counts,
        lhs_same_baskets=_same_baskets(frequent, "lhs"),
        rhs_same_baskets=_same_baskets(frequent, "rhs"),
        more=join(f"split.{column}" for column in frequent.columns),
        lhs=rest if grows_rhs else grown,
        rhs=grown if grows_rhs else rest,
        test=confident,
    )


def _same_baskets(frequent: Frequent, side: str) -> Sql:
    """The condition that a side's count is of the baskets in which its rule is measured."""
    return Sql(f"{side}.launch = split.launch") if "launch" in frequent.columns else TRUE


def _confident(scope: Scope[RuleSpec], baskets: int) -> Sql:
    """The test of `min_confidence` in whole numbers. A denominator is at most `baskets`."""
    least = round_up(float_lower_bound(scope.question.min_confidence), max(baskets, 1))
    number = "BIGINT" if baskets < 2**31 else "HUGEINT"
    return Sql(f"split.n::{number} * {least.denominator} >= lhs.n::{number} * {least.numerator}")
