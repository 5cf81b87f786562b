"""Closed and maximal sets where the frequent ones are too many to list."""

from random import Random

import brute
import pytest
from brute_analysis import of_kind
from helpers import itemsets_of, sell

import incdb


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_budget_counts_what_is_returned(kind, seed, con):
    rng = Random(seed)
    baskets = [[item for item in "ABCDEFGHIJ" if rng.random() < 0.85] for _ in range(6)]
    where, keep = [(None, brute.anything), ("'A' not in S", lambda s: "A" not in s)][seed % 2]
    sell(con, baskets)
    with incdb.connect(con, budget=100) as db:
        sales = db.baskets("sales", tid="tid", item="item")
        with pytest.raises(incdb.BudgetError):
            sales.itemsets(min_count=1, where=where).result()
        query = sales.itemsets(min_count=1, where=where, kind=kind)
        view = query.materialize("v")
        for more in ([], ["BCDEFGK"], []):
            sell(con, more)
            baskets += map(list, more)
            assert view.refresh().strategy == ("remine" if more else "none")
            expected = of_kind(brute.itemsets(baskets, min_count=1, keep=keep), kind)
            assert itemsets_of(view) == itemsets_of(query) == expected


def test_too_many_closed_sets_are_refused(con):
    sell(con, ["ABCDEFGH".replace(item, "") for item in "ABCDEFGH"])
    with (
        incdb.connect(con, budget=100) as db,
        pytest.raises(incdb.BudgetError, match="100 itemsets"),
    ):
        db.baskets("sales", tid="tid", item="item").itemsets(min_count=1, kind="closed").result()


def test_one_long_basket_in_each_segment(con, db):
    con.execute(
        "create table sales as select i // 28 tid, i % 30 item, i // 28 g from range(56) t (i)"
    )
    rows = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1, kind="closed", by="g")
    assert [(len(row[0]), row[1], row[-1]) for row in rows.fetchall()] == [(28, 1, 0), (28, 1, 1)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_mushroom_agrees_with_pyfim(kind, con, db, shared):
    fim = pytest.importorskip("fim")
    path = shared / "fimi" / "mushroom.parquet"
    baskets = [
        row[0] for row in con.sql(f"select list(item) from '{path}' group by tid").fetchall()
    ]
    expected = {tuple(sorted(s)): n for s, n in fim.fpgrowth(baskets, target=kind[0], supp=-82)}
    found = itemsets_of(db.baskets(path, tid="tid", item="item").itemsets(0.01, kind=kind))
    # PyFIM leaves out the set of the items that are in every basket.
    assert {items: n for items, n in found.items() if n < len(baskets)} == expected
