"""Commands that read a view without changing it."""

from dataclasses import replace
from typing import Annotated, Any

from incdb.cli import terminal
from incdb.cli.app import command
from incdb.cli.baskets import BasketOptions
from incdb.cli.connection import Connection
from incdb.cli.options import Format, Name, Strategy, argument, option
from incdb.cli.output import Output
from incdb.cli.questions import ConstraintOptions
from incdb.errors import UsageError

PANEL = "Look at a view"

_SINCE = option("Print the net changes of all the refreshes that ran after this time.", "TIME")


@command(PANEL)
def show(
    name: Name,
    output: Output,
    connection: Connection,
    definition: Annotated[
        bool,
        option(
            "Print the view's definition instead, as TOML for `incdb apply`.", "", "--definition"
        ),
    ] = False,
) -> None:
    """Print a view's answer."""
    if definition and output.format:
        raise UsageError("--definition prints TOML, so leave out --format.")
    output = replace(output, format=Format.TABLE) if definition else output
    with output.open(connection) as (db, writer):
        view = db.view(name)
        if definition:
            writer.path.write_text(_as_toml(view.name, view.definition), encoding="utf-8")
        else:
            writer.result(view)


def _as_toml(name: str, table: dict[str, object]) -> str:
    import tomli_w

    if "source" not in table:
        terminal.note(f"{name} was made from a data frame, which a file cannot name.")
    try:
        return tomli_w.dumps({"views": {name: table}})
    except TypeError as error:
        raise UsageError(f"The params of {name} cannot be written as TOML: {error}.") from error


@command(PANEL)
def recommend(
    name: Name,
    constraint: ConstraintOptions,
    baskets: BasketOptions,
    output: Output,
    connection: Connection,
    items: Annotated[list[str] | None, argument("The items of one basket.", "[ITEM]...")] = None,
    source: Annotated[
        str | None, option("Suggest items for every basket of this source.", "SOURCE", "--baskets")
    ] = None,
    n: Annotated[int, option("The maximum number of suggestions for each basket.", "N", "-n")] = 5,
    rank_by: Annotated[
        str | None,
        option("The measure by which rules are ranked. The default is confidence.", "MEASURE"),
    ] = None,
    segment: Annotated[
        list[str] | None,
        option("The value of the view's --by column. Repeat it for each column.", "VALUE"),
    ] = None,
) -> None:
    """Suggest items to add to one basket or to many, from a view of related items or rules."""
    if bool(items) == bool(source):
        raise UsageError("Give either the items of one basket, or --baskets SOURCE.")
    if items and baskets.given():
        raise UsageError("Options such as --tid and --item describe --baskets, so give that.")
    connection.require_views()
    with output.open(connection, source, baskets.item_info) as (db, writer):
        view, given = db.view(name), baskets.of(db, source) if source else items
        more: dict[str, Any] = constraint.given() | ({"segment": segment} if segment else {})
        writer.result(view.recommend(given, n, rank_by=rank_by, **more))


@command(PANEL)
def changes(
    name: Name, output: Output, connection: Connection, since: Annotated[str | None, _SINCE] = None
) -> None:
    """Print the rows that entered and left a view's answer when its data last changed."""
    with output.open(connection) as (db, writer):
        writer.result(db.view(name).changes(since))


@command(PANEL)
def runs(name: Name, output: Output, connection: Connection) -> None:
    """Print the log of a view's refreshes."""
    with output.open(connection) as (db, writer):
        db.view(name).runs().read(writer.rows)


@command(PANEL)
def border(name: Name, output: Output, connection: Connection) -> None:
    """Print the stored negative border: itemsets that are too rare, though no subset is."""
    with output.open(connection) as (db, writer):
        db.view(name).border().read(writer.rows)


@command(PANEL)
def explain(name: Name, connection: Connection, strategy: Strategy = "auto") -> None:
    """Say what a refresh would do now, and why."""
    with connection.open(read_only=True) as db:
        plan = db.view(name).explain(strategy)
    terminal.say(str(plan))


@command(PANEL)
def verify(name: Name, connection: Connection) -> None:
    """Mine the source from scratch, and fail if the view differs."""
    with connection.open(read_only=True) as db:
        db.view(name).verify()
    terminal.say(f"{name} equals its query run afresh.")
