"""Commands that read a source, and store nothing."""

from dataclasses import asdict
from typing import Annotated

from incdb.cli.app import command
from incdb.cli.baskets import BasketOptions
from incdb.cli.connection import Connection
from incdb.cli.options import Format, Source, argument, option
from incdb.cli.output import Output
from incdb.cli.questions import EvaluatedQuery, QueryOptions, with_options
from incdb.errors import UsageError
from incdb.queries import registry
from incdb.queries.spec import Spec

PANEL = "Ask a question"

Explain = Annotated[bool, option("Show the plan and the SQL instead of mining.", "", "--explain")]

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
    """Describe the baskets, and estimate the number of itemsets at several minimum supports."""
    with output.open(connection, source, baskets.item_info) as (db, writer):
        overview = baskets.of(db, source).summary()
        if writer.format is Format.TABLE:
            writer.text(str(overview))
        else:
            writer.records(_SUMMARY_COLUMNS, [asdict(overview)])


def _add_query_command(spec: type[Spec]) -> None:
    @with_options(spec.options())
    class KindOptions(QueryOptions):
        pass

    @command(PANEL, name=spec.query.replace("_", "-"), help=spec.help)
    def run(
        source: Source,
        baskets: BasketOptions,
        options: KindOptions,
        output: Output,
        connection: Connection,
        explain: Explain = False,
    ) -> None:
        if explain and output.given():
            raise UsageError("--explain prints text, not rows. Leave out --format and -o.")
        with output.open(connection, source, baskets.item_info) as (db, writer):
            query = options.ask(baskets.of(db, source), spec)
            if explain:
                writer.text(query.explain())
            else:
                writer.result(query)


for _spec in registry.SPECS.values():
    _add_query_command(_spec)


@command(PANEL)
def evaluate(
    source: Source,
    since: Annotated[
        str, option("Learn from the baskets before this time, and test on the rest.", "TIME")
    ],
    baskets: BasketOptions,
    question: EvaluatedQuery,
    output: Output,
    connection: Connection,
    suggestions: Annotated[
        int, option("The number of suggestions for each basket.", "N", "-n")
    ] = 10,
) -> None:
    """Test how well suggestions predict later baskets, compared with suggesting bestsellers.

    The suggestions come from related items, or from rules if you give --min-confidence.
    """
    with output.open(connection, source, baskets.item_info) as (db, writer):
        query = question.of(baskets.of(db, source), registry.FOR_EVALUATION)
        writer.result(query.evaluate(since, suggestions))


@command(PANEL)
def containing(
    source: Source,
    items: Annotated[
        list[str], argument("The items. For a rule, give those of both sides.", "ITEM...")
    ],
    baskets: BasketOptions,
    output: Output,
    connection: Connection,
) -> None:
    """Print the baskets that have all these items."""
    with output.open(connection, source, baskets.item_info) as (db, writer):
        writer.result(baskets.of(db, source).containing(items))
