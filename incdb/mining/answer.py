"""From frequent sets to the rows that users see."""

from dataclasses import replace

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.errors import UsageError
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.scope import Scope
from incdb.queries.rules import generation, trimming
from incdb.queries.tallies import tallied
from incdb.storage.dictionary import Decoder
from incdb.storage.per_segment import PerSegment

_BY = "incdb_by"
"""The columns of a segment's value are numbered, until `named` gives them the user's names."""


def answer(scope: Scope, frequent: Frequent) -> Table:
    """The question's rows, in their order."""
    decoder = scope.decoder(frequent.items)
    if scope.question.is_rules:
        rows = _rule_rows(scope, frequent, decoder)
    else:
        rows = sql(
            "mining/answer:itemsets",
            sets=decoder.with_ordinals(_with_sums(scope, frequent, kept_sets(scope, frequent))),
            items=decoder.items(),
            baskets=frequent.sizes.of(),
            more=join(
                [
                    *decoder.label_columns(itemset="ordinals"),
                    *tallied.columns(scope),
                    *by_column(scope),
                ]
            ),
            segment=_first_order(scope),
        )
    return named(scope, scope.engine.make("answer", rows, scope.constraint.values))


def kept_rows(scope: Scope, frequent: Frequent) -> Sql:
    """The rows of the answer, still as keys and counts. It needs the constraint's values."""
    return (kept_rules if scope.question.is_rules else kept_sets)(scope, frequent)


def kept_sets(scope: Scope, frequent: Frequent) -> Sql:
    question = scope.question
    sets = scope.sets_passing(frequent.sets, scope.constraint.condition)
    sets = tallied.with_enough_customers(scope, frequent, sets)
    if frequent.closed:
        sets = rows_of(frequent.closed, columns="key, segment, items, n")
    elif question.kind != "all":
        sets = trimming.of_kind(scope, frequent, sets)
    return _best(scope, frequent, sets)


def tested_rules(scope: Scope, frequent: Frequent) -> Table:
    """The rules that reach the thresholds and pass the constraint, before any trimming."""
    found = tallied.with_enough_customers(scope, frequent, generation.generate(scope, frequent))
    return scope.engine.held("rules", tallied.adjusted(scope, frequent, found))


def kept_rules(scope: Scope, frequent: Frequent) -> Sql:
    """Rules as `generation.generate` gives them, with the measures asked for."""
    question, sizes = scope.question, frequent.sizes
    tested = tested_rules(scope, frequent)
    kept: Sql = tested
    if question.min_lift:
        kept = rows_of(kept, trimming.has_lift(question, sizes))
    if not question.redundant:
        kept = trimming.without_redundant(scope, frequent, kept)
    if needed := {*question.measures, question.rank_by} - {"count", *tallied.SUMS}:
        each = Statement(f"SELECT segment, count(*) AS n FROM {tested} GROUP BY segment")
        kept = formulas.add(
            kept,
            sorted(needed),
            sizes.of(),
            PerSegment.read(scope.engine, each).of(),
            are_adjusted=bool(question.adjust),
        )
    return _best(scope, frequent, kept)


def _best(scope: Scope, frequent: Frequent, rows: Sql) -> Sql:
    question = scope.question
    if question.rank_by in tallied.SUMS:
        rows = tallied.with_sums(scope, frequent, rows, question.rank_by)
    return trimming.best(rows, question) if question.top else rows


def _with_sums(scope: Scope, frequent: Frequent, rows: Sql) -> Sql:
    return tallied.with_sums(scope, frequent, rows, *tallied.columns(scope))


def _first_order(scope: Scope) -> Sql:
    """Rows that were picked by their value or their customers are shown in that order."""
    rank_by = scope.question.rank_by
    return Sql(by_order(scope) + f" {rank_by} DESC," * (rank_by in tallied.SUMS))


def by_column(scope: Scope, segment: str = "segment") -> list[str]:
    """With `by`, the columns to select last."""
    values = scope.question.by_columns(scope.dictionary.value_of(segment)).values()
    return [f"{value} AS {_BY}{number}" for number, value in enumerate(values)]


def by_order(scope: Scope) -> Sql:
    """With `by`, what an ORDER BY begins with."""
    numbers = range(len(scope.question.by_columns()))
    return join((f"{_BY}{number} ASC NULLS LAST," for number in numbers), " ")


def named(scope: Scope, rows: Table) -> Table:
    """Give the columns from `by_column` their names."""
    for number, column in enumerate(scope.question.by_columns()):
        if column.lower() in scope.engine.columns(rows):
            raise UsageError(
                f"The answer has a column {column!r} of its own. Rename by's in a SELECT."
            )
        scope.engine.run(f"ALTER TABLE {rows} RENAME COLUMN {_BY}{number} TO {name(column)}")
    return rows


def _rule_rows(scope: Scope, frequent: Frequent, decoder: Decoder) -> Statement:
    """Rules share their sides, so each side is decoded once."""
    engine, known = scope.engine, frequent.known
    found = engine.held("rules", _with_sums(scope, frequent, kept_rules(scope, frequent)))
    is_used = f"key IN (SELECT unnest([lhs_key, rhs_key]) FROM {found})"
    labels = decoder.label_columns(side="ordinals")
    sides = sql(
        "mining/answer:sides",
        sets=decoder.with_ordinals(known if found.size > known.size else rows_of(known, is_used)),
        items=decoder.items(),
        more=join(labels),
    )
    both = ["l.side_labels AS lhs_labels", "r.side_labels AS rhs_labels"] if labels else []
    baskets, sums = frequent.sizes.of("rule.segment"), tallied.columns(scope)
    if scope.question.adjust:
        plain = trimming.lift(replace(scope.question, adjust=()), baskets)
        sums += ["expected", f"{plain} AS plain_lift"]
    return sql(
        "mining/answer:rules",
        rules=found,
        sides=engine.make("sides", sides),
        baskets=baskets,
        lift=trimming.lift(scope.question, baskets),
        more=join(
            [*both, *map(name, scope.question.measures), *sums, *by_column(scope, "rule.segment")]
        ),
        segment=_first_order(scope),
    )
