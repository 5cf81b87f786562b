"""Views follow a warehouse through every kind of change.

A long run:  INCDB_STEPS=10000 INCDB_SEED=1000 pytest tests/test_random_changes.py
"""

import os
from collections import Counter
from math import ceil
from random import Random

import pytest
from follower import Follower
from warehouse import SHAPES, STORES, Warehouse

STEPS_PER_SEED = 20
FIRST_SEED = int(os.environ.get("INCDB_SEED", "0"))
STEPS = int(os.environ.get("INCDB_STEPS", "240"))


@pytest.fixture(scope="module")
def strategies():
    """How often each strategy ran on changed baskets."""
    return Counter()


def step(rng, warehouse, followers, log):
    """Change the warehouse, refresh some views, and yield the strategies that ran."""
    log.append(warehouse.change())
    if rng.random() < 0.1:
        warehouse.close()
        warehouse.open()
        for follower in followers:
            follower.reopen()
    for follower, chance in zip(followers, [1, 0.3, 0.2], strict=False):
        if rng.random() < chance:
            yield follower.refresh()
            if rng.random() < 0.08:
                log[-1] += f", then {follower.name} is altered"
                follower.alter()
        elif rng.random() < 0.3:
            follower.check_answer()  # the others' refreshes have left it alone
    if len(followers) < 3 and rng.random() < 0.12:
        followers.append(Follower(rng, warehouse, f"view_{len(log)}"))
        followers[-1].materialize()
    elif len(followers) > 1 and rng.random() < 0.03:
        followers.pop(rng.randrange(len(followers))).view.drop()


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + ceil(STEPS / STEPS_PER_SEED)))
def test_views_agree_with_brute_force(seed, tmp_path, strategies):
    rng, log = Random(seed), []
    store, shape = STORES[seed % len(STORES)], list(SHAPES)[seed % len(SHAPES)]
    warehouse = Warehouse(rng, tmp_path, store, shape)
    followers = [Follower(rng, warehouse, "view_0")]
    try:
        followers[0].materialize()
        for _ in range(STEPS_PER_SEED):
            strategies.update(filter(None, step(rng, warehouse, followers, log)))
        followers[0].view.refresh()
        followers[0].view.verify()
    except Exception as error:
        error.add_note(f"seed {seed}, step {len(log)}, {store} of {shape}; changes: {log}")
        error.add_note(f"row_filter {warehouse.row_filter}, max_size {warehouse.max_size}")
        error.add_note("\n".join(map(str, followers)))
        error.add_note(f"Repeat it with INCDB_SEED={seed} INCDB_STEPS={STEPS_PER_SEED}")
        raise
    finally:
        warehouse.close()


def test_most_refreshes_were_incremental(strategies):
    if strategies.total() < 100:
        pytest.skip("too few refreshes ran to tell")
    print(dict(strategies))
    assert strategies["icap"] + strategies["nfup"] > strategies.total() / 2, strategies
    assert min(strategies["icap"], strategies["nfup"]) > strategies.total() / 20, strategies
