"""Mining on Spark, against MLlib on the same cluster and against incdb without Spark."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import cluster
from benchmarks.bench import Bench
from benchmarks.data import growing
from benchmarks.job import Measure, Series
from benchmarks.process import isolate
from benchmarks.report import Row, faster, listed, within
from benchmarks.suites.mining import quest_job

IN_A_ROW = 10


def spark(bench: Bench) -> Iterator[Row]:
    """5M Quest baskets on two Spark executors of one core each, in a single run."""
    return _on_spark(bench, bench.baskets(5_000_000), first_target=2, refresh_target=10)


def spark_small(bench: Bench) -> Iterator[Row]:
    """The same with 250K baskets, which MLlib finishes."""
    return _on_spark(bench, bench.baskets(250_000))


def _on_spark(
    bench: Bench,
    baskets: int,
    first_target: float | None = None,
    refresh_target: float | None = None,
) -> Iterator[Row]:
    job = quest_job(bench, baskets)
    increments = bench.data.quest(baskets // 100, first=baskets, parts=bench.steps(IN_A_ROW))
    series = Series(job, growing(job.files, increments))
    run = isolate("Spark", cluster.contend, series, bench.timeout, bench.memory)
    if run.failure:
        yield Row("on Spark", run)
        return
    query, stored, refresh, mllib = run.parts
    yield _against("first mine", query, mllib, first_target)
    yield _against("first mine, stored as a view", stored, mllib, first_target)
    yield replace(_against("1% more", refresh, mllib, refresh_target), agree=None)
    yield within("first mine, against no Spark", query, bench.query(job))
    yield within("1% more, against no Spark", refresh, bench.follow(series))
    yield from map(_costs, (query, stored, refresh))


def _against(work: str, ours: Measure, mllib: Measure, least: float | None) -> Row:
    """If MLlib was stopped, the time that it had by then gives a lower bound."""
    if not mllib.failure:
        return faster(work, ours, mllib, least)
    row = faster(work, ours, replace(mllib, seconds=mllib.stopped_at), least)
    return replace(row, ratio=f"over {row.ratio}")


def _costs(measure: Measure) -> Row:
    costs = dict(measure.costs)
    tasks = f"{costs.pop('tasks')} tasks"
    sizes = (f"{name} {size / 1e6:,.1f} MB" for name, size in costs.items())
    return Row(f"costs of {measure.name}", listed([tasks, *sizes]))
