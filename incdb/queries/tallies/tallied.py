"""The columns of an answer that come from tallies: `customers`, `value` and `expected`."""

from incdb.engine.engine import Table
from incdb.engine.sql import NULL, Sql, Statement, join, literal, rows_of, sql, union
from incdb.mining.frequent import Frequent
from incdb.mining.measures.sums import SIZE, Counts
from incdb.mining.scope import Scope
from incdb.queries.options import SUMS
from incdb.storage.details import Details


def expected_counts(adjust: tuple[str, ...], details: Details) -> Counts:
    """The measure that counts sets within the strata that `adjust` names."""
    keys = {column: key for key, column in details.keys.items() if key != "customer"}
    strata = {"size": SIZE} | keys
    return Counts(
        tuple(strata.get(each) or f"date_trunc({literal(each)}, start)" for each in adjust)
    )


def columns(scope: Scope) -> list[str]:
    return [name for name in SUMS if name in scope.measures]


def with_sums(scope: Scope, frequent: Frequent, rows: Sql, *names: str) -> Sql:
    """Give itemsets or rules a column for each of these measures that they lack."""
    engine, has_sides = scope.engine, scope.question.has_sides
    for name in names:
        rows = _held(scope, rows)
        if name not in engine.columns(rows):
            sets = (
                rows_of(frequent.known, f"key IN (SELECT key FROM {rows})") if has_sides else rows
            )
            spare = rows_of(_near(scope, frequent), f"len(items) > {int(has_sides)}")
            sums = rows_of(scope.tallies.sums(name, sets, spare), columns="key, n AS tally")
            total = f"coalesce(tally, 0)::{scope.measures[name].total_type} AS {name}"
            both = Sql(f"{rows} LEFT JOIN ({sums}) USING (key)")
            rows = rows_of(both, columns=f"* EXCLUDE (tally), {total}")
    return rows


def with_enough_customers(scope: Scope, frequent: Frequent, rows: Sql) -> Sql:
    if not (least := scope.question.min_customers):
        return rows
    counted = with_sums(scope, frequent, rows_of(rows, f"n >= {least}"), "customers")
    return rows_of(counted, f"customers >= {least}")


def adjusted(scope: Scope, frequent: Frequent, rules: Sql) -> Sql:
    """Give rules their `expected` count, if the question has `adjust`."""
    if not scope.question.adjust:
        return rules
    rules, longest = _held(scope, rules), (scope.pushdown.s.max_size or 2**31) - 1
    sides = rows_of(frequent.known, f"key IN (SELECT unnest([lhs_key, rhs_key]) FROM {rules})")
    spare = rows_of(_near(scope, frequent), f"len(items) <= {longest}")
    return with_expected(scope, rules, in_strata(scope, sides, spare))


def in_strata(scope: Scope, sets: Sql, spare: Sql | None = None) -> Table:
    """Each of the `sets`' `key` and count `n` in each `stratum`, which has so many `baskets`."""
    counts, empty = scope.measures["counts"], empty_sets(scope)
    assert isinstance(counts, Counts)
    wanted = union([rows_of(sets, columns="key, segment, items"), empty])
    same = (f"own.{c} IS NOT DISTINCT FROM whole.{c}" for c in ["segment", *counts.columns])
    size = dict(zip(counts.strata, counts.columns, strict=True)).get(SIZE, NULL)
    select = sql(
        "mining/expected:strata",
        sums=scope.tallies.sums("counts", wanted, spare),
        sets=sets,
        empty_sets=empty,
        same=join(same, " AND "),
        size=Sql(f"{size}::BIGINT"),
    )
    return scope.engine.make("strata", select)


def with_expected(scope: Scope, rules: Sql, strata: Table) -> Table:
    """`rules` has each side's key and size. `expected` is NULL if the sides share no stratum."""
    return scope.engine.make("rules", sql("mining/expected:expected", rules=rules, strata=strata))


def empty_sets(scope: Scope) -> Statement:
    """Each segment's set of no items, whose count is the number of baskets."""
    segments = scope.dictionary.segments or Statement("SELECT 0 AS segment")
    key = "md5_number('segment ' || segment) AS key"
    return rows_of(segments, columns=f"{key}, segment, []::INTEGER[] AS items")


def _near(scope: Scope, frequent: Frequent) -> Statement:
    """The sets that a view tracks as it expects them to become frequent."""
    return frequent.itemsets.known(frequent.threshold.scaled(1 - scope.tallies.slack))


def _held(scope: Scope, rows: Sql) -> Table:
    if isinstance(rows, Table):
        return rows
    return scope.engine.make("rows", rows_of(rows), scope.constraint.values)
