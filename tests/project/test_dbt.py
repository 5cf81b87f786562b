"""The project in examples/dbt runs with real dbt-duckdb."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import incdb

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "dbt"
OFFLINE = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_VERSION_CHECK": "false"}


@pytest.mark.slow
def test_a_second_run_refreshes_the_view(tmp_path):
    pytest.importorskip("dbt.adapters.duckdb", reason="dbt-duckdb is absent: run make test-dbt")
    project = Path(shutil.copytree(EXAMPLE, tmp_path / "shop"))

    def build():
        command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", "build"]
        done = subprocess.run(
            command, cwd=project, env=os.environ | OFFLINE, capture_output=True, text=True
        )
        assert done.returncode == 0 and "PASS=5 " in done.stdout, done.stdout + done.stderr
        with duckdb.connect(project / "shop.duckdb") as con:
            return dict(con.sql("select product, suggestion from suggestions").fetchall())

    first = {"tea": "milk", "milk": "tea", "scones": "milk"}
    assert build() == first
    with (project / "seeds" / "receipts.csv").open("a") as receipts:
        receipts.write("6,gin,1\n6,limes,2\n")
    assert build() == first | {"gin": "limes", "limes": "gin"}
    with incdb.connect(project / "shop.duckdb") as db:
        runs = db.view("cross_sell").runs().df()
    assert sorted(zip(runs.baskets_added, runs.baskets_removed, strict=True)) == [(1, 0), (5, 0)]
