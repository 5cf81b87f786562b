"""Random queries and views agree with brute force when the baskets are cut into shards.

A long run on a real cluster:
    INCDB_SPARK=1 INCDB_QUERIES=120 INCDB_STEPS=240 pytest tests/spark/test_random_shards.py
"""

import os
from random import Random

import pyarrow.parquet as pq
import pytest
from follower import follow
from helpers import lines
from random_constraints import info_table, random_info
from random_queries import random_basket, random_question
from stores import Hive, Parquet

import incdb

FIRST_SEED = int(os.environ.get("INCDB_SEED", "0"))
QUERIES = int(os.environ.get("INCDB_QUERIES", "24"))
STEPS = int(os.environ.get("INCDB_STEPS", "20"))
STEPS_PER_SEED = min(20, max(5, STEPS // 4))


def check_query(seed, folder, sharded, monkeypatch):
    """Every other seed lets shards be mined at a count of 1, so that local passes run."""
    monkeypatch.setattr("incdb.mining.search.local_passes._MIN_BOUND", 0 if seed % 2 else 19)
    rng = Random(seed)
    baskets = [random_basket(rng) for _ in range(rng.randint(8, 200 if seed % 7 == 0 else 40))]
    info = random_info(rng)
    question = random_question(rng, baskets, info, rules=seed % 3 > 0, constrained=seed % 20 > 0)
    pq.write_table(lines(baskets), source := folder / "sales.parquet")
    with incdb.connect(**sharded) as db:
        query = question.ask(db.baskets(source, tid="tid", item="item", item_info=info_table(info)))
        assert question.read(query) == question.answer(baskets, info), str(question)
    assert not list(sharded["storage"].iterdir())


def check_views(seed, folder, sharded, monkeypatch, steps):
    monkeypatch.setattr("incdb.mining.search.local_passes._MIN_BOUND", 19 if seed % 3 == 1 else 0)
    stores = [Parquet, Hive, Parquet]
    assert follow(seed, folder, stores, steps, **sharded)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + QUERIES))
def test_query(seed, tmp_path, sharded, monkeypatch):
    check_query(seed, tmp_path, sharded, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + STEPS // STEPS_PER_SEED))
def test_views(seed, tmp_path, sharded, monkeypatch):
    check_views(seed, tmp_path, sharded, monkeypatch, STEPS_PER_SEED)


@pytest.mark.cluster
@pytest.mark.parametrize("seed", [101, 104])
def test_query_on_spark(seed, tmp_path, sharded, monkeypatch):
    check_query(seed, tmp_path, sharded, monkeypatch)


@pytest.mark.cluster
def test_views_on_spark(tmp_path, sharded, monkeypatch):
    check_views(101, tmp_path, sharded, monkeypatch, steps=3)
