"""What a migration works on: the old state's records and tables, and the changes to them."""

import json
from typing import Any

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, rows_of

Tables = dict[str, Sql]
"""The qualified name of each table in the schema `incdb_state`, by its plain name."""
Changes = dict[str, Statement | None]
"""The new rows of each table, or None to drop it. They are applied in order."""
Json = dict[str, Any]


class Upgrade:
    """The state during a migration. Edit the records in `views` and `stores` in place."""

    def __init__(self, engine: Engine, tables: Tables):
        self.engine, self.tables = engine, tables
        self.views = read_records(engine, tables["views"])
        self.stores = read_records(engine, tables["stores"])
        self._changes: Changes = {}

    def store_of(self, view: Json) -> Json:
        return next(store for store in self.stores if store["id"] == view["store"])

    def rows(self, table: str) -> Sql | Statement:
        """A table such as `baskets_3`, with the changes so far, to use in a FROM clause."""
        return self._changes.get(table) or self.tables[table]

    def replace(self, table: str, select: Statement | None) -> None:
        """Create or replace a table, or drop it if `select` is None."""
        self._changes[table] = select

    def changes(self) -> Changes:
        return self._changes | {"stores": as_rows(self.stores), "views": as_rows(self.views)}


def read_records(engine: Engine, table: Sql) -> list[Json]:
    return [json.loads(text) for (text,) in engine.run(rows_of(table, columns="record"))]


def as_rows(records: list[Json]) -> Statement:
    ids = join(str(record["id"]) for record in records)
    texts = literal([json.dumps(record) for record in records])
    return Statement(
        f"SELECT unnest([{ids}]::BIGINT[]) AS id, unnest({texts}::VARCHAR[]) AS record"
    )
