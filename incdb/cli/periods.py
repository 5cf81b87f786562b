"""Commands that ask what changed over time, in a view or in a source."""

from typing import Annotated

import typer

from incdb.cli.app import command
from incdb.cli.baskets import BasketOptions
from incdb.cli.connection import Connection
from incdb.cli.options import NameOrSource, Since
from incdb.cli.output import Output
from incdb.cli.queries import PANEL
from incdb.cli.questions import AnyQuestion, Constraint, Support, question
from incdb.errors import UsageError

Period = Annotated[
    tuple[str, str], typer.Option(help="A period, which lacks its end.", metavar="START END")
]

_HAS_QUESTION = "A view has its own question. For a source, give --item or --layout."


@command(PANEL)
def compare(
    name: NameOrSource,
    before: Period,
    after: Period,
    baskets: BasketOptions,
    asked: AnyQuestion,
    output: Output,
    connection: Connection,
) -> None:
    """Measure rules or itemsets in two periods, and test each change."""
    if baskets.given():
        with output.open(connection, name, baskets.item_info) as (db, writer):
            writer.result(asked.of(baskets.of(db, name)).compare(before, after))
    elif asked.given():
        raise UsageError(_HAS_QUESTION)
    else:
        with output.open(connection) as (db, writer):
            writer.result(db.view(name).compare(before, after))


@command(PANEL)
def trends(
    name: NameOrSource,
    baskets: BasketOptions,
    constraint: Constraint,
    output: Output,
    connection: Connection,
    since: Since = None,
    period: Annotated[
        str | None, typer.Option(help="day, week, month, quarter or year.", metavar="UNIT")
    ] = None,
    min_support: Support = None,
    min_count: Annotated[int, question("The least count in a period.", "N")] = 2,
) -> None:
    """Class itemsets as steady, emerging or faded."""
    if baskets.given():
        with output.open(connection, name, baskets.item_info) as (db, writer):
            query = baskets.of(db, name).itemsets(min_support, **constraint.given())
            writer.result(query.trends(since, period, min_count))
    elif constraint.given() or min_support is not None:
        raise UsageError(_HAS_QUESTION)
    else:
        with output.open(connection) as (db, writer):
            writer.result(db.view(name).trends(since, period, min_count))
