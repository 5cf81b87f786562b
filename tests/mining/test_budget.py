"""A query that would explode is refused."""

from datetime import datetime

import pytest
from helpers import contents, itemsets_of, sell, sets

import incdb

FORTY = [f"item {number}" for number in range(40)]


def test_the_refusal_names_the_ways_out(load):
    sales = load([FORTY] * 100)
    with pytest.raises(incdb.BudgetError) as error:
        sales.itemsets(0.5).fetchall()
    for way_out in ["support", "count(S)", "budget"]:
        assert way_out in str(error.value)
    assert len(sales.itemsets(0.5, where="count(S) <= 2").fetchall()) == 820


def mine(con, budget):
    return incdb.connect(con, budget=budget).baskets("sales", tid="tid", item="item", time="ts")


def test_the_budget_can_be_raised(con):
    sell(con, ["ABCDEFGHIJ"] * 2)
    with pytest.raises(incdb.BudgetError):
        mine(con, 500).itemsets(1).fetchall()
    assert len(mine(con, 5000).itemsets(1).fetchall()) == 2**10 - 1


def test_rules_count_against_the_budget(con):
    sell(con, ["ABCDEFGH"] * 2)
    with pytest.raises(incdb.BudgetError):
        mine(con, 2000).rules(1, min_confidence=1).fetchall()


def test_a_short_right_side_does_not_enumerate_every_split(con):
    sell(con, ["ABCDEFGHIJKL"] * 2)  # half a million splits
    query = mine(con, 50_000).rules(1, min_confidence=1, where="count(rhs) = 1")
    assert len(query.fetchall()) == 12 * (2**11 - 1)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("S <@ ['item 1', 'item 2', 'item 3']", 7),
        ("max(S.price) <= 3", 7),
        ("sum(S.price) <= 5", 9),
        ("count(S) <= 1 or max(S.price) <= 2 and count(S) <= 2", 41),
    ],
)
def test_constraints_are_applied_before_the_answer_grows(where, rows, con):
    sell(con, [FORTY] * 3)
    info = "select 'item ' || range as item, if(range = 0, 40, range) as price from range(40)"
    sales = incdb.connect(con, budget=5000).baskets("sales", tid="tid", item="item", item_info=info)
    assert len(sales.itemsets(1, where=where).fetchall()) == rows


def test_a_refused_view_leaves_nothing_behind(con):
    sell(con, [FORTY] * 2)
    before = contents(con)
    with pytest.raises(incdb.BudgetError):
        mine(con, 1000).itemsets(1).materialize("everything")
    assert contents(con) == before


def test_a_refused_refresh_keeps_the_answer_and_can_be_tried_again(con):
    sell(con, "AB AB")
    view = mine(con, 1000).itemsets(min_count=2).materialize("often")
    sell(con, [FORTY] * 2)
    with pytest.raises(incdb.BudgetError):
        view.refresh()
    assert itemsets_of(view) == sets(A=2, B=2, AB=2)
    con.execute("delete from sales where item like 'item %' and item != 'item 0'")
    assert view.refresh().baskets_added == 2
    assert itemsets_of(view) == sets(A=2, B=2, AB=2) | {("item 0",): 2}


def test_slack_gives_way_to_the_budget(con):
    sell(con, [FORTY] * 9 + ["A"] * 10)
    assert itemsets_of(mine(con, 5000).itemsets(min_count=10).materialize("often")) == sets(A=10)


def test_a_period_too_small_for_its_threshold_is_refused(con):
    sell(con, ["A"] * 50)
    sell(con, [FORTY] * 2, datetime(2024, 2, 1))
    with pytest.raises(incdb.BudgetError):
        mine(con, 1000).itemsets(0.5).trends(since=datetime(2024, 2, 1)).fetchall()
