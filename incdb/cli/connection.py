"""The options that say which database to open, and how."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from incdb import paths
from incdb.cli import spark, terminal
from incdb.cli.app import Group
from incdb.cli.options import panel
from incdb.errors import UsageError

if TYPE_CHECKING:
    from incdb import Database


_option = panel("Database")


@dataclass(frozen=True, kw_only=True)
class Connection(Group):
    db: Path | None = _option("The DuckDB file with the tables and views.", "FILE")
    state: Path | None = _option(
        "A separate DuckDB file for the views. --db is then only read.", "FILE"
    )
    init: Path | None = _option("A file of SQL to run first on each connection.", "FILE")
    spark: str | None = _option(
        "Mine on this Spark master, such as yarn. It needs --storage.", "MASTER"
    )
    storage: str | None = _option("The shared folder in which Spark keeps the baskets.", "FOLDER")
    storage_option: list[str] | None = _option(
        "A credential or setting for object storage, such as profile=prod. May be repeated.",
        "NAME=VALUE",
    )
    budget: int | None = _option(
        "Stop with an error if an answer would have more rows than this. The default is 5,000,000.",
        "N",
    )
    threads: int | None = _option("The number of threads that DuckDB may use.", "N")
    memory_limit: str | None = _option("The memory that DuckDB may use, such as 2GB.", "SIZE")
    temp_directory: Path | None = _option(
        "The folder that DuckDB uses when memory is short.", "FOLDER"
    )
    lock_timeout: float | None = _option(
        "How long to wait for a file that another process has locked. The default is 10.", "SECONDS"
    )

    def require_views(self) -> None:
        if not (self.db or self.state):
            raise UsageError("Say which DuckDB file holds the views, with --db or --state.")

    @contextmanager
    def open(
        self, *, read_only: bool = False, for_views: bool = True, creates: bool = False
    ) -> Iterator["Database"]:
        if for_views:
            self.require_views()
        needs_state = for_views and not creates
        if self.state and needs_state and not paths.real(self.state, "--state").exists():
            raise UsageError(f"There is no state file at {self.state}. `incdb create` makes one.")
        if (self.spark is None) != (self.storage is None):
            raise UsageError("--spark and --storage go together: give both, or neither.")
        from incdb import connect

        options = self.given()
        database, master = options.pop("db", None), options.pop("spark", None)
        options["storage_options"] = dict(map(_named, options.pop("storage_option", None) or ()))
        with (
            nullcontext() if master is None else spark.session(master) as cluster,
            terminal.progress() as progress,
            connect(
                database, spark=cluster, read_only=read_only, progress=progress, **options
            ) as db,
        ):
            yield db


def _named(option: str) -> tuple[str, object]:
    """Only true, false and objects are JSON, since a key or a password may look like a number."""
    name, equals, value = option.partition("=")
    if not (name and equals):
        raise UsageError("--storage-option takes NAME=VALUE, such as profile=prod.")
    with suppress(ValueError):
        if isinstance(parsed := json.loads(value), bool | dict):
            return name, parsed
    return name, value
