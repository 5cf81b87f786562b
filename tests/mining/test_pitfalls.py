"""Inputs on which other miners have failed their users."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, rules_of, sets

import incdb


def test_support_is_exact_for_the_typed_decimal(load):
    query = load(["AB"] * 7 + ["C"] * 18).itemsets(0.28)
    assert itemsets_of(query) == sets(A=7, B=7, AB=7, C=18)
    assert (query.baskets, query.threshold) == (25, 7)


def test_confidence_is_exact_for_the_typed_decimal(load):
    query = load(["AB"] * 7 + ["A"] * 18).rules(min_count=1, min_confidence=0.28)
    assert rules_of(query)[("A",), ("B",)] == (7, 25, 7)


def test_an_item_in_every_basket_is_an_itemset(load):
    assert itemsets_of(load("AB AC A").itemsets(1)) == sets(A=3)


def test_repeated_lines_count_once(load):
    rows = load("AAA B").itemsets(min_count=1).fetchall()
    assert sorted(row[:3] for row in rows) == [(["A"], 1, 0.5), (["B"], 1, 0.5)]


def test_empty_lists_are_baskets_and_null_is_no_item(db):
    source = pa.table({"items": [["A", "B"], [], [None], ["A"]]})
    query = db.baskets(source, item="items").itemsets(min_count=1)
    assert itemsets_of(query) == sets(A=2, B=1, AB=1)
    assert query.baskets == 4
    assert (["A"], 2, 0.5) in [row[:3] for row in query.fetchall()]


@pytest.mark.parametrize(
    ("text", "items"),
    [("1,007\n2,7\n", ["007", "7"]), ('1,"a,b"\n2,it\'s\n', ["a,b", "it's"])],
)
def test_csv_items_come_back_as_they_were(text, items, db, tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("tid,item\n" + text)
    query = db.baskets(str(path), tid="tid", item="item").itemsets(min_count=1)
    assert itemsets_of(query) == {(item,): 1 for item in items}


def test_parquet_items_come_back_as_they_were(db, tmp_path):
    items, path = ["", " ", "007", "7", "a,b", "it's", "NA", "Null"], tmp_path / "sales.parquet"
    pq.write_table(lines([[item] for item in items]), path)
    query = db.baskets(str(path), tid="tid", item="item").itemsets(min_count=1)
    assert itemsets_of(query) == {(item,): 1 for item in items}


def test_a_threshold_that_nothing_reaches(load):
    query = load("A A A B B C D E").itemsets(0.9)
    assert query.df().empty
    assert list(query.df().columns[:3]) == ["itemset", "count", "support"]
    assert re.search(r"0\.375|37\.5", " ".join(query.notes))


@pytest.mark.every_case
@pytest.mark.parametrize("support", [0, 5, "5%", -0.1, float("nan")])
def test_a_bad_support_is_told_what_is_expected(support, shop):
    with pytest.raises(incdb.UsageError, match=r"(?s)support.*\b1\b"):
        shop.itemsets(support).fetchall()


def test_a_bad_confidence_is_told_what_is_expected(shop):
    with pytest.raises(incdb.UsageError, match=r"(?s)confidence.*\b1\b"):
        shop.rules(0.2, min_confidence=60).fetchall()


def test_a_negative_price_can_bring_a_sum_back_down(load):
    sales = load("AB AB", item_info=pa.table({"item": ["A", "B"], "price": [60, -20]}))
    assert itemsets_of(sales.itemsets(1, where="sum(S.price) <= 50")) == sets(B=2, AB=2)


def test_an_average_of_decimals_is_exact(con, load):
    con.execute("create table products (item text, price decimal(4, 1))")
    con.execute("insert into products values ('A', 0.1), ('B', 0.2), ('C', 0.3)")
    query = load("ABC", item_info="products").itemsets(1, where="avg(S.price) >= 0.2")
    assert itemsets_of(query) == sets(B=1, C=1, AC=1, BC=1, ABC=1)


def test_awkward_column_names(con, db):
    con.execute('create table "my sales" ("order" int, "Item Name" text, "a""b" date)')
    con.execute("""insert into "my sales" values (1, 'A', '2024-01-01'), (1, 'B', '2024-01-01')""")
    sales = db.baskets("my sales", tid="order", item="Item Name", time='a"b')
    view = sales.itemsets(min_count=1).materialize("often", window="7 days")
    con.execute("""insert into "my sales" values (2, 'A', '2024-01-02')""")
    view.refresh()
    assert itemsets_of(view) == sets(A=2, B=1, AB=1)
