"""Runs benchmarks and prints their tables in Markdown. The exit status is 1 if answers differ."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

import cpuinfo
import psutil

from benchmarks.bench import Bench
from benchmarks.data import AbsentError, Data
from benchmarks.peers import PEERS
from benchmarks.process import preload
from benchmarks.suites import DEFAULT, TABLES
from benchmarks.table import HEADER, Case, Row, Table, ratio

PACKAGES = ("duckdb", "pyfim", "rusket", "mlxtend", "efficient-apriori", "implicit", "pyspark")
MAX_SLOWDOWN = 1.1  # of a refresh, against the baseline


def main() -> int:
    options = _parse_options()
    if options.list:
        for table in options.tables:
            print(*(f"{table.name:12} {case}" for case in table.cases), sep="\n")
        return 0
    shared = set.intersection(*(set(table.preloads) for table in options.tables))
    preload(*(() if options.baseline else sorted(shared)))
    with tempfile.TemporaryDirectory(prefix="incdb-answers-") as answers:
        bench = Bench(
            data=Data(options.data.resolve(), options.scale),
            answers=Path(answers),
            scale=options.scale,
            repeat=options.repeat,
            timeout=options.timeout,
            memory=options.memory * 1e9,
            peers=options.peer or list(PEERS),
            baseline=options.baseline and options.baseline.resolve(),
            timer=time.process_time if options.cpu else time.perf_counter,
        )
        tries = "a single run" if bench.repeat == 1 else f"the median of {bench.repeat} runs"
        measured = "CPU time" if options.cpu else "time"
        print(f"{_machine()}. The scale is {bench.scale:g}, and a query's {measured} is {tries}.")
        rows = [row for table in options.tables for row in _print_table(table, bench)]
    met = [row.met for row in rows if row.met is not None]
    differ = sum(row.agree is False for row in rows)
    print(f"\n{sum(met)} of {len(met)} targets are met. Answers differ in {differ} rows.")
    return int(differ > 0)


def _print_table(table: Table, bench: Bench) -> Iterator[Row]:
    """Print a table's rows as they are measured."""
    start = time.perf_counter()
    print(f"\n## {table.title}\n\n{table.description}\n\n{HEADER}", flush=True)
    for name, case in table.cases.items():
        for row in _run(case, bench):
            print(row.markdown(name), flush=True)
            yield row
    print(f"{table.name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)


def _run(case: Case, bench: Bench) -> Iterator[Row]:
    """The rows of a case, then those that compare its refreshes with the baseline's."""
    bench.new_views.clear()
    try:
        rows = case(bench)
        yield from [rows] if isinstance(rows, Row) else rows
    except AbsentError as error:
        yield Row(f"skipped, because {error}")
    for series in list(bench.new_views) if bench.baseline else ():
        old = bench.view(replace(series, job=replace(series.job, checkout=bench.baseline)))
        old = replace(old, name="baseline")
        yield ratio(bench.view(series), old, MAX_SLOWDOWN, detail="against the baseline")


def _machine() -> str:
    installed = {package.name.lower().replace("_", "-"): package for package in distributions()}
    versions = (f"{name} {installed[name].version}" for name in PACKAGES if name in installed)
    return (
        f"{cpuinfo.get_cpu_info().get('brand_raw', platform.machine())}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}; {', '.join(versions)}"
    )


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="tables:\n" + "\n".join(f"  {name:14} {t.title}" for name, t in TABLES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    folder = Path(tempfile.gettempdir()) / "incdb-benchmarks"
    memory = 0.7 * psutil.virtual_memory().total / 1e9
    add = parser.add_argument
    add("names", nargs="*", metavar="TABLE", help=f"tables, or all (default: {' '.join(DEFAULT)})")
    add("--rows", type=re.compile, metavar="REGEX", help="runs only the rows whose names match")
    add("--skip", type=re.compile, metavar="REGEX", help="leaves out the rows whose names match")
    add("--list", action="store_true", help="prints the selected rows' names, and runs nothing")
    add("--scale", type=float, default=1, help="shrinks the data: 0.02 is a smoke test")
    add("--repeat", type=int, default=3, help="runs of a query to take the median of (default: 3)")
    add("--cpu", action="store_true", help="measures CPU time, which varies less on a busy machine")
    add("--data", type=Path, default=folder, help=f"caches generated data (default: {folder})")
    add("--baseline", type=Path, metavar="PATH", help="also runs each refresh with this checkout")
    add("--peer", action="append", help=f"tries only this one, of: {', '.join(PEERS)}; repeatable")
    add("--timeout", type=float, default=300, help="seconds for one timed step (default: 300)")
    add("--memory", type=float, default=memory, help="GB for one process (default: 70%% of all)")
    options = parser.parse_args()

    names = list(TABLES) if options.names == ["all"] else options.names or DEFAULT
    if unknown := [name for name in names if name not in TABLES]:
        parser.error(f"no table is named {unknown[0]}; choose from {', '.join(TABLES)}")
    if min(options.scale, options.repeat, options.timeout, options.memory) <= 0:
        parser.error("--scale, --repeat, --timeout and --memory must be above zero")
    if options.baseline and not (options.baseline / "incdb" / "__init__.py").exists():
        parser.error(f"{options.baseline} is not a checkout of incdb")
    selected = (_select(TABLES[name], options.rows, options.skip) for name in names)
    options.tables = [table for table in selected if table.cases]
    if not options.tables:
        parser.error(f"no row of {', '.join(names)} is selected; --list prints their names")
    return options


def _select(table: Table, rows: re.Pattern[str] | None, skip: re.Pattern[str] | None) -> Table:
    cases = {
        name: case
        for name, case in table.cases.items()
        if (not rows or rows.search(name)) and not (skip and skip.search(name))
    }
    return replace(table, cases=cases)


if __name__ == "__main__":
    sys.exit(main())
