"""Customers, value, adjusted lift, substitutes and next rules follow a warehouse's changes.

Each walk ends by checking its view against the query run afresh. follower.py says how to go on
for longer.
"""

import pytest
from brute_actions import NextFollower, SubstituteFollower, TalliedFollower
from follower import Follower, follow, seeds
from stores import EVERY_STORE, STORES, Hive, Parquet

from incdb.mining.measures import sums


@seeds(steps=3, each=3)
def test_tallies(seed, steps, tmp_path, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(sums, "_BASKETS_IN_ONE_BATCH", 1)
        monkeypatch.setattr(sums, "_LINES_PER_BATCH", 50)
    follow(seed, tmp_path, EVERY_STORE, steps, kinds=(TalliedFollower,))


@seeds(steps=3, each=3)
def test_substitutes(seed, steps, tmp_path):
    follow(seed, tmp_path, EVERY_STORE, steps, kinds=(SubstituteFollower,))


@seeds(steps=8, each=4)
@pytest.mark.slow
def test_next_rules(seed, steps, tmp_path):
    follow(seed, tmp_path, EVERY_STORE, steps, kinds=(NextFollower,))


@pytest.mark.slow
@seeds(steps=30, each=10)
def test_all_kinds_beside_each_other(seed, steps, tmp_path):
    kinds = (TalliedFollower, SubstituteFollower, NextFollower, Follower)
    follow(seed + 50, tmp_path, STORES, steps, kinds=kinds)


@pytest.mark.parametrize("kind", [TalliedFollower, SubstituteFollower])
@seeds(steps=2, each=2)
@pytest.mark.slow
def test_views_in_shards(kind, seed, steps, tmp_path, sharded):
    follow(seed, tmp_path, [Parquet, Hive], steps, kinds=(kind,), **sharded)
