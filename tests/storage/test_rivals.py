"""Other refreshes, loaders and callers that want the same files at the same time."""

import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from helpers import itemsets_of
from night import Shop, held, in_another_process, load, often, processes

import incdb


@pytest.fixture
def shop(tmp_path):
    """Its view reads the table `sales` in the file `warehouse`."""
    shop = Shop(tmp_path)
    shop.warehouse = tmp_path / "shop.duckdb"
    load(shop.warehouse, duckdb.sql(f"from '{shop.sales}/*.parquet'").to_arrow_table())
    with incdb.connect(shop.warehouse, state=shop.state) as db:
        often(db).materialize("often")
    shop.old = shop.answer()
    load(shop.warehouse, shop.draw(20))
    return shop


def refresh(shop):
    with shop.connect(lock_timeout=60) as db:
        return db.view("often").refresh().baskets_added


def create(shop, name):
    with shop.connect(lock_timeout=60) as db:
        return shop.create(db, name).baskets


def test_two_processes_refresh_at_once(shop):
    with processes.Pool(2) as pool:
        assert sorted(pool.map(refresh, [shop, shop], 1)) == [0, 20]
    assert shop.stored() == shop.answer()


@pytest.mark.slow
def test_two_threads_refresh_at_once(shop):
    with shop.connect() as one, shop.connect() as other, ThreadPoolExecutor() as pool:
        runs = pool.map(incdb.View.refresh, [db.view("often") for db in (one, other, one)])
        assert sorted(run.baskets_added for run in runs) == [0, 0, 20]
        shop.check_next_refresh(one)


def test_two_processes_make_the_state_file_at_once(tmp_path):
    shop = Shop(tmp_path)
    with processes.Pool(2) as pool:
        assert pool.starmap(create, [(shop, "one"), (shop, "two")], 1) == [60, 60]
    with shop.connect() as db:
        assert db.views() == ["one", "two"]


@pytest.mark.slow
def test_a_loader_that_holds_the_warehouse_is_named(shop):
    with incdb.connect(shop.warehouse, state=shop.state, lock_timeout=0.2) as db:
        with held(shop.warehouse) as loader:
            for call in (db.view("often").refresh, lambda: db.sql("from sales")):
                with pytest.raises(incdb.LockedError, match=rf"shop\.duckdb.*PID {loader.pid}"):
                    call()
        assert itemsets_of(db.view("often")) == shop.old
        shop.check_next_refresh(db)


@pytest.mark.slow
def test_a_loader_that_finishes_in_time_is_waited_for(shop):
    with held(shop.warehouse) as loader, shop.connect() as db:
        threading.Timer(0.5, loader.stdin.close).start()
        shop.check_next_refresh(db)


@pytest.mark.slow
def test_the_loader_gets_in_while_a_refresh_mines(shop):
    seen, late = shop.answer(), [shop.draw(20)]

    def load_once(stage):
        if stage == "reading the history" and late:
            in_another_process(load, shop.warehouse, late.pop())

    with shop.connect(progress=load_once) as db:
        db.view("often").refresh("remine")
        assert not late
        assert itemsets_of(db.view("often")) == seen
        shop.check_next_refresh(db)


@pytest.mark.slow
@pytest.mark.parametrize("apart", [False, True])
def test_a_loader_writes_while_refreshes_read(apart, tmp_path):
    shop, done = Shop(tmp_path), threading.Event()
    answers = {60: shop.answer()}

    def keep_loading(cursor):
        while not done.wait(0.01):
            cursor.from_arrow(shop.draw(2)).insert_into("sales")
            answers[len(shop.baskets)] = shop.answer()

    with duckdb.connect(tmp_path / "shop.duckdb") as con, ThreadPoolExecutor() as pool:
        con.execute(f"create table sales as from '{shop.sales}/*.parquet'")
        with incdb.connect(con, state=shop.state if apart else None) as db:
            view, seen = often(db).materialize("often"), {}
            loading = pool.submit(keep_loading, con.cursor())
            try:
                for _ in range(4):
                    view.refresh()
                    seen[view.baskets] = itemsets_of(view)
            finally:
                done.set()
            loading.result()
            assert len(seen) > 1
            assert seen == {size: answers[size] for size in seen}
            shop.check_next_refresh(db)


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("call", ["refresh", "alter", "drop", "refresh_due", "relocate"])
def test_an_open_transaction_is_refused_and_left_intact(call, apart, shop):
    with duckdb.connect(shop.warehouse) as con:
        db = incdb.connect(con, state=shop.state if apart else None)
        view, old = often(db).materialize("often", replace=True), shop.answer()
        con.execute("begin")
        con.from_arrow(shop.draw(20)).insert_into("sales")
        arguments = ("sales", "sales") if call == "relocate" else ()
        with pytest.raises(incdb.StateError, match="open transaction"):
            getattr(view if hasattr(view, call) else db, call)(*arguments)
        con.execute("commit")
        assert itemsets_of(view) == old
        shop.check_next_refresh(db)
        db.close()


def test_a_read_only_connection(shop):
    with duckdb.connect(shop.state, read_only=True) as con, incdb.connect(con) as db:
        with pytest.raises(incdb.StateError, match="read-only"):
            db.view("often").refresh()
        assert itemsets_of(db.view("often")) == shop.old
        assert db.status()[0].health == "ok"
    with (
        duckdb.connect(shop.warehouse, read_only=True) as con,
        incdb.connect(con, state=shop.state) as db,
    ):
        shop.check_next_refresh(db)
