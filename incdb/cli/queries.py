"""Commands that read a source, and store nothing."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from incdb.cli.app import command
from incdb.cli.baskets import BasketOptions
from incdb.cli.connection import Connection
from incdb.cli.options import Format, Source
from incdb.cli.output import Output
from incdb.cli.questions import (
    ItemsetQuestion,
    NextQuestion,
    RelatedQuestion,
    RuleQuestion,
    SubstituteQuestion,
    TestedQuestion,
)
from incdb.errors import UsageError

if TYPE_CHECKING:
    from incdb import Query
    from incdb.cli.writer import Writer

PANEL = "Ask a question"

Explain = Annotated[bool, typer.Option("--explain", help="Show the plan and the SQL; don't mine.")]

_SUMMARY_COLUMNS = {
    "baskets": "BIGINT",
    "items": "BIGINT",
    "min_size": "BIGINT",
    "median_size": "DOUBLE",
    "mean_size": "DOUBLE",
    "max_size": "BIGINT",
    "first": "VARCHAR",
    "last": "VARCHAR",
    "skipped_lines": "BIGINT",
    "left_out": "BIGINT",
    "estimates": "STRUCT(min_support DOUBLE, min_count BIGINT, itemsets BIGINT, is_exact BOOL)[]",
    "notes": "VARCHAR[]",
}


@command(PANEL)
def summary(source: Source, baskets: BasketOptions, output: Output, connection: Connection) -> None:
    """Describe the baskets, and say how many itemsets some thresholds give."""
    with output.open(connection, source, baskets.item_info) as (db, writer):
        overview = baskets.of(db, source).summary()
        if writer.format is Format.TABLE:
            writer.text(str(overview))
        else:
            writer.records(_SUMMARY_COLUMNS, [asdict(overview)])


@command(PANEL)
def itemsets(
    source: Source,
    baskets: BasketOptions,
    question: ItemsetQuestion,
    output: Output,
    connection: Connection,
    explain: Explain = False,
) -> None:
    """Find the sets of items that are often in the same basket."""
    _check(explain, output)
    with output.open(connection, source, baskets.item_info) as (db, writer):
        _answer(question.of(baskets.of(db, source)), writer, explain)


@command(PANEL)
def rules(
    source: Source,
    baskets: BasketOptions,
    question: RuleQuestion,
    output: Output,
    connection: Connection,
    explain: Explain = False,
) -> None:
    """Find rules: baskets with these items tend to have those too."""
    _check(explain, output)
    with output.open(connection, source, baskets.item_info) as (db, writer):
        _answer(question.of(baskets.of(db, source)), writer, explain)


@command(PANEL)
def related(
    source: Source,
    baskets: BasketOptions,
    question: RelatedQuestion,
    output: Output,
    connection: Connection,
    explain: Explain = False,
) -> None:
    """Find each item's best partners: what is bought together with it."""
    _check(explain, output)
    with output.open(connection, source, baskets.item_info) as (db, writer):
        _answer(question.of(baskets.of(db, source)), writer, explain)


@command(PANEL)
def evaluate(
    source: Source,
    since: Annotated[str, typer.Option(help="Learn before it, and test from it.", metavar="TIME")],
    baskets: BasketOptions,
    question: TestedQuestion,
    output: Output,
    connection: Connection,
    n: Annotated[int, typer.Option("-n", help="Suggestions for a basket.", metavar="N")] = 10,
) -> None:
    """Test related items, or rules, against the bestsellers on later baskets."""
    with output.open(connection, source, baskets.item_info) as (db, writer):
        writer.result(question.of(baskets.of(db, source)).evaluate(since, n))


@command(PANEL)
def substitutes(
    source: Source,
    baskets: BasketOptions,
    question: SubstituteQuestion,
    output: Output,
    connection: Connection,
    explain: Explain = False,
) -> None:
    """Find like items that are seldom in the same basket."""
    _check(explain, output)
    with output.open(connection, source, baskets.item_info) as (db, writer):
        _answer(question.of(baskets.of(db, source)), writer, explain)


@command(PANEL)
def next_rules(
    source: Source,
    baskets: BasketOptions,
    question: NextQuestion,
    output: Output,
    connection: Connection,
    explain: Explain = False,
) -> None:
    """Find what customers buy next, after a basket with these items."""
    _check(explain, output)
    with output.open(connection, source, baskets.item_info) as (db, writer):
        _answer(question.of(baskets.of(db, source)), writer, explain)


@command(PANEL)
def containing(
    source: Source,
    items: Annotated[
        list[str], typer.Argument(metavar="ITEM...", help="For a rule, those of both sides.")
    ],
    baskets: BasketOptions,
    output: Output,
    connection: Connection,
) -> None:
    """Print the baskets that have all these items."""
    with output.open(connection, source, baskets.item_info) as (db, writer):
        writer.result(baskets.of(db, source).containing(items))


def _check(explain: bool, output: Output) -> None:
    if explain and output.given():
        raise UsageError("--explain prints text, not rows. Leave out --format and -o.")


def _answer(query: "Query", writer: "Writer", explain: bool) -> None:
    if explain:
        writer.text(query.explain())
    else:
        writer.result(query)
