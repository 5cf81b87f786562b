"""The rows that each run added and removed, and the logs as SQL views."""

import json
import logging

import duckdb
import pytest
from helpers import records
from night import Clock, Shop
from typer.testing import CliRunner

import incdb
from incdb.cli import app


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def row_counts(rows):
    return [(row["rows_added"], row["rows_removed"]) for row in rows]


def test_each_run_counts_its_rows(shop, caplog):
    caplog.set_level(logging.INFO, "incdb.runs")
    with shop.connect() as db:
        view, first = shop.create(db), shop.answer().keys()
        shop.deliver(60)
        second = shop.answer().keys()
        changed, idle = view.refresh(), view.refresh()
        with pytest.raises(incdb.SourceError):
            shop.deliver().write_bytes(b"broken")
            view.refresh()
        view.alter(min_support=1)
        expected = [(len(first), 0), (len(second - first), len(first - second))]
        expected += [(0, 0), (0, 0), (0, len(second))]
        assert all(expected[1])
        assert row_counts(map(vars, (changed, idle))) == expected[1:3]
        assert row_counts(records(view.runs())) == expected
        assert row_counts(map(json.loads, caplog.messages[:5])) == expected


def test_a_rebuilt_view_counts_its_difference_from_the_old_one(db, load, tmp_path):
    load("AB AB AC")
    file = tmp_path / "views.toml"
    for where in ("'B' in S", "'C' in S or S = ['B']"):
        keys = {"source": "sales", "tid": "tid", "item": "item", "min_count": 1, "where": where}
        file.write_text("[views.v]\n" + "\n".join(f"{k} = {json.dumps(keys[k])}" for k in keys))
        db.apply(file)
    assert row_counts(records(db.sql("from incdb_runs.v"))) == [(2, 0), (2, 1)]
    changes = db.sql("select run, change, itemset from incdb_changes.v order by all").fetchall()
    assert changes == [(2, "added", ["A", "C"]), (2, "added", ["C"]), (2, "removed", ["A", "B"])]


@pytest.mark.parametrize("file", ["views", "incdb", "incdb_state", "incdb_runs"])
def test_any_client_reads_the_logs(file, shop):
    shop.state, clock = shop.folder / f"{file}.duckdb", Clock()
    with shop.connect(clock=clock) as db:
        view = shop.create(db)
        shop.create(db, "other").drop()
        shop.deliver(60)
        clock.pass_(hours=1)
        view.refresh()
        runs, changes = view.runs().fetchall(), view.changes().fetchall()
    alias = file if file == "incdb_state" else "elsewhere"
    with duckdb.connect() as con:
        con.execute(f"attach '{shop.state}' as {alias} (read_only)")
        assert con.sql(f"from {alias}.incdb_runs.often").fetchall() == [
            (number, *run) for number, run in enumerate(runs, 1)
        ]
        logged = con.sql(f"from {alias}.incdb_changes.often").fetchall()
        assert sorted(logged) == sorted((2, clock.time, *row) for row in changes) != []
        views = con.sql("select view_name from duckdb_views() where not internal").fetchall()
        assert views == [("often",), ("often",)]


def test_a_users_table_among_the_logs_is_kept(con, load):
    con.execute("create schema incdb_runs; create view incdb_runs.v as select 1")
    with pytest.raises(incdb.UsageError, match="incdb_runs has a table 'v' of yours"):
        load("A").itemsets(1).materialize("v")
    assert con.sql("from incdb_runs.v").fetchall() == [(1,)]


@pytest.mark.parametrize("format", ["table", "json"])
def test_refresh_prints_its_row_counts_and_each_note_once(format, tmp_path):
    sales, state = tmp_path / "sales.csv", str(tmp_path / "state.duckdb")
    sales.write_text("tid,item\n1,tea\n2,tea\n")
    with incdb.connect(state=state) as db:
        db.baskets(sales, tid="tid", item="item").itemsets(min_count=1).materialize("v")
    sales.write_text("tid,item\n1,tea\n2,tea\n3,jam\n,jam\nTotal,\n")
    done = CliRunner().invoke(app, ["refresh", "--state", state, "--format", format])
    if format == "json":
        assert row_counts(json.loads(done.stdout)) == [(1, 0)]
    else:
        assert "1 row added, 0 removed" in done.stdout
    with incdb.connect(state=state) as db:
        notes = db.view("v").notes
    assert [done.stderr.count(note[:30]) for note in notes] == [1, 1]
