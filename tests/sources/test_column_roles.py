"""Fields of structs in every role, and columns that do not suit `by`, `adjust` or `level`."""

import pytest
from helpers import itemsets_of, records

import incdb

FLAT = """select range // 3 as tid, chr(97 + (range * range % 7)::int) as item, tid % 4 as customer,
    date '2025-03-01' + tid::int as day, tid % 2 as store, tid % 3 as till, range % 5 as price
    from range(60)"""
INFO = "select chr(97 + range::int) as item, range % 2 as kind, upper(item) as name from range(7)"


def ask(db, source, info, prefix):
    roles = {"tid": "tid", "item": "item", "time": "day", "customer": "customer", "value": "price"}
    baskets = db.baskets(
        source,
        **{role: prefix + column for role, column in roles.items()},
        item_info=info,
        label=f"{prefix}name",
        fill_down=[f"{prefix}store"],
    )
    return baskets.rules(0.1, min_lift=0, by=f"{prefix}store", adjust=f"{prefix}till")


@pytest.mark.parametrize("kind", ["table", "parquet", "jsonl", "arrow", "pandas"])
def test_a_field_works_wherever_a_column_does(kind, con, db, tmp_path):
    def nested(select, table):
        con.execute(f"create table {table} as select {{'line': f}} as shop from ({select}) f")
        path = tmp_path / f"{table}.{kind}"
        if kind in ("parquet", "jsonl"):
            con.execute(f"copy {table} to '{path}' (format {kind.removesuffix('l')})")
            return path
        rows = con.table(table)
        return (
            table if kind == "table" else rows.df() if kind == "pandas" else rows.to_arrow_table()
        )

    def texts(rows):
        return sorted([str(value) for value in row] for row in rows.fetchall())

    source, info = nested(FLAT, "sales"), nested(INFO, "products")
    query = ask(db, source, info, "shop.line.")
    assert texts(query) == texts(query.materialize("v")) == texts(ask(db, FLAT, INFO, "")) != []
    named = {"tid": "shop.line.tid", "item": "shop.line.item", "level": "shop.line.kind"}
    levels = db.baskets(source, item_info=info, **named).itemsets(0.1)
    flat = db.baskets(FLAT, tid="tid", item="item", item_info=INFO, level="kind").itemsets(0.1)
    assert [row[1] for row in levels.fetchall()] == [row[1] for row in flat.fetchall()]


def test_a_view_follows_a_table_of_structs_whose_filter_names_the_table(con, db):
    con.execute(f"create table sales as select {{'id': tid}} as e, item, price from ({FLAT})")
    baskets = db.baskets("sales", tid="e.id", item="item", row_filter="sales.price > 0")
    view = baskets.itemsets(min_count=1).materialize("v")
    con.execute("insert into sales values ({'id': 99}, 'z', 1), ({'id': 99}, 'y', 0)")
    assert view.refresh().baskets_added == 1
    view.verify()
    assert itemsets_of(view)["z",] == 1 and ("y",) not in itemsets_of(view)


def test_a_file_that_lacks_a_field_is_named(con, db, tmp_path):
    for number, field in enumerate(["id", "renamed"]):
        con.sql(f"select {{'{field}': 1}} as e, 'a' as item").to_parquet(
            str(tmp_path / f"{number}.parquet")
        )
    with pytest.raises(incdb.SourceError, match=r"no column 'e\.id' in .*1\.parquet"):
        db.baskets(tmp_path, tid="e.id", item="item")


def test_a_struct_that_holds_the_tid_is_no_item(db):
    baskets = db.baskets("select {'id': 1} as e, 'S' as size", tid="e.id", layout="wide")
    assert itemsets_of(baskets.itemsets(1)) == {("size=S",): 1}


def mailed(con, split):
    """100 baskets of tea and jam. In `split` of them, only the jam was in the mailer."""
    con.execute(f"""create or replace table sales as
        select range as tid, item, item = 'jam' and range < {split} as mailed
        from range(100), (values ('tea'), ('jam')) v (item)""")


def test_by_refuses_a_flag_that_differs_within_baskets(con, db):
    mailed(con, 6)
    query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1, by="mailed")
    for call in (query.result, lambda: query.materialize("v")):
        with pytest.raises(incdb.UsageError, match=r"6 of the 100.*contrast.*'tid', 'mailed'"):
            call()
    assert db.views() == []
    parts = db.baskets("sales", tid=["tid", "mailed"], item="item")
    assert parts.itemsets(min_count=1, by="mailed").result().baskets == 106


def test_a_view_keeps_splitting_baskets(con, db):
    mailed(con, 5)
    query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1, by="mailed")
    view = query.materialize("v")
    assert "5 baskets, which were split into 10" in query.result().notes[0]
    mailed(con, 50)
    view.refresh()
    view.verify()
    assert "50 baskets, which were split into 100" in query.materialize("v").notes[0]


@pytest.mark.parametrize(("column", "adjust"), [("week", "week"), ("Size", ["store", "size"])])
def test_adjust_refuses_a_word_that_is_also_a_column(column, adjust, db):
    rows = f"select *, till as {column}, 1 as kind from ({FLAT})"
    baskets = db.baskets(rows, tid="tid", item="item", time="day", item_info=INFO)
    with pytest.raises(incdb.UsageError, match=f"column '{column}'. Rename the column in a SELECT"):
        baskets.rules(0.1, min_lift=1, adjust=adjust)
    with pytest.raises(incdb.UsageError, match="Rename the column"):
        baskets.substitutes("kind", adjust=adjust)


def test_adjust_takes_a_period_that_is_the_time_column_or_has_no_time(db):
    def lifts(adjust, rows=FLAT, **time):
        baskets = db.baskets(rows, tid="tid", item="item", **time)
        return [row["lift"] for row in records(baskets.rules(0.1, min_lift=0, adjust=adjust))]

    assert lifts("day", time="day") == lifts("day") == lifts("tid") != []


TYPES = """from (values ('a', 'food', 'oil'), ('b', 'car', 'oil'), ('c', 'food', 'jam'),
    ('d', 'car', 'wax'), ('e', null, 'mug')) v (item, category, type)"""
BOUGHT = [["a", "d"], ["b", "c"], ["c", "d"], ["e"]]
ACROSS = {"min_count": 1, "min_confidence": 0, "where": "lhs.category != rhs.category"}


def test_a_level_of_several_columns(db):
    baskets = db.baskets(BOUGHT, item_info=TYPES, level=["category", "TYPE"])
    view = baskets.rules(**ACROSS).materialize("v")
    found = {(*row["lhs"], *row["rhs"]) for row in records(view) if row["lhs"] < row["rhs"]}
    assert found == {
        ("car / wax", "food / oil"),
        ("car / oil", "food / jam"),
        ("car / wax", "food / jam"),
    }
    oils = baskets.itemsets(min_count=1, where="S.type = {'oil'}")
    assert itemsets_of(oils) == {("car / oil",): 1, ("food / oil",): 1}
    assert "Left out 1 item with no category / type" in " ".join(view.notes)
    assert view.definition["level"] == ["category", "type"]
    view.verify()


def test_the_note_on_a_level_whose_items_differ(db):
    query = db.baskets(BOUGHT[:3], item_info=TYPES, level="type").rules(**ACROSS)
    view = query.materialize("v")
    view.alter(min_confidence=0.1)
    (note,) = query.result().notes
    assert view.notes == (note,)
    assert "'oil', whose items differ" in note and "level=['category', 'type']" in note
    assert "NULL" not in note
    _, of_nulls = db.baskets(BOUGHT, item_info=TYPES, level="type").rules(**ACROSS).result().notes
    assert "category of 1 item is unknown (NULL" in of_nulls
