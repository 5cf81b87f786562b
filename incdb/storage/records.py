"""Storing dataclasses as JSON in the state's tables."""

import json
from dataclasses import dataclass, fields
from typing import Any, Generic, Protocol, TypeVar

import msgspec

from incdb.errors import StateError
from incdb.storage.state import State


class Numbered(Protocol):
    id: int


Loaded = TypeVar("Loaded")
Record = TypeVar("Record", bound=Numbered)


def dump(record: object) -> str:
    """Python's own JSON, unlike msgspec's, can write a path that is not valid Unicode."""
    return json.dumps(record, default=_fields)


def load(kind: type[Loaded], text: str) -> Loaded:
    try:
        return msgspec.convert(json.loads(text), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise StateError(f"A record in the schema incdb_state is damaged: {error}.") from error


@dataclass(frozen=True)
class RecordTable(Generic[Record]):
    """Owns a table of the state with the columns `id` and `record`."""

    state: State
    table: str
    kind: type[Record]

    def all(self) -> list[Record]:
        return [self.get(key) for key in sorted(self._texts)]

    def get(self, key: int) -> Record:
        return load(self.kind, self._texts[key])

    def save(self, record: Record) -> None:
        engine, table, text = self.state.engine, self.state.table(self.table), dump(record)
        values = {"id": record.id, "record": text}
        if record.id not in self._texts:
            engine.run(f"INSERT INTO {table} VALUES ($id, $record)", values)
        elif self._texts[record.id] != text:
            engine.run(f"UPDATE {table} SET record = $record WHERE id = $id", values)
        self._texts[record.id] = text

    def remove(self, key: int) -> None:
        self.state.engine.delete(self.state.table(self.table), f"id = {key}")
        self._texts.pop(key, None)

    @property
    def _texts(self) -> dict[int, str]:
        return self.state.records(self.table)


def _fields(record: Any) -> dict[str, object]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
