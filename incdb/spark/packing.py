"""Pickling work for tasks, and finding the tables that must go with it."""

import pickle
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from pyspark import cloudpickle

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql


@dataclass(frozen=True)
class Packed:
    content: bytes
    sql: str
    """All the SQL that the work refers to, and so every table's name."""

    def unpack(self, engine: Engine) -> Any:
        """The work, with `engine` wherever it had the driver's."""
        return _Unpickler(self.content, engine).load()


def pack(work: object) -> Packed:
    pickler = _Pickler(file := BytesIO())
    pickler.dump(work)  # type: ignore[no-untyped-call]
    return Packed(file.getvalue(), "\n".join(pickler.texts))


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: BytesIO):
        super().__init__(file)  # type: ignore[no-untyped-call]
        self.texts: set[Sql] = set()

    def persistent_id(self, value: object) -> str | None:
        if isinstance(value, Sql):
            self.texts.add(value)
        return "engine" if isinstance(value, Engine) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, engine: Engine):
        super().__init__(BytesIO(content))
        self._engine = engine

    def persistent_load(self, key: object) -> Engine:
        return self._engine
