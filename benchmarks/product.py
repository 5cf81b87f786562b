"""incdb as a contender. It is imported before the clock starts, and works in the current folder."""

import io
import shutil
import statistics
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

from benchmarks import lakes
from benchmarks.job import Files, Job, Measure, Refresh, Series
from benchmarks.process import Clock

SOURCE = Path("source")
FIRST_RELEASE = "a7d0f9a"
STATE = Path("state.duckdb")


def query(job: Job, clock: Clock) -> Measure:
    """Connects, mines and fetches the answer."""
    _prepare(job)
    with clock:
        answer = _query(_connect(job), job, str(SOURCE)).arrow()
    return clock.measure(answer=answer)


def materialize(job: Job, clock: Clock) -> Measure:
    """Connects, stores a view in a new state file and closes it."""
    _prepare(job)
    with clock, _connect(job, state=str(STATE)) as db:
        _query(db, job, str(SOURCE)).materialize("answer")
    with _connect(job, state=str(STATE)) as db:
        return clock.measure(answer=db.view("answer").arrow())


def published(job: Job, file: str) -> Any:
    """A view that publishes to `file`."""
    _prepare(job)
    query = _query(_connect(job, state=str(STATE)), job, str(SOURCE))
    return query.materialize("answer", publish=file)


def follow(series: Series, clock: Clock) -> Measure:
    """Times `refresh()` at each stage. The measure's own time is their mean."""
    import duckdb

    job, held, refreshes = series.job, series.job.files, []
    _prepare(job)
    table = duckdb.connect(STATE) if series.in_table else None
    if table:
        table.read_parquet(list(map(str, held))).create("sales")
    place = {"database": table} if table else {"state": str(STATE)}
    db = _connect(job, **place)
    lake = series.lake and lakes.FORMATS[series.lake](Path("lake").absolute(), held)
    source = lake.source if lake else "sales" if table else str(SOURCE)
    with clock:
        view = _view(_query(db, job, source), series)
    for files in series.stages:
        if table:
            _append(table, held, files)
        elif lake:
            lake.append(tuple(sorted(set(files) - set(held))))
        else:
            stage(held, files)
        held = files
        with clock:
            run = view.refresh(strategy=series.strategy)
        size = 0
        if series.reopen:
            db.close()
            size = STATE.stat().st_size
            db = _connect(job, **place)
            view = db.view("answer")
        refreshes.append(Refresh(clock.seconds, run.strategy, run.history_passes, size))
    mean = statistics.fmean(refresh.seconds for refresh in refreshes)
    return Measure("", mean, clock.peak, view.arrow(), tuple(refreshes))


def _prepare(job: Job) -> None:
    if job.first_release:
        _use_first_release()
    _connect(job).close()  # loads whatever incdb imports late
    SOURCE.mkdir()
    stage((), job.files)


def _use_first_release() -> None:
    """Takes it from the repository's history."""
    archive = [
        "git",
        "-C",
        str(Path(__file__).parents[1]),
        "archive",
        FIRST_RELEASE,
        "incdb",
        "sql",
    ]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(archive))) as files:
        files.extractall("release", filter="data")
    sys.path.insert(0, str(Path("release").resolve()))


def stage(held: Files, files: Files) -> None:
    """Makes the source folder hold `files`, leaving alone those that it has already."""
    for file in set(held) - set(files):
        (SOURCE / file.name).unlink()
    for file in set(files) - set(held):
        shutil.copy2(file, SOURCE)


def _append(warehouse: Any, held: Files, files: Files) -> None:
    for file in sorted(set(files) - set(held)):
        warehouse.read_parquet(str(file)).insert_into("sales")
    warehouse.checkpoint()  # or the refresh's commit would write the warehouse's rows


def _connect(job: Job, **place: Any) -> Any:
    import incdb

    return incdb.connect(**place, threads=job.threads, memory_limit=job.memory_limit)


def _query(db: Any, job: Job, source: object) -> Any:
    info = str(job.item_info) if job.item_info else None
    more = {name: getattr(job, name) for name in ("customer", "value") if getattr(job, name)}
    baskets = db.baskets(source, tid=job.tid, item=job.item, time=job.time, item_info=info, **more)
    if job.partners:
        return baskets.related(job.partners, where=job.where, by=job.by)
    options = {
        "min_support": job.min_support,
        "min_count": job.min_count,
        "where": job.where,
        "by": job.by,
    }
    if job.adjust:
        options["adjust"] = job.adjust
    if job.min_confidence:
        return baskets.rules(**options, min_confidence=job.min_confidence)
    return baskets.itemsets(**options)


def _view(query: Any, series: Series) -> Any:
    strategy = "auto" if series.strategy == "remine" else series.strategy
    slack = {} if series.slack is None else {"slack": series.slack}
    return query.materialize("answer", strategy=strategy, window=series.window, **slack)
