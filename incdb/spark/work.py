"""Pickles work for tasks, and finds the tables that it reads.

Work is a statement, or a function that runs statements. Pickling visits every `Sql` value that the
function refers to, and DuckDB's parser says which tables each of those reads.
"""

import json
import pickle
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from typing import Any

import duckdb
from pyspark import cloudpickle

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, name


@dataclass(frozen=True)
class PickledWork:
    content: bytes
    tables: frozenset[Sql]
    """The quoted names of the tables and views that the work reads."""

    @classmethod
    def of(cls, work: object) -> "PickledWork":
        pickler = _Pickler(file := BytesIO())
        pickler.dump(work)  # type: ignore[no-untyped-call]
        return cls(file.getvalue(), frozenset(pickler.tables))

    def load(self, engine: Engine) -> Any:
        """The work, with a task's `engine` in place of the driver's."""
        return _Unpickler(self.content, engine).load()


@lru_cache(maxsize=1024)
def tables_read_by(text: str) -> frozenset[Sql]:
    """The tables in a query, in a relation such as a table's name, or in a list of expressions."""
    tables: set[Sql] = set()

    def visit(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE":
            parts = node["catalog_name"], node["schema_name"], node["table_name"]
            tables.add(name(*filter(None, parts)))
        return node

    with _parser().cursor() as cursor:
        for query in (text, f"FROM {text}", f"SELECT {text}"):
            [(tree,)] = cursor.execute("SELECT json_serialize_sql($1)", [query]).fetchall()
            if not json.loads(tree, object_hook=visit)["error"]:
                break
    return frozenset(tables)


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: BytesIO):
        super().__init__(file)  # type: ignore[no-untyped-call]
        self.tables: set[Sql] = set()

    def persistent_id(self, value: object) -> str | None:
        if isinstance(value, Sql):
            self.tables |= tables_read_by(str(value))
        return "engine" if isinstance(value, Engine) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, engine: Engine):
        super().__init__(BytesIO(content))
        self._engine = engine

    def persistent_load(self, key: object) -> Engine:
        return self._engine
