"""The shapes that warehouses have: wide catalogues, random ids, many segments, dense data."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import data
from benchmarks.bench import Bench
from benchmarks.data import growing
from benchmarks.job import Files, Job, Series
from benchmarks.report import Row, agree, faster, short, within
from benchmarks.suites.daily import grocer_days, retail_days
from benchmarks.suites.mining import SUPPORT, quest_job

IN_A_ROW = 20


def daily(bench: Bench) -> Iterator[Row]:
    """Small refreshes, against the same query as incdb 0.1 runs it."""
    cases = {
        "Online Retail at 0.01, a day at a time": (retail_days(bench), 3),
        "a grocer's year at 0.0005, a day at a time": (grocer_days(bench), 8),
        "1,000 more on 1M": (_thousands(bench, 1_000_000), 20),
    }
    for work, (series, least) in cases.items():
        view = bench.follow(series)
        passes = sum(refresh.history_passes > 0 for refresh in view.refreshes)
        told = f"{work}, {passes} of {len(view.refreshes)} reading the history"
        yield faster(told, view, bench.query(replace(series.last_job, first_release=True)), least)


def ids(bench: Bench) -> Iterator[Row]:
    """1,000 more baskets on 2M in a table: random ids in shuffled lines, against sorted ones."""
    plain = replace(_thousands(bench, 2_000_000, steps=10), in_table=True)
    for kind, most in (("UUID", 2), ("UUID::VARCHAR", None)):
        shuffled = (
            f"SELECT md5(tid::VARCHAR)::{kind} AS tid, item FROM lines ORDER BY hash(tid, item)"
        )
        view = bench.follow(_rewritten(bench, plain, shuffled))
        yield within(f"ids of type {kind.split(':')[-1]}", view, bench.follow(plain), most)


def catalogue(bench: Bench) -> Iterator[Row]:
    """A refresh with 800,000 items in the dictionary, against 2,000."""
    narrow, wide = (
        bench.follow(_rewritten(bench, _thousands(bench, 1_000_000), _with_rare_items(rare)))
        for rare in (1_000, 799_000)
    )
    yield replace(within("1,000 more on 1M", wide, narrow, 1.5), agree=None)


def segments(bench: Bench) -> Iterator[Row]:
    """Queries and refreshes with `by`, against the same without it."""
    baskets = bench.baskets(1_000_000)
    year = replace(grocer_days(bench).last_job, min_support=None, min_count=50)
    quest = quest_job(bench, baskets)
    for work, plain, stores, count, most in (
        ("a grocer's year", year, 400, 50, 2),
        (f"{short(baskets)} baskets", quest, baskets // 10, 4, None),
    ):
        files = _each(bench, plain.files, f"SELECT *, tid % {stores} AS store FROM lines")
        segmented = bench.query(Job(files, min_count=count, by="store"))
        told = f"a query of {work} by {stores:,} stores at a count of {count}"
        yield replace(within(told, segmented, bench.query(plain), most), agree=None)

    series = _thousands(bench, 1_000_000, steps=10)
    in_one = f"SELECT *, if(tid < {baskets}, tid % 200, 7) AS store FROM lines"
    one_changed = _rewritten(
        bench, replace(series, job=replace(series.job, min_support=0.01)), in_one
    )
    idle = replace(one_changed, stages=(one_changed.job.files,) * 10)
    for work, plain_view in (("one", one_changed), ("none", idle)):
        by_store = replace(plain_view, job=replace(plain_view.job, by="store"))
        view = bench.follow(by_store)
        row = within(
            f"a refresh of 200 segments, {work} changed", view, bench.follow(plain_view), 2
        )
        yield replace(row, agree=agree(view, bench.reference(by_store.last_job)))


def since_first_release(bench: Bench) -> Iterator[Row]:
    """First mines against incdb 0.1."""
    jobs = {
        "a grocer's year at 0.0001": (
            replace(grocer_days(bench).last_job, min_support=0.0001),
            0.85,
        ),
        **{
            name: (replace(data.real(name), min_count=data.lowest_count(name)), most)
            for name, most in (("chess", 0.5), ("mushroom", 0.5), ("groceries", 1.05))
        },
        "adult's rules": (
            Job(data.real("adult").files, 0.01, None, 0.6, where="count(rhs) = 1"),
            0.5,
        ),
        "Quest, 1M": (quest_job(bench, bench.baskets(1_000_000)), 1.05),
    }
    for work, (job, most) in jobs.items():
        yield within(work, bench.query(job), bench.query(replace(job, first_release=True)), most)
    job = quest_job(bench, bench.baskets(1_000_000))
    stored = (bench.materialize(replace(job, first_release=old)) for old in (False, True))
    yield within("Quest, 1M, `materialize`", *stored, most=1.05)


def _thousands(bench: Bench, baskets: int, steps: int = IN_A_ROW) -> Series:
    baskets = bench.baskets(baskets)
    job = Job(bench.data.quest(baskets // 10, parts=10), SUPPORT)
    return Series(job, growing(job.files, bench.data.quest(1_000, baskets, bench.steps(steps))))


def _with_rare_items(count: int) -> str:
    """Each basket gets one more item, from so many."""
    return f"FROM lines UNION ALL SELECT DISTINCT tid, (1000 + tid % {count})::INTEGER FROM lines"


def _rewritten(bench: Bench, series: Series, statement: str) -> Series:
    job = replace(series.job, files=_each(bench, series.job.files, statement))
    return replace(series, job=job, stages=tuple(_each(bench, s, statement) for s in series.stages))


def _each(bench: Bench, files: Files, statement: str) -> Files:
    return tuple(bench.data.select(file.stem, statement, (file,)) for file in files)
