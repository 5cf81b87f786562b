"""The log of refreshes. This module owns the table `runs`."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from incdb.engine.sql import SqlFile, Statement
from incdb.sources.lines.window import Instant
from incdb.storage.state import State
from incdb.views.catalog import ViewRecord, view_records
from incdb.wording import counted

_sql = SqlFile("views/runs")

KEPT = 1_000
"""How many runs of each view the log keeps."""

lines = logging.getLogger("incdb.runs")
"""Gets one line of JSON for each run, at the level INFO."""


@dataclass(frozen=True)
class Run:
    """One refresh of a view, as `View.refresh` returns it and `View.runs` lists it.

    Attributes:
        started: When the run began.
        strategy: How it updated the answer, such as "none", "icap", "nfup" or "remine". It is None
            if the run failed.
        baskets_added: The number of baskets added. A changed basket is both removed and added.
        baskets_removed: The number of baskets removed.
        history_passes: How many times the old baskets were read for counting. The recent baskets
            that `nfup` mines are not included.
        seconds: How long the run took.
        reason: Why that strategy was chosen.
        error: The error message, if the run failed.
        rows_added: The number of rows that entered the answer. A row whose counts merely changed
            is not one of them.
        rows_removed: The number of rows that left the answer.

    Example:
        >>> run = view.refresh()
        >>> run.strategy, run.reason
        ('none', 'no basket changed')
    """

    started: datetime
    strategy: str | None
    baskets_added: int = 0
    baskets_removed: int = 0
    history_passes: int = 0
    seconds: float = 0
    reason: str | None = None
    error: str | None = None
    rows_added: int = 0
    rows_removed: int = 0

    def __str__(self) -> str:
        if self.error is not None:
            return f"failed: {self.error}"
        passes = "history pass" if self.history_passes == 1 else "history passes"
        text = (
            f"{self.strategy}: {counted(self.baskets_added, 'basket')} added, "
            f"{self.baskets_removed:,} removed, {self.history_passes} {passes}, "
            f"{self.seconds:.2f} s ({self.reason})"
        )
        if self.rows_added is None:  # an older release made the run, and did not count its rows
            return text
        return f"{text}; {counted(self.rows_added, 'row')} added, {self.rows_removed:,} removed"


def log(state: State, view: ViewRecord, run: Run) -> Run:
    """Store a run as the view's `last_run`, and save the view. Returns it with its row counts."""
    changes = state.table("changes", view.id)
    if view.last_run == 1:  # the first answer is not in the log of changes
        changes = _sql("first_changes", answer=state.answer(view.name))
    insert = _sql("insert", runs=state.table("runs"), changes=changes)
    values = {"view": view.id, "number": view.last_run, **asdict(run)}
    added, removed = state.engine.row(insert, values)
    if view.last_run > KEPT:
        delete(state, view, view.last_run - KEPT)
    view_records(state).save(view)
    return replace(run, rows_added=added, rows_removed=removed)


def delete(state: State, view: ViewRecord, last: int) -> None:
    """Delete a view's runs up to the one with the number `last`."""
    state.engine.delete(state.table("runs"), f"view = {view.id} AND number <= {last}")


def transfer(state: State, old: ViewRecord, new: ViewRecord) -> None:
    """Give the runs of a view to the view that replaces it."""
    state.engine.run(_sql("transfer", runs=state.table("runs"), old=old.id, new=new.id))


def announce(name: str, run: Run) -> None:
    """Write a run to the JSON log."""
    line = {"started": None, "view": name, **asdict(run)}
    line |= {"started": run.started.isoformat(), "seconds": round(run.seconds, 3)}
    lines.info("%s", json.dumps(line))


def of(state: State, view: ViewRecord) -> Statement:
    """A view's runs, the oldest first."""
    return _sql("of_view", runs=state.table("runs"), view=view.id)


def last(state: State, view: ViewRecord) -> tuple[Instant, str | None, float]:
    """The start time, strategy and duration in seconds of a view's last run."""
    select = _sql("timing", runs=state.table("runs"), view=view.id, number=view.last_run)
    return state.engine.row(select)
