"""The sharded tables of one transaction, and the state's list of those that last."""

from collections.abc import Iterable
from functools import cached_property

from incdb.engine.engine import is_scratch
from incdb.engine.sql import Sql, Statement, name, rows_of, sql
from incdb.errors import StateError, UsageError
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
        self._whole: set[Sql] = set()

    @cached_property
    def tables(self) -> dict[Sql, ShardedTable]:
        return dict(self._listed)

    @cached_property
    def _listed(self) -> dict[Sql, ShardedTable]:
        """The tables as the transaction found them."""
        state = self.state
        if not state.has("incdb_state", "shards"):
            return {}
        rows = state.engine.run(rows_of(state.table("shards"), columns="name, record"))
        return {Sql(state.schema + table): records.load(ShardedTable, text) for table, text in rows}

    def put(self, table: Sql, sharded: ShardedTable) -> None:
        if not (is_scratch(table) or isinstance(self.folder, StateFolder)):
            raise UsageError(
                "A view on Spark needs a file to list its shards in, as they outlast the "
                "connection. Connect with state=…."
            )
        self.tables[table] = sharded

    def is_lost(self, table: Sql) -> bool:
        if table in self._whole or table not in self._listed:
            return False
        if not self._has_files(self._listed[table]):
            return True
        self._whole.add(table)
        return False

    def require(self, table: Sql) -> None:
        if self.is_lost(table):
            raise StateError(
                f"Some of the view's shards are not in {self.storage.address}, or not whole. "
                "Give the storage that it was made with or, if they are lost, make it again with "
                "replace=True."
            )

    def require_still(self, tables: dict[Sql, ShardedTable]) -> None:
        """The state gives a reader its snapshot, but does not hold back the removal of files."""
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
        """Give the state its id. That commits first, so that even a first mine's orphans go."""
        state = self.state
        if state.path and not state.has("incdb_state", "shards"):
            with state.engine.transaction():
                state.claim()
                state.engine.run(sql("spark/catalog", database=name(state.database)))

    def claim(self) -> None:
        if path := self.state.path:
            key = self.state.engine.value(rows_of(self.state.table("storage")))
            self.folder = StateFolder(self.storage, key, path, _paths(self._listed.values()))

    def save(self) -> None:
        if not isinstance(self.folder, StateFolder):
            return
        state = self.state
        lasting = {table: s for table, s in self.tables.items() if not is_scratch(table)}
        state.unlist(table for table, old in self._listed.items() if lasting.get(table) != old)
        for table, sharded in lasting.items():
            if self._listed.get(table) != sharded:
                row = {"name": table.removeprefix(state.schema), "record": records.dump(sharded)}
                state.engine.insert(state.table("shards"), _ROW, row)
        self.folder.will_list(_paths(lasting.values()))


def _paths(tables: Iterable[ShardedTable]) -> set[str]:
    return {file.path for table in tables for file in table.all_files}
