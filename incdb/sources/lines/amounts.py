"""A line's value: a number, or one of a list of numbers that runs beside a list of items."""

from incdb.engine.failures import source_error
from incdb.engine.sql import Sql, Statement, literal, rows_of
from incdb.errors import SourceError, UsageError
from incdb.sources.detect.ambiguity import HEAD
from incdb.sources.lines import layout
from incdb.sources.rows import Rows
from incdb.sources.types import element_of, is_float, is_number

_LARGEST_FLOAT = 1e18


def type_of(rows: Rows, column: str, *, of_list: bool) -> str:
    """The type of one line's value. `of_list` says whether a row has several items."""
    value, kind = layout.field(rows, column, "value")
    element = element_of(kind)
    if not is_number(element or kind):
        raise SourceError(f"Column {column!r} (given as value) {_no_number(rows, value, kind)}")
    if of_list != (element is not None):
        has, needs = ("several items", "a list") if of_list else ("one item", "one number")
        raise UsageError(
            f"A row has {has}, so its value must be {needs}, but column {column!r} is {kind}. "
            "Give a source with a row for each item and its value."
        )
    return element or kind


def unnested(column: str) -> Sql:
    """SQL that gives each item of a row's list its `amount`."""
    told = literal(f"Column {column!r} (given as value) does not have one number for each item: ")
    fits = "amount IS NULL OR len(amount) = coalesce(len(item), 0)"
    return Sql(f"unnest(if({fits}, amount, {source_error(told, 'amount::VARCHAR')})) AS amount")


def checked(lines: Statement, column: str, kind: str) -> Statement:
    """The lines with 0 for a NULL `amount`. NaN and infinity are errors."""
    amount = f"coalesce(amount, 0::{kind})"
    if is_float(kind):
        told = literal(f"Column {column!r} (given as value) has a number that cannot be added up: ")
        amount = f"if(abs(amount) > {_LARGEST_FLOAT}, {source_error(told, 'amount')}, {amount})"
    return rows_of(lines, columns=f"* REPLACE ({amount} AS amount)")


def _no_number(rows: Rows, value: Sql, kind: str) -> str:
    """What is wrong, with a value to show for it: if there is any, one that spells no number."""
    among = rows.sample(HEAD) if rows.is_spread else rows.relation
    texts = rows_of(among, f"{value} IS NOT NULL", f"{value}::VARCHAR AS text")
    is_odd = "isfinite(TRY_CAST(text AS DOUBLE)) IS NOT TRUE"
    worst = f"coalesce(min(text) FILTER ({is_odd}), min(text))"
    example = rows.reader.value(rows_of(texts, columns=worst))
    shown = "" if example is None else f", such as {example!r:.80}"
    return f"is {kind}{shown}; it must be numbers. Correct it, or convert it in a SELECT."
