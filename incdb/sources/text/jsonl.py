"""JSON lines as a table of text. Types come from all of the values, as they do for CSV."""

import json
from collections import defaultdict
from typing import Any

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, literal, name, rows_of, sql
from incdb.errors import MissingError, SourceError
from incdb.sources.cells import tidy, tidy_list
from incdb.sources.layout import CELLS
from incdb.sources.needs import Needs, folded
from incdb.sources.text import header
from incdb.sources.text.csv import Part, TextFile


def read(reader: Engine, text: TextFile, needs: Needs) -> Part:
    """A column for each key, and for each path such as `lines.sku` that `needs` names."""
    form = "newline_delimited" if needs.slots and ".json." not in f"{text.path}." else "auto"
    lines = sql("sources/json_lines", path=literal(str(text.copy)), format=literal(form))
    records = reader.make("records", lines)
    if needs.slots and not reader.count(records, "json_type(exact) != 'ARRAY'"):
        return Part(rows_of(records, columns=f"{_texts(_elements('exact'))} AS {CELLS}"), [])
    if odd := reader.value(rows_of(records, "json_type(exact) != 'OBJECT'", "min(original)")):
        raise SourceError(
            f"{text.path} has a line that is no JSON object: {odd:.60}. If each line is a list "
            "of items, give layout='basket'."
        )
    keys = _keys(reader, records, "exact")
    columns = {}
    for column in [*(spellings[0] for spellings in keys.values()), *text.named(needs)]:
        if folded(column) not in columns and (
            value := _value(reader, records, column, keys, needs)
        ):
            columns[folded(column)] = header.own(column.strip()), value
    names = [column for column, _ in columns.values()]
    if not names:
        raise SourceError(f"{text.path} is empty.")
    if len(keys) == 1 and not set(map(folded, text.named(needs))) <= columns.keys():
        raise MissingError(
            f"The records of {text.path} have only the key {names[0]!r}, and not all of "
            f"{', '.join(map(repr, text.named(needs)))}. Each line, or each element of one array, "
            "must be a record with these."
        )
    header.require(text.path, names, text.named(needs), needs)
    selected = join(f"{value} AS {name(column)}" for column, value in columns.values())
    return Part(rows_of(records, "exact != '{}'", selected), names)


def _keys(reader: Engine, records: Sql, objects: str) -> dict[str, list[str]]:
    """The spellings of each key that some of the `objects` have."""
    spellings = defaultdict(list)
    found = rows_of(records, columns=f"DISTINCT unnest(json_keys({objects})) AS key")
    for (key,) in sorted(reader.run(found)):
        if key.strip():
            spellings[folded(key)].append(key)
    return spellings


def _value(
    reader: Engine, records: Sql, column: str, keys: dict[str, list[str]], needs: Needs
) -> str | None:
    """SQL for a key's value, or a path's: text, a list of text, or for row_filter a struct."""
    key, *path = [column] if folded(column) in keys else column.split(".")
    if folded(key) not in keys:
        return None
    value, original = (_member(record, keys[folded(key)]) for record in ("exact", "original"))
    is_id = folded(column) in map(folded, needs.named)
    if not (is_id or needs.is_filtered(column)):
        return tidy(_text(value))
    kinds = reader.value(rows_of(records, columns=f"list(DISTINCT json_type({value}))"))
    is_list, has_fields = "ARRAY" in kinds, "OBJECT" in kinds
    if not is_id and (is_list or has_fields):
        shape = reader.value(rows_of(records, columns=f"json_group_structure({original})"))
        return f"from_json({original}, {literal(json.dumps(_as_text(json.loads(shape))))})"
    if not (path or is_list or has_fields):
        return tidy(_text(value))
    leaves = _elements(value)
    for field in path:
        objects = rows_of(records, columns=f"unnest({leaves}) AS leaf")
        if not (spellings := _keys(reader, objects, "leaf").get(folded(field))):
            return None
        leaves = Sql(f"flatten([{_elements(_member('leaf', spellings))} FOR leaf IN {leaves}])")
    figures = f"max(len({leaves})), min([x FOR x IN {leaves} IF json_type(x) = 'OBJECT'][1])"
    most, example = reader.row(rows_of(records, columns=figures))
    if example:
        field = next(iter(json.loads(example)), "id")
        raise SourceError(
            f"{column!r} holds objects, such as {example:.60}. Name a field of theirs, as in "
            f"{f'{column}.{field}'!r}."
        )
    if not (is_list or most > 1):
        return tidy(_text(f"({leaves})[1]"))
    if folded(column) == folded(needs.value or ""):
        return f"[{tidy(_text('leaf'))} FOR leaf IN {leaves}]::DOUBLE[]"
    return _texts(leaves)


def _elements(value: str) -> Sql:
    """SQL for a JSON array's elements, or a list of the one value that stands in its place."""
    elements = f"json_extract({value}, '$[*]')"
    return Sql(f"if(json_type({value}) = 'ARRAY', {elements}, [{value}])")


def _text(value: str) -> Sql:
    """Python writes a missing value as NaN, without quotes."""
    return Sql(f"if({value}::VARCHAR = 'NaN', NULL, json_extract_string({value}, '$'))")


def _texts(values: Sql) -> Sql:
    return tidy_list(f"[{_text('leaf')} FOR leaf IN {values}]")


def _member(record: str, spellings: list[str]) -> Sql:
    pointers = (literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in spellings)
    return Sql(f"coalesce({join(f'json_extract({record}, {at})' for at in pointers)})")


def _as_text(shape: Any) -> Any:
    """A structure in which values of mixed kinds are text."""
    if isinstance(shape, dict):
        return {key: _as_text(value) for key, value in shape.items()}
    if isinstance(shape, list):
        return list(map(_as_text, shape))
    return "VARCHAR" if shape in ("JSON", "NULL") else shape
