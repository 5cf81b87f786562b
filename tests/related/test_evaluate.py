"""Testing suggestions on the baskets that came later."""

from datetime import datetime
from hashlib import md5
from random import Random

import brute
import brute_analysis
import pytest
from brute_related import bestsellers, recommend, related
from helpers import sell
from random_queries import random_basket

import incdb

LATER = datetime(2024, 2, 1)


def hit_rate(baskets, first, suggest):
    hits = []
    for tid, basket in enumerate(baskets, first):
        if len(basket) > 1:
            hidden, *rest = sorted(basket, key=lambda i: md5(f"{tid} {i}".encode()).digest())
            hits.append(hidden in suggest(rest))
    return len(hits), sum(hits) / len(hits)


@pytest.mark.parametrize("seed", range(2))
def test_against_brute_force(seed, con, load):
    rng = Random(seed)
    earlier = [*(random_basket(rng) for _ in range(20)), ["y"]]
    later = [random_basket(rng, "zabcdefg") for _ in range(30)]
    sales, sellers = load(earlier), bestsellers(earlier)
    sell(con, later, LATER)
    if seed % 2:
        query, rows = sales.related(2), related(earlier, 2)
        covered = {item for item, _ in rows}
    else:
        query = sales.rules(0.15, min_confidence=0.6)
        rows = brute.rules(earlier, 0.15, min_confidence=0.6)
        covered = {lhs for lhs, _ in rows if len(lhs) == 1}

    def suggest(basket):
        if seed % 2:
            return [item for item, _ in recommend(rows, sellers, basket, 2)]
        return [row[0] for row in brute_analysis.recommend(rows, len(earlier), basket, 2)]

    found = query.evaluate(LATER, 2)
    assert found.columns == ["method", "baskets", "hit_rate", "coverage"]
    assert found.fetchall() == [
        ("model", *hit_rate(later, 22, suggest), len(covered) / len(sellers)),
        ("bestsellers", *hit_rate(later, 22, lambda b: [i for i in sellers if i not in b][:2]), 1),
    ]


def test_nothing_is_learned_from_later_baskets(con, load):
    """X and Y only ever meet later, also in baskets that begin before."""
    sales = load("AB AB AB X Y XY XY")
    con.execute("insert into sales values (6, 'X', $1), (7, 'Y', $1)", [LATER])
    sell(con, ["XY", "VW"] * 20, LATER)
    for query in (sales.related(), sales.rules(min_count=1, min_confidence=0)):
        found = query.evaluate(LATER, 1)
        assert found.fetchall() == [("model", 42, 0, 0.5), ("bestsellers", 42, 0, 1)]
        assert found.baskets == 5


@pytest.mark.slow
def test_segments_and_max_size(con, db):
    sell(con, "AB CD ABCD AC BD")
    sell(con, "AB AC AB ABCD", LATER)
    source = "select *, tid in (4, 5, 7, 8) as online from sales"
    sales = db.baskets(source, tid="tid", item="item", time="ts", max_size=3)
    for query in (sales.related(by="online"), sales.rules(0.1, min_confidence=1, by="online")):
        assert query.evaluate(LATER, 1).fetchall()[0] == ("model", 3, 2 / 3, 1)


@pytest.mark.slow
def test_in_shards(con, load, sharded, tmp_path):
    rng = Random(0)
    sales = load([random_basket(rng) for _ in range(30)])
    sell(con, [random_basket(rng) for _ in range(30)], LATER)
    con.table("sales").write_parquet(file := str(tmp_path / "sales.parquet"))
    with incdb.connect(**sharded) as db:
        spread = db.baskets(file, tid="tid", item="item", time="ts")
        for ask in (lambda b: b.related(2), lambda b: b.rules(0.1, min_confidence=0.5)):
            here, there = ask(sales), ask(spread)
            assert there.evaluate(LATER, 2).fetchall() == here.evaluate(LATER, 2).fetchall()
            assert there.recommend(spread, 2).fetchall() == here.recommend(sales, 2).fetchall()


def test_mistakes(db, load):
    sales = load("AB AB")
    for query, since, cause in [
        (sales.related(), "2030-01-01", "no baskets of two items"),
        (sales.related(), "2020-01-01", "to learn from"),
        (sales.related(), "soon", "since must be a date"),
        (sales.itemsets(0.5), LATER, "related items or rules"),
        (db.baskets("sales", tid="tid", item="item").related(), LATER, "time column"),
    ]:
        with pytest.raises(incdb.UsageError, match=cause):
            query.evaluate(since)


@pytest.mark.slow
def test_online_retail(shared, db):
    columns = {"tid": "invoice", "item": "stock_code", "time": "ts"}
    folder = shared / "online_retail" / "sales"
    sales = db.baskets(folder, **columns, row_filter="quantity > 0", max_size=200)
    model, popular = sales.related().evaluate("2011-11-12").fetchall()
    assert model[2] >= 0.26
    assert model[3] > 0.95
    assert popular[2] < 0.05
