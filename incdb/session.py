"""One `connect`: the database that holds the state, and the warehouse beside it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from incdb.errors import StateError, UsageError
from incdb.sources.warehouse import Warehouse
from incdb.store.engine import Engine, Progress
from incdb.store.failures import translated
from incdb.store.opening import Resources, create_file, open_file
from incdb.store.sql import name, sql
from incdb.store.state import State

if TYPE_CHECKING:
    from incdb.maintenance.copy import CopyRecord

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Options:
    read_only: bool = False
    budget: int | None = None
    lock_timeout: float = 0
    resources: Resources = field(default_factory=Resources)
    progress: Progress | None = None
    clock: Callable[[], datetime] | None = None


class Session:
    """All mining runs on incdb's own connection, even to a database that the caller has open."""

    def __init__(
        self,
        database: PathLike | duckdb.DuckDBPyConnection | None,
        state: PathLike | None,
        options: Options,
    ):
        self.options, self.budget = options, options.budget
        self.now = options.clock or (lambda: datetime.now(UTC))
        self._retired: list[Engine] = []
        caller = Engine(database) if isinstance(database, duckdb.DuckDBPyConnection) else None
        path = _file_of(caller) if caller else _path(database, "database")
        if path and not caller and not path.is_file():
            raise UsageError(f"There is no DuckDB file at {path}.")
        state_path = _path(state, "state")
        is_apart = state is not None and (state_path is None or state_path != path)
        self.warehouse = Warehouse(
            path if is_apart else None,
            caller,
            not is_apart,
            options.lock_timeout,
            options.resources,
        )
        self._path = state_path if is_apart else None if caller else path
        if caller and not is_apart:
            self._use(_cursor(caller))
        elif self._path and self._path.exists():
            self._use(self._open(self._path))
        else:  # the state file is made when a view is, so that a query leaves nothing behind
            self._use(Engine(duckdb.connect()))

    @property
    def engine(self) -> Engine:
        return self._state.engine

    def open_engine(self) -> Engine:
        """The engine, on the state file if that has come to exist."""
        if self._awaits_file() and self._path and self._path.exists():
            self._use(self._open(self._path))
        return self.engine

    def warehouse_of(self, copy: "CopyRecord") -> Warehouse:
        """The warehouse given to `connect`, or else the one that a view was made on."""
        given = self.warehouse
        if given.path or given.caller or given.holds_state or not copy.warehouse:
            copy.warehouse = str(given.path) if given.path else None
            return given
        return replace(given, path=Path(copy.warehouse))

    @contextmanager
    def reading(self) -> Iterator[State]:
        self._check_caller()
        with self.open_engine().transaction():
            yield self._state

    @contextmanager
    def writing(self, *, commit: bool = True, wait: bool = True) -> Iterator[State]:
        self._check_caller()
        timeout = self.options.lock_timeout if wait else 0
        with self._writable(timeout), self.engine.transaction(commit=commit):
            self._state.claim()
            yield self._state

    def close(self) -> None:
        for engine in (*self._retired, self.engine):
            engine.connection.close()
        self.warehouse.frames.clear()
        self._path = None

    @contextmanager
    def _writable(self, wait: float) -> Iterator[None]:
        """Make the state file, or reopen it for writing. One made for nothing is removed again."""
        path, is_new = self._path, False
        if self.options.read_only or (self._state.is_read_only and not path):
            raise StateError(
                "The database is read-only, so it cannot hold or change a view. Open it for "
                "writing, or keep the views in another file with state=… (--state)."
            )
        if path and (self._awaits_file() or self._state.is_read_only):
            is_new = not path.exists()
            if is_new:
                create_file(path)
            self._reopen(path, wait)
        try:
            yield
        except BaseException:
            if path and is_new:
                path.unlink()  # while we still hold its lock
                self.engine.connection.close()
                self._use(Engine(duckdb.connect()))
            raise

    def _reopen(self, path: Path, wait: float) -> None:
        was_open = not self._awaits_file()
        if was_open:
            self.engine.connection.close()
        try:
            self._use(open_file(path, read_only=False, wait=wait, strict=True))
        except StateError as error:
            self._use(Engine(duckdb.connect()))  # the next call opens the file as it can
            advice = "Views can be kept in another file with state=… (--state)."
            raise type(error)(
                f"{error} {advice}" if self.warehouse.holds_state else error
            ) from error

    def _open(self, path: Path) -> Engine:
        return open_file(path, read_only=self.options.read_only, wait=self.options.lock_timeout)

    def _use(self, engine: Engine) -> None:
        """Results keep the engine that made them, so an earlier one stays open until `close`."""
        if hasattr(self, "_state"):
            self._retired.append(self.engine)
        engine.report = self.options.progress or engine.report
        self._state: State = State(engine)
        if not (self.warehouse.caller and self.warehouse.holds_state):
            self.options.resources.apply(engine)
        if caller := self.warehouse.caller:
            engine.run("SET SESSION TimeZone = $zone", {"zone": caller.setting("TimeZone")})

    def _awaits_file(self) -> bool:
        return self._path is not None and self._state.path is None

    def _check_caller(self) -> None:
        if self.warehouse.caller:
            with translated():
                self.warehouse.caller.refuse_open_transaction()


def _path(given: object, argument: str) -> Path | None:
    if given is None or given == ":memory:":
        return None
    if not isinstance(given, str | os.PathLike):
        raise UsageError(
            f"{argument} must be the path of a DuckDB file, not {type(given).__name__}."
        )
    return Path(given).expanduser().resolve()


def _file_of(caller: Engine) -> Path | None:
    with translated():
        caller.refuse_open_transaction()
        return _path(caller.row(sql("store/current_database"))[2], "database")


def _cursor(caller: Engine) -> Engine:
    """A second connection to the caller's database, with its own settings and temporary tables."""
    database, schema, *_ = caller.row(sql("store/current_database"))
    engine = Engine(caller.connection.cursor())
    engine.run(f"USE {name(database, schema)}")
    return engine
