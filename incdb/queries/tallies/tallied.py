"""The columns of an answer that come from tallies: `customers`, `value` and `expected`."""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql
from incdb.mining.frequent import Frequent
from incdb.mining.measures.sums import Sums, total_type
from incdb.mining.scope import Scope
from incdb.queries.tallies import expected
from incdb.storage.details import Details


def totals(details: Details) -> list[Sums]:
    """The measure behind `customers` and `value`, if the baskets have either.

    Each customer is a stratum. So a refresh can tell whether a customer is new to a set without
    reading their old baskets.
    """
    strata = ("customer",) if "customer" in details.keys else ()
    return [Sums("totals", strata, details.value_type)] if strata or details.value_type else []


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
    spare = rows_of(_near(scope, frequent), f"len(items) <= {longest}")
    return expected.of_rules(scope, rules, frequent.known, spare)


def _near(scope: Scope, frequent: Frequent) -> Statement:
    """The sets within a view's slack, which are likely to become frequent."""
    return frequent.itemsets.known(frequent.threshold.scaled(1 - scope.tallies.slack))


def _held(scope: Scope, rows: Sql) -> Table:
    if isinstance(rows, Table):
        return rows
    return scope.engine.make("rows", rows_of(rows), scope.constraint.values)
