"""The options that say how a view is kept. A new one is a new field."""

from dataclasses import dataclass
from typing import Any

from incdb.cli.app import Group
from incdb.cli.options import panel, share

_view = panel("View")


def _count_or_length(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


@dataclass(frozen=True, kw_only=True)
class ViewSettings(Group):
    """What both `create` and `alter` set."""

    slack: float | None = _view(
        "Also count itemsets that are this share below the threshold.", "SHARE", parser=share
    )
    window: str | None = _view(
        "Use only the most recent lines, such as '90 days', or none.", "LENGTH"
    )
    schedule: str | None = _view(
        "When to refresh: a cron expression, an interval, or none.", "WHEN"
    )
    keep_changes: str | None = _view(
        "How long to keep changes: a number of refreshes, or a length of time.",
        "N|LENGTH",
        parser=_count_or_length,
    )
    publish: str | None = _view(
        "Also write the answer to this .parquet, .csv or .xlsx file, or none.", "FILE"
    )

    def given(self) -> dict[str, Any]:
        return {name: None if value == "none" else value for name, value in super().given().items()}


@dataclass(frozen=True, kw_only=True)
class NewView(ViewSettings):
    strategy: str | None = _view("The preferred way to refresh: auto, icap or nfup.", "NAME")
    append_only: bool = _view("Promise that old rows never change.")
    replace: bool = _view("Replace any view of this name.")
