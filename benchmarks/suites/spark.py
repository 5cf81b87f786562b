"""Mining on Spark, against MLlib on the same cluster and against incdb without Spark."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import cluster
from benchmarks.bench import Bench
from benchmarks.data import growing
from benchmarks.job import Measure, Series
from benchmarks.process import isolate
from benchmarks.report import Row, agree, faster, listed, within
from benchmarks.suites.mining import quest_job

IN_A_ROW = 10
PATIENCE = 6  # MLlib takes longer than any other peer is given


def spark(bench: Bench) -> Iterator[Row]:
    """5M Quest baskets on two Spark executors of one core each, in a single run."""
    baskets = bench.baskets(5_000_000)
    job = quest_job(bench, baskets)
    increments = bench.data.quest(baskets // 100, first=baskets, parts=bench.steps(IN_A_ROW))
    series = Series(job, growing(job.files, increments))
    run = isolate("Spark", cluster.contend, series, PATIENCE * bench.timeout, bench.memory)
    if run.failure:
        yield Row("on Spark", run)
        return
    query, stored, refresh, mllib = run.parts
    yield faster("first mine", query, mllib, 2)
    yield faster("first mine, stored as a view", stored, mllib, 2)
    is_exact = agree(refresh, bench.reference(series.last_job))
    yield replace(faster("1% more", refresh, mllib, 10), agree=is_exact)
    yield within("first mine, against no Spark", query, bench.query(job))
    yield within("1% more, against no Spark", refresh, bench.follow(series))
    yield from map(_costs, (query, stored, refresh))


def _costs(measure: Measure) -> Row:
    costs = dict(measure.costs)
    tasks = f"{costs.pop('tasks')} tasks"
    sizes = (f"{name} {size / 1e6:,.1f} MB" for name, size in costs.items())
    return Row(f"costs of {measure.name}", listed([tasks, *sizes]))
