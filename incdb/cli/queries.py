"""Commands that mine a source, and store nothing."""

from typing import TYPE_CHECKING, Annotated

import typer

from incdb.cli.app import command
from incdb.cli.connection import Connection
from incdb.cli.options import (
    BasketOptions,
    Constraint,
    RuleOptions,
    Since,
    Source,
    Support,
    Threshold,
    question,
)
from incdb.cli.output import Output
from incdb.errors import UsageError

if TYPE_CHECKING:
    from incdb import Query
    from incdb.cli.writer import Writer

PANEL = "Ask a question"

Explain = Annotated[bool, typer.Option("--explain", help="Show the plan and the SQL; don't mine.")]


@command(PANEL)
def itemsets(
    source: Source,
    baskets: BasketOptions,
    threshold: Threshold,
    constraint: Constraint,
    output: Output,
    connection: Connection,
    explain: Explain = False,
) -> None:
    """Find the sets of items that are often in the same basket."""
    _check(explain, output)
    with output.open(connection, source, baskets.item_info) as (db, writer):
        query = baskets.of(db, source).itemsets(**threshold.given(), **constraint.given())
        _answer(query, writer, explain)


@command(PANEL)
def rules(
    source: Source,
    baskets: BasketOptions,
    threshold: Threshold,
    rule: RuleOptions,
    constraint: Constraint,
    output: Output,
    connection: Connection,
    explain: Explain = False,
) -> None:
    """Find rules: baskets with these items tend to have those too."""
    _check(explain, output)
    with output.open(connection, source, baskets.item_info) as (db, writer):
        asked = threshold.given() | rule.arguments() | constraint.given()
        _answer(baskets.of(db, source).rules(**asked), writer, explain)


@command(PANEL)
def trends(
    name: Annotated[
        str, typer.Argument(metavar="NAME|SOURCE", help="A view or, with --item, a source.")
    ],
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
        raise UsageError("A view has its own question. For a source, give --item.")
    else:
        with output.open(connection) as (db, writer):
            writer.result(db.view(name).trends(since, period, min_count))


def _check(explain: bool, output: Output) -> None:
    if explain and output.given():
        raise UsageError("--explain prints text, not rows. Leave out --format and -o.")


def _answer(query: "Query", writer: "Writer", explain: bool) -> None:
    if explain:
        writer.text(query.explain())
    else:
        writer.result(query)
