"""The state of a view with a window stops growing, whatever its kind of query."""

from collections import defaultdict
from datetime import timedelta
from random import Random
from statistics import mean

import pyarrow as pa
import pytest
from helpers import START

from incdb.queries import registry

WINDOW, BASKETS_A_DAY = 10, 40
REFRESHES = 200
ITEMS = [f"item {number}" for number in range(16)]

PEOPLE = {"customer": "customer", "value": "amount"}
RULES = {"min_support": 0.04, "min_confidence": 0.2}
VIEWS = {
    # name: (arguments of baskets, the kind of query, its arguments, the strategy)
    "icap": ({}, "itemsets", {"min_support": 0.04}, "icap"),
    "nfup": ({}, "itemsets", {"min_support": 0.08}, "nfup"),
    "segments": ({}, "itemsets", {"top": 20, "by": "store"}, "auto"),
    "tallies": (PEOPLE, "rules", RULES | {"adjust": ["size", "week"]}, "auto"),
    "launches": ({}, "rules", RULES | {"since_launch": True, "min_count": 10}, "auto"),
    "levels": ({}, "rules", RULES | {"rhs_level": "type"}, "auto"),
    "next_rules": (PEOPLE, "next_rules", RULES, "auto"),
    "related": ({}, "related", {"n": 3}, "auto"),
    "substitutes": ({}, "substitutes", {"within": "type", "max_lift": 1.2}, "auto"),
    "sequences": (PEOPLE, "sequences", {"min_support": 0.2}, "auto"),
}


def sell_a_day(con, rng, day):
    """Customers come and go, and tastes move through the catalogue."""
    weights = [1 + 4 * ((number + day // 2) % len(ITEMS) < 4) for number in range(len(ITEMS))]
    rows = []
    for tid in range(day * BASKETS_A_DAY, (day + 1) * BASKETS_A_DAY):
        basket = {"tid": tid, "ts": START + timedelta(day), "customer": 5 * day + rng.randrange(60)}
        basket |= {"store": tid % 2, "amount": rng.randint(1, 9)}
        rows += [
            basket | {"item": item} for item in rng.choices(ITEMS, weights, k=rng.randint(1, 4))
        ]
    con.from_arrow(pa.Table.from_pylist(rows)).insert_into("sales")


def test_every_kind_of_query_is_covered():
    assert {kind for _, kind, _, _ in VIEWS.values()} == set(registry.SPECS)


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("name", VIEWS)
def test_the_state_is_level(name, con, db):
    """The log of runs is left out. It keeps the last 1,000."""
    columns, kind, arguments, strategy = VIEWS[name]
    con.execute("""
        create table sales (
            tid bigint, ts timestamp, customer bigint, store bigint, amount bigint, item text);
        create table products as select 'item ' || n as item, n % 4 as type from range(16) t (n)
    """)
    rng, sizes = Random(0), defaultdict(list)
    for day in range(WINDOW):
        sell_a_day(con, rng, day)
    baskets = db.baskets(
        "sales", tid="tid", item="item", time="ts", item_info="products", **columns
    )
    view = getattr(baskets, kind)(**arguments).materialize(
        "v", window=f"{WINDOW} days", strategy=strategy, keep_changes=10
    )
    for day in range(WINDOW, WINDOW + REFRESHES):
        sell_a_day(con, rng, day)
        view.refresh()
        if day % 3 == 0:
            tables = "select table_name from duckdb_tables() where schema_name = 'incdb_state'"
            for (table,) in con.execute(tables).fetchall():
                size = con.execute(f"select count(*) from incdb_state.{table}").fetchall()[0][0]
                sizes[table].append((day - WINDOW, size))
    view.verify()
    assert view.fetchall()
    del sizes["runs"]
    for table, history in sizes.items():
        early = [size for refresh, size in history if refresh < REFRESHES // 2]
        late = [size for refresh, size in history if refresh >= REFRESHES * 3 // 4]
        assert mean(late or [0]) <= 1.1 * max(early, default=0) + 5, (table, history)
