"""Answers that could be exact and still mislead."""

import re
from datetime import datetime, timedelta
from random import Random

import pytest
from helpers import START, records, sell, trends_of

import incdb


@pytest.mark.parametrize(("count", "baskets"), [(1, 11), (5, 6), (7, 25), (3, 7), (2, 3)])
def test_a_computed_threshold_keeps_the_row_that_is_at_it(count, baskets, load):
    sales = load(["AB"] * count + ["B"] * (baskets - count))
    assert sales.itemsets(count / baskets).threshold == count
    assert sales.itemsets(count / baskets).materialize("v").threshold == count
    assert sales.itemsets(count / baskets + 1e-12).threshold == count + 1
    assert len(sales.rules(min_count=1, min_confidence=count / baskets).result()) == 2


def test_every_rule_passes_its_own_figures(load):
    rng = Random(3)
    sales = load([[item for item in "ABC" if rng.random() < 0.6] for _ in range(47)])
    for rule in records(sales.rules(min_count=1, min_confidence=0).result())[::2]:
        again = sales.rules(
            rule["support"], min_confidence=rule["confidence"], min_lift=rule["lift"]
        )
        assert rule in records(again.result())


def test_confidence_may_be_left_to_lift_or_a_ranking(load):
    sales = load("AB AB A C C")
    assert len(sales.rules(0.1, min_lift=1).result()) == 2
    assert len(sales.rules(0.1, top=1, rank_by="confidence").result()) == 1
    with pytest.raises(incdb.UsageError, match="min_confidence"):
        sales.rules(0.1)


@pytest.mark.parametrize("measure", ["p_value", "p_adjusted"])
def test_p_values_that_fall_to_zero_are_ranked_by_their_logarithm(measure, con, db):
    con.execute(
        "create table sales as select pair * 10000 + i as tid, pair || unnest(['a', 'b']) as item "
        "from range(6) p (pair), range(1000) t (i) where i < 500 + 100 * pair"
    )
    sales = db.baskets("sales", tid="tid", item="item")
    best = records(sales.rules(0.01, top=2, rank_by=measure, measures=[measure]).result())
    assert sorted((r["lhs"], r[measure]) for r in best) == [(["5a"], 0), (["5b"], 0)]
    rules = sales.rules(0.01, min_confidence=0, measures=[measure])
    assert rules.recommend(["1a", "4a"], 1, rank_by=measure).fetchall()[0][0] == "4b"


def test_baskets_that_by_splits_are_counted(con, db):
    con.execute("create table sales as from (values (1, 'a', 'x'), (2, 'a', 'x')) v (tid, item, g)")
    con.execute("insert into sales select range, 'a', 'x' from range(10, 30)")
    query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1, by="g")
    view = query.materialize("v")
    assert query.notes == view.notes == ()
    con.execute("insert into sales values (1, 'b', 'y'), (1, 'c', null), (3, 'a', 'y')")
    view.refresh()
    assert query.result().notes == view.notes
    assert "the lines of 1 basket, which were split into 3" in view.notes[0]
    con.execute("delete from sales where item != 'a'")
    view.refresh()
    assert view.notes == ()


@pytest.mark.parametrize(
    ("arguments", "condition"),
    [
        ({"min_count": 2, "min_confidence": 0.9}, "min_confidence"),
        ({"min_count": 2, "min_confidence": 0.1, "min_lift": 9}, "min_lift"),
        ({"min_count": 2, "min_confidence": 0.9, "min_lift": 9}, "min_lift"),
        ({"min_count": 4, "min_confidence": 0.1}, "min_count"),
        ({"min_count": 9, "min_confidence": 0.1}, "min_count"),
        ({"min_count": 2, "min_confidence": 0, "where": "count(lhs) = 2"}, "min_count"),
    ],
)
def test_an_empty_answer_names_its_condition_and_a_value_that_gives_rows(
    arguments, condition, load
):
    sales = load("AB AB ABC A A B B C C")
    query = sales.rules(**arguments)
    (note,) = query.notes
    assert query.materialize("v").notes == (note,)
    advice = {name: float(value) for name, value in re.findall(r"(min_\w+)=([\d.]+)", note)}
    assert next(iter(advice)) == condition
    advice |= {"min_count": int(advice.get("min_count", arguments["min_count"]))}
    assert (query.fetchall(), len(sales.rules(**arguments | advice).result()) > 0) == ([], True)


def test_groceries_at_too_high_a_confidence(db, shared):
    sales = db.baskets(shared / "groceries" / "baskets.parquet", tid="tid", item="item")
    assert "min_confidence=0.586 gives rows" in sales.rules(0.01, min_confidence=0.6).notes[0]


def test_a_stub_of_a_last_period_joins_the_one_before(con, load):
    sales = load(["AB"] * 20)
    sell(con, ["AB"] * 20, datetime(2024, 2, 10))
    sell(con, ["C"] * 4, datetime(2024, 3, 1, 4))
    trends = sales.itemsets(0.5).trends("2024-02-01", "month")
    assert trends_of(trends)["A", "B"] == ("steady", 0, 40)
    assert "only 4 baskets" in trends.notes[0]
    assert trends_of(sales.itemsets(0.5).trends("2024-03-01", "month"))["A", "B"][0] == "faded"
    con.execute("update sales set ts = ts + interval 30 days where item = 'C'")  # a real collapse
    assert trends_of(sales.itemsets(0.5).trends("2024-02-01", "month"))["A", "B"][0] == "faded"


def test_trends_have_labels(con, load):
    con.execute("create table products as from (values ('A', 'Apple')) v (item, name)")
    sales = load("A A", item_info="products", label="name")
    sell(con, "A A", START + timedelta(days=9))
    assert records(sales.itemsets(0.5).trends("2024-01-05"))[0]["itemset_labels"] == ["Apple"]
