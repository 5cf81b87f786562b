"""The log of refreshes. This module owns the table `runs`."""

import json
import logging
from dataclasses import asdict, dataclass
from datetime import datetime

from incdb.engine.sql import Statement, join, rows_of
from incdb.sources.lines.window import Instant
from incdb.storage.state import State
from incdb.views.catalog import ViewRecord, view_records
from incdb.wording import counted

KEPT = 1_000

lines = logging.getLogger("incdb.runs")
"""Gets one line of JSON for each run, at the level INFO."""


@dataclass(frozen=True)
class Run:
    started: datetime
    strategy: str | None
    """`none`, `icap`, `nfup` or `remine`. A failed run has none."""
    baskets_added: int = 0
    baskets_removed: int = 0
    history_passes: int = 0
    """How often older baskets were read for counting, NFUP's open partition aside."""
    seconds: float = 0
    reason: str | None = None
    error: str | None = None

    def __str__(self) -> str:
        if self.error is not None:
            return f"failed: {self.error}"
        passes = (
            "1 history pass"
            if self.history_passes == 1
            else f"{self.history_passes} history passes"
        )
        return (
            f"{self.strategy}: {counted(self.baskets_added, 'basket')} added, "
            f"{self.baskets_removed:,} removed, {passes}, {self.seconds:.2f} s ({self.reason})"
        )


def log(state: State, view: ViewRecord, run: Run) -> None:
    """Add a run as the view's `last_run`, and save the view."""
    row = {"view": view.id, "number": view.last_run, **asdict(run)}
    values = join(f"${column} AS {column}" for column in row)
    state.engine.insert(state.table("runs"), Statement(f"SELECT {values}"), row)
    if view.last_run > KEPT:
        forget(state, view, view.last_run - KEPT)
    view_records(state).save(view)


def forget(state: State, view: ViewRecord, last: int) -> None:
    """Delete a view's runs up to the one with this number."""
    state.engine.delete(state.table("runs"), f"view = {view.id} AND number <= {last}")


def hand_over(state: State, old: ViewRecord, new: ViewRecord) -> None:
    state.engine.run(f"UPDATE {state.table('runs')} SET view = {new.id} WHERE view = {old.id}")


def announce(name: str, run: Run) -> None:
    line = {"started": None, "view": name, **asdict(run)}
    line |= {"started": run.started.isoformat(), "seconds": round(run.seconds, 3)}
    lines.info("%s", json.dumps(line))


def of(state: State, view: ViewRecord) -> Statement:
    """A view's runs, the oldest first."""
    own = rows_of(state.table("runs"), f"view = {view.id}", "* EXCLUDE (view, number)")
    return Statement(f"{own} ORDER BY number")


def last(state: State, view: ViewRecord) -> tuple[Instant, str | None, float]:
    """When a view's last run started, its strategy, and its seconds."""
    is_last = f"view = {view.id} AND number = {view.last_run}"
    return state.engine.row(
        rows_of(state.table("runs"), is_last, "epoch_us(started), strategy, seconds")
    )
