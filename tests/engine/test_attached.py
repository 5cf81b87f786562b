"""Views on attached databases, and the `init` script."""

import logging

import duckdb
import pytest
from helpers import itemsets_of, lines, sets
from night import held, load
from typer.testing import CliRunner

import incdb
from incdb.cli import app

SOURCES = [
    ("wh.sales", None),
    ("select * from wh.main.sales", None),
    ("over_wh", None),
    ("tids", "tid in (select tid from wh.sales)"),
]


@pytest.fixture
def store(tmp_path, monkeypatch):
    """A file to attach, beside an empty shop.duckdb, both in the working directory."""
    monkeypatch.chdir(tmp_path)
    load(tmp_path / "store.duckdb", lines("AB A"))
    duckdb.connect("shop.duckdb").close()
    return tmp_path / "store.duckdb"


def often(db, source="wh.sales", **options):
    return db.baskets(source, tid="tid", item="item", **options).itemsets(min_count=2)


def script(folder, text):
    (folder / "init.sql").write_text(text)
    return folder / "init.sql"


def refreshed(*options):
    """The view after a refresh from the command line."""
    done = CliRunner().invoke(app, ["refresh", *map(str, options)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    with duckdb.connect(options[1], read_only=True) as con:
        return itemsets_of(con.sql("from incdb.often"))


def databases(con):
    return con.sql("select database_name, readonly from duckdb_databases() order by 1").fetchall()


@pytest.mark.parametrize(("source", "row_filter"), SOURCES)
@pytest.mark.parametrize("option", ["--db", "--state"])
def test_an_attached_file_is_found_again(option, source, row_filter, store):
    state = "state.duckdb" if option == "--state" else None
    with duckdb.connect("shop.duckdb") as con, incdb.connect(con, state=state) as db:
        con.execute("attach 'store.duckdb' as wh; create view over_wh as from wh.sales")
        con.from_arrow(lines("AB A B")).create("tids")
        assert itemsets_of(often(db, source, row_filter=row_filter).materialize("often")) == sets(
            A=2
        )
    load(store, lines("B", first=3))
    assert refreshed(option, state or "shop.duckdb") == sets(A=2, B=2)


@pytest.mark.parametrize("source", ["sales", "from sales", "from wh.sales"])
@pytest.mark.parametrize("way", ["used first", "used later", "through incdb"])
def test_a_file_that_a_database_in_memory_used(way, source, store, con):
    use = "attach 'store.duckdb' as wh; use wh"
    if way == "used first":
        con.execute(use)
    with incdb.connect(None if way == "through incdb" else con, state="state.duckdb") as db:
        if way != "used first":
            db.sql(use) if way == "through incdb" else con.execute(use)
        often(db, source).materialize("often")
    con.close()
    load(store, lines("B", first=3))
    assert refreshed("--state", "state.duckdb") == sets(A=2, B=2)


def test_a_select_keeps_its_schema_and_the_caller_keeps_its_own(store):
    with duckdb.connect(store) as con, incdb.connect(con) as db:
        con.execute("create schema mart; create table mart.sales as from sales limit 0; use mart")
        views = often(db, "from sales").materialize("often")
        con.execute("use main")
        plain = often(db, "from sales").materialize("plain")
        con.from_arrow(lines("C C")).insert_into("mart.sales")
        views.refresh()
        assert itemsets_of(views) == sets(C=2)
        con.execute("use mart")
        plain.refresh()
        assert itemsets_of(plain) == sets(A=2)
        assert con.sql("select current_schema()").fetchall() == [("mart",)]
    assert refreshed("--db", store.rename("renamed.duckdb")) == sets(C=2)


@pytest.mark.slow
def test_a_file_is_attached_only_while_it_is_needed(store):
    with duckdb.connect("shop.duckdb") as con, incdb.connect(con, lock_timeout=0) as db:
        con.execute("attach 'store.duckdb' as wh; create table sales as from wh.sales")
        far, near = often(db).materialize("often"), often(db, "sales").materialize("near")
        con.execute("detach wh")
        before = databases(con)
        assert far.refresh().strategy == "none"
        assert databases(con) == before
        with held(store):
            assert near.refresh().strategy == "none"
            with pytest.raises(incdb.LockedError, match=r"store\.duckdb"):
                far.refresh()
        store.rename("moved.duckdb")
        with pytest.raises(incdb.SourceError, match=r"store\.duckdb.*relocate"):
            far.refresh()
        assert "often" in db.relocate("store.duckdb", "moved.duckdb")
        far.refresh()
        assert itemsets_of(far) == sets(A=2)


@pytest.mark.parametrize("mode", ["", "(read_only)", "(type duckdb) -- ours)\n"])
@pytest.mark.parametrize(
    "files",
    [
        {"database": "shop.duckdb"},
        {"state": "s.duckdb"},
        {"database": "shop.duckdb", "state": "s.duckdb"},
    ],
    ids=["database", "state", "both"],
)
def test_init_runs_on_every_connection(files, mode, store, tmp_path):
    init = script(
        tmp_path,
        f"""-- one; two
        attach 'store.duckdb' as wh {mode};
        create secret s (type http, bearer_token 'hunter2');
        create temporary macro wanted(item) as item != 'A';
        use wh""",
    )
    with incdb.connect(**files, init=init) as db:
        often(db, "from sales where wanted(item)").materialize("often")
        assert len(db.sql("from wh.sales")) == 3
        with incdb.connect(**files, init=init) as second:
            assert second.view("often").refresh().strategy == "none"
    load(store, lines("B", first=3))
    holder = ["--state", "s.duckdb"] if "state" in files else ["--db", "shop.duckdb"]
    assert refreshed(*holder, "--init", init) == sets(B=2)
    for path in tmp_path.glob("*.duckdb"):
        assert b"hunter2" not in path.read_bytes()
        assert b"!= 'A'" not in path.read_bytes()


def test_with_a_state_file_init_attaches_for_writing_only_if_it_says_so(store, tmp_path):
    init = script(
        tmp_path, "attach 'store.duckdb'; attach 'shop.duckdb' (read_write); attach '' as m"
    )
    with incdb.connect(state="state.duckdb", init=init) as db:
        often(db, "store.sales").materialize("often")
        assert {("m", False), ("shop", False), ("store", True)} < set(databases(db))


def test_init_s_settings_are_kept_by_a_view(store, tmp_path):
    with incdb.connect(store, init=script(tmp_path, "set integer_division = true")) as db:
        often(db, "sales", row_filter="tid / 3 = 0").materialize("often")
    assert refreshed("--db", store) == sets(A=2)


def test_a_name_that_is_taken_by_another_file_is_an_error(store, tmp_path):
    with duckdb.connect("shop.duckdb") as con:
        con.execute("attach 'other.duckdb' as wh")
        with pytest.raises(incdb.StateError, match=r"Statement 1 of init.*wh"):
            incdb.connect("shop.duckdb", init=script(tmp_path, "attach 'store.duckdb' as wh"))


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("select 1;\ncreate secret (type http bearer_token 'hunter2' 'hunter2')", "line 2"),
        ("select 1; set threads = 'hunter2'", "Statement 2"),
        ("attach 'password=hunter2 host=a.b' as pg (read_only)", "Statement 1"),
        ("select '', $pw$hunter2$pw$::int", "Statement 1"),
        ("attach 'gone.duckdb' (read_only)", "gone.duckdb"),
    ],
)
def test_a_failure_is_placed_and_shows_no_secret(text, words, store, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(incdb.Error, match=words) as caught:
        incdb.connect(store, init=script(tmp_path, text))
    assert "hunter2" not in f"{caught.value} {caught.value.__cause__} {caplog.text}"
    duckdb.connect(store, read_only=True).close()  # it was let go


@pytest.mark.every_case
@pytest.mark.parametrize("init", ["absent.sql", "create secret (token 'hunter2')", 5])
def test_init_is_a_file(init):
    with pytest.raises(incdb.UsageError, match="init") as caught:
        incdb.connect(init=init)
    assert "hunter2" not in str(caught.value)


def test_init_waits_for_a_locked_file(store, tmp_path):
    with held(store), pytest.raises(incdb.LockedError, match=r"store\.duckdb"):
        incdb.connect(init=script(tmp_path, "attach 'store.duckdb'"), lock_timeout=0.1)


@pytest.mark.parametrize(("source", "row_filter"), SOURCES)
@pytest.mark.parametrize("state", ["s.duckdb", None])
def test_a_view_keeps_to_its_attached_file(state, source, row_filter, store, tmp_path):
    files = {"database": "shop.duckdb", "state": state}
    load(tmp_path / "other.duckdb", lines("Z Z"))
    with duckdb.connect("shop.duckdb") as con:
        con.execute("attach 'store.duckdb' as wh; create view over_wh as from wh.sales")
        con.execute("create table tids as from wh.sales")
    with incdb.connect(**files, init=script(tmp_path, "attach 'store.duckdb' as wh")) as db:
        often(db, source, row_filter=row_filter).materialize("often")
        often(db, "tids").materialize("near")
    with incdb.connect(**files, init=script(tmp_path, "attach 'other.duckdb' as WH")) as db:
        with pytest.raises(incdb.SourceError, match=r"store\.duckdb attached as wh.*relocate"):
            db.view("often").refresh()
        assert itemsets_of(db.view("often")) == sets(A=2)
        assert db.view("near").refresh().strategy == "none"
        db.relocate("store.duckdb", "other.duckdb")
        db.view("often").refresh()
        assert itemsets_of(db.view("often")) == (sets(A=2) if row_filter else sets(Z=2))


@pytest.mark.parametrize(
    "statement",
    [
        "attach 'duckdb:absent/host=a password=hunter2' as pg (read_only)",
        "set threads = 'open  hunter2'",
        "set threads = hunter2",
        "select 'hunter2.txt'::int",
        "select reverse('2retnuh')::int",
    ],
)
def test_a_secret_of_init_is_neither_shown_nor_stored(statement, store, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(incdb.StateError, match="Statement 1 of init") as caught:
        incdb.connect(store, init=script(tmp_path, statement))
    assert "hunter2" not in f"{caught.value} {caught.value.__cause__} {caplog.text}"


def test_a_password_in_any_error_of_duckdb_s_stays_out_of_the_run_log(con, db):
    con.execute("create table sales as select 1 as tid, 'A' as item, '1' as n")
    view = often(db, "sales", row_filter="n::int = 1").materialize("often")
    con.execute("update sales set n = 'host=a password=hunter2'")
    with pytest.raises(incdb.SourceError, match="host=a") as caught:
        view.refresh()
    logged = view.runs().arrow().to_pylist()
    assert "hunter2" not in f"{caught.value} {caught.value.__cause__} {logged} {db.status()}"
