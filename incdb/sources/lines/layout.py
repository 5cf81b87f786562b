"""The items of a row that has them in several columns: the layouts basket, onehot and wide."""

from collections.abc import Sequence

from incdb.engine.sql import Sql, join, literal, name, sql
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources.cells import tidy_list
from incdb.sources.missing import nullify_item
from incdb.sources.rows import CELLS, Rows
from incdb.sources.types import is_nested, is_number

LAYOUTS = ("long", "basket", "onehot", "wide")


def item_columns(rows: Rows, chosen: Sequence[str], others: Sequence[str]) -> list[str]:
    """The `chosen` columns, spelled as in the source.

    If none are chosen, all columns except the `others` and any struct that contains one of those.
    """
    taken = {rows.column(column, "a column") for column in others}
    structs = [column for column, kind in rows.columns.items() if "STRUCT" in kind]
    taken |= {c for c in structs for path in taken if path.lower().startswith(f"{c.lower()}.")}
    columns = [rows.column(column, "item") for column in chosen] or [
        column for column in rows.names if column not in taken
    ]
    if not columns:
        raise SourceError(f"There are no columns left to be items in {rows.location.label}.")
    return columns


def items(layout: str, rows: Rows, chosen: Sequence[str], others: Sequence[str]) -> Sql:
    """SQL for the list of a row's items, in any layout but `long`."""
    if layout == "basket" and not chosen and CELLS in rows.columns:
        return name(CELLS)
    item = {"onehot": _item_if_set, "wide": _column_equals_value, "basket": as_text}[layout]
    listed = join(
        item(column, rows.columns[column]) for column in item_columns(rows, chosen, others)
    )
    if layout == "basket":
        return tidy_list(f"[{listed}]")
    return Sql(f"list_filter([{listed}]::VARCHAR[], lambda value: value IS NOT NULL)")


def as_text(column: str, kind: str) -> Sql:
    """A cell of the basket layout as text. pandas pads rows with NaN, which turns 7 into 7.0."""
    if is_nested(kind):
        raise SourceError(
            f"Column {column!r} is {kind}, not single values. For a column of lists, give item "
            "and no layout."
        )
    text = f"{name(column)}::VARCHAR"
    if kind in ("FLOAT", "DOUBLE"):
        return Sql(rf"nullif(regexp_replace({text}, '\.0$', ''), 'nan')")
    return Sql(text)


def _item_if_set(column: str, kind: str) -> Sql:
    if kind == "BOOLEAN":
        return Sql(f"CASE WHEN {name(column)} THEN {literal(column)} END")
    if not (is_number(kind) or kind == "VARCHAR" or kind.startswith("ENUM")):
        raise _wrong_type(column, kind, "true or false, or 0 or 1")
    return sql("sources/items:flag", column=nullify_item(name(column), kind), item=literal(column))


def _column_equals_value(column: str, kind: str) -> Sql:
    if is_nested(kind):
        raise _wrong_type(column, kind, "single values")
    return Sql(f"{literal(column + '=')} || {nullify_item(name(column), kind)}::VARCHAR")


def _wrong_type(column: str, kind: str, wanted: str) -> SourceError:
    return SourceError(
        f"Column {column!r} is {kind}, not {wanted}. "
        + Message("List the columns that are items in {item}.", item=[...])
    )
