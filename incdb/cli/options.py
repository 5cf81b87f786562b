"""Arguments and options that several commands share, and the means to declare more."""

from collections.abc import Callable
from dataclasses import field
from enum import StrEnum
from functools import partial
from typing import Annotated, Any

import typer


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"
    XLSX = "xlsx"


def argument(text: str, metavar: str) -> Any:
    return typer.Argument(help=text, metavar=metavar)


def option(text: str, metavar: str | None, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, **settings)


def panel(title: str) -> Callable[..., Any]:
    """Returns a function that declares a field of a `Group`, which `--help` lists under a title.

    An option whose `metavar` is "" is a flag, and defaults to False. Any other defaults to None.
    """

    def declare(text: str, metavar: str | None = "", *names: str, **settings: Any) -> Any:
        info = partial(option, text, metavar, rich_help_panel=title, **settings)
        default = False if metavar == "" else None
        return field(default=default, metadata={"option": info, "names": names})

    return declare


def share(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter(f"give a number up to 1 (0.05 means 5%), not {text!r}.") from None


Name = Annotated[str, argument("The view's name.", "NAME")]
Source = Annotated[str, argument("A table, a SELECT, or a file, folder or glob.", "SOURCE")]
NameOrSource = Annotated[
    str,
    argument(
        "A view's name. Or a table, SELECT or file, if you also give --item or --layout.",
        "NAME|SOURCE",
    ),
]
Strategy = Annotated[
    str,
    option(
        "The way to refresh: icap or nfup (update the stored counts), remine (read the whole "
        "source and mine again) or auto. All give the same answer.",
        "NAME",
    ),
]
