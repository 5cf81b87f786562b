"""Answers as one HTML document that needs nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path

from incdb import paths
from incdb.arguments import invalid
from incdb.errors import UsageError
from incdb.paths import PathLike
from incdb.report import html, sections
from incdb.report.sections import Reportable, ViewHistory

__all__ = ["Report", "Reportable", "ViewHistory", "build", "target"]


@dataclass(frozen=True, repr=False)
class Report:
    """A finished report. A notebook shows it inline, and `html` is the whole document."""

    title: str
    html: str

    def write(self, path: Path) -> None:
        with paths.drafted(path) as draft:
            draft.write_text(self.html, "utf-8")

    def _repr_html_(self) -> str:
        """A sandboxed frame keeps the report's styles and scripts apart from the notebook's."""
        # Without this base, the report's links would lead to the notebook's own address.
        document = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe title="{escape(self.title)}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{escape(document)}"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<incdb report {self.title!r}: show it in a notebook, or give report() a path>"


def target(path: PathLike) -> Path:
    """The file to write. It must end in .html, so that a slip cannot replace any data."""
    found = paths.target(path, "report")
    if found.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"Cannot write {found}: a report's name must end in .html.")
    return found


def build(
    title: str | None,
    subject: Reportable,
    history: ViewHistory | None,
    extras: Mapping[str, Reportable],
) -> Report:
    """A report on `subject`, on its view's `history`, and on `extras`, keyed by their kind."""
    if not isinstance(title, str | None):
        raise invalid(title, "title", "text")
    title = title or (history.name if history else "Market baskets")
    return Report(title, html.page(title, sections.of(subject, history, extras)))
