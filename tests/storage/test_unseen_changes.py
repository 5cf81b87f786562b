"""Changes that a weak fingerprint would miss."""

from collections import Counter
from uuid import UUID

import brute
import pytest
from helpers import itemsets_of

from incdb.engine.sql import Sql
from incdb.storage import fingerprints

TWINS = ["SKU-0008-SIZE-02", "SKU-0003-SIZE-09"]  # DuckDB's hash is the same for both


def in_table(con):
    return [row[0] for row in con.sql("select list(item) from sales group by tid").fetchall()]


@pytest.mark.parametrize("strategy", ["auto", "remine"])
def test_a_line_of_zeros_comes_and_goes(strategy, con, db):
    con.execute("create table sales as from (values (0, 1), (1, 0), (1, 1), (2, 1)) v (tid, item)")
    view = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1).materialize("v")
    con.execute("insert into sales values (0, 0)")
    view.refresh(strategy)
    assert itemsets_of(view)[0,] == 2
    con.execute("delete from sales where tid = 0 and item = 0")
    view.refresh(strategy)
    assert itemsets_of(view)[0,] == 1


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("VARCHAR", *TWINS),
        ("UUID", UUID(int=2**127 + (5 << 64) + 7), UUID(int=2**127 + (7 << 64) + 5)),
        ("HUGEINT", (1 << 64) + 1, (2 << 64) + 2),
        ("DECIMAL(38, 0)", (1 << 64) + 1, (2 << 64) + 2),
        ("BLOB", *map(str.encode, TWINS)),
    ],
)
def test_an_item_becomes_one_that_duckdb_hashes_alike(kind, old, new, con, db):
    con.execute(f"create table sales (tid integer, item {kind})")
    con.execute("insert into sales values (1, ?), (2, ?)", [old, old])
    view = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1).materialize("v")
    con.execute("update sales set item = ? where tid = 1", [new])
    view.refresh()
    assert itemsets_of(view) == {(old,): 1, (new,): 1}


def test_baskets_swap_their_items(con, db):
    con.execute("create table sales as from (values (1, 2), (2, 1), (1, 3)) v (tid, item)")
    view = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1).materialize("v")
    con.execute("update sales set item = tid where item < 3")
    view.refresh()
    assert itemsets_of(view) == brute.itemsets(in_table(con), min_count=1)


def test_remine_trusts_no_fingerprint(con, db, monkeypatch):
    monkeypatch.setattr(fingerprints, "of_line", lambda *_, **__: Sql("0"))
    con.execute("create table sales as from (values (1, 'a'), (1, 'b'), (2, 'a')) v (tid, item)")
    view = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1).materialize("v")
    con.execute("update sales set item = 'c' where item = 'b'")
    assert view.refresh().strategy == "none"
    run = view.refresh("remine")
    assert (run.baskets_added, run.baskets_removed) == (1, 1)
    assert itemsets_of(view) == brute.itemsets(in_table(con), min_count=1)


def test_a_line_that_is_appended_again_and_then_deleted_once(con, db):
    con.execute("create table sales as from (values (5, 'a'), (9, 'b')) v (tid, item)")
    view = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1).materialize("v")
    for change in [
        "insert into sales values (5, 'a'), (1, 'b'), (9, 'a')",
        "delete from sales where rowid = 0",
        "delete from sales where tid = 5",
    ]:
        con.execute(change)
        view.refresh()
        assert itemsets_of(view) == brute.itemsets(in_table(con), min_count=1)


@pytest.mark.slow
def test_rows_without_a_tid_whose_texts_collide(con, db):
    con.execute("set threads = 2")
    con.execute(
        "create table sales as select [$1[1 + (hash(range) % 2)::int]] as items from range(260000)",
        [TWINS],
    )
    view = db.baskets("sales", item="items").itemsets(min_count=1).materialize("v")
    for row in (7, 200_000):
        con.execute(f"delete from sales where rowid = {row}")
        assert view.refresh().baskets_removed == 1
        assert itemsets_of(view) == Counter(tuple(r[0]) for r in con.sql("from sales").fetchall())


@pytest.mark.parametrize(
    ("first", "second"),
    [("'-0.0'::double", "0.0::double"), ("interval 24 hours", "interval 1 day")],
)
def test_equal_values_are_one_segment(first, second, con, db):
    con.execute(
        f"create table sales as select range as tid, 'a' as item, {first} as g from range(10)"
    )
    query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1, by="g")
    view = query.materialize("v")
    con.execute(f"insert into sales select 10 + range, 'a', {second} from range(10)")
    for strategy in ("auto", "remine"):
        view.refresh(strategy)
        assert (view.baskets, [row[1] for row in view.fetchall()]) == (20, [20])
    view.verify()


def test_cents_become_a_decimal_with_the_same_digits(con, db):
    con.execute(
        "create table sales as select range as tid, 'a' as item, 199 as price from range(3)"
    )
    sales = db.baskets("sales", tid="tid", item="item", value="price")
    view = sales.itemsets(min_count=1).materialize("v")
    con.execute("alter table sales alter price type decimal(18, 2) using price / 100")
    view.refresh()
    assert float(view.df()["value"][0]) == 5.97
