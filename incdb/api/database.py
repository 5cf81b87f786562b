"""`connect`, and the `Database` that it returns."""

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
from incdb.arguments import flag, invalid, positive_int
from incdb.engine.attaching import Init
from incdb.engine.opening import Resources
from incdb.errors import UsageError, caused_by
from incdb.messages import Message
from incdb.paths import PathLike
from incdb.sources.describe import describe, describe_info, describe_source
from incdb.sources.files.access import Access
from incdb.sources.frames import drained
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
    """Connect to a DuckDB database, or to none in order to mine files and data frames.

    Args:
        database: The path of an existing DuckDB file, an open DuckDB connection, or the `session`
            of a dbt-duckdb Python model. By default, a new database in memory.
        state: A separate DuckDB file for the views, which is created with the first view.
            `database` is then only read.
        spark: A Spark session, on whose executors the baskets are mined.
        storage: With `spark`, the folder or address, such as "s3://bucket/incdb", that holds the
            baskets. Every executor must be able to reach it.
        storage_options: The credentials and endpoint of object storage, as arguments of its
            fsspec file system.
        init: A file of SQL to run first on each connection that incdb opens, for example to
            attach a Postgres database.
        read_only: Open files so that other readers can open them too. Views cannot be changed.
        budget: The most rows that a query may have. The default is 5,000,000.
        lock_timeout: The number of seconds to wait for a file that another process has locked.
        threads: The number of threads that DuckDB may use.
        memory_limit: The memory that DuckDB may use, such as "4GB".
        temp_directory: The folder to which DuckDB spills when memory is short.
        progress: A function that is called with the name of each stage of a long operation.
        clock: A function that returns the present time, for replaying old data.

    Returns:
        A `Database`. Close it, or use it in a `with` block.

    Example:
        >>> with incdb.connect(memory_limit="1GB") as scratch:
        ...     scratch.baskets([["tea", "milk"], ["tea"]]).itemsets(min_count=2).fetchall()
        [(['tea'], 2, 1.0)]
    """
    if dbt.is_session(database):
        database = dbt.second_connection(database)
    spill = None if temp_directory is None else str(paths.checked(temp_directory, "temp_directory"))
    resources = Resources(positive_int(threads, "threads"), memory_limit, spill)
    is_callers = isinstance(database, duckdb.DuckDBPyConnection) and state is None
    if is_callers and resources != Resources():
        names = Message("{threads}, {memory_limit} and {temp_directory}")
        raise UsageError(
            names + " would change your connection's database. Set them there yourself."
        )
    is_number = isinstance(lock_timeout, int | float) and not isinstance(lock_timeout, bool)
    if not (is_number and lock_timeout >= 0):
        raise invalid(lock_timeout, "lock_timeout", "a number of seconds")
    for argument, function in (("progress", progress), ("clock", clock)):
        if function is not None and not callable(function):
            raise invalid(function, argument, "a function")
    access = Access(storage_options, spill)
    most, on_spark = positive_int(budget, "budget"), _on_spark(spark, storage, resources, access)
    with caused_by("init", init):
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
            "reaches.",
            argument="spark" if spark is None else "storage",
        )
    if type(spark).__module__.partition(".")[0] != "pyspark":
        raise invalid(spark, "spark", "a SparkSession")
    from incdb.spark import OnSpark  # the only place where the library imports pyspark

    return OnSpark(spark, storage, resources.memory_limit, access)


class Database(Operations):
    """A connection to your data and your views, as `connect` returns it.

    It is a context manager, and may be used from any thread.

    Example:
        >>> db.view("cross_sell").baskets
        17669
    """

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
        """Describe where the baskets are. This checks the columns, but mines nothing.

        Args:
            source: A table's name, a SELECT, a DuckDB relation, a file, folder or glob, a Delta or
                Iceberg table, a data frame, or a list of lists.
            tid: The column or columns that identify a basket. Without it, each row is a whole
                basket. False confirms that no column holds ids.
            item: The column with an item or a list of items. In other layouts than "long", the
                list of columns that hold items.
            time: A column of dates, timestamps, or whole numbers that give an order; or a list of
                a date column and a time-of-day column. Windows, comparisons of periods,
                and any query that follows customers need it.
            item_info: A second source, with one row of attributes for each item.
            item_key: The column of `item_info` that holds the item, if it is not named like `item`.
            row_filter: A SQL condition that a row must satisfy, such as "quantity > 0".
            max_size: Leave out the baskets that have more items than this.
            layout: "long" (a row per item, or a column of lists), "basket" (a row's cells are its
                items), "onehot" (a column per item) or "wide" (items are `column=value`).
            level: One or more columns of `item_info`, such as a category, to mine in place of the
                items.
            label: The column of `item_info` with the names to show beside the items.
            encoding: The encoding of a CSV file, such as "windows-1252".
            delimiter: The character between the cells of a CSV file.
            decimal: The decimal mark, "." or ",".
            date_format: A format such as "%d/%m/%Y", or "epoch" or "epoch_ms" for Unix time.
            item_info_csv: A dict of file options for `item_info`, such as `{"decimal": ","}`.
            separator: The text between several items in one cell, or False if each cell is one
                item.
            header: Whether the first row names the columns.
            fill_down: The columns that only one line of each basket fills in. Their value is
                copied to the basket's other lines.
            sheet: The sheet to read, if a workbook has several.
            quote: The quotation mark of a CSV file, or "" if it has none.
            customer: The column that identifies a basket's customer.
            value: The column with the value of a line, such as its price times its quantity.
            anonymous: The values of `customer` that mean an unknown customer, such as
                `[0, "guest"]`. An empty list confirms that there are none.

        Returns:
            A `Baskets` object, whose methods make queries.

        Example:
            >>> db.baskets("sales", tid="receipt", item="product").summary().baskets
            17669
        """
        largest, warehouse = positive_int(max_size, "max_size"), self._session.warehouse
        source, item_info = drained(source), drained(item_info)
        with self._session.reading() as state, caused_by("source", source):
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
        """Get a stored view.

        Args:
            name: The view's name, in any letter case.

        Returns:
            The `View`. It is not refreshed.

        Example:
            >>> db.view("Cross_Sell").name
            'cross_sell'
        """
        return View(self._session, name)

    def views(self) -> list[str]:
        """Return the names of the stored views, as a sorted list.

        Example:
            >>> db.views()
            ['cross_sell']
        """
        with self._session.reading() as state:
            return sorted(view.name for view in catalog.all_views(state))

    def apply(self, file: PathLike, dry_run: bool = False, prune: bool = False) -> dict[str, str]:
        """Create, alter or rebuild views so that they match a TOML file, in one transaction.

        Args:
            file: A file with a table `[views.NAME]` for each view, and optionally `[defaults]`.
            dry_run: Only check the file, and return what would happen.
            prune: Also drop the views that the file does not have.

        Returns:
            A dict from each view's name to "created", "altered", "rebuilt", "unchanged" or
            "dropped".

        Example:
            >>> toml = "views.best = {source='sales', tid='receipt', item='product', top=10}"
            >>> with open("views.toml", "w") as file:
            ...     print(toml, file=file)
            >>> db.apply("views.toml", dry_run=True)
            {'best': 'created'}
        """
        return apply(
            self._session,
            self.baskets,
            file,
            dry_run=flag(dry_run, "dry_run"),
            prune=flag(prune, "prune"),
        )

    def sql(self, text: str, params: object = None) -> duckdb.DuckDBPyRelation:
        """Run your own SQL, which can read both the warehouse and the views.

        Args:
            text: The SQL statement.
            params: The values of its parameters, as for DuckDB's `sql`.

        Returns:
            A DuckDB relation with the statement's rows.

        Example:
            >>> db.sql("SELECT count(*) FROM incdb.cross_sell WHERE lift > ?", [20]).fetchall()
            [(16,)]
        """
        return adhoc.run(self._session, text, params)

    def close(self) -> None:
        """Release every file, once any call that is under way has ended.

        A DuckDB connection that you passed to `connect` stays open.

        Example:
            >>> incdb.connect().close()
        """
        self._session.close()

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()
