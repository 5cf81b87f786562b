"""The storage folder, and the state's list of the files in it.

Tasks only ever add files, and a file counts from the commit that lists it. So whatever is in a
state's own folder and not on its list is an orphan: of a retried task, a failed refresh or a dead
driver. Each transaction that changes the state, of which there is one at a time, removes those.
A query has a scratch folder instead, which goes when the query ends.
"""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from os import fsencode
from pathlib import Path
from uuid import uuid4

from incdb.errors import StateError, UsageError
from incdb.spark.relations import ShardedTable
from incdb.spark.task import SUFFIX
from incdb.store.engine import is_scratch
from incdb.store.sql import Sql, name, rows_of, sql
from incdb.store.state import State

_SCRATCH = "_incdb-scratch-"
_ABANDONED_SECONDS = 24 * 3600
"""Each job touches its scratch folder, so one that is this old has lost its driver."""


@dataclass(frozen=True)
class Entry:
    id: int
    table: str
    """Its quoted name in the schema `incdb_state`."""
    sharded: ShardedTable


class Shelf:
    """The sharded tables of one transaction."""

    def __init__(self, state: State, storage: Path):
        self.state, self.storage = state, storage
        self._folder = f"{_SCRATCH}{uuid4().hex}"
        self._orphans: set[str] | None = None
        self._is_claimed = self._is_used = False
        self._listed: set[str] = set()
        self._found: set[str] = set()

    @cached_property
    def tables(self) -> dict[Sql, ShardedTable]:
        return {table: entry.sharded for table, entry in self._entries.items()}

    @cached_property
    def _entries(self) -> dict[Sql, Entry]:
        has_any = self.state.has("incdb_state", "shards")
        entries = self.state.load("shards", Entry) if has_any else []
        return {Sql(self._schema + entry.table): entry for entry in entries}

    def put(self, table: Sql, sharded: ShardedTable) -> None:
        if not (self._is_claimed or is_scratch(table)):
            raise UsageError(
                "A view on Spark needs a file to list its shards in, as they outlast the "
                "connection. Connect with state=…."
            )
        self.tables[table] = sharded

    def is_lost(self, table: Sql) -> bool:
        if is_scratch(table) or table not in self._entries:
            return False
        unseen = self._entries[table].sharded.paths - self._found
        self._found |= {path for path in unseen if (self.storage / path).is_file()}
        return not unseen <= self._found

    def require(self, table: Sql) -> None:
        if self.is_lost(table):
            raise StateError(
                f"Some of the view's shards are not in {self.storage}. Give the storage that it "
                "was made with or, if they are lost, make it again with replace=True."
            )

    def folder(self) -> str:
        """Where the next job's files go, in the storage."""
        path = self.storage / self._folder
        try:
            if not self._is_used:
                self.storage.mkdir(exist_ok=True)
                self._remove_abandoned()
            path.mkdir(exist_ok=True)
            path.touch()
        except OSError as error:
            raise StateError(f"Cannot write in {self.storage}: {error.strerror}.") from error
        self._is_used = True
        return self._folder

    def set_up(self) -> None:
        """Give the state its id. That commits first, so that even a first mine's orphans go."""
        state = self.state
        if state.path and not state.has("incdb_state", "shards"):
            with state.engine.transaction():
                state.claim()
                state.engine.run(sql("spark/create_lists", database=name(state.database)))

    def claim(self) -> None:
        """The folder goes by the state's path too, so that a copy never cleans the original's."""
        if self.state.path:
            key = self.state.engine.value(rows_of(self.state.table("storage")))
            place = sha256(fsencode(Path(self.state.path).resolve())).hexdigest()[:8]
            self._folder, self._is_claimed = f"_incdb-{key}-{place}", True
            self._listed = _paths(self.tables.values())

    def save(self) -> None:
        if not self._is_claimed:
            return
        state, stored = self.state, {t: s for t, s in self.tables.items() if not is_scratch(t)}
        for table in self._entries.keys() - stored.keys():
            state.remove("shards", self._entries[table].id)
        for table, sharded in stored.items():
            old = self._entries.get(table)
            if not old or old.sharded != sharded:
                key = old.id if old else state.next_id()
                state.save("shards", Entry(key, table.removeprefix(self._schema), sharded))
        self._orphans = self._present() - _paths(stored.values())

    def clean(self, *, is_committed: bool) -> None:
        """A commit that failed may have taken effect all the same, so it removes nothing."""
        if not self._is_claimed:
            shutil.rmtree(self.storage / self._folder, ignore_errors=True)
        elif self._orphans is None:
            self._remove(self._present() - self._listed)
        elif is_committed:
            self._remove(self._orphans)
        with suppress(OSError):  # it is not empty
            (self.storage / self._folder).rmdir()

    @property
    def _schema(self) -> str:
        return f"{name(self.state.database, 'incdb_state')}."

    def _present(self) -> set[str]:
        with suppress(OSError):
            files = (self.storage / self._folder).glob(f"*{SUFFIX}")
            return {f"{self._folder}/{file.name}" for file in files}
        return set()

    def _remove(self, paths: set[str]) -> None:
        for path in paths:
            with suppress(OSError):
                (self.storage / path).unlink()

    def _remove_abandoned(self) -> None:
        for folder in self.storage.glob(f"{_SCRATCH}*"):
            with suppress(OSError):
                if folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    shutil.rmtree(folder)


def _paths(tables: Iterable[ShardedTable]) -> set[str]:
    return {path for table in tables for path in table.paths}
