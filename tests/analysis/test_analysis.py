"""Trimming, labels, summaries, look-ups and display, on small shops."""

from datetime import datetime
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import pyarrow as pa
import pytest
from helpers import START, itemsets_of, lines, records, rules_of, sell, sets

import incdb
from incdb.analysis import overview

MARCH = ("2024-03-01", "2024-04-01")
JANUARY = ("2024-01-01", "2024-02-01")


@pytest.fixture
def named(con, load):
    con.execute("create table names as from (values ('A', 'zest'), ('B', 'bun')) t(item, name)")
    return load("AB AB ABC C", item_info="names", label="name")


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_a_superset_counts_across_sets_that_fail_the_constraint(kind, load):
    query = load("ABCD ABCD E E").itemsets(0.5, where="count(S) = 1 or count(S) = 4", kind=kind)
    assert itemsets_of(query) == sets(ABCD=2, E=2)


def test_a_simpler_rule_counts_across_rules_that_are_not_confident(load):
    sales = load(["AZ"] * 30 + ["ABCZ"] * 3 + ["ABC", "AB", "AB", "AC", "AC", "B", "C", "BC"])
    arguments = {"min_count": 3, "min_confidence": 0.7, "where": "rhs = ['Z']"}
    assert (("A", "B", "C"), ("Z",)) in rules_of(sales.rules(**arguments))
    assert list(rules_of(sales.rules(**arguments, redundant=False))) == [(("A",), ("Z",))]


@pytest.mark.parametrize(
    ("min_lift", "rules"),
    [
        (1.1, 2),
        (Decimal("1.1" + "0" * 60 + "1"), 0),
        (Fraction(11 * 10**60 - 1, 10**61), 2),
        (1e300, 0),
        (1e-300, 2),
    ],
)
def test_min_lift_is_exact(min_lift, rules, load):
    sales = load(["AB"] * 10 + ["C"])
    assert len(sales.rules(0.5, min_confidence=0, min_lift=min_lift).result()) == rules


def test_top_includes_ties(load):
    assert itemsets_of(load("A A A B B C C D").itemsets(min_count=1, top=2)) == sets(A=3, B=2, C=2)


def test_the_least_p_value_ranks_first(load):
    sales = load(["AB"] * 9 + ["AC", "C", "C"] + ["D"] * 9)
    query = sales.rules(
        min_count=1, min_confidence=0, where="lhs = ['A']", top=1, rank_by="p_value"
    )
    assert list(rules_of(query)) == [(("A",), ("B",))]
    assert "p_value" not in query.columns


@pytest.mark.parametrize(
    ("arguments", "named_in_error"),
    [
        ({"measures": ["lyft"]}, "'lift'"),
        ({"measures": 5}, "measures"),
        ({"min_lift": "2"}, "min_lift"),
        ({"min_lift": -1}, "min_lift"),
        ({"redundant": "no"}, "redundant"),
        ({"top": 0}, "top"),
        ({"per": "lhs"}, "top"),
        ({"top": 1, "per": "left"}, "'lhs'"),
        ({"top": 1, "rank_by": "size"}, "rank_by"),
        ({"top": 1, "per": "lhs", "min_support": None}, "min_support"),
    ],
)
def test_mistaken_options(arguments, named_in_error, shop):
    with pytest.raises(incdb.UsageError, match=named_in_error):
        shop.rules(**{"min_support": 0.2, "min_confidence": 0.5, **arguments})


def test_labels_follow_the_items_order(named):
    rows = {tuple(row[0]): row[3] for row in named.itemsets(min_count=1).fetchall()}
    assert rows["A", "B", "C"] == ["zest", "bun", None]
    rules = named.rules(0.5, min_confidence=1, measures=["conviction", "lift"])
    assert rules.columns[8:] == ["lhs_labels", "rhs_labels", "conviction"]
    assert rules.fetchall()[0][8:] == (["zest"], ["bun"], float("inf"))
    assert rules.recommend("A").fetchall()[0][:2] == ("B", "bun")
    assert named.containing(["C", "A"]).fetchall() == [
        (3, START, list("ABC"), ["zest", "bun", None])
    ]


@pytest.mark.parametrize("where", [None, "S.name != 'x'"])
def test_a_view_follows_a_changed_label(where, con, named):
    view = named.itemsets(0.7, where=where).materialize("often")
    con.execute("update names set name = 'roll' where item = 'B'")
    assert view.refresh().history_passes == 0
    assert [row[3] for row in view.fetchall()] == [["zest"], ["roll"], ["zest", "roll"]]
    view.verify()
    con.execute("alter table names rename name to title")
    with pytest.raises(incdb.Error, match="name"):
        view.refresh()


def test_summary(con, load):
    sales = load(["AB", "AAB", "ABC", "", "ABCDE"], max_size=3)
    con.execute("insert into sales values (null, 'A', null), (1, 'A', '2024-05-01')")
    found = sales.summary()
    assert (found.baskets, found.items, found.skipped_lines, found.left_out) == (4, 3, 1, 1)
    assert (found.min_size, found.median_size, found.mean_size, found.max_size) == (0, 2, 1.75, 3)
    assert (found.first, found.last) == (START, datetime(2024, 5, 1))
    assert [(e.min_count, e.itemsets) for e in found.estimates] == [(4, 0), (2, 3), (1, 7)]
    assert "4 baskets" in str(found)


def test_summary_of_nothing_and_of_an_explosion(db):
    assert db.baskets(lines([]), tid="tid", item="item").summary().estimates == ()
    dense = db.baskets(pd.DataFrame({"items": [list(range(40))] * 100}), item="items")
    assert [estimate.itemsets for estimate in dense.summary().estimates] == [None]


def test_summary_samples_many_baskets(load, monkeypatch):
    monkeypatch.setattr(overview, "_SAMPLE_BASKETS", 500)
    found = load(["AB", "AB", "AB", "C"] * 500).summary()
    assert found.baskets == 2000
    assert [(e.itemsets, e.is_exact) for e in found.estimates[1:3]] == [(3, False), (4, False)]


def test_a_view_tells_of_huge_baskets_while_it_has_them(con, load):
    view = load(["AB"] * 40).itemsets(0.5).materialize("often")
    sell(con, [[f"x{number}" for number in range(60)]])
    view.refresh()
    assert "2% of the baskets, those with more than 50 items, make 98%" in view.notes[0]
    sell(con, ["AB"])
    view.refresh()
    assert "huge" in view.notes[0]
    con.execute("delete from sales where item like 'x%'")
    view.refresh()
    assert view.notes == ()


@pytest.mark.parametrize(
    "where", ["any(S.price > 1000)", "lhs.price > 1000", "max(rhs.price) > 99"]
)
def test_a_constraint_that_leaves_no_item_gets_a_note(where, shop):
    assert any(
        "constraint" in note for note in shop.rules(0.1, min_confidence=0, where=where).notes
    )


def test_containing_takes_items_as_users_have_them(db):
    frame = pd.DataFrame({"till": list("aaab"), "receipt": [1, 1, 2, 1], "code": [3, 4, 3, 4]})
    sales = db.baskets(frame, tid=["till", "receipt"], item="code")
    pair = sales.itemsets(min_count=1).df()["itemset"].iloc[-1]
    for items in (pair, frozenset({3, 4}), ["3", "4"], [3, 3, 4.0], list(pair)):
        assert records(sales.containing(items)) == [{"till": "a", "receipt": 1, "items": [3, 4]}]
    found = [len(sales.containing(items)) for items in (3, [], [2.6], [3, 9], ["x"], [3, "x"])]
    assert found == [2, 3, 0, 0, 0, 0]
    for items in (None, [[3]], {3: 4}):
        with pytest.raises(incdb.UsageError):
            sales.containing(items)


def test_recommend_for_a_frame_and_for_no_items(load):
    rules = load("AB AB C").rules(0.5, min_confidence=1).result()
    carts = pd.DataFrame({"tid": ["x", "y", "y", "z"], "item": ["A", "A", "B", "B"]})
    assert [row[:2] for row in rules.recommend(carts).fetchall()] == [("x", "B"), ("z", "A")]
    assert rules.recommend([]).fetchall() == []
    assert rules.recommend(["new"]).notes


def test_what_cannot_be_asked_is_refused(db, shop):
    itemsets, rules = shop.itemsets(0.2), shop.rules(0.2, min_confidence=0.5)
    untimed = db.baskets("sales", tid="tid", item="item").itemsets(0.2)
    with incdb.connect() as other:
        elsewhere = other.baskets(lines("A"), tid="tid", item="item")
        for call, cause in [
            (lambda: itemsets.recommend(["A"]), "rules"),
            (lambda: rules.recommend(["A"], n=0), "whole number"),
            (lambda: rules.recommend(["A"], rank_by="conviction"), "rank_by"),
            (lambda: rules.recommend(["A"], where="rhs.prise < 3"), "price"),
            (lambda: rules.recommend(elsewhere), "connection"),
            (lambda: untimed.compare(JANUARY, MARCH), "time"),
            (lambda: itemsets.compare(JANUARY, MARCH), "no baskets"),
            (lambda: itemsets.compare(JANUARY, MARCH[::-1]), "start"),
            (lambda: itemsets.compare("2024-01", MARCH), "before"),
            (lambda: shop.itemsets(0.2, kind="open"), "closed"),
            (lambda: shop.itemsets(0.2, kind="closed").trends(), "kind"),
        ]:
            with pytest.raises(incdb.UsageError, match=cause):
                call()


def test_empty_frames_for_mlxtend_keep_their_columns(load):
    sales = load("A B")
    assert list(sales.itemsets(1).to_mlxtend()) == ["support", "itemsets"]
    assert sales.rules(1, min_confidence=1).to_mlxtend().shape == (0, 14)


def test_html_is_escaped_and_cut(con, load):
    sales = load([["<script>", *"ABCD"]])
    con.execute("insert into sales values (null, 'A', null)")
    page = sales.itemsets(1)._repr_html_()
    assert "<script>" not in page
    assert page.count("<tr>") == 11
    for part in ["&lt;script&gt;", "31 itemsets from 1 basket", "NULL tid"]:
        assert part in page


@pytest.mark.parametrize(
    "item", [b"\x00'\\", True, 0.1, Decimal("1.50"), START, START.date(), "it's"]
)
def test_items_of_any_type_are_found_again(item, db):
    sales = db.baskets(pa.table({"items": [[item], []]}), item="items")
    for itemset in (sales.itemsets(0.5).fetchall()[0][0], sales.itemsets(0.5).df()["itemset"][0]):
        assert sales.containing(itemset).fetchall() == [(1, [item])]


def test_printing_keeps_every_column_and_no_control_character(load):
    rules = load([["\x1b[2J", "B"], ["C"], ["C"]]).rules(0.3, min_confidence=1, measures="all")
    text = str(rules)
    assert "\x1b" not in text
    for part in [*rules.columns, "\\x1b[2J", "0.3333 "]:
        assert part in text
