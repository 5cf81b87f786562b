"""NFUP on enough baskets for its partitions to close, and to slide out of a window."""

from datetime import timedelta
from random import Random

import brute
import pyarrow
import pytest
from helpers import START, itemsets_of

from incdb.maintenance.planner import Figures, plan

DAYS = 6


def day_of_sales(con, rng, day):
    """Tastes drift, so that sets which no partition reported become frequent."""
    items = "ABCDEFGH"
    weights = [0.15 + 0.4 * ((number + day // 3) % 8 < 3) for number in range(8)]
    baskets = [
        [item for item, chance in zip(items, weights, strict=True) if rng.random() < chance]
        for _ in range(150)
    ]
    rows = pyarrow.table({"items": baskets, "ts": [START + timedelta(days=day)] * len(baskets)})
    con.from_arrow(rows).insert_into("sales")
    return baskets


@pytest.mark.slow
def test_partitions_close_and_leave_the_window(con, db):
    rng = Random(1)
    con.execute("CREATE TABLE sales (items VARCHAR[], ts TIMESTAMP)")
    days = [day_of_sales(con, rng, day) for day in range(DAYS)]
    query = db.baskets("sales", item="items", time="ts").itemsets(0.1)
    view = query.materialize("recent", strategy="nfup", slack=0.6, window=f"{DAYS} days")
    runs = []
    for day in range(DAYS, 3 * DAYS):
        days.append(day_of_sales(con, rng, day))
        runs.append(view.refresh("nfup"))
        counts = brute.counts([basket for sold in days[-DAYS:] for basket in sold])
        assert itemsets_of(view) == {s: n for s, n in counts.items() if n >= 90}
        tracked = itemsets_of(view.tracked())
        assert max(n for s, n in counts.items() if s not in tracked) <= view.ceiling < 90
    assert {run.strategy for run in runs} == {"nfup"}
    assert {run.history_passes for run in runs} == {0, 1}


def figures(**changed):
    usual = {"baskets": 1_000_000, "added": 10_000, "pairs_per_basket": 100, "threshold": 2_000}
    tracked = {"ceiling": 1_600, "closed_bound": 1_600, "sets": 15_000, "sets_mined": 15_000}
    return Figures(**usual | tracked | {"border": 250_000} | changed)


def test_the_planner_follows_its_figures():
    assert plan(figures()).strategy == "icap"
    assert plan(figures(added=0)).strategy == "none"
    assert plan(figures(added=0, threshold=1_500)).strategy == "icap"
    assert plan(figures(border=None)).strategy == "nfup"
    assert plan(figures(border=9_000_000)).strategy == "nfup"
    assert plan(figures(added=900_000, removed=900_000)).strategy == "remine"
    assert plan(figures(border=None, closed_bound=2_000)).strategy == "remine"
    assert plan(figures(border=None, is_fringe_spent=True)).strategy == "remine"
    assert plan(figures(border=None, is_fringe_spent=True), "nfup").strategy == "nfup"
    assert plan(figures(obstacle="prices moved"), "icap").reason == "prices moved"
