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
from incdb.errors import LockedError, StateError, UsageError

_POLL_SECONDS = 0.05
_LOCKED = ("Could not set lock", "already open in", "used by another process")

Got = TypeVar("Got")


@dataclass(frozen=True)
class Resources:
    """DuckDB's settings of the same names, for the connections that incdb opens."""

    threads: int | None = None
    memory_limit: str | None = None
    temp_directory: str | None = None

    def apply(self, engine: Engine, path: Path | None = None) -> None:
        """These hold for the whole database. For a file's, `close` puts them back."""
        wanted = {setting: value for setting, value in asdict(self).items() if value is not None}
        if wanted and path:
            with _limited_lock:
                before = {setting: str(engine.setting(setting)) for setting in wanted}
                for others in _sharing(path):
                    before |= others
                _limited[engine] = path, before
        for setting, value in wanted.items():
            with translated(UsageError, f"{setting} cannot be {value!r}"):
                engine.run(f"SET {setting} = $value", {"value": value})


_limited: WeakKeyDictionary[Engine, tuple[Path, dict[str, str]]] = WeakKeyDictionary()
"""For each open engine that has changed a file's resources: the file, and their values before."""
_limited_lock = Lock()


def close(engine: Engine) -> None:
    """Close a connection. The caller may have the same file open, and gets its resources back."""
    with _limited_lock:
        path, before = _limited.pop(engine, (None, {}))
        if others := _sharing(path):  # the last one out does it
            others[0] |= before
        else:
            for setting, value in before.items():
                _put_back(engine, setting, value)
    engine.connection.close()


def _sharing(path: Path | None) -> list[dict[str, str]]:
    return [before for file, before in _limited.values() if file == path]


def _put_back(engine: Engine, setting: str, value: str) -> None:
    with suppress(duckdb.Error):  # a fatal error, or a temp_directory that has been used
        engine.run(f"SET {setting} = $value", {"value": value})
        if setting == "memory_limit" and engine.setting(setting) != value:
            # DuckDB shows it rounded down to one decimal, and rounds down again when it reads that.
            engine.run("SET memory_limit = $value", {"value": value.replace(" ", "5 ")})


def open_file(path: Path, *, read_only: bool, wait: float, strict: bool = False) -> Engine:
    """Open an existing file in the mode asked for or, unless `strict`, in the other one.

    The other mode is how to share a file that this process already has open, or that other
    processes are reading. A file that stays locked for `wait` seconds is an error.
    """

    def attempt() -> Engine:
        if not path.is_file():  # DuckDB would make one
            raise UsageError(f"There is no DuckDB file at {path}.")
        with told_as_lock(path, wait):
            return watch(_checked(path, _connect(path, read_only, strict)))

    return patiently(attempt, wait)


def patiently(attempt: Callable[[], Got], wait: float) -> Got:
    """Try again for `wait` seconds while something is locked."""
    deadline = time.monotonic() + wait
    while time.monotonic() < deadline:
        with suppress(LockedError):
            return attempt()
        time.sleep(_POLL_SECONDS)
    return attempt()


@contextmanager
def told_as_lock(path: Path, wait: float) -> Iterator[None]:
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
                f"Another process has held {path} for {wait:g} seconds. Try again when it "
                f"is done, or raise lock_timeout. ({cause})"
            ) from error


def is_locked(error: duckdb.Error) -> bool:
    return any(sign in str(error) for sign in _LOCKED)


def create_file(path: Path) -> None:
    """Make an empty database that clients with DuckDB 1.4 can read too, unless one appears.

    It gets its name only once it is whole, as DuckDB cannot open one that a crash cut short.
    """
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        with translated(UsageError, f"Cannot create {path}"):
            duckdb.connect(draft, config={"storage_compatibility_version": "v1.4.0"}).close()
        try:
            os.link(draft, path)
        except OSError:  # it has appeared, or the file system has no links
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
