"""The schemas in which views live: three that users read, and `incdb_state` for the rest."""

from collections.abc import Iterable
from importlib.metadata import version

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, literal, name, rows_of, sql
from incdb.errors import StateError
from incdb.storage import migrations

PUBLIC_SCHEMAS = ("incdb", "incdb_changes", "incdb_runs")
"""Each view has a table or an SQL view of its own name in each of these."""


class State:
    """Owns the table `format`, and names all the others.

    Names are qualified in full, since a file called incdb.duckdb makes `incdb.x` ambiguous.
    """

    def __init__(self, engine: Engine, *, may_write: bool = True):
        self.engine = engine
        self.database, _, self.path, self.is_read_only = engine.database()
        self._may_write = may_write and not self.is_read_only
        self._upgraded: dict[str, Sql] = {}
        """SQL views that show an older format as the current one, where it cannot be written."""

    def table(self, table: str, owner: int | None = None) -> Sql:
        """The name of a shared table, or of one that belongs to the view or store `owner`."""
        table = table if owner is None else f"{table}_{owner}"
        return self._upgraded.get(table) or name(self.database, "incdb_state", table)

    @property
    def schema(self) -> str:
        """What the name of each of those tables begins with."""
        return f"{name(self.database, 'incdb_state')}."

    def answer(self, view: str) -> Sql:
        return name(self.database, "incdb", view)

    def create_log_views(self, view: str, key: int) -> None:
        """Show the logs of the view whose id is `key` in `incdb_changes` and `incdb_runs`."""
        logs = {"changes": self._portable(f"changes_{key}"), "runs": self._portable("runs")}
        names = {"database": name(self.database), "name": name(view)}
        self.engine.run(sql("storage/state:create_log_views", **names, **logs, id=key))

    def _portable(self, table: str) -> Sql:
        """A table's name for an SQL view, which must work when the file has been renamed."""
        if self.database.lower() == "incdb_state":  # only the full name is unambiguous
            return Sql(f"query_table({literal(self.table(table))})")  # DuckDB 2 would shorten it
        return name("incdb_state", table)

    def drop_log_views(self, view: str) -> None:
        names = {"database": name(self.database), "name": name(view)}
        self.engine.run(sql("storage/state:drop_log_views", **names))

    def tables(self, schema: str = "incdb_state") -> list[str]:
        names = {"database": self.database, "schema": schema}
        return [table for (table,) in self.engine.run(sql("storage/state:tables"), names)]

    def has(self, schema: str, table: str) -> bool:
        is_upgraded = schema == "incdb_state" and table in self._upgraded
        return is_upgraded or table.lower() in map(str.lower, self.tables(schema))

    def drop_all_of(self, owner: int) -> None:
        """Drop a view's or a store's tables. Without Spark, their shards' files go later."""
        tables = self.tables()
        names = [self.table(table) for table in tables]
        if "shards" in tables:
            listed = self.engine.run(rows_of(self.table("shards"), columns="name"))
            names += [Sql(self.schema + table) for (table,) in listed]
        owned = [table for table in names if table.endswith(f'_{owner}"')]
        self.engine.shards.drop(*owned)
        self.unlist(owned)

    def unlist(self, tables: Iterable[Sql]) -> None:
        if self.has("incdb_state", "shards"):
            names = {"names": [table.removeprefix(self.schema) for table in tables]}
            self.engine.delete(
                self.table("shards"), "list_contains($names::VARCHAR[], name)", names
            )

    def exists(self) -> bool:
        """Whether there is any state. An older format is upgraded, and a newer one is an error."""
        self._upgraded = {}
        if not self.has("incdb_state", "format"):
            return False
        found, release = self.engine.row(rows_of(self.table("format"), columns="format, release"))
        if found != migrations.current_format():
            self._upgrade(found, release)
        return True

    def claim(self) -> None:
        """Make the state if there is none, and keep other writers out of this transaction."""
        if not self.exists():
            self.engine.run(sql("storage/state:create", database=name(self.database)))
            row = Statement("SELECT $format AS format, $release AS release")
            self.engine.insert(self.table("format"), row, _this_release())
        self._update("writes = writes + 1")  # every writer does, so a second conflicts at once

    def next_id(self) -> int:
        """A number that no view or store has ever had."""
        return self._update("last_id = last_id + 1 RETURNING last_id")

    def _update(self, assignments: str, values: dict[str, object] | None = None) -> int:
        return int(self.engine.value(f"UPDATE {self.table('format')} SET {assignments}", values))

    def _upgrade(self, found: int, release: str) -> None:
        current = migrations.current_format()
        if found > current:
            raise StateError(
                f"The views are stored in format {found}, by incdb {release}. This is incdb "
                f"{version('incdb')}, which uses format {current}. Upgrade incdb."
            )
        for format, step in enumerate(migrations.STEPS[found - 1 :], found + 1):
            tables = {table: self.table(table) for table in [*self.tables(), *self._upgraded]}
            for table, select in step(self.engine, tables).items():
                self._replace(table, select, format)
        if self._may_write:
            self._update("format = $format, release = $release", _this_release())
            for view in self.engine.run(f"SELECT record ->> 'name', id FROM {self.table('views')}"):
                self.create_log_views(*view)

    def _replace(self, table: str, select: Statement | None, format: int) -> None:
        if not self._may_write:
            if select:
                view = name("temp", "main", f"incdb_format_{format}_{table}")
                self.engine.run(f"CREATE OR REPLACE TEMP VIEW {view} AS {select}")
                self._upgraded[table] = view
        elif select:
            self.engine.create(self.table(table), select)
        else:
            self.engine.drop(self.table(table))


def _this_release() -> dict[str, object]:
    return {"format": migrations.current_format(), "release": version("incdb")}
