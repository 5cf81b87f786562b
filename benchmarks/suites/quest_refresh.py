"""Refreshes of Quest data after appends and deletes, against mining again.

A peer is timed on the history before it grew, which favours the peer.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks import peers
from benchmarks.answers import agree
from benchmarks.bench import Bench
from benchmarks.data import QUEST_SUPPORT
from benchmarks.job import Job, Series
from benchmarks.table import Row, Table, history_passes, speedup

STEPS = 20


def appends(bench: Bench, baskets: int, share: float, steps: int = STEPS) -> Series:
    """A series in which each increment is this share of the first history."""
    baskets = bench.baskets(baskets)
    increments = bench.data.quest(round(baskets * share), baskets, bench.steps(steps))
    return Series.growing(bench.data.quest_job(baskets), increments)


def against_peers(baskets: int, at_least: float, bench: Bench, in_table: bool = False) -> Row:
    series = replace(appends(bench, baskets, 0.01), in_table=in_table)
    view, peer = bench.view(series), bench.fastest_peer(series.job, peers.COMPILED)
    row = speedup(view, peer, at_least, detail=history_passes(view), same_answer=False)
    return replace(row, agree=agree(view, bench.reference(series.last_job)))


def small_appends(bench: Bench) -> Row:
    series = appends(bench, 1_000_000, 0.001)
    view = bench.view(series)
    return speedup(view, bench.query(series.last_job), detail=history_passes(view))


def unchanged(bench: Bench) -> Row:
    job = bench.data.quest_job(bench.baskets(10_000_000))
    return speedup(bench.view(Series(job, (job.files,) * 3)), bench.query(job))


def deletes(bench: Bench) -> Iterator[Row]:
    files = bench.data.quest(bench.baskets(1_000_000) // 100, parts=100)
    steps = range(1, bench.steps(3) + 1)
    kept = "FROM lines WHERE md5_number(tid::VARCHAR) % 100 >= {}"
    ways = {
        "one file of 100 removed": [files[step:] for step in steps],
        "every file rewritten": [bench.data.rewrite(files, kept.format(step)) for step in steps],
    }
    for way, stages in ways.items():
        series = Series(Job(files).given(min_support=QUEST_SUPPORT), tuple(stages))
        yield speedup(bench.view(series), bench.query(series.last_job), 4, detail=way)


QUEST_REFRESH = Table(
    "quest-refresh",
    "Refresh of Quest data",
    "Itemsets at support 0.002, against mining again. An append is the mean of 20 in a row.",
    {
        "0.1% more on 1M": small_appends,
        "1% more on 1M": partial(against_peers, 1_000_000, 5),
        "1% deleted from 1M": deletes,
        "1% more on 10M": partial(against_peers, 10_000_000, 60),
        "1% more on 10M in a table": partial(against_peers, 10_000_000, 20, in_table=True),
        "no change to 10M": unchanged,
    },
)
