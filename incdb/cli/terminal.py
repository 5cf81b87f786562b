"""Messages, notes and progress. What they quote is shown as text, never as markup."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.text import Text

_stderr = Console(stderr=True)


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str) -> None:
    typer.echo(printable(text))


def note(*notes: str) -> None:
    for text in notes:
        _tell("Note", "yellow", text)


def error(text: str) -> None:
    _tell("Error", "bold red", text)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Give a callback that shows a stage of long work beside a bar, if someone is watching."""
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


def _tell(label: str, style: str, text: str) -> None:
    _stderr.print(Text.assemble((f"{label}: ", style), printable(text)), soft_wrap=True)
