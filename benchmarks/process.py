"""Runs a contender in a process of its own, under a memory cap and a timeout."""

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
from typing import Any

import psutil

from benchmarks.job import Measure

POLL_SECONDS = 0.05
RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024

# A child of the small fork server does not inherit the harness's peak memory.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["pandas", "pyarrow.dataset", "pyarrow.parquet", __name__])


@dataclass
class Clock:
    """Times a `with` block, notes the peak memory, and ends the process past `limit` seconds."""

    limit: float
    seconds: float = 0.0
    peak: int = 0

    def __enter__(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, self.limit)
        self._start = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds = time.perf_counter() - self._start
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RUSAGE_UNIT

    def measure(self, name: str = "", **results: Any) -> Measure:
        """The last block's figures, with what it made."""
        return Measure(name, self.seconds, self.peak, **results)


Contender = Callable[[Any, Clock], Measure]


def isolate(name: str, contender: Contender, task: object, limit: float, cap: float) -> Measure:
    """Calls `contender(task, clock)` in a new process and an empty working folder."""
    reader, writer = _processes.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(prefix="incdb-benchmark-") as folder, reader:
        child = _processes.Process(target=_work, args=(contender, task, limit, folder, writer))
        child.start()
        writer.close()
        try:
            return replace(_watch(child, reader, limit, cap), name=name)
        finally:
            child.kill()
            child.join()


def _work(contender: Contender, task: object, limit: float, folder: str, out: Connection) -> None:
    os.chdir(folder)
    os.dup2(2, 1)  # what a contender prints must not land in the table
    try:
        out.send(contender(task, Clock(limit)))
    except Exception as error:
        out.send(Measure("", failure=f"{type(error).__name__}: {error}"[:200]))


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
