"""`since_launch`, levels and the options that trim agree with brute force, in queries and views."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from brute_options import (
    LaunchFollower,
    LevelFollower,
    TrimmedFollower,
    WithOptions,
    random_options,
)
from follower import Rows, follow, seeds
from helpers import START, records, sell
from random_constraints import ITEMS, info_table, random_info
from random_queries import random_basket, random_question
from stores import STORES
from warehouse import Basket

import incdb

KINDS = [
    {"since_launch": True},
    {"levels": True},
    {},
    {"since_launch": True},
    {"since_launch": True, "levels": True},
]


def sell_a_day(rng, con, day):
    """Each day one more item is on sale. The newest items are the most popular."""
    time, on_sale = START + timedelta(day), ITEMS[: day + 2][::-1]
    baskets = [Basket() for _ in range(rng.randint(3, 8))]
    for basket in baskets:
        basket.update(random_basket(rng, on_sale)[:5])
        basket.lines.append({"ts": time})
    sell(con, baskets, time)
    return baskets


def random_shop(seed, con, db):
    rng, kind = Random(seed), KINDS[seed % len(KINDS)]
    baskets, info = [b for day in range(6) for b in sell_a_day(rng, con, day)], random_info(rng)
    con.from_arrow(info_table(info)).create("products")
    sales = db.baskets("sales", tid="tid", item="item", time="ts", item_info="products")
    rules, constrained = "levels" in kind or rng.random() < 0.6, rng.random() < 0.4
    plain = random_question(
        rng, baskets, info, rules=rules, constrained=constrained and "levels" not in kind
    )
    return rng, sales, baskets, info, random_options(rng, plain, **kind)


@pytest.mark.parametrize("seed", range(25))
def test_queries(seed, con, db, monkeypatch):
    if seed % 2:
        monkeypatch.setattr("incdb.queries.launches.search._FEWEST_FOR_TIERS", 1)
    rng, sales, baskets, info, question = random_shop(seed, con, db)
    query, expected = question.ask(sales), question.answer(baskets, info)
    assert question.read(query.result()) == expected, str(question)
    untrimmed = {"since_launch", "lhs_level", "rhs_level"} & question.options.keys()
    wider = replace(question, options={name: question.options[name] for name in untrimmed})
    rows = wider.answer(baskets, info)
    for row in rng.sample(sorted(rows), min(2, len(rows))):
        verdict = query.why(*row) if question.confidence else query.why(row)
        assert verdict.in_answer == (row in expected), f"{question}: {verdict}"
        assert {name: getattr(verdict, name) for name in rows[row]} == rows[row]


@pytest.mark.parametrize("seed", [0, 3, 4, 5, 8, 10])
def test_views_follow_new_products_without_mining_again(seed, con, db):
    rng, sales, baskets, info, question = random_shop(seed, con, db)
    view = question.ask(sales).materialize("v")
    for day in (6, 7, 7, 8):
        baskets += sell_a_day(rng, con, day)
        assert view.refresh().strategy == "nfup"
        assert question.read(view) == question.answer(baskets, info), str(question)


@pytest.mark.parametrize("kind", [LaunchFollower, LevelFollower, TrimmedFollower])
@seeds(steps=12, each=6)
@pytest.mark.slow
def test_views_through_changes(kind, seed, steps, tmp_path):
    follow(seed, tmp_path, STORES, steps, kinds=(kind,))


@pytest.mark.slow
def test_a_view_in_shards(con, db, tmp_path, sharded):
    rng, _, baskets, info, _ = random_shop(0, con, db)
    options = {"since_launch": True, "rhs_level": "type"}
    question = WithOptions({"min_support": 0.1, "min_count": 2}, 0.2, options=options)
    (tmp_path / "sales").mkdir()
    con.table("products").write_parquet(str(tmp_path / "products.parquet"))
    con.table("sales").write_parquet(str(tmp_path / "sales" / "old.parquet"))
    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as spread:
        roles = {"tid": "tid", "item": "item", "time": "ts"}
        sales = spread.baskets(tmp_path / "sales", **roles, item_info=tmp_path / "products.parquet")
        view = question.ask(sales).materialize("v")
        baskets += sell_a_day(rng, con, 6)
        added = con.table("sales").filter("ts >= '2024-01-07'")
        added.write_parquet(str(tmp_path / "sales" / "new.parquet"))
        assert view.refresh().strategy == "nfup"
        assert question.read(view) == question.answer(baskets, info) != {}
        view.verify()


@pytest.mark.slow
def test_launches_in_segments_with_customers(con, db):
    rng, _, baskets, info, _ = random_shop(3, con, db)
    sell(con, ["ab"], START + timedelta(5))
    cancelled = len(baskets) + 1
    source = "select *, tid % 2 as store, tid % 5 as who from sales"
    sales = db.baskets(source, tid="tid", item="item", time="ts", customer="who")
    question = WithOptions(
        {"min_support": 0.15, "min_count": 2}, 0.2, options={"since_launch": True}
    )
    view = question.ask(sales, by="store").materialize("v")
    by_tid = dict(enumerate([*baskets, {"a", "b"}, *sell_a_day(rng, con, 6)], 1))
    con.execute("delete from sales where tid = ?", [cancelled])
    del by_tid[cancelled]
    assert view.refresh().strategy == "nfup"
    for store in (0, 1):
        own = {tid: basket for tid, basket in by_tid.items() if tid % 2 == store}
        rows = Rows(view.columns, [row for row in view.fetchall() if row[-1] == store])
        assert question.read(rows) == question.answer(own.values(), info) != {}
        for row in records(rows):
            holders = (tid for tid in own if own[tid] >= {*row["lhs"], *row["rhs"]})
            assert row["customers"] == len({tid % 5 for tid in holders})
    assert sum(segment.baskets for segment in view.segments) == len(by_tid)
