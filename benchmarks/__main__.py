"""Runs benchmarks and prints a Markdown table for each. The status is 1 if any answers differ."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.bench import Bench
from benchmarks.data import AbsentError, Data
from benchmarks.report import HEADER, Row, hardware
from benchmarks.suites import (
    acting,
    constraints,
    daily,
    mining,
    page,
    planner,
    refresh,
    related,
    scaling,
    shapes,
    sources,
    spark,
    startup,
)

Benchmark = Callable[[Bench], Iterator[Row]]

ORDER: tuple[Benchmark, ...] = (
    startup.startup,
    mining.first,
    mining.threads,
    mining.real,
    mining.rules,
    scaling.scaling,
    refresh.refresh,
    refresh.delete,
    sources.many_files,
    sources.lakes,
    constraints.constraints,
    constraints.constrained_refresh,
    constraints.narrow,
    shapes.daily,
    shapes.ids,
    shapes.catalogue,
    shapes.segments,
    acting.acting,
    shapes.since_first_release,
    daily.replay,
    daily.state,
    related.related,
    related.serving,
    related.hit_rates,
    planner.planner,
    page.page,
    mining.first_10m,
    mining.memory_10m,
    refresh.refresh_10m,
    spark.spark_small,
    spark.spark,
)
BENCHMARKS = {benchmark.__name__.replace("_", "-"): benchmark for benchmark in ORDER}


def main() -> int:
    options = _options()
    data = Data(options.data.resolve())
    bench = Bench(data, options.scale, options.repeats, options.timeout, options.memory * 1e9)
    print(f"{hardware()}. Scale {bench.scale:g}, median of {bench.repeats}.")
    rows = [row for name in options.names or BENCHMARKS for row in _table(name, bench)]
    met = [row.met for row in rows if row.met is not None]
    differ = sum(row.agree is False for row in rows)
    print(f"\n{sum(met)} of {len(met)} targets met. Answers differ in {differ} rows.")
    return int(differ > 0)


def _table(name: str, bench: Bench) -> Iterator[Row]:
    """Prints a benchmark's rows as they are measured."""
    start = time.perf_counter()
    print(f"\n## {name}\n\n{BENCHMARKS[name].__doc__}\n\n{HEADER}", flush=True)
    try:
        for row in BENCHMARKS[name](bench):
            print(row, flush=True)
            yield row
    except AbsentError as error:
        print(Row("skipped", error))
    print(f"\nThis took {time.perf_counter() - start:.0f} s.", flush=True)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="\n".join(f"{name:20} {run.__doc__}" for name, run in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    folder = Path(tempfile.gettempdir()) / "incdb-benchmarks"
    memory = 0.7 * psutil.virtual_memory().total / 1e9
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="benchmarks from the list below (default: all)")
    add("--scale", type=float, default=1, help="shrinks the sizes: 0.02 is a smoke run")
    add("--repeats", type=int, default=3, help="tries to take the median of (default: 3)")
    add("--data", type=Path, default=folder, help=f"keeps generated data (default: {folder})")
    add("--timeout", type=float, default=300, help="seconds for one timed step (default: 300)")
    add("--memory", type=float, default=memory, help="GB for one process (default: 70%% of all)")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    if min(options.scale, options.repeats, options.timeout, options.memory) <= 0:
        parser.error("--scale, --repeats, --timeout and --memory must be above zero")
    return options


if __name__ == "__main__":
    sys.exit(main())
