"""Commands that make, change and remove views."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from incdb.cli import terminal
from incdb.cli.app import command, exit_status
from incdb.cli.baskets import BasketOptions, missing_as_usage_error
from incdb.cli.connection import Connection
from incdb.cli.operations import runs_logged
from incdb.cli.options import Format, Name, Source, Strategy, argument, option
from incdb.cli.output import Output
from incdb.cli.questions import AlterOptions, AnyQuery
from incdb.cli.settings import NewView, ViewSettings
from incdb.errors import Error, UsageError

if TYPE_CHECKING:
    from incdb import Run
    from incdb.cli.writer import Writer

PANEL = "Keep an answer current"

_RUN_COLUMNS = {
    "view": "VARCHAR",
    "started": "TIMESTAMPTZ",
    "strategy": "VARCHAR",
    "baskets_added": "BIGINT",
    "baskets_removed": "BIGINT",
    "history_passes": "INTEGER",
    "seconds": "DOUBLE",
    "reason": "VARCHAR",
    "error": "VARCHAR",
    "rows_added": "BIGINT",
    "rows_removed": "BIGINT",
}


@command(PANEL)
def create(
    name: Name,
    source: Source,
    baskets: BasketOptions,
    question: AnyQuery,
    settings: NewView,
    connection: Connection,
) -> None:
    """Store a query's answer as a view, which can then be refreshed.

    By default the view holds itemsets, or rules if you give --min-confidence.
    """
    with connection.open(creates=True) as db:
        is_refresh = not settings.replace and name.lower() in map(str.lower, db.views())
        view = question.of(baskets.of(db, source)).materialize(name, **settings.given())
        heading = view.result().heading()
    terminal.say(f"{'Refreshed' if is_refresh else 'Created'} {name}: {heading}.")


@command(PANEL)
def apply(
    file: Annotated[str, argument("A TOML file, such as views.toml.", "FILE")],
    output: Output,
    connection: Connection,
    dry_run: Annotated[bool, option("Only say what would happen.", "", "--dry-run")] = False,
    prune: Annotated[
        bool, option("Drop the views that are not in the file.", "", "--prune")
    ] = False,
) -> None:
    """Create, alter or rebuild views so that they match their definitions in a TOML file."""
    with (
        output.open(connection, read_only=dry_run, creates=True) as (db, writer),
        missing_as_usage_error(),
    ):
        plan = db.apply(file, dry_run, prune)
        if writer.format is Format.TABLE:
            verb = "would be " if dry_run else ""
            writer.text("\n".join(f"{name}: {verb}{action}" for name, action in plan.items()))
        else:
            rows: list[dict[str, object]] = [{"view": n, "action": a} for n, a in plan.items()]
            writer.records({"view": "VARCHAR", "action": "VARCHAR"}, rows)


@command(PANEL)
def refresh(
    output: Output,
    connection: Connection,
    names: Annotated[
        list[str] | None, argument("The views to refresh. By default, all of them.", "[NAME]...")
    ] = None,
    strategy: Strategy = "auto",
    due: Annotated[
        bool, option("Refresh only the views whose schedule is due.", "", "--due")
    ] = False,
) -> None:
    """Bring views up to date with their sources."""
    if not due:
        _refresh_named(output, connection, names, strategy)
    elif names or strategy != "auto":
        raise UsageError("--due chooses the views and their strategies: give it neither.")
    else:
        _refresh_due(output, connection)


def _refresh_due(output: Output, connection: Connection) -> None:
    with runs_logged(), output.open(connection, read_only=False) as (db, writer):
        runs = db.refresh_due()
        _write_runs(runs, writer)
    if any(run.error for run in runs.values()):
        raise typer.Exit(1)


def _refresh_named(
    output: Output, connection: Connection, names: list[str] | None, strategy: str
) -> None:
    from incdb import Run

    runs, failures = {}, []
    with output.open(connection, read_only=False) as (db, writer):
        for name in dict.fromkeys(names or db.views()):
            started = datetime.now(UTC)
            try:
                view = db.view(name)
                runs[name] = view.refresh(strategy)
                terminal.note(*view.notes, view=name)
            except Error as error:
                terminal.error(f"{name}: " + error.message)
                runs[name] = Run(started, None, error=str(error))
                failures.append(error)
        if not runs:
            terminal.note("There are no views to refresh. `incdb create` makes one.")
        _write_runs(runs, writer)
    if failures:
        raise typer.Exit(exit_status(*failures))


@command(PANEL)
def alter(
    name: Name, options: AlterOptions, settings: ViewSettings, connection: Connection
) -> None:
    """Change a view's thresholds or settings, reusing what is stored."""
    changed = options.given() | settings.given()
    if not changed:
        raise UsageError("Say what to change, with an option such as --min-support or --window.")
    with connection.open() as db:
        view = db.view(name)
        view.alter(**changed)
        terminal.note(*view.notes)
        heading = view.result().heading()
    terminal.say(f"Altered {name}: {heading}.")


@command(PANEL)
def drop(name: Name, connection: Connection) -> None:
    """Remove a view, and the stored data that no other view uses."""
    with connection.open() as db:
        db.view(name).drop()
    terminal.say(f"Dropped {name}.")


def _write_runs(runs: dict[str, "Run"], writer: "Writer") -> None:
    if writer.format is Format.TABLE:
        lines = (f"{name}: {'failed' if run.error else run}" for name, run in runs.items())
        writer.text("\n".join(lines))
    else:
        writer.records(_RUN_COLUMNS, [{"view": name, **asdict(run)} for name, run in runs.items()])
