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


def lines_of(histories):
    lines = [
        {"tid": 1000 * who + place, "customer": who, "visit": time, "item": item}
        for who, history in enumerate(histories)
        for place, (time, items) in enumerate(history)
        for item in items or [None]
    ]
    return pa.Table.from_pylist(lines)


def store(con, histories):
    con.execute("drop table if exists visits")
    con.from_arrow(lines_of(histories)).create("visits")


def baskets_of(db, **more):
    columns = {"tid": "tid", "item": "item", "customer": "customer", "time": "visit"}
    return db.baskets("visits", **columns, **more, anonymous=[], fill_down=[])


def use_tiers(monkeypatch):
    """By default only large data has tiers. These suit thresholds of a few customers."""
    monkeypatch.setattr("incdb.queries.sequences.tiers._LEAST_LINES", 0)
    monkeypatch.setattr("incdb.queries.sequences.tiers._LEAST_SHARE", 0)
    monkeypatch.setattr("incdb.queries.sequences.tiers._ASSUMED_PERCENTS", (100, 50))


@pytest.mark.parametrize("seed", range(12))
def test_limits_and_constraints(con, db, monkeypatch, seed):
    rng = Random(seed)
    if seed % 3 == 0:
        use_tiers(monkeypatch)
    histories = [random_history(rng, rng.randint(1, 6), 0.35, ITEMS[:5]) for _ in range(14)]
    store(con, histories)
    info = random_info(rng)
    baskets = baskets_of(db, item_info=info_table(info), item_key="item")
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
        query, rows = narrowed.ask(baskets), narrowed.rows(histories, info)
        assert sequences_of(query) == rows, str(narrowed)
    for sequence in rng.sample(sorted(expected), min(len(expected), 2)):
        verdict = query.why(list(map(list, sequence)))
        assert (verdict.count, verdict.support, verdict.confidence) == expected[sequence]
        assert verdict.in_answer == (sequence in rows), str(narrowed)


@pytest.mark.parametrize(
    ("limits", "density"),
    [
        ({"within": 8}, 0.12),
        ({}, 0.02),
        ({"within": 2}, 0.15),
        ({"within": 60}, 0.04),
        ({"within": 200}, 0.02),
        ({"max_gap": 3}, 0.12),
        ({"max_gap": 150}, 0.02),
        ({"contiguous": True}, 0.2),
        ({"max_gap": 6, "within": 8}, 0.12),
        ({"contiguous": True, "within": 3}, 0.2),
    ],
    ids=str,
)
def test_long_histories_in_several_batches(con, db, monkeypatch, limits, density):
    """A history takes a word for every 63 baskets, and a refresh skips its unchanged head."""
    rng = Random(str(limits))
    monkeypatch.setattr("incdb.queries.sequences.bitmaps._LINES_PER_BATCH", int(1000 * density))
    if len(str(limits)) % 2:
        monkeypatch.setattr("incdb.queries.sequences.counting._MEMORY_PER_KEPT_SLOT", 2**60)
    if len(str(limits)) % 3:
        use_tiers(monkeypatch)
    lengths = [5, 20, 60, 63, 64, 124, 127, 200]
    histories = [random_history(rng, length, density, "abcd") for length in lengths]
    store(con, histories)
    question = SequenceQuestion({"min_count": 2}, limits | {"max_steps": 3}, min_steps=1)
    view = question.ask(baskets_of(db)).materialize("paths")
    assert sequences_of(view) == question.rows(histories)

    for history in histories:
        last = history[-1][0]
        del history[len(history) - rng.choice([0, 0, 3]) :]
        history += [(last + time, items) for time, items in random_history(rng, 4, 0.3, "abcd")]
    histories[-1][-30][1].update("ab")
    histories[-2][3][1].update("ab")
    store(con, histories)
    assert view.refresh("icap").strategy == "icap"
    assert sequences_of(view) == question.rows(histories)


@pytest.mark.parametrize("limits", [{}, {"within": 8}, {"max_gap": 40}], ids=str)
def test_segments_share_batches_and_threads(con, db, monkeypatch, limits):
    rng = Random(str(limits))
    monkeypatch.setattr("incdb.queries.sequences.bitmaps._LINES_PER_BATCH", 60)
    monkeypatch.setattr("incdb.queries.sequences.slots._WORK_PER_SLOT", 10**6)
    con.execute("set threads = 3")
    histories = [random_history(rng, length, 0.04, "abcd") for length in [9, 63, 64, 130, 190] * 3]
    store(con, histories)
    con.execute("create or replace table visits as select *, customer % 3 as shop from visits")
    question = SequenceQuestion({"min_count": 2}, limits | {"max_steps": 3}, min_steps=1)
    found = question.ask(baskets_of(db), by="shop").relation()
    for shop in range(3):
        rows = found.filter(f"shop = {shop}").select("* EXCLUDE (shop)")
        assert sequences_of(rows) == question.rows(histories[shop::3])


@pytest.mark.parametrize("seed", range(2))
def test_clickstreams(con, db, seed, monkeypatch):
    """Baskets of one item have a way of counting of their own, except in very long histories."""
    monkeypatch.setattr("incdb.queries.sequences.bitmaps._LINES_PER_BATCH", 400)
    rng = Random(seed)
    if seed:
        use_tiers(monkeypatch)

    def clicks(first, length):
        return [(first + n, set(rng.choices("abcdef", range(1, 7)))) for n in range(length)]

    histories = [clicks(0, length) for length in [*rng.choices(range(1, 11), k=130), 256, 257]]
    store(con, histories)
    question = SequenceQuestion({"min_count": 12}, min_steps=1, limits={"max_steps": 3})
    view = question.ask(baskets_of(db)).materialize("paths")
    assert sequences_of(view) == question.rows(histories)

    for history in rng.sample(histories, 30):
        history += clicks(len(history), 2)
    histories[:5] = [clicks(0, 9) for _ in range(5)]
    store(con, histories)
    view.refresh("icap")
    assert sequences_of(view) == question.rows(histories)


def with_tids(stores):
    """The same kinds of source, without the shapes in which a basket has no tid."""
    return [
        type(store.__name__, (store,), {"shapes": shapes})
        for store in stores
        if (shapes := [shape for shape in store.shapes if "tid" in SHAPES[shape]])
    ]


@seeds(steps=40, each=5)
def test_views(seed, steps, tmp_path, monkeypatch):
    if seed % 2 == 0:
        use_tiers(monkeypatch)
    follow(seed, tmp_path, with_tids(EVERY_STORE), steps, kinds=(SequenceFollower,))


@pytest.mark.slow
@seeds(steps=20, each=10)
def test_views_beside_others(seed, steps, tmp_path):
    follow(seed + 50, tmp_path, with_tids(STORES), steps, kinds=(SequenceFollower, Follower))
