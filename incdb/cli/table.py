"""Rows as a table for a terminal."""

from collections.abc import Iterable
from datetime import datetime

from duckdb import DuckDBPyRelation
from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from incdb.cli.terminal import printable

SHOWN = 50


def table_of(rows: DuckDBPyRelation, heading: str | None, question: Iterable[str] = ()) -> Group:
    shown, total = rows.limit(SHOWN).fetchall(), len(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, column in enumerate(rows.columns):
        is_number = any(isinstance(row[at], int | float) for row in shown)
        table.add_column(
            Text(printable(column)),
            justify="right" if is_number else "left",
            no_wrap=is_number,
            overflow="fold",
        )
    for row in shown:
        table.add_row(*(Text(printable(_cell(value))) for value in row))
    parts: list[RenderableType] = [Text(heading, "bold"), table] if heading else [table]
    if total > SHOWN:
        cut = f"The first {SHOWN} of {total:,} rows. For all, use -o FILE or --format csv."
        parts.append(Text(cut, "dim"))
    return Group(*parts, *(Text(printable(line), "dim") for line in question))


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case list():
            return ", ".join(map(_item, value))
        case float():
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
        case bool():
            return str(value).lower()
        case int():
            return f"{value:,}"
        case datetime():
            return value.isoformat(" ", "seconds")
    return str(value)


def _item(item: object) -> str:
    """An item of a list, quoted if the list would otherwise be ambiguous."""
    text = str(item)
    return repr(text) if "," in text or text != text.strip() or not text else text
