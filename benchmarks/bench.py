"""The settings of one run, and its measurements. Each is taken once, however many rows use it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks import product
from benchmarks.data import Data
from benchmarks.job import Job, Measure, Series
from benchmarks.peers import PEERS
from benchmarks.process import Clock, Contender, isolate

MIN_BASKETS = 20_000  # with fewer, the minimum counts get so low that the answers explode


@dataclass
class Bench:
    data: Data
    answers: Path
    scale: float
    repeat: int
    timeout: float
    memory: float
    peers: list[str]
    baseline: Path | None
    timer: Callable[[], float]
    new_views: list[Series] = field(default_factory=list)
    """The series measured since the caller last cleared this list."""
    _tries: dict[tuple[Contender, object], list[Measure]] = field(default_factory=dict)

    def baskets(self, count: int) -> int:
        """A number of baskets at this run's scale."""
        return max(round(count * self.scale), min(count, MIN_BASKETS))

    def steps(self, count: int) -> int:
        """A number of refreshes at this run's scale."""
        return max(round(count * min(self.scale, 1)), 2)

    def support(self, share: float) -> float:
        """A support at this run's scale. It rises as the data shrinks, to bound the answer."""
        return float(f"{share / math.sqrt(min(self.scale, 1)):.3g}")

    def query(self, job: Job) -> Measure:
        return self.median("incdb", product.query, job)

    def reference(self, job: Job) -> Measure:
        """A query that is run once, for its answer."""
        return self.median("incdb", product.query, job, repeat=1)

    def view(self, series: Series) -> Measure:
        """The mean refresh of a series, which is run once. Its only part is the first build."""
        if (product.follow, series) not in self._tries:
            self.new_views.append(series)
        name = "refresh" if series.strategy == "auto" else series.strategy
        return self.median(name, product.follow, series, repeat=1)

    def first_build(self, series: Series) -> Measure:
        view = self.view(series)
        return view if view.failure else view.parts[0]

    def fastest_peer(self, job: Job, among: Iterable[str] = PEERS) -> Measure:
        """Try the peers one at a time, stopping each once it is slower than the best so far."""
        limit, tries = self.timeout, []
        for name in among:
            if any(wanted.lower() in name.lower() for wanted in self.peers):
                tries.append(self.median(name, PEERS[name], job, repeat=1, limit=limit))
                limit = min(limit, _seconds(tries[-1]))
        if not tries:
            return Measure("peers", failure="none that can do this work was chosen")
        best = min(tries, key=_seconds).name
        return self.median(best, PEERS[best], job)

    def median(
        self, name: str, contender: Contender, task: object, repeat: int = 0, limit: float = 0
    ) -> Measure:
        """The try with the median time and the highest peak memory, or the first failure."""
        tries = self._tries.setdefault((contender, task), [])
        while len(tries) < (repeat or self.repeat) and not (tries and tries[-1].failure):
            clock = Clock(limit or self.timeout, self.answers, self.timer)
            tries.append(isolate(contender, task, clock, self.memory))
        if tries[-1].failure:
            return replace(tries[-1], name=name)
        median = sorted(tries, key=_seconds)[len(tries) // 2]
        return replace(median, name=name, peak=max(each.peak for each in tries))


def _seconds(measure: Measure) -> float:
    return math.inf if measure.failure else measure.seconds
