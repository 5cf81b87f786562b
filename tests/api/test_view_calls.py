"""What a stored view offers: runs, changes, explain, alter, verify and drop."""

from datetime import datetime

import brute
import pytest
from helpers import changes_of, contents, itemsets_of, records, sell, sets

import incdb

HISTORY = ["AB"] * 40 + ["AC"] * 25 + ["BC"] * 20 + ["D"] * 15


@pytest.fixture
def view(load):
    return load(HISTORY).itemsets(0.3).materialize("often", slack=0.5, strategy="icap")


def test_views_are_listed_and_replaced(db, shop):
    assert db.views() == []
    shop.itemsets(0.2).materialize("second")
    shop.itemsets(0.2).materialize("first")
    shop.itemsets(0.5).materialize("second", replace=True)
    assert db.views() == ["first", "second"]
    assert itemsets_of(db.view("second")) == sets(B=5)


def test_a_view_waits_for_its_refresh(con, view):
    before = view.fetchall()
    sell(con, ["D"] * 30)
    assert view.fetchall() == before
    view.refresh()
    assert itemsets_of(con.sql("from incdb.often")) == brute.itemsets(HISTORY + ["D"] * 30, 0.3)


@pytest.mark.parametrize("strategy", ["auto", "icap", "nfup", "remine"])
def test_a_refresh_without_a_change(strategy, view):
    run = view.refresh(strategy)
    assert run.strategy == ("remine" if strategy == "remine" else "none")
    assert (run.baskets_added, run.baskets_removed) == (0, 0)


def test_a_strategy_that_cannot_run_says_why(con, load):
    view = load(HISTORY).itemsets(0.3).materialize("often", strategy="nfup")
    sell(con, "AB")
    run = view.refresh("icap")
    assert run.strategy == "remine"
    assert "border" in run.reason


def test_runs_log_every_refresh_and_failure(con, view):
    sell(con, "AB AC")
    run = view.refresh("icap")
    con.execute("alter table sales rename to moved")
    with pytest.raises(incdb.Error, match="sales"):
        view.refresh()
    first, second, failed = records(view.runs())
    assert (first["strategy"], first["baskets_added"], first["error"]) == ("remine", 100, None)
    for name in ["strategy", "baskets_added", "baskets_removed", "history_passes", "reason"]:
        assert second[name] == getattr(run, name)
    assert first["started"] <= second["started"] <= failed["started"]
    assert run.seconds > 0
    assert "sales" in failed["error"]
    assert itemsets_of(view) == brute.itemsets([*HISTORY, "AB", "AC"], 0.3)


def test_changes_are_of_the_last_change_or_net_since_a_time(con, load):
    view = load("A A B B C").itemsets(min_count=2).materialize("often")
    since = datetime.now().astimezone()
    sell(con, "C D D")
    view.refresh()
    assert changes_of(view.changes()) == sets(C="added", D="added")
    con.execute("delete from sales where item in ('B', 'D')")
    view.refresh()
    view.refresh()
    assert changes_of(view.changes()) == sets(B="removed", D="removed")
    assert changes_of(view.changes(since)) == sets(B="removed", C="added")
    assert view.changes(datetime.now().astimezone()).fetchall() == []


def test_explain_foretells_the_refresh_and_changes_nothing(con, view):
    assert view.explain().strategy == "none"
    sell(con, ["AB"] * 7)
    before, plan = view.fetchall(), view.explain()
    assert {"icap", "remine"} <= plan.estimates.keys()
    assert all(seconds > 0 for seconds in plan.estimates.values())
    assert plan.reason
    assert all(part in str(plan) for part in ["7", *plan.estimates])
    assert (view.fetchall(), len(view.runs().fetchall())) == (before, 1)
    run = view.refresh()
    assert (run.strategy, run.baskets_added) == (plan.strategy, 7)


def test_a_threshold_above_the_ceiling_reads_neither_history_nor_source(con, view):
    con.execute("drop table sales")
    for count in [60, view.ceiling + 1]:
        assert view.alter(min_count=count).history_passes == 0
        assert itemsets_of(view) == brute.itemsets(HISTORY, min_count=count)


def test_a_threshold_below_the_ceiling_uses_the_stored_baskets(con, db, load):
    baskets = [*HISTORY, "ABCD", "ABCD"]
    view = load(baskets).itemsets(0.3).materialize("often", slack=0)
    con.execute("drop table sales")
    view.alter(min_support=0.01)
    assert itemsets_of(db.view("often")) == brute.itemsets(baskets, 0.01)


def test_a_new_schedule_leaves_the_answer(view):
    before = view.fetchall()
    for schedule in ["15 minutes", "0 6 * * 1-5"]:
        assert view.alter(schedule=schedule).history_passes == 0
    assert view.fetchall() == before


def test_verify_notices_a_difference(con, view):
    view.verify()
    sell(con, ["D"] * 30)
    with pytest.raises(incdb.VerificationError):
        view.verify()


def stored_baskets(con):
    return [name for name in contents(con)[1] if '"incdb_state"."baskets_' in name]


def test_views_share_stored_baskets_until_the_last_is_dropped(con, db, shop):
    one = shop.itemsets(0.5).materialize("one")
    other = shop.rules(0.2, min_confidence=0.5).materialize("other")
    assert len(stored_baskets(con)) == 1
    sell(con, "BC")
    one.refresh()
    one.drop()
    assert other.refresh().baskets_added == 1
    other.verify()
    other.drop()
    assert (db.views(), stored_baskets(con)) == ([], [])
    assert not [name for name in contents(con)[1] if '."incdb".' in name]
    with pytest.raises(incdb.Error, match="other"):
        other.refresh()


def test_explain_works_on_a_read_only_file(shop_file):
    with incdb.connect(shop_file) as db:
        db.baskets("sales", tid="tid", item="item").itemsets(0.2).materialize("often")
        db.sql("insert into sales values (100, 'A', null), (100, 'Z', null)")
    with incdb.connect(shop_file, read_only=True) as db:
        assert "1 basket added" in db.view("often").explain()


def test_a_remine_that_finds_nothing_new_keeps_the_last_changes(con, view):
    sell(con, ["ABCDEF"] * 20)
    view.refresh()
    changes = view.changes().fetchall()
    view.refresh("remine")
    assert view.changes().fetchall() == changes != []
