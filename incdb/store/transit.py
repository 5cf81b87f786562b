"""Rows on their way through Arrow or Parquet. Types that those would bend travel as text."""

import re
from collections.abc import Mapping

from incdb.store.sql import Sql, Statement, join, name, rows_of

_SAFE = re.compile(
    r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|DOUBLE|FLOAT|DECIMAL|BOOLEAN|VARCHAR|BLOB|STRUCT"
    r"|DATE|TIMESTAMP\w*"
)
_TYPE_NAME = re.compile(r'[A-Za-z_]\w*(?![\w "])')
"""In a struct's type, a field's name is followed by a space or a quote."""


def sent(rows: Sql, types: Mapping[str, str]) -> Statement:
    return _cast(rows, {c: kind if _survives(kind) else "VARCHAR" for c, kind in types.items()})


def received(rows: Sql, types: Mapping[str, str]) -> Statement:
    """Text is compared byte by byte, whatever the receiver's default collation."""
    binary = 'VARCHAR COLLATE "binary"'
    return _cast(rows, {c: binary if kind == "VARCHAR" else kind for c, kind in types.items()})


def nulls(types: Mapping[str, str]) -> Statement:
    """One row of these types."""
    return Statement(f"SELECT {join(f'NULL::{kind} AS {name(c)}' for c, kind in types.items())}")


def _cast(rows: Sql, types: Mapping[str, str]) -> Statement:
    casts = join(f"{name(column)}::{kind} AS {name(column)}" for column, kind in types.items())
    return rows_of(rows, columns=casts)


def _survives(kind: str) -> bool:
    names = _TYPE_NAME.findall(kind.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ"))
    return all(map(_SAFE.fullmatch, names))
