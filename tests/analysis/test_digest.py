"""Comparisons corrected for chance, digests, and both of them and trends in segments."""

from datetime import datetime, timedelta
from random import Random

import brute
import pyarrow as pa
import pytest
from helpers import START, records, sell
from random_queries import random_basket
from scipy import stats

import incdb

WEEK = timedelta(weeks=1)
HALVES = (START, START + 2 * WEEK), (START + 2 * WEEK, START + 4 * WEEK)
TID = ["tid", "shop"]
"""Stores use the same tids. `shop` is the store, with a name for the one that has none."""


def fill(con, baskets, table="sales"):
    """`baskets` has (tid, store, till, time, items)."""
    names = ("tid", "store", "till", "ts", "item")
    rows = [
        dict(zip(names, (*b[:4], item), strict=True), shop=b[1] or "other")
        for b in baskets
        for item in b[4] or [None]
    ]
    con.from_arrow(pa.Table.from_pylist(rows)).create(table)


def stores(rng):
    """One store opens late, one closes early and one has no name. They use the same tids."""
    weeks = {"east": [0, 1, 2, 3], "west": [2, 3], "north": [0, 1], None: [0, 1, 3]}
    return [
        (100 * week + n, store, n % 2, START + week * WEEK + timedelta(n % 7), random_basket(rng))
        for store, some in weeks.items()
        for week in some
        for n in range(rng.randint(14, 20))
    ]


def sales_of(db, tid="tid", **options):
    return db.baskets("sales", tid=tid, item="item", time="ts", **options)


@pytest.mark.parametrize("is_rules", [False, True])
def test_q_value_and_excess(is_rules, con, db):
    fill(con, [b for b in stores(Random(1)) if b[1] == "east"])
    sales = sales_of(db)
    query = sales.rules(0.2, min_confidence=0.4) if is_rules else sales.itemsets(0.2)
    rows = records(query.compare(*HALVES))
    expected = stats.false_discovery_control([row["p_value"] for row in rows])
    assert [row["q_value"] for row in rows] == pytest.approx(expected, rel=1e-12)
    rate = "confidence" if is_rules else "support"
    for row in (row for row in rows if row["count_after"] and row[f"{rate}_before"] is not None):
        trials = row["count_after"] / row[f"{rate}_after"]
        assert row["excess"] == pytest.approx(row["count_after"] - trials * row[f"{rate}_before"])


@pytest.mark.parametrize("stored", [False, True], ids=["query", "view"])
@pytest.mark.parametrize("by", [["store"], ["store", "till"]])
def test_compare_in_segments(by, stored, con, db):
    fill(con, baskets := stores(Random(2)))
    query = sales_of(db, TID).itemsets(0.3, by=by)
    result = (query.materialize("each") if stored else query).compare(*HALVES)
    assert result.columns[-len(by) :] == by
    expected = {}
    for segment in {b[1 : 1 + len(by)] for b in baskets}:
        own = [b for b in baskets if b[1 : 1 + len(by)] == segment]
        halves = [[b[4] for b in own if start <= b[3] < end] for start, end in HALVES]
        for itemset in brute.itemsets(halves[0], 0.3) | brute.itemsets(halves[1], 0.3):
            table = [(n := brute.counts(half)[itemset], len(half) - n) for half in halves]
            supports = [n / (n + others) if n + others else None for n, others in table]
            p = pytest.approx(stats.fisher_exact(table).pvalue)
            expected[*segment, itemset] = (*supports, p)
    shown = ("support_before", "support_after", "p_value")
    found = {
        (*map(row.get, by), tuple(row["itemset"])): tuple(map(row.get, shown))
        for row in records(result)
    }
    assert found == expected


def trends_by_store(result):
    return {(row[-1], tuple(row[0])): row[1:4] for row in result.fetchall()}


def brute_trends(baskets, period_of, periods):
    return {
        (store, itemset): found
        for store in {b[1] for b in baskets}
        for itemset, found in brute.trends(
            [
                [b[4] for b in baskets if b[1] == store and period_of(b) == n]
                for n in range(periods)
            ],
            0.3,
        ).items()
    }


@pytest.mark.parametrize("seed", range(3))
def test_trends_in_segments(seed, con, db):
    fill(con, baskets := stores(Random(seed)))
    trends = sales_of(db, TID).itemsets(0.3, by="store").trends(START + WEEK, "week")
    assert trends_by_store(trends) == brute_trends(baskets, lambda b: (b[3] - START) // WEEK, 4)


def test_a_view_in_segments_sets_its_latest_baskets_against_the_rest(con, db):
    baskets = [b for b in stores(Random(4)) if b[1] in ("east", None)]

    def is_late(basket):
        return basket[3] >= START + (3 if basket[1] else 1) * WEEK

    fill(con, [b for b in baskets if not is_late(b)])
    view = sales_of(db, TID).itemsets(0.3, by="store").materialize("each")
    fill(con, filter(is_late, baskets), "late")
    con.execute("insert into sales from late")
    view.refresh()
    assert trends_by_store(view.trends()) == brute_trends(baskets, is_late, 2)


@pytest.mark.slow
def test_a_view_by_several_columns_follows_changes(con, db):
    fill(con, stores(Random(5)))
    view = (
        sales_of(db, TID).rules(0.3, min_confidence=0.5, by=["STORE", "till"]).materialize("each")
    )
    assert {segment.value for segment in view.segments} >= {("east", 0), (None, 1)}
    con.execute("update sales set till = null where store is null and tid % 3 = 0")
    con.execute("alter table sales alter till type hugeint")
    view.refresh()
    view.verify()
    con.execute("delete from sales where store = 'east' and till = 1 and item = 'a'")
    view.refresh()
    view.verify()
    assert {row[-2:] for row in view.changes().fetchall()} == {("east", 1)}


def weeks_of(con, rng, planted=0):
    """Five weeks of like baskets. In the last, `planted` of those with c get g."""
    for day in range(35):
        baskets = [random_basket(rng) for _ in range(40)]
        for basket in baskets:
            basket += ["g"] * (day >= 28 and "c" in basket and rng.random() < planted)
        sell(con, baskets, START + timedelta(day, hours=9))


@pytest.mark.parametrize("stored", [False, True], ids=["query", "view"])
def test_digest_finds_a_planted_change(stored, con, db):
    weeks_of(con, Random(0), planted=0.5)
    sell(con, ["AB"] * 50, START + 5 * WEEK + timedelta(1))  # a week that is not over
    sell(con, ["AB"], datetime(2999, 1, 1))
    query = sales_of(db).rules(0.05, min_confidence=0.2, where="count(S) = 2")
    query = query.materialize("pairs") if stored else query
    digest, monday = query.digest(), START + 4 * WEEK
    rows = records(digest)
    assert (rows[0]["lhs"], rows[0]["rhs"]) == (["c"], ["g"])
    assert "The week from 2024-01-29 is set against 4 weeks from 2024-01-01." in digest.notes
    compared = records(query.compare((START, monday), (monday, monday + WEEK)))
    kept = [row for row in compared if row["q_value"] <= 0.05]
    assert rows == sorted(kept, key=lambda row: -abs(row["excess"]))


@pytest.mark.slow
def test_digest_is_empty_by_chance_alone(con, db):
    weeks_of(con, Random(0), planted=0.5)
    sales, quiet = con.execute("select tid, ts from sales group by all order by tid").fetchall(), 0
    for seed in range(20):
        tids, times = map(list, zip(*sales, strict=True))
        Random(seed).shuffle(times)
        con.register("times", pa.table({"tid": tids, "shuffled": times}))
        con.execute("update sales set ts = shuffled from times where sales.tid = times.tid")
        digest = sales_of(db).rules(0.05, min_confidence=0.3).digest()
        quiet += not len(digest) and "more than chance" in digest.notes[-1]
    assert quiet >= 18


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({}, "only 2 weeks before it. Give against=2"),
        ({"period": "year"}, "only 0 years"),
        ({"period": "decade"}, "period must be one of"),
        ({"against": 0}, "against must be a whole number"),
        ({"against": 10**15}, "only 2 weeks"),
        ({"fdr": 5}, "fdr must be a number"),
    ],
)
def test_digest_refuses(arguments, told, con, load):
    sell(con, "AB AB", START + timedelta(20))
    with pytest.raises(incdb.UsageError, match=told):
        load("AB AC").itemsets(0.5).digest(**arguments)


@pytest.mark.slow
def test_digest_and_trends_in_segments_on_spark(con, db, sharded, tmp_path):
    fill(con, stores(Random(6)))
    con.table("sales").write_parquet(path := str(tmp_path / "sales.parquet"))
    with incdb.connect(**sharded) as cluster:
        here, there = (
            d.baskets(path, tid=TID, item="item", time="ts").itemsets(0.5, by=["store", "till"])
            for d in (db, cluster)
        )
        for ask in (lambda q: q.digest(against=2, fdr=1), lambda q: q.trends(START + WEEK)):
            assert ask(there).fetchall() == ask(here).fetchall() != []
