"""Rows on their way through Arrow or Parquet. Types that those would bend travel as text."""

import re
from collections.abc import Callable, Mapping

from incdb.engine.sql import Sql, Statement, join, name, rows_of

_SAFE = re.compile(
    r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|DOUBLE|FLOAT|DECIMAL|BOOLEAN|VARCHAR|BLOB|STRUCT"
    r"|DATE|TIMESTAMP\w*"
)
_TYPE_NAME = re.compile(r'[A-Za-z_]\w*(?![\w "])')
"""In a struct's type, a field's name is followed by a space or a quote."""


def sent(rows: Sql, types: Mapping[str, str]) -> Statement:
    return rows_of(rows, columns=_each(_sent, types))


def received(rows: Sql, types: Mapping[str, str]) -> Statement:
    """The rows that were `sent` with these types."""
    return rows_of(rows, columns=_each(_received, types))


def nulls(types: Mapping[str, str]) -> Statement:
    """One row of these types."""
    return Statement(f"SELECT {_each(lambda _, kind: f'NULL::{kind}', types)}")


def empty(types: Mapping[str, str]) -> Statement:
    """A relation with these columns and no rows."""
    return Statement(f"{nulls(types)} WHERE false")


def _each(value: Callable[[Sql, str], str], types: Mapping[str, str]) -> Sql:
    return join(f"{value(name(column), kind)} AS {name(column)}" for column, kind in types.items())


def _sent(column: Sql, kind: str) -> str:
    if kind == "UHUGEINT":  # the type of sets' keys, which DuckDB is very slow to write as text
        return f"[{column} >> 64, {column} & {2**64 - 1}::UHUGEINT]::UBIGINT[]"
    return f"{column}::{kind if _survives(kind) else 'VARCHAR'}"


def _received(column: Sql, kind: str) -> str:
    """Text is compared byte by byte, whatever the receiver's default collation."""
    if kind == "UHUGEINT":
        return f"({column}[1]::UHUGEINT << 64) | {column}[2]::UHUGEINT"
    return f'{column}::VARCHAR COLLATE "binary"' if kind == "VARCHAR" else f"{column}::{kind}"


def _survives(kind: str) -> bool:
    names = _TYPE_NAME.findall(kind.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ"))
    return all(map(_SAFE.fullmatch, names))
