"""Windows over lines with odd times, and schedules over a source that is being loaded again."""

from datetime import datetime, timedelta

import pytest
from helpers import START, itemsets_of, sell, sets
from night import Clock, often

import incdb


@pytest.fixture
def clock():
    return Clock("2024-01-02 00:00Z")


@pytest.fixture
def db(con, clock):
    with incdb.connect(con, clock=clock) as database:
        yield database


@pytest.mark.parametrize("is_there_at_first", [False, True])
def test_a_line_far_ahead_waits_until_it_is_due(is_there_at_first, con, db, clock):
    sell(con, "AB AB")
    if not is_there_at_first:
        view = often(db).materialize("v", window="30 days")
    sell(con, "CD", datetime(2099, 1, 1))
    sell(con, "E", START + timedelta(days=10))
    if is_there_at_first:
        view = often(db).materialize("v", window="30 days")
    view.refresh()
    assert (itemsets_of(view), view.baskets) == (sets(A=2, B=2, AB=2), 2)
    assert "3 lines dated more than a day ahead" in view.notes[0]
    clock.pass_(days=9)
    view.verify()  # it goes by the time of the last refresh
    view.refresh()
    assert itemsets_of(view) == sets(A=2, B=2, AB=2, E=1)
    assert "2 lines" in view.notes[0]
    clock.pass_(days=30_000)
    view.refresh()
    assert (itemsets_of(view), view.notes) == (sets(C=1, D=1, CD=1), ())


def test_where_all_lines_are_ahead_the_window_follows_them(con, db):
    sell(con, "A", datetime(2098, 1, 1))
    sell(con, "B", datetime(2099, 1, 1))
    view = often(db).materialize("v", window="30 days")
    assert (itemsets_of(view), view.notes) == (sets(B=1), ())
    sell(con, "C")
    view.refresh()
    assert itemsets_of(view) == sets(C=1)
    view.verify()


def test_baskets_without_a_time_are_counted_in_a_note(con, db):
    sell(con, "A")
    sell(con, "BC B", None)
    view = often(db).materialize("v", window="30 days")
    assert view.notes == ("The window leaves out 3 lines with a NULL time, of 2 baskets.",)
    con.execute("update sales set ts = '2024-01-01' where tid = 2")
    view.refresh()
    assert "1 line with a NULL time, of 1 basket" in view.notes[0]
    view.alter(window=None)
    assert (view.notes, view.baskets) == ((), 3)


def test_a_scheduled_refresh_keeps_the_answer_of_an_emptied_table(con, db, clock):
    sell(con, "AB AB")
    view = often(db).materialize("v", schedule="@daily")
    con.execute("delete from sales")
    clock.pass_(days=1)
    assert "a plain refresh accepts" in db.refresh_due()["v"].error
    assert (itemsets_of(view), db.status()[0].health) == (sets(A=2, B=2, AB=2), "failing")
    view.refresh()
    assert (view.fetchall(), db.status()[0].health) == ([], "ok")
    clock.pass_(days=1)
    assert db.refresh_due()["v"].error is None


def test_a_scheduled_refresh_keeps_the_answer_while_the_item_info_is_empty(con, shop, db, clock):
    view = shop.itemsets(0.2, where="S.price >= 20").materialize("v", schedule="@daily")
    before = view.fetchall()
    con.execute("delete from products")
    clock.pass_(days=1)
    assert "no items in table 'products'" in db.refresh_due()["v"].error
    assert view.fetchall() == before != []
