"""The examples printed in the ICAP and NFUP papers."""

from datetime import datetime
from random import Random

import brute
import papers
import pytest
from helpers import itemsets_of, rules_of, sell, sets, trends_of

ITEMS = {
    "a": ("snacks", 10),
    "b": ("sodas", 20),
    "c": ("beverages", 30),
    "d": ("snacks", 35),
    "e": ("beverages", 35),
    "f": ("sodas", 50),
}


def types(items):
    return {ITEMS[item][0] for item in items}


def prices(items):
    return [ITEMS[item][1] for item in items]


QUERIES = {
    "{(S1, S2) | count(S1)=1 & count(S2)=1}": lambda lhs, rhs: len(lhs) == len(rhs) == 1,
    "{(S1, S2) | S1.Type ⊇ {snacks, sodas} & S2.price ≥ 30}": lambda lhs, rhs: (
        types(lhs) >= {"snacks", "sodas"} and min(prices(rhs)) >= 30
    ),
    "{(S1, S2) | S1.Type ⊆ {snacks} & S2.Type ⊆ {beverages} & max(S1.price) ≤ min(S2.price)}": (
        lambda lhs, rhs: (
            (types(lhs), types(rhs)) == ({"snacks"}, {"beverages"})
            and max(prices(lhs)) <= min(prices(rhs))
        )
    ),
}


@pytest.mark.parametrize("where", QUERIES)
def test_icap_example_queries(where, con, load):
    rng = Random(0)
    baskets = [rng.sample(list(ITEMS), rng.randint(2, 5)) for _ in range(50)]
    con.execute("create table itemInfo (Item text, Type text, Price integer)")
    con.executemany("insert into itemInfo values (?, ?, ?)", [(i, *v) for i, v in ITEMS.items()])
    expected = brute.rules(baskets, 0.1, min_confidence=0.3, keep=QUERIES[where])
    query = load(baskets, item_info="itemInfo").rules(0.1, min_confidence=0.3, where=where)
    assert expected
    assert rules_of(query) == expected


def test_icap_worked_example(con, shop):
    query = shop.itemsets(0.2, where=papers.ICAP_QUERY)
    view = query.materialize("example", slack=0, strategy="icap")
    assert itemsets_of(view) == sets(BC=2)
    assert itemsets_of(view.border()) == sets(BCE=1)

    sell(con, papers.ICAP_ADDED)
    run = view.refresh("icap")
    assert itemsets_of(view) == sets(BC=4, BCE=2)
    assert itemsets_of(view.border()) == sets(BF=1, BCD=1)
    assert (run.strategy, run.baskets_added, run.history_passes) == ("icap", 3, 0)


def add_nfup_periods(con):
    sell(con, papers.NFUP_PERIODS[1], datetime(2024, 2, 1))
    sell(con, papers.NFUP_PERIODS[2], datetime(2024, 3, 1))


def test_nfup_table_5_from_a_query(con, load):
    sales = load(papers.NFUP_PERIODS[0])
    add_nfup_periods(con)
    found = sales.itemsets(0.5).trends(since=datetime(2024, 2, 1), period="month")
    assert trends_of(found) == papers.NFUP_TRENDS


@pytest.mark.parametrize("strategy", ["auto", "icap", "nfup"])
def test_nfup_table_5_from_a_view_without_reading_period_0(strategy, con, load):
    view = load(papers.NFUP_PERIODS[0]).itemsets(0.5).materialize("example", strategy=strategy)
    add_nfup_periods(con)
    view.refresh(strategy)
    assert itemsets_of(view) == papers.NFUP_ANSWER
    assert trends_of(view.trends(period="month")) == papers.NFUP_TRENDS

    [(stored,)] = con.execute(
        "select table_name from duckdb_tables()"
        " where schema_name = 'incdb_state' and regexp_full_match(table_name, 'baskets_[0-9]+')"
    ).fetchall()
    wipe = f"update incdb_state.{stored} set items = [] where ts < '2024-02-01'"
    assert con.execute(wipe).fetchall() == [(5,)]
    con.execute("delete from sales where ts < '2024-02-01'")
    assert trends_of(view.trends(period="month")) == papers.NFUP_TRENDS
