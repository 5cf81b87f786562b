"""The options that say which database to open, and how."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    db: Annotated[Path | None, _option("The DuckDB file with the tables and views.", "FILE")] = None
    state: Annotated[Path | None, _option("Keep the views here; only read --db.", "FILE")] = None
    init: Annotated[Path | None, _option("SQL to run first on each connection.", "FILE")] = None
    spark: Annotated[str | None, _option("Mine on this Spark cluster.", "MASTER")] = None
    storage: Annotated[str | None, _option("Where Spark keeps the baskets.", "FOLDER")] = None
    storage_option: Annotated[
        list[str] | None, _option("One option for object storage.", "NAME=VALUE")
    ] = None
    budget: Annotated[int | None, _option("The most itemsets or rules to allow.", "N")] = None
    threads: Annotated[int | None, _option("DuckDB's threads.", "N")] = None
    memory_limit: Annotated[str | None, _option("DuckDB's memory, such as 2GB.", "SIZE")] = None
    temp_directory: Annotated[Path | None, _option("Where DuckDB spills to.", "FOLDER")] = None
    lock_timeout: Annotated[float | None, _option("Wait for a locked file.", "SECONDS")] = None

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
