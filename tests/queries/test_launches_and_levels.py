"""`since_launch`, rules across levels and the options that trim, in particular cases."""

import re
from datetime import date, timedelta
from pathlib import Path

import pytest
from helpers import START, records, sell

import incdb

FAIR = {"min_count": 2, "since_launch": True}


@pytest.fixture
def launch(con, load):
    """N is launched on the third day, and sells with A."""
    sales = load("A A A B B AB B B")
    sell(con, "A B B B", START + timedelta(1))
    sell(con, "NA NA A B", START + timedelta(2))
    return sales


@pytest.fixture
def catalogue(con, db):
    """Items are numbers, and their categories are text."""
    con.execute("""
        create table products as from (values
            (9, 'pasta', 'spaghetti'), (10, 'pasta', 'penne'), (3, 'sauce', 'pesto'),
            (4, 'sauce', 'ragu'), (5, null, 'bag')
        ) as t(item, category, name);
        create table sales as
            select tid, unnest(items) as item, 1.5 as paid
            from (values (1, [9, 10, 3]), (2, [9, 10, 4]), (3, [9, 5]), (4, [3])) as t(tid, items)
    """)
    return db.baskets(
        "sales", tid="tid", item="item", value="paid", item_info="products", label="name"
    )


def test_a_rule_is_measured_from_its_launch(launch):
    assert launch.rules(0.4, min_confidence=0.5).fetchall() == []
    query = launch.rules(0.4, min_confidence=0.5, **FAIR)
    assert query.columns[-2:] == ["launch", "baskets"]
    assert query.fetchall() == [
        (["N"], ["A"], 2, 0.5, 1.0, 4 / 3, 2, 3, date(2024, 1, 3), 4),
        (["A"], ["N"], 2, 0.5, 2 / 3, 4 / 3, 3, 2, date(2024, 1, 3), 4),
    ]
    assert "newest first" in query.explain()
    assert [row[0] for row in query.recommend(["N"]).fetchall()] == ["A"]


def test_the_floor_is_ten_by_default(launch):
    query = launch.itemsets(0.4, since_launch=True, where="'N' in S")
    assert (query.fetchall(), query.threshold) == ([], 10)
    assert "since the launch and 10 baskets" in query.notes[0]
    assert query.why("N").failed == ["min_count"]


def test_top_needs_no_threshold(con, load):
    sales = load("A " * 12 + "B " * 11 + "C")
    view = sales.itemsets(top=3, since_launch=True).materialize("v")
    assert [row[:2] for row in view.fetchall()] == [(["A"], 12), (["B"], 11)]
    sell(con, "D " * 13, START + timedelta(1))
    view.refresh()
    assert view.fetchall()[0][:3] == (["D"], 13, 1.0)
    view.alter(min_support=0.5)
    assert [row[0] for row in view.fetchall()] == [["D"]]


def test_a_delete_that_moves_a_launch(con, launch):
    sell(con, "N B B B", START + timedelta(1))
    sell(con, "NA", None)
    view = launch.rules(0.25, min_confidence=0.5, **FAIR).materialize("v")
    assert (view.fetchall(), view.baskets) == ([], 20)
    assert "Left out 1 basket with a NULL time." in view.notes
    con.execute("delete from sales where item = 'N' and ts::date = '2024-01-02'")
    assert view.refresh().reason == "the change moved the launch of an item"
    assert {row["launch"] for row in records(view)} == {date(2024, 1, 3)}
    con.execute("delete from sales where tid = 1")
    assert view.refresh().strategy == "nfup"
    view.verify()


def test_each_side_keeps_its_type_and_its_order(catalogue):
    query = catalogue.rules(min_count=2, min_confidence=1, rhs_level="category")
    rows = {
        (*r["lhs"], *r["rhs"]): (r["lhs_labels"], r["rhs_labels"], r["value"])
        for r in records(query)
    }
    assert rows == {
        (10, "sauce"): (["penne"], ["sauce"], 6),
        (9, 10, "sauce"): (["spaghetti", "penne"], ["sauce"], 9),
    }
    for where in ("lhs = {10}", "rhs = {'sauce'} and lhs.name = 'penne'"):
        narrowed = catalogue.rules(min_count=2, min_confidence=1, rhs_level="Category", where=where)
        assert [row[:2] for row in narrowed.fetchall()] == [([10], ["sauce"])]
    assert query.why(9, "pasta").failed == ["rhs_level"]
    assert ([9, 10], ["sauce"]) in [row[:2] for row in query.contrast("tid < 3").fetchall()]


def test_new_item_info_moves_a_product_to_another_category(con, catalogue):
    view = catalogue.rules(min_count=2, min_confidence=1, rhs_level="category").materialize("v")
    con.execute("update products set name = 'rigatoni' where item = 10")
    con.execute("insert into products values (77, 'sauce', 'unsold')")
    assert view.refresh().strategy == "none"
    view.verify()
    con.execute("update products set category = 'sauce' where item = 10")
    view.refresh()
    assert [row[:2] for row in view.fetchall()] == [([10], ["pasta"])]
    view.verify()


def test_views_deploy_from_a_file_and_have_reports(con, db, launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    con.execute("create table products as select distinct item, item = 'B' as is_b from sales")
    table = """
        [views.v]
        source = 'sales'
        tid = 'tid'
        item = 'item'
        time = 'ts'
        item_info = 'products'
        min_count = 1
    """
    rules = "min_confidence = 0.1\nsince_launch = true\none_per_itemset = true\n"
    for options, rows in (
        (f"{rules}max_support = 0.1", 1),
        (rules, 2),
        ("min_confidence = 0.1\nrhs_level = 'is_b'", 2),
        ("query = 'itemsets'\nmin_lift = 1.1", 1),
    ):
        Path("views.toml").write_text(table + options)
        db.apply("views.toml")
        assert db.apply("views.toml") == {"v": "unchanged"}
        assert len(db.view("v").fetchall()) == rows
        db.view("v").report("v.html")


def test_an_answer_that_max_support_empties_says_so(load):
    (note,) = load("AB AB A").itemsets(0.1, max_support=0.5).notes
    assert note.endswith("so max_support=0.667 gives rows.")


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: b.itemsets(0.5, max_support=0.1), "below min_support"),
        (lambda b: b.itemsets(0.5, measures="conviction"), "'lift' for itemsets"),
        (lambda b: b.itemsets(0.5, since_launch=True).trends(), "not for a query with since_l"),
        (lambda b: b.rules(0.5, min_lift=1, since_launch=True, adjust="size"), "only one"),
        (lambda b: b.rules(0.5, min_lift=1, rhs_level="type", adjust="size"), "counts items"),
        (lambda b: b.rules(0.5, min_lift=1, rhs_level="kind"), "kind"),
        (lambda b: b.rules(0.5, min_lift=1, rhs_level="type").recommend("A"), "with rhs_level"),
        (lambda b: b.query("next_rules", since_launch=True), "no argument 'since_launch'"),
    ],
)
def test_combinations_without_a_meaning(call, message, shop):
    with pytest.raises(incdb.Error, match=message):
        call(shop)


def test_what_the_options_need_of_the_baskets(db, shop):
    plain = db.baskets("sales", tid="tid", item="item")
    by_type = db.baskets("sales", tid="tid", item="item", item_info="products", level="type")
    for baskets, option, message in (
        (plain, {"since_launch": True}, "needs a time column"),
        (plain, {"lhs_level": "type"}, "needs item_info"),
        (by_type, {"lhs_level": "type"}, r"baskets\(level"),
    ):
        with pytest.raises(incdb.UsageError, match=message):
            baskets.rules(0.5, min_lift=1, **option)


@pytest.mark.slow
def test_new_products_in_online_retail(db, shared):
    retail = db.baskets(
        shared / "online_retail" / "sales",
        tid="invoice",
        item="stock_code",
        time="ts",
        row_filter="quantity > 0",
        max_size=200,
    )
    options = {"min_confidence": 0.5, "where": "count(S) = 2"}
    plain = {repr(row[:2]) for row in retail.rules(0.02, **options).fetchall()}
    fair = records(retail.rules(0.02, **options, min_count=30, since_launch=True))
    found = {repr((row["lhs"], row["rhs"])) for row in fair}
    assert len(found - plain) >= 20
    assert all(row["count"] >= 0.02 * row["baskets"] for row in fair)


@pytest.mark.parametrize(
    ("where", "unknown"), [("lhs.price > 0", []), ("rhs.price > 0", ["1 item"])]
)
def test_the_note_on_unknown_attributes_counts_only_the_side_that_is_read(
    where, unknown, con, load
):
    con.execute(
        "create table products as from (values ('A', 'tea', 1), ('B', 'tea', 2), ('C', 'jam', 3)) "
        "as t (item, category, price)"
    )
    baskets = load(["AC", "BC", "ABC"], item_info="products")
    notes = baskets.rules(min_count=1, min_confidence=0, rhs_level="category", where=where).notes
    assert re.findall(r"price of (\d+ items?) is unknown", " ".join(notes)) == unknown
