"""Views kept up over long stretches of real and generated sales."""

import shutil
import subprocess
import sys
from datetime import timedelta
from random import Random

import brute
import duckdb
import pyarrow.parquet as pq
import pytest
from helpers import START, itemsets_of, lines, rules_of

import incdb

pytestmark = pytest.mark.slow

REFRESH = """
import sys, incdb
with incdb.connect(state=sys.argv[1]) as db:
    for name in db.views():
        db.view(name).refresh()
"""


def pyfim_itemsets(folder, support):
    fim = pytest.importorskip("fim")
    sql = "select list(distinct stock_code) from read_parquet(?) group by invoice"
    baskets = [row[0] for row in duckdb.execute(sql, [f"{folder}/*.parquet"]).fetchall()]
    assert not set(baskets[0]).intersection(*baskets)  # PyFIM omits sets that are in every basket
    found = fim.eclat(baskets, target="s", supp=-brute.threshold(len(baskets), support), report="a")
    return {tuple(sorted(itemset)): count for itemset, count in found}


def test_month_by_month_in_new_processes_equals_pyfim(shared, tmp_path):
    products = shared / "online_retail/products.parquet"
    info = {row["stock_code"]: row for row in pq.read_table(products).to_pylist()}

    def keep(lhs, rhs):
        left, right = ([info[item]["price"] for item in side] for side in (lhs, rhs))
        return None not in left + right and min(left + right) <= 3 and max(right) <= min(left)

    first, *later = sorted((shared / "online_retail/sales").glob("*.parquet"))
    folder, state = tmp_path / "sales", tmp_path / "state.duckdb"
    folder.mkdir()
    shutil.copy(first, folder)
    with incdb.connect(state=state) as db:
        sales = db.baskets(str(folder), tid="invoice", item="stock_code", item_info=str(products))
        sales.itemsets(0.02).materialize("often")
        where = "min(S.price) <= 3 and max(rhs.price) <= min(lhs.price)"
        sales.rules(0.02, min_confidence=0.3, where=where).materialize("cheaper")

    assert len(later) == 12
    for month in [None, *later]:
        if month:
            shutil.copy(month, folder)
            subprocess.run([sys.executable, "-c", REFRESH, state], check=True)
        family = pyfim_itemsets(folder, 0.02)
        rules = brute.rules_among(family, 0.3, keep)
        assert rules
        with incdb.connect(state=state) as db:
            assert itemsets_of(db.view("often")) == family, month
            assert rules_of(db.view("cheaper")) == rules, month


def replay(con, shared, days):
    """Put Online Retail in `sales`, less its last trading days, which the result then adds."""
    con.read_parquet(f"{shared}/online_retail/sales/*.parquet").create("retail")
    dates = con.execute("select distinct ts::date from retail order by 1").fetchall()[-days:]
    con.execute("create table sales as from retail where ts < ?", dates[0])
    return (con.execute("insert into sales from retail where ts::date = ?", day) for day in dates)


@pytest.mark.parametrize("where", [None, "'85099B' in lhs"], ids=["itemsets", "rules"])
def test_few_daily_refreshes_read_the_history(where, con, db, shared):
    days = replay(con, shared, 60)
    sales = db.baskets("sales", tid="invoice", item="stock_code", time="ts")
    query = sales.rules(0.01, min_confidence=0.2, where=where) if where else sales.itemsets(0.01)
    view = query.materialize("daily")
    runs = [view.refresh() for _ in days]
    assert all(run.baskets_added for run in runs)
    assert sum(run.history_passes > 0 or run.strategy == "remine" for run in runs) <= 10
    assert view.fetchall()
    view.verify()


def test_a_window_keeps_every_customer_who_bought_in_it(con, db, shared):
    days = replay(con, shared, 8)
    sales = db.baskets("sales", tid="customer_id", item="stock_code", time="ts")
    view = sales.itemsets(0.03).materialize("recent", window="90 days")
    inside = "from sales where ts > (select max(ts) from sales) - interval 90 days"
    for _ in days:
        view.refresh()
        assert [(view.baskets,)] == con.sql(
            f"select count(distinct customer_id) {inside}"
        ).fetchall()
    fresh = db.baskets(f"select * {inside}", tid="customer_id", item="stock_code").itemsets(0.03)
    assert itemsets_of(view) == itemsets_of(fresh)


def test_the_state_of_a_sliding_window_stops_growing(tmp_path):
    rng, items = Random(0), [f"item {number}" for number in range(200)]
    weights = [1 / (rank + 5) for rank in range(len(items))]
    folder, state, sizes = tmp_path / "sales", tmp_path / "state.duckdb", []
    folder.mkdir()
    for day in range(301):
        baskets = [rng.choices(items, weights, k=6) for _ in range(500)]
        pq.write_table(lines(baskets, day * 500, START + timedelta(day)), folder / f"{day}.parquet")
        with incdb.connect(state=state) as db:
            if day == 0:
                sales = db.baskets(str(folder), tid="tid", item="item", time="ts")
                sales.itemsets(0.01).materialize("recent", window="90 days")
            else:
                db.view("recent").refresh()
        sizes.append(state.stat().st_size)
    assert sizes[300] <= 1.5 * sizes[120]
    with incdb.connect(state=state) as db:
        assert db.view("recent").baskets == 90 * 500
        db.view("recent").verify()
