"""Encodes rows for Arrow or Parquet, and decodes them. Types that would change become text."""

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
    return rows_of(rows, columns=_select_list(_encode, types))


def received(rows: Sql, types: Mapping[str, str]) -> Statement:
    """Decode rows that `sent` encoded, given their original types."""
    return rows_of(rows, columns=_select_list(_decode, types))


def nulls(types: Mapping[str, str]) -> Statement:
    """One row of NULLs with these types."""
    return Statement(f"SELECT {_select_list(lambda _, kind: f'NULL::{kind}', types)}")


def empty(types: Mapping[str, str]) -> Statement:
    """A relation with these columns and no rows."""
    return Statement(f"{nulls(types)} WHERE false")


def _select_list(value: Callable[[Sql, str], str], types: Mapping[str, str]) -> Sql:
    return join(f"{value(name(column), kind)} AS {name(column)}" for column, kind in types.items())


def _encode(column: Sql, kind: str) -> str:
    if kind == "UHUGEINT":  # the type of sets' keys, which DuckDB is very slow to write as text
        return f"[{column} >> 64, {column} & {2**64 - 1}::UHUGEINT]::UBIGINT[]"
    return f"{column}::{kind if _is_preserved(kind) else 'VARCHAR'}"


def _decode(column: Sql, kind: str) -> str:
    """Text gets the binary collation, whatever the receiver's default is."""
    if kind == "UHUGEINT":
        return f"({column}[1]::UHUGEINT << 64) | {column}[2]::UHUGEINT"
    return f'{column}::VARCHAR COLLATE "binary"' if kind == "VARCHAR" else f"{column}::{kind}"


def _is_preserved(kind: str) -> bool:
    names = _TYPE_NAME.findall(kind.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ"))
    return all(map(_SAFE.fullmatch, names))
