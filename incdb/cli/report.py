"""The command that writes a view's HTML report."""

from pathlib import Path
from typing import Annotated

from incdb.cli.app import command
from incdb.cli.connection import Connection
from incdb.cli.options import Name, option
from incdb.cli.questions import QueryOptions, with_options
from incdb.cli.views import PANEL
from incdb.errors import UsageError
from incdb.queries import registry
from incdb.queries.options import Option, unchecked


@with_options(
    {
        query: Option(unchecked("NAME"), f"Also show this {query} view.", panel="More sections")
        for query in registry.SPECS
    }
)
class OtherViews(QueryOptions):
    pass


@command(PANEL)
def report(
    name: Name,
    output: Annotated[Path, option("The .html file to write.", "FILE", "--output", "-o")],
    connection: Connection,
    others: OtherViews,
    title: Annotated[str | None, option("The page's title.", "TEXT", show_default="NAME")] = None,
    since: Annotated[
        str | None, option("Add the trends of an itemsets view, from this time on.", "TIME")
    ] = None,
    period: Annotated[
        str | None,
        option("Add the trends of an itemsets view, by day, week, month, quarter or year.", "UNIT"),
    ] = None,
    before: Annotated[
        tuple[str, str] | None, option("Compare this period with --after.", "START END")
    ] = None,
    after: Annotated[
        tuple[str, str] | None, option("The later period of the comparison.", "START END")
    ] = None,
    digest: Annotated[
        str | None,
        option("Add what changed in the last whole day, week, month, quarter or year.", "UNIT"),
    ] = None,
) -> None:
    """Write a report on a view: one HTML file with charts, which works offline."""
    if (before is None) != (after is None):
        raise UsageError("A comparison needs both --before START END and --after START END.")
    with connection.open(read_only=True) as db:
        view = db.view(name)
        trends = view.trends(since, period) if since or period else None
        comparison = view.compare(before, after) if before and after else None
        view.report(
            output,
            title=title,
            trends=trends,
            comparison=comparison,
            digest=view.digest(digest) if digest else None,
            **{kind: db.view(other) for kind, other in others.given().items()},
        )
