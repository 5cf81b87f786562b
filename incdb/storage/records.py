"""Dataclasses as the JSON that the state's tables hold."""

import json
from dataclasses import dataclass, fields
from typing import Any, Generic, Protocol, TypeVar

import msgspec

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, rows_of
from incdb.errors import StateError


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
    """Owns a table of (id, record)."""

    engine: Engine
    table: Sql
    kind: type[Record]

    def all(self) -> list[Record]:
        rows = self.engine.run(rows_of(self.table, columns="id, record"))
        return [load(self.kind, text) for _, text in sorted(rows)]

    def get(self, key: int) -> Record:
        return load(self.kind, self.engine.value(rows_of(self.table, f"id = {key}", "record")))

    def save(self, record: Record) -> None:
        row = {"id": record.id, "record": dump(record)}
        if not self.engine.value(f"UPDATE {self.table} SET record = $record WHERE id = $id", row):
            self.engine.insert(self.table, Statement("SELECT $id AS id, $record AS record"), row)

    def remove(self, key: int) -> None:
        self.engine.delete(self.table, f"id = {key}")


def _fields(record: Any) -> dict[str, object]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
