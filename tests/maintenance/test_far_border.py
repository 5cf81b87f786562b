"""ICAP on enough baskets for the far border to wait through some refreshes."""

import re
from random import Random

import brute
import pytest
from helpers import itemsets_of

import incdb
from incdb.maintenance import icap


def draw(rng, size, favourite):
    chances = {item: 0.9 if item in favourite else 0.33 for item in "ABCDEF"}
    return [[item for item in chances if rng.random() < chances[item]] for _ in range(size)]


@pytest.mark.slow
@pytest.mark.parametrize("by", [None, "store"])
def test_counts_and_ceiling_stay_true(by, con, db, monkeypatch):
    rng, baskets, catch_ups = Random(0), {}, []
    figure_3 = icap._figure_3
    monkeypatch.setattr(icap, "_figure_3", lambda *a: catch_ups.append(1) or figure_3(*a))
    con.execute("create table sales (tid integer, items text[], store integer)")

    def sell(size, favourite, store):
        new = dict(enumerate(draw(rng, size, favourite), max(baskets, default=0) + 1))
        baskets.update({tid: (items, store if by else 0) for tid, items in new.items()})
        con.execute(
            "insert into sales select unnest($1), unnest($2), $3",
            [list(new), list(new.values()), store],
        )

    sell(300, "", 0)
    sell(500, "", 1)
    query = db.baskets("sales", tid="tid", item="items").itemsets(0.12, by=by)
    view = query.materialize("v", strategy="icap")
    for step in range(14):
        sell(8 if by is None else 4, "ABC", step % 2)
        con.execute("delete from sales where tid = ?", [step + 1])
        del baskets[step + 1]
        assert view.refresh("icap").strategy == "icap"
        for store in {store for _, store in baskets.values()}:
            own = [items for items, at in baskets.values() if at == store]
            rows = {tuple(r[0]): r[1] for r in view.fetchall() if not by or r[-1] == store}
            assert rows == brute.itemsets(own, 0.12)
        if by is None and step % 3 == 0:
            counts, tracked = brute.counts(own), itemsets_of(view.tracked())
            assert tracked.items() <= counts.items()
            assert max(n for s, n in counts.items() if s not in tracked) <= view.ceiling
    assert 0 < len(catch_ups) < 10


@pytest.mark.parametrize("strategy", ["icap", "nfup"])
def test_a_hopeless_refresh_is_refused_before_it_lists_the_sets(strategy, con, db, load, caplog):
    view = load(["AB"] * 10).itemsets(0.1).materialize("v", strategy=strategy)
    con.execute(
        "insert into sales select 100 + t.range, i.range, null from range(9) t, range(30) i"
    )
    with caplog.at_level("DEBUG", "incdb.sql"), pytest.raises(incdb.BudgetError):
        view.refresh(strategy)
    depths = {int(depth) for depth in re.findall(r"(\d+)(?:::SMALLINT)? AS depth", caplog.text)}
    assert {1, 2, 3} <= depths
    assert max(depths) < 7
    assert len(view.result()) == 3
