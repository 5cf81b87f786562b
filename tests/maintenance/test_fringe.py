"""NFUP's fringe bounds every untracked set, so that a refresh need not mine the open partition."""

from datetime import timedelta
from random import Random

import brute
import pyarrow.parquet as pq
import pytest
from follower import follow, seeds
from helpers import START, itemsets_of, lines, sell
from stores import STORES

from incdb.engine.settings import IS_DUCKDB_1
from incdb.maintenance import fringe, nfup

ITEMS = "ABCDEFGHIJKL"


@pytest.fixture
def mined(monkeypatch):
    """A list that gets an entry whenever an open partition is mined."""
    calls, mine = [], nfup._mine_open_partition
    monkeypatch.setattr(nfup, "_mine_open_partition", lambda *a: calls.append(1) or mine(*a))
    return calls


def random_baskets(rng, size):
    return [
        rng.sample(ITEMS, rng.choices([1, 2, 3, 4, 5], [3, 4, 3, 2, 1])[0]) for _ in range(size)
    ]


def check(view, baskets, least, longest=99):
    counts = {s: n for s, n in brute.counts(baskets).items() if len(s) <= longest}
    assert itemsets_of(view) == {s: n for s, n in counts.items() if n >= least}
    tracked = itemsets_of(view.tracked())
    assert tracked == {s: counts.get(s, 0) for s in tracked}
    assert max(n for s, n in counts.items() if s not in tracked) <= view.ceiling < least


@pytest.mark.parametrize("longest", [99, 3])
@pytest.mark.parametrize("is_lossy", [True, False])
def test_bursts_of_new_sets(is_lossy, longest, con, db, mined, monkeypatch):
    if is_lossy:
        monkeypatch.setattr(fringe, "_LOSSLESS_PAIRS", 0)
    monkeypatch.setattr(fringe, "_FREE_ROWS", 50)
    monkeypatch.setattr(fringe, "_ROWS_PER_SET", 0)
    rng = Random(3)
    baskets = random_baskets(rng, 3_000)
    sell(con, baskets)
    query = db.baskets("sales", tid="tid", item="item").itemsets(
        min_count=70, where=f"count(S) <= {longest}"
    )
    view, passes = query.materialize("v", strategy="nfup", slack=0.5), []
    for burst in ([], ["ABCDE"] * 25, ["ABCDE"] * 25, ["XYZA"] * 40, ["XYZA"] * 40, ["ABCDE"] * 25):
        sell(con, new := random_baskets(rng, 20) + burst)
        baskets += new
        passes.append(view.refresh("nfup").history_passes)
        check(view, baskets, 70, longest)
    assert (set(passes), mined) == ({0, 1}, [])


def test_a_window_and_a_lower_threshold(con, db, mined):
    rng = Random(4)
    days = [random_baskets(rng, 100) for _ in range(34)]
    for day in range(30):
        sell(con, days[day], START + timedelta(day))
    query = db.baskets("sales", tid="tid", item="item", time="ts").itemsets(min_count=60)
    view = query.materialize("v", strategy="nfup", slack=0.5, window="30 days")
    for day in range(30, 34):
        days[day] += ["FGHI"] * 10
        sell(con, days[day], START + timedelta(day))
        view.refresh("nfup")
        check(view, baskets := [basket for sold in days[day - 29 : day + 1] for basket in sold], 60)
    view.alter(min_count=45)
    check(view, baskets, 45)
    assert not mined


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("window", "large", "ceiling"), [("30 days", 3_000, 63), ("30 days", 3_001, 79), (None, 0, 79)]
)
def test_a_large_window_applies_its_slack_twice(window, large, ceiling, con, db, monkeypatch):
    monkeypatch.setattr("incdb.maintenance.tracked._LARGE_WINDOW", large)
    sell(con, baskets := random_baskets(Random(6), 3_000))
    query = db.baskets("sales", tid="tid", item="item", time="ts").itemsets(min_count=100)
    view = query.materialize("v", strategy="nfup", window=window)
    assert view.ceiling == ceiling
    sell(con, new := ["ABCD"] * 40)
    view.refresh("nfup")
    check(view, baskets + new, 100)


@pytest.mark.parametrize("limit", ["_WORK_PER_PAIR", "_TESTS_PER_BASKET"])
def test_too_much_work_falls_back_to_mining(limit, con, db, mined, monkeypatch):
    baskets = random_baskets(Random(5), 3_000)
    sell(con, baskets)
    query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=70)
    view = query.materialize("v", strategy="nfup", slack=0.5)
    for is_limited in (False, True, False):
        with monkeypatch.context() as patch:
            if is_limited:
                patch.setattr(fringe, "_FREE_WORK", 0)
                patch.setattr(fringe, limit, 0)
            sell(con, new := ["ABCDE"] * 30)
            baskets += new
            assert view.refresh("nfup").strategy == "nfup"
        check(view, baskets, 70)
    assert mined


def test_many_risen_sets_that_begin_alike_are_too_much_work(con, db, mined, monkeypatch):
    """A history pass would copy each of 510 baskets for each of 255 sets that end with Z."""
    monkeypatch.setattr(fringe, "_FREE_WORK", 20_000)
    baskets = ["ABCDEFGHZ"] * 480 + ["ABCDEFGH"] * 100 + ["YZ"] * 200
    sell(con, baskets)
    query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=510)
    view = query.materialize("v", strategy="nfup", slack=0.04)
    sell(con, new := ["ABCDEFGHZ"] * 30)
    assert view.refresh("nfup").strategy == "nfup"
    check(view, baskets + new, 510)
    assert mined


@pytest.mark.parametrize(("strategy", "expected"), [("nfup", "nfup"), ("auto", "icap")])
def test_a_set_rises_from_the_fringe_or_the_border(strategy, expected, con, db, mined):
    rng = Random(6)
    items = [f"{letter}{number}" for letter in ITEMS for number in range(5)]
    baskets = [rng.sample(items, 5) for _ in range(1_000)]
    sell(con, baskets)
    query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=40)
    view = query.materialize("v", strategy=strategy, slack=0.5)
    sell(con, new := [items[:3]] * 45)
    assert view.refresh().strategy == expected
    check(view, baskets + new, 40)
    assert (bool(view.border().fetchall()), mined) == (expected == "icap", [])


def test_an_empty_view_is_not_mined_again_for_its_note(con, db, monkeypatch):
    sell(con, random_baskets(Random(8), 300))
    query = db.baskets("sales", tid="tid", item="item").rules(min_count=60, min_confidence=0.1)
    view = query.materialize("v")
    assert "gives rows" in view.result().notes[-1]
    monkeypatch.delattr("incdb.queries.frequent.diagnosis.search")
    sell(con, [["A", "B"]])
    assert view.refresh().strategy != "remine"
    assert view.result().notes[-1] == "No rule reaches a count of 60. Try a lower threshold."


def test_a_small_refresh_runs_few_statements(db, tmp_path, caplog):
    rng = Random(7)
    for day, size in enumerate([3_000, 20, 20]):
        pq.write_table(lines(random_baskets(rng, size), 10_000 * day), tmp_path / f"{day}.parquet")
        if not day:
            query = db.baskets(tmp_path, tid="tid", item="item").itemsets(min_count=100)
            view = query.materialize("v", strategy="nfup")
        with caplog.at_level("DEBUG", "incdb.sql"):
            caplog.clear()
            assert view.refresh("nfup").history_passes == 0
        on_callers_connection, for_file_cache = 2, 3 if IS_DUCKDB_1 else 0
        ran = [record for record in caplog.records if record.name == "incdb.sql"]
        assert len(ran) <= 40 + on_callers_connection + for_file_cache


@seeds(steps=48, each=12)
def test_random_changes_with_any_headroom(seed, steps, tmp_path, monkeypatch):
    monkeypatch.setattr(fringe, "MIN_HEADROOM", 2)
    monkeypatch.setattr(fringe, "_LOSSLESS_PAIRS", 0 if seed % 2 else 10**6)
    monkeypatch.setattr(fringe, "enlist_threads", lambda engine, work: 1 + seed % 3)
    monkeypatch.setattr(nfup, "_CLOSING_SHARE", 0.9)
    monkeypatch.setattr("follower.STRATEGIES", ["nfup"])
    monkeypatch.setattr("follower.SLACKS", [0.5, 0.7])
    assert set(follow(seed, tmp_path, STORES, steps)) <= {"nfup", "remine"}
