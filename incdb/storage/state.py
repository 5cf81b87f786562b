"""The schemas in which views live: `incdb` for their answers, `incdb_state` for the rest."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, Literal, TypeVar

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, name, rows_of, sql
from incdb.errors import StateError
from incdb.storage import migrations, records

Record = TypeVar("Record")
Register = Literal["views", "copies"]


class State:
    """Names are qualified in full, since a file called incdb.duckdb makes `incdb.x` ambiguous."""

    def __init__(self, engine: Engine, *, may_write: bool = True):
        self.engine = engine
        self.database, _, self.path, self.is_read_only = engine.row(sql("store/current_database"))
        self._may_write = may_write and not self.is_read_only

    def table(self, table: str, owner: int | None = None) -> Sql:
        return name(self.database, "incdb_state", table if owner is None else f"{table}_{owner}")

    @property
    def schema(self) -> str:
        """What the name of each of those tables begins with."""
        return f"{name(self.database, 'incdb_state')}."

    def drop(self, *tables: Sql) -> None:
        """Without Spark, a sharded table leaves its files for the next change that has it."""
        self.engine.shards.drop(*tables)
        self.unlist(tables)

    def unlist(self, tables: Iterable[Sql]) -> None:
        if self.has("incdb_state", "shards"):
            names = {"names": [table.removeprefix(self.schema) for table in tables]}
            self.engine.delete(
                self.table("shards"), "list_contains($names::VARCHAR[], name)", names
            )

    def answer(self, view: str) -> Sql:
        return name(self.database, "incdb", view)

    def has(self, schema: str, table: str) -> bool:
        names = {"database": self.database, "schema": schema, "table": table}
        return bool(self.engine.value(sql("store/has_table"), names))

    def exists(self) -> bool:
        """Whether there is any state. An older format is upgraded, and a newer one is an error."""
        if not self.has("incdb_state", "format"):
            return False
        found, release = self.engine.row(rows_of(self.table("format"), columns="format, release"))
        if found != migrations.current_format():
            self._upgrade(found, release)
        return True

    def claim(self) -> None:
        """Make the state if there is none, and keep other writers out of this transaction."""
        if not self.exists():
            self.engine.run(sql("store/create_state", database=name(self.database)))
            self.engine.insert(self.table("format"), sql("store/format_row"), _this_release())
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

    def _upgrade(self, found: int, release: str) -> None:
        current = migrations.current_format()
        versions = (
            f"The views are stored in format {found}, by incdb {release}. This is incdb "
            f"{version('incdb')}, which uses format {current}."
        )
        if found > current:
            raise StateError(f"{versions} Upgrade incdb.")
        if not self._may_write:
            raise StateError(
                f"{versions} Refresh a view, or open them for writing, to upgrade them."
            )
        for step in migrations.STEPS[found - 1 :]:
            step(self)
        self.engine.run(sql("store/set_format", format=self.table("format")), _this_release())


def _this_release() -> dict[str, object]:
    return {"format": migrations.current_format(), "release": version("incdb")}
