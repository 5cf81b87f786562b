"""Where incdb reads and writes, and what it leaves alone."""

import subprocess
import sys

import duckdb
import pytest
from helpers import contents, itemsets_of, lines, sell, sets

import incdb

ANSWER = sets(B=5)
SETTINGS = "select name, value from duckdb_settings() order by name"


def often(db):
    return db.baskets("sales", tid="tid", item="item").itemsets(0.5)


def test_no_database_is_needed_for_frames():
    with incdb.connect() as db:
        query = db.baskets(lines("AB A"), tid="tid", item="item").itemsets(1)
        assert itemsets_of(query) == sets(A=2)
        assert db.sql("select 42").fetchall() == [(42,)]


def test_a_mistyped_path_is_not_a_new_file(tmp_path):
    with pytest.raises(incdb.Error, match="shpo"):
        incdb.connect(tmp_path / "shpo.duckdb")
    assert not list(tmp_path.iterdir())


def test_a_query_writes_nothing(shop_file):
    before = shop_file.read_bytes()
    with incdb.connect(str(shop_file)) as db:
        assert itemsets_of(often(db)) == ANSWER
    assert shop_file.read_bytes() == before
    assert list(shop_file.parent.iterdir()) == [shop_file]


@pytest.mark.parametrize("own_connection", [False, True])
def test_a_read_only_file_takes_queries_but_not_views(own_connection, shop_file):
    with duckdb.connect(shop_file, read_only=True) if own_connection else duckdb.connect() as con:
        db = incdb.connect(con) if own_connection else incdb.connect(shop_file, read_only=True)
        with db:
            assert itemsets_of(often(db)) == ANSWER
            with pytest.raises(incdb.StateError, match="state"):
                often(db).materialize("often")


def test_views_can_be_read_from_a_read_only_file(shop_file):
    with incdb.connect(shop_file) as db:
        often(db).materialize("often")
    with incdb.connect(shop_file, read_only=True) as db:
        assert itemsets_of(db.view("often")) == ANSWER
        with pytest.raises(incdb.StateError):
            db.view("often").drop()


def test_with_a_state_file_the_warehouse_is_only_read(shop_file):
    state, before = shop_file.with_name("state.duckdb"), shop_file.read_bytes()
    with incdb.connect(shop_file, state=state) as db:
        often(db).materialize("often")
    assert shop_file.read_bytes() == before

    with duckdb.connect(shop_file) as con:
        sell(con, "A A")
    before = shop_file.read_bytes()
    with incdb.connect(shop_file, state=state) as db:
        assert db.view("often").refresh().baskets_added == 2
    assert shop_file.read_bytes() == before

    shop_file.unlink()
    with duckdb.connect(state, read_only=True) as con:
        assert itemsets_of(con.sql("from incdb.often")) == sets(A=5, B=5)


def test_plain_duckdb_reads_a_view_without_its_source(shop_file):
    with incdb.connect(shop_file) as db:
        view = db.baskets("sales", tid="tid", item="item").rules(0.2, min_confidence=0.5)
        rows, columns = view.materialize("pairs").fetchall(), list(view.columns)
    with duckdb.connect(shop_file) as con:
        con.execute("drop table sales")
        assert rows
        assert sorted(con.sql("from incdb.pairs").fetchall()) == sorted(rows)
        assert con.sql("from incdb.pairs").columns == columns


def test_a_file_named_like_the_schema(shop_file):
    with incdb.connect(shop_file.rename(shop_file.with_name("incdb.duckdb"))) as db:
        view = often(db).materialize("often")
        db.sql("insert into sales values (8, 'B', null)")
        view.refresh()
        assert itemsets_of(view) == sets(B=6)


def test_a_callers_connection_is_left_as_it_was(con):
    sell(con, "AB AB B")
    con.execute("set threads = 1; set preserve_insertion_order = true")
    for name in ["baskets", "items", "pairs", "candidates"]:
        con.execute(f"create temporary table {name} as select 'mine' as whose")
    before, settings = contents(con), con.execute(SETTINGS).fetchall()
    with incdb.connect(con) as db:
        assert len(often(db).fetchall()) == 3
        assert con.execute(SETTINGS).fetchall() == settings
    assert contents(con) == before

    with incdb.connect(con) as db:
        often(db).materialize("often").refresh("remine")
    assert con.execute(SETTINGS).fetchall() == settings
    assert {name: rows for name, rows in contents(con)[1].items() if "incdb" not in name} == before[
        1
    ]
    assert not [name for name in contents(con)[1].keys() - before[1] if name.startswith('"temp"')]


@pytest.mark.parametrize("call", ["connect", "query", "refresh"])
def test_an_open_transaction_is_refused_and_left_intact(call, con, db):
    sell(con, "AB B")
    query = often(db)
    view = often(db).materialize("often")
    con.execute("begin; insert into sales values (3, 'C', null)")
    calls = {
        "connect": lambda: often(incdb.connect(con)).fetchall(),
        "query": query.fetchall,
        "refresh": view.refresh,
    }
    with pytest.raises(incdb.StateError, match="transaction"):
        calls[call]()
    assert con.execute("select count(*) from sales").fetchall() == [(4,)]
    con.execute("rollback")
    assert con.execute("select count(*) from sales").fetchall() == [(3,)]


@pytest.mark.slow
def test_a_file_that_another_process_holds(shop_file):
    hold = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, shop_file], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(incdb.LockedError, match=r"shop\.duckdb"):
            incdb.connect(shop_file)


def test_resource_limits_are_applied(tmp_path):
    with incdb.connect(threads=1, memory_limit="512MiB", temp_directory=str(tmp_path)) as db:
        settings = dict(db.sql(SETTINGS).fetchall())
    assert (settings["threads"], settings["memory_limit"]) == ("1", "512.0 MiB")
    assert settings["temp_directory"].startswith(str(tmp_path))


def test_duckdb_s_default_connection_is_not_used(shop_file, tmp_path):
    duckdb.execute("begin")
    try:
        with pytest.raises(duckdb.ConversionException):
            duckdb.execute("select 'a'::int")
        with incdb.connect(shop_file, state=tmp_path / "state.duckdb") as db:
            assert db.baskets("sales", tid="tid", item="item").itemsets(0.2).fetchall()
    finally:
        duckdb.execute("rollback")


def test_the_widest_numbers_cross_between_connections(con, tmp_path):
    items = [0, 2**64 - 1, 2**64, 2**128 - 1]
    con.execute("create table sales (tid int, item uhugeint)")
    con.executemany("insert into sales values (1, ?)", [[str(item)] for item in items] + [[None]])
    with incdb.connect(con, state=tmp_path / "state.duckdb") as db:
        found = db.baskets("sales", tid="tid", item="item").itemsets(1, where="count(S) = 4")
        assert found.fetchall() == [(items, 1, 1.0)]
