"""Views that are refreshed a day at a time: how often they read the history, and their size."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import duckdb

from benchmarks import data
from benchmarks.bench import Bench
from benchmarks.grocer import Grocer
from benchmarks.job import Job, Series
from benchmarks.report import Row, agree, times

BASKETS_A_DAY = 1_000


def retail_days(bench: Bench) -> Series:
    """Online Retail at support 0.01, which gains its last 60 trading days one by one."""
    retail = data.real("online_retail")
    lines = duckdb.read_parquet(list(map(str, retail.files)))
    days = sorted(day for (day,) in lines.select("ts::DATE").distinct().fetchall())
    days = days[-bench.steps(60) :]
    history = bench.data.select("history", f"FROM lines WHERE ts < '{days[0]}'", retail.files)
    daily = tuple(
        bench.data.select(str(day), f"FROM lines WHERE ts::DATE = '{day}'", retail.files)
        for day in days
    )
    return Series(
        replace(retail, files=(history,), min_support=0.01), data.growing((history,), daily)
    )


def grocer_days(bench: Bench) -> Series:
    """A grocer's year at support 0.0005, which gains its last 40 days one by one."""
    grocer = Grocer(bench.baskets(150_000))
    first = grocer.days - bench.steps(40)
    history, *daily = (
        bench.data.file(f"{days.start:03}", (grocer, days), partial(grocer.write, days=days))
        for days in [range(first), *(range(day, day + 1) for day in range(first, grocer.days))]
    )
    return Series(Job((history,), 0.0005), data.growing((history,), tuple(daily)))


def replay(bench: Bench) -> Iterator[Row]:
    """The last 60 trading days of Online Retail at support 0.01: refreshes that read history."""
    itemsets = retail_days(bench)
    rules = replace(itemsets, job=replace(itemsets.job, min_confidence=0.3, where="'85123A' in S"))
    for work, series in (("itemsets", itemsets), ("rules with 85123A", rules)):
        yield _passes(bench, work, series, 10)
        yield _passes(bench, f"{work}, `slack=0`", replace(series, slack=0))


def state(bench: Bench) -> Iterator[Row]:
    """The state file of a 90-day window over steady sales, after 300 refreshes and after 120."""
    window, early, late = bench.steps(90), bench.steps(120), bench.steps(300)
    dated = f"SELECT *, DATE '2024-01-01' + (tid // {BASKETS_A_DAY})::INTEGER AS day FROM lines"
    days = tuple(
        bench.data.select(file.stem, dated, (file,))
        for file in bench.data.quest(BASKETS_A_DAY, parts=late + 1)
    )
    job = Job(days[:1], 0.01, time="day")
    series = Series(job, data.growing(job.files, days[1:]), window=f"{window} days", reopen=True)
    view = bench.follow(series)
    work = f"{BASKETS_A_DAY:,} baskets a day, {window} days"
    if view.failure:
        yield Row(work, view, met=False)
        return
    large, small = (view.refreshes[count - 1].state_bytes for count in (late, early))
    sizes = f"{large / 1e6:.1f} MB after {late}", f"{small / 1e6:.1f} MB after {early}"
    same = agree(view, bench.reference(replace(job, files=days[-window:])))
    yield Row(work, *sizes, times(large / small), "≤ 1.5×", large <= 1.5 * small, same)


def _passes(bench: Bench, work: str, series: Series, most: int | None = None) -> Row:
    view = bench.follow(series)
    if view.failure:
        return Row(work, view, met=False)
    passes = sum(refresh.history_passes > 0 for refresh in view.refreshes)
    fresh = bench.reference(series.last_job)
    target, met = (f"≤ {most}", passes <= most) if most else ("", None)
    measured = f"{passes} of {len(view.refreshes)} read the history; {view}"
    ratio = times(fresh.seconds / view.seconds, " as fast")
    return Row(work, measured, fresh, ratio, target, met, agree(view, fresh))
