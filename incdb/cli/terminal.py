"""Messages, notes and progress. What they quote is shown as text, never as markup."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

import typer
from rich.console import Console
from rich.text import Text

from incdb.cli.spelling import as_options
from incdb.messages import Message

_stderr = Console(stderr=True)
_log = logging.getLogger("incdb")


def printable(text: str) -> str:
    """Escape control characters, which a terminal would otherwise interpret."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str) -> None:
    typer.echo(printable(text))


def note(*notes: str, view: str | None = None) -> None:
    for text in notes:
        _log.warning(*(("%s: %s", view, text) if view else ("%s", text)))


def error(text: str) -> None:
    _print("Error", "bold red", text)


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._shown: set[tuple[str, ...]] = set()

    def emit(self, record: logging.LogRecord) -> None:
        """A record's arguments are a note, after the name of its view if it has one.

        A note on a source is logged alone as the source is read, and again with each view.
        """
        arguments = cast(tuple[str, ...], record.args)
        if self._shown.isdisjoint([arguments, arguments[-1:]]):
            self._shown.add(arguments)
            _print("Note", "yellow", Message.joined(": ", arguments))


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
