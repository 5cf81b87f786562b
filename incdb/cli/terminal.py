"""Messages, notes and progress. What they quote is shown as text, never as markup."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.text import Text

from incdb.cli.spelling import USER_TEXTS, as_options

_stderr = Console(stderr=True)
_log = logging.getLogger("incdb")


def printable(text: str) -> str:
    """Escape control characters, which a terminal would otherwise interpret."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str) -> None:
    typer.echo(printable(text))


def note(*notes: str, view: str | None = None) -> None:
    for text in notes:
        if view:
            USER_TEXTS.add(view)
            _log.warning("%s: %s", view, text)
        else:
            _log.warning("%s", text)


def error(text: str, view: str | None = None) -> None:
    """`view` is the name of a view that the text mentions."""
    if view:
        USER_TEXTS.add(view)
    _print("Error", "bold red", text)


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        """A note on a source is logged as it is read, and again after the name of its view."""
        text = record.getMessage()
        if text not in self._shown and text.partition(": ")[2] not in self._shown:
            self._shown.add(text)
            _print("Note", "yellow", text)


@contextmanager
def notes_shown() -> Iterator[None]:
    """Show each note once, whether the library logs it, a result holds it, or both."""
    handler = _Notes()
    _log.addHandler(handler)
    try:
        yield
    finally:
        _log.removeHandler(handler)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a callback that shows the current stage beside a progress bar, on a terminal."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=_stderr, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=None)

    def show(stage: str) -> None:
        if _stderr.is_interactive:
            bar.update(task, description=printable(stage))
            bar.start()

    try:
        yield show
    finally:
        bar.live.stop()


def _print(label: str, style: str, text: str) -> None:
    _stderr.print(Text.assemble((f"{label}: ", style), printable(as_options(text))), soft_wrap=True)
