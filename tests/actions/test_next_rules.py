"""First purchases, views of next rules through single changes, and queries that are too large."""

import random
from datetime import date, timedelta

import pytest
from brute_actions import Next, baskets_in
from helpers import records

import incdb
from incdb.queries.next_rules import next_baskets, preflight

FIRST_DAY = date(2024, 1, 1)


@pytest.fixture
def sales(con, db):
    con.execute("create table sales (tid int, customer text, ts date, item text, quantity int)")

    def sales(visits, **options):
        """Each visit is a customer, a day and a text with a letter for each item."""
        for tid, (customer, day, items) in enumerate(visits):
            add(con, tid, customer, day, items)
        roles = {"tid": "tid", "item": "item", "time": "ts", "customer": "customer"}
        return db.baskets("sales", **roles, **options)

    return sales


def add(con, tid, customer, day, items):
    values = [tid, customer, FIRST_DAY + timedelta(day), list(items), tid % 5]
    con.execute("insert into sales select ?, ?, ?, unnest(?), ?", values)


def counts(query):
    return {("".join(r["lhs"]), "".join(r["rhs"])): r["count"] for r in records(query)}


def test_first_time_leaves_out_what_was_bought_in_any_earlier_basket(sales):
    baskets = sales([("ann", 0, "m"), ("ann", 1, "t"), ("ann", 2, "mg"), ("bob", 9, "g")])
    asked = {"min_count": 1, "min_confidence": 0, "where": "count(S) = 2"}
    assert counts(baskets.next_rules(**asked)) == {("m", "t"): 1, ("t", "m"): 1, ("t", "g"): 1}
    assert counts(baskets.next_rules(**asked, first_time=True)) == {("m", "t"): 1, ("t", "g"): 1}
    soon = baskets.next_rules(**asked, first_time=True, within="2 days")
    assert counts(soon) == {("m", "t"): 1, ("m", "g"): 1, ("t", "g"): 1}


@pytest.mark.slow
@pytest.mark.parametrize("first_time", [True, False])
@pytest.mark.parametrize("days", [3, None])
def test_a_view_follows_changes_anywhere_in_a_history(days, first_time, sales, con, monkeypatch):
    monkeypatch.setattr(next_baskets, "_LINES_PER_BATCH", 100)
    rng = random.Random(1)

    def visit(last_day):
        items = rng.choices("abcdef", [8, 6, 4, 2, 1, 1], k=rng.randint(1, 3))
        return rng.choice([*"pqrstu", None]), rng.randint(0, last_day), items

    question = Next(
        {"min_count": 2},
        confidence=0.01,
        columns=("customers", "value"),
        days=days,
        first_time=first_time,
        order=lambda basket: basket.lines[0]["tid"],
    )
    view = question.ask(sales([visit(15) for _ in range(40)], value="quantity")).materialize("next")
    for change in (
        "insert into sales select 90 + tid, customer, date '2024-01-19', item, 1 from sales "
        "where tid < 2",
        "delete from sales where tid in (5, 6)",
        "update sales set customer = 'p', ts = ts + 2 where tid in (7, 8)",
        "delete from sales where tid >= 90",
    ):
        con.execute(change)
        view.refresh("icap")
        assert question.read(view) == question.answer(baskets_in(con, "sales"), {}) != {}


def test_a_customer_with_too_many_baskets_is_named(con):
    lines = """
        select range as tid, 'till' as customer, date '2024-01-01' + (range % 40)::int as ts,
            range % 7 as item
        from range(12000)
    """
    roles = {"tid": "tid", "item": "item", "time": "ts", "customer": "customer"}
    baskets = incdb.connect(con).baskets(lines, **roles, anonymous=[])
    with pytest.raises(incdb.BudgetError, match=r"Customer till has 6,000 baskets.*anonymous="):
        baskets.next_rules(0.1, min_confidence=0.5, within="20 days").result()


def test_a_customer_whose_baskets_alone_exceed_the_budget_is_named(sales, con, monkeypatch):
    monkeypatch.setattr(preflight, "_FEW_LINES", 0)
    sales([("ann", day, "abcdefgh") for day in range(6)] + [("bob", 9, "a")])
    roles = {"tid": "tid", "item": "item", "time": "ts", "customer": "customer"}
    baskets = incdb.connect(con, budget=1000).baskets("sales", **roles)
    query = baskets.next_rules(min_count=3, min_confidence=0.5, within="3 days")
    for call in (query.result, lambda: query.materialize("later")):
        with pytest.raises(incdb.BudgetError, match=r"6 baskets of customer ann.*shorter within"):
            call()


def test_a_view_that_lags_behind_wider_tids_derives_its_baskets_again(sales, con):
    baskets = sales([("ann", day, "ab"[day % 2]) for day in range(6)])
    query = baskets.next_rules(min_count=1, min_confidence=0)
    ahead, behind = query.materialize("ahead"), query.materialize("behind")
    con.execute("alter table sales alter tid type bigint")
    add(con, 2**40, "ann", 7, "c")
    for view in (ahead, behind):
        view.refresh()
        assert counts(view) == {("a", "b"): 3, ("b", "a"): 2, ("b", "c"): 1}
