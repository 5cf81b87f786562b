"""What one call of `connect` opens: the database that holds the state, and the warehouse."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Protocol

import duckdb

from incdb import paths
from incdb.engine.attaching import Init, Lookup, hand_over
from incdb.engine.engine import Engine, Progress
from incdb.engine.failures import translated
from incdb.engine.interrupts import interruptible, watch
from incdb.engine.opening import Resources, close, create_file, open_file, retry_while_locked
from incdb.engine.relations import taking_turns
from incdb.engine.shards import Shards
from incdb.errors import StateError, UsageError
from incdb.messages import Message
from incdb.paths import PathLike
from incdb.sources.files.access import Access
from incdb.sources.kind import Spark
from incdb.sources.lines.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.storage.state import State


class Cluster(Protocol):
    """What a session needs of Spark. `incdb.spark` provides it."""

    @property
    def sources(self) -> Spark: ...

    def shards(self, state: State) -> Shards: ...


@dataclass(frozen=True)
class Options:
    read_only: bool = False
    budget: int | None = None
    lock_timeout: float = 0
    resources: Resources = field(default_factory=Resources)
    progress: Progress | None = None
    clock: Callable[[], datetime] | None = None
    spark: Cluster | None = None
    access: Access = field(default_factory=Access)
    init: Init = field(default_factory=Init)


class Session:
    """All mining runs on incdb's own connection, even to a database that the caller has open.

    Calls from any thread take turns: every use of a connection holds the one `lock`.
    """

    def __init__(
        self,
        database: PathLike | duckdb.DuckDBPyConnection | None,
        state: PathLike | None,
        options: Options,
    ):
        self.options, self.budget = options, options.budget
        self._earlier_engines: list[Engine] = []
        self.lock, self._is_closed = RLock(), False
        self._settings: dict[str, str] = {}
        """The user's DuckDB settings when the current transaction began."""
        self._callers_settings: dict[str, str] = {}
        """The settings of the caller's connection when the current call began."""
        self._zone = ""
        """The caller's time zone when it was last copied to the engine."""
        caller = Engine(database) if isinstance(database, duckdb.DuckDBPyConnection) else None
        path = _file_of(caller) if caller else _path(database, "database")
        if path and not caller and not path.is_file():
            raise UsageError(f"There is no DuckDB file at {path}.")
        state_path = _path(state, "state")
        is_separate = state is not None and (state_path is None or state_path != path)
        self.warehouse = Warehouse(
            path if is_separate else None,
            caller,
            not is_separate,
            options.lock_timeout,
            options.resources,
            spark=options.spark.sources if options.spark else None,
            access=options.access,
            init=options.init,
            now=options.clock or partial(datetime.now, UTC),
        )
        self._path = state_path if is_separate else None if caller else path
        if caller and not is_separate:
            self._use(caller.cursor())
        elif self._path and self._path.exists():
            self._use(self._open(self._path))
        else:  # the state file is made when a view is, so that a query leaves nothing behind
            self._use(Engine(duckdb.connect()))

    @property
    def engine(self) -> Engine:
        return self._state.engine

    def now(self) -> datetime:
        return self.options.clock().astimezone(UTC) if self.options.clock else datetime.now(UTC)

    def open_engine(self) -> Engine:
        """The engine, after opening the state file if another connection has created it since."""
        if self._lacks_state_file() and self._path and self._path.exists():
            self._use(self._open(self._path))
        return self.engine

    def require_open(self) -> None:
        if self._is_closed:
            raise StateError("The database is closed. Connect again.")

    def require_state_file(self) -> None:
        """Fail if the state file is missing, so that a mistyped path does not look healthy."""
        if self._path and not self._path.exists():
            raise UsageError(f"There is no DuckDB file at {self._path}.")

    def with_settings(self, source: Source) -> Source:
        """The source as a new view stores it: with the settings that it is read with now."""
        lookup = self.warehouse.current_lookup(self.engine)
        return replace(source, settings=self._settings, lookup=lookup)

    def use_settings(self, source: Source) -> None:
        """Until the transaction ends, work in the time zone and other settings of a view's source.

        A setting that the source has not stored keeps the connection's value.
        """
        self.engine.use_settings(self._settings | source.settings)
        self.warehouse.lookup, self.warehouse.identities = source.lookup, {}

    def search_for_files(self, directory: str) -> None:
        """Until the transaction ends, let DuckDB find relative paths in `directory`."""
        self.engine.use_settings({"file_search_path": directory})

    def shared(self, relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
        """Wrap a relation for the user, so that each use of it holds the session's lock."""
        lock = self.lock
        return taking_turns(relation, lambda: lock)

    @contextmanager
    def reading(self) -> Iterator[State]:
        with self._locked():
            self.open_engine()
            with self._transaction():
                yield self._state

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator[State]:
        timeout = self.options.lock_timeout if wait else 0
        with self._locked(), self._writable(timeout), retry_while_locked(self._claim, timeout):
            yield self._state

    def close(self) -> None:
        """Wait for the call that is under way, and release everything."""
        with self.lock:
            self._is_closed, self._path = True, None
            for engine in (*self._earlier_engines, self.engine):
                close(engine)
            self.warehouse.objects.clear()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the lock for one call, and close the state file if a fatal error has disabled it."""
        with self.lock, interruptible():
            self.require_open()
            self._check_caller()
            for engine in filter(None, (self.engine, self.warehouse.caller)):
                watch(engine)
            try:
                yield
            except BaseException:
                if self._path and not _is_alive(self.engine):
                    self._close_state_file()  # as after a failed checkpoint
                raise

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """A transaction in which the user's SQL means what it does on the caller's connection."""
        settings = self._callers_settings
        with translated():
            if (zone := settings.get("TimeZone")) and zone != self._zone:
                self.engine.adopt_settings({"TimeZone": zone})  # results are shown in it too
                self._zone = zone
        with self.engine.transaction():
            self.engine.use_settings(settings)
            self._settings = dict(self.engine.user_settings)
            self.warehouse.lookup, self.warehouse.identities = Lookup(), {}
            yield

    def _claim(self) -> ExitStack:
        """Begin the one transaction that may change the views."""
        self.engine.shards.set_up()
        with ExitStack() as transaction:
            transaction.enter_context(self._transaction())
            self._state.claim()
            self.engine.shards.claim()
            return transaction.pop_all()

    @contextmanager
    def _writable(self, wait: float) -> Iterator[None]:
        """Create the state file, or reopen it for writing. A failure removes a new file."""
        path, is_new = self._path, False
        if self.options.read_only or (self._state.is_read_only and not path):
            raise StateError(
                Message(
                    "The database is read-only, so it cannot hold or change a view. Open it "
                    "for writing, or keep the views in another file with {state}.",
                    state=...,
                )
            )
        if path and (self._lacks_state_file() or self._state.is_read_only):
            is_new = not path.exists()
            if is_new:
                create_file(path)
            self._reopen(path, wait)
        try:
            yield
        except BaseException:
            if path and is_new and self._is_empty():
                path.unlink()  # while we still hold its lock
                self._close_state_file()
            raise

    def _is_empty(self) -> bool:
        """Whether the state has no views. Another process may have stored one in our new file."""
        with suppress(duckdb.Error):
            state = self._state
            return not (
                state.has("incdb_state", "views") and self.engine.count(state.table("views"))
            )
        return False

    def _reopen(self, path: Path, wait: float) -> None:
        if not self._lacks_state_file():
            self._close_state_file()
        try:
            self._use(open_file(path, read_only=False, wait=wait, strict=True))
        except StateError as error:
            advice = Message(" Views can be kept in another file with {state}.", state=...)
            raise type(error)(
                error.message + advice if self.warehouse.holds_state else error.message
            ) from error

    def _close_state_file(self) -> None:
        """Close the state file. The next call opens it again."""
        close(self.engine)
        self._use(Engine(duckdb.connect()))

    def _open(self, path: Path) -> Engine:
        return open_file(path, read_only=self.options.read_only, wait=self.options.lock_timeout)

    def _use(self, engine: Engine) -> None:
        """Switch to a new engine. The old one stays open until `close`, for its results."""
        if hasattr(self, "_state"):
            self._earlier_engines.append(self.engine)
            with suppress(duckdb.Error):  # it may be closed
                self._settings = self.engine.read_settings()
        engine.lock, engine.report = self.lock, self.options.progress or engine.report
        self._zone = ""
        self._state: State = State(engine, may_write=not self.options.read_only)
        if spark := self.options.spark:
            engine.shards = spark.shards(self._state)
        try:
            if self._earlier_engines:
                hand_over(self._earlier_engines[-1], engine)
            self.options.init.run(engine, only_reads=not self.warehouse.holds_state)
            if self._settings and not self.warehouse.caller:  # the user's SQL may have set them
                engine.inherit_settings(self._settings)
            if not (self.warehouse.caller and self.warehouse.holds_state):
                self.options.resources.apply(engine, self._path if self._state.path else None)
        except BaseException:
            close(engine)
            raise

    def _lacks_state_file(self) -> bool:
        return self._path is not None and self._state.path is None

    def _check_caller(self) -> None:
        if self.warehouse.caller:
            with translated():
                self._callers_settings = self.warehouse.caller.refuse_open_transaction()


def _is_alive(engine: Engine) -> bool:
    with suppress(duckdb.Error):
        return bool(engine.run("SELECT 1"))
    return False


def _path(given: object, argument: str) -> Path | None:
    is_memory = given is None or (isinstance(given, str) and given == ":memory:")
    return None if is_memory else paths.real(given, argument)


def _file_of(caller: Engine) -> Path | None:
    with translated():
        caller.refuse_open_transaction()
        return _path(caller.database().path, "database")
