"""Mining on Spark, against MLlib on the same cluster and against incdb without Spark."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks import cluster
from benchmarks.bench import Bench
from benchmarks.job import Measure
from benchmarks.suites.quest_refresh import appends
from benchmarks.table import Row, Table, ratio, speedup


def on_spark(baskets: int, bench: Bench) -> Iterator[Row]:
    series = appends(bench, baskets, 0.01, steps=10)
    run = bench.median("Spark", cluster.contend, series, repeat=1)
    if run.failure:
        yield Row(run)
        return
    query, build, refresh, mllib = run.parts
    yield _against_mllib(query, mllib, "first mine")
    yield _against_mllib(build, mllib, "first build")
    yield replace(_against_mllib(refresh, mllib, "1% more"), agree=None)
    yield ratio(query, bench.query(series.job), detail="first mine, against no Spark")
    yield ratio(refresh, bench.view(series), detail="1% more, against no Spark")
    yield from map(_costs, (query, build, refresh))


def _against_mllib(ours: Measure, mllib: Measure, detail: str) -> Row:
    """If MLlib timed out, the time that it had run gives a lower bound."""
    if not mllib.failure:
        return speedup(ours, mllib, detail=detail)
    row = speedup(ours, replace(mllib, seconds=mllib.stopped_at), detail=detail)
    return replace(row, time=f"over {row.time}")


def _costs(measure: Measure) -> Row:
    costs = dict(measure.costs)
    tasks = f"{costs.pop('tasks')} tasks"
    sizes = (f"{name} {size / 1e6:,.1f} MB" for name, size in costs.items())
    return Row("; ".join([tasks, *sizes]), detail=f"costs of {measure.name}")


SPARK = Table(
    "spark",
    "Spark",
    "Quest baskets on two executors of one core each, against MLlib's FPGrowth in the same "
    "session. A refresh is the mean of ten appends of 1%.",
    {"250K baskets": partial(on_spark, 250_000), "5M baskets": partial(on_spark, 5_000_000)},
)
