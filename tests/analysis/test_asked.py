"""An answer says what was asked."""

from datetime import datetime

import pandas as pd
import pytest
from helpers import lines, sell
from pyarrow import parquet


@pytest.mark.parametrize("is_stored", [False, True], ids=["query", "view"])
def test_an_answer_carries_its_question(con, load, is_stored):
    sell(con, "AB ABCD", datetime(2024, 3, 5, 12))
    sales = load("AB AB AX ABCDE", row_filter="item != 'X' -- returns", max_size=3)
    options = {"where": "count(S) <= $most", "params": {"most": 2}, "min_lift": 0.5}
    rules = sales.rules(0.125, min_confidence=0.7, top=3, per="lhs", **options)
    answer = rules.materialize("rules") if is_stored else rules
    assert answer.question == {
        "Source": "table 'sales' (basket: tid, item: item)",
        "Dates": "2024-01-01 to 2024-03-05",
        "Filter": "only lines where item <> 'X'",
        "Left out": "2 baskets of more than 3 items",
        "Thresholds": "a count of at least 12.5% of all baskets, a confidence of at least 70%, "
        "a lift of at least 0.5",
        "Constraint": "count(S) <= $most, with $most = 2",
        "Kept": "the top 3 by lift for each left side, with ties",
    }
    assert "\nDates: 2024-01-01 to 2024-03-05\n" in repr(answer)
    assert "<p>Constraint: count(S) &lt;= $most" in answer._repr_html_()


def test_a_view_speaks_of_the_baskets_that_it_holds(con, load):
    view = load("AB AB ABC", max_size=2).itemsets(top=1).materialize("sets", window="10 days")
    assert view.question["Thresholds"] == "a count of at least 2 baskets"
    sell(con, "AB", datetime(2024, 2, 1))
    assert (view.question["Dates"], view.question["Left out"][:8]) == ("2024-01-01", "1 basket")
    view.refresh()
    assert (view.question["Dates"], view.question["Left out"][:9]) == ("2024-02-01", "0 baskets")
    assert view.question["Window"] == "the 10 days up to the newest line"


@pytest.mark.parametrize("is_stored", [False, True], ids=["query", "view"])
def test_each_segment_has_its_baskets_and_threshold(db, is_stored):
    stores = [7] * 9 + [None] * 5 + [1, 1, 2]
    sales = pd.DataFrame({"items": [["A"]] * 17, "store": pd.array(stores, "Int64")})
    sets = db.baskets(sales, item="items").itemsets(0.5, min_count=2, by="store")
    answer = sets.materialize("sets") if is_stored else sets
    assert [each[:3] for each in answer.segments] == [(7, 9, 5), (None, 5, 3), (1, 2, 2), (2, 1, 2)]
    assert answer.question == {
        "Source": "the data frame (basket: each row, item: items)",
        "Segments": "each store on its own: 7 (9 baskets, threshold 5), "
        "(none) (5 baskets, threshold 3), 1 (2 baskets, threshold 2), and 1 more",
        "Thresholds": "a count of at least 50% of its segment's baskets and 2 baskets",
    }


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("{}/days/1.parquet", "1.parquet ("),
        ("{}/days/*.parquet", "days/*.parquet ("),
        ("SELECT * FROM '{}/days/1.parquet' WHERE tid > 0", "FROM '1.parquet' WHERE tid > 0 ("),
        ("FROM read_parquet('{}/days/*', filename = 'secret')", "FROM read_parquet(…) ("),
    ],
)
def test_a_source_is_named_without_its_folders_or_arguments(db, tmp_path, source, shown):
    (tmp_path / "days").mkdir()
    parquet.write_table(lines("AB"), tmp_path / "days" / "1.parquet")
    sets = db.baskets(source.format(tmp_path), tid="tid", item="item").itemsets(0.5)
    assert sets.question["Source"].removeprefix("SELECT * ").startswith(shown)


def test_a_comparison_has_its_dates(con, load):
    sell(con, "AB AB A", datetime(2024, 2, 1, 9))
    sets = load("AB C").itemsets(0.5)
    compared = sets.compare(("2024-01-01", "2024-02-01"), ("2024-02-01 08:00", "2024-02-02"))
    assert list(compared.question.items())[1:] == [
        ("Before", "2024-01-01 to 2024-01-31 (2 baskets, threshold 1)"),
        ("After", "from 2024-02-01 08:00:00 until 2024-02-02 00:00:00 (3 baskets, threshold 2)"),
        ("Thresholds", "a count of at least 50% of a period's baskets"),
    ]
    digest = sets.materialize("sets").digest("day", against=31)
    assert digest.question["After"] == "2024-02-01 (3 baskets, threshold 2)"
    assert "5% at most are false alarms" in digest.question["Kept"]


def test_trends_say_what_their_periods_are(con, load):
    sets = load("AB AB AB AB").itemsets(0.5)
    view = sets.materialize("sets")
    sell(con, "C C C", datetime(2024, 2, 3))
    sell(con, "C C", datetime(2024, 3, 31))
    view.refresh()
    monthly = sets.trends("2024-02-01", "month")
    assert monthly.heading() == "4 itemsets by when they were frequent"
    assert monthly.question["Dates"] == "2024-01-01 to 2024-03-31"
    assert monthly.question["Periods"] == (
        "0 is the 4 baskets before; 1 to 2 are months of 2 to 3 baskets, from 2024-02-01 on. "
        "To be frequent in a period, a set needs at least 2 baskets"
    )
    recent = view.trends().question["Periods"]
    assert recent.startswith("0 is the 4 baskets before; 1 is 5 baskets, last added.")


def test_related_items_are_printed_with_their_question(load):
    printed = repr(load("AB AB C").related(n=1))
    assert printed.startswith("2 pairs from 3 baskets\n")
    assert " 0.04587 " in printed  # (2 - 0.8) / ((2 + 20) * 2**0.25), rounded
    assert printed.endswith("Kept: each item's 1 best partner by score")
