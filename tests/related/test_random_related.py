"""Related items agree with brute force. INCDB_QUERIES, INCDB_STEPS and INCDB_SEED run it longer."""

import os
from random import Random

import pytest
from brute_related import RelatedFollower, RelatedQuestion, suggestions_of
from follower import Follower, follow, seeds
from helpers import lines
from random_constraints import ITEMS, info_table, random_info
from random_queries import random_basket
from stores import STORES, Hive, Parquet

FIRST_SEED = int(os.environ.get("INCDB_SEED", "0"))
QUERIES = int(os.environ.get("INCDB_QUERIES", "8"))


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + QUERIES))
def test_query(seed, db):
    rng = Random(seed)
    baskets, info = [random_basket(rng) for _ in range(rng.randint(3, 30))], random_info(rng)
    question = RelatedQuestion.draw(rng, baskets, info, constrained=seed % 4 > 0)
    source = db.baskets(lines(baskets), tid="tid", item="item", item_info=info_table(info))
    result = question.ask(source).result()
    rows = question.answer(baskets, info)
    assert question.read(result) == rows, str(question)
    assert list(question.read(result)) == sorted(rows, key=lambda pair: (pair[0], rows[pair]))
    assert rows or result.notes
    recommender = result.recommender()
    for size in (0, 1, 2, 4):
        basket, n = rng.sample(ITEMS + "z", size), rng.choice([1, 3, 12])
        expected = question.suggestions(baskets, info, basket, n)
        assert suggestions_of(result.recommend(basket, n)) == expected, (str(question), basket)
        assert recommender.recommend(basket, n) == [item for item, _ in expected]


@pytest.mark.slow
@seeds(steps=16, each=8)
def test_views(seed, steps, tmp_path):
    follow(seed, tmp_path, STORES, steps, kinds=(RelatedFollower, RelatedFollower, Follower))


@pytest.mark.slow
@seeds(steps=4, each=4)
def test_views_in_shards(seed, steps, tmp_path, sharded):
    follow(seed, tmp_path, [Parquet, Hive], steps, kinds=(RelatedFollower,), **sharded)
