"""The columns of an answer that come from tallies: `customers`, `value` and `expected`."""

from incdb.engine.engine import Table
from incdb.engine.sql import NULL, Sql, Statement, join, literal, rows_of, sql, union
from incdb.mining.frequent import Frequent
from incdb.mining.measures.sums import SIZE, Sums, total_type
from incdb.mining.scope import Scope
from incdb.storage.details import Details


def totals(details: Details) -> list[Sums]:
    """The measure behind `customers` and `value`, if the baskets have either.

    Each customer is a stratum. So a refresh can tell whether a customer is new to a set without
    reading their old baskets.
    """
    strata = ("customer",) if "customer" in details.keys else ()
    return [Sums("totals", strata, details.value_type)] if strata or details.value_type else []


def expected_counts(adjust: tuple[str, ...], details: Details) -> Sums:
    """The measure that counts sets within the strata that `adjust` names."""
    keys = {column: key for key, column in details.keys.items() if key != "customer"}
    strata = {"size": SIZE} | keys
    return Sums(
        "counts",
        tuple(strata.get(each) or f"date_trunc({literal(each)}, start)" for each in adjust),
    )


def columns(scope: Scope) -> dict[str, str]:
    """The aggregate over a set's sums for each of `customers` and `value` that the answer has."""
    measure, found = scope.measures.get("totals"), {}
    if isinstance(measure, Sums):
        if measure.strata:
            found["customers"] = str(sql("queries/tallies:customers"))
        if measure.value_type:
            found["value"] = f"sum(value)::{total_type(measure.value_type)}"
    return found


def with_sums(scope: Scope, frequent: Frequent, rows: Sql) -> Sql:
    """Give itemsets or rules the `columns`, unless they have them already."""
    if not (totals := columns(scope)):
        return rows
    rows, has_sides = _held(scope, rows), scope.question.has_sides
    if totals.keys() <= scope.engine.columns(rows).keys():
        return rows
    sets = sql("queries/tallies:sets_of_rows", known=frequent.known, rows=rows)
    spare = rows_of(_near(scope, frequent), f"len(items) > {int(has_sides)}")
    return sql(
        "queries/tallies:with_totals",
        rows=rows,
        sums=scope.tallies.sums("totals", sets if has_sides else rows, spare),
        totals=join(f"{total} AS {name}" for name, total in totals.items()),
    )


def with_enough_customers(scope: Scope, frequent: Frequent, rows: Sql) -> Sql:
    if not (least := scope.question.min_customers):
        return rows
    counted = with_sums(scope, frequent, rows_of(rows, f"n >= {least}"))
    return rows_of(counted, f"customers >= {least}")


def adjusted(scope: Scope, frequent: Frequent, rules: Sql) -> Sql:
    """Give rules their `expected` count, if the question has `adjust`."""
    if not scope.question.adjust:
        return rules
    rules, longest = _held(scope, rules), (scope.pushdown.s.max_size or 2**31) - 1
    sides = sql("queries/tallies:sets_of_sides", known=frequent.known, rules=rules)
    spare = rows_of(_near(scope, frequent), f"len(items) <= {longest}")
    return with_expected(scope, rules, in_strata(scope, sides, spare))


def in_strata(scope: Scope, sets: Sql, spare: Sql | None = None) -> Table:
    """Each of the `sets`' `key` and count `n` in each `stratum`, which has so many `baskets`."""
    counts, empty = scope.measures["counts"], empty_sets(scope)
    assert isinstance(counts, Sums)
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
    return sql("queries/tallies:empty_sets", segments=segments)


def _near(scope: Scope, frequent: Frequent) -> Statement:
    """The sets that a view tracks as it expects them to become frequent."""
    return frequent.itemsets.known(frequent.threshold.scaled(1 - scope.tallies.slack))


def _held(scope: Scope, rows: Sql) -> Table:
    if isinstance(rows, Table):
        return rows
    return scope.engine.make("rows", rows_of(rows), scope.constraint.values)
