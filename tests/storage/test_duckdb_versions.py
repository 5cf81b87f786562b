"""DuckDB 1.5 and 2 share a state file. The one that is not installed comes from a package index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import first_release
import pytest
from first_release import first_steps
from helpers import itemsets_of
from night import Shop, published

import incdb

pytestmark = pytest.mark.slow

IS_OLD = duckdb.__version__.startswith("1.")


@pytest.fixture(scope="module")
def other_duckdb(tmp_path_factory):
    """Runs Python code with the other DuckDB, and gives what it printed."""
    site = tmp_path_factory.mktemp("duckdb")
    install = "-m", "pip", "install", "--quiet", "--no-deps", "--target", site
    subprocess.run([sys.executable, *install, "duckdb>=2" if IS_OLD else "duckdb<2"], check=True)
    folders = site, Path(incdb.__file__).parents[1], Path(first_release.__file__).parent
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}

    def run(code):
        command = [sys.executable, "-c", f"import duckdb, incdb, pathlib\n{code}"]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
        return done.stdout.decode().strip()

    assert run("print(duckdb.__version__)")[0] != duckdb.__version__[0]
    return run


def row_ids(path):
    return dict(duckdb.sql(f"select itemset::text, row_id from '{path}'").fetchall())


@pytest.mark.parametrize("strategy", ["icap", "nfup"])
def test_a_state_file_goes_back_and_forth(strategy, other_duckdb, tmp_path):
    shop = Shop(tmp_path)
    with shop.connect() as db:
        shop.create(db, strategy=strategy, publish=shop.published)
    for _ in range(2):
        ids = row_ids(shop.published)
        shop.deliver(5)
        view = f"incdb.connect(state={str(shop.state)!r}).view('often')"
        run = other_duckdb(f"run = {view}.refresh(); print(run.baskets_added, run.baskets_removed)")
        assert (run, published(shop.published)) == ("5 0", shop.answer())
        assert {ids.get(row, new) == new for row, new in row_ids(shop.published).items()} == {True}
        with shop.connect() as db:
            assert itemsets_of(db.view("often")) == shop.answer()
            shop.deliver(5)
            shop.check_next_refresh(db)


@pytest.mark.parametrize("seed", [1, 3, 5, 7])
def test_random_views_carry_on(seed, other_duckdb, tmp_path):
    """These seeds keep their warehouses in Parquet and CSV files."""
    (folder := tmp_path / "shop").mkdir()
    walk = first_steps(seed, folder)
    shutil.rmtree(folder)
    folder.mkdir()
    other_duckdb(
        f"import first_release; first_release.first_steps({seed}, pathlib.Path({str(folder)!r}))"
    )
    walk.resume(6)


@pytest.mark.parametrize("argument", ["database", "state"])
def test_the_older_one_says_why_it_cannot_open_the_newer_one_s_format(
    argument, other_duckdb, tmp_path
):
    path = str(tmp_path / "shop.duckdb")
    make = f"duckdb.connect({path!r}).close()"
    if IS_OLD:
        other_duckdb(make)
        with pytest.raises(incdb.StateError) as caught:
            incdb.connect(**{argument: path})
        told = str(caught.value)
    else:
        duckdb.connect(path).close()
        told = other_duckdb(
            f"try: incdb.connect({argument}={path!r})\n"
            "except incdb.StateError as error: print(error)"
        )
    assert f"{path} is in the format of a later DuckDB than 1.5" in told
