"""Rows on their way through Arrow or Parquet. Types that those would bend travel as text."""

from collections.abc import Mapping
from functools import cache

from duckdb.sqltypes import DuckDBPyType

from incdb.store.sql import Sql, Statement, join, name, rows_of

_INTEGERS = {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}
_SAFE = {*_INTEGERS, "boolean", "varchar", "blob", "date", "double", "float", "decimal"}


def sent(rows: Sql, types: Mapping[str, str]) -> Statement:
    return _cast(rows, {c: kind if _survives(kind) else "VARCHAR" for c, kind in types.items()})


def received(rows: Sql, types: Mapping[str, str]) -> Statement:
    return _cast(rows, types)


def nulls(types: Mapping[str, str]) -> Statement:
    """One row of these types."""
    return Statement(f"SELECT {join(f'NULL::{kind} AS {name(c)}' for c, kind in types.items())}")


def _cast(rows: Sql, types: Mapping[str, str]) -> Statement:
    casts = join(f"{name(column)}::{kind} AS {name(column)}" for column, kind in types.items())
    return rows_of(rows, columns=casts)


@cache
def _survives(kind: str) -> bool:
    return _is_safe(DuckDBPyType(kind))


def _is_safe(kind: DuckDBPyType) -> bool:
    if kind.id in ("list", "struct"):
        return all(isinstance(part, DuckDBPyType) and _is_safe(part) for _, part in kind.children)
    return kind.id in _SAFE or kind.id.startswith("timestamp")
