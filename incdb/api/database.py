"""Connecting."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from types import TracebackType
from typing import TYPE_CHECKING, Literal

import duckdb

from incdb import paths
from incdb.api import adhoc, dbt
from incdb.api.apply import apply
from incdb.api.baskets import Baskets
from incdb.api.operations import Operations
from incdb.api.view import View
from incdb.arguments import flag, positive_int
from incdb.engine.attaching import Init
from incdb.engine.opening import Resources
from incdb.errors import UsageError, caused_by
from incdb.paths import PathLike
from incdb.sources.describe import describe, describe_info, describe_source
from incdb.sources.files.access import Access
from incdb.storage.session import Options, Session
from incdb.views import catalog

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from incdb.spark import OnSpark


def connect(
    database: PathLike | duckdb.DuckDBPyConnection | None = None,
    *,
    state: PathLike | None = None,
    spark: "SparkSession | None" = None,
    storage: PathLike | None = None,
    storage_options: Mapping[str, object] | None = None,
    init: PathLike | None = None,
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

    `database` may also be the `session` of a dbt-duckdb Python model.
    Views are stored in `database`, or in the file `state`, which leaves the warehouse only read.
    With a `spark` session, baskets are mined in its executors and kept in the folder `storage`.
    `storage_options` are for object storage, as its fsspec file system takes them.
    `init` is a file of SQL to run first on each connection that incdb opens.
    `budget` is the most itemsets or rules that a query may have. `lock_timeout` is the seconds to
    wait for a file that another process holds. `threads`, `memory_limit` and `temp_directory` are
    DuckDB's settings. `progress` is called with the name of each stage of long work, and `clock`
    stands in for the present time.
    """
    if dbt.is_session(database):
        database = dbt.second_connection(database)
    spill = None if temp_directory is None else str(paths.checked(temp_directory, "temp_directory"))
    resources = Resources(positive_int(threads, "threads"), memory_limit, spill)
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
        raise UsageError(
            f"lock_timeout must be a number of seconds, not {lock_timeout!r}.",
            argument="lock_timeout",
            value=lock_timeout,
        )
    for argument, function in (("progress", progress), ("clock", clock)):
        if function is not None and not callable(function):
            raise UsageError(
                f"{argument} must be a function, not {function!r}.",
                argument=argument,
                value=function,
            )
    access = Access(storage_options, spill)
    most, on_spark = positive_int(budget, "budget"), _on_spark(spark, storage, resources, access)
    script = Init() if init is None else Init.read(paths.checked(init, "init"), lock_timeout)
    options = Options(
        read_only, most, lock_timeout, resources, progress, clock, on_spark, access, script
    )
    return Database(Session(database, state, options))


def _on_spark(
    spark: object, storage: object, resources: Resources, access: Access
) -> "OnSpark | None":
    if spark is None and storage is None:
        return None
    if spark is None or storage is None:
        raise UsageError(
            "spark and storage go together: a Spark session, and a folder that every executor "
            "reaches."
        )
    if type(spark).__module__.partition(".")[0] != "pyspark":
        raise UsageError(f"spark must be a SparkSession, not {spark!r:.80}.")
    from incdb.spark import OnSpark  # the only way by which the library comes to import pyspark

    return OnSpark(spark, storage, resources.memory_limit, access)


class Database(Operations):
    def __init__(self, session: Session):
        self._session = session

    def baskets(
        self,
        source: object,
        *,
        tid: str | Sequence[str] | Literal[False] | None = None,
        item: str | Sequence[str] | None = None,
        time: str | Sequence[str] | None = None,
        item_info: object = None,
        item_key: str | None = None,
        row_filter: str | None = None,
        max_size: int | None = None,
        layout: str = "long",
        level: str | Sequence[str] | None = None,
        label: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        date_format: str | None = None,
        item_info_csv: Mapping[str, str] | None = None,
        separator: str | Literal[False] | None = None,
        header: bool | None = None,
        fill_down: str | Sequence[str] | None = None,
        sheet: str | None = None,
        quote: str | None = None,
        customer: str | None = None,
        value: str | None = None,
        anonymous: Sequence[object] | None = None,
    ) -> Baskets:
        """Describe baskets in a table, a SELECT, a relation, files, a data frame or a list.

        `layout` is "long" (a row per item, or a column of lists), "basket" (a row's cells are its
        items), "onehot" (a column per item) or "wide" (items are `column=value`). `level` is a
        column of `item_info`, or several, to mine in place of the items; `label` names them.
        `separator` joins several items in a cell, `header` says whether the first row names the
        columns, and `fill_down` lists columns that only a basket's first line fills in.
        `encoding`, `delimiter`, `quote`, `decimal`, `date_format` and `sheet` say how a CSV file
        or a workbook is written; `item_info_csv` is a dict of the same options for `item_info`.
        `customer` says whose a basket is, and `value` what a line is worth. Each adds a column to
        itemsets and rules. `anonymous` lists the values of `customer` that mean an unknown one.
        `time` holds dates, whole numbers that give an order, or Unix time if `date_format` is
        "epoch" or "epoch_ms".
        """
        largest, warehouse = positive_int(max_size, "max_size"), self._session.warehouse
        with self._session.reading() as state:
            engine = state.engine
            lines = describe_source(
                warehouse,
                engine,
                source,
                tid=tid,
                item=item,
                time=time,
                row_filter=row_filter,
                layout=layout,
                separator=separator,
                header=header,
                fill_down=fill_down,
                customer=customer,
                anonymous=anonymous,
                value=value,
                options={
                    "encoding": encoding,
                    "delimiter": delimiter,
                    "decimal": decimal,
                    "date_format": date_format,
                    "quote": quote,
                    "sheet": sheet,
                },
            )
            with caused_by("item_info", item_info):
                info = describe_info(
                    warehouse,
                    engine,
                    item_info,
                    lines,
                    key=item_key,
                    level=level,
                    options=item_info_csv,
                )
            described = describe(warehouse, engine, lines, info, label, largest)
        return Baskets(self._session, described)

    def view(self, name: str) -> View:
        return View(self._session, name)

    def views(self) -> list[str]:
        """The views' names, sorted."""
        with self._session.reading() as state:
            return sorted(view.name for view in catalog.all_views(state))

    def apply(self, file: PathLike, dry_run: bool = False, prune: bool = False) -> dict[str, str]:
        """Make the views match a TOML file, in one transaction, and say what became of each.

        `dry_run` only checks the file and says what would happen. `prune` drops the other views.
        """
        return apply(
            self._session,
            self.baskets,
            file,
            dry_run=flag(dry_run, "dry_run"),
            prune=flag(prune, "prune"),
        )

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
