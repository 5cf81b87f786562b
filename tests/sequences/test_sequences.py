"""Sequences: the published answers, and each part of the interface on a small example."""

import csv
import json

import duckdb
import pytest
from brute_sequences import sequences_of
from typer.testing import CliRunner

import incdb
from incdb.cli import app

COLUMNS = {"tid": "tid", "item": "item", "customer": "customer", "time": "time"}
ZAKI = ["10:CD 15:ABC 20:ABF 25:ACDF", "15:ABF 20:E", "10:ABF", "10:DGH 20:BF 25:AGH"]
"""The example of the SPADE paper. Each text is a customer, with baskets as time:items."""


def fill(con, histories):
    lines = [
        (1000 * customer + place, customer, int(basket.partition(":")[0]), item)
        for customer, history in enumerate(histories, 1)
        for place, basket in enumerate(history.split())
        for item in basket.partition(":")[2]
    ]
    rows = f"values {str(lines)[1:-1]}"
    con.execute(f"create or replace table sales as from ({rows}) t (tid, customer, time, item)")


@pytest.fixture
def shop(con, db):
    def shop(histories, **more):
        fill(con, histories)
        return db.baskets("sales", **COLUMNS, **more)

    return shop


def counts(result):
    """{"D BF A": 2}"""
    return {" ".join(map("".join, steps)): row[0] for steps, row in sequences_of(result).items()}


def test_the_spade_paper(shop):
    found = shop(ZAKI).sequences(0.4, min_steps=1).result()
    assert found.columns == ["sequence", "count", "support", "confidence"]
    assert counts(found) == {
        **{"A": 4, "B": 4, "D": 2, "F": 4, "AB": 3, "AF": 3, "BF": 4, "ABF": 3},
        **dict.fromkeys(["B A", "F A", "BF A", "D A", "D B", "D F", "D BF"], 2),
        **dict.fromkeys(["D B A", "D F A", "D BF A"], 2),
    }
    assert str(found).startswith("18 sequences from 10 baskets, at a count of 2 customers or more")
    rows = found.fetchall()
    assert rows[0] == ([["A"]], 4, 1.0, None)
    assert rows[-1] == ([["D"], ["B", "F"], ["A"]], 2, 0.5, 1.0)


@pytest.fixture
def clicks(db, shared):
    path = shared / "clicks" / "events.parquet"
    return db.baskets(path, tid=["session", "step"], item="item", customer="session", time="step")


def test_the_published_answer_of_seq2pat(con, clicks, shared):
    published = con.read_parquet(str(shared / "clicks" / "answer.parquet")).fetchall()
    found = [([item for (item,) in row[0]], row[1]) for row in clicks.sequences(0.01).fetchall()]
    assert len(found) == 91
    assert sorted(found) == sorted(published)


@pytest.mark.slow
def test_the_clicks_at_a_count_of_50(clicks):
    assert len(clicks.sequences(min_count=50).result()) == 69_115


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("history", "limits", "is_supported"),
    [
        ("1:A 4:B 7:C", {"max_gap": 3, "within": 6}, True),
        ("1:A 4:B 8:C", {"max_gap": 3}, False),
        ("1:A 4:B 8:C", {"within": 6}, False),
        ("1:A 2:B 4:B 7:C", {"max_gap": 3}, True),  # the earliest B leads nowhere
        ("1:A 5:A 6:B 9:C", {"within": 4}, True),  # nor does the earliest A
        ("1:A 2:B 3:X 4:C", {"contiguous": True}, False),  # X is infrequent, yet in the way
        ("1:A 1:B 1:C", {"contiguous": True}, True),  # the tid breaks a tie
        ("1:B 1:A 1:C", {}, False),
    ],
    ids=str,
)
def test_limits(shop, history, limits, is_supported):
    found = counts(shop([history, "1:A 2:B 3:C"]).sequences(min_count=2, **limits))
    assert ("A B C" in found) == is_supported


def test_constraints_count_an_item_once_for_each_step(shop):
    baskets = shop(["1:A 2:A 3:A", "1:A 2:B"])

    def where(text):
        return set(counts(baskets.sequences(min_count=1, min_steps=1, where=text)))

    assert where("count(S) = 2") == {"A A", "A B"}
    assert where("count(S) = 1 or 'B' in rhs") == {"A", "B", "A B"}
    assert where("'B' in rhs or 'B' in lhs") == {"A B"}
    assert where("not lhs && rhs") == {"A B"}


def test_confidence_is_among_all_customers_whatever_the_constraint(con, shop):
    query = shop(["1:A 2:B", "1:A 2:C", "1:A", "1:A"]).sequences(min_count=1, where="'B' in rhs")
    assert query.fetchall() == [([["A"], ["B"]], 1, 0.25, 0.25)]
    view = query.materialize("to_b")
    con.execute("insert into sales values (9000, 9, 1, 'A')")
    assert view.refresh().history_passes == 0
    assert view.fetchall() == [([["A"], ["B"]], 1, 0.2, 0.2)]


def test_baskets_without_a_customer_or_a_time_are_left_out(con, db):
    fill(con, ["1:A 2:B", "1:C"])
    con.execute("insert into sales values (1, null, 1, 'A'), (2, null, 2, 'B'), (3, 9, null, 'A')")
    found = db.baskets("sales", **COLUMNS, fill_down=[]).sequences(0.5).result()
    assert found.fetchall() == [([["A"], ["B"]], 1, 0.5, 1.0)]
    assert "Left out 1 basket with a NULL time." in found.notes


def test_a_month_ends_no_earlier_for_a_later_start(con, db):
    con.execute("""
        create table sales as from (values
            (1, 1, timestamp '2025-01-30 18:00', 'A'),
            (2, 1, timestamp '2025-01-31 09:00', 'B'),
            (3, 1, timestamp '2025-02-28 12:00', 'C')
        ) t (tid, customer, time, item)
    """)
    found = db.baskets("sales", **COLUMNS).sequences(min_count=1, within="1 month", min_steps=3)
    assert counts(found) == {"A B C": 1}


def test_labels_and_segments(con, db):
    fill(con, ["1:AB 2:C", "1:AB 2:C", "1:C 2:A"])
    con.execute("alter table sales add store text; update sales set store = 'n' where customer < 3")
    con.execute("create table names as from (values ('A', 'z'), ('B', 'y')) t (item, name)")
    baskets = db.baskets("sales", **COLUMNS, item_info="names", label="name", fill_down=[])
    found = baskets.sequences(1, by="store", where="count(S) = 3 or 'A' in rhs").result()
    assert found.columns[-2:] == ["sequence_labels", "store"]
    assert found.fetchall() == [
        ([["A", "B"], ["C"]], 2, 1.0, 1.0, [["z", "y"], [None]], "n"),
        ([["C"], ["A"]], 1, 1.0, 1.0, [[None], ["z"]], None),
    ]
    assert found.flat().fetchall()[0][::4] == ("A, B → C", "z, y → ")


def test_a_late_basket_and_merged_customers(con, shop, tmp_path):
    query = shop(["1:A 3:C", "1:A 2:B 3:C", "1:A 2:B", "3:C"]).sequences(
        min_count=2, contiguous=True
    )
    view = query.materialize("paths", publish=tmp_path / "paths.csv")
    assert counts(view) == {"A B": 2}
    assert "at a count of 2 customers or more" in str(view.result())

    con.execute("insert into sales values (1, 1, 2, 'B')")
    assert view.refresh().strategy == "icap"
    assert counts(view) == {"A B": 3, "B C": 2, "A B C": 2}
    assert [row[0] for row in view.changes().fetchall()] == ["added", "added"]

    con.execute("update sales set customer = 3 where customer = 4")
    assert view.refresh().history_passes == 0
    view.verify()
    with (tmp_path / "paths.csv").open(encoding="utf-8-sig") as file:
        published = {row["sequence"]: row["support"] for row in csv.DictReader(file)}
    assert published == {"A → B": "1.0", "B → C": "1.0", "A → B → C": "1.0"}


def test_a_bound_on_the_border_is_settled_when_it_reaches_the_threshold(con, shop, monkeypatch):
    """The first customer is in a later tier, so is assumed to support `A B C`, but does not."""
    monkeypatch.setattr("incdb.queries.sequences.tiers._LEAST_LINES", 0)
    monkeypatch.setattr("incdb.queries.sequences.tiers._ASSUMED_PERCENTS", (50,))
    histories = ["1:C 2:C 3:C 4:B 5:C 6:A 7:B", "1:A 2:B 3:C", "1:A 2:C", "1:A 2:C", "1:B 2:C"]
    view = shop([*histories, "1:A 2:B"]).sequences(min_count=3, min_steps=3).materialize("v")
    assert counts(view) == {}

    con.execute("insert into sales values (6002, 6, 3, 'C')")
    assert (view.refresh().history_passes, counts(view)) == (1, {})

    con.execute("insert into sales values (1007, 1, 8, 'C')")
    view.refresh()
    assert counts(view) == {"A B C": 3}


def test_the_command_and_a_file_of_views(tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as con:
        fill(con, ZAKI)
    source = [f"--{name}={column}" for name, column in COLUMNS.items()]
    options = ["--min-support", "0.4", "--min-steps", "3", "--max-gap", "10", "--format", "json"]
    done = CliRunner().invoke(app, ["sequences", "sales", f"--db={path}", *source, *options])
    assert json.loads(done.stdout)[-1]["sequence"] == [["D"], ["B", "F"], ["A"]]

    keys = COLUMNS | {"source": "sales", "query": "sequences", "min_count": 2, "within": 5}
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    (tmp_path / "views.toml").write_text(f"[views.paths]\n{text}")
    with incdb.connect(path) as db:
        db.apply(tmp_path / "views.toml")
        assert db.view("paths").definition == keys
        assert counts(db.view("paths")) == {"B A": 2, "F A": 2, "BF A": 2}


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        ({"min_count": 5}, "The most frequent item has a support of 1 (4 customers)"),
        ({"min_count": 3}, "support of 0.5 (2 customers): try min_support=0.5 or less."),
        ({"min_count": 2, "max_gap": 1}, "You can also loosen max_gap."),
        ({"min_count": 2, "where": "count(S) > 9"}, "that satisfies the constraint is frequent"),
        ({"min_count": 2, "min_confidence": 0.9, "where": "'B' in lhs and 'D' not in S"}, "=0.5."),
    ],
    ids=str,
)
def test_an_empty_answer_is_explained(shop, arguments, note):
    found = shop(ZAKI).sequences(**arguments).result()
    assert (len(found), len(found.columns)) == (0, 4)
    assert note in found.notes[-1]


def test_why(con, shop):
    query = shop(ZAKI).sequences(0.5, min_confidence=0.6, max_steps=2, where="'F' not in lhs")
    present = query.why([["D"], ["F", "B"]])
    assert (present.in_answer, present.count, present.confidence) == (True, 2, 1)
    assert query.why([["D"], ["B", "F"], ["A"]]).failed == ["max_steps", "where"]
    assert query.why([["A"]]).failed == ["min_confidence", "min_steps", "where"]
    assert query.why([["A"], ["Z"]]).failed == ["min_support", "min_confidence"]

    view = shop(ZAKI).sequences(min_count=2, within=10, max_steps=2).materialize("quick")
    con.execute("delete from sales")
    slow = view.why([["D"], ["B"], ["A"]])
    assert (slow.count, slow.support, slow.count_without_limits) == (1, 0.25, 2)
    assert slow.failed == ["min_count", "max_steps"]


def test_loyal_customers_are_refused_before_their_sequences_are_counted(con, db):
    """Each of the 2^40 series of visits is a frequent sequence."""
    con.execute("""
        create table sales as
        select 40 * customer + time as tid, customer, time, time as item
        from range(30) a (customer), range(40) b (time)
    """)
    baskets = db.baskets("sales", **COLUMNS)
    with pytest.raises(incdb.BudgetError, match=r"an estimated .*max_steps.*within.*min_support"):
        baskets.sequences(0.5).result()
    assert len(baskets.sequences(0.5, max_steps=2).result()) == 780
    assert len(baskets.sequences(0.5, contiguous=True, within=3).result()) == 39 + 38 + 37


def test_an_answer_within_the_budget_passes_the_estimate(con, monkeypatch):
    monkeypatch.setattr("incdb.queries.sequences.lookahead._EXPENSIVE", 0)
    fill(con, ["1:A 2:B 3:C 4:D 5:E 6:F 7:G 8:H"] * 2 + ["1:X 2:Y"])
    with incdb.connect(con, budget=255) as db:
        baskets = db.baskets("sales", **COLUMNS)
        assert len(baskets.sequences(min_count=2, min_steps=1).result()) == 255
        # The slack would take in X and Y, for which the budget has no room.
        assert len(baskets.sequences(min_count=2).materialize("v", slack=0.5).result()) == 247
        with pytest.raises(incdb.BudgetError, match="more than 255 sequences"):
            baskets.sequences(min_count=1).result()


def test_mistakes(db, shop):
    baskets = shop(ZAKI)
    for arguments, message in [
        ({}, "Give one of min_support"),
        ({"min_support": 0.5, "min_count": 2}, "Give one of min_support"),
        ({"min_count": 2, "max_steps": 1}, "below min_steps"),
        ({"min_count": 2, "max_gap": "3 days"}, "max_gap must be a whole number"),
        ({"min_count": 2, "contiguous": "no"}, "contiguous"),
    ]:
        with pytest.raises(incdb.UsageError, match=message):
            baskets.sequences(**arguments)
    with pytest.raises(incdb.UsageError, match=r"pass customer=… and time=…"):
        db.baskets("sales", tid="tid", item="item").sequences(0.5)
    with pytest.raises(incdb.UsageError, match="a list of lists"):
        baskets.sequences(0.5).why("AB")
    with pytest.raises(incdb.UsageError, match="recommend"):
        baskets.sequences(0.5).recommend(["A"])


def test_it_is_refused_on_spark(con, sharded, tmp_path):
    fill(con, ZAKI)
    con.table("sales").write_parquet(str(tmp_path / "sales.parquet"))
    with incdb.connect(**sharded) as db, pytest.raises(incdb.UsageError, match="Spark"):
        db.baskets(tmp_path / "sales.parquet", **COLUMNS).sequences(0.5).result()
