"""Where a row has its items: in a column, in a field of one, or across columns."""

from collections.abc import Sequence

from incdb.engine.sql import Sql, Statement, join, literal, name, sql
from incdb.errors import MissingError, SourceError
from incdb.sources.lines.cells import tidy_list
from incdb.sources.needs import folded
from incdb.sources.rows import Rows
from incdb.sources.types import element_of, is_nested, is_number

LAYOUTS = ("long", "basket", "onehot", "wide")
ITEMS = "item"
"""What `item_key` and `row_filter` call the items where no one column has them."""
CELLS = "incdb_cells"
"""The list of a line's items, in a text file that has a basket per line."""


def root(rows: Rows, path: str, argument: str = "item") -> str:
    """The real spelling of the column `path`, or of the one whose field it is."""
    held, first = set(map(folded, rows.columns)), path.partition(".")[0]
    return rows.column(
        first if folded(path) not in held and folded(first) in held else path, argument
    )


def field(rows: Rows, path: str, argument: str = "item") -> tuple[Sql, str]:
    """SQL for the column `path`, or for a field in one such as `lines.sku`; and its type."""
    column = root(rows, path, argument)
    fields = [] if folded(column) == folded(path) else path.split(".")[1:]
    value, kind = name(column), rows.columns[column]
    stand_in = f"(SELECT NULL::{kind} AS {value})"
    for each in fields:
        if not (element_of(kind) or kind).startswith("STRUCT"):
            raise MissingError(f"There is no column {path!r}, and {column!r} has no such field.")
        member = f"struct_extract({'member' if element_of(kind) else value}, {literal(each)})"
        value = Sql(f"[{member} FOR member IN {value}]" if element_of(kind) else member)
        (kind,) = rows.reader.columns(Statement(f"SELECT {value} FROM {stand_in}")).values()
    return value, kind


def item_columns(rows: Rows, chosen: Sequence[str], others: Sequence[str]) -> list[str]:
    """The `chosen` columns as they are spelled, or else all but the `others`."""
    taken = {rows.column(column, "a column") for column in others}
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
    item = {"onehot": _flagged, "wide": _valued, "basket": slot}[layout]
    each = join(item(column, rows.columns[column]) for column in item_columns(rows, chosen, others))
    if layout == "basket":
        return tidy_list(f"[{each}]")
    return Sql(f"list_filter([{each}]::VARCHAR[], lambda value: value IS NOT NULL)")


def slot(column: str, kind: str) -> Sql:
    """A cell as text. pandas pads short rows with NaN, which makes 7 into 7.0."""
    if is_nested(kind):
        raise SourceError(
            f"Column {column!r} is {kind}, not single values. For a column of lists, give item "
            "and no layout."
        )
    text = f"{name(column)}::VARCHAR"
    if kind in ("FLOAT", "DOUBLE"):
        return Sql(rf"nullif(regexp_replace({text}, '\.0$', ''), 'nan')")
    return Sql(text)


def _flagged(column: str, kind: str) -> Sql:
    if kind == "BOOLEAN":
        return Sql(f"CASE WHEN {name(column)} THEN {literal(column)} END")
    if not (is_number(kind) or kind == "VARCHAR" or kind.startswith("ENUM")):
        raise _unusable(column, kind, "true or false, or 0 or 1")
    return sql("sources/items:flag", column=name(column), item=literal(column))


def _valued(column: str, kind: str) -> Sql:
    if is_nested(kind):
        raise _unusable(column, kind, "single values")
    return Sql(f"{literal(column + '=')} || {name(column)}::VARCHAR")


def _unusable(column: str, kind: str, wanted: str) -> SourceError:
    return SourceError(
        f"Column {column!r} is {kind}, not {wanted}. List the columns that are items in item=[…]."
    )
