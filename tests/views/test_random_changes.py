"""Views follow a warehouse through every kind of change.

A long run:  INCDB_STEPS=10000 INCDB_SEED=1000 pytest tests/views/test_random_changes.py
"""

import os
from collections import Counter
from math import ceil

import pytest
from follower import follow
from warehouse import STORES

STEPS_PER_SEED = 20
FIRST_SEED = int(os.environ.get("INCDB_SEED", "0"))
STEPS = int(os.environ.get("INCDB_STEPS", "240"))


@pytest.fixture(scope="module")
def strategies():
    """How often each strategy ran on changed baskets."""
    return Counter()


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + ceil(STEPS / STEPS_PER_SEED)))
def test_views_agree_with_brute_force(seed, tmp_path, strategies):
    strategies.update(follow(seed, tmp_path, STORES, STEPS_PER_SEED))


def test_most_refreshes_were_incremental(strategies):
    if strategies.total() < 100:
        pytest.skip("too few refreshes ran to tell")
    print(dict(strategies))
    assert strategies["icap"] + strategies["nfup"] > strategies.total() / 2, strategies
    assert min(strategies["icap"], strategies["nfup"]) > strategies.total() / 20, strategies
