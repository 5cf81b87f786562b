"""Answers as one HTML file that needs nothing else."""

from collections.abc import Mapping

from incdb import paths
from incdb.errors import UsageError
from incdb.paths import PathLike
from incdb.report import html, sections
from incdb.report.sections import Answer, History

__all__ = ["Answer", "History", "write"]


def write(
    path: PathLike,
    title: str | None,
    subject: Answer,
    history: History | None,
    extras: Mapping[str, Answer],
) -> None:
    """Write a page on `subject`, on its view's `history`, and on `extras`, keyed by their kind."""
    target = paths.target(path, "report")
    if target.suffix.lower() not in (".html", ".htm"):  # so that a slip cannot replace any data
        raise UsageError(f"Cannot write {target}: a report's name must end in .html.")
    if not isinstance(title, str | None):
        raise UsageError(f"title must be text, not {title!r:.80}.")
    title = title or (history.name if history else "Market baskets")
    page = html.page(title, sections.of(subject, history, extras))
    with paths.drafted(target) as draft:
        draft.write_text(page, "utf-8")
