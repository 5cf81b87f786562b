"""A line's `amount`, from the column that the user gave as `value`.

Where a row has a list of items, that column is a list with a number for each item.
"""

from incdb.engine.failures import source_error
from incdb.engine.sql import Sql, literal, name, sql
from incdb.errors import SourceError, UsageError
from incdb.sources.detect.ambiguity import SAMPLE_ROWS
from incdb.sources.rows import Rows
from incdb.sources.types import element_of, is_float, is_number

_LARGEST_FLOAT = 1e18


def type_of(rows: Rows, column: str, *, has_item_lists: bool) -> str:
    """Check that the column has one number for each item, and return the type of those numbers."""
    kind = rows.columns[spelled := rows.column(column, "value")]
    element = element_of(kind)
    if not is_number(element or kind):
        searched = rows.sample(SAMPLE_ROWS) if rows.is_spread else rows.relation
        example = rows.reader.value(
            sql("sources/lines:not_a_number", rows=searched, column=name(spelled))
        )
        shown = "" if example is None else f", such as {example!r:.80}"
        raise SourceError(
            f"Column {column!r} (given as value) is {kind}{shown}; it must be numbers. Correct "
            "it, or convert it in a SELECT.",
            argument="value",
        )
    if has_item_lists != (element is not None):
        has, needs = ("several items", "a list") if has_item_lists else ("one item", "one number")
        raise UsageError(
            f"A row has {has}, so its value must be {needs}, but column {column!r} is {kind}. "
            "Give a source with a row for each item and its value."
        )
    return element or kind


def unnested(column: str) -> Sql:
    """SQL that unnests a row's list of amounts, and fails unless there is one for each item."""
    message = literal(
        f"Column {column!r} (given as value) does not have one number for each item: "
    )
    fits = "amount IS NULL OR len(amount) = coalesce(len(item), 0)"
    return Sql(f"unnest(if({fits}, amount, {source_error(message, 'amount::VARCHAR')}))")


def checked(column: str, kind: str) -> Sql:
    """SQL for a line's amount, with 0 for NULL. NaN and infinity are errors."""
    amount = Sql(f"coalesce(amount, 0::{kind})")
    if not is_float(kind):
        return amount
    message = literal(f"Column {column!r} (given as value) has a number that cannot be added up: ")
    return Sql(f"if(abs(amount) > {_LARGEST_FLOAT}, {source_error(message, 'amount')}, {amount})")
