"""How trends cut time into periods."""

from datetime import datetime

import brute
import pytest
from helpers import START, records, sell, sets, trends_of

import incdb

FEBRUARY = datetime(2024, 2, 1)


@pytest.mark.parametrize(
    ("period", "last"),
    [
        ("day", datetime(2029, 1, 3)),
        ("week", datetime(2029, 1, 15)),
        ("month", datetime(2029, 3, 1)),
        ("quarter", datetime(2029, 7, 1)),
        ("year", datetime(2031, 1, 1)),
    ],
)
def test_empty_periods_are_skipped(period, last, con, load):
    first = datetime(2029, 1, 1)  # a Monday, so every kind of period begins here
    sales = load("A A")
    sell(con, "AB AB A A", first)
    sell(con, "AC AC", last)
    rows = records(sales.itemsets(0.5).trends(first, period))
    found = {"".join(row["itemset"]): row for row in rows}
    columns = ["trend", "start", "count", "support", "since"]
    assert [found["A"][name] for name in columns[:4]] == ["steady", 0, 8, 1]
    assert [found["B"][name] for name in columns] == ["faded", 1, 2, 0.5, first]
    assert [found["C"][name] for name in columns] == ["emerging", 2, 2, 1, last]
    assert [found[name]["until"] for name in "ABC"] == [None, last, None]


def test_without_a_period_the_rest_is_one(con, load):
    sales = load("AB AB")
    sell(con, "AC", FEBRUARY)
    sell(con, "AC", datetime(2025, 6, 1))
    expected = brute.trends([["AB", "AB"], ["AC", "AC"]], 0.5)
    assert trends_of(sales.itemsets(0.5).trends("2024-02-01")) == expected
    assert trends_of(sales.itemsets(0.5).materialize("often").trends(FEBRUARY)) == expected


def test_a_customer_is_a_basket_in_each_period(con, load):
    sales = load("A A")
    con.execute("insert into sales values (1, 'B', $1), (2, 'B', $1)", [FEBRUARY])
    expected = sets(A=("faded", 0, 2), B=("emerging", 1, 2))
    assert trends_of(sales.itemsets(0.5).trends(FEBRUARY)) == expected


def test_a_view_compares_the_baskets_last_added_even_without_times(con, db):
    sell(con, "AB AB")
    query = db.baskets("sales", tid="tid", item="item").itemsets(0.5, where="count(S) = 1")
    view = query.materialize("often")
    for baskets in ["AB A", "AC AC", ""]:
        sell(con, baskets)
        view.refresh()
    expected = sets(A=("steady", 0, 6), B=("faded", 0, 3), C=("emerging", 1, 2))
    assert trends_of(view.trends()) == expected


def test_what_trends_need(db, shop):
    timeless = db.baskets("sales", tid="tid", item="item")
    for call, named in [
        (lambda: shop.itemsets(min_count=2).trends(START), "min_support"),
        (lambda: shop.itemsets(0.5).trends(START, "fortnight"), "fortnight"),
        (lambda: shop.itemsets(0.5).trends("some day"), "some day"),
        (lambda: timeless.itemsets(0.5).trends(START), "time"),
        (lambda: shop.rules(0.5, min_confidence=0.5).materialize("pairs").trends(), "itemset"),
    ]:
        with pytest.raises(incdb.UsageError, match=named):
            call().fetchall()


def test_a_stray_date_in_the_far_future_is_noted(con, db):
    con.execute("""
        create table dated as
        select range as tid, 'A' as item, date '2024-01-01' + (range // 5)::int as day
        from range(10)
        union all select 10, 'B', '2099-01-01'
    """)
    query = db.baskets("dated", tid="tid", item="item", time="day").itemsets(0.5)
    (note,) = query.trends(period="day").notes
    assert "begins on 2099-01-01" in note


def test_an_empty_answer_blames_min_count_if_that_is_the_threshold(con, load):
    query = load("A B").itemsets(0.1)
    assert "lower min_count" in query.trends(period="day").notes[-1]
    assert len(query.trends(period="day", min_count=1)) == 2
