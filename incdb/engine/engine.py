"""The wrapper around a DuckDB connection that adds transactions, settings and shards."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from threading import RLock
from typing import Any, NamedTuple

import duckdb

from incdb.engine.failures import translated
from incdb.engine.settings import PINNED, Settings, known
from incdb.engine.shards import Shards
from incdb.engine.sql import Sql, literal, name, sql
from incdb.engine.statements import Runner, Table, Values, is_scratch
from incdb.errors import StateError

__all__ = ["ROW_GROUP", "Engine", "Progress", "Table", "is_scratch"]

Progress = Callable[[str], None]

ROW_GROUP = 122_880
"""Rows that DuckDB hands to one thread when it scans a table."""

_ORDER = "preserve_insertion_order"


class Catalog(NamedTuple):
    name: str
    schema: str
    path: str | None
    is_read_only: bool


class Engine(Runner):
    def __init__(self, connection: duckdb.DuckDBPyConnection, prefix: str = "incdb"):
        super().__init__(connection, prefix)
        self.report: Progress = lambda stage: None
        self.lock = RLock()
        self.shards = Shards(self)
        self.user_settings: dict[str, str] = {}
        """The settings that the user's SQL is read with, in this transaction."""
        self.is_in_transaction = False
        self.afterwards = ExitStack()
        """Clean-up callbacks that run when the transaction has ended."""
        self._settings = Settings(connection, self._execute)
        self._for_each_statement: dict[str, str] = {}
        self._discarded: list[Sql] = []
        self._may_reorder = False
        self.expects_small_tables = False
        """If set, rows keep their order until the transaction makes a large table, or ends."""

    def run(self, statement: str, values: Values | None = None) -> list[tuple[Any, ...]]:
        with self._settings.changed(self._for_each_statement):
            return self._execute(statement, values)

    def create(self, table: Sql, rows: Sql, values: Values | None = None) -> Table:
        """DuckDB fills a large table faster, and in less memory, if it may reorder the rows.

        That setting is changed with a transaction's first table, since many transactions make none.
        """
        if self._may_reorder and not self.expects_small_tables:
            self._settings.change({_ORDER: "false"})
        made = super().create(table, rows, values)
        self.expects_small_tables &= made.size < 4 * ROW_GROUP
        return made

    def setting(self, setting: str) -> Any:
        if self.is_in_transaction and (value := self._settings.get(setting)) is not None:
            return self._for_each_statement.get(setting, value)
        return self.value("SELECT current_setting($setting)", {"setting": setting})

    def database(self) -> Catalog:
        """The database and schema that unqualified names are in."""
        return Catalog(*self.row(sql("engine/databases:current")))

    def own_database(self) -> str:
        """The name of the database that was opened, regardless of any ATTACH or USE since."""
        return str(self.value(sql("engine/databases:opened")))

    def cursor(self) -> "Engine":
        """A second connection to this database, with its own transactions and temporary tables."""
        database, schema, *_ = self.database()
        engine = Engine(self.connection.cursor())
        engine.run(f"USE {name(database, schema)}")
        return engine

    def keep(self, table: Sql) -> None:
        """Let a scratch table outlive its transaction, until it is discarded."""
        self._scratch.remove(table)

    def keep_all(self) -> None:
        """Keep every existing scratch table until the connection is closed."""
        self._scratch.clear()

    def discard(self, table: Sql) -> None:
        """Drop a kept table with the next transaction. Safe to call from a finalizer."""
        self._discarded.append(table)

    @contextmanager
    def direct_grouping(self, groups: int) -> Iterator[None]:
        """Let GROUP BY use an array instead of a hash table, for up to this many possible keys.

        DuckDB rounds each key's range, plus one value for NULL, up to a power of two.
        """
        bits = max(groups - 1, 0).bit_length()
        with self._settings.changed({"perfect_ht_threshold": str(bits)}):
            yield

    def read_settings(self) -> dict[str, str]:
        """Read the settings that affect the meaning of SQL. Call it outside a transaction."""
        return self._settings.read()

    def adopt_settings(self, settings: Mapping[str, str]) -> None:
        """Change the connection's settings permanently. Call it outside a transaction."""
        self._settings.read()
        self._settings.change(settings)

    def inherit_settings(self, settings: Mapping[str, str]) -> None:
        """Like `adopt_settings`, but with a plain SET, which the user's next SET can override."""
        self._settings.read()
        for setting, value in self._settings.differences(settings).items():
            self.run(f"SET {setting} = {literal(value)}")

    def use_settings(self, settings: Mapping[str, str]) -> None:
        """Use these as the user's settings until the transaction ends.

        They also apply to incdb's own statements, except for the settings in `PINNED`.
        """
        self.user_settings.update(known(settings))
        self._settings.change({**self.user_settings, **PINNED})

    def change_settings(self, settings: Mapping[str, str]) -> None:
        """Change the connection's settings until the transaction ends."""
        self._settings.change(settings)

    def as_user(self, *, in_order: bool = False) -> "Engine":
        """An engine that runs each statement with the user's settings, for SQL that they wrote.

        It shares this engine's connection, transaction and scratch tables. `in_order` preserves the
        order of rows, so that LIMIT takes the first ones.
        """
        order = {_ORDER: "true"} if in_order else {}
        wanted = self._settings.differences(self.user_settings | order)
        if self._may_reorder:  # the setting may yet be changed
            wanted |= order
        if wanted.items() <= self._for_each_statement.items():
            return self
        engine = copy(self)
        engine._for_each_statement = wanted
        return engine

    def refuse_open_transaction(self) -> dict[str, str]:
        """Fail if the caller has a transaction open, since a nested BEGIN would abort it.

        Two statements have one transaction id only then. The second is `read_settings`, whose
        result is returned.
        """
        # These are the errors of a transaction that is open and has failed.
        with suppress(duckdb.TransactionException, duckdb.InvalidInputException):
            if not self.is_in_transaction:
                first, settings = self.value("SELECT txid_current()"), self.read_settings()
                if first != self._settings.read_in:
                    return settings
        raise StateError("The connection has an open transaction. Commit it or roll it back first.")

    @contextmanager
    def snapshot(self, settings: Mapping[str, str]) -> Iterator[None]:
        """Read a consistent snapshot with these settings, and restore the connection afterwards.

        It commits instead of rolling back, because the connection's owner may have written through
        it.
        """
        with self._begin():
            self.user_settings = dict(settings)
            self._settings.change(settings)
            try:
                yield
            finally:
                with suppress(duckdb.Error):  # the transaction has failed
                    self._commit()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block in a transaction. Its scratch tables are dropped when it ends."""
        with self.lock, translated(), self._begin():
            try:
                self.use_settings({})
                self._may_reorder = True
                yield
                self.shards.prepare_commit()
                self._commit()
            finally:
                self._may_reorder = self.expects_small_tables = False
                self.shards.release(is_committed=not self.is_in_transaction)

    @contextmanager
    def _begin(self) -> Iterator[None]:
        """Begin a transaction. On exit, roll back unless it committed, and restore the settings."""
        self.user_settings = self.refuse_open_transaction()
        while self._discarded:
            self.drop(self._discarded.pop())
        with self.afterwards, ExitStack() as stack:
            stack.callback(self._settings.restore)
            stack.callback(self._roll_back)
            self.is_in_transaction = True
            self.run("BEGIN")
            yield

    def _commit(self) -> None:
        self.drop(*self._scratch)
        self.run("COMMIT")
        self.is_in_transaction = False

    def _roll_back(self) -> None:
        self._scratch.clear()
        if self.is_in_transaction:
            self.is_in_transaction = False
            with suppress(duckdb.Error):  # a failure may have ended it already
                self.run("ROLLBACK")
