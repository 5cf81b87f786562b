"""Read JSON lines as a table of text, whose types are then inferred as they are for CSV."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, sql
from incdb.errors import MissingError, SourceError
from incdb.messages import Message
from incdb.sources.cells import tidy, tidy_list
from incdb.sources.missing import MARKERS
from incdb.sources.needs import Needs, folded
from incdb.sources.text import header
from incdb.sources.text.text_file import TextBatch, TextFile, in_scans, scan_slots


def read(reader: Engine, files: Sequence[TextFile], needs: Needs) -> TextBatch:
    """A column for each key, and for each path such as `lines.sku` that the user named."""
    records = _Records(reader, files, needs)
    if needs.basket_lines and not reader.count(records.table, "json_type(exact) != 'ARRAY'"):
        items = records.list_of_texts(_elements("exact"), "A basket")
        rows = sql("sources/text:json_baskets", rows=records.table, items=items)
        return TextBatch(rows, {file.path: () for file in files})
    if found := records.example(sql("sources/text:json_other_than_object", rows=records.table)):
        raise SourceError(
            f"{found[0]} has a line that is no JSON object: {found[1]:.60}. "
            + Message("If each line is a list of items, give {layout}.", layout="basket")
        )
    return records.batch()


class _Records:
    """The records of some files, in a table that the `json_records` statement describes."""

    def __init__(self, reader: Engine, files: Sequence[TextFile], needs: Needs):
        self._reader, self._needs = reader, needs
        self._files = {file.number: file for file in files}
        self._columns = {file.number: list[str]() for file in files}
        self._plain_keys: list[str] = []
        """The keys whose values are in the list `texts`, which `batch` extracts in one pass."""
        by_format = defaultdict(list)
        for file in files:
            has_arrays_as_lines = needs.basket_lines and ".json." not in f"{file.path}."
            by_format["newline_delimited" if has_arrays_as_lines else "auto"].append(file)
        scans = (
            sql("sources/text:json_records", **scan_slots(some), format=literal(form))
            for form, alike in by_format.items()
            for some in in_scans(alike)
        )
        self.table = reader.gather("records", scans)

    def batch(self) -> TextBatch:
        keys = self._keys(Sql("[exact]"))
        for spellings in keys.values():
            for spelling, numbers in spellings.items():
                self._add_column(header.unreserved(spelling.strip()), numbers)
        values: dict[str, str] = {}
        for column in [*(min(spellings) for spellings in keys.values()), *self._needs.named]:
            if folded(column) not in values and (value := self._value(column, keys)):
                values[folded(column)] = f"{value} AS {name(header.unreserved(column.strip()))}"
        columns = {self._files[n].path: self._checked_columns(n) for n in self._files}
        rows = sql(
            "sources/text:json_texts",
            columns=join(values.values()),
            rows=self.table,
            pointers=literal(list(map(_pointer, self._plain_keys or [""]))),
            text=tidy(_text("leaf")),
        )
        return TextBatch(rows, columns)

    def example(self, first: Statement) -> tuple[str, str] | None:
        """Run a statement that finds a file and a value in it, and return them if it does."""
        return next(((self._files[n].path, text) for n, text in self._reader.run(first)), None)

    def _first_of_type(self, values: Sql, kind: str) -> tuple[str, str] | None:
        slots = {"rows": self.table, "values": values, "type": literal(kind)}
        return self.example(sql("sources/text:json_example", **slots))

    def list_of_texts(self, values: Sql, subject: str) -> Sql:
        """SQL that turns a list of JSON `values` into text. None of them may be a list."""
        if found := self._first_of_type(values, "ARRAY"):
            raise SourceError(
                f"{subject} in {found[0]} has a list within a list, such as {found[1]:.60}. "
                "Flatten the lists first, as flatten() does in a SELECT."
            )
        return tidy_list(f"[{_text('leaf')} FOR leaf IN {values}]")

    def _add_column(self, column: str, numbers: Sequence[int]) -> None:
        for number in numbers:
            self._columns[number].append(column)

    def _checked_columns(self, number: int) -> list[str]:
        file = self._files[number]
        columns = list({folded(column): column for column in self._columns[number]}.values())
        required = file.required_columns(self._needs)
        if not columns:
            raise SourceError(f"{file.path} is empty.")
        if len(columns) == 1 and set(map(folded, required)) - {folded(columns[0])}:
            raise MissingError(
                f"The records of {file.path} have only the key {columns[0]!r}, and not all of "
                f"{', '.join(map(repr, required))}. Each line, or each element of one array, "
                "must be a record with these."
            )
        header.require(file.path, columns, required, self._needs)
        return columns

    def _keys(self, objects: Sql) -> dict[str, dict[str, list[int]]]:
        """For each key in a list of `objects`, its spellings and the files that have each one."""
        keys = defaultdict[str, dict[str, list[int]]](dict)
        found = sql("sources/text:json_keys", rows=self.table, objects=objects)
        for key, numbers in self._reader.run(found):
            if key.strip():
                keys[folded(key)][key] = numbers
        return keys

    def _value(self, column: str, keys: dict[str, dict[str, list[int]]]) -> str | None:
        """SQL for the value of a key or path: text, a list of text, or a struct for row_filter."""
        reader, needs = self._reader, self._needs
        key, *path = [column] if folded(column) in keys else column.split(".")
        if folded(key) not in keys:
            return None
        spelled = list(keys[folded(key)])
        value, original = _member("exact", spelled), _member("original", spelled)
        is_named = folded(column) in map(folded, needs.named)
        kinds = []
        if is_named or needs.is_filtered(column):
            kinds = reader.value(sql("sources/text:json_types", rows=self.table, value=value))
        if not (path or "ARRAY" in kinds or "OBJECT" in kinds):
            places = range(len(self._plain_keys), len(self._plain_keys) + len(spelled))
            self._plain_keys += spelled
            return f"coalesce({join(f'texts[{place + 1}]' for place in places)})"
        if not is_named:
            return self._nested_value(column, original)
        leaves = _elements(value)
        for depth, field in enumerate(path, 1):
            if not (spellings := self._keys(leaves).get(folded(field))):
                return None
            members = _elements(_member("leaf", list(spellings)))
            leaves = Sql(f"flatten([{members} FOR leaf IN {leaves}])")
            if depth == len(path):
                self._add_column(column, [n for numbers in spellings.values() for n in numbers])
        if found := self._first_of_type(leaves, "OBJECT"):
            field = next(iter(json.loads(found[1])), "id")
            raise SourceError(
                f"{column!r} holds objects, such as {found[1]:.60}. Name a field of theirs, as in "
                f"{f'{column}.{field}'!r}."
            )
        if "ARRAY" not in kinds and not reader.count(self.table, f"len({leaves}) > 1"):
            return tidy(_text(f"({leaves})[1]"))
        if needs.is_value(column):
            slots = {"leaves": leaves, "text": tidy(_text("leaf")), "markers": literal(MARKERS)}
            return sql("sources/text:json_amounts", **slots)
        return self.list_of_texts(leaves, repr(column))

    def _nested_value(self, column: str, value: Sql) -> str:
        """SQL for a struct or a list. The keys in it that row_filter reads count as columns.

        A file in which the value is always null or an empty list passes as having every key.
        """
        found = self._reader.run(sql("sources/text:json_shapes", rows=self.table, value=value))
        shapes = {number: json.loads(shape) for number, shape in found}
        whole = shapes.pop(None)
        for number, shape in shapes.items():
            for path in _paths(whole if shape in ("NULL", ["NULL"]) else shape):
                if all(map(self._needs.is_filtered, path)):
                    self._add_column(".".join([column, *path]), [number])
        return f"from_json({value}, {literal(json.dumps(_with_text_for_mixed(whole)))})"


def _elements(value: str) -> Sql:
    """SQL for the elements of a JSON array. Any other value becomes a list of one."""
    elements = f"json_extract({value}, '$[*]')"
    return Sql(f"if(json_type({value}) = 'ARRAY', {elements}, [{value}])")


def _text(value: str) -> Sql:
    """SQL for a JSON value as text. Python writes a missing number as NaN, without quotes."""
    return Sql(f"if({value}::VARCHAR = 'NaN', NULL, json_extract_string({value}, '$'))")


def _member(record: str, spellings: list[str]) -> Sql:
    """SQL for the value of a key that may be spelled in several ways."""
    pointers = (literal(_pointer(key)) for key in spellings)
    return Sql(f"coalesce({join(f'json_extract({record}, {at})' for at in pointers)})")


def _pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


def _paths(shape: Any) -> Iterator[tuple[str, ...]]:
    """The path to each key in a result of DuckDB's `json_structure`."""
    if isinstance(shape, list):
        yield from _paths(shape[0])
    elif isinstance(shape, dict):
        for key, inner in shape.items():
            yield from ((key, *rest) for rest in [(), *_paths(inner)])


def _with_text_for_mixed(shape: Any) -> Any:
    """The same structure, with text wherever the values are of several kinds or all null."""
    if isinstance(shape, dict):
        return {key: _with_text_for_mixed(value) for key, value in shape.items()}
    if isinstance(shape, list):
        return list(map(_with_text_for_mixed, shape))
    return "VARCHAR" if shape in ("JSON", "NULL") else shape
