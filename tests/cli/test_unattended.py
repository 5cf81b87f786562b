"""The commands that run unattended, as real processes, and the manual's ways to start them."""

import json
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest
from night import Clock, Shop, published
from typer.testing import CliRunner

import incdb
from incdb.cli import app

PROGRAM = Path(sys.executable).with_name("incdb")
MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "operations.md").read_text("utf-8")


@pytest.fixture
def shop(tmp_path):
    """Its view is long overdue."""
    shop = Shop(tmp_path)
    shop.state = tmp_path / "views.duckdb"
    with shop.connect(clock=Clock()) as db:
        shop.create(db, schedule="@yearly", publish=shop.published)
    shop.deliver()
    return shop


def call(shop, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--state", str(shop.state)])


def start(shop):
    command = [PROGRAM, "run", "--state", shop.state]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd="/")


def from_the_manual(language, shop):
    (text,) = re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.M | re.S)
    text = text.replace("/opt/incdb/bin/incdb", str(PROGRAM))
    return text.replace("/var/lib/incdb", str(shop.folder))


@pytest.mark.slow
def test_status_fails_until_the_view_is_refreshed(shop):
    def health():
        done = call(shop, "status", "--format", "json")
        return done.exit_code, json.loads(done.stdout)[0]["health"]

    assert health() == (1, "overdue")
    away = shop.sales.rename(shop.folder / "away")
    failed = call(shop, "refresh", "--due")
    assert failed.exit_code == 1
    assert str(shop.sales) in json.loads(failed.stderr)["error"]
    assert health() == (1, "failing")
    assert str(shop.sales) in call(shop, "status", "--format", "table").stderr
    assert call(shop, "relocate", shop.sales, away).exit_code == 0
    assert call(shop, "refresh").exit_code == 0
    assert health() == (0, "ok")
    idle = call(shop, "refresh", "--due", "--format", "json")
    assert (idle.exit_code, json.loads(idle.stdout), idle.stderr) == (0, [], "")


def test_status_spells_the_arguments_of_a_stored_error_as_options(shop):
    sales, info = shop.folder / "lines.csv", shop.folder / "info.csv"
    sales.write_text("tid,item\n1,a\n")
    info.write_text("item,name\na,apple\n")
    roles = ["--tid", "tid", "--item", "item", "--item-info", info, "--label", "name"]
    assert call(shop, "create", "labelled", sales, *roles, "--min-count", 1).exit_code == 0
    info.write_text("item,name\na,apple\na,pear\n")
    refused = call(shop, "refresh", "labelled").stderr.removeprefix("Error: labelled: ")
    assert "two different rows in --item-info" in refused
    assert f"Error: labelled is failing. {refused}" in call(shop, "status").stderr
    with shop.connect() as db:
        assert "two different rows in item_info" in db.status()[0].last_error


@pytest.mark.parametrize("extra", [["often"], ["--strategy", "remine"]])
def test_due_chooses_the_views_and_strategies_itself(extra, shop):
    assert call(shop, "refresh", "--due", *extra).exit_code == 2


def test_run_refuses_a_mistyped_file(shop):
    shop.state = shop.folder / "veiws.duckdb"
    assert call(shop, "run").exit_code == 2


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_run_follows_files_as_they_arrive(stop, shop):
    with shop.connect() as db:
        db.view("often").alter(schedule="1 second")
    with start(shop) as process:
        try:
            added = 0
            for line in map(json.loads, process.stderr):
                assert line["error"] is None
                added += line["baskets_added"]
                if added == 80:
                    break
                if len(shop.baskets) < 140:
                    shop.deliver()
            process.send_signal(stop)
            assert process.wait(30) == 0
        finally:
            process.kill()
    assert shop.stored() == published(shop.published) == shop.answer()


@pytest.mark.slow
def test_sigterm_undoes_a_long_refresh(tmp_path):
    shop, delay = Shop(tmp_path), tmp_path / "delay.parquet"
    duckdb.sql("select 1::bigint as n").write_parquet(str(delay))
    work = f"select sum(hash(range)) from '{delay}', range(n)"
    with shop.connect(clock=Clock()) as db:
        shop.create(db, "first", schedule="@yearly")
        slow = f"from '{shop.sales}/*.parquet' where ({work}) >= 0"
        shop.create(db, source=slow, schedule="@yearly")
    old = shop.answer()
    shop.deliver()
    duckdb.sql("select 1e13::bigint as n").write_parquet(str(delay))
    with start(shop) as process:
        try:
            assert json.loads(process.stderr.readline())["view"] == "first"
            time.sleep(1)
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
        assert json.loads(process.stderr.read())["error"] == "Interrupted."
    assert shop.stored() == old


@pytest.mark.slow
def test_the_crontab_line_runs_in_crons_environment(shop):
    *times, command = from_the_manual("crontab", shop).split(maxsplit=5)
    assert "%" not in command  # cron would end the command there
    bare = {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin", "HOME": str(shop.folder)}
    subprocess.run(["/bin/sh", "-c", command], env=bare, cwd="/", check=True)
    assert json.loads((shop.folder / "runs.log").read_text())["baskets_added"] == 20
    with incdb.connect(state=shop.state) as db:
        db.view("often").alter(schedule=" ".join(times))
    assert shop.stored() == shop.answer()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_the_systemd_unit_is_valid(shop):
    unit = shop.folder / "incdb.service"
    unit.write_text(from_the_manual("ini", shop))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (done.returncode, "incdb.service" in done.stderr) == (0, False), done.stderr
