"""The planner's choice against each forced strategy, over a grid of changes and catalogues."""

from collections import Counter
from dataclasses import replace
from functools import partial

from benchmarks import shops
from benchmarks.answers import agree
from benchmarks.bench import Bench
from benchmarks.data import T10I4
from benchmarks.job import Job, Measure, Series
from benchmarks.quest import Quest
from benchmarks.suites.costs import retail_days
from benchmarks.table import Row, Table, ratio

FORCED = ("icap", "nfup", "remine")
DRIFT = 0.5  # the share of an increment's patterns that are new
SUPPORTS = {T10I4: 0.002, Quest(items=50_000, patterns=20_000): 0.0005}
# The sizes of each kind of change, as shares of the first history.
CHANGES = {"append": (0.001, 0.01, 0.1, 1.0), "drift": (0.01, 0.1), "delete": (0.01, 0.1)}


def on_quest(quest: Quest, change: str, share: float, bench: Bench) -> Row:
    baskets = bench.baskets(100_000)
    size, steps = round(baskets * share), bench.steps(5)
    if change == "delete":
        deleted = bench.data.quest(size, parts=steps, quest=quest)
        files = deleted + bench.data.quest(baskets - size * steps, size * steps, quest=quest)
        series = Series(Job(files), tuple(files[step + 1 :] for step in range(steps)))
    else:
        drift = DRIFT if change == "drift" else 0.0
        increments = bench.data.quest(size, baskets, steps, drift, quest)
        series = Series.growing(Job(bench.data.quest(baskets, quest=quest)), increments)
    job = series.job.given(min_support=max(SUPPORTS[quest], 30 / baskets))
    return _against_forced(bench, replace(series, job=job))


def on_four_stores(bench: Bench) -> Row:
    job = shops.four_stores(bench.data).ask("itemsets", min_support=bench.support(0.0002))
    return _against_forced(bench, Series.ending_in(job, bench.steps(shops.DAYS)))


def _against_forced(bench: Bench, series: Series) -> Row:
    auto = bench.view(series)
    forced = [bench.view(replace(series, strategy=strategy)) for strategy in FORCED]
    finished = [view for view in forced if not view.failure]
    best = min(finished, key=lambda view: view.seconds, default=forced[0])
    return replace(
        ratio(auto, best, 1.3),
        measured=_describe(auto),
        against="; ".join(map(_describe, forced)),
        agree=agree(auto, *finished),
    )


def _describe(view: Measure) -> str:
    """The time, and the strategies that ran if they differ from the one that was requested."""
    if view.failure:
        return str(view)
    text = f"{view.name} {view.seconds:.3f} s"
    ran = Counter(refresh.strategy for refresh in view.refreshes)
    if set(ran) != {view.name}:
        text += f" ({', '.join(f'{count} {strategy}' for strategy, count in ran.items())})"
    return text


PLANNER = Table(
    "planner",
    "The planner",
    "The planner's choice against the best forced strategy. Quest rows are the mean of five "
    "refreshes of 100K baskets. With drift, half of the new baskets' patterns are new.",
    {
        **{
            f"{quest.items:,} items, {change} {share:.1%}": partial(on_quest, quest, change, share)
            for quest in SUPPORTS
            for change, shares in CHANGES.items()
            for share in shares
        },
        "a day of four stores": on_four_stores,
        "a day of Online Retail": lambda bench: _against_forced(bench, retail_days(bench)),
    },
)
