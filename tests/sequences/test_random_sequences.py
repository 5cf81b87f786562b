"""Sequences agree with brute force, as queries and as views that follow every kind of change."""

from random import Random

import pyarrow as pa
import pytest
from brute_sequences import SequenceFollower, SequenceQuestion, random_limits, sequences_of
from follower import Follower, follow, seeds
from random_constraints import ITEMS, info_table, random_info
from stores import EVERY_STORE, STORES
from traits import SHAPES


def random_history(rng, length, density, items):
    """Times repeat, items repeat, and some baskets are empty."""
    time, history = 0, []
    for _ in range(length):
        time += rng.choice([0, 1, 1, 2, 5])
        history.append((time, {item for item in items if rng.random() < density}))
    return history


def baskets_of(db, histories, info=None):
    baskets = [(who, *basket) for who, history in enumerate(histories) for basket in history]
    lines = [
        {"tid": tid, "customer": who, "visit": time, "item": item}
        for tid, (who, time, items) in enumerate(baskets)
        for item in items or [None]
    ]
    columns = {"tid": "tid", "item": "item", "customer": "customer", "time": "visit"}
    attributes = {"item_info": info_table(info), "item_key": "item"} if info else {}
    table = pa.Table.from_pylist(lines)
    return db.baskets(table, **columns, **attributes, anonymous=[], fill_down=[])


@pytest.mark.parametrize("seed", range(40))
def test_limits_and_constraints(db, seed):
    rng = Random(seed)
    histories = [random_history(rng, rng.randint(1, 6), 0.35, ITEMS[:5]) for _ in range(14)]
    info = random_info(rng)
    baskets = baskets_of(db, histories, info)
    question = SequenceQuestion(
        rng.choice([{"min_count": 2}, {"min_count": 3}, {"min_support": 0.25}]),
        random_limits(rng) | rng.choice([{}, {}, {"max_steps": 2}, {"max_steps": 3}]),
        min_steps=rng.choice([1, 1, 2]),
        confidence=rng.choice([None, None, None, 0, 0.5]),
    )
    expected = question.rows(histories)
    assert sequences_of(question.ask(baskets)) == expected, question
    for _ in range(3):
        narrowed = question.constrained(rng, expected, info)
        assert sequences_of(narrowed.ask(baskets)) == narrowed.rows(histories, info), str(narrowed)


@pytest.mark.parametrize("seed", range(12))
def test_histories_of_several_words_in_several_batches(db, seed, monkeypatch):
    monkeypatch.setattr("incdb.queries.sequences.histories._LINES_PER_BATCH", 30)
    if seed % 2:
        monkeypatch.setattr("incdb.queries.sequences.counting._MEMORY_PER_KEPT_SLOT", 2**60)
    rng = Random(seed)
    lengths = [5, 40, 62, 63, 64, 126, 127, 200]
    histories = [random_history(rng, length, 0.04, "abcd") for length in lengths]
    unit = rng.choice([1, 4, 40])
    limits = random_limits(rng, unit) | {"max_steps": 3}
    question = SequenceQuestion({"min_count": 1 if unit == 1 else 3}, limits, min_steps=1)
    assert sequences_of(question.ask(baskets_of(db, histories))) == question.rows(histories), limits


def with_tids(stores):
    """The same kinds of source, without the shapes in which a basket has no tid."""
    return [
        type(store.__name__, (store,), {"shapes": shapes})
        for store in stores
        if (shapes := [shape for shape in store.shapes if "tid" in SHAPES[shape]])
    ]


@seeds(steps=40, each=5)
def test_views(seed, steps, tmp_path):
    follow(seed, tmp_path, with_tids(EVERY_STORE), steps, kinds=(SequenceFollower,))


@pytest.mark.slow
@seeds(steps=20, each=10)
def test_views_beside_others(seed, steps, tmp_path):
    follow(seed + 50, tmp_path, with_tids(STORES), steps, kinds=(SequenceFollower, Follower))
