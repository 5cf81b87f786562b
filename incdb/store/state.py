"""The schemas in which views live: `incdb` for their answers, `incdb_state` for the rest."""

from importlib.metadata import version
from typing import Any, Literal, TypeVar

from incdb.errors import StateError
from incdb.store import records
from incdb.store.engine import Engine
from incdb.store.sql import Sql, name, rows_of, sql

FORMAT = 1

Record = TypeVar("Record")
Register = Literal["views", "copies"]


class State:
    """Names are qualified in full, since a file called incdb.duckdb makes `incdb.x` ambiguous."""

    def __init__(self, engine: Engine):
        self.engine = engine
        self.database, _, self.path, self.is_read_only = engine.row(sql("store/current_database"))

    def table(self, table: str, owner: int | None = None) -> Sql:
        return name(self.database, "incdb_state", table if owner is None else f"{table}_{owner}")

    def answer(self, view: str) -> Sql:
        return name(self.database, "incdb", view)

    def has(self, schema: str, table: str) -> bool:
        names = {"database": self.database, "schema": schema, "table": table}
        return bool(self.engine.value(sql("store/has_table"), names))

    def exists(self) -> bool:
        """Whether there is any state. One that this release cannot read is an error."""
        if not self.has("incdb_state", "format"):
            return False
        found, release = self.engine.row(rows_of(self.table("format"), columns="format, release"))
        if found > FORMAT:
            raise StateError(
                f"The views are stored in format {found}, by incdb {release}. This is incdb "
                f"{version('incdb')}, which reads up to format {FORMAT}. Upgrade incdb."
            )
        return True

    def claim(self) -> None:
        """Make the state if there is none, and keep other writers out until the transaction ends."""
        if not self.exists():
            self.engine.run(sql("store/create_state", database=name(self.database)))
            written = {"format": FORMAT, "release": version("incdb")}
            self.engine.insert(self.table("format"), sql("store/format_row"), written)
        self.engine.run(sql("store/claim", format=self.table("format")))

    def next_id(self) -> int:
        """A number that no view or copy has ever had."""
        return int(self.engine.value(sql("store/next_id", format=self.table("format"))))

    def load(self, register: Register, kind: type[Record], key: int | None = None) -> list[Record]:
        rows = rows_of(self.table(register), "true" if key is None else f"id = {key}", "id, record")
        return [records.load(kind, text) for _, text in sorted(self.engine.run(rows))]

    def save(self, register: Register, record: Any) -> None:
        row = {"id": record.id, "record": records.dump(record)}
        if not self.engine.value(sql("store/update_record", register=self.table(register)), row):
            self.engine.insert(self.table(register), sql("store/record_row"), row)

    def remove(self, register: Register, key: int) -> None:
        self.engine.delete(self.table(register), f"id = {key}")
