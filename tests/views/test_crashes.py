"""After kill -9, Ctrl-C, a full disk or a lack of memory, a view is whole and the next run exact.

INCDB_KILLS is the number of kills, and INCDB_FIRST_KILL the seed of the first.
"""

import os
import random
import resource
import shutil
import signal
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from helpers import itemsets_of, records
from night import Shop, in_another_process, processes, published

import incdb

FIRST = int(os.environ.get("INCDB_FIRST_KILL", 0))
KILLS = range(FIRST, FIRST + int(os.environ.get("INCDB_KILLS", 4)))
WORK = ["materialize", "icap", "nfup", "remine"]


def prepare(folder, work):
    shop = Shop(folder)
    if work == "materialize":
        return shop, None
    with shop.connect() as db:
        shop.create(db, strategy="nfup" if work == "nfup" else "icap", publish=shop.published)
    old = shop.answer()
    shop.deliver()
    assert shop.answer() != old
    return shop, old


def do(shop, work, pipe):
    with incdb.connect() as db:  # so that the time goes on the work, and not on imports
        db.sql("select $x", {"x": 1}).fetchall()
    pipe.send("starting")
    with shop.connect() as db:
        if work == "materialize":
            shop.create(db, publish=shop.published)
        else:
            assert db.view("often").refresh(work).strategy == work
    pipe.send("done")


def start(shop, work):
    ours, theirs = processes.Pipe()
    worker = processes.Process(target=do, args=(shop, work, theirs))
    worker.start()
    theirs.close()
    ours.recv()
    return worker, ours


@pytest.fixture(scope="module")
def seconds(tmp_path_factory):
    """How long each kind of work takes when it is left alone."""
    taken = {}
    for work in WORK:
        worker, pipe = start(prepare(tmp_path_factory.mktemp(work), work)[0], work)
        began = time.perf_counter()
        pipe.recv()
        taken[work] = time.perf_counter() - began
        worker.join()
    return taken


@pytest.mark.parametrize("seed", KILLS)
def test_kill_9(seed, seconds, tmp_path, record_property):
    work = WORK[seed % len(WORK)]
    shop, old = prepare(tmp_path, work)
    worker, _pipe = start(shop, work)
    time.sleep(random.Random(seed).uniform(0, seconds[work]))
    worker.kill()
    worker.join()

    with shop.connect() as db:
        found = itemsets_of(db.view("often")) if db.views() else None
        shown = published(shop.published) if shop.published.exists() else None
        assert found in (old, shop.answer())
        assert shown in (old, found)
        record_property("outcome", (worker.exitcode, "old" if found == old else "new"))
        if found is None:
            shop.create(db, publish=shop.published)
        shop.deliver()
        shop.check_next_refresh(db)
    assert published(shop.published) == shop.answer()
    assert not list(tmp_path.glob("*.tmp"))


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["finding the change", "writing the answer"])
def test_ctrl_c_between_statements(stage, tmp_path):
    shop, old = prepare(tmp_path, "icap")
    stages = [stage]

    def press(reached):
        if reached in stages:
            stages.clear()
            signal.raise_signal(signal.SIGINT)

    with shop.connect(progress=press) as db:
        with pytest.raises(KeyboardInterrupt):
            db.view("often").refresh()
        assert itemsets_of(db.view("often")) == published(shop.published) == old
        assert records(db.view("often").runs())[-1]["error"] == "Interrupted."
        assert db.status()[0].health == "ok"
        shop.check_next_refresh(db)


def as_on_spark(number, frame):
    raise KeyboardInterrupt


as_on_spark.__module__ = "pyspark.core.context"


@pytest.mark.slow
@pytest.mark.parametrize("handler", [signal.default_int_handler, as_on_spark])
@pytest.mark.parametrize("apart", [False, True])
def test_ctrl_c_inside_a_long_statement(apart, handler, tmp_path, request):
    earlier = signal.signal(signal.SIGINT, handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    shop, warehouse = Shop(tmp_path), tmp_path / "shop.duckdb"
    with duckdb.connect(warehouse) as con:
        con.execute("create macro delay() as 1")
    slow = f"from '{shop.sales}/*.parquet' where (select sum(hash(range)) from range(delay())) >= 0"

    def set_delay(rows):
        with duckdb.connect(warehouse) as con:
            con.execute(f"create or replace macro delay() as {rows}")

    with incdb.connect(warehouse, state=shop.state if apart else None, threads=8) as db:
        view, old = shop.create(db, source=slow), shop.answer()
        shop.deliver()
        set_delay(10**13)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            view.refresh()
        assert itemsets_of(view) == old
        set_delay(1)
        shop.check_next_refresh(db)


def refresh_on_a_full_disk(shop, room):
    """Gives the error, and the answer that the same connection then reads; then makes room."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits, error = resource.getrlimit(resource.RLIMIT_FSIZE), None
    with shop.connect() as db:
        db.sql("set checkpoint_threshold = '1KB'" if room > 100_000 else "select 1")
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            db.view("often").refresh()
        except incdb.Error as raised:
            error = raised
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        found = itemsets_of(db.view("often")), published(shop.published)
        shop.check_next_refresh(db)
    return error, *found


@pytest.mark.parametrize("room", [0, 6_000, 200_000], ids=["publishing", "commit", "checkpoint"])
def test_a_full_disk(room, tmp_path):
    shop, old = prepare(tmp_path, "icap")
    error, found, shown = in_another_process(refresh_on_a_full_disk, shop, room)
    assert isinstance(error, incdb.ResourceError)
    assert "disk is full" in str(error)
    assert found in (old, shop.answer())
    assert shown in (old, found)
    assert shop.stored() == published(shop.published) == shop.answer()
    assert not list(tmp_path.glob("*.tmp"))


def test_memory_runs_out(tmp_path):
    shop, old = prepare(tmp_path, "icap")
    with shop.connect() as db:
        view = db.view("often")
        db.sql("set memory_limit = '3MB'")
        with pytest.raises(incdb.ResourceError, match="memory_limit"):
            view.refresh()
        db.sql("set memory_limit = '1GB'")  # DuckDB 1.5 ignores a RESET
        assert itemsets_of(view) == old
        shop.check_next_refresh(db)


def test_a_crash_before_publishing_is_healed(tmp_path):
    shop, _ = prepare(tmp_path, "icap")
    before = shutil.copy(shop.published, tmp_path / ".often.parquet.0-0.tmp")
    with shop.connect() as db:
        stale = shop.published.read_bytes()
        db.view("often").refresh()
        shop.published.write_bytes(stale)
        assert db.view("often").refresh().strategy == "none"
    assert published(shop.published) == shop.answer()
    assert not before.exists()


def test_a_failed_first_view_leaves_no_file(tmp_path):
    shop = Shop(tmp_path)
    with shop.connect(budget=2) as db, pytest.raises(incdb.BudgetError):
        shop.create(db, publish=shop.published)
    assert list(tmp_path.iterdir()) == [shop.sales]


def deploy(shop, db, **keys):
    keys = {"source": shop.sales, "tid": "tid", "item": "item", "publish": shop.published} | keys
    file = shop.folder / "views.toml"
    lines = [f"{key} = '{value}'" for key, value in keys.items()]
    file.write_text("\n".join(["[views.often]", "min_support = 0.1", *lines]))
    return db.apply(file)


def die_before_publishing(shop, work):
    Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    with shop.connect() as db:
        if work == "apply":
            deploy(shop, db, schedule="@yearly")
        elif work == "alter":
            db.view("often").alter(min_support=0.1)
        else:
            shop.create(db, publish=shop.published, replace=work == "create")


@pytest.mark.parametrize("work", ["apply", "refresh", "create", "alter"])
def test_a_view_is_due_until_its_file_is_current(work, tmp_path):
    shop, _ = prepare(tmp_path, "icap")
    with shop.connect() as db:
        if work == "refresh":
            shop.create(db, publish=shop.published, replace=True)
            shop.deliver()
        elif work == "alter":
            db.view("often").refresh()
            db.view("often").alter(min_support=0.3)
        old = published(shop.published)
        assert db.status()[0].health == "ok"
    worker = processes.Process(target=die_before_publishing, args=(shop, work))
    worker.start()
    worker.join()
    assert worker.exitcode == -signal.SIGKILL
    assert shop.stored() == shop.answer() != published(shop.published) == old
    with shop.connect(clock=lambda: datetime.now(UTC) + timedelta(hours=2)) as db:
        assert db.status()[0].health == "overdue"
    with shop.connect() as db:
        assert db.status()[0].health == "due"
        if work == "apply":
            assert deploy(shop, db, schedule="@yearly") == {"often": "unchanged"}
        else:
            assert list(db.refresh_due()) == ["often"]
        assert (db.status()[0].health, db.refresh_due()) == ("ok", {})
    assert published(shop.published) == shop.answer()
