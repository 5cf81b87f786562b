"""A result as one HTML file that needs nothing else."""

from incdb import paths
from incdb.api.result import Result, Tabular
from incdb.api.view import View
from incdb.errors import UsageError
from incdb.paths import PathLike
from incdb.report import html, sections


def write(
    subject: Tabular,
    path: PathLike,
    *,
    trends: Result | None = None,
    comparison: Result | None = None,
) -> None:
    """Report on a query, a view or a result, and on what `trends()` and `compare()` gave."""
    target = paths.target(path, "report")
    if target.suffix.lower() not in (".html", ".htm"):  # so that a slip cannot replace any data
        raise UsageError(f"Cannot write {target}: a report's name must end in .html.")
    parts = sections.of(subject, trends, comparison)
    title = subject.name if isinstance(subject, View) else "Market baskets"
    with paths.drafted(target) as draft:
        draft.write_text(html.page(title, parts), "utf-8")
