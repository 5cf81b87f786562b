"""A zero in a column of decimals is a number like any other."""

import json

import openpyxl
import pytest
from helpers import itemsets_of, records, sets

ALONE = "count(S) = 1"
COLUMNS = ("tid", "item", "net")
LINES = [(1, "tea", 2.5), (1, "jam", 0.0), (2, "tea", 2.5), (2, "jam", 3.0)]


def write_csv(path, lines):
    rows = [",".join(COLUMNS), *(f"{tid},{item},{net:.2f}" for tid, item, net in lines)]
    path.write_text("\n".join(rows) + "\n")


def write_jsonl(path, lines):
    path.write_text("".join(json.dumps(dict(zip(COLUMNS, x, strict=True))) + "\n" for x in lines))


def write_xlsx(path, lines):
    book = openpyxl.Workbook()
    for row in (COLUMNS, *lines):
        book.active.append(row)
    book.save(path)


WRITERS = {"csv": write_csv, "jsonl": write_jsonl, "xlsx": write_xlsx}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_zero_is_filtered_and_summed(suffix, db, tmp_path):
    path = tmp_path / f"sales.{suffix}"
    WRITERS[suffix](path, LINES)
    paid = db.baskets(path, tid="tid", item="item", row_filter="net > 0")
    assert itemsets_of(paid.itemsets(min_count=1, where=ALONE)) == {("tea",): 2, ("jam",): 1}
    valued = db.baskets(path, tid="tid", item="item", value="net")
    rows = records(valued.itemsets(min_count=1, where=ALONE))
    assert {row["itemset"][0]: row["value"] for row in rows} == {"tea": 5, "jam": 3}


def test_a_view_survives_its_first_free_item(db, tmp_path):
    write_csv(tmp_path / "a.csv", [(1, "A", 2.5)])
    baskets = db.baskets(tmp_path / "*.csv", tid="tid", item="item", row_filter="net > 0")
    view = baskets.itemsets(min_count=1).materialize("paid")
    write_csv(tmp_path / "b.csv", [(2, "A", 1.25), (2, "B", 0.0)])
    view.refresh()
    assert itemsets_of(view) == sets(A=2)
