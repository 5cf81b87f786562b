"""The planner's choice against each forced strategy, over a grid of changes and borders."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.data import T10I4, growing
from benchmarks.job import Job, Measure, Series
from benchmarks.quest import Quest
from benchmarks.report import Row, agree, listed, within
from benchmarks.suites.daily import grocer_days, retail_days

FORCED = ("icap", "nfup", "remine")
DRIFT = 0.5  # the share of an increment's patterns that are new
# Each border: its baskets, and the least count of an answer among 100K of them.
BORDERS = ((T10I4, 200), (Quest(items=50_000, patterns=20_000), 50))
# Each change: its kind, and its size as a share of the first history.
CHANGES = (
    ("append", 0.001),
    ("append", 0.01),
    ("append", 0.1),
    ("append", 1.0),
    ("drift", 0.01),
    ("drift", 0.1),
    ("delete", 0.01),
    ("delete", 0.1),
)


def planner(bench: Bench) -> Iterator[Row]:
    """Five refreshes of 100K Quest baskets, and 20 days, against the best forced strategy."""
    wins = Counter(dict.fromkeys(FORCED, 0))
    for work, series in _grid(bench):
        auto = bench.follow(series)
        forced = [bench.follow(replace(series, strategy=strategy)) for strategy in FORCED]
        finished = [view for view in forced if not view.failure]
        best = min(finished, key=lambda view: view.seconds, default=forced[0])
        wins.update(strategy for strategy, _ in _ran(best).most_common(1))
        yield replace(
            within(work, auto, best, 1.3),
            measured=_described(auto),
            against=listed(_described(view, view is best) for view in forced),
            agree=agree(auto, *finished),
        )
    yield Row(
        "cells won, by what really ran",
        listed(f"{strategy} {cells}" for strategy, cells in wins.items()),
    )


def _grid(bench: Bench) -> Iterator[tuple[str, Series]]:
    baskets = bench.baskets(100_000)
    for quest, count in BORDERS:
        support = max(count / 100_000, 30 / baskets)
        for kind, share in CHANGES:
            series = _series(bench, quest, baskets, support, kind, share)
            yield f"{quest.items:,} items, {kind} {share:.1%}", series
    for work, days in (("a grocer's year", grocer_days), ("Online Retail", retail_days)):
        series = days(bench)
        yield f"{work}, a day", replace(series, stages=series.stages[: bench.steps(20)])


def _series(
    bench: Bench, quest: Quest, baskets: int, support: float, kind: str, share: float
) -> Series:
    size, steps = round(baskets * share), bench.steps(5)
    if kind == "delete":
        doomed = bench.data.quest(size, parts=steps, quest=quest)
        files = doomed + bench.data.quest(baskets - size * steps, size * steps, quest=quest)
        return Series(Job(files, support), tuple(files[step + 1 :] for step in range(steps)))
    files = bench.data.quest(baskets, quest=quest)
    increments = bench.data.quest(size, baskets, steps, DRIFT if kind == "drift" else 0.0, quest)
    return Series(Job(files, support), growing(files, increments))


def _described(view: Measure, best: bool = False) -> str:
    """The time, and what really ran where that was not always what was asked for."""
    if view.failure:
        return str(view)
    text = f"{view.name} {view.seconds:.3f} s"
    ran = _ran(view)
    if set(ran) != {view.name}:
        text += f" ({', '.join(f'{count} {strategy}' for strategy, count in ran.items())})"
    return f"**{text}**" if best else text


def _ran(view: Measure) -> Counter[str]:
    return Counter(refresh.strategy for refresh in view.refreshes)
