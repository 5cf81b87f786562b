"""Times that are whole numbers or Unix time, ties between times, and times that mislead."""

from datetime import UTC, datetime

import pandas
import pytest
from helpers import records

import incdb

VISITS = "user,order,visit,item\n1,90,1,tea\n1,12,2,jam\n2,55,1,tea\n2,40,2,jam\n2,41,5,mug\n"
OF_VISITS = {"tid": "order", "item": "item", "customer": "user", "time": "visit"}
WEEKS = ("2025-01-01", "2025-01-08"), ("2025-01-08", "2025-01-15")
FORMS = ["csv", "numbers", "floats", "text"]


def in_form(form, text, time, folder):
    """A CSV file, or a frame whose `time` column has one of three types."""
    (path := folder / "sales.csv").write_text(text)
    types = {"numbers": "int64", "floats": "float64", "text": str}
    return path if form == "csv" else pandas.read_csv(path, dtype={time: types[form]})


def pairs(rows):
    return {(*row["lhs"], *row["rhs"]): row["count"] for row in records(rows)}


def next_rules(baskets, **options):
    return baskets.next_rules(min_count=1, min_confidence=0, **options)


@pytest.mark.parametrize("within", [None, "1 day"])
@pytest.mark.parametrize("tid", ["order", ["customer", "order"]])
def test_orders_of_one_day_follow_their_numbers(tid, within, db, tmp_path):
    (path := tmp_path / "orders.csv").write_text(
        "customer,order,day,item\nA,9,2025-03-01,phone\nA,10,2025-03-01,case\n"
        "B,99,2025-03-02,phone\nB,100,2025-03-02,case\nC,x1,2025-03-09,mug\n"
    )
    baskets = db.baskets(path, tid=tid, item="item", customer="customer", time="day")
    query = next_rules(baskets, within=within)
    assert pairs(query) == pairs(query.materialize("v")) == {("phone", "case"): 2}


@pytest.mark.parametrize("form", FORMS)
def test_whole_numbers_order_a_customers_baskets(form, db, tmp_path):
    baskets = db.baskets(in_form(form, VISITS, "visit", tmp_path), **OF_VISITS)
    assert pairs(next_rules(baskets)) == {("tea", "jam"): 2, ("jam", "mug"): 1}
    assert pairs(next_rules(baskets, within=2)) == {("tea", "jam"): 2}
    assert pairs(next_rules(baskets, within=3)) == {("tea", "jam"): 2, ("jam", "mug"): 1}
    assert (baskets.summary().first, baskets.summary().last) == (1, 5)
    assert [row["visit"] for row in records(baskets.containing(["mug"]))] == [5]
    assert "1970" not in str(next_rules(baskets).result())


def test_a_view_on_whole_numbers(db, tmp_path):
    path, file = in_form("csv", VISITS, "visit", tmp_path), tmp_path / "views.toml"
    file.write_text(
        f"[views.v]\nsource = '{path}'\nquery = 'next_rules'\nmin_count = 1\nmin_confidence = 0\n"
        "within = 2\n" + "".join(f"{role} = '{column}'\n" for role, column in OF_VISITS.items())
    )
    db.apply(file)
    view = db.view("v")
    path.write_text(VISITS + "2,42,6,pot\n3,43,4000000000000000000,pot\n")
    view.refresh()
    view.verify()
    assert pairs(view) == {("tea", "jam"): 2, ("mug", "pot"): 1}
    assert view.definition["within"] == 2
    assert db.apply(file) == {"v": "unchanged"}
    path.write_text("user,order,visit,item\n1,90,2025-03-01,tea\n")
    with pytest.raises(incdb.SourceError, match="held whole numbers and is now DATE"):
        view.refresh()


@pytest.mark.parametrize(
    "call",
    [
        lambda b: b.itemsets(0.5).materialize("v", window="7 days"),
        lambda b: b.itemsets(0.5).compare(*WEEKS),
        lambda b: b.itemsets(0.5).digest(period="week"),
        lambda b: b.itemsets(0.5).trends(period="day"),
        lambda b: b.itemsets(0.5).materialize("v").compare(*WEEKS),
        lambda b: b.related().evaluate("2025-01-01"),
        lambda b: b.rules(0.5, min_lift=1, adjust="week"),
        lambda b: next_rules(b, within="7 days"),
    ],
)
def test_what_needs_dates_offers_epoch(call, db, tmp_path):
    baskets = db.baskets(in_form("csv", VISITS, "visit", tmp_path), **OF_VISITS)
    with pytest.raises(incdb.UsageError, match=r"'visit' holds whole numbers.*date_format='epoch'"):
        call(baskets)


def test_fractions_are_no_order(db):
    with pytest.raises(incdb.SourceError, match=r"dates or whole numbers.*1\.5"):
        db.baskets("select 1 as t, 'a' as i, 1.5 as at", tid="t", item="i", time="at").summary()


@pytest.mark.parametrize(("date_format", "zeros"), [("epoch", ""), ("epoch_ms", "000")])
@pytest.mark.parametrize("form", FORMS)
def test_unix_time(form, date_format, zeros, db, tmp_path):
    text = f"user,film,stamp\n1,a,1260759144{zeros}\n1,b,1260759179{zeros}\n2,a,1260845544{zeros}\n"
    source = in_form(form, text, "stamp", tmp_path)
    baskets = db.baskets(source, tid="user", item="film", time="stamp", date_format=date_format)
    assert baskets.summary().first == datetime(2009, 12, 14, 2, 52, 24)
    view = baskets.itemsets(min_count=1).materialize("v", window="12 hours")
    assert [row[:2] for row in view.fetchall()] == [(["a"], 1)]
    assert view.definition["date_format"] == date_format


@pytest.mark.parametrize(
    ("stamp", "message"),
    [("1260759144000", "epoch_ms"), ("'soon'", "has soon"), ("current_date", "not Unix time")],
)
def test_what_is_not_unix_seconds(stamp, message, db):
    rows = f"select 1 as t, 'a' as i, {stamp} as stamp"
    with pytest.raises(incdb.SourceError, match=message):
        db.baskets(rows, tid="t", item="i", time="stamp", date_format="epoch").summary()


def test_within_leaves_out_lines_in_the_far_future(con):
    con.execute("""create table sales as from (values
        (1, 'ann', date '2025-03-01', 'tea'), (1, 'ann', null, 'mug'),
        (2, 'ann', '2025-03-03', 'jam'), (3, 'bob', '2025-03-20', 'tea')
    ) v (tid, who, day, item)""")
    now = [datetime(2025, 4, 1, tzinfo=UTC)]
    with incdb.connect(con, clock=lambda: now[0]) as db:
        baskets = db.baskets(
            "sales", tid="tid", item="item", customer="who", time="day", fill_down=[]
        )
        query = next_rules(baskets, within="7 days", where="lhs = {'tea'}")
        view = query.materialize("v")
        con.execute("insert into sales values (4, 'cy', '2099-01-01', 'soap')")
        view.refresh()
        view.verify()
        for rows in (query.result(), view):
            assert [row["confidence"] for row in records(rows)] == [1]
            assert "1 line dated more than a day ahead" in rows.notes[0]
        assert len(next_rules(baskets, within="7 days").fetchall()) == 3
        now[0] = datetime(2099, 1, 2, tzinfo=UTC)
        view.refresh()
        view.verify()
        for rows in (query.result(), view):
            assert ([row["confidence"] for row in records(rows)], rows.notes) == ([0.5], ())


def test_receipt_numbers_that_start_again_each_day_get_a_note(db, tmp_path):
    (tmp_path / "1.csv").write_text("receipt,day,item\n1,2025-03-01,tea\n2,2025-03-01,soap\n")
    query = db.baskets(tmp_path, tid="receipt", item="item", time="day").itemsets(min_count=1)
    view = query.materialize("v")
    assert view.notes == ()
    (tmp_path / "2.csv").write_text("receipt,day,item\n1,2025-03-02,mug\n2,2025-03-02,milk\n")
    view.refresh()
    (note,) = view.notes
    assert "Most baskets span several days" in note and "tid can take several columns" in note
    assert query.result().notes == (note,)
    assert note in db.baskets(tmp_path, tid="receipt", item="item", time="day").summary().notes
    apart = db.baskets(tmp_path, tid=["day", "receipt"], item="item", time="day").summary()
    assert (apart.baskets, apart.notes) == (4, ())
