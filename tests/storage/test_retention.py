"""A store keeps only the baskets that some view needs, however far one of them lags."""

from datetime import timedelta

import brute
import pyarrow.parquet as pq
import pytest
from helpers import START, itemsets_of, lines, sell

import incdb

DAYS = ["AB AC", "AB BC", "CD AD", "ABC D"] * 2


def stored_tids(con):
    ((table,),) = con.sql(
        "select table_name from duckdb_tables where table_name ^@ 'baskets_'"
    ).fetchall()
    return [tid for (tid,) in con.sql(f"select tid from incdb_state.{table} order by 1").fetchall()]


def answer_of(*days):
    return brute.itemsets([list(basket) for day in days for basket in day.split()], min_count=1)


def test_baskets_that_came_and_went_are_deleted(con, load):
    query = load(DAYS[0]).itemsets(min_count=1)
    lagging, middle, busy = (query.materialize(name) for name in ("lagging", "middle", "busy"))
    for number, day in enumerate(DAYS[1:], 1):
        sell(con, day)
        con.execute(f"delete from sales where tid <= {2 * number}")
        busy.refresh()
        if number == 3:
            middle.refresh()
    assert stored_tids(con) == [1, 2, 7, 8, 15, 16]
    middle.drop()
    assert stored_tids(con) == [1, 2, 15, 16]
    assert lagging.baskets == 2 and itemsets_of(lagging) == answer_of(DAYS[0])
    run = lagging.refresh("icap")
    assert (run.baskets_added, run.baskets_removed) == (2, 2)
    assert itemsets_of(lagging) == itemsets_of(busy) == answer_of(DAYS[-1])
    assert stored_tids(con) == [15, 16]


@pytest.mark.parametrize("strategy", ["icap", "nfup"])
@pytest.mark.parametrize("moves_back", [False, True])
def test_baskets_that_passed_through_every_window_are_deleted(moves_back, strategy, con, load):
    query = load(DAYS[0]).itemsets(min_count=1)
    lagging = query.materialize("lagging", window="2 days", strategy=strategy)
    busy = query.materialize("busy", window="1 day")
    for number, day in enumerate(DAYS[1:], 1):
        sell(con, day, START + timedelta(number))
        run = busy.refresh()
        assert (run.baskets_added, run.baskets_removed, itemsets_of(busy)) == (2, 2, answer_of(day))
    assert stored_tids(con) == [1, 2, 13, 14, 15, 16]
    if moves_back:
        con.execute("delete from sales where tid > 4")
    lagging.refresh()
    assert itemsets_of(lagging) == answer_of(*(DAYS[:2] if moves_back else DAYS[-2:]))
    busy.refresh()
    assert stored_tids(con) == ([1, 2, 3, 4] if moves_back else [13, 14, 15, 16])


@pytest.mark.slow
def test_a_lagging_window_on_spark(sharded, tmp_path):
    (sales := tmp_path / "sales").mkdir()
    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        for number, day in enumerate(DAYS[:5]):
            rows = lines(day, 2 * number + 1, START + timedelta(number))
            pq.write_table(rows, sales / f"{number}.parquet")
            query = db.baskets(sales, tid="tid", item="item", time="ts").itemsets(min_count=1)
            if not number:
                lagging = query.materialize("lagging", window="2 days")
            assert itemsets_of(query.materialize("busy", window="1 day")) == answer_of(day)
        lagging.refresh("icap")
        assert itemsets_of(lagging) == answer_of(*DAYS[3:5])
