"""Opening DuckDB files, which only one process may write at a time."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb

from incdb.errors import LockedError, StateError, UsageError
from incdb.store.engine import Engine
from incdb.store.failures import first_lines, translated
from incdb.store.sql import sql

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Resources:
    """DuckDB's settings of the same names, for the connections that incdb opens."""

    threads: int | None = None
    memory_limit: str | None = None
    temp_directory: str | None = None

    def apply(self, engine: Engine) -> None:
        for setting, value in asdict(self).items():
            if value is not None:
                with translated(UsageError, f"{setting} cannot be {value!r}"):
                    engine.run(f"SET {setting} = $value", {"value": value})


def open_file(path: Path, *, read_only: bool, wait: float, strict: bool = False) -> Engine:
    """Open an existing file in the mode asked for or, unless `strict`, in the other one.

    The other mode is how to share a file that this process already has open, or that other
    processes are reading. A file that stays locked for `wait` seconds is an error.
    """
    if not path.is_file():
        raise UsageError(f"There is no DuckDB file at {path}.")
    deadline = time.monotonic() + wait
    while True:
        try:
            return _checked(path, _connect(path, read_only, strict))
        except duckdb.Error as error:
            cause = first_lines(error)
            if "lock" not in cause.lower().split():
                raise StateError(f"Cannot open {path}: {cause}") from error
            if time.monotonic() >= deadline:
                raise LockedError(
                    f"Another process has held {path} for {wait:g} seconds. Try again when it "
                    f"is done, or raise lock_timeout. ({cause})"
                ) from error
            time.sleep(_POLL_SECONDS)


def create_file(path: Path) -> None:
    """Make an empty database that clients with DuckDB 1.4 can read too."""
    with translated(UsageError, f"Cannot create {path}"):
        duckdb.connect(path, config={"storage_compatibility_version": "v1.4.0"}).close()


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
    _, _, file, _ = engine.row(sql("store/current_database"))
    if file is None:  # DuckDB opens Parquet and CSV files as views in a database in memory
        connection.close()
        raise UsageError(f"{path} is not a DuckDB file. Give it as the source of the baskets.")
    return engine
