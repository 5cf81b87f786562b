"""Opening DuckDB files, which only one process may write at a time."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock
from typing import TypeVar
from uuid import uuid4
from weakref import WeakKeyDictionary

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.failures import first_lines, translated
from incdb.engine.interrupts import watch
from incdb.errors import LockedError, StateError, UsageError, caused_by
from incdb.messages import Mention, Message

_POLL_SECONDS = 0.05
_LOCKED = ("Could not set lock", "already open in", "used by another process")

T = TypeVar("T")


@dataclass(frozen=True)
class Resources:
    """DuckDB's settings of the same names, for the connections that incdb opens."""

    threads: int | None = None
    memory_limit: str | None = None
    temp_directory: str | None = None

    def apply(self, engine: Engine, path: Path | None = None) -> None:
        """Apply them to the whole database. If it is the file at `path`, `close` restores them."""
        wanted = {setting: value for setting, value in asdict(self).items() if value is not None}
        if wanted and path:
            with _limited_lock:
                before = {setting: str(engine.setting(setting)) for setting in wanted}
                for others in _old_values_of(path):
                    before |= others
                _limited[engine] = path, before
        for setting, value in wanted.items():
            doing = Message("{} cannot be {!r}", Mention(setting), value)
            with caused_by(setting, value), translated(UsageError, doing):
                engine.run(f"SET {setting} = $value", {"value": value})


_limited: WeakKeyDictionary[Engine, tuple[Path, dict[str, str]]] = WeakKeyDictionary()
"""For each open engine that changed a file's resource settings: the file, and the old values."""
_limited_lock = Lock()


def close(engine: Engine) -> None:
    """Close a connection, and restore the resource settings for others that share the file."""
    with _limited_lock:
        path, before = _limited.pop(engine, (None, {}))
        if others := _old_values_of(path):  # the last engine to close restores them
            others[0] |= before
        else:
            for setting, value in before.items():
                _restore(engine, setting, value)
    engine.connection.close()


def _old_values_of(path: Path | None) -> list[dict[str, str]]:
    return [before for file, before in _limited.values() if file == path]


def _restore(engine: Engine, setting: str, value: str) -> None:
    with suppress(duckdb.Error):  # a fatal error, or a temp_directory that has been used
        engine.run(f"SET {setting} = $value", {"value": value})
        if setting == "memory_limit" and engine.setting(setting) != value:
            # DuckDB shows it rounded down to one decimal, and rounds down again when it reads that.
            engine.run("SET memory_limit = $value", {"value": value.replace(" ", "5 ")})


def open_file(path: Path, *, read_only: bool, wait: float, strict: bool = False) -> Engine:
    """Open an existing file, read-only or for writing.

    Unless `strict`, fall back to the other mode. That is needed if this process already has the
    file open in that mode, or if other processes are reading it. It is an error if the file stays
    locked for `wait` seconds.
    """

    def attempt() -> Engine:
        if not path.is_file():  # DuckDB would make one
            raise UsageError(f"There is no DuckDB file at {path}.")
        with open_errors(path, wait):
            return watch(_checked(path, _connect(path, read_only, strict)))

    return retry_while_locked(attempt, wait)


def retry_while_locked(attempt: Callable[[], T], wait: float) -> T:
    """Try again for `wait` seconds while something is locked."""
    deadline = time.monotonic() + wait
    while time.monotonic() < deadline:
        with suppress(LockedError):
            return attempt()
        time.sleep(_POLL_SECONDS)
    return attempt()


@contextmanager
def open_errors(path: Path, wait: float) -> Iterator[None]:
    """Translate a failure to open a file. DuckDB's message names the process that holds it."""
    with translated(StateError, f"Cannot open {path}"):
        try:
            yield
        except duckdb.IOException as error:
            cause = first_lines(error)
            if "created with a newer version" in str(error):
                raise StateError(
                    f"{path} is in the format of a later DuckDB than {duckdb.__version__}, which "
                    "cannot open it. Upgrade duckdb, or copy it into a file that the later one has "
                    "attached with STORAGE_VERSION 'v1.4.0'."
                ) from error
            if not is_locked(error):
                raise
            raise LockedError(
                f"Another process has held {path} for {wait:g} seconds. "
                + Message("Try again when it is done, or raise {lock_timeout}. ({})", cause)
            ) from error


def is_locked(error: duckdb.Error) -> bool:
    return any(text in str(error) for text in _LOCKED)


def create_file(path: Path) -> None:
    """Create an empty database that DuckDB 1.4 can read, unless another process does so first.

    It is written under a temporary name, because DuckDB cannot open a file that a crash left
    incomplete.
    """
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        with translated(UsageError, f"Cannot create {path}"):
            duckdb.connect(draft, config={"storage_compatibility_version": "v1.4.0"}).close()
        try:
            os.link(draft, path)
        except OSError:  # another process made it, or the file system has no links
            if not path.exists():
                draft.rename(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _connect(path: Path, read_only: bool, strict: bool) -> duckdb.DuckDBPyConnection:
    try:
        return duckdb.connect(path, read_only=read_only)
    except duckdb.Error as error:
        open_here = isinstance(error, duckdb.ConnectionException)
        if strict or (read_only and not open_here):
            raise
        return duckdb.connect(path, read_only=not read_only)


def _checked(path: Path, connection: duckdb.DuckDBPyConnection) -> Engine:
    engine = Engine(connection)
    if engine.database().path is None:  # DuckDB opens Parquet and CSV as views, in memory
        connection.close()
        raise UsageError(f"{path} is not a DuckDB file. Give it as the source of the baskets.")
    return engine
