"""An answer's rows, as the columns of text that the page reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyRelation, SQLExpression
from duckdb.sqltypes import DuckDBPyType

from incdb.engine.sql import Sql, name
from incdb.presentation import Presentation
from incdb.report import cut, terms


@dataclass(frozen=True)
class Column:
    name: str
    header: str
    style: str
    meaning: str
    main: int | None
    """Its position in `Presentation.main`, or None if it is not one of the main measures."""
    values: list[Any]
    steps: list[list[int]] | None = None
    """For a sequence, whose `values` are flat: the number of items in each of a row's steps."""


@dataclass(frozen=True)
class PageTable:
    columns: list[Column]
    labels: dict[str, str]
    """The label of each item that has one."""
    cut: str | None
    """Which rows were left out, if any were."""

    def items(self) -> set[str]:
        sides = (column.values for column in self.columns if column.style == "items")
        return {item for side in sides for items in side for item in items}


def read(rows: DuckDBPyRelation, shown: Presentation, by: Sequence[str] = ()) -> PageTable:
    """Read every value as text, because JSON has no infinity and JavaScript rounds long ids."""
    types = dict(zip(rows.columns, rows.types, strict=True))
    label_of = {
        label: column
        for column in types
        for label in (f"{column}_labels", f"{column}_label")
        if label in types and label not in by
    }
    shown_types = {column: types[column] for column in types if column not in label_of}
    term_of = terms.of_columns(shown_types, shown.terms, by)
    sides = [column for column, term in term_of.items() if term.style == "items"]
    rows, note = cut.to_fit(rows, shown, {side: _items(side, types[side]) for side in sides})
    cells = {
        column: f"{_items(column, sql_type)}::VARCHAR[]"
        if column in sides or column in label_of
        else _as_text(column, sql_type)
        for column, sql_type in types.items()
    }
    for side in sides:
        if _is_sequence(types[side]):
            cells[f"{side} steps"] = f"list_transform({name(side)}, lambda step: len(step))"
    projected = rows.project(*(SQLExpression(cell).alias(column) for column, cell in cells.items()))
    values = projected.to_arrow_table().to_pydict()
    labels = {
        item: label.strip()
        for column, side in label_of.items()
        for items, texts in zip(values[side], values[column], strict=True)
        for item, label in zip(items, texts or (), strict=False)
        if label and label.strip()
    }
    columns = [
        Column(
            column,
            term.header or (column if column in by else column.replace("_", " ")),
            term.style,
            term.meaning,
            shown.main.index(column) if column in shown.main else None,
            values[column],
            values.get(f"{column} steps"),
        )
        for column, term in term_of.items()
    ]
    return PageTable(columns, labels, note)


def _is_sequence(sql_type: DuckDBPyType) -> bool:
    return str(sql_type).endswith("[][]")


def _items(column: str, sql_type: DuckDBPyType) -> Sql:
    """A flat list of a column's items, whether it holds one item, a set or a sequence."""
    if _is_sequence(sql_type):
        return Sql(f"flatten({name(column)})")
    return name(column) if sql_type.id == "list" else Sql(f"[{name(column)}]")


def _as_text(column: str, sql_type: DuckDBPyType) -> str:
    """Doubles become text that JavaScript reads as a number, and NaN becomes NULL."""
    cell = name(column)
    if str(sql_type) == "DOUBLE[]":
        return f"list_transform({cell}, lambda number: printf('%.6g', number))"
    if sql_type.id == "double":
        return f"if(isnan({cell}), NULL, replace(printf('%.12g', {cell}), 'inf', 'Infinity'))"
    return f"{cell}::VARCHAR"
