"""`since_launch`, levels and the options that trim agree with brute force, in queries and views."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from brute_options import LaunchFollower, LevelFollower, TrimmedFollower, random_options
from follower import follow, seeds
from helpers import START, sell
from random_constraints import ITEMS, info_table, random_info
from random_queries import random_basket, random_question
from stores import STORES, Hive, Parquet
from warehouse import Basket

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


@pytest.mark.parametrize("kind", [LaunchFollower, LevelFollower])
@seeds(steps=3, each=3)
@pytest.mark.slow
def test_views_in_shards(kind, seed, steps, tmp_path, sharded):
    follow(seed, tmp_path, [Parquet, Hive], steps, kinds=(kind,), **sharded)
