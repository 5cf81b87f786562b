"""A view updates customers, value and expected counts from the change alone."""

import pytest
from brute_actions import Tallied, baskets_in

from incdb.mining.measures import sums

LINES = """
    select tid, nullif(tid % 7, 0) as customer, timestamp '2024-01-01' + to_days(tid // 2) as ts,
        chr(97 + (tid * tid + line * (tid % 4)) % 5) as item, tid % 3 + line as quantity
    from (select range::int as tid from range({}, {})), (values (0), (1), (2)) as _(line)
"""


@pytest.mark.slow
@pytest.mark.parametrize("adjust", [["size", "week"], ["size"]])
def test_a_refresh_reads_no_old_baskets(adjust, con, db, monkeypatch):
    monkeypatch.setattr(sums, "_BASKETS_IN_ONE_BATCH", 10)
    monkeypatch.setattr(sums, "_LINES_PER_BATCH", 100)
    con.execute(f"create table sales as {LINES.format(0, 140)}")
    roles = {"tid": "tid", "item": "item", "time": "ts", "customer": "customer"}
    question = Tallied(
        {"min_count": 3}, 0.2, columns=("customers", "value"), options={"adjust": adjust}
    )
    view = question.ask(db.baskets("sales", **roles, value="quantity")).materialize("rules")
    for change in (
        f"insert into sales {LINES.format(140, 143)}",
        "delete from sales where tid in (1, 2, 141)",
        "update sales set customer = 99, quantity = 50 where tid = 9",
    ):
        con.execute(change)
        assert view.refresh("icap").history_passes == 0
        assert question.read(view) == question.answer(baskets_in(con, "sales"), {}) != {}


def test_a_view_with_adjust_may_be_mined_while_it_has_no_rules(con, db):
    con.execute(f"create table sales as {LINES.format(0, 10)}")
    question = Tallied({"min_count": 12}, 0.2, options={"adjust": ["size"]})
    view = question.ask(db.baskets("sales", tid="tid", item="item")).materialize("rules")
    assert question.read(view) == {}
    con.execute(f"insert into sales {LINES.format(10, 140)}")
    view.refresh("icap")
    assert question.read(view) == question.answer(baskets_in(con, "sales"), {}) != {}
