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
        "Also count the itemsets that are up to this share below the threshold, so that fewer "
        "refreshes must read old baskets. It never changes the answer. A new view has 0.2.",
        "SHARE",
        parser=share,
    )
    window: str | None = _view(
        "Use only the rows within this time of the newest one, such as '90 days'. 'none' uses "
        "all rows.",
        "LENGTH",
    )
    schedule: str | None = _view(
        "When the view is due for `incdb run` or `incdb refresh --due`: a cron expression, an "
        "interval such as '1 hour', or 'none'.",
        "WHEN",
    )
    keep_changes: str | None = _view(
        "How long to keep the log that `incdb changes` prints: a number of refreshes, or a time "
        "such as '30 days'. A new view keeps 100 refreshes.",
        "N|LENGTH",
        parser=_count_or_length,
    )
    publish: str | None = _view(
        "A .parquet, .csv or .xlsx file to which each refresh writes the answer, or 'none'.", "FILE"
    )

    def given(self) -> dict[str, Any]:
        return {name: None if value == "none" else value for name, value in super().given().items()}


@dataclass(frozen=True, kw_only=True)
class NewView(ViewSettings):
    strategy: str | None = _view(
        "The preferred way to refresh: icap (store the counts of rarer itemsets too), nfup "
        "(search the recent baskets instead) or auto, the default. All give the same answer.",
        "NAME",
    )
    append_only: bool = _view(
        "Promise that old rows never change, so that a refresh need not check them."
    )
    replace: bool = _view("Replace any view of this name, and discard its logs.")
