"""Runs a contender in a process of its own, under a memory cap and a timeout."""

import math
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any
from uuid import uuid4

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.job import Measure

POLL_SECONDS = 0.05
RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024

# A child of the small fork server does not inherit the harness's peak memory.
_processes = multiprocessing.get_context("forkserver")


def preload(*modules: str) -> None:
    """Import modules once for all contenders. Their memory counts towards each one's peak."""
    _processes.set_forkserver_preload(["pandas", "pyarrow.dataset", __name__, *modules])


@dataclass
class Clock:
    """Times a `with` block, notes the peak memory, and ends the process after `limit` seconds."""

    limit: float
    answers: Path
    """The folder in which answers are saved for comparison."""
    read: Callable[[], float] = time.perf_counter
    seconds: float = math.nan
    peak: float = math.nan

    def __enter__(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, self.limit)
        self._start = self.read()

    def __exit__(self, *_: object) -> None:
        self.seconds = self.read() - self._start
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RUSAGE_UNIT

    def measure(self, name: str = "", answer: pa.Table | None = None, **results: Any) -> Measure:
        """The time and memory of the last block, with its results."""
        if answer is not None:
            results |= {"answer": self.answers / f"{uuid4()}.parquet", "rows": len(answer)}
            pq.write_table(answer, results["answer"])
        return Measure(name, self.seconds, self.peak, **results)


Contender = Callable[[Any, Clock], Measure]


def isolate(contender: Contender, task: object, clock: Clock, cap: float) -> Measure:
    """Call `contender(task, clock)` in a new process and an empty working folder."""
    reader, writer = _processes.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(prefix="incdb-benchmark-") as folder, reader:
        child = _processes.Process(target=_work, args=(contender, task, clock, folder, writer))
        child.start()
        writer.close()
        try:
            return _watch(child, reader, clock.limit, cap)
        finally:
            child.kill()
            child.join()


def _work(contender: Contender, task: object, clock: Clock, folder: str, out: Connection) -> None:
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # keeps progress bars out of the table
    try:
        out.send(contender(task, clock))
    except Exception as error:
        failed = clock.measure(failure=f"{type(error).__name__}: {error}"[:400])
        out.send(replace(failed, seconds=math.nan, stopped_at=clock.seconds))


def _watch(child: BaseProcess, reader: Connection, limit: float, cap: float) -> Measure:
    try:
        while not reader.poll(POLL_SECONDS):
            if psutil.Process(child.pid).memory_info().rss > cap:
                return Measure("", failure=f"over {cap / 1e9:.1f} GB")
        measure: Measure = reader.recv()
        return measure
    except (EOFError, psutil.NoSuchProcess):
        child.join()
    if child.exitcode == -signal.SIGALRM:
        return Measure("", failure=f"over {limit:.1f} s", stopped_at=limit)
    return Measure("", failure=f"exit status {child.exitcode}")
