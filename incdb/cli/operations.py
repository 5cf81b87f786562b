"""Commands for schedulers and monitors."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from incdb import paths
from incdb.cli import terminal
from incdb.cli.app import command
from incdb.cli.connection import Connection
from incdb.cli.options import Format, argument
from incdb.cli.output import Output

if TYPE_CHECKING:
    from incdb.views.status import Status

PANEL = "Run unattended"

_STATUS_COLUMNS = {
    "view": "VARCHAR",
    "health": "VARCHAR",
    "as_of": "TIMESTAMPTZ",
    "age_seconds": "DOUBLE",
    "schedule": "VARCHAR",
    "next_due": "TIMESTAMPTZ",
    "last_run": "TIMESTAMPTZ",
    "last_strategy": "VARCHAR",
    "last_seconds": "DOUBLE",
    "failures": "BIGINT",
    "last_error": "VARCHAR",
}
_SHOWN_COLUMNS = dict.fromkeys(["view", "health", "age", "last run", "next due"], "VARCHAR")


@command(PANEL)
def status(output: Output, connection: Connection) -> None:
    """Show how each view is doing. Exits with 1 if one is overdue or failing."""
    with output.open(connection) as (db, writer):
        found = db.status()
        if writer.format is Format.TABLE:
            writer.records(_SHOWN_COLUMNS, list(map(_shown, found)))
        else:
            writer.records(_STATUS_COLUMNS, list(map(_record, found)))
    unhealthy = [view for view in found if not view.is_healthy]
    for view in unhealthy:
        cause = " " + view.last_error if view.last_error else ""
        terminal.error(f"{view.view} is {view.health}." + cause)
    if unhealthy:
        raise typer.Exit(1)


@command(PANEL)
def run(connection: Connection) -> None:
    """Keep running, and refresh views when they are due, until Ctrl-C or SIGTERM."""
    from incdb.api.scheduler import Scheduler

    state = connection.state or connection.db
    with runs_logged():
        Scheduler(connection.open, state and paths.real(state, "--db or --state")).run()


@command(PANEL)
def relocate(
    old: Annotated[str, argument("The old path, table name or SELECT.", "OLD")],
    new: Annotated[str, argument("Where the same data is now.", "NEW")],
    connection: Connection,
) -> None:
    """Tell the views that their source, --item-info or --db file has moved."""
    with connection.open() as db:
        moved = db.relocate(old, new)
    terminal.say(f"Relocated {', '.join(moved)}.")


@contextmanager
def runs_logged() -> Iterator[None]:
    """Write a line of JSON to standard error for each run."""
    from incdb.views.runs import lines

    handler = logging.StreamHandler(sys.stderr)
    lines.setLevel(logging.INFO)
    lines.addHandler(handler)
    try:
        yield
    finally:
        lines.removeHandler(handler)


def _record(status: "Status") -> dict[str, object]:
    record = asdict(status)
    record["age_seconds"] = record.pop("age").total_seconds()
    return record


def _shown(status: "Status") -> dict[str, object]:
    return {
        "view": status.view,
        "health": status.health,
        "age": str(status.age).partition(".")[0],
        "last run": f"{status.last_run.astimezone():%F %H:%M} {status.last_strategy or 'failed'}",
        "next due": status.next_due and f"{status.next_due.astimezone():%F %H:%M %Z}",
    }
