"""Suggestions from related items and rules: in SQL, from memory and from a published file."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal
from random import Random
from uuid import UUID

import pandas as pd
import pytest
from brute_related import bestsellers, recommend, related, suggestions_of
from helpers import sell
from random_queries import random_basket

import incdb
from incdb import Recommender

BASKETS = ["ABC", "AB", "AB", "AC", "AD", "BD", "E", "E", "E"]


def items_of(result):
    return [row[0] for row in result.fetchall()]


@pytest.fixture
def stores(con, db):
    """Store 1 sells A with B, store 2 A with C, and baskets without a store A with D."""
    sell(con, "AB AB E AC AC F AD")
    con.execute("alter table sales add store int; alter table sales add place text default 'x'")
    con.execute("update sales set store = nullif((tid + 2) // 3, 3)")
    return db.baskets("sales", tid="tid", item="item", time="ts")


def test_squares_add_up_and_bestsellers_fill(load):
    rows, found = related(BASKETS), load(BASKETS).related().recommend(["C", "D"])
    total = rows["C", "A"][1] ** 2 + rows["D", "A"][1] ** 2
    assert found.columns == ["item", "score", "because", "is_filler"]
    assert found.fetchall()[0] == ("A", total, "C", False)
    assert found.fetchall()[2:] == [("E", None, None, True)]


def test_many_baskets_get_what_each_would(load):
    sales = load(BASKETS)
    query = sales.related(1, where="'B' not in rhs").result()
    expected = [
        (tid, *row)
        for tid, basket in enumerate(BASKETS, 1)
        for row in query.recommend(list(basket), 2).fetchall()
    ]
    assert query.recommend(sales, 2).fetchall() == expected
    frame = pd.DataFrame({"tid": [5, 5], "item": ["A", "D"]})
    assert query.recommend(frame, 2).fetchall() == [row for row in expected if row[0] == 5]


def test_a_where_of_the_call_holds_for_partners_and_fillers(con, load):
    con.execute("create table products as select unnest(['A', 'B', 'C', 'E']) item, 1 stock")
    query = load(BASKETS, item_info="products").related(where="'C' not in rhs").result()
    con.execute("update products set stock = 0 where item = 'B'")
    found = query.recommend("D", where="rhs.stock > $none", params={"none": 0})
    assert suggestions_of(found) == [("A", "D"), ("E", None)]
    assert "stock of 1 item is unknown" in found.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["lhs.type = rhs.type", "sum(S.type) = 14 and rhs.type = 7"])
def test_fillers_far_down_the_bestsellers_for_an_item_never_sold(where, con, db):
    con.execute("create table products as select range item, range % 100 as type from range(908)")
    con.execute("create table sales as select range tid, range item from range(900)")
    sales = db.baskets("sales", tid="tid", item="item", item_info="products")
    view = sales.related(where=where).materialize("v")
    assert items_of(view.recommend([907], 3)) == [7, 107, 207]
    assert view.recommender().recommend([907, 7], 30) == list(range(107, 900, 100))
    assert view.recommender().recommend([5000, "no number"]) == []
    assert "No item outside a basket" in view.recommend([5000]).notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("is_rules", [False, True])
def test_each_segment_has_its_own(is_rules, stores, tmp_path):
    asked = stores.rules(0.1, min_confidence=0.5, by="store")
    query = asked if is_rules else stores.related(by="store")
    view = query.materialize("v", publish=tmp_path / "v.parquet")
    servers = [query.recommender(), Recommender.load(tmp_path / "v.parquet")]
    for segment, items in {1: "BE", "2": "CF", None: "D", 9: "", "nowhere": ""}.items():
        expected = list(items[:1] if is_rules else items)
        assert items_of(view.recommend("A", segment=segment)) == expected
        assert [server.recommend("A", segment=segment) for server in servers] == [expected] * 2
    assert "has no rows" in view.recommend("A", segment=9).notes[0]
    for answer in (view, *servers):
        with pytest.raises(incdb.UsageError, match="give segment"):
            answer.recommend("A")
    many = pd.DataFrame({"tid": [1, 1, 2], "item": "A", "store": [1, 2, 2]})
    assert [row[:3] for row in view.recommend(many, 1).fetchall()] == [
        (1, 1, "B"),
        (1, 2, "C"),
        (2, 2, "C"),
    ]
    assert [row[1] for row in view.recommend(many, 1, segment=1).fetchall()] == ["B", "B"]


@pytest.mark.parametrize(
    ("value", "given"),
    [
        ("true", "true"),
        ("timestamp '2024-03-01'", "2024-03-01"),
        ("timestamp '2024-03-01'", date(2024, 3, 1)),
        ("date '2024-03-01'", datetime(2024, 3, 1)),
    ],
)
def test_a_segment_is_found_as_sql_finds_it(db, value, given):
    lines = f"select 1 as tid, unnest(['A', 'B']) as item, {value} as part"
    related = db.baskets(lines, tid="tid", item="item").related(by="part").result()
    assert items_of(related.recommend("A", segment=given)) == ["B"]
    assert related.recommender().recommend("A", segment=given) == ["B"]


@pytest.mark.slow
def test_segments_of_two_columns(stores, tmp_path):
    view = stores.related(by=["place", "store"]).materialize("v", publish=tmp_path / "v.parquet")
    assert items_of(view.recommend("A", segment=("x", 2))) == ["C", "F"]
    for server in (view.recommender(), Recommender.load(tmp_path / "v.parquet")):
        assert server.recommend("A", segment=("x", 2)) == ["C", "F"]
        assert server.recommend("A", segment=["x", None]) == ["D"]
        with pytest.raises(incdb.UsageError, match="each of place, store"):
            server.recommend("A", segment=2)


@pytest.mark.parametrize("seed", range(2))
def test_memory_and_the_file_agree_with_sql(seed, load, tmp_path):
    rng = Random(seed)
    sales = load(baskets := [random_basket(rng) for _ in range(25)])
    query = sales.related(2) if seed % 2 else sales.rules(0.1, min_confidence=0.3)
    view = query.materialize("v", publish=tmp_path / "v.parquet")
    loaded = pickle.loads(pickle.dumps(Recommender.load(tmp_path / "v.parquet")))
    servers = [view.recommender(), loaded]
    for size in (0, 1, 2, 3, 5):
        basket, n = rng.sample("abcdefgz", size), rng.choice([1, 3, 9])
        expected = items_of(view.recommend(basket, n))
        assert [server.recommend(basket, n) for server in servers] == [expected] * 2
        if seed % 2:
            right = recommend(related(baskets, 2), bestsellers(baskets), basket, n)
            assert expected == [item for item, _ in right]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("int", [-1, 0, 10]),
        ("text", ["", "it's", 'é"\\']),
        ("decimal(9,2)", [Decimal("0.10"), Decimal("2.50"), Decimal("10.00")]),
        ("date", [date(2024, 1, day) for day in (1, 2, 3)]),
        ("uuid", [UUID(int=n) for n in (1, 2, 2**127 + 1)]),
        ("blob", [b"\x00", b"a", b"\xff"]),
    ],
)
def test_items_of_any_type_come_back_as_they_are(kind, values, con, db, tmp_path):
    con.execute(f"create table sales (tid int, item {kind})")
    con.executemany("insert into sales values (?, ?)", zip((1, 1, 2), values, strict=True))
    sales = db.baskets("sales", tid="tid", item="item")
    sales.related().materialize("v", publish=tmp_path / "v.parquet")
    constrained = sales.related(where="count(S) = 2").recommender()
    for server in (Recommender.load(tmp_path / "v.parquet"), constrained):
        assert server.recommend(values[:1]) == values[1:]
        assert kind == "blob" or server.recommend([str(values[0])]) == values[1:]


@pytest.mark.slow
def test_load_takes_next_rules(con, db, tmp_path):
    sell(con, "A B A B")
    source = "select *, (tid + 1) // 2 as customer from sales"
    sales = db.baskets(source, tid="tid", item="item", time="ts", customer="customer")
    sales.next_rules(0.5, min_confidence=1).materialize("v", publish=tmp_path / "v.parquet")
    assert Recommender.load(tmp_path / "v.parquet").recommend("A") == ["B"]


def test_a_file_under_a_where_has_no_fillers(load, tmp_path):
    view = load(BASKETS).related(where="'B' not in rhs").materialize("v")
    view.alter(publish=tmp_path / "v.parquet")
    assert view.recommender().recommend("D") == ["A", "E", "C"]
    assert Recommender.load(tmp_path / "v.parquet").recommend("D") == ["A"]


@pytest.mark.slow
def test_load_from_object_storage(load, bucket):
    load(BASKETS).related().materialize("v", publish=f"{bucket.url}/v.parquet")
    assert Recommender.load(f"{bucket.url}/v.parquet").recommend("D") == ["B", "A", "E", "C"]
    with pytest.raises(incdb.MissingError):
        Recommender.load(f"{bucket.url}/w.parquet")


@pytest.mark.slow
def test_files_that_load_refuses(load, tmp_path):
    sales = load(BASKETS)
    sales.related().to_parquet(tmp_path / "plain.parquet")
    sales.related().materialize("v", publish=tmp_path / "flat.csv")
    sales.itemsets(0.2).materialize("w", publish=tmp_path / "sets.parquet")
    for file, cause in {
        "plain.parquet": "not published by a view",
        "flat.csv": "as Parquet",
        "sets.parquet": "holds itemsets",
        "none.parquet": "no file",
    }.items():
        with pytest.raises(incdb.Error, match=cause):
            Recommender.load(tmp_path / file)


def test_a_recommender_answers_in_threads_during_a_refresh_and_after_close(con):
    sell(con, BASKETS)
    servers, answers = [], []

    def ask(stage=None):
        with ThreadPoolExecutor(4) as pool:
            for server in servers:
                answers.append(list(pool.map(server.recommend, "DCDC", timeout=60)))

    with incdb.connect(con, progress=ask) as db:
        sales = db.baskets("sales", tid="tid", item="item")
        view = sales.related(where="'B' not in rhs").materialize("v")
        servers.append(view.recommender())
        sell(con, "DE DE DE")
        view.refresh()
        assert answers
    ask()
    assert all(answer == [["A", "E", "C"], ["A", "E", "D"]] * 2 for answer in answers)
