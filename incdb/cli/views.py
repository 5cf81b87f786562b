"""Commands that look at a view, and leave it as it is."""

from incdb.cli import terminal
from incdb.cli.app import command
from incdb.cli.connection import Connection
from incdb.cli.options import Name, Since, Strategy
from incdb.cli.output import Output

PANEL = "Look at a view"


@command(PANEL)
def show(name: Name, output: Output, connection: Connection) -> None:
    """Print a view's answer."""
    with output.open(connection) as (db, writer):
        result = db.view(name).result()
        terminal.note(*result.notes)
        writer.result(result)


@command(PANEL)
def changes(name: Name, output: Output, connection: Connection, since: Since = None) -> None:
    """Print the rows that came and went in the last change, or since a time."""
    with output.open(connection) as (db, writer):
        writer.result(db.view(name).changes(since))


@command(PANEL)
def runs(name: Name, output: Output, connection: Connection) -> None:
    """Print the log of a view's refreshes."""
    with output.open(connection) as (db, writer):
        db.view(name).runs().read(writer.rows)


@command(PANEL)
def border(name: Name, output: Output, connection: Connection) -> None:
    """Print the stored negative border: the smallest sets that are too rare."""
    with output.open(connection) as (db, writer):
        db.view(name).border().read(writer.rows)


@command(PANEL)
def explain(name: Name, connection: Connection, strategy: Strategy = "auto") -> None:
    """Say what a refresh would do now, and why."""
    with connection.open() as db:  # the change is found in a transaction that is then undone
        plan = db.view(name).explain(strategy)
    terminal.say(str(plan))


@command(PANEL)
def verify(name: Name, connection: Connection) -> None:
    """Mine the source afresh, and fail if the view differs."""
    with connection.open(read_only=True) as db:
        db.view(name).verify()
    terminal.say(f"{name} equals its query run afresh.")
