"""The commands that compare periods or groups of baskets, in a view or in a source."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from incdb.cli.app import command
from incdb.cli.baskets import BasketOptions
from incdb.cli.connection import Connection
from incdb.cli.options import NameOrSource, Source, option
from incdb.cli.output import Output
from incdb.cli.queries import PANEL
from incdb.cli.questions import AnyQuery, QueryOptions, pick, with_options
from incdb.errors import UsageError
from incdb.queries.registry import FOR_TRENDS

if TYPE_CHECKING:
    from incdb import Baskets, Query, View
    from incdb.cli.writer import Writer

_BEFORE = option("The start and end of the earlier period. The end is not included.", "START END")
_AFTER = option("The start and end of the later period. The end is not included.", "START END")
_SINCE = option(
    "Compare the baskets from this time on with the earlier ones. A source needs it. By default, "
    "a view compares the baskets that were added last.",
    "TIME",
)
_UNIT = option("The length of a period: day, week, month, quarter or year.", "UNIT")
_FDR = option("The false discovery rate: the share of rows that may be false alarms.", "SHARE")


@command(PANEL)
def compare(
    name: NameOrSource,
    before: Annotated[tuple[str, str], _BEFORE],
    after: Annotated[tuple[str, str], _AFTER],
    baskets: BasketOptions,
    question: AnyQuery,
    output: Output,
    connection: Connection,
) -> None:
    """Measure rules or itemsets in two periods, and test whether each change is significant."""
    with query_or_view(name, baskets, question, output, connection) as (subject, writer):
        writer.result(subject.compare(before, after))


@command(PANEL)
def digest(
    name: NameOrSource,
    baskets: BasketOptions,
    question: AnyQuery,
    output: Output,
    connection: Connection,
    period: Annotated[str, _UNIT] = "week",
    against: Annotated[int, option("The number of earlier periods to compare with.", "N")] = 4,
    fdr: Annotated[float, _FDR] = 0.05,
) -> None:
    """List the rules or itemsets that changed significantly in the last complete period."""
    with query_or_view(name, baskets, question, output, connection) as (subject, writer):
        writer.result(subject.digest(period, against, fdr))


@command(PANEL)
def contrast(
    source: Source,
    group: Annotated[
        str,
        option("A SQL condition. The group is the baskets in which some row satisfies it.", "SQL"),
    ],
    baskets: BasketOptions,
    question: AnyQuery,
    output: Output,
    connection: Connection,
    against: Annotated[
        str | None,
        option(
            "A SQL condition that chooses the second group in the same way. By default, "
            "that is all the other baskets.",
            "SQL",
        ),
    ] = None,
) -> None:
    """Compare rules or itemsets between a group of baskets and the other baskets."""
    if not baskets.given():
        raise UsageError(
            "contrast reads a source, because a view does not store the columns of its lines. "
            "Describe the source with options such as --tid and --item."
        )
    with output.open(connection, source, baskets.item_info) as (db, writer):
        writer.result(question.of(baskets.of(db, source)).contrast(group, against))


@with_options(pick(FOR_TRENDS, "min_support", "where", "params", "by"))
class TrendOptions(QueryOptions):
    def of(self, baskets: "Baskets") -> "Query":
        return self.ask(baskets, FOR_TRENDS)


@command(PANEL)
def trends(
    name: NameOrSource,
    baskets: BasketOptions,
    question: TrendOptions,
    output: Output,
    connection: Connection,
    since: Annotated[str | None, _SINCE] = None,
    period: Annotated[str | None, _UNIT] = None,
    min_count: Annotated[
        int,
        option(
            "The minimum count for an itemset to be frequent in a period.",
            "N",
            rich_help_panel="Question",
        ),
    ] = 2,
    fdr: Annotated[float | None, _FDR] = None,
) -> None:
    """Classify itemsets as steady, emerging or faded, by when they were frequent."""
    with query_or_view(name, baskets, question, output, connection) as (subject, writer):
        writer.result(subject.trends(since, period, min_count, fdr))


@contextmanager
def query_or_view(
    name: str,
    baskets: BasketOptions,
    question: AnyQuery | TrendOptions,
    output: Output,
    connection: Connection,
) -> Iterator[tuple["Query | View", "Writer"]]:
    if baskets.given():
        with output.open(connection, name, baskets.item_info) as (db, writer):
            yield question.of(baskets.of(db, name)), writer
    elif question.given():
        raise UsageError("A view has its own question. For a source, give --item or --layout.")
    else:
        with output.open(connection) as (db, writer):
            yield db.view(name), writer
