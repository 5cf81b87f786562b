"""Queries reuse the text that `baskets` parsed, but only while it is what the files hold."""

import pytest
from helpers import item_counts

import incdb

LINES = {"tid": "tid", "item": "item"}
COLUMNS = ["tid", "item", "store"]
ROWS = [("1", "tea", "north"), ("1", "jam", "north"), ("2", "tea", "south")]
COUNTS = {"tea": 2, "jam": 1}


def text_tables(db):
    return db._session.engine.run("FROM duckdb_tables() WHERE table_name LIKE 'incdb_text_%'")


@pytest.mark.every_case
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_queries_and_a_first_build_parse_nothing_again(suffix, db, write, caplog):
    caplog.set_level("DEBUG", "incdb.sql")
    baskets = db.baskets(write(f"sales.{suffix}", COLUMNS, ROWS), **LINES)
    assert "read_csv(" in caplog.text or "read_json_objects(" in caplog.text
    caplog.clear()
    assert item_counts(baskets) == item_counts(baskets) == COUNTS
    assert len(baskets.itemsets(min_count=1).materialize("sets").result()) == 3
    assert "read_csv(" not in caplog.text and "read_json_objects(" not in caplog.text


def test_a_query_may_name_another_column(db, write, parsed):
    baskets = db.baskets(write("sales.csv", COLUMNS, ROWS), **LINES)
    assert len(baskets.itemsets(min_count=1, by="store").result()) == 4
    assert parsed == ["sales.csv"]


def test_a_column_that_one_file_lacks_is_still_refused(db, write, tmp_path):
    write("a.csv", COLUMNS, ROWS)
    write("b.csv", COLUMNS[:2], [("3", "tea")])
    with pytest.raises(incdb.Error, match=r"'store'.*b\.csv"):
        db.baskets(tmp_path, **LINES).itemsets(min_count=1, by="store").result()


def test_a_query_sees_files_that_are_rewritten_added_or_removed(db, write, tmp_path):
    first = write("a.csv", COLUMNS, ROWS)
    baskets = db.baskets(tmp_path, **LINES)
    write("a.csv", COLUMNS, [(tid, item.replace("jam", "ham"), at) for tid, item, at in ROWS])
    assert item_counts(baskets) == {"tea": 2, "ham": 1}
    baskets = db.baskets(tmp_path, **LINES)
    write("b.csv", COLUMNS, [("3", "tea", "north")])
    assert item_counts(baskets) == {"tea": 3, "ham": 1}
    baskets = db.baskets(tmp_path, **LINES)
    first.unlink()
    assert item_counts(baskets) == {"tea": 1}


def test_one_file_may_be_described_in_two_ways(db, write):
    path = write("sales.csv", COLUMNS, ROWS)
    lines = db.baskets(path, **LINES)
    stores = db.baskets(path, tid="tid", item="store")
    assert item_counts(stores) == {"north": 1, "south": 1}
    assert item_counts(lines) == COUNTS


def test_a_failed_call_keeps_nothing_and_spoils_nothing(db, write):
    baskets = db.baskets(write("sales.csv", COLUMNS, ROWS), **LINES)
    other, info = write("other.csv", COLUMNS, ROWS), write("items.csv", ["item"], [("tea",)])
    with pytest.raises(incdb.Error, match="nowhere"):
        db.baskets(other, **LINES, item_info=info, label="nowhere")
    assert item_counts(baskets) == COUNTS
    assert not text_tables(db)
    assert item_counts(db.baskets(other, **LINES)) == COUNTS


def test_only_the_last_source_is_kept(db, write):
    for number in range(3):
        baskets = db.baskets(write(f"{number}.csv", COLUMNS, ROWS), **LINES)
    assert len(text_tables(db)) == 1
    write("2.csv", COLUMNS, ROWS[:1])
    assert item_counts(baskets) == {"tea": 1}
    assert not text_tables(db)


def test_releasing_a_large_table_does_not_fail_the_next_call(db, write, monkeypatch):
    monkeypatch.setattr("incdb.engine.statements._WORTH_RELEASING", 1)
    first = db.baskets(write("a.csv", COLUMNS, ROWS), **LINES)
    second = db.baskets(write("b.csv", COLUMNS, ROWS[:1]), **LINES)
    assert item_counts(second) == {"tea": 1}
    assert item_counts(first) == item_counts(first) == COUNTS
    assert not text_tables(db)


def test_a_filter_with_a_subquery_leaves_one_table(write, parsed):
    path, condition = write("sales.csv", COLUMNS, ROWS), "store IN (SELECT 'south' FROM range(1))"
    with incdb.connect() as db:  # a caller's connection would keep nothing for this filter
        baskets = db.baskets(path, **LINES, row_filter=condition)
        assert len(text_tables(db)) == 1
        assert item_counts(baskets) == {"tea": 1}
    assert parsed == ["sales.csv"]


def test_a_folder_column_of_another_description_gives_no_items(db, tmp_path):
    (folder := tmp_path / "year=2024").mkdir()
    (folder / "survey.csv").write_text("drink,food\ntea,jam\ntea,ham\n")
    baskets = db.baskets(folder, layout="wide")
    db.baskets(folder, layout="wide", customer="year")
    assert item_counts(baskets) == {"drink=tea": 2, "food=jam": 1, "food=ham": 1}


def test_another_description_does_not_choose_the_header(db, tmp_path):
    (path := tmp_path / "survey.csv").write_text("a,b,c\nid,drink,food\n1,tea,jam\n")
    db.baskets(path, layout="wide", tid="id")
    items = item_counts(db.baskets(path, layout="wide"))
    assert set(items) == {"a=id", "a=1", "b=drink", "b=tea", "c=food", "c=jam"}


def test_a_released_table_lasts_until_its_transaction_ends(db, write):
    db.baskets(write("sales.csv", COLUMNS, ROWS), **LINES)
    with db._session.reading():
        db._session.warehouse.kept_text.release()
        assert len(text_tables(db)) == 1
    assert not text_tables(db)
