"""Tracks a transaction's sharded tables, and saves the list of the stored ones in the state."""

from collections.abc import Iterable
from functools import cached_property

from incdb.engine.engine import is_scratch
from incdb.engine.sql import Sql, Statement, name, sql
from incdb.errors import StateError, UsageError
from incdb.messages import Message
from incdb.spark.folders import Folder, ScratchFolder, StateFolder
from incdb.spark.relations import ShardedTable
from incdb.spark.storage import Storage
from incdb.storage import records
from incdb.storage.state import State

_ROW = Statement("SELECT $name AS name, $record AS record")


class ShardCatalog:
    def __init__(self, state: State, storage: Storage):
        self.state, self.storage = state, storage
        self.folder: Folder = ScratchFolder(storage)
        self._verified: set[Sql] = set()

    @cached_property
    def tables(self) -> dict[Sql, ShardedTable]:
        return dict(self._saved)

    @cached_property
    def _saved(self) -> dict[Sql, ShardedTable]:
        """The tables that were stored when the transaction began."""
        state = self.state
        if not state.has("incdb_state", "shards"):
            return {}
        rows = state.engine.run(f"SELECT name, record FROM {state.table('shards')}")
        return {Sql(state.schema + table): records.load(ShardedTable, text) for table, text in rows}

    def put(self, table: Sql, sharded: ShardedTable) -> None:
        if not (is_scratch(table) or isinstance(self.folder, StateFolder)):
            raise UsageError(
                Message(
                    "A view on Spark needs a file to list its shards in, as they outlast the "
                    "connection. Connect with {state}.",
                    state=...,
                )
            )
        self.tables[table] = sharded

    def is_lost(self, table: Sql) -> bool:
        if table in self._verified or table not in self._saved:
            return False
        if not self._has_files(self._saved[table]):
            return True
        self._verified.add(table)
        return False

    def require(self, table: Sql) -> None:
        if self.is_lost(table):
            raise StateError(
                f"Some of the view's shards are not in {self.storage.address}, or not whole. "
                + Message(
                    "Give the storage that it was made with or, if they are lost, make it "
                    "again with {replace}.",
                    replace=True,
                )
            )

    def require_files(self, tables: dict[Sql, ShardedTable]) -> None:
        """Fail if another connection has removed files that this transaction is reading.

        DuckDB isolates the transaction's view of the state, but not its view of the storage.
        """
        if not all(map(self._has_files, tables.values())):
            raise StateError(
                f"Shards went from {self.storage.address} while they were in use, as happens when "
                "another connection refreshes the view meanwhile. Try again."
            )

    def _has_files(self, table: ShardedTable) -> bool:
        sizes: dict[str, int] = {}
        for folder in {file.path.partition("/")[0] for file in table.all_files}:
            sizes |= self.storage.sizes(folder)
        return all(sizes.get(file.path) == file.bytes for file in table.all_files)

    def set_up(self) -> None:
        """Create the catalog and the id of the state's folder, in a transaction of their own.

        The id is committed first so that the files of a failed first mine can be found and removed.
        """
        state = self.state
        if state.path and not state.has("incdb_state", "shards"):
            with state.engine.transaction():
                state.claim()
                state.engine.run(sql("spark/catalog", database=name(state.database)))

    def claim(self) -> None:
        if path := self.state.path:
            key = self.state.engine.value(f"SELECT id FROM {self.state.table('storage')}")
            self.folder = StateFolder(self.storage, key, path, _paths(self._saved.values()))

    def save(self) -> None:
        if not isinstance(self.folder, StateFolder):
            return
        state = self.state
        stored = {table: s for table, s in self.tables.items() if not is_scratch(table)}
        state.unlist(table for table, old in self._saved.items() if stored.get(table) != old)
        for table, sharded in stored.items():
            if self._saved.get(table) != sharded:
                row = {"name": table.removeprefix(state.schema), "record": records.dump(sharded)}
                state.engine.insert(state.table("shards"), _ROW, row)
        self.folder.before_commit(_paths(stored.values()))


def _paths(tables: Iterable[ShardedTable]) -> set[str]:
    return {file.path for table in tables for file in table.all_files}
