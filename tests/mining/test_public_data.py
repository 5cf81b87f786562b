"""Known answers on public data sets."""

import csv

import pytest
from helpers import records, rules_of

slow = pytest.mark.slow
SOURCES = {
    "adult": "adult.parquet",
    "groceries": "groceries/baskets.parquet",
    "T10I4D100K": "fimi/T10I4D100K.parquet",
    "chess": "fimi/chess.parquet",
    "mushroom": "fimi/mushroom.parquet",
    "online_retail": "online_retail/sales",
}


@pytest.fixture
def public(db, shared):
    def baskets(name, **options):
        tid, item = ("invoice", "stock_code") if name == "online_retail" else ("tid", "item")
        return db.baskets(str(shared / SOURCES[name]), tid=tid, item=item, **options)

    return baskets


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("large", [False, pytest.param(True, marks=slow)], ids=["small", "large"])
def test_itemset_counts(name, large, public, shared):
    with (shared / "answers.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["dataset"] == name]
    rows = [row for row in rows if large or int(row["itemsets"]) < 20_000]
    assert rows
    for row in rows:
        found = public(name).itemsets(min_count=int(row["min_count"])).df()
        figures = len(found), found["count"].sum(), found["itemset"].map(len).max()
        assert figures == tuple(int(row[key]) for key in ["itemsets", "sum_of_counts", "longest"])


@pytest.mark.parametrize(
    ("name", "support", "confidence", "where", "rules"),
    [
        ("groceries", 0.001, 0.5, "count(rhs) = 1", 5668),
        ("groceries", 0.005, 0.5, "count(rhs) = 1", 120),
        pytest.param("adult", 0.01, 0.6, "count(rhs) = 1 and count(S) <= 10", 276_437, marks=slow),
        pytest.param("adult", 0.01, 0.6, "count(rhs) = 1", 276_703, marks=slow),
    ],
)
def test_published_rule_counts(name, support, confidence, where, rules, public):
    assert len(public(name).rules(support, min_confidence=confidence, where=where).df()) == rules


def test_a_required_right_side_keeps_every_left_side_and_its_lift(public):
    def lifts(where):
        rows = records(public("groceries").rules(0.005, min_confidence=0.2, where=where))
        return {(tuple(row["lhs"]), tuple(row["rhs"])): row["lift"] for row in rows}

    expected = {rule: lift for rule, lift in lifts(None).items() if "whole milk" in rule[1]}
    assert any(len(lhs) > 1 for lhs, _ in expected)
    assert lifts("'whole milk' in rhs") == expected


@pytest.mark.slow
def test_cross_selling_on_online_retail(public, shared):
    products = str(shared / "online_retail/products.parquet")
    sales = public("online_retail", time="ts", item_info=products, row_filter="quantity > 0")
    itemsets = sales.itemsets(min_support=0.01, where="sum(S.price) <= 50")
    assert (len(itemsets.df()), itemsets.baskets) == (1770, 20_728)

    where = "'bag' in lhs.type and max(rhs.price) <= min(lhs.price)"
    query = sales.rules(min_support=0.01, min_confidence=0.5, where=where)
    assert "some item" in query.explain()
    view = query.materialize("cross_sell")
    assert len(view.df()) == 104
    assert view.refresh().strategy == "none"


@slow
def test_one_product_on_the_right_at_very_low_support(public):
    sales, where = public("online_retail"), "rhs = ['85123A'] and count(lhs) <= 2"
    low = rules_of(sales.rules(0.002, min_confidence=0.5, where=where))
    lower = rules_of(sales.rules(0.001, min_confidence=0.5, where=where))
    assert len(low) == 2915
    assert len(lower) > len(low)
    assert {rule: counts for rule, counts in lower.items() if counts[0] >= 52} == low


def test_an_untouched_csv_export(db, shared):
    path = shared / "online_retail/2010-12-01.csv"
    with path.open() as file:
        rows = list(csv.DictReader(file))
    query = db.baskets(str(path), tid="InvoiceNo", item="StockCode").itemsets(
        min_count=1, where="count(S) = 1"
    )
    assert {row[0][0] for row in query.fetchall()} == {row["StockCode"] for row in rows}
    assert query.baskets == len({row["InvoiceNo"] for row in rows})
