"""One `Database`, used from several threads at once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import duckdb
import pyarrow as pa
import pytest
from helpers import itemsets_of, sell, sets

import incdb
from incdb.sources.warehouse import Warehouse

WAYS = ["file", "connection", "file and state", "connection and state"]


@pytest.fixture
def connect(shop_file):
    """Connects in one of `WAYS`."""
    with ExitStack() as stack:

        def connect(way="file", **options):
            is_file = way.startswith("file")
            database = shop_file if is_file else stack.enter_context(duckdb.connect(shop_file))
            state = shop_file.with_name("state.duckdb") if "state" in way else None
            return stack.enter_context(incdb.connect(database, state=state, **options))

        yield connect


def often(db, source="sales"):
    return db.baskets(source, tid="tid", item="item").itemsets(0.5)


def beside(work, *chores):
    """Repeat each chore in a thread of its own until `work` is done. Gives how often each ran."""
    done = threading.Event()

    def repeat(chore):
        times = 0
        while not (times and done.wait(0.001)):
            chore()
            times += 1
        return times

    with ThreadPoolExecutor(len(chores)) as pool:
        running = [pool.submit(repeat, chore) for chore in chores]
        try:
            work()
        finally:
            done.set()
        return [chore.result() for chore in running]


@pytest.mark.parametrize("source", ["sales", "select * from sales"])
@pytest.mark.parametrize("way", ["file", "connection", "connection and state"])
def test_no_write_is_lost_beside_refreshes(way, source, connect, shop_file):
    db = connect(way)
    view, one = often(db, source).materialize("often"), db.sql("select 8, 'Z', null from sales")
    written = beside(
        lambda: [view.refresh("remine") for _ in range(2)],
        lambda: db.sql("insert into sales values (8, 'Z', null)"),
        lambda: one.limit(1).insert_into("sales"),
    )
    view.refresh()
    view.verify()
    db.close()
    with duckdb.connect(shop_file) as con:
        assert con.sql("from sales where item = 'Z'").shape[0] == sum(written)


@pytest.mark.parametrize("way", WAYS)
def test_everything_can_be_read_beside_refreshes(way, connect):
    db = connect(way)
    view, result = often(db).materialize("often"), often(db).result()
    relation = view.relation()

    def check(take):
        def chore():
            assert itemsets_of(take()) == sets(B=5)

        return chore

    beside(
        lambda: [view.refresh("remine") for _ in range(2)],
        check(lambda: view),
        check(lambda: result),
        check(lambda: relation),
        check(lambda: relation.filter("count > 1")),
        check(lambda: db.sql("select [item], count(*) from sales group by 1 having count(*) > 4")),
    )


def test_a_relation_is_still_one_of_duckdb_s(connect):
    db = connect()
    answer, sales = often(db).relation(), db.sql("from sales").set_alias("sales")
    assert isinstance(answer, duckdb.DuckDBPyRelation)
    assert len(answer.join(sales, "list_contains(itemset, sales.item)")) == 5
    assert ("count" in answer, answer["count"].fetchall()) == (True, [(5,)])
    assert "support" in repr(answer)
    assert pa.table(answer) == answer.to_arrow_table()
    assert answer.pl(lazy=True).collect().height == 1
    db.sql("create temporary table mine as from sales")
    assert itemsets_of(often(db, "mine")) == sets(B=5)


def test_a_stream_of_rows_is_in_nobody_s_way(connect):
    db = connect()
    stream = db.sql("from range(300000)").to_arrow_reader(1000)
    first = stream.read_next_batch()
    assert itemsets_of(often(db)) == sets(B=5)
    assert first.num_rows + stream.read_all().num_rows == 300_000


def test_a_refresh_waits_for_its_turn_before_it_looks_at_its_source(connect, monkeypatch):
    waiting, located, locate = [], threading.Event(), Warehouse.locate
    sales = pa.table({"tid": [1, 2], "item": ["A", "A"]})

    def refresh_meanwhile(stage):
        if stage == "writing the answer" and waiting:
            waiting.pop().start()
            assert not located.wait(0.2)

    db = connect(progress=refresh_meanwhile)
    view = often(db, sales[:1]).materialize("often")
    monkeypatch.setattr(Warehouse, "locate", lambda *given: located.set() or locate(*given))
    waiting.append(other := threading.Thread(target=view.refresh, kwargs={"source": sales}))
    view.refresh("remine")
    other.join()
    assert located.is_set()
    assert itemsets_of(view) == sets(A=2)


def test_another_thread_may_use_the_database_to_feed_a_stream(connect):
    db, sales = connect(), pa.table({"tid": [1, 2], "item": ["A", "A"]})

    def stream(rows):
        def batches():
            threads.submit(db.views).result(timeout=10)
            yield from rows.to_batches()

        return pa.RecordBatchReader.from_batches(rows.schema, batches())

    with ThreadPoolExecutor(1) as threads:
        view = often(db, stream(sales[:1])).materialize("often")
        view.refresh(source=stream(sales))
    assert itemsets_of(view) == sets(A=2)


def test_close_waits_for_a_refresh(connect):
    closing = []

    def close_meanwhile(stage):
        if stage == "writing the answer" and closing:
            closing[0].start()
            closing.pop().join(0.1)

    db = connect(progress=close_meanwhile)
    view = often(db).materialize("often")
    db.sql("insert into sales values (8, 'B', null)")
    closing.append(closer := threading.Thread(target=db.close))
    assert view.refresh().baskets_added == 1
    closer.join()
    for call in (view.refresh, view.fetchall, db.views, lambda: db.sql("select 1")):
        with pytest.raises(incdb.StateError, match="closed"):
            call()
    assert itemsets_of(connect().view("often")) == sets(B=6)


def test_a_write_from_a_progress_function_outlasts_a_failed_refresh(connect):
    def write_and_fail(stage):
        if stage == "writing the answer":
            db.sql("insert into sales values (8, 'Z', null)")
            raise KeyboardInterrupt

    db = connect(progress=write_and_fail)
    with pytest.raises(KeyboardInterrupt):
        often(db).materialize("often")
    assert len(db.sql("from sales where item = 'Z'")) == 1


def test_a_write_on_the_caller_s_connection_while_it_is_read_is_kept(con):
    sell(con, "AB B")
    written = []

    def write(stage):
        con.execute("insert into log values (?)", [stage]).fetchall()
        written.append((stage,))

    con.execute("create table log (stage text)")
    with incdb.connect(con, progress=write) as db:
        often(db, "select * from sales").fetchall()
    assert sorted(con.sql("from log").fetchall()) == sorted(written) != []
