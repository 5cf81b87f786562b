"""The schemas in which views live: three that users read, and `incdb_state` for the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, literal, name, sql
from incdb.errors import StateError
from incdb.storage import migrations

PUBLIC_SCHEMAS = ("incdb", "incdb_changes", "incdb_runs")
"""Each view has a table or an SQL view of its own name in each of these."""


@dataclass
class _Cache:
    """What the current transaction has read of the state, which no other transaction can change."""

    tables: set[str] = field(default_factory=set)
    """Tables of `incdb_state` that are known to exist."""
    is_current: bool = False
    """Whether the state is known to exist in the current format."""
    records: dict[str, dict[int, str]] = field(default_factory=dict)


class State:
    """Creates, upgrades and locks the state, and knows the names of its tables.

    Names are qualified in full, since a file called incdb.duckdb makes `incdb.x` ambiguous.
    """

    def __init__(self, engine: Engine, *, may_write: bool = True):
        self.engine = engine
        self.database, _, self.path, self.is_read_only = engine.database()
        self._may_write = may_write and not self.is_read_only
        self._upgraded: dict[str, Sql] = {}
        """SQL views that show an older format as the current one, where it cannot be written."""
        self._cache: _Cache | None = None

    def table(self, table: str, owner: int | None = None) -> Sql:
        """The name of a shared table, or of one that belongs to the view or store `owner`."""
        table = table if owner is None else f"{table}_{owner}"
        return self._upgraded.get(table) or name(self.database, "incdb_state", table)

    @property
    def schema(self) -> str:
        """The prefix of the qualified names of the state's tables."""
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
        if schema != "incdb_state":
            return table.lower() in map(str.lower, self.tables(schema))
        if table not in self._cached.tables:
            self._cached.tables = set(self.tables())
        return table in self._cached.tables or table in self._upgraded

    def records(self, table: str) -> dict[int, str]:
        """The JSON records of `views` or `stores` by id. Whoever writes one updates this too."""
        records = self._cached.records
        if not records:
            tables = {"views": self.table("views"), "stores": self.table("stores")}
            rows = self.engine.run(sql("storage/state:records", **tables))
            records.update({kind: {} for kind in tables})
            for kind, key, text in rows:
                records[kind][key] = text
        return records[table]

    @property
    def _cached(self) -> _Cache:
        if not self.engine.is_in_transaction:
            return _Cache()
        if self._cache is None:
            self._cache = _Cache()
            self.engine.afterwards.callback(setattr, self, "_cache", None)
        return self._cache

    def drop_all_of(self, owner: int) -> None:
        """Drop a view's or a store's tables. Without Spark, shard files are deleted later."""
        tables = self.tables()
        self._cached.tables.clear()
        names = [self.table(table) for table in tables]
        if "shards" in tables:
            listed = self.engine.run(f"SELECT name FROM {self.table('shards')}")
            names += [Sql(self.schema + table) for (table,) in listed]
        owned = [table for table in names if table.endswith(f'_{owner}"')]
        self.engine.shards.drop(*owned)
        self.unlist(owned)

    def unlist(self, tables: Iterable[Sql]) -> None:
        """Remove tables from the list of those whose rows Spark keeps in shards."""
        if self.has("incdb_state", "shards"):
            names = {"names": [table.removeprefix(self.schema) for table in tables]}
            self.engine.delete(
                self.table("shards"), "list_contains($names::VARCHAR[], name)", names
            )

    def exists(self) -> bool:
        """Whether there is any state. An older format is upgraded, and a newer one is an error."""
        if self._cached.is_current:
            return True
        self._upgraded = {}
        if not self.has("incdb_state", "format"):
            return False
        self._upgrade(*self.engine.row(f"SELECT format, release FROM {self.table('format')}"))
        return True

    def claim(self) -> None:
        """Create or upgrade the state, and keep other writers out until this transaction ends."""
        self._upgraded = {}
        if not self.has("incdb_state", "format"):
            self.engine.run(sql("storage/state:create", database=name(self.database)))
            row = Statement("SELECT $format AS format, $release AS release")
            self.engine.insert(self.table("format"), row, _this_release())
        # Every writer updates this row first, so a second one conflicts before it does any work.
        self._upgrade(*self._update("writes = writes + 1 RETURNING format, release"))

    def next_id(self) -> int:
        """A number that no view or store has ever had."""
        return int(self._update("last_id = last_id + 1 RETURNING last_id")[0])

    def _update(self, assignments: str, values: dict[str, object] | None = None) -> tuple[Any, ...]:
        return self.engine.row(f"UPDATE {self.table('format')} SET {assignments}", values)

    def _upgrade(self, found: int, release: str) -> None:
        """Bring the state up to date from the format `found`, which `release` wrote."""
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
            self._cached.tables.clear()
        if found < current and self._may_write:
            self._update("format = $format, release = $release", _this_release())
            for view in self.engine.run(f"SELECT record ->> 'name', id FROM {self.table('views')}"):
                self.create_log_views(*view)
        self._cached.is_current = True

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
