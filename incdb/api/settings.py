"""Checking the arguments of `materialize` and `alter` that say how a view is kept."""

import os
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from incdb import paths
from incdb.arguments import flag, invalid, positive_int, share
from incdb.engine.engine import Engine
from incdb.errors import UsageError, caused_by
from incdb.maintenance import planner
from incdb.sources.files import access
from incdb.sources.kinds.parquet import Parquet
from incdb.sources.lines import window as windows
from incdb.sources.lines.source import Source
from incdb.views import schedule as schedules
from incdb.views.destination import SPREADSHEETS

DEFAULT_SLACK = 0.2
DEFAULT_KEEP_CHANGES = 100

_LONGEST_NAME = 200


def check_name(name: object) -> None:
    if not (
        isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME
    ):
        raise UsageError(
            f"A view's name is printable text of 1 to {_LONGEST_NAME} characters, not {name!r}."
        )


def checked(engine: Engine, source: Source, given: Mapping[str, object]) -> dict[str, Any]:
    """The stored form of each of the `given` settings."""
    checks: dict[str, Callable[[Any], object]] = {
        "slack": _slack,
        "strategy": _strategy,
        "window": partial(_window, engine, source),
        "schedule": _schedule,
        "append_only": partial(flag, argument="append_only"),
        "keep_changes": partial(_keep_changes, engine),
        "publish": _publish,
    }
    stored = {}
    for name, value in given.items():
        with caused_by(name, value):
            stored[name] = checks[name](value)
    return stored


def _slack(value: object) -> str:
    exact = share(DEFAULT_SLACK if value is None else value, "slack", zero=True)
    if exact is None or exact == "1":
        raise UsageError("slack must be below 1: at 1, every itemset would be tracked.")
    return exact


def _strategy(value: str) -> str:
    planner.check_strategy(value, ("auto", "icap", "nfup"))
    return value


def _window(engine: Engine, source: Source, value: object) -> str | None:
    if value is None:
        return None
    source.require_dates("A window")
    return windows.interval(engine, value, "window")


def _schedule(value: object) -> str | None:
    if value is None:
        return None
    text = f"{value.total_seconds():f} seconds" if isinstance(value, timedelta) else value
    if not isinstance(text, str):
        raise invalid(value, "schedule", "a cron expression or an interval")
    schedules.parse(text)
    return text


def _keep_changes(engine: Engine, value: object) -> int | str:
    if isinstance(value, int):
        return positive_int(value, "keep_changes") or 1
    return windows.interval(engine, value, "keep_changes")


def _publish(value: object) -> str | None:
    """Conflicts with sources and other views are checked each time that the file is written."""
    if value is None:
        return None
    text = os.fspath(value) if isinstance(value, str | os.PathLike) else ""
    address = access.checked(text, "publish") if "://" in text else None
    if not text.lower().endswith((*Parquet.suffixes, *SPREADSHEETS)):
        raise UsageError(f"publish must name a .parquet, .csv or .xlsx file, not {value!r}.")
    if address:
        return address
    path = paths.real(text, "publish")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to publish in. Make it first.")
    return str(path)
