"""How long it takes before any work begins."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.report import Row, times


def startup(bench: Bench) -> Iterator[Row]:
    """A new process, from its start to its end, against one that imports DuckDB."""
    commands = {
        "`import incdb`": [sys.executable, "-c", "import incdb"],
        "`incdb --help`": [str(Path(sys.executable).with_name("incdb")), "--help"],
    }
    base = _seconds(bench, [sys.executable, "-c", "import duckdb"])
    for work, command in commands.items():
        try:
            ours = _seconds(bench, command)
        except (OSError, subprocess.SubprocessError) as error:
            yield Row(work, error, met=False)
        else:
            yield Row(work, f"{ours:.3f} s", f"{base:.3f} s", times(ours / base, " the time"))


def _seconds(bench: Bench, command: list[str]) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, timeout=bench.timeout)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(bench.repeats))
