"""State written by other releases."""

from importlib.metadata import version

import brute
import duckdb
import pytest
from helpers import contents, itemsets_of, sell
from save_state import SAVED, fill

import incdb
from incdb.engine.sql import Sql, rows_of
from incdb.storage import migrations

FORMATS = [1, 2]
CURRENT = migrations.current_format()


def restore(path, number):
    with duckdb.connect(path) as con:
        con.execute(f"import database '{SAVED / f'format_{number}'}'")
    return path


@pytest.fixture
def saved(tmp_path):
    """The newest saved state, upgraded to the current format."""
    path = restore(tmp_path / "saved.duckdb", FORMATS[-1])
    with incdb.connect(path) as db:
        db.views()
    return path


def check_views(path):
    with duckdb.connect(path) as con, incdb.connect(con) as db:
        assert [status.view for status in db.status()] == ["often", "pairs", "recent"]
        assert db.view("often").refresh().strategy == "none"
        sell(con, "AB DF")
        for name in db.views():
            db.view(name).refresh()
            db.view(name).verify()
        baskets = [
            row[0] for row in con.sql("select list(item) from sales group by tid").fetchall()
        ]
        assert itemsets_of(db.view("often")) == brute.itemsets(baskets, 0.2)


@pytest.mark.slow
@pytest.mark.parametrize("number", FORMATS)
def test_each_saved_state_carries_on(number, tmp_path):
    check_views(restore(tmp_path / "saved.duckdb", number))


@pytest.mark.slow
def test_an_upgraded_state_has_the_tables_of_a_new_one(saved, con):
    columns = (
        "select table_schema, table_name, column_name, data_type from information_schema.columns "
        "order by all"
    )
    fill(con)
    with duckdb.connect(saved) as old:
        assert con.sql(columns).fetchall() == old.sql(columns).fetchall()


def test_a_newer_format_is_refused(saved):
    with duckdb.connect(saved) as con:
        con.execute("update incdb_state.format set format = 99, release = '9.9.9'")
        before = contents(con)
        with incdb.connect(con) as db:
            often = db.baskets("sales", tid="tid", item="item").itemsets(0.2)
            for call in (db.views, db.refresh_due, lambda: often.materialize("new")):
                with pytest.raises(incdb.StateError, match=rf"9\.9\.9.*{version('incdb')}"):
                    call()
        assert contents(con) == before


def rename_runs(old, new):
    def step(engine, tables):
        return {new: rows_of(tables.get(old, Sql(old))), old: None}

    return step


@pytest.mark.slow
def test_the_missing_steps_run_once_and_in_order(saved, monkeypatch):
    steps = [rename_runs("runs", "log"), rename_runs("log", "runs")]
    monkeypatch.setattr(migrations, "STEPS", migrations.STEPS + steps)
    with incdb.connect(saved, read_only=True) as db:
        assert len(db.view("often").runs()) == 2
    with duckdb.connect(saved) as con:
        assert con.sql("select format from incdb_state.format").fetchall() == [(CURRENT,)]
    check_views(saved)
    with duckdb.connect(saved) as con:
        stored = con.sql("select format, release from incdb_state.format").fetchall()
    assert stored == [(CURRENT + 2, version("incdb"))]


@pytest.mark.slow
def test_a_failed_upgrade_changes_nothing(saved, monkeypatch):
    steps = [rename_runs("runs", "log"), rename_runs("absent", "runs")]
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", migrations.STEPS + steps)
        with incdb.connect(saved) as db, pytest.raises(incdb.StateError, match="absent"):
            db.views()
    check_views(saved)
