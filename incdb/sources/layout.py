"""The shapes that baskets come in. All but `long` give a list of items for each row."""

from collections.abc import Sequence

from incdb.engine.sql import Sql, join, literal, name, sql
from incdb.errors import SourceError
from incdb.sources.rows import Rows
from incdb.sources.types import is_nested, is_number

LAYOUTS = ("long", "basket", "onehot", "wide")
IN_COLUMNS = ("onehot", "wide")


def items(layout: str, rows: Rows, chosen: Sequence[str], others: Sequence[str]) -> Sql:
    """A row's items, from the `chosen` columns or else all but the `others`."""
    taken = {rows.column(column, "a column") for column in others}
    columns = [rows.column(column, "item") for column in chosen] or [
        column for column in rows.names if column not in taken
    ]
    if not columns:
        raise SourceError(f"There are no columns left to be items in {rows.location.label}.")
    item = _flagged if layout == "onehot" else _valued
    return sql("sources/present_items", items=join(item(c, rows.columns[c]) for c in columns))


def _flagged(column: str, kind: str) -> Sql:
    if kind == "BOOLEAN":
        return Sql(f"CASE WHEN {name(column)} THEN {literal(column)} END")
    if not (is_number(kind) or kind == "VARCHAR" or kind.startswith("ENUM")):
        raise _unusable(column, kind, "true or false, or 0 or 1")
    return sql("sources/flagged_item", column=name(column), item=literal(column))


def _valued(column: str, kind: str) -> Sql:
    if is_nested(kind):
        raise _unusable(column, kind, "single values")
    return Sql(f"{literal(column + '=')} || {name(column)}::VARCHAR")


def _unusable(column: str, kind: str, wanted: str) -> SourceError:
    return SourceError(
        f"Column {column!r} is {kind}, not {wanted}. List the columns that are items in item=[…]."
    )
