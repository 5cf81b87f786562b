"""Related items as a query and as a view."""

from itertools import combinations

import pytest
from brute_related import related, related_of
from helpers import records, sell

import incdb

BASKETS = ["ABC", "AB", "AB", "AC", "AD", "BD", "E"]


def test_a_row_by_hand(load):
    query = load(BASKETS).related()
    assert query.columns == ["item", "related", "rank", "score", "count", "confidence", "lift"]
    assert query.fetchall()[0] == pytest.approx(("A", "B", 1, 2.2 / 25 / 4**0.25, 3, 0.6, 1.05))


def test_a_tie_goes_to_the_smaller_partner_and_a_list_has_no_more_than_n(load):
    assert [row[:3] for row in load(["DCBA"]).related(2).fetchall()][:4] == [
        ("A", "B", 1),
        ("A", "C", 2),
        ("B", "A", 1),
        ("B", "C", 2),
    ]


def test_pairs_that_are_counted_in_parts(load, monkeypatch):
    monkeypatch.setattr("incdb.mining.counting.pairs._PAIRS_PER_PART", 4)
    assert related_of(load(BASKETS).related()) == related(BASKETS)


def test_the_pairs_of_common_items_are_counted_in_a_square_array(load, monkeypatch):
    monkeypatch.setattr("incdb.mining.counting.pairs._SQUARE_SIDE", 2)
    monkeypatch.setattr("incdb.mining.counting.pairs._MOST_CELLS", 16)
    query = load(BASKETS * 9).related()
    assert related_of(query) == related_of(query.materialize("v")) == related(BASKETS * 9)


def test_a_list_too_long_for_a_heap(load):
    assert related_of(load(BASKETS).related(10**12)) == related(BASKETS)


@pytest.mark.parametrize(
    ("where", "holds"),
    [
        ("rhs.price <= lhs.price", lambda left, right: right <= left),
        ("not rhs.price > lhs.price", lambda left, right: right <= left),
        ("lhs.price < max(rhs.price)", lambda left, right: left < right),
        ("max(S.price) = lhs.price", lambda left, right: left >= right),
        ("rhs.price between 2 and lhs.price", lambda left, right: 2 <= right <= left),
        ("rhs.price not between 2 and lhs.price", lambda left, right: not 2 <= right <= left),
        ("lhs.price != rhs.price and lhs < rhs", lambda left, right: left < right),
    ],
)
def test_the_sides_compare_as_single_values(where, holds, con, load):
    prices = {"A": 1, "B": 2, "C": 2, "D": 3}
    con.execute(
        "create table p as select unnest($1) item, unnest($2) price",
        [[*prices], [*prices.values()]],
    )
    query = load(["ABCD"], item_info="p").related(where=where)
    expected = related(["ABCD"], keep=lambda lhs, rhs: holds(prices[lhs[0]], prices[rhs[0]]))
    assert related_of(query) == expected


def test_labels(con, load):
    con.execute("create table names as from (values ('A', 'apple'), ('B', 'bun')) t(item, name)")
    query = load(BASKETS, item_info="names", label="name").related().result()
    assert [row[-2:] for row in query.fetchall()[:2]] == [("apple", "bun"), ("apple", None)]
    best = records(query.recommend("A"))[0]
    assert (best["label"], best["because_label"]) == ("bun", "apple")


@pytest.mark.parametrize("is_view", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("baskets", "asked", "note"),
    [
        ("", {}, "There are no baskets"),
        ("A B", {}, "No basket has two different items"),
        (BASKETS, {"min_count": 9}, "min_count=3 gives rows"),
        (BASKETS, {"min_count": 3, "where": "'D' in rhs"}, "min_count=1 gives rows"),
        (BASKETS, {"where": "'E' in rhs"}, "No basket holds a pair that satisfies where"),
        (BASKETS, {"where": "count(lhs) = 2"}, "lhs is one item"),
        (BASKETS, {"where": "'Z' in rhs"}, "No item in the baskets has 'Z'"),
    ],
)
def test_an_empty_answer_says_why(baskets, asked, note, is_view, load):
    query = load(baskets).related(**asked)
    answer = query.materialize("v") if is_view else query.result()
    assert not answer.fetchall()
    assert note in " ".join(answer.notes)


@pytest.mark.parametrize(
    "asked",
    [
        {"n": 0},
        {"n": 0.01},
        {"min_count": 0},
        {"discount": -1},
        {"discount": 1.5},
        {"shrink": "20"},
        {"shrink": float("nan")},
        {"damping": 3},
    ],
)
def test_bad_arguments_are_named(asked, load):
    with pytest.raises(incdb.UsageError, match=next(iter(asked))):
        load(BASKETS).related(**asked)


def test_the_budget_counts_rows_and_not_the_pairs_behind_them(con):
    sell(con, [list(map(str, range(100)))])
    with incdb.connect(con, budget=100) as db:
        sales = db.baskets("sales", tid="tid", item="item")
        assert len(sales.related(1).materialize("v").result()) == 100
        with pytest.raises(incdb.BudgetError, match="lower n"):
            sales.related(2).result()


@pytest.mark.slow
def test_huge_baskets_get_a_note_and_a_hopeless_one_is_refused(con, db, load):
    sales = load([*BASKETS * 5, list(map(str, range(120)))])
    for answer in (sales.related(), sales.related().materialize("v")):
        assert "A few huge baskets" in answer.notes[0]
    con.execute("insert into sales select 0, range, null from range(20001)")
    with pytest.raises(incdb.BudgetError, match=r"20,001 items.*max_size"):
        sales.related().result()


def test_a_basket_whose_pairs_do_not_fit_in_memory_is_refused(con, load):
    sales = load([list(map(str, range(4_000)))])
    con.execute("set memory_limit = '200MB'")
    with pytest.raises(incdb.BudgetError, match=r"4,000 items.*memory_limit.*max_size"):
        sales.related().result()


def test_a_refresh_logs_the_partner_that_took_over(con, load):
    view = load(baskets := ["AB", "AB", "AB", "AC"]).related(1, damping=1).materialize("v")
    sell(con, more := ["B"] * 40)
    assert view.explain().strategy == "pairs"
    assert view.refresh().history_passes == 0
    assert related_of(view) == related(baskets + more, 1, damping=1)
    assert [row[:3] for row in view.changes().fetchall()] == [
        ("added", "A", "C"),
        ("removed", "A", "B"),
    ]


def test_new_item_info_and_settings_rank_the_stored_pairs(con, shop):
    view = shop.related(where="rhs.price <= lhs.price").materialize("v")
    before = view.fetchall()
    con.execute("update products set price = -price")
    assert view.refresh().history_passes == 0
    assert view.fetchall() != before
    assert view.alter(n=1, min_count=2, discount=2).history_passes == 0
    view.verify()
    assert {row[2] for row in view.fetchall()} == {1}


def test_pairs_that_are_gone_are_not_kept(con, load):
    view = load([*BASKETS * 9, *combinations("VWXYZ", 2)]).related().materialize("v")
    con.execute("delete from sales where item > 'U'")
    assert view.refresh().strategy == "pairs"
    assert con.execute("select count(*) from incdb_state.pairs_2").fetchall() == [(5,)]


def test_calls_that_are_for_other_queries(load):
    sales = load(BASKETS)
    view, times = sales.related().materialize("v"), ("2024-01-01", "2024-02-01")
    for call in (
        lambda: view.alter(min_support=0.1),
        lambda: view.alter(min_confidence=0.1),
        lambda: view.compare(times, times),
        lambda: view.recommend("A", rank_by="lift"),
        lambda: sales.itemsets(0.5).materialize("w").alter(n=3),
        lambda: sales.itemsets(0.5).recommender(),
        view.trends,
        view.border,
        view.tracked,
        view.to_mlxtend,
    ):
        with pytest.raises(incdb.UsageError):
            call()


def test_explain_shows_the_score_the_constraint_and_the_sql(shop):
    text = shop.related(3, where="rhs.price <= lhs.price").explain()
    for part in ("its 3 best partners", "between sides", "CREATE OR REPLACE TEMP TABLE answer"):
        assert part in text
