"""Tables of benchmarks, and their rows in Markdown."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from benchmarks.answers import agree
from benchmarks.bench import Bench
from benchmarks.job import Measure

COLUMNS = ("work", "measured", "against", "time", "memory", "target", "answers")
HEADER = f"| {' | '.join(COLUMNS)} |\n|{' --- |' * len(COLUMNS)}"


@dataclass(frozen=True)
class Row:
    """One line of a table. `met` is None without a target, and `agree` without two answers."""

    measured: object
    against: object = ""
    time: str = ""
    memory: str = ""
    target: str = ""
    met: bool | None = None
    agree: bool | None = None
    detail: str = ""
    """Follows the name of the case, to tell its rows apart."""

    def markdown(self, case: str) -> str:
        work = f"{case}: {self.detail}" if self.detail else case
        target = self.target + {True: ", met", False: ", **missed**", None: ""}[self.met]
        answers = {True: "agree", False: "**differ**", None: ""}[self.agree]
        cells = (work, self.measured, self.against, self.time, self.memory, target, answers)
        return f"| {' | '.join(' '.join(str(cell).replace('|', '/').split()) for cell in cells)} |"


Case = Callable[[Bench], Row | Iterable[Row]]


@dataclass(frozen=True)
class Table:
    """A table of results. Each case is selected by its name, and gives one row or several."""

    name: str
    title: str
    description: str
    cases: Mapping[str, Case]
    preloads: tuple[str, ...] = ()
    """Modules to import only once, if no other table is run and there is no baseline."""


def ratio(
    ours: Measure,
    theirs: Measure,
    at_most: float | None = None,
    *,
    detail: str = "",
    same_answer: bool = True,
) -> Row:
    """A row with our time as a multiple of theirs."""
    multiple = ours.seconds / theirs.seconds
    target, met = (f"≤ {at_most:.3g}×", multiple <= at_most) if at_most else ("", None)
    agreed = agree(ours, theirs) if same_answer else None
    memory = times(ours.peak / theirs.peak)
    return Row(ours, theirs, times(multiple), memory, target, met, agreed, detail)


def speedup(
    ours: Measure,
    theirs: Measure,
    at_least: float | None = None,
    *,
    detail: str = "",
    same_answer: bool = True,
) -> Row:
    """A row that says how many times as fast we are."""
    multiple = theirs.seconds / ours.seconds
    target, met = (f"≥ {at_least:g}× as fast", multiple >= at_least) if at_least else ("", None)
    agreed = agree(ours, theirs) if same_answer else None
    memory = times(ours.peak / theirs.peak)
    return Row(ours, theirs, times(multiple, " as fast"), memory, target, met, agreed, detail)


def times(multiple: float, suffix: str = "") -> str:
    return "" if math.isnan(multiple) else f"{multiple:,.2f}×{suffix}"


def history_passes(view: Measure) -> str:
    passes = sum(refresh.history_passes > 0 for refresh in view.refreshes)
    return f"{passes} of {len(view.refreshes)} refreshes read the history"
