"""Save a database that holds a view of every kind, for later releases to be tested on.

For each release, run `every_kind.py VERSION` with that release first on the path, and with
DuckDB 1.5 so that both DuckDB versions can open the file. Add the release's new kinds and options
to VIEWS first. The file also holds the lines that arrive later, and what the release itself showed
before and after them.
"""

import json
import lzma
import os
import shutil
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import duckdb
from night import Clock

import incdb

SAVED = Path(__file__).resolve().parents[1] / "storage" / "saved_states"
SAVED_DAYS, LATER_DAYS = range(4), (4, 5)

LINES = {"tid": "tid", "item": "item", "time": "ts", "item_info": "products"}
PEOPLE = {"customer": "customer", "value": "amount"}
SETS = {"min_support": 0.1}
RULES = SETS | {"min_confidence": 0.3}
WINDOW = {"window": "3 days"}

VIEWS = {
    # name: (arguments of baskets, the kind of query, its arguments, those of materialize)
    "0.1.0": {
        "icap": ({}, "itemsets", SETS, {"strategy": "icap"}),
        "nfup": ({}, "itemsets", SETS, {"strategy": "nfup", **WINDOW}),
        "lagging": ({}, "itemsets", SETS | {"kind": "maximal"}, {"keep_changes": 1}),
        "top": ({"label": "name"}, "itemsets", {"top": 8, "where": "sum(S.price) < 12"}, {}),
        "rules": ({}, "rules", RULES | {"measures": "all", "redundant": False}, {}),
        "level": ({"level": "type"}, "rules", RULES | {"by": "store"}, WINDOW),
        "split_baskets": ({}, "itemsets", SETS | {"by": "mailed"}, {"keep_changes": 1}),
    },
    "0.2.0": {
        "two_segments": ({}, "itemsets", SETS | {"by": ["store", "week"], "min_count": 3}, {}),
        "related": ({"label": "name"}, "related", {"n": 3}, {}),
        "related_by": ({}, "related", {"n": 2, "by": "store", "shrink": 5}, WINDOW),
        "related_where": ({}, "related", {"where": "lhs.type != rhs.type"}, {}),
        "substitutes": ({}, "substitutes", {"within": "type", "max_lift": 1.2}, {}),
        "substitutes_by": (
            {},
            "substitutes",
            {"within": "type", "max_lift": 1.2, "min_expected": 2, "adjust": "size", "by": "store"},
            {},
        ),
        "customers": (PEOPLE, "itemsets", SETS | {"min_customers": 8}, {}),
        "value": (PEOPLE, "rules", RULES | {"top": 5, "rank_by": "value"}, WINDOW),
        "adjusted": ({}, "rules", RULES | {"adjust": ["size", "store"]}, {}),
        "column_named_week": ({}, "rules", RULES | {"adjust": "week"}, {}),
        "next": (PEOPLE, "next_rules", RULES, {}),
        "next_within": (PEOPLE, "next_rules", RULES | {"within": "1 day"}, WINDOW),
        "next_by": (PEOPLE | {"level": "type"}, "next_rules", RULES | {"by": "store"}, {}),
        "dominant_customer": ({"customer": "guest"}, "next_rules", RULES, {}),
    },
}


def views_of(release):
    return {
        name: view for since in VIEWS if since <= release for name, view in VIEWS[since].items()
    }


def make_tables(con):
    rng, lines = Random(0), []
    for tid in range(60 * (LATER_DAYS[-1] + 1)):
        day, customer, store = tid // 60, rng.randrange(30), rng.choice(["north", "south"])
        liked = "ABCDEFGH"[day % 3 :][:6]
        for item in rng.sample(liked, rng.randint(1, 4)):
            lines.append((day, tid, item, customer, store, rng.randint(1, 900), rng.random() < 0.4))
    con.execute(f"""
        create table arrivals as
        select day, tid, item, timestamp '2024-01-04' + to_days(day) + to_minutes(tid) as ts,
            customer, if(tid % 4 = 0, customer, 0) as guest, store, tid % 2 as week,
            (cents / 100)::decimal(9, 2) as amount, mailed
        from (values {str(lines)[1:-1]}) t (day, tid, item, customer, store, cents, mailed);
        create table sales as select * exclude (day) from arrivals limit 0;
        create table products as
        select chr(65 + n::int) as item, 'type ' || n % 3 as type, n as price, 'no. ' || n as name
        from range(8) t (n);
    """)


def load_day(con, day):
    """Add a day's baskets, delete an old basket, correct a line, and change a price."""
    con.execute(f"""
        insert into sales select * exclude (day) from arrivals where day = {day};
        delete from sales where tid = {50 * day};
        update sales set item = 'H', amount = 0 where tid = {45 * day + 1} and item < 'D';
        update products set price = {day} where item = 'C';
    """)


def clock_on(day):
    return Clock(f"2024-02-{day + 1:02} 00:00Z")


def rows(result):
    """The columns and rows in their order, as JSON has them, with floats rounded."""
    text = json.dumps([list(result.columns), *result.fetchall()], default=str)
    return json.loads(text, parse_float=lambda number: float(f"{float(number):.9g}"))


def shown(view):
    return {
        "size": [view.baskets, view.threshold],
        "answer": rows(view),
        "changes": rows(view.changes()),
    }


def save(release):
    views, expected = views_of(release), []
    for day in (*SAVED_DAYS, *LATER_DAYS):
        if day == LATER_DAYS[0]:
            shutil.copy("shop.duckdb", "saved.duckdb")
        with duckdb.connect("shop.duckdb") as con, incdb.connect(con, clock=clock_on(day)) as db:
            con.execute("set TimeZone = 'UTC'")
            if day == 0:
                make_tables(con)
            load_day(con, day)
            for name, (baskets, kind, query, settings) in views.items():
                if day == 0:
                    ask = getattr(db.baskets("sales", **LINES | baskets), kind)
                    ask(**query).materialize(name, **settings)
                elif name != "lagging" or day in LATER_DAYS:
                    db.view(name).refresh()
                if day >= SAVED_DAYS[-1]:
                    expected.append((day, name, json.dumps(shown(db.view(name)))))
    with duckdb.connect("saved.duckdb") as con:
        con.execute("create table expected (day integer, name text, shown text)")
        con.executemany("insert into expected values (?, ?, ?)", expected)
    (SAVED / f"{release}.duckdb.xz").write_bytes(lzma.compress(Path("saved.duckdb").read_bytes()))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        save(sys.argv[1])
