"""Dataclasses as the JSON that the state tables hold."""

import json
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

Record = TypeVar("Record")


def dump(record: Any) -> str:
    return json.dumps(asdict(record))


def load(kind: type[Record], text: str) -> Record:
    return cast(Record, _build(kind, json.loads(text)))


def _build(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:  # `X | None`
        return _build(arguments[0], value)
    if origin in (list, tuple):
        return origin(_build(arguments[0], element) for element in value)
    if origin is dict:
        return {key: _build(arguments[1], element) for key, element in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        types = _field_types(kind)
        return kind(**{key: _build(types[key], element) for key, element in value.items()})
    return value


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}
