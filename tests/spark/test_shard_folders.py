"""The folder of shards: what is kept, what is cleaned up, and what happens without it."""

import os
import shutil
from pathlib import Path

import brute
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines

import incdb
from incdb.analysis.trend_periods import Timeline
from incdb.engine.engine import Engine

FIRST, LATER = ["AB", "AC", "AB", "C"], ["BC", "BC", "B"]


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "sales").mkdir()
    pq.write_table(lines(FIRST), folder / "1.parquet")
    return folder


@pytest.fixture
def state(tmp_path, source, sharded):
    """A state file with the view `often`, whose source has grown since."""
    make(path := tmp_path / "state.duckdb", source, sharded)
    pq.write_table(lines(LATER, first=10), source / "2.parquet")
    return path


def make(state, source, connecting, name="often", **options):
    with incdb.connect(state=state, **connecting) as db:
        db.baskets(source, tid="tid", item="item").itemsets(0.25).materialize(name, **options)


def check_refresh(state, connecting):
    with incdb.connect(state=state, **connecting) as db:
        db.view("often").refresh()
        assert itemsets_of(db.view("often")) == brute.itemsets(FIRST + LATER, 0.25)


def files(sharded):
    return set(sharded["storage"].glob("*/*"))


@pytest.mark.slow
def test_a_failed_refresh_or_an_explanation_leaves_the_files_as_they_were(state, sharded):
    def fail(stage):
        if stage == "writing the answer":
            assert files(sharded) > before
            raise OSError

    before = files(sharded)
    with incdb.connect(state=state, progress=fail, **sharded) as db:
        assert "3 baskets added" in db.view("often").explain()
        with pytest.raises(OSError):
            db.view("often").refresh()
        assert itemsets_of(db.view("often")) == brute.itemsets(FIRST, 0.25)
    assert files(sharded) == before
    check_refresh(state, sharded)


@pytest.mark.slow
def test_orphans_go_and_other_files_stay(state, sharded):
    shard, storage = files(sharded).pop(), sharded["storage"]
    orphan, theirs = shard.with_stem("orphan"), [shard.with_name("notes.txt"), storage / "a.shard"]
    dead, busy = storage / "_incdb-scratch-dead", storage / "_incdb-scratch-busy"
    for path in (orphan, *theirs, dead / "a.shard", busy / "a.shard"):
        path.parent.mkdir(exist_ok=True)
        shutil.copy(shard, path)
    os.utime(dead, (0, 0))
    check_refresh(state, sharded)
    assert not orphan.exists() and not dead.exists()
    assert all(path.exists() for path in (*theirs, busy))


@pytest.mark.slow
def test_dropping_the_last_view_removes_every_shard(state, sharded):
    with incdb.connect(state=state, **sharded) as db:
        db.view("often").refresh()
        db.view("often").drop()
    assert not files(sharded)


@pytest.mark.slow
def test_states_share_a_storage(state, source, sharded, tmp_path):
    make(tmp_path / "other.duckdb", source, sharded)
    copy = shutil.copy(state, tmp_path / "copy.duckdb")
    check_refresh(copy, sharded)
    for path in (copy, tmp_path / "other.duckdb"):
        with incdb.connect(state=path, **sharded) as db:
            db.view("often").drop()
    check_refresh(state, sharded)


@pytest.mark.slow
def test_the_state_and_the_storage_can_move(state, sharded, tmp_path):
    moved = {**sharded, "storage": sharded["storage"].rename(tmp_path / "store=[1]'s")}
    check_refresh(state.rename(tmp_path / "renamed.duckdb"), moved)


@pytest.mark.slow
def test_shards_are_no_part_of_the_source_around_them(source, sharded, tmp_path):
    inside = {**sharded, "storage": source}
    make(tmp_path / "state.duckdb", f"{source}/**", inside)
    pq.write_table(lines(LATER, first=10), source / "2.parquet")
    check_refresh(tmp_path / "state.duckdb", inside)


@pytest.mark.slow
def test_an_interruption_at_any_statement_loses_no_shard(state, sharded, monkeypatch):
    """Up to the refresh's first job. The failure is then logged, which cleans up too."""
    before, run, left = files(sharded), Engine.run, [0]

    def interrupted(engine, statement, values=None):
        left[0] -= 1
        if left[0] == 0:
            raise KeyboardInterrupt
        return run(engine, statement, values)

    with incdb.connect(state=state, **sharded) as db:
        view = db.view("often")
        monkeypatch.setattr(Engine, "run", interrupted)
        for statements in range(1, 30):
            left[0] = statements
            with pytest.raises(KeyboardInterrupt):
                view.refresh()
            assert files(sharded) == before


@pytest.mark.slow
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_lost_shards_are_named_and_the_view_can_be_made_again(harm, state, source, sharded):
    make(state, source, sharded, "second")
    check_refresh(state, sharded)
    for path in files(sharded):
        harm(path)
    with pytest.raises(incdb.StateError, match=r"shards are not in .*replace=True"):
        check_refresh(state, sharded)
    make(state, source, sharded, replace=True)
    check_refresh(state, sharded)


@pytest.mark.slow
def test_a_reader_whose_shards_a_refresh_removes_is_told_to_try_again(
    state, source, sharded, monkeypatch
):
    cut = Timeline.cut

    def refresh_before_reading(*arguments):
        (source / "1.parquet").unlink()
        with incdb.connect(state=state, **sharded) as other:
            other.view("often").refresh()
        return cut(*arguments)

    check_refresh(state, sharded)
    monkeypatch.setattr(Timeline, "cut", refresh_before_reading)
    with (
        incdb.connect(state=state, **sharded) as db,
        pytest.raises(incdb.StateError, match=r"another connection .* Try again"),
    ):
        db.view("often").trends()


def test_a_storage_that_cannot_be_written(source, sharded):
    with incdb.connect(**sharded) as db, pytest.raises(incdb.StateError, match="Cannot write in"):
        sharded["storage"].write_text("")
        db.baskets(source, tid="tid", item="item").itemsets(0.25).df()


@pytest.mark.slow
def test_without_spark_a_view_can_be_read_but_not_changed(state, source, sharded):
    with incdb.connect(state=state) as db:
        view = db.view("often")
        assert itemsets_of(view) == brute.itemsets(FIRST, 0.25)
        calls = view.refresh, view.verify, view.trends, lambda: view.alter(min_count=1)
        for call in calls:
            with pytest.raises(incdb.UsageError, match="made on Spark"):
                call()
    make(state, source, {}, "here")
    check_refresh(state, sharded)


@pytest.mark.slow
def test_a_view_moves_back_from_spark(state, source, sharded):
    make(state, source, {}, replace=True)
    check_refresh(state, {})
    check_refresh(state, sharded)
    assert not files(sharded)


@pytest.mark.slow
def test_a_view_made_without_spark_stays_in_the_state(source, sharded, tmp_path):
    make(state := tmp_path / "state.duckdb", source, {})
    pq.write_table(lines(LATER, first=10), source / "2.parquet")
    check_refresh(state, sharded)
    with incdb.connect(state=state, **sharded) as db:
        db.view("often").verify()
    assert not sharded["storage"].exists()
    make(state, source, sharded, replace=True)
    assert files(sharded)
    check_refresh(state, sharded)


@pytest.mark.slow
def test_a_view_on_spark_cannot_move_to_a_source_that_spark_does_not_read(state, source, sharded):
    with incdb.connect(state=state, **sharded) as db:
        db.relocate(source, f"select * from '{source}/*.parquet'")
        with pytest.raises(incdb.SourceError, match="the SELECT is none of those"):
            db.view("often").refresh()


def test_a_view_needs_a_state_file(source, sharded):
    with pytest.raises(incdb.UsageError, match="state="):
        make(None, source, sharded)
    assert not files(sharded)


def test_a_first_view_that_fails_leaves_nothing(source, sharded, tmp_path):
    with pytest.raises(incdb.BudgetError):
        make(tmp_path / "state.duckdb", source, {**sharded, "budget": 1})
    assert not (tmp_path / "state.duckdb").exists()
    assert not list(sharded["storage"].iterdir())


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"storage": None}, "go together"),
        ({"spark": None}, "go together"),
        ({"spark": "local[2]"}, "SparkSession"),
        ({"storage": "https://host.invalid/shards"}, "s3://bucket"),
        ({"storage": "no/such/place"}, "must be a folder"),
        ({"storage": __file__}, "must be a folder"),
    ],
)
def test_mistakes_in_connecting(given, told, sharded):
    with pytest.raises(incdb.UsageError, match=told):
        incdb.connect(**sharded | given)


@pytest.mark.parametrize("field", ["versions", "folder"])
def test_an_executor_that_is_set_up_otherwise(field, source, sharded, monkeypatch):
    from dataclasses import replace

    from incdb.spark.jobs import Jobs

    setup = Jobs.setup
    monkeypatch.setattr(
        Jobs, "setup", lambda jobs, **given: replace(setup(jobs, **given), **{field: "other"})
    )
    with incdb.connect(**sharded) as db, pytest.raises(incdb.ClusterError, match="n executor"):
        db.baskets(source, tid="tid", item="item").itemsets(0.25).df()
