"""The options that say how a view is kept. A new one is a new field."""

from dataclasses import dataclass
from typing import Annotated, Any

from incdb.cli.app import Group
from incdb.cli.options import panel, share

_view = panel("View")


def _count_or_length(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


@dataclass(frozen=True, kw_only=True)
class ViewSettings(Group):
    """What both `create` and `alter` set."""

    slack: Annotated[
        float | None,
        _view(
            "Also count itemsets that are this share below the threshold.", "SHARE", parser=share
        ),
    ] = None
    window: Annotated[
        str | None, _view("Use only the most recent lines, such as '90 days', or none.", "LENGTH")
    ] = None
    schedule: Annotated[
        str | None, _view("When to refresh: a cron expression, an interval, or none.", "WHEN")
    ] = None
    keep_changes: Annotated[
        str | None,
        _view(
            "How long to keep changes: a number of refreshes, or a length of time.",
            "N|LENGTH",
            parser=_count_or_length,
        ),
    ] = None
    publish: Annotated[
        str | None,
        _view("Also write the answer to this .parquet, .csv or .xlsx file, or none.", "FILE"),
    ] = None

    def given(self) -> dict[str, Any]:
        return {name: None if value == "none" else value for name, value in super().given().items()}


@dataclass(frozen=True, kw_only=True)
class NewView(ViewSettings):
    strategy: Annotated[
        str | None, _view("The preferred way to refresh: auto, icap or nfup.", "NAME")
    ] = None
    append_only: Annotated[
        bool, _view("Promise that old rows never change.", "", "--append-only")
    ] = False
    replace: Annotated[bool, _view("Replace any view of this name.", "", "--replace")] = False
