"""incdb as a contender. It is imported before the clock starts, and works in the current folder."""

import json
import logging
import runpy
import shutil
import statistics
import sys
from contextlib import redirect_stderr
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from benchmarks import lakes
from benchmarks.job import Files, Job, Measure, Refresh, Series
from benchmarks.process import Clock

SOURCE, STATE, OUTPUT = Path("source"), "state.duckdb", "answer.parquet"


class StatementCounter(logging.Handler):
    """Counts the statements that incdb runs, through its SQL log."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        logging.getLogger("incdb.sql").setLevel(logging.DEBUG)
        logging.getLogger("incdb.sql").addHandler(self)
        logging.getLogger("incdb.sql").propagate = False

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


def query(job: Job, clock: Clock) -> Measure:
    """Connect, mine and fetch the answer. For a view with a window, mine only that window."""
    _prepare(job)
    if window := job.get("window"):
        days = pq.read_table(job.files[-1])[job.get("time")].to_pylist()
        recent = f"{job.get('time')} > DATE '{max(days)}' - INTERVAL '{window}'"
        job = job.given(row_filter=recent)
    if job.command_line:
        options = _options(job, "connect", "baskets", "query")
        with clock:
            _command(job.kind.replace("_", "-"), SOURCE, *options, "-o", OUTPUT)
        return clock.measure(answer=pq.read_table(OUTPUT))
    with clock:
        answer = _query(_connect(job), job, str(SOURCE)).arrow()
    return clock.measure(answer=answer)


def contrast_of_customers(job: Job, clock: Clock) -> Measure:
    """Like `query`, for its contrast of one half of the customers with the other."""
    _prepare(job)
    with clock:
        answer = _query(_connect(job), job, str(SOURCE)).contrast("customer % 2 = 0").arrow()
    return clock.measure(answer=answer)


def why_on_view(job: Job, clock: Clock) -> Measure:
    """Time `why` for the first rule of a view, with its sides exchanged."""
    _prepare(job)
    view = _query(_connect(job, state=STATE), job, str(SOURCE)).materialize("answer")
    lhs, rhs, *_ = view.relation().limit(1).fetchall()[0]
    with clock:
        view.why(rhs, lhs)
    return clock.measure()


def published(job: Job, file: str) -> Any:
    """A view that publishes its answer to `file`."""
    _prepare(job)
    query = _query(_connect(job, state=STATE), job, str(SOURCE))
    return query.materialize("answer", publish=file)


def follow(series: Series, clock: Clock) -> Measure:
    """Time a view's first build and its refresh at each stage. The measure has their mean."""
    _prepare(series.job)
    view = _CommandLineView(series) if series.job.command_line else _PythonView(series)
    with clock:
        view.build()
    build = clock.measure("first build")
    statements, held, refreshes = StatementCounter(), series.job.files, []
    for files in series.stages:
        view.change_source(held, files)
        held, statements.count = files, 0
        with clock:
            strategy, passes = view.refresh()
        refresh = Refresh(clock.seconds, strategy, passes, statements.count)
        refreshes.append(replace(refresh, state_bytes=view.reopen()) if series.reopen else refresh)
    clock.seconds = statistics.fmean(refresh.seconds for refresh in refreshes)
    return clock.measure(answer=view.answer(), refreshes=tuple(refreshes), parts=(build,))


def stage(held: Files, files: Files) -> None:
    """Make the source folder hold `files`, without touching those that it already has."""
    for file in set(held) - set(files):
        (SOURCE / file.name).unlink()
    for file in set(files) - set(held):
        shutil.copy2(file, SOURCE)


class _PythonView:
    def __init__(self, series: Series):
        import duckdb

        self.series, job = series, series.job
        self.source: object = str(SOURCE)
        self.place: dict[str, Any] = {"state": STATE}
        if series.in_table:
            self.source, self.place = "sales", {"database": duckdb.connect(STATE)}
            self.place["database"].read_parquet(list(map(str, job.files))).create("sales")
        elif series.lake:
            self.lake = lakes.FORMATS[series.lake](Path("lake").absolute(), job.files)
            self.source = self.lake.source
        self.db = _connect(job, **self.place)

    def build(self) -> None:
        job, strategy = self.series.job, self.series.strategy
        self.view = _query(self.db, job, self.source).materialize(
            "answer",
            strategy="auto" if strategy == "remine" else strategy,
            **job.arguments_of("materialize"),
        )

    def change_source(self, held: Files, files: Files) -> None:
        added = tuple(sorted(set(files) - set(held)))
        if self.series.in_table:
            warehouse = self.place["database"]
            warehouse.read_parquet(list(map(str, added))).insert_into("sales")
            warehouse.checkpoint()  # or else the refresh's commit would write these rows
        elif self.series.lake:
            self.lake.append(added)
        else:
            stage(held, files)

    def refresh(self) -> tuple[str, int]:
        run = self.view.refresh(strategy=self.series.strategy)
        return run.strategy, run.history_passes

    def reopen(self) -> int:
        """Close and reopen the state file, and return its size while it was closed."""
        self.db.close()
        size = Path(STATE).stat().st_size
        self.db = _connect(self.series.job, **self.place)
        self.view = self.db.view("answer")
        return size

    def answer(self) -> Any:
        return self.view.arrow()


class _CommandLineView:
    change_source = staticmethod(stage)

    def __init__(self, series: Series):
        self.job = series.job
        self.state = ["--state", STATE, *_options(self.job, "connect")]

    def build(self) -> None:
        options = _options(self.job, "baskets", "query", "materialize")
        _command("create", "answer", SOURCE, "--query", self.job.kind, *self.state, *options)

    def refresh(self) -> tuple[str, int]:
        _command("refresh", *self.state, "-o", "run.json")
        [run] = json.loads(Path("run.json").read_text())
        return run["strategy"], run["history_passes"]

    def answer(self) -> Any:
        _command("show", "answer", *self.state, "-o", OUTPUT)
        return pq.read_table(OUTPUT)


def _prepare(job: Job) -> None:
    if job.checkout:
        sys.path.insert(0, str(job.checkout))
    _connect(job).close()  # loads the modules that incdb imports lazily
    if job.command_line:
        import incdb.cli.app  # noqa: F401
    logging.getLogger("incdb").setLevel(logging.ERROR)
    SOURCE.mkdir()
    stage((), job.files)


def _connect(job: Job, **place: Any) -> Any:
    import incdb

    return incdb.connect(**place, **job.arguments_of("connect"))


def _query(db: Any, job: Job, source: object) -> Any:
    baskets = db.baskets(source, **job.arguments_of("baskets"))
    return getattr(baskets, job.kind)(**job.arguments_of("query"))


def _options(job: Job, *calls: str) -> list[str]:
    """The arguments of these calls, as command-line options."""
    options = []
    for name, value in (pair for call in calls for pair in job.arguments_of(call).items()):
        flag = "partners" if name == "n" else name.replace("_", "-")
        if isinstance(value, bool):
            options.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            options += [f"--{flag}={v}" for v in (value if isinstance(value, list) else [value])]
    return options


def _command(*arguments: object) -> None:
    """Run the command line in this process, where the memory cap and the timeout apply."""
    sys.argv = ["incdb", *map(str, arguments)]
    with redirect_stderr(StringIO()) as messages:
        try:
            runpy.run_module("incdb", run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(messages.getvalue()) from None
