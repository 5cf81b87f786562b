"""Refreshes and queries of Quest data in the shapes that warehouses have."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks.answers import agree
from benchmarks.bench import Bench
from benchmarks.job import Job, Series
from benchmarks.suites.quest_refresh import appends
from benchmarks.table import Row, Table, ratio, times

BASKETS_A_DAY = 1_000
WITH_RARE_ITEM = "FROM lines UNION ALL SELECT DISTINCT tid, (1000 + tid % {})::INTEGER FROM lines"


def random_ids(sql_type: str, at_most: float | None, bench: Bench) -> Row:
    plain = replace(appends(bench, 2_000_000, 0.0005, steps=10), in_table=True)
    lines = f"SELECT md5(tid::VARCHAR)::{sql_type} AS tid, item FROM lines ORDER BY hash(tid, item)"
    return ratio(bench.view(_rewritten(bench, plain, lines)), bench.view(plain), at_most)


def wide_catalogue(bench: Bench) -> Row:
    series = appends(bench, 1_000_000, 0.001)
    wide, narrow = (
        bench.view(_rewritten(bench, series, WITH_RARE_ITEM.format(n))) for n in (799_000, 1_000)
    )
    return ratio(wide, narrow, 1.5, same_answer=False)


def many_files(bench: Bench) -> Row:
    series = appends(bench, 1_000_000, 0.0001)
    files = bench.data.split(series.job.files, f"tid % {bench.steps(10_000)}")
    increments = tuple(stage[-1] for stage in series.stages)
    many = Series.growing(replace(series.job, files=files), increments)
    return ratio(bench.view(many), bench.view(series), 3)


def lake(lake_format: str, bench: Bench) -> Row:
    plain = appends(bench, 1_000_000, 0.01)
    return ratio(bench.view(replace(plain, lake=lake_format)), bench.view(plain), 2)


def many_segments(bench: Bench) -> Row:
    baskets = bench.baskets(1_000_000)
    plain = bench.data.quest_job(baskets)
    files = bench.data.rewrite(plain.files, f"SELECT *, tid % {baskets // 10} AS store FROM lines")
    by_store = Job(files).given(min_count=4, by="store")
    return ratio(bench.query(by_store), bench.query(plain), same_answer=False)


def segment_refreshes(bench: Bench) -> Iterator[Row]:
    stores = f"SELECT *, if(tid < {bench.baskets(1_000_000)}, tid % 200, 7) AS store FROM lines"
    changed = _rewritten(bench, appends(bench, 1_000_000, 0.001, steps=10), stores)
    job = changed.job.given(min_support=bench.support(0.01))
    for detail, stages in {"one changed": changed.stages, "none changed": (job.files,) * 3}.items():
        by_store = Series(job.given(by="store"), stages)
        view = bench.view(by_store)
        row = ratio(view, bench.view(Series(job, stages)), 2, detail=detail, same_answer=False)
        yield replace(row, agree=agree(view, bench.reference(by_store.last_job)))


def state_size(bench: Bench) -> Row:
    window, early, late = bench.steps(90), bench.steps(120), bench.steps(300)
    dated = f"SELECT *, DATE '2024-01-01' + (tid // {BASKETS_A_DAY})::INTEGER AS day FROM lines"
    days = bench.data.rewrite(bench.data.quest(BASKETS_A_DAY, parts=late + 1), dated)
    job = Job(days).given(min_support=0.01, time="day", window=f"{window} days")
    view = bench.view(replace(Series.ending_in(job, late), reopen=True))
    if view.failure:
        return Row(view, target="≤ 1.5×", met=False)
    large, small = (view.refreshes[count - 1].state_bytes for count in (late, early))
    return Row(
        f"{large / 1e6:.1f} MB after {late} days",
        f"{small / 1e6:.1f} MB after {early} days",
        memory=times(large / small, " on disk"),
        target="≤ 1.5×",
        met=large <= 1.5 * small,
        agree=agree(view, bench.reference(job)),
    )


def _rewritten(bench: Bench, series: Series, statement: str) -> Series:
    job = replace(series.job, files=bench.data.rewrite(series.job.files, statement))
    stages = tuple(bench.data.rewrite(files, statement) for files in series.stages)
    return replace(series, job=job, stages=stages)


SHAPES = Table(
    "shapes",
    "Shapes of data",
    "Refreshes of 1M Quest baskets, or of 2M in a table, against the same in the plainest shape.",
    {
        "a table with random `UUID` ids, against sorted integers": partial(random_ids, "UUID", 2),
        "a table with such ids as text": partial(random_ids, "UUID::VARCHAR", None),
        "800,000 items, against 2,000": wide_catalogue,
        "one new file among 10,000, against among 10": many_files,
        "Delta, against Parquet": partial(lake, "delta"),
        "Iceberg, against Parquet": partial(lake, "iceberg"),
        "a query by 100,000 segments, against no `by`": many_segments,
        "200 segments, against no `by`": segment_refreshes,
        "the state file of a 90-day window": state_size,
    },
)
