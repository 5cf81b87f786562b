"""A result as one HTML file that needs nothing else."""

import os

from incdb.report import file, html, sections
from incdb.result import Result, Tabular
from incdb.view import View


def write(
    subject: Tabular,
    path: str | os.PathLike[str],
    *,
    trends: Result | None = None,
    comparison: Result | None = None,
) -> None:
    """Report on a query, a view or a result, and on what `trends()` and `compare()` gave."""
    target = file.target(path)
    parts = sections.of(subject, trends, comparison)
    title = subject.name if isinstance(subject, View) else "Market baskets"
    file.replace(target, html.page(title, parts))
