"""Rules from frequent itemsets, made by moving one more item at a time to one side."""

from functools import partial

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.slicing import slices, streamed
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, rows_of, union
from incdb.messages import Message
from incdb.mining.budget import ITEMSETS, Counted
from incdb.mining.frequent import Frequent
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.queries.rules.spec import RuleSpec
from incdb.queries.tallies import tallied
from incdb.storage.per_segment import round_up

_sql = SqlFile("queries/rules")

RULES = Counted(
    "rules", Message("raise {min_confidence}, add 'count(rhs) = 1', ") + ITEMSETS.advice
)
_WORK_PER_MOVE = 8
"""Moving an item takes several joins, so it costs as much as this many rows of simple work."""


def tested_rules(scope: Scope[RuleSpec], frequent: Frequent) -> Table:
    """The rules that reach the confidence and `min_customers`, with their `expected` counts."""
    found = tallied.with_enough_customers(scope, frequent, _generate(scope, frequent))
    return scope.engine.held("rules", tallied.adjusted(scope, frequent, found))


def counts_of_answer(
    rules: Sql, *, keeps_all: bool = False, is_adjusted: bool = False
) -> Statement:
    """Give an answer's `rules` their counts for `formulas`, beside the sides or all columns."""
    return _sql("counts_of_answer", rules=rules, keeps_all=keeps_all, is_adjusted=is_adjusted)


def _generate(scope: Scope[RuleSpec], frequent: Frequent) -> Table:
    """The rules that reach the confidence and pass the constraint.

    A rule is its segment, and the keys, counts and sizes of its set and its two sides.
    """
    engine, pushdown, known = scope.engine, scope.pushdown, frequent.known
    confident = _confident(scope, frequent.sizes.high)
    engine.report("making rules")
    grows_rhs = _looseness(pushdown.rhs) <= _looseness(pushdown.lhs)
    bounds = pushdown.rhs if grows_rhs else pushdown.lhs
    movable = _sql(
        "movable_items",
        items=frequent.items,
        facts=scope.facts,
        is_allowed=Sql(bounds.keep or TRUE),
    )
    unsplit = _sql("first_splits", sets=frequent.sets, min_size=max(2, pushdown.s.min_size))
    splits = engine.make("splits", unsplit)
    as_rules = partial(
        _sql,
        "confident",
        counts=frequent.side_counts,
        has_launch="launch" in frequent.columns,
        grows_rhs=grows_rhs,
        is_confident=confident,
    )
    rules = engine.make("rules", rows_of(as_rules(splits=splits, size=0), "false"))
    for size in range(1, (bounds.max_size or 2**31) + 1):
        moves = engine.value(_sql("count_moves", splits=splits, size=size))
        if not moves:
            break
        scope.budget.admit_candidates(moves * 4, RULES)
        prunes_confidence = grows_rhs and size != bounds.max_size
        grown = _sql(
            "grow",
            splits=union(slices(engine, splits, _WORK_PER_MOVE * moves)),
            movable=movable,
            size=size,
            known=known,
            passing=scope.filter_sets(known, bounds.prune) if bounds.prune else None,
            counts=frequent.side_counts if prunes_confidence else None,
            has_launch=prunes_confidence and "launch" in frequent.columns,
            is_confident=confident,
            streamed=streamed("moved"),
        )
        previous, splits = splits, engine.make("splits", grown, scope.constraint.values)
        engine.drop(previous)
        if size >= bounds.min_size:
            found = as_rules(splits=splits, size=size)
            if condition := scope.constraint.condition:
                found = scope.filter_by_constraint(found, condition, known)
            rules.size += engine.insert(rules, found, scope.constraint.values)
            scope.budget.admit(rules.size, RULES)
    return rules


def _looseness(bounds: cfq.Bounds) -> tuple[int, bool]:
    """How little the constraint restricts a side. The more restricted side is cheaper to list."""
    return bounds.max_size or 2**31, bounds.keep is None


def _confident(scope: Scope[RuleSpec], baskets: int) -> Sql:
    """The test of `min_confidence` in whole numbers. A denominator is at most `baskets`."""
    least = round_up(float_lower_bound(scope.question.min_confidence), max(baskets, 1))
    number = "BIGINT" if baskets < 2**31 else "HUGEINT"
    return Sql(f"split.n::{number} * {least.denominator} >= lhs.n::{number} * {least.numerator}")
