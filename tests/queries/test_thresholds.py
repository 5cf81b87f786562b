"""Thresholds in combination: in `top`, in the note on an empty answer, and in `alter`."""

import pytest

import incdb


def sales(db, baskets, customers=None):
    """Each basket is text with one letter per item. By default each has its own customer."""
    lines = (
        f"({tid}, '{item}', {customers[tid] if customers else tid}, 'north')"
        for tid, basket in enumerate(baskets)
        for item in basket
    )
    db.sql(f"create table t as from (values {', '.join(lines)}) as _ (tid, item, who, store)")
    return db.baskets("t", tid="tid", item="item", customer="who")


@pytest.mark.parametrize("by", [None, "store"])
def test_top_looks_no_lower_than_min_customers(by, con):
    """At a count of 1, the long basket alone has a million itemsets."""
    with incdb.connect(con, budget=1_000) as db:
        baskets = sales(db, ["ab"] * 5 + ["cdefghijklmnopqrstuv"])
        query = baskets.itemsets(min_customers=3, top=20, by=by)
        assert [row[0] for row in query.fetchall()] == [["a"], ["b"], ["a", "b"]]
        view = query.materialize("v")
        con.execute("insert into t values (6, 'c', 6, 'north'), (7, 'c', 7, 'north')")
        view.refresh()
        assert [row[0] for row in view.fetchall()] == [["a"], ["b"], ["a", "b"], ["c"]]


@pytest.mark.every_case
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_note_names_every_condition_that_fails(is_stored, db):
    baskets = sales(db, ["ab"] * 2 + ["a"] * 4 + ["b"] * 4)
    where = "lhs = ['a'] and rhs = ['b']"
    query = baskets.rules(0.5, min_lift=1.5, min_confidence=0.2, where=where)
    assert (query.materialize("v") if is_stored else query).notes == (
        "No rule that satisfies where reaches a count of 5. The most frequent rule fails "
        "min_support (count 2) and min_lift (lift 0.5556), so min_count=2 with min_lift=0.555 "
        "gives rows.",
    )
    assert (
        len(baskets.rules(min_count=2, min_lift=0.555, min_confidence=0.2, where=where).df()) == 1
    )


def test_a_note_names_two_measures_that_a_frequent_rule_fails(db):
    baskets = sales(db, ["ab", "ab", "a", "b"], customers=[1, 1, 2, 3])
    (note,) = baskets.rules(min_count=2, min_confidence=0.9, min_customers=2).notes
    assert "fails min_confidence (confidence 0.6667) and min_customers (customers 1)" in note


def test_alter_keeps_a_floor(db):
    baskets = sales(db, ["a"] * 6 + ["b"] * 3 + ["c"])
    view = baskets.itemsets(0.05, min_count=4, by="store").materialize("v")

    def after(**changes):
        view.alter(**changes)
        return view.definition.get("min_support"), view.definition.get("min_count"), len(view.df())

    assert after(min_support=0.06) == (0.06, 4, 1)
    assert after(min_count=2) == (0.06, 2, 2)
    assert after(min_support=0.5, min_count=3) == (0.5, 3, 1)
    assert after(min_support=None, min_count=3) == (None, 3, 2)
    assert after(min_support=0.06) == (0.06, None, 3)
    assert after(min_support=0.06, min_count=4) == (0.06, 4, 1)
    assert after(min_count=None) == (0.06, None, 3)
    assert after(min_count=2) == (None, 2, 2)
    assert after(min_count=None) == (None, 2, 2)
