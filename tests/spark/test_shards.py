"""Baskets in shards give what they give on one machine."""

import subprocess
import sys
from datetime import datetime, timedelta
from random import Random

import brute
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import START, itemsets_of, lines
from random_queries import random_basket

import incdb

PRODUCTS = pa.table(
    {"item": list("ABCDEF"), "type": list("xxyyzz"), "price": range(6), "name": list("uvwxyz")}
)
MARCH, APRIL, MAY = ("2024-03-01", "2024-04-01", "2024-05-01")


@pytest.fixture
def sales(tmp_path):
    """Four months in a file each. Some baskets span months, and some lines have no basket."""
    rng, folder = Random(1), tmp_path / "sales"
    folder.mkdir()
    for month in range(1, 5):
        baskets = [random_basket(rng, "ABCDEFG") for _ in range(150)]
        rows = lines(baskets, 140 * month, datetime(2024, month, 9)).to_pylist()
        rows.append({"tid": None, "item": "A", "ts": START})
        rows = [{**row, "store": (row["tid"] or 0) % 3} for row in rows]
        pq.write_table(pa.Table.from_pylist(rows), folder / f"{month}.parquet")
    return folder


def shown(answer):
    if not hasattr(answer, "result"):
        return repr(answer)
    result = answer.result()
    return result.fetchall(), result.heading(), result.notes


def both_ways(sharded, folder, ask):
    with incdb.connect(state=folder / "one.duckdb") as db:
        expected = shown(ask(db))
    with incdb.connect(state=folder / "many.duckdb", **sharded) as db:
        assert shown(ask(db)) == expected


def view_of(query):
    return query.materialize("view")


CALLS = {
    "top": lambda b: b().rules(min_confidence=0.5, top=5),
    "closed": lambda b: b(label="name").itemsets(0.1, kind="closed"),
    "nothing frequent": lambda b: b().itemsets(0.99),
    "by": lambda b: b().itemsets(0.3, by="store"),
    "level": lambda b: b(level="type").itemsets(0.1),
    "max_size": lambda b: b(max_size=3, row_filter="store > 0").itemsets(0.1),
    "explain": lambda b: b().itemsets(0.1, where="'x' in S.type").explain(),
    "summary": lambda b: b(row_filter="item < 'C'").summary(),
    "containing": lambda b: b(label="name").containing(["A", "B", "C"]),
    "recommend": lambda b: b().rules(0.2, min_confidence=0.5).recommend(b()),
    "compare": lambda b: b().itemsets(0.3).compare((MARCH, APRIL), (APRIL, MAY)),
    "trends": lambda b: b().itemsets(0.3).trends(MARCH, "month"),
    "view by": lambda b: view_of(b().itemsets(0.3, by="store")),
    "view compare": lambda b: view_of(b().itemsets(0.3)).compare((MARCH, APRIL), (APRIL, MAY)),
    "border": lambda b: b().itemsets(0.2).materialize("view", strategy="icap").border(),
}


@pytest.mark.parametrize("call", CALLS)
def test_each_call(call, sharded, sales, tmp_path):
    def ask(db):
        columns = {"tid": "tid", "item": "item", "time": "ts", "item_info": PRODUCTS}
        return CALLS[call](lambda **options: db.baskets(sales, **columns, **options))

    both_ways(sharded, tmp_path, ask)


@pytest.mark.slow
def test_trends_of_the_last_baskets(sharded, sales, tmp_path):
    def ask(db):
        (sales / "4.parquet").rename(sales / "4.later")
        view = view_of(db.baskets(sales, tid="tid", item="item").itemsets(0.3))
        (sales / "4.later").rename(sales / "4.parquet")
        view.refresh()
        return view.trends()

    both_ways(sharded, tmp_path, ask)


@pytest.mark.slow
def test_tasks_add_up_the_counts_of_many_shards(sharded, sales, tmp_path, monkeypatch):
    monkeypatch.setattr("incdb.spark.cluster.SparkCluster.cores", 9)
    both_ways(sharded, tmp_path, lambda db: db.baskets(sales, tid="tid", item="item").itemsets(0.3))


TYPES = {
    "uuid": "md5({}::text)::uuid",
    "decimal": "({} / 4)::decimal(30, 2)",
    "zoned time": "to_timestamp({})",
    "blob": "encode({}::text || 'é')",
    "unsigned": "18446744073709551615::ubigint - {}::ubigint",
    "time": "time '01:00' + to_seconds({})",
}


@pytest.mark.parametrize("kind", TYPES)
def test_types_survive_the_way(kind, sharded, sales, tmp_path):
    tid, item = (TYPES[kind].format(value) for value in ("tid", "ascii(item)"))
    typed = duckdb.sql(f"select {tid} tid, store, {item} item from '{sales}/*.parquet'")
    typed.write_parquet(source := str(tmp_path / "typed.parquet"))

    def ask(db):
        return view_of(db.baskets(source, tid=["tid", "store"], item="item").itemsets(0.4))

    both_ways(sharded, tmp_path, ask)


def test_a_task_reads_its_files_as_if_with_all_the_others(sharded, tmp_path):
    """Alone, one file would have a number for a shop, whole items and notes of no type."""
    files = {
        "shop=007": {"tid": [1, 1, 2], "item": [1, 2, 1], "note": [None] * 3},
        "shop=abc": {"tid": [3, 3, 4], "item": [1.0, 2.5, 2.5], "note": [None, None, "void"]},
    }
    for folder, columns in files.items():
        (tmp_path / "sales" / folder).mkdir(parents=True)
        pq.write_table(pa.table(columns), tmp_path / "sales" / folder / "it's [1].parquet")

    def ask(db):
        baskets = db.baskets(tmp_path / "sales", tid="tid", item="item", row_filter="note is null")
        return baskets.itemsets(min_count=1, by="shop")

    both_ways(sharded, tmp_path, ask)


def test_files_of_three_types_are_each_cast_once(sharded, tmp_path):
    (source := tmp_path / "sales").mkdir()
    for tid, items in enumerate([[65], pa.array([65], pa.int8()), ["65"] * 9]):
        pq.write_table(pa.table({"tid": [tid] * len(items), "item": items}), source / f"{tid}.pq")
    both_ways(
        sharded, tmp_path, lambda db: db.baskets(source, tid="tid", item="item").itemsets(0.1)
    )


def test_the_connection_s_settings_decide_the_row_filter_but_not_the_items(sharded, con, tmp_path):
    pq.write_table(lines("aA bB Ab B B"), source := tmp_path / "sales.parquet")
    con.execute("set default_collation = 'nocase'")
    with incdb.connect(con, **sharded) as db:
        sales = db.baskets(source, tid="tid", item="item", row_filter="item != 'a'")
        assert itemsets_of(sales.itemsets(min_count=2)) == {("B",): 3, ("b",): 2}
        con.execute("create table kept as select 'a' as item")
        sales = db.baskets(source, tid="tid", item="item", row_filter="item in (from kept)")
        with pytest.raises(incdb.UsageError, match="cannot use the database's tables"):
            sales.summary()


@pytest.mark.slow
def test_equal_rows_in_different_tasks_are_different_baskets(sharded, tmp_path):
    flags = pa.table({"milk": [1, 1, 0] * 20, "tea": [1, 1, 1] * 20})
    pq.write_table(flags, source := tmp_path / "flags.parquet", row_group_size=7)
    both_ways(sharded, tmp_path, lambda db: db.baskets(source, layout="onehot").itemsets(0.1))


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["growth", "wider tid", "new DuckDB"])
def test_shards_are_dealt_again(cause, sharded, tmp_path, monkeypatch):
    """One view is left behind meanwhile, and must still find the baskets that it counted."""
    (source := tmp_path / "sales").mkdir()
    baskets = []

    def sell(name, new, tid_type="int32"):
        table = lines(new, len(baskets) + 1, START + timedelta(len(baskets)))
        pq.write_table(table.set_column(0, "tid", table["tid"].cast(tid_type)), source / name)
        baskets.extend(new)

    sell("1.parquet", ["AB", "AC", "BC", "ABC"] * 5)
    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        query = db.baskets(source, tid="tid", item="item").itemsets(0.2)
        views = [query.materialize(name, slack=0.5) for name in ("first", "second")]
        sell("2.parquet", ["CD", "D"])
        for view in views:
            view.refresh()
        before = set(sharded["storage"].glob("*/*"))
        if cause == "growth":
            monkeypatch.setattr("incdb.spark.cluster.SparkCluster.cores", 5)
        elif cause == "new DuckDB":
            monkeypatch.setattr("incdb.spark.shards.duckdb", type("DuckDB", (), {"__version__": 9}))
        sell("3.parquet", ["CD"] * 8, "float64" if cause == "wider tid" else "int32")
        views[0].refresh()
        assert not before & set(sharded["storage"].glob("*/*"))
        (source / "2.parquet").unlink()
        for view in views:
            view.refresh()
            assert itemsets_of(view) == brute.itemsets(baskets[:20] + baskets[22:], 0.2)


@pytest.mark.slow
def test_no_basket_reaches_the_driver(sharded, sales, tmp_path, monkeypatch):
    from incdb.spark.shards import SparkShards

    arrived, tids = SparkShards._collect, []

    def watched(shards, messages):
        table = arrived(shards, messages)
        columns = shards.columns(table)
        assert "weight" not in columns and ("items" not in columns or "key" in columns)
        tids.append(table.size if "tid" in columns else 0)
        return table

    monkeypatch.setattr(SparkShards, "_collect", watched)
    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        (sales / "4.parquet").rename(sales / "4.later")
        view = view_of(db.baskets(sales, tid="tid", item="item").itemsets(0.2))
        (sales / "4.later").rename(sales / "1.parquet")
        view.refresh()
        tables = {
            row[0].split("_")[0]
            for row in db.sql("select table_name from duckdb_tables()").fetchall()
        }
    assert tids and not any(tids)
    assert "sets" in tables and not tables & {"pieces", "open", "recent"}


def test_a_failing_row_filter_is_told_as_on_one_machine(sharded, sales):
    with incdb.connect(**sharded) as db, pytest.raises(incdb.SourceError, match="convert string"):
        db.baskets(sales, tid="tid", item="item", row_filter="item::int > 0").itemsets(0.1).df()


def test_other_sources_are_mined_on_the_driver(sharded):
    with incdb.connect(**sharded) as db:
        query = db.baskets(lines("AB A"), tid="tid", item="item").itemsets(1)
        assert itemsets_of(query) == itemsets_of(view_of(query)) == {("A",): 2}
        assert "The driver mines the data frame" in query.notes[0]


@pytest.mark.slow
def test_pyspark_is_not_imported_without_spark(sales):
    code = (
        "import sys, incdb, incdb.cli\n"
        f"sales = incdb.connect().baskets({str(sales)!r}, tid='tid', item='item')\n"
        "sales.itemsets(0.5).materialize('often')\n"
        "assert 'pyspark' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
