"""A result's rows, as the columns of text that the page reads."""

from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyRelation, SQLExpression
from duckdb.sqltypes import DuckDBPyType

from incdb.engine.sql import name, sql
from incdb.mining.measures import FORMULAS

MOST_ROWS = 100_000
_NUMBERS = (*FORMULAS, "count", "lhs_count", "rhs_count")


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    """`items`, `number` or `text`."""
    values: list[Any]


def read(rows: DuckDBPyRelation) -> list[Column]:
    """Everything goes as text: JSON has no infinity, and JavaScript rounds long ids."""
    names, kinds = rows.columns, list(map(_kind, rows.columns, rows.types))
    cells = (sql(f"report/{kind}", column=name(c)) for c, kind in zip(names, kinds, strict=True))
    if len(rows) > MOST_ROWS and "support" in names:
        rows = rows.order("support DESC, COLUMNS(*)")
    table = rows.limit(MOST_ROWS).project(*map(SQLExpression, cells)).to_arrow_table()
    return list(map(Column, names, kinds, (column.to_pylist() for column in table.columns)))


def left_out(total: int, names: list[str]) -> list[str]:
    if total <= MOST_ROWS:
        return []
    kept = f"the first {MOST_ROWS:,} rows"
    if "support" in names:
        kept = f"the {MOST_ROWS:,} rows of the highest support"
    return [f"This report holds {kept}, and leaves out the other {total - MOST_ROWS:,}."]


def _kind(column: str, sql_type: DuckDBPyType) -> str:
    if sql_type.id == "list":
        return "items"
    measure = column.removesuffix("_before").removesuffix("_after")
    is_measure = measure in _NUMBERS and sql_type.id in ("double", "bigint")
    return "number" if is_measure else "text"
