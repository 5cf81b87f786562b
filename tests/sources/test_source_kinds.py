"""Every kind of source, basket id and item."""

from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sell, sets

import incdb

ANSWER = sets(A=3, B=2, AB=2)
PRICES = pa.table({"item": ["A", "B", "C"], "price": [1, 20, 3]})


@pytest.fixture(
    params=[
        *["table", "qualified table", "temporary table", "view", "select"],
        *["parquet file", "parquet path", "parquet folder", "parquet glob"],
        *["csv file", "csv folder", "csv glob", "pandas", "polars", "arrow"],
    ]
)
def source_of(request, con, tmp_path):
    """Offers an Arrow table as one kind of source."""
    kind = request.param

    def in_files(name, rows):
        form, shape = kind.split()
        write = pq.write_table if form == "parquet" else pyarrow.csv.write_csv
        folder = tmp_path / name
        folder.mkdir()
        if shape in ("file", "path"):
            write(rows, folder / f"all.{form}")
            return folder / f"all.{form}" if shape == "path" else f"{folder}/all.{form}"
        write(rows[:1], folder / f"one.{form}")
        write(rows[1:], folder / f"two.{form}")
        return str(folder) if shape == "folder" else f"{folder}/*.{form}"

    def source_of(name, rows):
        if kind.startswith(("parquet", "csv")):
            return in_files(name, rows)
        if kind == "polars":
            return pytest.importorskip("polars").from_arrow(rows)
        if kind in ("pandas", "arrow"):
            return rows.to_pandas() if kind == "pandas" else rows
        con.from_arrow(rows).create(name)
        con.execute(f"create view {name}_view as from {name}")
        con.execute(f"create temporary table {name}_copy as from {name}")
        return {
            "table": name,
            "qualified table": f"main.{name}",
            "temporary table": f"{name}_copy",
            "view": f"{name}_view",
            "select": f"SELECT * FROM {name} WHERE item != 'Z'",
        }[kind]

    return source_of


def test_as_baskets_and_as_item_info(source_of, db):
    source, info = source_of("sales", lines("AB ABC AC")), source_of("products", PRICES)
    sales = db.baskets(source, tid="tid", item="item", item_info=info)
    assert itemsets_of(sales.itemsets(0.5, where="S.price < 10")) == sets(A=3, C=2, AC=2)


@pytest.mark.parametrize(
    ("sql_type", "low", "high"),
    [
        ("integer", 9, 10),
        ("ubigint", 0, 2**64 - 1),
        ("double", -0.5, 0.1),
        ("decimal(6, 2)", Decimal("2.50"), Decimal("10.00")),
        ("boolean", False, True),
        ("date", date(2023, 12, 31), date(2024, 1, 1)),
        ("timestamp", datetime(2024, 1, 1, 9), datetime(2024, 1, 1, 10)),
        ("uuid", UUID(int=1), UUID(int=2)),
        ("blob", b"\x00", b"\xff"),
        ("text", "Äpfel", "日本"),
        ("enum ('a', 'b')", "a", "b"),
    ],
)
def test_items_keep_their_type_and_order(sql_type, low, high, con, db):
    con.execute(f"create table sales (tid int, item {sql_type})")
    con.execute("insert into sales values (1, $2), (1, $1), (2, $2)", [low, high])
    view = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1).materialize("every")
    found = itemsets_of(view)
    assert found == {(low,): 1, (high,): 2, (low, high): 1}
    assert {type(item) for itemset in found for item in itemset} == {type(low)}


def test_a_composite_tid_is_not_a_concatenation(db):
    rows = pa.table({"shop": ["1", "11", "1"], "bill": ["11", "1", "11"], "item": list("ABC")})
    query = db.baskets(rows, tid=["shop", "bill"], item="item").itemsets(min_count=1)
    assert itemsets_of(query) == sets(A=1, B=1, C=1, AC=1)


def test_lists_with_one_tid_are_one_basket(db):
    rows = pa.table({"tid": [1, 1, 2, 3], "items": [["A"], ["B", "A"], ["A", "A"], None]})
    query = db.baskets(rows, tid="tid", item="items").itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets) == (sets(A=2, B=1, AB=1), 3)


def test_lines_without_a_tid_are_left_out_and_reported(con, load):
    sales = load(["AB", "AB", "A", ""])
    con.execute("insert into sales select null, 'B', null from range(17)")
    query = sales.itemsets(0.5)
    assert (itemsets_of(query), query.baskets) == (ANSWER, 4)
    assert any("17" in note for note in query.notes)


def test_max_size_counts_the_distinct_items_that_pass_the_filter(load):
    query = load("AAB ABZ ABC A Z", row_filter="item != 'Z'", max_size=2).itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets) == (ANSWER, 3)


def test_an_empty_source(load):
    query = load([]).rules(0.5, min_confidence=0.5)
    assert (query.fetchall(), query.baskets, query.threshold) == ([], 0, 1)


def test_hive_columns_can_be_filtered(db, tmp_path):
    for first, region, baskets in [(1, "north", "AB AB A"), (10, "south", "C C")]:
        (tmp_path / f"region={region}").mkdir()
        pq.write_table(lines(baskets, first), tmp_path / f"region={region}/sales.parquet")
    sales = db.baskets(str(tmp_path), tid="tid", item="item", row_filter="region = 'north'")
    assert itemsets_of(sales.itemsets(min_count=1)) == ANSWER


def test_a_later_file_may_widen_a_column(db, tmp_path):
    pq.write_table(pa.table({"tid": [1], "item": [3]}), tmp_path / "1.parquet")
    pq.write_table(pa.table({"item": [2.6], "tid": [2]}), tmp_path / "2.parquet")
    query = db.baskets(str(tmp_path), tid="tid", item="item").itemsets(min_count=1)
    assert itemsets_of(query) == {(3,): 1, (2.6,): 1}


def test_item_key_names_the_column_of_item_info(load):
    sales = load("AB AB A", item_info=PRICES.rename_columns(["code", "price"]), item_key="code")
    assert itemsets_of(sales.itemsets(0.5, where="S.price > 10")) == sets(B=2)


def test_item_info_may_repeat_a_row_but_not_contradict_it(con, db):
    def cheap(prices):
        info = pa.table({"item": ["teapot", "teapot"], "price": prices})
        sales = db.baskets("sales", tid="tid", item="item", item_info=info)
        return itemsets_of(sales.itemsets(1, where="sum(S.price) <= 5"))

    sell(con, [["teapot"]])
    assert cheap([5, 5]) == {("teapot",): 1}
    with pytest.raises(incdb.Error, match="teapot"):
        cheap([5, 6])
