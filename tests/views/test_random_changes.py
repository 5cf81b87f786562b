"""Views follow a warehouse through every kind of change. follower.py says how to run it longer."""

from collections import Counter

import pytest
from brute_related import RelatedFollower
from follower import Follower, follow, seeds
from stores import EVERY_STORE, STORES


@seeds(steps=96, each=12)
def test_views_agree_with_brute_force(seed, steps, tmp_path):
    follow(seed, tmp_path, EVERY_STORE, steps, kinds=(Follower, Follower, RelatedFollower))


@pytest.mark.slow
def test_most_refreshes_are_incremental(tmp_path_factory):
    strategies = Counter()
    for seed in range(100, 112):
        strategies.update(follow(seed, tmp_path_factory.mktemp("shop"), STORES, 20))
    assert strategies["icap"] + strategies["nfup"] > strategies.total() / 2, strategies
    assert min(strategies["icap"], strategies["nfup"]) > strategies.total() / 20, strategies
