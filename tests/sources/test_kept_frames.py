"""A connection keeps a data frame for as long as something can read it, and no longer."""

import gc
import weakref

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from helpers import itemsets_of, sets

import incdb


class Frames:
    """Makes data frames, and knows which of them are still in memory."""

    def __init__(self):
        self._made = weakref.WeakValueDictionary()

    def sales(self, baskets):
        frame = self._made[baskets] = pd.DataFrame({"tid": range(baskets), "item": "A"})
        return frame

    def info(self, kind):
        frame = self._made[kind] = pd.DataFrame({"item": ["A"], "kind": [kind]})
        return frame

    def alive(self):
        gc.collect()
        return set(self._made)


@pytest.fixture
def frames():
    return Frames()


def often(db, frame, **options):
    return db.baskets(frame, tid="tid", item="item", **options).itemsets(0.5)


def test_a_frame_lasts_as_long_as_its_query(db, frames):
    for baskets in (1, 2, 3):
        query = often(db, frames.sales(baskets))
        assert frames.alive() == {baskets}
        assert itemsets_of(query) == sets(A=baskets)
    del query
    assert frames.alive() == set()


def test_a_view_keeps_only_its_latest_frame(db, frames):
    view = often(db, frames.sales(1)).materialize("often")
    assert frames.alive() == {1}
    for baskets in (2, 3):
        view.refresh(source=frames.sales(baskets))
        assert frames.alive() == {baskets}
        view.refresh("remine")
        assert itemsets_of(view) == sets(A=baskets)
    view.drop()
    assert frames.alive() == set()


def test_a_query_keeps_the_frame_that_its_view_has_left(db, frames):
    query = often(db, frames.sales(1))
    query.materialize("often").refresh(source=frames.sales(2))
    assert frames.alive() == {1, 2}
    assert itemsets_of(query) == sets(A=1)


def test_a_failed_refresh_keeps_the_earlier_frame(db, frames):
    view = often(db, frames.sales(1)).materialize("often")
    wrong = frames.sales(2)
    del wrong["item"]
    with pytest.raises(incdb.SourceError, match="item"):
        view.refresh(source=wrong)
    del wrong
    assert frames.alive() == {1}
    view.verify()


@pytest.mark.parametrize("level", [None, "kind"])
def test_storing_a_query_again_replaces_its_item_info(db, frames, level):
    for baskets, kind in [(1, "tea"), (2, "jam")]:
        often(db, frames.sales(baskets), item_info=frames.info(kind), level=level).materialize("v")
        assert frames.alive() == {baskets, kind}
        db.view("v").refresh("remine")
        assert itemsets_of(db.view("v")) == {(kind if level else "A",): baskets}


def test_a_stream_from_the_caller_s_connection_is_a_source(con, db):
    def stream(rows):
        return con.sql(rows).to_arrow_reader()

    sales = "SELECT range AS tid, 'A' AS item FROM range({})"
    view = often(db, stream(sales.format(2))).materialize("often")
    view.refresh(source=stream(sales.format(3)))
    assert itemsets_of(view) == sets(A=3)
    info = stream("SELECT 'A' AS item, 'tea' AS kind")
    assert itemsets_of(often(db, sales.format(2), item_info=info, level="kind")) == {("tea",): 2}


def priced_rules(db, price):
    info = pd.DataFrame({"item": ["A", "B"], "price": [1, price]})
    return db.baskets([["A", "B"]], item_info=info).rules(0.5, min_confidence=0.5)


@pytest.mark.parametrize(
    ("write", "read"),
    [(pa.ipc.new_stream, pa.ipc.open_stream), (pa.ipc.new_file, pa.ipc.open_file)],
)
def test_an_arrow_reader_can_be_mined_twice_and_get_suggestions(db, write, read):
    def reader(**columns):
        rows, saved = pa.table(columns), pa.BufferOutputStream()
        with write(saved, rows.schema) as writer:
            writer.write_table(rows)
        return read(saved.getvalue())

    baskets = db.baskets(reader(tid=[1, 1], item=["A", "B"]), tid="tid", item="item")
    assert itemsets_of(baskets.itemsets(0.5)) == sets(A=1, B=1, AB=1)
    suggested = baskets.rules(0.5, min_confidence=0.5).recommend(reader(tid=[7], item=["A"]))
    assert suggested.df()[["tid", "item"]].to_numpy().tolist() == [[7, "B"]]


def cheap_suggestions(result):
    return [row[0] for row in result.recommend(["A"], where="rhs.price < 5").fetchall()]


def test_a_view_s_result_reads_the_item_info_that_the_view_has_now(db):
    result = priced_rules(db, 9).materialize("v").result()
    assert cheap_suggestions(result) == []
    priced_rules(db, 2).materialize("v")
    gc.collect()
    assert cheap_suggestions(result) == ["B"]


@pytest.mark.parametrize("in_warehouse", [False, True])
def test_a_result_recommends_after_the_state_file_is_created(tmp_path, in_warehouse):
    with duckdb.connect(tmp_path / "shop.duckdb") as shop:
        shop.execute("CREATE TABLE info AS FROM (VALUES ('A', 1), ('B', 2)) AS t(item, price)")
    with incdb.connect(tmp_path / "shop.duckdb", state=tmp_path / "new.duckdb") as db:
        stored = db.baskets([["A", "B"]], item_info="info").rules(0.5, min_confidence=0.5)
        query = stored if in_warehouse else priced_rules(db, 2)
        result = query.result()
        query.materialize("v")
        assert cheap_suggestions(result) == ["B"]
        assert result.question == query.question
