"""Sequences on real clicks and on the chain, against other miners and as views."""

import gc
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from threading import Thread
from unittest.mock import patch

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks import shops
from benchmarks.bench import Bench
from benchmarks.data import public_files
from benchmarks.job import Files, Job, Measure, Series
from benchmarks.process import Clock
from benchmarks.suites.refresh import view_rows
from benchmarks.table import Row, Table, history_passes, ratio, speedup

SESSIONS = 52_619
COPIES = 19
INCREMENTS = 3
CHAIN_DAYS = 2

COPIED = """
SELECT session + {sessions} * copy AS session, step, item
FROM lines, range({first}, {last}) AS copies(copy)
WHERE (hash(session, copy) % 1000) < {per_mille}
ORDER BY ALL
"""


def prefixspan(job: Job, clock: Clock) -> Measure:
    from prefixspan import PrefixSpan

    gc.disable()
    with clock:
        sessions = _sessions(job)
        miner = PrefixSpan(sessions)
        miner.minlen = 2
        found = miner.frequent(job.threshold(len(sessions)))
    return clock.measure(answer=_answer((pattern, count) for count, pattern in found))


def seq2pat(job: Job, clock: Clock) -> Measure:
    from sequential.seq2pat import Seq2Pat

    # It mines in a child process, which would escape the limits on time and memory.
    patch("sequential.seq2pat.Process", Thread).start()
    with clock:
        sessions = _sessions(job)
        miner = Seq2Pat(sessions, max_span=None)
        miner.batch_size = None  # large inputs default to mining in batches, which is approximate
        found = miner.get_patterns(job.threshold(len(sessions)))
    return clock.measure(answer=_answer((row[:-1], row[-1]) for row in found))


def _sessions(job: Job) -> list[list[int]]:
    """The files keep each session's clicks together and in order."""
    clicks = pq.read_table(list(job.files), partitioning=None)
    ends = pc.run_end_encode(clicks["session"].combine_chunks()).run_ends.to_pylist()
    items = clicks["item"].to_pylist()
    return [items[start:stop] for start, stop in pairwise([0, *ends])]


def _answer(patterns: Iterable[tuple[list[int], int]]) -> pa.Table:
    rows = [{"sequence": [[item] for item in items], "count": count} for items, count in patterns]
    return pa.Table.from_pylist(rows)


def _of_clicks(files: Files, **threshold: float) -> Job:
    columns = {"tid": ("session", "step"), "customer": "session", "time": "step"}
    return Job(files).ask("sequences", **columns, **threshold)


def _copies(bench: Bench, first: int, last: int, per_mille: int = 1000) -> Files:
    select = COPIED.format(sessions=SESSIONS, first=first, last=last, per_mille=per_mille)
    return (bench.data.select(f"clicks-{first}", select, public_files("clicks/events.parquet")),)


def _million(bench: Bench) -> tuple[Job, int]:
    copies = max(round(COPIES * bench.scale), 1)
    return _of_clicks(_copies(bench, 0, copies), min_support=bench.support(0.001)), copies


def _once(bench: Bench) -> Bench:
    """For the queries that are too slow to repeat."""
    return replace(bench, repeat=1)


def clicks(bench: Bench) -> Row:
    count = round(SESSIONS * bench.support(50 / SESSIONS))
    job = _of_clicks(public_files("clicks/events.parquet"), min_count=count)
    return speedup(bench.query(job), bench.median("prefixspan", prefixspan, job, repeat=1), 15)


def million_sessions(bench: Bench) -> Row:
    """seq2pat is stopped once it has taken twice as long as incdb, which meets the aim."""
    job, _ = _million(bench)
    ours = _once(bench).query(job)
    limit = bench.timeout if ours.failure else 2 * ours.seconds
    theirs = bench.median("seq2pat", seq2pat, job, repeat=1, limit=limit)
    row = ratio(ours, theirs, 2)
    if math.isnan(theirs.stopped_at):
        return row
    return replace(row, met=ours.seconds <= 2 * theirs.stopped_at)


def more_sessions(bench: Bench) -> Row:
    job, copies = _million(bench)
    later = range(copies, copies + bench.steps(INCREMENTS))
    series = Series.growing(job, tuple(_copies(bench, n, n + 1, 10 * copies)[0] for n in later))
    view = bench.view(series)
    return speedup(view, _once(bench).query(series.last_job), 10, detail=history_passes(view))


def _of_chain(bench: Bench) -> Job:
    return shops.chain(bench.data).ask(
        "sequences",
        customer="customer",
        time="day",
        item_info=True,
        level="category",
        min_support=0.46,
        within="14 days",
        max_steps=3,
        memory_limit="2GB",
    )


def chain(bench: Bench) -> Row:
    ours = _once(bench).query(_of_chain(bench))
    return Row(ours, target="finishes", met=not ours.failure, detail=f"{ours.rows:,} rows")


def day_of_chain(bench: Bench) -> Iterator[Row]:
    return view_rows(_once(bench), _of_chain(bench), CHAIN_DAYS, 4)


SEQUENCES = Table(
    "sequences",
    "Sequences",
    "The clicks are 52,619 real sessions, and 19 copies of them make a million. The chain is mined "
    'at a support of 0.46 with `level="category"`, `within="14 days"`, `max_steps=3` and '
    '`memory_limit="2GB"`. Only the query of the real sessions is repeated.',
    {
        "the clicks at a count of 50, against prefixspan": clicks,
        "a million sessions at 0.001, against seq2pat": million_sessions,
        "a refresh after 1% more sessions, against the query": more_sessions,
        "the chain": chain,
        "a refresh after a day of the chain, against the query": day_of_chain,
    },
)
