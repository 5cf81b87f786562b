"""The options that describe baskets, questions and views. A new one is a new field."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any

import typer

from incdb.cli.app import Group
from incdb.errors import UsageError

if TYPE_CHECKING:
    from incdb import Baskets, Database


def _panel(title: str) -> Callable[..., Any]:
    def option(text: str, metavar: str, *names: str, **settings: Any) -> Any:
        return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=title, **settings)

    return option


def _share(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter(f"give a number up to 1 (0.05 means 5%), not {text!r}.") from None


def _count_or_length(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


_baskets, question, _view = _panel("Baskets"), _panel("Question"), _panel("View")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The view's name.")]
Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE", help="A table, a SELECT, or a Parquet or CSV file, folder or glob."
    ),
]
Support = Annotated[
    float | None, question("The least share of baskets, such as 0.01.", "SHARE", parser=_share)
]
Confidence = Annotated[
    float | None, question("A rule's least confidence, such as 0.6.", "SHARE", parser=_share)
]
Since = Annotated[str | None, typer.Option(help="A date or a time.", metavar="TIME")]
Strategy = Annotated[str, typer.Option(help="auto, icap, nfup or remine.", metavar="NAME")]


@dataclass(frozen=True, kw_only=True)
class BasketOptions(Group):
    tid: Annotated[list[str] | None, _baskets("The basket's id; may be repeated.", "COLUMN")] = None
    item: Annotated[str | None, _baskets("The item, or a list of items.", "COLUMN")] = None
    time: Annotated[str | None, _baskets("The line's date or timestamp.", "COLUMN")] = None
    item_info: Annotated[str | None, _baskets("A row of attributes per item.", "SOURCE")] = None
    item_key: Annotated[str | None, _baskets("The item in --item-info.", "COLUMN")] = None
    row_filter: Annotated[str | None, _baskets("Keep only the rows that pass.", "SQL")] = None
    max_size: Annotated[int | None, _baskets("Leave out baskets with more items.", "N")] = None

    def of(self, db: "Database", source: str) -> "Baskets":
        return db.baskets(source, **self.given())


@dataclass(frozen=True, kw_only=True)
class Threshold(Group):
    min_support: Support = None
    min_count: Annotated[int | None, question("The least number of baskets.", "N")] = None


@dataclass(frozen=True, kw_only=True)
class RuleOptions(Group):
    min_confidence: Confidence = None

    def arguments(self) -> dict[str, Any]:
        """A missing confidence is passed on too, for the library to refuse."""
        return {"min_confidence": None, **self.given()}


@dataclass(frozen=True, kw_only=True)
class Constraint(Group):
    where: Annotated[str | None, question("Such as 'sum(S.price) <= 50'.", "CONDITION")] = None
    params: Annotated[
        list[str] | None,
        question("The value of $NAME, as JSON or text; may be repeated.", "NAME=VALUE", "--param"),
    ] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        if self.params:
            given["params"] = dict(map(_parameter, self.params))
        return given


@dataclass(frozen=True, kw_only=True)
class ViewSettings(Group):
    """What both `create` and `alter` set."""

    slack: Annotated[
        float | None, _view("Track this far below the threshold.", "SHARE", parser=_share)
    ] = None
    window: Annotated[str | None, _view("Such as '90 days', or none.", "LENGTH")] = None
    schedule: Annotated[str | None, _view("A cron expression or interval, or none.", "WHEN")] = None
    keep_changes: Annotated[
        str | None,
        _view("How many refreshes' changes, or for how long.", "N|LENGTH", parser=_count_or_length),
    ] = None

    def given(self) -> dict[str, Any]:
        return {name: None if value == "none" else value for name, value in super().given().items()}


@dataclass(frozen=True, kw_only=True)
class NewView(ViewSettings):
    strategy: Annotated[str | None, _view("auto, icap or nfup.", "NAME")] = None
    append_only: Annotated[bool, _view("Old rows never change.", "", "--append-only")] = False
    replace: Annotated[bool, _view("Replace a view of this name.", "", "--replace")] = False


def _parameter(assignment: str) -> tuple[str, object]:
    name, equals, text = assignment.partition("=")
    if not (name and equals):
        raise UsageError(f"--param takes NAME=VALUE, such as limit=50; not {assignment!r}.")
    try:
        return name, json.loads(text, parse_float=Decimal, parse_constant=str)
    except (ValueError, RecursionError):
        if text.startswith("["):
            raise UsageError(f'Write the list in --param {name} as JSON: ["a", "b"].') from None
        return name, text
