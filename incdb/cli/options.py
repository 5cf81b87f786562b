"""Arguments and options that several commands share, and the means to declare more."""

from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

import typer


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"
    XLSX = "xlsx"


def panel(title: str) -> Callable[..., Any]:
    """A maker of options that `--help` lists under one title."""

    def option(text: str, metavar: str, *names: str, **settings: Any) -> Any:
        return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=title, **settings)

    return option


def share(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter(f"give a number up to 1 (0.05 means 5%), not {text!r}.") from None


Name = Annotated[str, typer.Argument(metavar="NAME", help="The view's name.")]
Source = Annotated[
    str,
    typer.Argument(metavar="SOURCE", help="A table, a SELECT, or a file, folder or glob."),
]
NameOrSource = Annotated[
    str,
    typer.Argument(
        metavar="NAME|SOURCE",
        help="A view's name. With --item or --layout, it is a source instead.",
    ),
]
Since = Annotated[
    str | None, typer.Option(help="The date or time from which to start.", metavar="TIME")
]
Strategy = Annotated[
    str, typer.Option(help="The way to refresh: auto, icap, nfup or remine.", metavar="NAME")
]
