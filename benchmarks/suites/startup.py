"""How long it takes before any work begins."""

import statistics
import subprocess
import sys
import time
from functools import partial

from benchmarks.bench import Bench
from benchmarks.table import Row, Table, times


def start(arguments: list[str], bench: Bench) -> Row:
    ours = _seconds(bench, [sys.executable, *arguments])
    base = _seconds(bench, [sys.executable, "-c", "import duckdb"])
    return Row(f"{ours:.3f} s", f"{base:.3f} s", times(ours / base))


def _seconds(bench: Bench, command: list[str]) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, timeout=bench.timeout)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(bench.repeat))


STARTUP = Table(
    "startup",
    "Start-up",
    "A new process from start to end, against one that imports DuckDB.",
    {
        "`import incdb`": partial(start, ["-c", "import incdb"]),
        "`incdb --help`": partial(start, ["-m", "incdb", "--help"]),
    },
)
