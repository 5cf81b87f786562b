"""Loads the statements in `sql/`, and fills their slots with safely quoted text."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB

_DUCKDB = DuckDB()
_INSTALLED = files("incdb") / "sql"
_FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "sql"
"""`sql/` is inside an installed package, but beside the package in a checkout."""


class Sql(str):
    """Text that is safe to run: incdb's own, or a user's after quoting or checking."""


class Statement(Sql):
    """A whole statement. In a slot of another one it becomes a subquery."""


TRUE = Sql("true")
NULL = Sql("NULL")

Slot = Sql | int | float | Sequence[int] | None

_OPTIONAL_LINE = re.compile(r"(.*\S) +-- (if|unless) (\w+)")


def sql(statement: str, /, **slots: Slot) -> Statement:
    """Fill the `{slots}` of a statement in `sql/`. Plain text is refused: quote it first.

    "mining/pairs:count" is the part of `sql/mining/pairs.sql` under the line `-- name: count`.
    A line that ends with `-- if slot` is left out when that slot is false, None or empty, and one
    that ends with `-- unless slot` is left out otherwise. A float is written as a DOUBLE.
    """
    text = "\n".join(
        line
        for line, slot, is_wanted in _template(statement)
        if not slot or bool(slots[slot]) == is_wanted
    )
    return Statement(text.format_map({slot: _fill(value) for slot, value in slots.items()}))


class SqlFile:
    """`sql` for the parts of one file, for a module that runs many of them."""

    def __init__(self, file: str):
        self._file = file

    def __call__(self, part: str, /, **slots: Slot) -> Statement:
        return sql(f"{self._file}:{part}", **slots)


def name(*parts: str) -> Sql:
    """Quote a name, or the parts of a qualified one."""
    return join((_quoted(part) for part in parts), ".")


def literal(value: str | list[str]) -> Sql:
    """Quote text for the places that take no bound parameter."""
    if isinstance(value, list):
        return Sql(f"[{join(map(literal, value))}]")
    return Sql(exp.Literal.string(value).sql(_DUCKDB, copy=False))


def join(fragments: Iterable[str], separator: str = ", ") -> Sql:
    return Sql(separator.join(fragments))


def as_select(relation: Sql) -> Statement:
    """A statement as it is, or all rows of a table."""
    return relation if isinstance(relation, Statement) else rows_of(relation)


def union(relations: Iterable[Sql]) -> Statement:
    """All rows of some statements or tables."""
    first, *others = map(as_select, relations)
    return Statement(join(map(_fill, [first, *others]), " UNION ALL ")) if others else first


def rows_of(relation: Sql, where: str = TRUE, columns: str = "*") -> Statement:
    """A simple SELECT from one relation. All arguments are SQL, and are not quoted."""
    return Statement(f"SELECT {columns} FROM {_fill(relation)} WHERE {where}")


@lru_cache(maxsize=4096)
def _quoted(identifier: str) -> str:
    return exp.to_identifier(identifier, quoted=True).sql(_DUCKDB, copy=False)


@cache
def _template(statement: str) -> list[tuple[str, str | None, bool]]:
    """Each line, with the slot that it depends on, if any, and whether that must be true."""
    file, _, part = statement.partition(":")
    text = _FOLDER.joinpath(f"{file}.sql").read_text("utf-8")
    first, *named = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)
    lines = (named[named.index(part) + 1] if part else first).strip().split("\n")
    return [
        (found[1], found[3], found[2] == "if")
        if (found := _OPTIONAL_LINE.fullmatch(line))
        else (line, None, True)
        for line in lines
    ]


def _fill(value: Slot) -> str:
    if isinstance(value, Statement):
        return f"(\n{value}\n)"
    if isinstance(value, Sql | int):
        return str(value)
    if isinstance(value, float):
        return f"'{value}'::DOUBLE"
    if value is None:
        return NULL
    if isinstance(value, list | tuple) and all(isinstance(each, int) for each in value):
        return str(list(value))
    raise TypeError(f"{value!r} is not SQL")
