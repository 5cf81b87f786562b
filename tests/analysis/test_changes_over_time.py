"""The column `on_sale`, and the supports, runs and tests of `trends`, against brute force."""

from datetime import datetime, timedelta
from random import Random

import brute
import brute_analysis as more
import pytest
from helpers import START, records, sell
from random_queries import random_basket

import incdb


def day(number):
    return START + timedelta(number)


def sell_days(con, rng, days):
    """N is sold from some day on, and W until some day. R is rare. Returns (day, basket) pairs."""
    launch, withdrawal, sold = rng.randint(2, days - 3), rng.randint(3, days - 2), []
    for number in range(days):
        shares = {"N": 0.6 * (number >= launch), "W": 0.6 * (number < withdrawal), "R": 0.05}
        baskets = [
            random_basket(rng, "abcd") + [item for item in shares if rng.random() < shares[item]]
            for _ in range(rng.randint(6, 12))
        ]
        sell(con, baskets, day(number))
        sold += [(number, basket) for basket in baskets]
    return sold


@pytest.mark.parametrize("stored", [False, True], ids=["query", "view"])
@pytest.mark.parametrize(
    "days",
    [(1, 6, 6, 11), (1, 4, 8, 11), (0, 8, 4, 12), (7, 12, 0, 5)],
    ids=["adjacent", "apart", "overlapping", "reversed"],
)
def test_on_sale(days, stored, con, db):
    sold = sell_days(con, Random(sum(days)), 12)
    sales = db.baskets("sales", tid="tid", item="item", time="ts")
    query = sales.rules(0.05, min_confidence=0.3, where="count(S) = 2")
    query = query.materialize("pairs") if stored else query
    result = query.compare(tuple(map(day, days[:2])), tuple(map(day, days[2:])))
    rows, compared = records(result), [pair for pair in sold if min(days) <= pair[0] < max(days)]
    assert result.columns[-2:] == ["excess", "on_sale"]
    expected = [more.on_sale(row["lhs"] + row["rhs"], compared) for row in rows]
    assert [row["on_sale"] for row in rows] == expected
    assert len(set(expected)) > 1
    order = [(row["on_sale"] != "throughout", row["p_value"]) for row in rows]
    assert order == sorted(order)


@pytest.mark.parametrize(("earlier", "expected"), [(13, "throughout"), (14, "launched")])
def test_seven_expected_sales_make_a_launch(earlier, expected, con, load):
    sales = load("A " * earlier)
    sell(con, "AN A", day(1))
    rows = records(sales.itemsets(0.5).compare((day(0), day(1)), (day(1), day(2))))
    assert {"".join(row["itemset"]): row["on_sale"] for row in rows} == {
        "A": "throughout",
        "N": expected,
        "AN": expected,
    }


def test_closed_sets_that_were_found_directly_are_compared(con):
    items = [f"item{number:02}" for number in range(30)]
    sell(con, [items, items, items[:20]])
    sell(con, [items[:25], items[:25], items[5:]], day(1))
    with incdb.connect(con, budget=1000) as db:
        closed = db.baskets("sales", tid="tid", item="item", time="ts").itemsets(0.6, kind="closed")
        rows = records(closed.compare((day(0), day(1)), (day(1), day(2))))
    found = {
        (r["itemset"][0], len(r["itemset"]), r["count_before"], r["count_after"]) for r in rows
    }
    first, sixth = items[0], items[5]
    assert found == {(first, 30, 2, 0), (first, 20, 3, 2), (first, 25, 2, 2), (sixth, 20, 2, 3)}


def check_trends(rows, periods, begins, support):
    """`periods` has the baskets of each, from period 0."""
    counts, sizes = [brute.counts(period) for period in periods], list(map(len, periods))
    p_values = []
    for row in rows:
        found = [period[tuple(row["itemset"])] for period in counts]
        pairs = list(zip(found, sizes, strict=True))
        assert row["supports"] == [n / size if size else None for n, size in pairs]
        run = len(periods)
        while run and found[run - 1] >= max(2, brute.threshold(sizes[run - 1], support)):
            run -= 1
        assert row["frequent_since"] == [*begins, None][run]
        a, c = sum(found[:-1]), found[-1]
        p_values.append(more.fisher_two_sided(a, sum(sizes[:-1]) - a, c, sizes[-1] - c))
    q_values = [row["q_value"] for row in rows]
    assert q_values == pytest.approx(list(map(float, more.q_values(p_values))))
    assert q_values == sorted(q_values) != []


@pytest.mark.parametrize("stored", [False, True], ids=["query", "view"])
@pytest.mark.parametrize("since", [3, 0])
def test_the_columns_of_trends(since, stored, con, db):
    sold = sell_days(con, Random(0), 8)
    query = db.baskets("sales", tid="tid", item="item", time="ts").itemsets(0.3)
    query = query.materialize("often") if stored else query
    rows = records(query.trends(day(since), "day"))
    periods = [[basket for number, basket in sold if number < since]]
    periods += [[basket for number, basket in sold if number == n] for n in range(since, 8)]
    check_trends(rows, periods, [day(0), *map(day, range(since, 8))], 0.3)
    classes = {tuple(row["itemset"]): (row["trend"], row["start"], row["count"]) for row in rows}
    assert classes == brute.trends(periods, 0.3)
    fdr = rows[0]["q_value"]
    sure = records(query.trends(day(since), "day", fdr=fdr))
    assert sure == [row for row in rows if row["q_value"] <= fdr] != rows


def test_a_view_counts_new_sets_in_its_old_baskets(con, load):
    old, new = ["AB", "AB", "AB", "AB", "ACD", "B"], ["ACD", "ACD", "CD", "AB"]
    view = load(old).itemsets(0.5).materialize("often")
    sell(con, new, day(1))
    view.refresh()
    check_trends(records(view.trends()), [old, new], [day(0), day(1)], 0.5)


def test_trends_say_when_the_last_period_is_partial_and_when_none_is_sure(con, load):
    sales = load("AB AB")
    sell(con, "AB AB", datetime(2024, 2, 9))
    trends = sales.itemsets(0.5).trends(START, "month", fdr=0.05)
    assert trends.question["Last period"].endswith("the data ends on 2024-02-09")
    assert "Of 3 itemsets, none changed by more than chance" in trends.notes[0]
    assert "Last period" not in sales.itemsets(0.5).trends(START, "day").question
    with pytest.raises(incdb.UsageError, match="fdr"):
        sales.itemsets(0.5).trends(START, fdr=5)


@pytest.mark.slow
def test_launches_in_online_retail(db, shared):
    sales = db.baskets(
        shared / "online_retail" / "sales",
        tid="invoice",
        item="stock_code",
        time="ts",
        row_filter="quantity > 0",
        max_size=200,
    )
    trends = records(sales.itemsets(0.02).trends("2011-07-01", "month"))
    [rabbit] = [row for row in trends if row["itemset"] == ["23084"]]
    assert rabbit["frequent_since"] == datetime(2011, 10, 1)
    halves = ("2011-01-01", "2011-06-01"), ("2011-06-01", "2011-12-01")
    rules = records(sales.rules(0.02, min_confidence=0.3).compare(*halves))
    assert {row["on_sale"] for row in rules if "23209" in row["lhs"] + row["rhs"]} == {"launched"}
