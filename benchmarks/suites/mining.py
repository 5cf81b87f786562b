"""The first mine, against the peers and against itself."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from benchmarks import data
from benchmarks.bench import Bench
from benchmarks.job import Job, Measure
from benchmarks.peers import PEERS
from benchmarks.report import Row, faster, short, within

SUPPORT = 0.002
PURE_PYTHON = ("mlxtend", "efficient-apriori")
COMPILED = tuple(peer for peer in PEERS if peer not in PURE_PYTHON)  # the others stop short of 10M


def quest_job(bench: Bench, baskets: int) -> Job:
    """So many Quest T10.I4 baskets, in ten files."""
    return Job(bench.data.quest(baskets // 10, parts=10), SUPPORT)


def first(bench: Bench) -> Iterator[Row]:
    """First mine of 1M Quest T10.I4 baskets at support 0.002."""
    baskets = bench.baskets(1_000_000)
    job = quest_job(bench, baskets)
    yield from _against_peers(bench, baskets, PEERS, 0.9)
    ours = bench.query(job)
    yield within("against PyFIM", ours, bench.pyfim(job), 2)
    yield within("`materialize` against the query", bench.materialize(job), ours, 2)


def first_10m(bench: Bench) -> Iterator[Row]:
    """First mine of 10M Quest T10.I4 baskets at support 0.002."""
    baskets = bench.baskets(10_000_000)
    job = quest_job(bench, baskets)
    yield from _against_peers(bench, baskets, COMPILED, 0.7)
    ours = bench.query(job)
    yield within("`materialize` against the query", bench.materialize(job), ours, 2)
    yield growth("ten times the baskets", ours, bench.query(quest_job(bench, baskets // 10)), 10)


def memory_10m(bench: Bench) -> Iterator[Row]:
    """10M Quest baskets with DuckDB's `memory_limit` at 1 GB, against no limit."""
    job = quest_job(bench, bench.baskets(10_000_000))
    for work, measure in (("query", bench.query), ("`materialize`", bench.materialize)):
        limited = measure(replace(job, memory_limit="1GB"))
        row = within(work, limited, measure(job))
        yield replace(row, target="under 2 GB resident", met=limited.peak < 2e9)


def threads(bench: Bench) -> Iterator[Row]:
    """First mine of 1M Quest baskets on two threads, against one."""
    job = quest_job(bench, bench.baskets(1_000_000))
    two, one = (bench.query(replace(job, threads=count)) for count in (2, 1))
    yield faster("two threads against one", two, one, 1.6)


def real(bench: Bench) -> Iterator[Row]:
    """First mine of each real set, against the peers."""
    for name in data.REAL_FILES:
        job = replace(data.real(name), min_count=data.lowest_count(name))
        ours = bench.query(job)
        best, *others = bench.peers(job, rival=ours.seconds)
        most = 3 if name in ("online_retail", "T10I4D100K") else None
        yield within(f"{name}, count {job.min_count}", ours, best, most)
        for peer in others:
            row = within(name, ours, peer)
            yield _ahead(row, ours, peer) if peer.name.startswith(PURE_PYTHON) else row


def rules(bench: Bench) -> Iterator[Row]:
    """Rules from adult at support 0.01 and confidence 0.6, with one item on the right."""
    job = replace(data.real("adult"), min_support=0.01, min_confidence=0.6)
    ours = bench.query(replace(job, where="count(rhs) = 1"))
    yield within("`count(rhs) = 1`", ours, bench.pyfim(job), 3)


def growth(work: str, larger: Measure, base: Measure, most: float | None = None) -> Row:
    """How time and memory grow from one job to another."""
    row = within(work, larger, base, most)
    memory = larger.peak / base.peak
    met = row.met and memory <= most if most else None
    return replace(row, ratio=f"{row.ratio}, {memory:.2f}× the memory", met=met, agree=None)


def _against_peers(bench: Bench, baskets: int, peers: Iterable[str], most: float) -> Iterator[Row]:
    job = quest_job(bench, baskets)
    ours, (best, *others) = bench.query(job), bench.peers(job, peers)
    yield within(f"{short(baskets)} baskets, against the fastest peer", ours, best, most)
    for peer in others:
        yield within("against another peer", ours, peer)


def _ahead(row: Row, ours: Measure, peer: Measure) -> Row:
    """A peer that was stopped is behind if it had run for longer. A failed one is not judged."""
    theirs = peer.stopped_at if peer.failure else peer.seconds
    return replace(row, target="ahead", met=None if math.isnan(theirs) else ours.seconds < theirs)
