"""Changes and settings that could slip past a refresh or a query unnoticed."""

import pytest
from helpers import itemsets_of

import incdb


def view_of(db, name="v", **options):
    return (
        db.baskets("s", tid="tid", item="item").itemsets(min_count=1).materialize(name, **options)
    )


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [("VARCHAR", "SKU-0008-SIZE-02", "SKU-0003-SIZE-09"), ("HUGEINT", 0, -1)],
)
def test_a_correction_between_values_that_hash_alike(kind, before, after, con, db):
    con.execute(f"CREATE TABLE s AS SELECT 1 AS tid, ?::{kind} AS item", [before])
    view = view_of(db)
    con.execute("UPDATE s SET item = ?", [after])
    view.refresh()
    assert itemsets_of(view) == {(after,): 1}


@pytest.mark.parametrize("setting", ["default_order = 'DESC'", "integer_division = true"])
def test_the_callers_settings_change_no_answer(setting, con):
    con.execute(
        "CREATE TABLE s AS FROM (VALUES (['a', 'b']), (['a', 'c']), (['a', 'b'])) t (items)"
    )
    con.execute(f"SET GLOBAL {setting}")
    with incdb.connect(con) as db:
        rows = db.baskets("s", item="items").itemsets(min_count=2).fetchall()
    assert rows == [(["a"], 3, 1), (["b"], 2, 2 / 3), (["a", "b"], 2, 2 / 3)]


def test_append_only_is_no_promise_about_the_time_before_the_view(con, db):
    con.execute("CREATE TABLE s AS SELECT 1 AS tid, 'a' AS item")
    view_of(db)
    con.execute("UPDATE s SET item = 'b'")
    view = view_of(db, "later", append_only=True)
    assert itemsets_of(view) == {("b",): 1}
    con.execute("UPDATE s SET item = 'c'")  # the promise is broken, and a re-mine mends the view
    view.refresh("remine")
    assert itemsets_of(view) == {("c",): 1}


def test_a_segment_that_widens_from_float_stays_one(con, db):
    con.execute("CREATE TABLE s AS SELECT 1 AS tid, 'a' AS item, 0.1::FLOAT AS g")
    query = db.baskets("s", tid="tid", item="item").itemsets(min_count=1, by="g")
    view = query.materialize("v")
    con.execute("ALTER TABLE s ALTER g TYPE DOUBLE; INSERT INTO s SELECT 2, 'a', g FROM s")
    view.refresh()
    assert [row[:2] for row in view.fetchall()] == [(["a"], 2)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "tid", "item", "count"),
    [
        ("fimi/chess.parquet", "tid", "item", 500),
        ("online_retail/sales", "invoice", "stock_code", 26),
    ],
)
def test_noisy_dense_data_is_refused_before_long_sets_are_counted(source, tid, item, count, shared):
    stages = []
    with incdb.connect(progress=stages.append) as db, pytest.raises(incdb.BudgetError):
        db.baskets(shared / source, tid=tid, item=item).itemsets(min_count=count).fetchall()
    assert "counting sets of 6 items" not in stages
