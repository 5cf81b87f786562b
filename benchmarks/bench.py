"""One run's settings, and its measurements: each is taken once and then reused."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from benchmarks import product
from benchmarks.data import Data
from benchmarks.job import Job, Measure, Series
from benchmarks.peers import PEERS
from benchmarks.process import Contender, isolate

HOPELESS = 3  # a peer this many times slower than the best is stopped, or not repeated
PATIENCE = 2.0  # seconds for which any peer may run
FEWEST_BASKETS = 20_000  # scaled further down, thresholds sink so low that the answers explode


@dataclass
class Bench:
    data: Data
    scale: float
    repeats: int
    timeout: float
    memory: float
    _tries: dict[tuple[str, object], list[Measure]] = field(default_factory=dict)

    def baskets(self, count: int) -> int:
        """A number of baskets at this run's scale."""
        return max(round(count * self.scale), min(count, FEWEST_BASKETS))

    def steps(self, count: int) -> int:
        """A number of refreshes at this run's scale."""
        return max(round(count * min(self.scale, 1)), 2)

    def query(self, job: Job) -> Measure:
        return self._median("incdb", product.query, job, self.repeats, self.timeout)

    def reference(self, job: Job) -> Measure:
        """A fresh query that is run only for its answer."""
        return self._median("incdb", product.query, job, 1, self.timeout)

    def materialize(self, job: Job) -> Measure:
        return self._median("materialize", product.materialize, job, self.repeats, self.timeout)

    def follow(self, series: Series) -> Measure:
        """A series is run once: its refreshes are the repeats."""
        return self._median(series.strategy, product.follow, series, 1, self.timeout)

    def median(self, name: str, contender: Contender, task: object, repeats: int = 0) -> Measure:
        """Any other contender, as often as the run says or `repeats` times."""
        return self._median(name, contender, task, repeats or self.repeats, self.timeout)

    def peers(self, job: Job, names: Iterable[str] = PEERS, rival: float = 0) -> list[Measure]:
        """Each named peer's best algorithm, fastest first.

        None is stopped before `rival` seconds, so that it is known which of the two is ahead.
        """
        limit, firsts = self.timeout, {}
        for peer in names:
            tries = []
            for name, contender in PEERS[peer].items():
                tries.append(self._median(name, contender, job, 1, limit))
                if not tries[-1].failure:
                    limit = min(limit, max(HOPELESS * tries[-1].seconds, PATIENCE, 1.1 * rival))
            firsts[peer] = min(tries, key=_rank)
        bar = HOPELESS * min(firsts.values(), key=_rank).seconds
        medians = (
            self._median(first.name, PEERS[peer][first.name], job, self.repeats, self.timeout)
            if first.seconds <= bar
            else first
            for peer, first in firsts.items()
        )
        return sorted(medians, key=_rank)

    def pyfim(self, job: Job) -> Measure:
        return self.peers(job, ["PyFIM"])[0]

    def _median(
        self, name: str, contender: Contender, task: object, repeats: int, limit: float
    ) -> Measure:
        """The median try with the highest peak of them all, or the first failure."""
        tries = self._tries.setdefault((name, task), [])
        while len(tries) < repeats and not (tries and tries[-1].failure):
            tries.append(isolate(name, contender, task, limit, self.memory))
        if tries[-1].failure:
            return tries[-1]
        median = sorted(tries, key=_rank)[len(tries) // 2]
        return replace(median, peak=max(each.peak for each in tries))


def _rank(measure: Measure) -> float:
    return float("inf") if measure.failure else measure.seconds
