"""An answer of rules or of related items, as suggestions are made from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from incdb.analysis import reading
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, name, rows_of
from incdb.errors import UsageError
from incdb.queries.sellers import Sellers
from incdb.sources.types import element_of, parts

NO_SEGMENT = object()
"""The default of `segment`, as None is the segment of the baskets that have no value."""


@dataclass(frozen=True)
class Model:
    engine: Engine
    answer: Sql
    """The rows as users see them."""
    by: tuple[str, ...]
    sellers: Sellers | None = None
    """Of related items. Rules have none, and are not filled up."""

    @cached_property
    def columns(self) -> dict[str, str]:
        return self.engine.columns(self.answer)

    @property
    def item_type(self) -> str:
        return self.columns["related"] if self.sellers else str(element_of(self.columns["lhs"]))

    @property
    def rows(self) -> Statement:
        """The same with each row's segment as `by_value`, as lines have it."""
        by = list(map(name, self.by))
        others = f"* EXCLUDE ({join(by)})" if by else "*"
        return rows_of(self.answer, columns=f"{others}, {packed(by)} AS by_value")

    def by_columns(self, by_value: str) -> list[str]:
        """The reverse: the columns of `by` under their own names."""
        values = parts(by_value, len(self.by))
        return [f"{v} AS {name(column)}" for v, column in zip(values, self.by, strict=True)]

    def segment(self, given: object) -> Statement:
        """A user's segment as a row with its `by_value`. No row if it cannot be one."""
        values, tests, typed = segment_values(given, self.by), ["true"], []
        for value, column in zip(values, self.by, strict=True):
            kind = self.columns[column]
            if value is None:
                typed.append(f"NULL::{kind}")
            else:
                typed.append(f"({rows_of(reading.given_items(self.engine, [value], kind))})")
                tests.append(f"{typed[-1]} IS NOT NULL")
        return Statement(f"SELECT {packed(typed)} AS by_value WHERE {join(tests, ' AND ')}")

    def within(self, segment: Sql) -> "Model":
        """The same with only the rows of a `segment`."""
        if not self.by:
            return self
        is_its = f"EXISTS ({rows_of(segment, 'by_value IS NOT DISTINCT FROM incdb_by')})"
        by_value = packed(list(map(name, self.by)))
        rows = rows_of(self.answer, columns=f"*, {by_value} AS incdb_by")
        return replace(self, answer=rows_of(rows, is_its, "* EXCLUDE (incdb_by)"))


def packed(values: Sequence[str]) -> str:
    """SQL for a segment's `by_value`, given that for each of its columns. Without any it is 0."""
    if len(values) < 2:
        return values[0] if values else "0"
    return f"struct_pack({join(f'part{n} := {value}' for n, value in enumerate(values))})"


def segment_values(given: object, by: tuple[str, ...]) -> tuple[object, ...]:
    """A user's `segment`, as one value for each column of `by`."""
    if given is NO_SEGMENT:
        if by:
            raise UsageError(f"Each {' and '.join(by)} has its own suggestions: give segment=….")
        return ()
    if not by:
        raise UsageError("segment is for a query with by.", argument="segment")
    values = tuple(given) if isinstance(given, tuple | list) else (given,)
    if len(values) != len(by) or any(map(reading.is_many, values)):
        raise UsageError(
            f"segment needs one value for each of {', '.join(by)}; not {given!r:.80}.",
            argument="segment",
            value=given,
        )
    return values
