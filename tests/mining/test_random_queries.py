"""Random queries agree with brute force. INCDB_QUERIES and INCDB_SEED give a longer run."""

import os
from datetime import datetime
from random import Random

import brute
import pytest
from helpers import itemsets_of, records, sell, trends_of
from random_constraints import draw, info_table, random_info
from random_queries import SUPPORTS, random_basket, random_question

FIRST_SEED = int(os.environ.get("INCDB_SEED", "0"))
QUERIES = int(os.environ.get("INCDB_QUERIES", "120"))


def seeds(share):
    return pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + round(QUERIES * share)))


def random_baskets(rng, least=8, most=40):
    return [random_basket(rng) for _ in range(rng.randint(least, most))]


def random_products(rng, con):
    info = random_info(rng)
    con.from_arrow(info_table(info)).create("products")
    return info


@seeds(1)
def test_query(seed, con, load):
    rng = Random(seed)
    baskets = random_baskets(rng, most=200 if seed % 7 == 0 else 40)
    info = random_products(rng, con)
    question = random_question(rng, baskets, info, rules=seed % 3 > 0, constrained=seed % 20 > 0)
    query = question.ask(load(baskets, item_info="products"))
    assert question.read(query) == question.answer(baskets, info), str(question)


@seeds(0.03)
def test_measures(seed, load):
    baskets = random_baskets(Random(seed))
    size, rows = len(baskets), records(load(baskets).rules(0.1, min_confidence=0.2))
    assert len(rows) == len(brute.rules(baskets, 0.1, min_confidence=0.2))
    for row in rows:
        assert row["support"] == pytest.approx(row["count"] / size)
        assert row["confidence"] == pytest.approx(row["count"] / row["lhs_count"])
        assert row["lift"] == pytest.approx(row["confidence"] * size / row["rhs_count"])


@seeds(0.03)
def test_border(seed, load):
    baskets = random_baskets(Random(seed))
    view = load(baskets).itemsets(0.25).materialize("often", slack=0, strategy="icap")
    assert itemsets_of(view.border()) == brute.border(baskets, 0.25)


@seeds(0.05)
def test_icap_follows_appends_in_one_pass_at_most(seed, con, load):
    rng = Random(seed)
    baskets, info = random_baskets(rng, 30, 50), random_products(rng, con)
    question = random_question(rng, baskets, info, rules=False)
    query = question.ask(load(baskets, item_info="products"))
    view = query.materialize("often", slack=rng.choice([0, 0.3]), strategy="icap")
    for _ in range(3):
        added = random_baskets(rng, 1, 8)
        sell(con, added)
        baskets += added
        run = view.refresh("icap")
        assert itemsets_of(view) == question.answer(baskets, info), str(question)
        assert run.strategy == "icap", run.reason
        assert run.history_passes <= 1


@seeds(0.1)
def test_trends(seed, con, db):
    rng = Random(seed)
    periods = [random_baskets(rng, 4, 14) for _ in range(rng.randint(2, 5))]
    if seed % 3 == 0:
        periods.insert(rng.randint(1, len(periods)), [])
    for month, baskets in enumerate(periods, 1):
        sell(con, baskets, datetime(2024, month, rng.randint(1, 28)))
    info, constraint = random_products(rng, con), draw(rng, rules=False)
    where = {"where": constraint.text, "params": constraint.params} if seed % 2 else {}
    keep = constraint.on(info) if where else brute.anything
    support, least = rng.choice(SUPPORTS), rng.randint(1, 3)
    sales = db.baskets("sales", tid="tid", item="item", time="ts", item_info="products")
    found = sales.itemsets(support, **where).trends(datetime(2024, 2, 1), "month", least)
    assert trends_of(found) == brute.trends(periods, support, min_count=least, keep=keep), where
