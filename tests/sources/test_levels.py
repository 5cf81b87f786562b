"""Mining an attribute in place of the items."""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sell, sets

import incdb

BASKETS = "AB AC BC D E"
ANSWER = sets(X=3, Y=2, XY=2)
PRODUCTS = """
    create table products as from (values
        ('A', 'X', 'food', 1), ('B', 'X', 'food', 2), ('C', 'Y', 'toys', 3), ('D', null, 'toys', 4)
    ) t (item, Category, aisle, price)
"""


@pytest.fixture
def categories(con, load):
    con.execute(PRODUCTS)
    return load(BASKETS, item_info="products", level="category")


def test_items_without_a_level_are_reported_and_their_baskets_count(categories, caplog):
    query = categories.itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets) == (ANSWER, 5)
    assert caplog.text.count("2 items with no Category") == 1
    results = [
        query,
        query.result(),
        categories.summary(),
        categories.containing([]),
        categories.itemsets(0.5).trends(),
    ]
    for result in results:
        assert sum("2 items with no Category" in note for note in result.notes) == 1


@pytest.mark.parametrize(
    ("where", "answer"),
    [
        ("'Y' in S", sets(Y=2, XY=2)),
        ("S.aisle = 'food'", sets(X=3)),
        ("S.price > 0", sets(Y=2)),
    ],
)
def test_where_sees_what_a_level_s_items_share(where, answer, categories):
    assert itemsets_of(categories.itemsets(min_count=1, where=where)) == answer


@pytest.mark.parametrize("append_only", [False, True])
@pytest.mark.parametrize("kind", ["table", "parquet", "apart"])
def test_a_view_follows_the_mapping(kind, append_only, con, tmp_path):
    con.execute(PRODUCTS)
    sell(con, BASKETS)
    pq.write_table(lines(BASKETS), path := tmp_path / "sales.parquet")
    with incdb.connect(con, state=tmp_path / "state.duckdb" if kind == "apart" else None) as db:
        source = path if kind == "parquet" else "sales"
        sales = db.baskets(source, tid="tid", item="item", item_info="products", level="category")
        view = sales.itemsets(min_count=1).materialize("v", append_only=append_only)
        assert view.refresh().strategy == "none"
        con.execute("update products set category = 'Y' where item = 'B'")
        view.refresh()
        assert itemsets_of(view) == sets(X=2, Y=3, XY=2)
        view.verify()


def test_lists_of_numbers_with_levels_in_a_csv(db, tmp_path):
    (info := tmp_path / "info.csv").write_text("item;Group\n1;007\n2;007\n3;7\n")
    baskets = pa.table({"item": [[1, 2], [2, 3], []]})
    query = db.baskets(baskets, item="item", item_info=info, level="group").itemsets(min_count=1)
    assert itemsets_of(query) == {("007",): 2, ("7",): 1, ("007", "7"): 1}


def test_a_level_in_a_warehouse_that_is_only_read(tmp_path):
    with duckdb.connect(path := tmp_path / "shop.duckdb") as con:
        con.execute(PRODUCTS)
        sell(con, BASKETS)
    with incdb.connect(path, state=tmp_path / "state.duckdb") as db:
        sales = db.baskets("sales", tid="tid", item="item", item_info="products", level="category")
        assert itemsets_of(sales.itemsets(min_count=1).materialize("v")) == ANSWER


@pytest.mark.parametrize("argument", ["level", "label"])
def test_a_mistyped_column_is_named(argument, con, load):
    con.execute(PRODUCTS)
    with pytest.raises(incdb.Error, match=f"given as {argument}.*Did you mean 'Category'"):
        load(BASKETS, item_info="products", **{argument: "categry"})


@pytest.mark.parametrize("marker", ["NULL", r"\N"])
def test_a_null_marker_is_no_level(marker, load, write):
    info = write("products.csv", ["item", "category"], [("A", "NA"), ("B", marker)])
    answer = load("AB B", item_info=info, level="category").itemsets(min_count=1)
    assert itemsets_of(answer) == {("NA",): 1}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_key_with_a_no_break_space_matches_a_text_file(suffix, db, write):
    sales = write("sales.csv", ["tid", "item"], [(1, "green\u00a0tea"), (2, "red\u00a0jam")])
    rows = [("green\u00a0tea", "drink"), ("red\u00a0jam", "spread"), ("red jam", "spread")]
    info = write(f"products.{suffix}", ["item", "kind"], rows)
    described = {"tid": "tid", "item": "item", "item_info": info}
    kinds = db.baskets(sales, **described, level="kind").itemsets(min_count=1)
    assert itemsets_of(kinds) == {("drink",): 1, ("spread",): 1}
    drinks = db.baskets(sales, **described).itemsets(min_count=1, where="'drink' in S.kind")
    assert itemsets_of(drinks) == {("green tea",): 1}
