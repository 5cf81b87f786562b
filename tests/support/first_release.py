"""Views for an earlier release to store. Run as a script, with that release first on the path.

first_release.py views|drifts FOLDER    makes the views, and pickles what they show
first_release.py shapes FOLDER          makes views on files that are now read otherwise
first_release.py shards FOLDER          makes views on Spark's stand-in
first_release.py walk FOLDER SEED       takes the first steps of the stateful test
"""

import pickle
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from random import Random

import brute
import brute_analysis
import clusters
import duckdb
import pytest
from follower import begin
from helpers import records
from night import Clock
from random_queries import random_basket
from stores import Csv, Hive, Parquet, Select, Table, TableApart

import incdb

LINES = {"tid": "tid", "item": "item"}
TIMED = LINES | {"time": "ts"}
RULES = {"min_support": 0.15, "min_confidence": 0.5}
EVERYTHING = {"query": {"min_count": 1}, "answer": partial(brute.itemsets, min_count=1)}


@dataclass(frozen=True)
class Case:
    source: str
    """`{}` stands for the folder."""
    baskets: dict = field(default_factory=LINES.copy)
    query: dict = field(default_factory=lambda: {"min_support": 0.15})
    view: dict = field(default_factory=dict)
    oracle: str = "select null, list(item) from sales group by tid"
    """Gives each basket's segment and items."""
    answer: Callable = partial(brute.itemsets, min_support=0.15)

    def make(self, db, name, folder):
        info = {
            key: self.baskets[key].format(folder) for key in self.baskets.keys() & {"item_info"}
        }
        baskets = db.baskets(self.source.format(folder), **self.baskets | info)
        ask = baskets.rules if "min_confidence" in self.query else baskets.itemsets
        published = {"publish": folder / f"{name}.parquet"} if "schedule" in self.view else {}
        return ask(**self.query).materialize(name, **self.view, **published)

    def expected(self, con):
        segments = {}
        for segment, items in con.sql(self.oracle).fetchall():
            segments.setdefault(segment, []).append(items)
        return Counter(
            (segment, *row)
            for segment, some in segments.items()
            for row in self.answer(some).items()
        )

    def found(self, view):
        def plain(row):
            if "itemset" in row:
                return tuple(row["itemset"]), row["count"]
            sides = tuple(row["lhs"]), tuple(row["rhs"])
            return sides, (row["count"], row["lhs_count"], row["rhs_count"])

        return Counter((row.get(self.query.get("by")), *plain(row)) for row in records(view))


def most_frequent(baskets):
    counts = brute.counts(baskets)
    return brute.itemsets(baskets, min_count=sorted(counts.values())[-10])


def cheap(lhs, rhs):
    return sum(map(ord, lhs + rhs)) <= 300


BY_STORE = "select store, list(item) from sales group by store, tid"
RECENT = "(from sales where ts > (select max(ts) from sales) - interval 5 day)"
VIEWS = {
    "icap": Case("sales", TIMED, view={"strategy": "icap"}),
    "nfup": Case("sales", TIMED, view={"strategy": "nfup", "keep_changes": "30 days"}),
    "lagging": Case("sales", TIMED),
    "nightly": Case("sales", view={"schedule": "@daily"}),
    "recent": Case(
        "sales",
        TIMED,
        view={"window": "5 days"},
        oracle=f"select null, list(item) from {RECENT} group by tid",
    ),
    "top_ten": Case("sales", query={"top": 10}, answer=most_frequent),
    "closed": Case(
        "sales",
        query={"min_support": 0.15, "kind": "closed"},
        answer=lambda some: brute_analysis.trim_itemsets(brute.itemsets(some, 0.15), "closed"),
    ),
    "cheap_rules": Case(
        "sales",
        LINES | {"item_info": "products", "label": "name"},
        RULES | {"where": "sum(S.price) <= $most", "params": {"most": 300}, "measures": "all"},
        answer=partial(brute.rules, **RULES, keep=cheap),
    ),
    "best_rules": Case(
        "sales",
        query=RULES | {"top": 2, "per": "lhs"},
        answer=lambda some: brute_analysis.trim_rules(
            brute.rules(some, **RULES), len(some), top=2, per="lhs"
        ),
    ),
    "by_store": Case("sales", query={"min_support": 0.15, "by": "store"}, oracle=BY_STORE),
    "recent_rules_by_store": Case(
        "sales",
        TIMED,
        RULES | {"by": "store"},
        {"window": "5 days", "schedule": "1 hour"},
        BY_STORE.replace("sales", RECENT),
        partial(brute.rules, **RULES),
    ),
    "no_tid": Case("lists", {"item": "items"}),
    "no_tid_by_shop": Case(
        "lists",
        {"item": "items"},
        {"min_support": 0.15, "by": "shop"},
        oracle="select shop, items from lists",
    ),
    "selected": Case(
        "select *, tid % 2 as till, tid // 2 as receipt from sales",
        {"tid": ["till", "receipt"], "item": "item", "row_filter": "item != 'b'", "max_size": 3},
        oracle="select null, list(item) from sales where item != 'b' group by tid "
        "having count(*) <= 3",
    ),
    "levels": Case(
        "sales",
        LINES | {"item_info": "products", "level": "type"},
        oracle="select null, list(type) from sales join products using (item) group by tid",
    ),
    "parquet": Case("{}/parquet", TIMED),
    "hive_by_store": Case("{}/hive", query={"min_support": 0.15, "by": "store"}, oracle=BY_STORE),
    "csv": Case("{}/csv/*.csv", TIMED),
    "basket_file": Case("{}/baskets.dat", {"layout": "basket"}),
    "cells_as_they_are": Case(
        "{}/cells.csv",
        LINES | {"row_filter": "length(price) = 3"},
        oracle="select null, [list(item order by item)::text] from sales where tid >= 10 "
        "and tid < 100 group by tid",
        **EVERYTHING,
    ),
    "amounts_as_text": Case(
        "{}/amounts.csv",
        LINES | {"row_filter": "try_cast(price as int) is null and sold < '2024-01-03'"},
        oracle="select null, list(item) from sales where tid < 20 group by tid",
    ),
    "prices_as_text": Case(
        "sales",
        LINES | {"item_info": "{}/products.csv"},
        {"min_support": 0.15, "where": "'$97' not in S.price"},
        answer=partial(brute.itemsets, min_support=0.15, keep=lambda items: "a" not in items),
    ),
    "onehot": Case("{}/onehot.parquet", {"layout": "onehot", "tid": "tid"}),
}


def views_of(release):
    """0.2.0 reads lists, amounts and times out of the text that 0.1.0 left as it was."""
    as_text = (
        () if release == "0.1.0" else ("cells_as_they_are", "amounts_as_text", "prices_as_text")
    )
    return {name: case for name, case in VIEWS.items() if name not in as_text}


def load_day(folder, day):
    """Add a day's baskets to every source, and take one old basket out."""
    rng, lines = Random(day), []
    for tid in range(day * 20, day * 20 + 20):
        store = rng.choice(["north", "south"])
        lines += [(tid, item, day, store) for item in random_basket(rng) or "a"]
    for name in ("parquet", "csv"):
        (folder / name).mkdir(exist_ok=True)
    with duckdb.connect(folder / "shop.duckdb") as con:
        con.execute(f"""
            create table if not exists sales (tid int, item text, ts timestamp, store text);
            create or replace table products as select chr(n::int) as item, n as price,
                'type ' || n % 3 as type, 'no. ' || n as name from range(97, 107) t (n);
            insert into sales select tid, item, date '2024-01-01' + day * 2, store
                from (values {str(lines)[1:-1]}) t (tid, item, day, store);
            delete from sales where tid = {day};
            create or replace table lists as
                select tid % 2 as shop, list(item) as items from sales group by tid;
            copy sales to '{folder}/hive' (format parquet, partition_by store, overwrite);
            copy (select array_to_string(items, ' ') from lists) to '{folder}/baskets.dat'
                (format csv, header false, quote '');
            copy (select tid, list(item order by item) as item, '$' || tid as price from sales
                group by tid) to '{folder}/cells.csv';
            copy (select tid, item, '$' || tid as price, ts::date || ' 00:00:00 +0900' as sold
                from sales) to '{folder}/amounts.csv';
            copy (select item, '$' || price as price from products) to '{folder}/products.csv';
            copy (pivot (select tid, item from sales) on item using count(*))
                to '{folder}/onehot.parquet';
        """)
        for part in {0, day}:
            rows = f"(from sales where tid // 20 = {part})"
            con.execute(f"copy {rows} to '{folder}/parquet/{part}.parquet'")
            con.execute(f"copy {rows} to '{folder}/csv/{part}.csv' (delimiter ';')")


def connect(folder, **options):
    """The views are in the warehouse, but in a folder called `apart`."""
    state = folder / "state.duckdb" if folder.name == "apart" else None
    return incdb.connect(folder / "shop.duckdb", state=state, **options)


def first_columns_of_runs(view):
    """Those that every release has."""
    runs = view.runs()
    return list(runs.columns)[:8], sorted(repr(run[:8]) for run in runs.fetchall())


def shown(db):
    """All that each view shows."""

    def rows(result):
        return list(result.columns), sorted(map(repr, result.fetchall()))

    return {
        status.view: {
            "status": asdict(status),
            "size": (view.baskets, view.threshold),
            "answer": rows(view),
            "table": rows(db.sql(f"from incdb.{view.name}")),
            "runs": first_columns_of_runs(view),
            "changes": rows(view.changes()),
            "changes since": rows(view.changes(since="2025-01-02 12:00:00+00")),
        }
        for status in db.status()
        for view in [db.view(status.view)]
    }


def make_views(folder):
    clock = Clock("2025-01-01 00:00Z")
    for day in range(4):
        load_day(folder, day)
        clock.pass_(days=1)
        with connect(folder, clock=clock) as db:
            for name, case in views_of(version("incdb")).items():
                if day == 0:
                    case.make(db, name, folder)
                elif name != "lagging":
                    db.view(name).refresh()
    away = (folder / "parquet").rename(folder / "away")
    with connect(folder, clock=clock) as db:
        with suppress(incdb.SourceError):
            db.view("parquet").refresh()
        away.rename(folder / "parquet")
        return shown(db)


def drift(source, before, *later, baskets=LINES, query=(), view=(), right):
    """A view, the SQL to run before it is made and before each refresh, and its true baskets."""
    options = EVERYTHING | {"query": EVERYTHING["query"] | dict(query), "view": dict(view)}
    return Case(source, baskets, oracle=right, **options), [before, *later]


def copied(rows, path):
    return f"copy (from (values {rows}) t (tid, item)) to '{{0}}/{path}' (format parquet);"


COLLIDING = "['SKU-0008-SIZE-02', 'SKU-0003-SIZE-09']"
DRIFTS = {
    "zero": drift(
        "zero",
        "create table zero as from (values (0, 1), (1, 0), (1, 1), (2, 1)) t (tid, item)",
        "insert into zero values (0, 0)",
        right="select null, list(item) from zero group by tid",
    ),
    "colliding": drift(
        "skus",
        f"create table skus as select range as n, [{COLLIDING}[1 + (n % 7 < n // 40000)::int]] "
        "as items from range(260000)",
        "delete from skus where n = 0",
        "delete from skus where n = 1",
        "update skus set items = ['SKU-0003-SIZE-09'] where n = 2",
        baskets={"item": "items"},
        right="select null, items from skus",
    ),
    "signed_zero": drift(
        "signed",
        "create table signed as select range as tid, 'a' as item, '-0.0'::double as x "
        "from range(10)",
        "insert into signed select range, 'a', 0.0 from range(10, 20)",
        query={"by": "x"},
        right="select x, list(item) from signed group by x, tid",
    ),
    "hidden_files": drift(
        "{}/hidden/*.parquet",
        copied("(1, 'a')", "hidden/a.parquet") + copied("(2, 'b')", "hidden/_b.parquet"),
        right="select null, ['a']",
    ),
    "no_suffix": drift(
        "{}/bare",
        copied("(1, 'a')", "bare/part-0.parquet") + copied("(2, 'b')", "bare/000000_0"),
        right="values (null, ['a']), (null, ['b'])",
    ),
    "brackets": drift(
        "/{}/p[3]",
        copied("(1, 'a')", "p[3]/a.parquet"),
        copied("(2, 'b')", "p[3]/b.parquet"),
        right="values (null, ['a']), (null, ['b'])",
    ),
    "folder_above": drift(
        "{}/item=all/x", copied("(1, 'a')", "item=all/x/a.parquet"), right="select null, ['a']"
    ),
    "footer": drift(
        "{}/footer.csv",
        "copy (from (values (1, '1', 'a'), (2, '1', 'b'), (1, '2', 'a'), (2, '2', 'c'), "
        "(1, '3', 'a'), (1, 'Total', null)) t (rowid, tid, item)) to '{0}/footer.csv'",
        right="values (null, ['a', 'b']), (null, ['a', 'c']), (null, ['a'])",
    ),
    "collated": drift(
        "teas",
        "set global default_collation = 'nocase'; "
        "create table teas as from (values (['Tea']), (['tea'])) t (items)",
        "reset global default_collation",
        baskets={"item": "items"},
        right="select null, items from teas",
    ),
    "far_future": drift(
        "dated",
        "create table dated as select range as tid, 'a' as item, date '2024-01-01' as ts "
        "from range(5)",
        "insert into dated values (9, 'b', '2099-01-01')",
        baskets=TIMED,
        view={"window": "30 days"},
        right="select null, [item] from dated where tid < 9",
    ),
}


def make_drifts(folder):
    for name in ("hidden", "bare", "p[3]", "item=all/x"):
        (folder / name).mkdir(parents=True)
    with duckdb.connect(folder / "shop.duckdb") as con, incdb.connect(con) as db:
        con.execute("set threads = 2")
        for name, (case, (before, *later)) in DRIFTS.items():
            con.execute(before.format(folder))
            view = case.make(db, name, folder)
            for change in later:
                con.execute(change.format(folder))
                view.refresh()
        return {name: case.found(db.view(name)) for name, (case, _) in DRIFTS.items()}


SHAPES = {
    "plain": "tid,item\n1,tea\n1,jam\n2,tea\n2,jam\n",
    "quantities": 'tid,item\n1,"1× tea, 2× jam"\n2,"2× tea, 1× jam"\n',
    "orders": "tid,item,who,day\n9,phone,A,2024-01-01\n10,case,A,2024-01-01\n",
}


def make_shapes(folder):
    """0.1.0 has no `separator`, so it takes each cell as an item, and no next rules."""
    for name, text in SHAPES.items():
        (folder / name).mkdir()
        (folder / name / "1.csv").write_text(text, encoding="utf-8")
    with incdb.connect(state=folder / "state.duckdb") as db:
        is_first = version("incdb") == "0.1.0"
        for name, options in {
            "plain": {},
            "quantities": {} if is_first else {"separator": ","},
        }.items():
            db.baskets(folder / name, **LINES, **options).itemsets(min_count=1).materialize(name)
        if not is_first:
            orders = db.baskets(folder / "orders", **LINES, customer="who", time="day")
            orders.next_rules(min_count=1, min_confidence=0.5).materialize("orders")
        return {name: records(db.view(name)) for name in db.views()}


def first_steps(seed, folder):
    """A closed walk, the same in any process, through nothing that 0.1.0 got wrong."""
    stores = [Table, Parquet, TableApart, Hive, Select, Csv]
    traits = {"tids": "scattered", "items": "awkward text", "segments": "counted"}
    traits |= {"varies_settings": False, "has_rivals": False, "has_typos": False}
    walk = begin(seed, folder, stores, traits=traits)
    for _ in range(3):
        walk.add_view()
        for _ in range(2):
            walk.step()
    walk.warehouse.close()
    return walk


ON_SPARK = {
    "nfup": Case("{}/lines", TIMED, view={"window": "30 days"}),
    "icap": Case("{}/lines", TIMED, view={"strategy": "icap"}),
    "by": Case(
        "{}/lines",
        query={"min_support": 0.15, "by": "store"},
        oracle="select store, list(item) from sales group by store, tid",
    ),
}


def deliver(folder, day):
    """Add a day's file, and give a connection whose `sales` are all the lines."""
    rng, con = Random(day), duckdb.connect()
    lines = [(100 * day + tid, item) for tid in range(40) for item in random_basket(rng)]
    (folder / "lines").mkdir(exist_ok=True)
    con.sql(
        f"select *, tid % 2 as store, date '2025-01-01' + {day} as ts "
        f"from (values {str(lines)[1:-1]}) v (tid, item)"
    ).write_parquet(f"{folder}/lines/{day}.parquet")
    con.execute(f"create view sales as from '{folder}/lines/*.parquet'")
    return con


def on_spark(folder, monkeypatch):
    monkeypatch.setattr("incdb.spark.sizes._MIN_LINES", 1)
    spark = {"spark": clusters.stand_in(monkeypatch), "storage": folder / "storage"}
    return incdb.connect(state=folder / "state.duckdb", clock=Clock("2025-02-01 00:00Z"), **spark)


def make_shards(folder):
    from incdb.spark import cluster, sizes

    cluster.SparkCluster = cluster.Cluster  # the earlier releases' names for what the tests patch
    sizes._MIN_LINES = sizes._FEWEST_LINES = 1
    deliver(folder, 0)
    with on_spark(folder, pytest.MonkeyPatch()) as db:
        views = [case.make(db, name, folder) for name, case in ON_SPARK.items()]
        deliver(folder, 1)
        for view in views:
            view.refresh()
        return shown(db)


if __name__ == "__main__":
    task, folder = sys.argv[1], Path(sys.argv[2])
    assert Path(incdb.__file__).parents[1].name == "site"
    if task == "walk":
        first_steps(int(sys.argv[3]), folder)
    else:
        tasks = {"views": make_views, "drifts": make_drifts, "shapes": make_shapes}
        made = (tasks | {"shards": make_shards})[task](folder)
        (folder / "shown.pickle").write_bytes(pickle.dumps(made))
