"""The log of a view's refreshes."""

import json
import logging
from dataclasses import asdict, dataclass
from datetime import datetime

from incdb.engine.sql import Statement, sql
from incdb.storage.state import State
from incdb.views.record import ViewRecord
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
    table = state.table("runs")
    row = {"view": view.id, "number": view.last_run, **asdict(run)}
    state.engine.insert(table, sql("maintenance/run_row"), row)
    if view.last_run > KEPT:
        state.engine.delete(table, f"view = {view.id} AND number <= {view.last_run - KEPT}")
    state.save("views", view)


def announce(name: str, run: Run) -> None:
    line = {"started": None, "view": name, **asdict(run)}
    line |= {"started": run.started.isoformat(), "seconds": round(run.seconds, 3)}
    lines.info("%s", json.dumps(line))


def of(state: State, view: ViewRecord) -> Statement:
    return sql("maintenance/runs", runs=state.table("runs"), view=view.id)
