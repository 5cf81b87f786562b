"""The same refresh from sources that are laid out differently."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pyarrow as pa
from pyarrow import parquet

from benchmarks.bench import Bench
from benchmarks.data import growing
from benchmarks.job import Files, Series
from benchmarks.report import Row, within
from benchmarks.suites.mining import quest_job

IN_A_ROW = 20


def many_files(bench: Bench) -> Iterator[Row]:
    """Refresh of 1M Quest baskets after one new file of 100, as the mean of 20 in a row."""
    baskets, count = bench.baskets(1_000_000), max(round(10_000 * min(bench.scale, 1)), 10)
    job = quest_job(bench, baskets)
    increments = bench.data.quest(100, first=baskets, parts=bench.steps(IN_A_ROW))
    many, few = (
        bench.follow(Series(replace(job, files=files), growing(files, increments)))
        for files in (_cut(bench, job.files, count), _cut(bench, job.files, 10))
    )
    yield within(f"among {count:,} files, against among 10", many, few, 3)


def lakes(bench: Bench) -> Iterator[Row]:
    """Refresh of 1M Quest baskets in a lake table after 1% more, as the mean of 20 in a row."""
    job = quest_job(bench, baskets := bench.baskets(1_000_000))
    increments = bench.data.quest(baskets // 100, first=baskets, parts=bench.steps(IN_A_ROW))
    plain = Series(job, growing(job.files, increments))
    for lake in ("Delta", "Iceberg"):
        ours = bench.follow(replace(plain, lake=lake.lower()))
        yield within(f"{lake}, against plain Parquet", ours, bench.follow(plain), 2)


def _cut(bench: Bench, files: Files, count: int) -> Files:
    """The same lines in `count` files."""
    lines: pa.Table = parquet.read_table(list(files))
    size = -(-len(lines) // count)
    parts = (partial(parquet.write_table, lines.slice(n * size, size)) for n in range(count))
    return tuple(bench.data.file(f"part-{n}", (files, count), part) for n, part in enumerate(parts))
