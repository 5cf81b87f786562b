"""The columns of an answer that come from tallies: `customers`, `value` and `expected`."""

from fractions import Fraction

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, rows_of
from incdb.mining.frequent import Frequent
from incdb.mining.measures.sums import Sums, total_type
from incdb.mining.measures.tallies import TOTALS
from incdb.mining.scope import Scope
from incdb.queries.tallies import expected
from incdb.storage.details import Details

_sql = SqlFile("queries/tallies")


def totals(details: Details) -> list[Sums]:
    """The measure behind `customers` and `value`, if the baskets have either.

    Each customer is a stratum. Without `customer`, all baskets are in the stratum of unknown ones.
    """
    if "customer" not in details.keys and not details.value_type:
        return []
    stratum = "customer" if "customer" in details.keys else "NULL::INTEGER"
    return [Sums(TOTALS, (stratum,), has_value=True, value_type=details.value_type)]


def columns(scope: Scope) -> list[str]:
    """Those of `customers` and `value` that the answer has."""
    if not (measure := scope.measures.get(TOTALS)):
        return []
    has = {"customers": "customer" in measure.strata, "value": measure.value_type}
    return [column for column, is_present in has.items() if is_present]


def with_sums(scope: Scope, frequent: Frequent, rows: Sql) -> Sql:
    """Give itemsets or rules the `columns`, unless they have them already."""
    if not (wanted := columns(scope)):
        return rows
    rows, has_sides = _held(scope, rows), scope.question.has_sides
    if scope.engine.columns(rows).keys() >= set(wanted):
        return rows
    sets = _sql("sets_of_rows", known=frequent.known, rows=rows)
    totals = scope.tallies.sums(TOTALS, sets if has_sides else rows, _spare(scope, frequent, rows))
    return with_totals(scope, rows, totals)


def with_totals(scope: Scope, rows: Sql, totals: Sql) -> Statement:
    """Give rows the `columns` from a table of totals."""
    value_type = scope.measures[TOTALS].value_type
    return _sql(
        "with_totals",
        rows=rows,
        totals=totals,
        has_customers="customers" in columns(scope),
        value_type=Sql(total_type(value_type)) if value_type else None,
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


def _spare(scope: Scope, frequent: Frequent, rows: Sql) -> Statement:
    """The sets that are within a view's slack of making one of the `rows`."""
    sets, share = _near(scope, frequent), float(1 - scope.tallies.slack)
    if scope.question.has_sides:
        sets = _sql(
            "nearly_confident",
            sets=sets,
            items=frequent.itemsets.item_rows(),
            facts=scope.facts,
            may_be_lhs=Sql(scope.pushdown.lhs.keep or TRUE),
            may_be_rhs=Sql(scope.pushdown.rhs.keep or TRUE),
            confidence=share * float(Fraction(scope.question.min_confidence or 0)),
        )
    return _sql("nearly_as_common", sets=sets, rows=rows, share=share)


def _near(scope: Scope, frequent: Frequent) -> Statement:
    """The sets within a view's slack, which are likely to become frequent."""
    return frequent.itemsets.known(frequent.threshold.scaled(1 - scope.tallies.slack))


def _held(scope: Scope, rows: Sql) -> Table:
    if isinstance(rows, Table):
        return rows
    return scope.engine.make("rows", rows, scope.constraint.values)
