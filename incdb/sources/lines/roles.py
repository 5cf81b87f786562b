"""The type and the SQL of the column that plays each role in a line: tid, item, time and so on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from incdb.engine.sql import NULL, TRUE, Sql, join, name
from incdb.errors import SourceError, UsageError
from incdb.messages import Message
from incdb.sources import missing
from incdb.sources.lines import amounts, times
from incdb.sources.lines.shape import Shape
from incdb.sources.rows import Rows
from incdb.sources.types import (
    Types,
    each,
    element_of,
    is_nested,
    one_or_more,
    plain,
)


@dataclass(frozen=True)
class Roles:
    source: Shape
    rows: Rows

    def types(self) -> Types:
        source = self.source
        return Types(
            tuple(plain(self._type(column, "tid")) for column in source.tid),
            self.item_type(),
            self._time[1],
            one_or_more(tuple(self._single_type(column, "by") for column in each(source.by))),
            tuple((key, self._detail_type(*named)) for key, named in source.details.items()),
        )

    def item_type(self) -> str:
        """The type of the items as the source has them, whatever the level."""
        column, (_, kind) = self.source.item, self._items
        element = element_of(kind)
        if is_nested(element or kind):
            message = f"Column {column!r} is {kind}; items must be single values."
            advice = Message(" Name a field, as in {item}.", item=f"{column}.sku")
            raise SourceError(message + advice if "STRUCT" in kind else message)
        if element is None and not self.source.tid:
            message = Message("Give {tid}, the column that identifies a basket: ")
            message += f"{column!r} is {kind}, not a list."
            if kind == "VARCHAR":
                message += Message(" If each cell is a basket, give {separator}.", separator=",")
            raise UsageError(message, argument="tid")
        return plain(element or kind)

    @property
    def has_item_lists(self) -> bool:
        return element_of(self._items[1]) is not None

    def main_columns(self, types: Types) -> dict[str, Sql]:
        """SQL for a row's `tid`, `time` and `item`, cast to `types`. A list stays whole."""
        item = as_type(self._items[0], self._list_if_items_are(types.item))
        return {"tid": self._tid(types), "time": as_type(self._time[0], types.time), "item": item}

    def optional_columns(self, types: Types) -> Iterator[str]:
        """A SELECT list of `by_value` and the `details`, as far as the source has them."""
        by = zip(each(self.source.by), each(types.segment), strict=True)
        if values := [self._cast(column, "by", kind) for column, kind in by]:
            yield f"{packed(values)} AS by_value"
        yield from (f"{self._detail(key, kind)} AS {key}" for key, kind in types.details)

    def _detail(self, key: str, kind: str) -> Sql:
        column, argument = self.source.details[key]
        if key == "customer":
            customer = self._id(column, argument, kind)
            known = missing.nullify_anonymous(customer, kind, self.source.anonymous or ())
            return as_type(known, kind)
        kind = self._list_if_items_are(kind) if key == "amount" else kind
        return self._cast(column, argument, kind)

    def _detail_type(self, column: str, argument: str) -> str:
        if argument == "value":
            return amounts.type_of(self.rows, column, has_item_lists=self.has_item_lists)
        return self._single_type(column, argument)

    @cached_property
    def _items(self) -> tuple[Sql, str]:
        """SQL for a row's item or list of items, and its type."""
        return self.source.items(self.rows)

    @cached_property
    def _time(self) -> tuple[Sql, str]:
        source = self.source
        if source.time is None:
            return NULL, "TIMESTAMP"
        return times.expression(self.rows, source.time, source.time_of_day, source.time_type)

    def _list_if_items_are(self, kind: str) -> str:
        return f"{kind}[]" if self.has_item_lists else kind

    def _tid(self, types: Types) -> Sql:
        """SQL for a row's tid, which is NULL if any of its columns is missing."""
        parts = [self._id(c, "tid", t) for c, t in zip(self.source.tid, types.tid, strict=True)]
        if len(parts) < 2:
            return parts[0] if parts else TRUE
        known = join((f"{part} IS NOT NULL" for part in parts), " AND ")
        return Sql(f"CASE WHEN {known} THEN {packed(parts)} END")

    def _id(self, column: str, argument: str, kind: str) -> Sql:
        value = name(self.rows.column(column, argument))
        return as_type(missing.nullify_id(value, self._type(column, argument)), kind)

    def _cast(self, column: str, argument: str, kind: str) -> Sql:
        return as_type(name(self.rows.column(column, argument)), kind)

    def _type(self, column: str, argument: str) -> str:
        return self.rows.columns[self.rows.column(column, argument)]

    def _single_type(self, column: str, argument: str) -> str:
        kind = self._type(column, argument)
        if is_nested(kind):
            raise SourceError(f"Column {column!r} is {kind}; {argument} takes single values.")
        return plain(kind)


def packed(values: Sequence[str]) -> Sql:
    """SQL for a value such as `by_value`: the only one of `values`, a struct of several, or 0."""
    if len(values) < 2:
        return join(values or ["0"])
    return Sql(f"struct_pack({join(f'part{n} := {value}' for n, value in enumerate(values))})")


def as_type(value: str, kind: str) -> Sql:
    """Cast a value. Text is compared byte by byte, whatever collation its column has."""
    if kind == "VARCHAR[]":  # DuckDB drops a lambda that only collates
        return Sql(f"list_transform({value}::{kind}, lambda x: (x || '') COLLATE \"binary\")")
    collation = ' COLLATE "binary"' if kind == "VARCHAR" else ""
    return Sql(f"({value}::{kind}{collation})")
