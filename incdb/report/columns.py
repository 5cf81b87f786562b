"""An answer's rows, as the columns of text that the page reads."""

from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyRelation, SQLExpression
from duckdb.sqltypes import DuckDBPyType

from incdb.engine.sql import name
from incdb.report.kinds import SEGMENT, Kind

MOST_ROWS = 100_000
MOST_PARTNERS = 400_000


@dataclass(frozen=True)
class Column:
    name: str
    header: str
    style: str
    meaning: str
    main: int | None
    """Its place among the main figures."""
    values: list[Any]


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    labels: dict[str, str]
    """The label of each item that has one."""
    notes: list[str]
    """What was left out."""


def read(rows: DuckDBPyRelation, kind: Kind) -> Table:
    """Everything goes as text: JSON has no infinity, and JavaScript rounds long ids."""
    rows, notes = _cut(rows)
    names = rows.columns
    terms = {column: kind.term(column, names) or SEGMENT for column in names}
    sides = [column for column in names if terms[column].style == "items"]
    labelled = {
        c: side for side in sides for c in (f"{side}_labels", f"{side}_label") if c in names
    }
    cells = (
        _as_text(column, sql_type, is_items=column in sides or column in labelled)
        for column, sql_type in zip(names, rows.types, strict=True)
    )
    values = rows.project(*cells).to_arrow_table().to_pydict()
    labels = {
        item: label
        for column, side in labelled.items()
        for items, texts in zip(values[side], values[column], strict=True)
        for item, label in zip(items, texts or (), strict=False)
        if label
    }
    columns = [
        Column(
            column,
            term.header or (column if term is SEGMENT else column.replace("_", " ")),
            term.style,
            term.meaning,
            kind.main.index(column) if column in kind.main else None,
            values[column],
        )
        for column, term in terms.items()
        if column not in labelled
    ]
    return Table(columns, labels, notes)


def _cut(rows: DuckDBPyRelation) -> tuple[DuckDBPyRelation, list[str]]:
    """As many rows as a page can hold, and a note if that is not all."""
    is_ranked = {"related", "rank"} <= set(rows.columns)
    total, most = len(rows), MOST_PARTNERS if is_ranked else MOST_ROWS
    if total <= most:
        return rows, []
    kept = f"the first {most:,} rows"
    if is_ranked:
        rows = rows.order("rank, count DESC, COLUMNS(*)").limit(most).order("item, rank")
        kept = f"each product's best partners, {most:,} rows in all"
    elif "support" in rows.columns:
        rows = rows.order("support DESC, COLUMNS(*)")
        kept = f"the {most:,} rows of the highest support"
    note = f"This report holds {kept}, and leaves out the other {total - most:,}."
    return rows.limit(most), [note]


def _as_text(column: str, sql_type: DuckDBPyType, *, is_items: bool) -> Any:
    """Items become a list of text, and doubles what JavaScript reads as numbers. NaN is NULL."""
    cell = name(column)
    if is_items:
        text = f"{cell}::VARCHAR[]" if sql_type.id == "list" else f"[{cell}::VARCHAR]"
    elif sql_type.id == "double":
        digits = f"printf('%.12g', {cell})"
        text = f"if(isnan({cell}), NULL, replace({digits}, 'inf', 'Infinity'))"
    else:
        text = f"{cell}::VARCHAR"
    return SQLExpression(text).alias(column)
