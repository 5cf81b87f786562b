"""Connecting."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from types import TracebackType

import duckdb

from incdb import adhoc
from incdb.baskets import Baskets
from incdb.errors import UsageError
from incdb.maintenance import record as records
from incdb.mining.question import whole
from incdb.operations import Operations
from incdb.session import Options, PathLike, Session
from incdb.sources.describe import describe
from incdb.store.opening import Resources
from incdb.view import View


def connect(
    database: PathLike | duckdb.DuckDBPyConnection | None = None,
    *,
    state: PathLike | None = None,
    read_only: bool = False,
    budget: int | None = None,
    lock_timeout: float = 10,
    threads: int | None = None,
    memory_limit: str | None = None,
    temp_directory: PathLike | None = None,
    progress: Callable[[str], None] | None = None,
    clock: Callable[[], datetime] | None = None,
) -> "Database":
    """Connect to a DuckDB file, an open DuckDB connection, or nothing (for files and frames).

    Views are stored in `database`, or in the file `state`, which leaves the warehouse only read.
    `budget` is the most itemsets or rules that a query may have. `lock_timeout` is the seconds to
    wait for a file that another process holds. `threads`, `memory_limit` and `temp_directory` are
    DuckDB's settings. `progress` is called with the name of each stage of long work, and `clock`
    stands in for the present time.
    """
    spill = None if temp_directory is None else os.fspath(temp_directory)
    resources = Resources(whole(threads, "threads"), memory_limit, spill)
    if (
        isinstance(database, duckdb.DuckDBPyConnection)
        and state is None
        and resources != Resources()
    ):
        raise UsageError(
            "threads, memory_limit and temp_directory would change your connection's database. "
            "Set them there yourself."
        )
    if (
        isinstance(lock_timeout, bool)
        or not isinstance(lock_timeout, int | float)
        or not lock_timeout >= 0
    ):
        raise UsageError(f"lock_timeout must be a number of seconds, not {lock_timeout!r}.")
    options = Options(read_only, whole(budget, "budget"), lock_timeout, resources, progress, clock)
    return Database(Session(database, state, options))


class Database(Operations):
    def __init__(self, session: Session):
        self._session = session

    def baskets(
        self,
        source: object,
        *,
        tid: str | Sequence[str] | None = None,
        item: str,
        time: str | None = None,
        item_info: object = None,
        item_key: str | None = None,
        row_filter: str | None = None,
        max_size: int | None = None,
        label: str | None = None,
    ) -> Baskets:
        """Describe baskets in a table, a SELECT, Parquet or CSV files, or a data frame."""
        with self._session.reading() as state:
            described = describe(
                self._session.warehouse,
                state.engine,
                source,
                tid=tid,
                item=item,
                time=time,
                item_info=item_info,
                item_key=item_key,
                row_filter=row_filter,
                max_size=whole(max_size, "max_size"),
                label=label,
            )
        return Baskets(self._session, described)

    def view(self, name: str) -> View:
        return View(self._session, name)

    def views(self) -> list[str]:
        """The views' names, sorted."""
        with self._session.reading() as state:
            return sorted(view.name for view in records.all_views(state))

    def sql(self, text: str, params: object = None) -> duckdb.DuckDBPyRelation:
        """Run your own SQL, as DuckDB's `sql` does. It sees the warehouse and the views."""
        return adhoc.run(self._session, text, params)

    def close(self) -> None:
        """Release every file. A connection that you passed in stays open."""
        self._session.close()

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()
