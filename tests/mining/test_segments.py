"""`by` mines each value of a column against its own number of baskets."""

from collections import defaultdict
from random import Random

import brute
import pytest
from helpers import records
from random_queries import random_basket

import incdb

STORES = ["north", "south", "it's", None]


@pytest.fixture
def shops(con, db):
    con.execute("CREATE TABLE sales (tid INTEGER, store VARCHAR, item VARCHAR)")
    return db.baskets("sales", tid="tid", item="item")


def sell(con, rng, stores, first):
    """Receipt numbers repeat between stores."""
    lines = [
        (tid, store, item)
        for store in stores
        for tid in range(first, first + rng.randint(3, 9))
        for item in random_basket(rng)
    ]
    con.executemany("INSERT INTO sales VALUES (?, ?, ?)", lines)


def expected(con, rules):
    stores = defaultdict(lambda: defaultdict(set))
    for tid, store, item in con.execute("FROM sales").fetchall():
        stores[store][tid].add(item)
    found = {}
    for store, receipts in stores.items():
        counts, least = brute.counts(receipts.values()), brute.threshold(len(receipts), 0.3)
        for itemset, count in counts.items():
            if count >= least and not rules:
                found[store, itemset] = count / len(receipts)
            for item in itemset if count >= least and rules and len(itemset) > 1 else ():
                lhs = tuple(other for other in itemset if other != item)
                if 2 * count >= counts[lhs]:
                    found[store, lhs, (item,)] = count / len(receipts)
    return found


def ask(shops, rules):
    if rules:
        return shops.rules(0.3, min_confidence=0.5, where="count(rhs) = 1", by="STORE")
    return shops.itemsets(0.3, by="STORE")


def keyed(result, value="support"):
    sides = [column for column in ("itemset", "lhs", "rhs") if column in result.columns]
    return {(r["store"], *(tuple(r[side]) for side in sides)): r[value] for r in records(result)}


@pytest.mark.slow
@pytest.mark.parametrize("rules", [False, True], ids=["itemsets", "rules"])
@pytest.mark.parametrize("strategy", ["icap", "nfup"])
def test_a_view_follows_segments_that_come_change_and_go(rules, strategy, con, db, shops):
    rng = Random(strategy)
    # A query refuses tids that repeat between segments, so the one to compare with has its own.
    select = "SELECT concat(store, tid) AS receipt, store, item FROM sales"
    receipts = db.baskets(select, tid="receipt", item="item")
    view = ask(shops, rules).materialize("stores", strategy=strategy)
    assert (view.fetchall(), view.columns[-1]) == ([], "store")
    changes = [
        lambda: sell(con, rng, STORES[:2], 1),
        lambda: sell(con, rng, STORES[1:], 20),
        lambda: con.execute("UPDATE sales SET store = NULL WHERE store = 'south' AND tid = 2"),
        lambda: con.execute("DELETE FROM sales WHERE store = 'north' OR tid = 21"),
        lambda: sell(con, rng, STORES, 40),
        lambda: con.execute("DELETE FROM sales"),
    ]
    for change in changes:
        before = expected(con, rules)
        change()
        view.refresh()
        after = expected(con, rules)
        assert keyed(view) == after
        assert keyed(view.changes(), "change") == {
            row: "added" if row in after else "removed" for row in before.keys() ^ after.keys()
        }
        assert view.fetchall() == ask(receipts, rules).fetchall()
    view.drop()
    tables = con.execute("SELECT table_name FROM duckdb_tables() WHERE schema_name != 'main'")
    assert {name for (name,) in tables.fetchall()} == {"format", "views", "stores", "runs"}


def test_a_row_that_is_a_basket_can_move_between_segments(con, db):
    con.execute(
        "CREATE TABLE t AS FROM (VALUES (1, ['a']), (2, ['b']), (2, ['a'])) t (store, items)"
    )
    view = db.baskets("t", item="items").itemsets(min_count=1, by="store").materialize("v")
    con.execute("UPDATE t SET store = 1 WHERE items = ['b']")
    view.refresh()
    assert keyed(view) == {(1, ("a",)): 0.5, (1, ("b",)): 0.5, (2, ("a",)): 1}


def test_a_tiny_segment_is_named_and_can_be_given_a_floor(con, shops):
    con.execute("INSERT INTO sales SELECT 5, 'kiosk', range::VARCHAR FROM range(40)")
    con.execute("INSERT INTO sales SELECT range, 'north', 'milk' FROM range(5)")
    with pytest.raises(incdb.BudgetError, match=r"store 'kiosk'.*min_count"):
        shops.itemsets(0.5, by="store").fetchall()
    assert shops.itemsets(0.5, min_count=2, by="store").fetchall() == [(["milk"], 5, 1, "north")]


def test_too_many_segments_are_refused(con, shops):
    con.execute("INSERT INTO sales SELECT 1, range::VARCHAR, 'milk' FROM range(100_001)")
    with pytest.raises(incdb.UsageError, match="100,000"):
        shops.itemsets(0.5, by="store").fetchall()


def test_a_missing_column_is_named(shops):
    with pytest.raises(incdb.SourceError, match="Did you mean 'store'"):
        shops.itemsets(0.5, by="stroe")


@pytest.mark.parametrize("column", ["run", "found", "Change"])
def test_a_view_refuses_a_by_that_its_changes_would_hide(column, db):
    sales = db.baskets(f"select 1 as tid, 'a' as item, 1 as {column}", tid="tid", item="item")
    with pytest.raises(incdb.UsageError, match="Rename"):
        sales.itemsets(0.5, by=column).materialize("v")


@pytest.mark.parametrize(("strategy", "by"), [("nfup", None), ("nfup", "store"), ("icap", "store")])
def test_next_rules_are_counted_in_the_history_of_their_segments(strategy, by, con, db):
    con.execute("create table sales (tid int, item text, ts date, customer int, store text)")

    def sell_twice(customers, first, then):
        lines = [
            (2 * customer + day, item, f"2024-01-0{day + 1}", customer)
            for customer in customers
            for day, items in enumerate([first, then])
            for item in items
        ]
        con.executemany("insert into sales values (?, ?, ?, ?, 'x')", lines)

    sell_twice(range(5), "abfg", "hi")
    sell_twice([5], "ce", "d")
    sales = db.baskets("sales", tid="tid", item="item", time="ts", customer="customer")
    query = sales.next_rules(min_count=3, min_confidence=0.1, by=by)
    view = query.materialize("v", strategy=strategy, slack=0)
    sell_twice([6, 7, 8], "ce", "d")
    assert view.refresh(strategy).strategy == strategy
    assert (["c", "e"], ["d"], 4) in [row[:3] for row in view.fetchall()]
    view.verify()
