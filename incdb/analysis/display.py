"""A result as text for a terminal, and as HTML for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

import duckdb

from incdb.mining.measures import FORMULAS
from incdb.store.sql import name

ROWS = 10
_ITEMS = 12


def text(rows: duckdb.DuckDBPyRelation) -> str:
    """DuckDB's own table, with measures cut to four digits so that more columns fit."""
    columns = (
        f"printf('%.4g', {name(column)})::DOUBLE AS {name(column)}"
        if kind == "DOUBLE" and _is_measure(column)
        else name(column)
        for column, kind in zip(rows.columns, map(str, rows.types), strict=True)
    )
    return str(rows.project(", ".join(columns))).rstrip()


def html(
    heading: str,
    columns: list[str],
    rows: Sequence[Sequence[object]],
    total: int,
    notes: Iterable[str],
) -> str:
    """`rows` are the first of `total`. All that comes from the data is escaped."""
    header = "".join(f"<th>{escape(column)}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(map(_cell, columns, row))}</tr>" for row in rows)
    cut = (
        [f"The first {len(rows)} of {total:,} rows. df() gives them all."]
        if total > len(rows)
        else []
    )
    footer = "".join(f"<p>{escape(line)}</p>" for line in (*cut, *notes))
    return (  # The classes keep MathJax from reading an item's dollar signs.
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(heading)}</b></p>'
        f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>{footer}</div>"
    )


def _is_measure(column: str) -> bool:
    """Ids and items may be doubles too, and must be shown whole."""
    return column.removesuffix("_before").removesuffix("_after") in FORMULAS


def _cell(column: str, value: object) -> str:
    side = "right" if isinstance(value, int | float) else "left"
    return f'<td style="text-align: {side}">{escape(_text(column, value))}</td>'


def _text(column: str, value: object) -> str:
    if isinstance(value, list):
        shown = ("?" if item is None else str(item) for item in value[:_ITEMS])
        return ", ".join(shown) + (f", … ({len(value):,} in all)" if value[_ITEMS:] else "")
    if isinstance(value, float) and _is_measure(column):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"
    return "" if value is None else str(value)
