"""Fields of structs as columns, so that `ecommerce.transaction_id` works wherever a column does."""

import re
from collections.abc import Collection, Iterable
from typing import Any, cast

from incdb.engine import transit
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of
from incdb.errors import MissingError
from incdb.sources.needs import folded
from incdb.sources.rows import Rows
from incdb.sources.types import element_of


def with_fields(rows: Rows, named: Iterable[str]) -> Rows:
    """Add a column to the rows for each of the `named` paths that refers to a struct field."""
    paths = {folded(path): path for path in named if "." in path}
    columns = {folded(column): column for column in rows.columns} if paths else {}
    parents = {
        path: parent
        for key, path in paths.items()
        if key not in columns and (parent := columns.get(folded(key.partition(".")[0])))
    }
    return cast(Rows, _RowsWithFields(rows, parents)) if parents else rows


class _RowsWithFields:
    """Wraps a `Rows`, and adds the fields to each relation that it returns."""

    def __init__(self, rows: Rows, parents: dict[str, str]):
        """`parents` maps each path to the struct column that it begins with."""
        self._rows, self._parents, self._fields = rows, parents, []
        for path, parent in parents.items():
            value, rows.columns[path] = _field(rows, parent, path)
            self._fields.append(f"{value} AS {name(path)}")

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._rows, attribute)

    @property
    def relation(self) -> Sql:
        return self._extended(self._rows.relation)

    def of_files(self, paths: list[str]) -> Sql:
        return self._extended(self._rows.of_files(paths))

    def sample(self, size: int) -> Sql:
        return self._extended(self._rows.sample(size))

    def sample_each(self, paths: list[str], size: int) -> Sql:
        return self._extended(self._rows.sample_each(paths, size))

    def require_in_each_file(self, columns: Collection[str]) -> None:
        self._rows.require_in_each_file([*self._parents.values(), *columns])

    def _extended(self, relation: Sql) -> Sql:
        """Add the fields. A table keeps its `position`, and its name for `row_filter` to use."""
        table = not isinstance(relation, Statement) and re.search(r'"([^"]|"")+"$', relation)
        if not table:
            return rows_of(relation, columns=join(["*", *self._fields]))
        columns = join(filter(None, ["*", *self._fields, self._rows.position]))
        return Sql(f"({rows_of(relation, columns=columns)}) AS {table[0]}")


def _field(rows: Rows, parent: str, path: str) -> tuple[Sql, str]:
    """SQL for a field, and its type. In a list of structs, it is the list of that field."""
    value, kind = name(parent), rows.columns[parent]
    example = transit.nulls({parent: kind})
    for field in path.split(".")[1:]:
        element = element_of(kind)
        if not (element or kind).startswith("STRUCT"):
            raise MissingError(f"There is no column {path!r}, and {parent!r} has no such field.")
        member = f"struct_extract({'member' if element else value}, {literal(field)})"
        value = Sql(f"[{member} FOR member IN {value}]" if element else member)
        (kind,) = rows.reader.columns(rows_of(example, columns=value)).values()
    return value, kind
