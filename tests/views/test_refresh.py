"""Particular changes to a source, and what a refresh makes of them."""

from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import START, changes_of, itemsets_of, lines, sell, sets

import incdb


def moved(run):
    return run.baskets_added, run.baskets_removed


@pytest.fixture
def files(db, tmp_path):
    """A view of a folder that holds two Parquet files."""
    pq.write_table(lines("AB AB"), tmp_path / "1.parquet")
    pq.write_table(lines("AC C", 3), tmp_path / "2.parquet")
    sales = db.baskets(str(tmp_path), tid="tid", item="item")
    return sales.itemsets(min_count=2).materialize("often")


@pytest.mark.parametrize("strategy", ["icap", "nfup"])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("insert into sales values (101, 'A', null)", (1, 0)),
        ("delete from sales where tid = 1", (0, 1)),
        ("update sales set item = 'Z' where tid = 1 and item = 'B'", (1, 1)),
    ],
)
def test_a_small_change_does_not_read_the_history(change, expected, strategy, con, load):
    query = load(["AB"] * 60 + ["AC"] * 40).itemsets(0.3)
    view = query.materialize("often", slack=0.5, strategy=strategy)
    con.execute(change)
    run = view.refresh(strategy)
    assert (run.strategy, moved(run), run.history_passes) == (strategy, expected, 0)
    view.verify()


def test_nfup_verifies_newcomers_in_one_pass(con, load):
    query = load(["AB"] * 90 + ["CD"] * 10).itemsets(0.3)
    view = query.materialize("often", slack=0.3, strategy="nfup")
    sell(con, ["CD"] * 40)
    run = view.refresh("nfup")
    assert (run.strategy, run.history_passes) == ("nfup", 1)
    assert itemsets_of(view) == sets(A=90, B=90, AB=90, C=50, D=50, CD=50)


def test_compaction_moves_no_basket(files, tmp_path):
    rows = pq.read_table(tmp_path)
    for path in tmp_path.iterdir():
        path.unlink()
    pq.write_table(rows, tmp_path / "all.parquet")
    assert moved(files.refresh()) == (0, 0)


def test_a_late_line_in_another_file_joins_its_basket(files, tmp_path):
    pq.write_table(lines("A", 4), tmp_path / "3.parquet")
    assert moved(files.refresh()) == (1, 1)
    assert changes_of(files.changes()) == sets(AC="added")
    (tmp_path / "3.parquet").unlink()
    assert moved(files.refresh()) == (1, 1)
    assert changes_of(files.changes()) == sets(AC="removed")


def test_a_file_rewritten_at_once_with_the_same_size(files, tmp_path):
    pq.write_table(lines("AD D", 3), tmp_path / "2.parquet")
    files.refresh()
    assert itemsets_of(files) == sets(A=3, B=2, AB=2, D=2)


@pytest.mark.parametrize("mishap", ["no files", "half a file"])
def test_an_unreadable_folder_is_an_error_and_not_a_deletion(mishap, files, tmp_path):
    before = files.fetchall()
    for path in tmp_path.iterdir():
        if mishap == "no files":
            path.unlink()
        else:
            path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(incdb.Error):
        files.refresh()
    assert files.fetchall() == before


def test_a_source_empties_and_fills_again(files, tmp_path):
    (tmp_path / "2.parquet").unlink()
    pq.write_table(lines([]), tmp_path / "1.parquet")
    assert moved(files.refresh()) == (0, 4)
    assert (files.fetchall(), files.baskets) == ([], 0)
    pq.write_table(lines("E E"), tmp_path / "2.parquet")
    assert moved(files.refresh()) == (2, 0)
    assert itemsets_of(files) == sets(E=2)


def test_a_relative_path_survives_a_change_of_directory(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pq.write_table(lines("A"), "1.parquet")
    view = db.baskets("*.parquet", tid="tid", item="item").itemsets(1).materialize("often")
    pq.write_table(lines("A", 2), "2.parquet")
    monkeypatch.chdir(tmp_path.parent)
    view.refresh()
    assert itemsets_of(view) == sets(A=2)


def test_a_select_is_run_again(con, db):
    sell(con, "AB AB AZ")
    sales = db.baskets("select tid, item from sales where item != 'Z'", tid="tid", item="item")
    view = sales.itemsets(1).materialize("always")
    con.execute("update sales set item = 'B' where item = 'Z'")
    assert moved(view.refresh()) == (1, 1)
    assert itemsets_of(view) == sets(A=3, B=3, AB=3)


def test_append_only_follows_new_baskets_and_late_lines(con, load):
    view = load("AB A").itemsets(min_count=2).materialize("often", append_only=True)
    sell(con, "AB", START + timedelta(1))
    con.execute("insert into sales values (2, 'B', ?)", [START + timedelta(1)])
    assert moved(view.refresh()) == (2, 1)
    assert itemsets_of(view) == sets(A=3, B=3, AB=3)


def test_a_window_holds_lines_and_moves_both_ways(con, load):
    view = load("AB").itemsets(min_count=1).materialize("recent", window="10 days")
    con.execute("insert into sales values (1, 'C', ?), (2, 'D', null)", [START + timedelta(10)])
    assert moved(view.refresh()) == (1, 1)
    assert itemsets_of(view) == sets(C=1)
    con.execute("delete from sales where item = 'C'")
    view.refresh()
    assert itemsets_of(view) == sets(A=1, B=1, AB=1)


def test_an_attribute_that_the_view_does_not_use_costs_nothing(con, shop):
    view = shop.itemsets(0.2, where="S.price >= 20").materialize("dear")
    con.execute("update products set note = 'new', type = 'Other'")
    run = view.refresh()
    assert (run.strategy, run.history_passes) == ("none", 0)


def test_a_price_change_moves_items_across_a_constraint(con, shop):
    view = shop.itemsets(0.2, where="S.price >= 20").materialize("dear")
    con.execute("update products set price = 60 - price where item in ('A', 'C')")
    assert moved(view.refresh()) == (0, 0)
    assert changes_of(view.changes()) == sets(A="added", AB="added", C="removed", BC="removed")


def test_a_first_negative_price_undoes_pruning_by_sum(db, tmp_path):
    sales, products = tmp_path / "sales.parquet", tmp_path / "products.parquet"
    pq.write_table(lines("AB AB"), sales)
    pq.write_table(pa.table({"item": ["A", "B"], "price": [60, 20]}), products)
    baskets = db.baskets(str(sales), tid="tid", item="item", item_info=str(products))
    view = baskets.itemsets(1, where="sum(S.price) <= 50").materialize("cheap")
    pq.write_table(pa.table({"item": ["A", "B"], "price": [60, -20]}), products)
    view.refresh("icap")
    assert itemsets_of(view) == sets(B=2, AB=2)
