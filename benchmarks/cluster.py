"""incdb and MLlib's FPGrowth as contenders, one after the other on one Spark cluster."""

import math
import os
import shutil
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Timer
from typing import Any

import psutil

from benchmarks.job import Job, Measure, Series
from benchmarks.process import Clock

EXECUTORS, EXECUTOR_MB = 2, 8192
MLLIB_GROUPS, MLLIB_BASKETS_PER_TASK = 2, 60_000  # more groups, and Kryo, were slower
SOURCE, STORAGE = Path("source"), Path("storage")


def contend(series: Series, clock: Clock) -> Measure:
    """Its `parts` are the query, `materialize`, the mean refresh, and MLlib on the first files."""
    import incdb

    job = series.job
    SOURCE.mkdir()
    for file in job.files:
        shutil.copy2(file, SOURCE)
    with (
        _cluster() as spark,
        incdb.connect(state="state.duckdb", spark=spark, storage=STORAGE) as db,
    ):
        small = replace(job, files=series.stages[0][-1:]).given(min_support=0.03)
        _mllib(spark, small)  # both warm up first
        db.baskets(small.files[0], **job.arguments_of("baskets")).itemsets(0.03).arrow()
        query = db.baskets(SOURCE, **job.arguments_of("baskets")).itemsets(job.get("min_support"))
        with _timed(clock, spark) as costs:
            answer = query.arrow()
        parts = [clock.measure("query", answer=answer, costs=costs)]
        with _timed(clock, spark) as costs:
            view = query.materialize("answer")
        costs["stored"] = sum(file.stat().st_size for file in STORAGE.glob("*/*"))
        parts.append(clock.measure("materialize", answer=view.arrow(), costs=costs))
        seconds = []
        for files in series.stages:
            shutil.copy2(files[-1], SOURCE)
            with _timed(clock, spark) as costs:
                view.refresh()
            seconds.append(clock.seconds)
        refreshed = clock.measure("refresh", answer=view.arrow(), costs=costs)
        parts.append(replace(refreshed, seconds=statistics.fmean(seconds)))
        parts.append(_mllib_in_time(spark, job, query.baskets, clock))
    return Measure("", parts=tuple(parts))


def _mllib_in_time(spark: Any, job: Job, baskets: int, clock: Clock) -> Measure:
    """MLlib runs last, because its tasks take a while to stop after a timeout."""
    limit = clock.limit
    spark.conf.set(
        "spark.sql.shuffle.partitions", max(EXECUTORS, baskets // MLLIB_BASKETS_PER_TASK)
    )
    stopper, start = Timer(limit, spark.sparkContext.cancelAllJobs), time.perf_counter()
    stopper.start()
    try:
        answer = _mllib(spark, job)
    except Exception:
        if time.perf_counter() - start < limit:
            raise
        return Measure("MLlib", failure=f"over {limit:.0f} s", stopped_at=limit)
    finally:
        stopper.cancel()
    clock.seconds, clock.peak = time.perf_counter() - start, math.nan
    return clock.measure("MLlib", answer)


def _mllib(spark: Any, job: Job) -> Any:
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql.functions import collect_set

    lines = spark.read.parquet(*map(str, job.files))
    baskets = lines.groupBy("tid").agg(collect_set("item").alias("items")).select("items")
    model = FPGrowth(minSupport=job.get("min_support"), numPartitions=MLLIB_GROUPS).fit(
        baskets.cache()
    )
    answer = model.freqItemsets.toDF("itemset", "count").toArrow()
    baskets.unpersist()
    return answer


@contextmanager
def _cluster() -> Iterator[Any]:
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.executor.memory": f"{EXECUTOR_MB}m",
        "spark.sql.shuffle.partitions": EXECUTORS,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    master = f"local-cluster[{EXECUTORS},1,{EXECUTOR_MB}]"
    with SparkSession.builder.master(master).config(map=settings).getOrCreate() as spark:
        yield spark


@contextmanager
def _timed(clock: Clock, spark: Any) -> Iterator[Counter[str]]:
    """Also gives Spark's own count of tasks and of bytes, and the largest worker's memory."""
    before, costs = _totals(spark), Counter[str]()
    with clock:
        yield costs
    costs.update(_totals(spark) - before)
    workers = (p for p in psutil.Process().children(recursive=True) if "python" in p.name())
    costs["worker"] = max(map(_peak, workers))


def _totals(spark: Any) -> Counter[str]:
    context, jvm = spark.sparkContext._jsc.sc(), spark.sparkContext._jvm
    context.listenerBus().waitUntilEmpty()
    no_quantiles = spark.sparkContext._gateway.new_array(jvm.double, 0)
    stages = context.statusStore().stageList(None, False, False, no_quantiles, None)
    totals = Counter[str]()
    for stage in map(stages.apply, range(stages.size())):
        totals["tasks"] += stage.numCompleteTasks()
        totals["shuffled"] += stage.shuffleWriteBytes()
        totals["returned"] += stage.resultSize()
    return totals


def _peak(process: psutil.Process) -> int:
    """A process's peak memory, which only Linux reports."""
    status = Path(f"/proc/{process.pid}/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 if status.exists() else 0
