"""The paths that only large data takes, reached on small data by shrinking their thresholds.

A long run:  INCDB_ROUNDS=100 INCDB_SEED=1000 pytest tests/mining/test_thresholds_of_size.py
"""

import os
from dataclasses import replace
from random import Random
from typing import NamedTuple

import duckdb
import pytest
from follower import Follower
from helpers import itemsets_of
from random_constraints import ITEMS, info_table, random_info
from random_queries import random_basket, random_question
from warehouse import SHAPES, STORES, Warehouse

from incdb.engine import slicing
from incdb.engine.engine import Engine
from incdb.maintenance import nfup, planner, tracked
from incdb.mining.counting import local_kernel, pairs, projection
from incdb.mining.search import candidates, level_loop, perfect, space
from incdb.storage import dictionary

FIRST_SEED = int(os.environ.get("INCDB_SEED", "0"))
ROUNDS = int(os.environ.get("INCDB_ROUNDS", "2"))
STEPS = 6

with duckdb.connect() as connection:
    (MEMORY,) = connection.execute(dictionary.USABLE_MEMORY).fetchone()

SHRUNK = {
    "slices": [(slicing, "_WORK_PER_SLICE", 1)],
    "conditional databases": [(local_kernel, "_FREE_WORDS", -(10**9))],
    "short masks": [(projection, "_MOST_MASK_BITS", 4)],
    "batches": [(candidates, "_JOINS_PER_BATCH", 8)],
    "bitmaps in parts": [(projection, "_ADDRESSES_PER_PART", 5)],
    "projection in turns": [(projection, "_BYTES_PER_LINE", MEMORY // 200)],
    "merged baskets": [(projection, "_MIN_BASKETS_TO_MERGE", 0), (projection, "_SAMPLE_ONE_IN", 1)],
    "perfect extensions": [(perfect, "_LARGE_LEVEL", 0), (perfect, "_SETS_PER_EXTENSION", 99)],
    "look-ahead": [(level_loop, "_LARGE_LEVEL", 0)],
    "buckets": [
        (pairs, "_MOST_CELLS", 64),
        (pairs, "_WORK_PER_CELL", 1),
        (pairs, "_FEWEST_COLUMNS", 2),
    ],
    "hashed pairs": [(pairs, "_MOST_CELLS", 1), (pairs, "_PAIRS_PER_PART", 20)],
    "gates": [(space, "_SMALL_BORDER", -1)],
    "expensive roots": [(space, "_CHEAP_TRIPLES", 0)],
    "rising tracking": [(level_loop, "_FREE_SLACK", 1), (level_loop, "_SLACK_PER_FREQUENT", 0)],
    "dropped border": [(planner, "_FREE_BORDER", 5)],
    "many new baskets": [(tracked, "_FEW_BASKETS", 0)],
    "parts": [(dictionary, "_BYTES_PER_LINE", MEMORY // 60)],
    "early closing": [(nfup, "_MIN_CLOSING_COUNT", 1), (nfup, "_CLOSING_SHARE", 0.05)],
    "few local sets": [(nfup, "_FREE_LOCAL_SETS", -20)],
    "large window": [(tracked, "_LARGE_WINDOW", 0)],
}


class Required(NamedTuple):
    """A constraint that an itemset, or a rule's two sides together, hit each of some groups."""

    text: str
    params: dict
    groups: list

    @classmethod
    def draw(cls, rng):
        groups = [rng.sample(ITEMS[:6], rng.randint(1, 3)) for _ in range(rng.choice([1, 2, 2]))]
        tests = (" or ".join(f"'{item}' in S" for item in group) for group in groups)
        return cls(" and ".join(f"({test})" for test in tests), {}, groups)

    def on(self, info):
        return lambda *sides: all(set(group) & set().union(*sides) for group in self.groups)


def seeds(per_round):
    return pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + ROUNDS * per_round))


@pytest.fixture
def shrink(monkeypatch):
    """Shrinks the named thresholds. There are slices for two threads, however many really run."""
    setting = Engine.setting
    monkeypatch.setattr(
        Engine, "setting", lambda self, name: 2 if name == "threads" else setting(self, name)
    )

    def shrink(names):
        print("shrunk:", names)
        for name in names:
            for module, constant, value in SHRUNK[name]:
                monkeypatch.setattr(module, constant, value)

    return shrink


def some_thresholds(rng):
    return [name for name in SHRUNK if rng.random() < 0.5]


@seeds(6)
def test_query(seed, shrink, con, load):
    rng = Random(seed)
    shrink(some_thresholds(rng))
    baskets, info = [random_basket(rng) for _ in range(rng.randint(40, 300))], random_info(rng)
    con.from_arrow(info_table(info)).create("products")
    question = random_question(rng, baskets, info, rules=seed % 2, constrained=seed % 3 == 0)
    question = replace(question, threshold={"min_count": rng.randint(1, 5)})
    if seed % 3 == 1:
        question = replace(question, constraint=Required.draw(rng))
    query = question.ask(load(baskets, item_info="products"))
    assert question.read(query) == question.answer(baskets, info), str(question)


@pytest.mark.slow
@seeds(1)
def test_view(seed, shrink, tmp_path):
    rng = Random(seed)
    shrink(some_thresholds(rng))
    warehouse = Warehouse(rng, tmp_path, rng.choice(STORES), rng.choice(list(SHAPES)))
    follower = Follower(rng, warehouse, "often")
    if seed % 3:
        follower.question = replace(follower.question, constraint=Required.draw(rng))
    try:
        follower.materialize()
        for _ in range(STEPS):
            print(follower, "meets", warehouse.change(), "and", warehouse.change())
            follower.refresh()
            if rng.random() < 0.15:
                follower.alter()
    finally:
        warehouse.close()


@pytest.mark.parametrize("limit", [0, 10, 30])
@pytest.mark.parametrize("shrunk", [[], ["batches"]])
def test_a_border_dropped_in_mid_mine_leaves_the_answer(limit, shrunk, shrink, monkeypatch, load):
    rng = Random(limit)
    shrink(shrunk)
    monkeypatch.setattr(planner, "border_limit", lambda baskets, strategy, budget: limit)
    baskets = [[item for item in ITEMS if rng.random() < 0.5] for _ in range(60)]
    question = random_question(rng, baskets, {}, rules=False, constrained=False)
    question = replace(question, threshold={"min_count": 5})
    view = question.ask(load(baskets)).materialize("often", slack=0)
    assert itemsets_of(view) == question.answer(baskets, {})
    assert view.border().fetchall() == []


@pytest.mark.slow
def test_more_items_than_two_bytes_can_rank(con, db):
    triples = 22_000
    con.execute(
        f"create table sales as select i // 3 as tid, i as item from range({3 * triples}) as t(i)"
    )
    found = itemsets_of(db.baskets("sales", tid="tid", item="item").itemsets(min_count=1))
    assert len(found) == 7 * triples
    assert all(found[first, first + 1, first + 2] == 1 for first in range(0, 3 * triples, 3))
