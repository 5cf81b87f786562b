"""Refreshes after appends and deletes, against mining again.

A peer is timed on the history before it grew, which favours the peer. A view's last answer is
compared with a fresh query's.
"""

import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.data import growing
from benchmarks.job import Job, Measure, Refresh, Series
from benchmarks.report import Row, agree, faster, short, within
from benchmarks.suites.mining import COMPILED, SUPPORT, quest_job

IN_A_ROW = 20


def refresh(bench: Bench) -> Iterator[Row]:
    """Refresh of 1M Quest baskets in Parquet after 1% more, as the mean of 20 in a row."""
    series = _appends(bench, bench.baskets(1_000_000))
    view = bench.follow(series)
    row = faster(f"1% more, {_passes(view.refreshes)}", view, bench.pyfim(series.job), 5)
    yield _checked(bench, series, row)


def refresh_10m(bench: Bench) -> Iterator[Row]:
    """Refresh of 10M Quest baskets, against the fastest peer mining again."""
    baskets, steps = bench.baskets(10_000_000), bench.steps(IN_A_ROW)
    job = quest_job(bench, baskets)
    peer = bench.peers(job, COMPILED)[0]
    # One view does for three rows: small increments, then the large ones, then no change.
    small = growing(job.files, bench.data.quest(baskets // 1000, baskets, parts=10))
    large = growing(small[-1], bench.data.quest(baskets // 100, baskets + baskets // 100, steps))
    series = Series(job, (*small, *large, *[large[-1]] * bench.repeats))
    view = bench.follow(series)
    grown, idle = view.refreshes[len(small) :][:steps], view.refreshes[len(small) + steps :]
    work = f"1% more in Parquet, {_passes(grown)}"
    yield _checked(bench, series, faster(work, _timed(view, grown, statistics.fmean), peer, 60))
    yield replace(faster("nothing changed", _timed(view, idle), peer, 500), agree=None)

    shorter = bench.follow(_appends(bench, baskets // 10))
    work = f"{short(baskets // 1000)} more on {short(baskets)} against {short(baskets // 10)}"
    pair = _calm(view, view.refreshes[: len(small)]), _calm(shorter, shorter.refreshes)
    yield replace(within(f"{work}, without a history pass", *pair, 1.5), agree=None)

    in_table = Series(replace(job, files=small[-1]), large, in_table=True)
    view = bench.follow(in_table)
    work = f"1% more in a table, {_passes(view.refreshes)}"
    yield _checked(bench, in_table, faster(work, view, peer, 20))


def delete(bench: Bench) -> Iterator[Row]:
    """Refresh of 1M Quest baskets in 100 Parquet files after 1% are deleted."""
    job = Job(bench.data.quest(bench.baskets(1_000_000) // 100, parts=100), SUPPORT)
    steps = range(1, bench.repeats + 1)
    kept = "FROM lines WHERE md5_number(tid::VARCHAR) % 100 >= {}"
    ways = {
        "a file removed": [job.files[step:] for step in steps],
        "every file rewritten": [
            tuple(bench.data.select(file.stem, kept.format(step), (file,)) for file in job.files)
            for step in steps
        ],
    }
    for way, stages in ways.items():
        series = Series(job, tuple(stages))
        view, remined = (bench.follow(replace(series, strategy=s)) for s in ("auto", "remine"))
        ours = _timed(view, view.refreshes)
        yield faster(f"{way}, against a re-mine", ours, _timed(remined, remined.refreshes), 4)
        yield faster(f"{way}, against a fresh query", ours, bench.query(series.last_job), 4)


def _appends(bench: Bench, baskets: int) -> Series:
    job = quest_job(bench, baskets)
    increments = bench.data.quest(baskets // 100, first=baskets, parts=bench.steps(IN_A_ROW))
    return Series(job, growing(job.files, increments))


def _checked(bench: Bench, series: Series, row: Row) -> Row:
    return replace(row, agree=agree(bench.follow(series), bench.reference(series.last_job)))


def _timed(
    view: Measure,
    refreshes: Iterable[Refresh],
    average: Callable[[list[float]], float] = statistics.median,
) -> Measure:
    """The view's measure with the time of just these refreshes."""
    if seconds := [refresh.seconds for refresh in refreshes]:
        return replace(view, seconds=average(seconds))
    return Measure(view.name, failure=view.failure or "no such refresh")


def _calm(view: Measure, refreshes: Iterable[Refresh]) -> Measure:
    return _timed(view, (refresh for refresh in refreshes if not refresh.history_passes))


def _passes(refreshes: tuple[Refresh, ...]) -> str:
    passes = sum(refresh.history_passes > 0 for refresh in refreshes)
    return f"{passes} of {len(refreshes)} reading the history"
