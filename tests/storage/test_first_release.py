"""Views that earlier releases stored open whole and refresh exactly, on every kind of source.

That includes views that 0.1.0 let drift. Each release is installed from the repository's history,
which needs a package index.
"""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import first_release
import pyarrow.parquet as pq
import pytest
from first_release import DRIFTS, VIEWS, connect, first_steps, load_day, shown
from helpers import itemsets_of, rules_of
from night import Clock

import incdb

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
COMMITS = {"0.1.0": "a7d0f9a", "0.2.0": "db3c918"}


@pytest.fixture(scope="module")
def released(request, tmp_path_factory):
    """Runs first_release.py with a release, by default 0.1.0, and gives what it pickled."""
    release = getattr(request, "param", "0.1.0")
    folder, commit = tmp_path_factory.mktemp("released"), COMMITS[release]
    archive = ["git", "archive", f"--output={folder}/incdb.tar.gz", "--prefix=incdb/", commit]
    if subprocess.run(archive, cwd=ROOT).returncode:
        pytest.skip(f"the repository's history, with {commit}, is not here")
    install = "-m", "pip", "install", "--quiet", "--no-deps", "--target", "site", "incdb.tar.gz"
    subprocess.run([sys.executable, *install], cwd=folder, check=True)

    def run(task, place, *more):
        place.mkdir(exist_ok=True)
        command = [sys.executable, first_release.__file__, task, place, *more]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(folder / "site")}, check=True)
        return task == "walk" or pickle.loads((place / "shown.pickle").read_bytes())

    run.views = first_release.views_of(release)
    return run


def expected(folder, cases):
    with duckdb.connect(folder / "shop.duckdb", read_only=True) as con:
        return {name: case.expected(con) for name, case in cases.items()}


def published(folder):
    return {name: pq.read_table(folder / f"{name}.parquet").to_pylist() for name in SCHEDULED}


SCHEDULED = [name for name, case in VIEWS.items() if "schedule" in case.view]


@pytest.mark.parametrize(
    ("place", "released"),
    [("beside", "0.1.0"), ("apart", "0.1.0"), ("apart", "0.2.0")],
    indirect=["released"],
)
def test_views_open_whole_and_carry_on(place, released, tmp_path):
    folder, clock = tmp_path / place, Clock("2025-01-05 00:00Z")
    before, files = released("views", folder), published(folder)
    assert before.keys() == released.views.keys()
    assert before["parquet"]["status"]["health"] == "failing"
    stored = [path.read_bytes() for path in sorted(folder.glob("*.duckdb"))]
    for read_only in (True, False, True):
        with connect(folder, clock=clock, read_only=read_only) as db:
            for name, now in shown(db).items():
                assert now == before[name], name
        if stored:
            assert [path.read_bytes() for path in sorted(folder.glob("*.duckdb"))] == stored
            stored = None
    assert published(folder) == files

    for day in (None, 4, 5):
        if day:
            load_day(folder, day)
        clock.pass_(days=1)
        right = expected(folder, released.views)
        with connect(folder, clock=clock) as db:
            assert {name: run.error for name, run in db.refresh_due().items()} == dict.fromkeys(
                SCHEDULED
            )
            for name, case in released.views.items():
                view = db.view(name)
                if name not in SCHEDULED:
                    view.refresh()
                assert case.found(view) == right[name], name
                if day == 5:
                    view.verify()
                    assert set(before[name]["runs"][1]) < set(
                        first_release.first_columns_of_runs(view)[1]
                    )
            for name, rows in published(folder).items():
                answer = db.view(name).arrow()
                assert sorted(str([row[c] for c in answer.column_names]) for row in rows) == sorted(
                    str(list(row.values())) for row in answer.to_pylist()
                )
                if not day:
                    assert {row["row_id"] for row in rows} == {row["row_id"] for row in files[name]}


@pytest.fixture(scope="module")
def drifted(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drifted")
    return folder, released("drifts", folder)


@pytest.mark.parametrize("name", DRIFTS)
def test_a_plain_refresh_mends_a_view_that_had_drifted(name, drifted):
    (folder, before), (case, _) = drifted, DRIFTS[name]
    right = expected(folder, {name: case})[name]
    with connect(folder) as db:
        view = db.view(name)
        assert case.found(view) == before[name]
        assert before[name] != right or name == "colliding"  # which drifts as threads happen to run
        view.refresh()
        assert case.found(view) == right
        view.verify()


@pytest.mark.parametrize("released", COMMITS, indirect=True)
def test_a_view_accepts_only_the_shapes_that_its_files_had(released, tmp_path):
    before = released("shapes", tmp_path)
    items = {row["itemset"][0] for row in before["quantities"]}
    joined = first_release.SHAPES["quantities"].replace("\n1,", "\n3,").replace("\n2,", "\n4,")
    with incdb.connect(state=tmp_path / "state.duckdb") as db:
        plain, quantities = db.view("plain"), db.view("quantities")
        (tmp_path / "plain" / "2.csv").write_text('tid,item\n3,"tea,jam"\n4,"jam,tea"\n')
        with pytest.raises(incdb.SourceError, match=r"2\.csv.*separator=','"):
            plain.refresh()

        quantities.refresh()
        (tmp_path / "quantities" / "2.csv").write_text(joined.replace("1×", "5×"), encoding="utf-8")
        quantities.refresh()
        assert quantities.baskets == 4
        assert all("×" in item for itemset in itemsets_of(quantities) for item in itemset)
        assert items < {itemset[0] for itemset in itemsets_of(quantities)}
        (tmp_path / "quantities" / "3.csv").write_text("tid,item\n2.02401E+17,tea\n")
        with pytest.raises(incdb.SourceError, match=r"3\.csv has ids"):
            quantities.refresh()


@pytest.mark.parametrize("released", ["0.2.0"], indirect=True)
def test_next_rules_on_text_ids_are_mined_again(released, tmp_path):
    (row,) = released("shapes", tmp_path)["orders"]
    assert (row["lhs"], row["rhs"]) == (["case"], ["phone"])
    with incdb.connect(state=tmp_path / "state.duckdb") as db:
        view = db.view("orders")
        view.refresh()
        assert list(rules_of(view)) == [(("phone",), ("case",))]


@pytest.mark.parametrize("seed", range(6))
def test_random_views_carry_on(seed, released, tmp_path):
    """Both releases take the same first steps, and this one goes on from the other's files."""
    (folder := tmp_path / "shop").mkdir()
    walk = first_steps(seed, folder)
    shutil.rmtree(folder)
    released("walk", folder, str(seed))
    walk.resume(8)


@pytest.mark.parametrize("released", COMMITS, indirect=True)
def test_views_on_spark_carry_on(released, tmp_path, monkeypatch):
    pytest.importorskip("pyspark")
    before = released("shards", tmp_path)
    with first_release.on_spark(tmp_path, monkeypatch) as db:
        assert shown(db) == before
        assert len(db.view("nfup").trends().result()) > 0
        for day in (2, 3):
            con = first_release.deliver(tmp_path, day)
            for name, case in first_release.ON_SPARK.items():
                db.view(name).refresh()
                assert case.found(db.view(name)) == case.expected(con), name
        for name in db.views():
            db.view(name).drop()
    assert not list(tmp_path.glob("storage/*/*"))
