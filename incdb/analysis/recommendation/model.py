"""An answer of rules or of related items, in the form that `recommend` reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from incdb.analysis import reading
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.queries.sellers import Sellers
from incdb.sources.lines.roles import packed
from incdb.sources.types import element_of, parts

NO_SEGMENT = object()
"""The default of `segment`, because None means the segment of the baskets whose `by` is NULL."""


@dataclass(frozen=True)
class Model:
    engine: Engine
    answer: Sql
    """The answer's rows, with their public columns."""
    by: tuple[str, ...]
    sellers: Sellers | None = None
    """The bestsellers that fill up the suggestions of related items. Rules have none."""

    @cached_property
    def columns(self) -> dict[str, str]:
        return self.engine.columns(self.answer)

    @property
    def item_type(self) -> str:
        return self.columns["related"] if self.sellers else str(element_of(self.columns["lhs"]))

    @property
    def rows(self) -> Statement:
        """The answer with its `by` columns packed into one, `by_value`, as in the lines."""
        by = list(map(name, self.by))
        others = f"* EXCLUDE ({join(by)})" if by else "*"
        return rows_of(self.answer, columns=f"{others}, {packed(by)} AS by_value")

    def by_columns(self, by_value: str) -> list[str]:
        """Unpack a `by_value` into the `by` columns, under their own names."""
        values = parts(by_value, len(self.by))
        return [f"{v} AS {name(column)}" for v, column in zip(values, self.by, strict=True)]

    def segment(self, given: object) -> Statement:
        """A user's segment as a row with its `by_value`. It has no row if the types do not fit."""
        types = [self.columns[column] for column in self.by]
        return typed_segment(self.engine, segment_values(given, self.by), types)

    def within(self, segment: Sql) -> "Model":
        """The model with only the rows of one `segment`."""
        if not self.by:
            return self
        by_value = packed(list(map(name, self.by)))
        rows = sql(
            "analysis/recommend:rows_of_segment",
            answer=self.answer,
            segment=segment,
            by_value=by_value,
        )
        return replace(self, answer=rows)


def typed_segment(engine: Engine, values: Sequence[object], types: Sequence[str]) -> Statement:
    """A row with the `by_value` of some `segment_values`, or no row if the types do not fit."""
    tests, typed = ["true"], []
    for value, kind in zip(values, types, strict=True):
        if value is None:
            typed.append(f"NULL::{kind}")
        else:
            typed.append(f"({rows_of(reading.given_items(engine, [value], kind))})")
            tests.append(f"{typed[-1]} IS NOT NULL")
    return Statement(f"SELECT {packed(typed)} AS by_value WHERE {join(tests, ' AND ')}")


def segment_values(given: object, by: tuple[str, ...]) -> tuple[object, ...]:
    """A user's `segment`, as one value for each column of `by`."""
    if given is NO_SEGMENT:
        if by:
            advice = Message("give {segment}.", segment=...)
            raise UsageError(f"Each {' and '.join(by)} has its own suggestions: " + advice)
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
