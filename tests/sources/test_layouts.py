"""A basket per line, one-hot and wide tables, and what pandas frames hold."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, sets

import incdb

ANSWER = sets(A=3, B=2, AB=2)
FLAGS = pd.DataFrame({"A": [1, 1, 1, 0], "B": [1, 1, 0, 0]})


def every(baskets):
    return itemsets_of(baskets.itemsets(min_count=1))


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("b.dat", "A B \nB  A A\r\n\nA \n", {}),
        ("b.csv", "A\nA,B\nB, A,,\n,,\n", {}),
        ("b.csv", '"A"\n"A";"B"\nB;A\n', {}),
        ("b.txt", "A\nA B\nB A", {"delimiter": " "}),
    ],
)
def test_a_basket_per_line(name, text, options, db, tmp_path):
    (tmp_path / name).write_text(text)
    query = db.baskets(tmp_path / name, layout="basket", **options).itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets) == (ANSWER, 3)


def test_an_unclear_delimiter_is_asked_for(db, tmp_path):
    (path := tmp_path / "b.csv").write_text('"a,b";007\n7\n')
    with pytest.raises(incdb.Error, match="delimiter=';'"):
        db.baskets(path, layout="basket")
    found = every(db.baskets(path, layout="basket", delimiter=";"))
    assert set(found) == {("a,b",), ("007",), ("7",), ("007", "a,b")}


def test_a_view_follows_a_file_of_baskets(db, tmp_path):
    (path := tmp_path / "b.dat").write_text("A B\nA\nC\n")
    view = db.baskets(path, layout="basket").itemsets(min_count=1).materialize("every")
    path.write_text("A\nA B\nA B\n")
    run = view.refresh()
    assert (itemsets_of(view), run.baskets_added, run.baskets_removed) == (ANSWER, 1, 1)


def test_chess_as_fimi_has_it(db, shared):
    lines = [set(line.split()) for line in (shared / "fimi/chess.dat").read_text().splitlines()]
    query = db.baskets(shared / "fimi/chess.dat", layout="basket").itemsets(0.95)
    found = itemsets_of(query)
    assert (query.baskets, len(found)) == (3196, 77)
    assert found == {itemset: sum(line >= set(itemset) for line in lines) for itemset in found}


@pytest.mark.parametrize(
    "convert",
    [
        lambda flags: flags,
        lambda flags: flags.astype(bool),
        lambda flags: flags.where(flags == 1),
        lambda flags: flags.astype(bool).astype(pd.SparseDtype(bool)),
        lambda flags: pa.Table.from_pandas(flags.set_axis(list("wxyz"))),
        lambda flags: pytest.importorskip("polars").from_pandas(flags).lazy(),
    ],
)
def test_one_hot_frames(convert, db):
    query = db.baskets(convert(FLAGS), layout="onehot").itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets) == (ANSWER, 4)


@pytest.mark.every_case
@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_one_hot_csv_as_pandas_saves_it(kind, db, tmp_path):
    FLAGS.astype(kind).to_csv(tmp_path / "flags.csv")
    assert every(db.baskets(tmp_path / "flags.csv", layout="onehot")) == ANSWER


def test_a_one_hot_view_follows_new_rows_and_columns(con, db):
    con.execute("create table flags as select * from (values (1, true), (2, true)) t (id, A)")
    view = db.baskets("flags", tid="id", layout="onehot").itemsets(min_count=1).materialize("v")
    con.execute("alter table flags add B int default 1; insert into flags values (3, true, 0)")
    view.refresh()
    assert itemsets_of(view) == ANSWER


def test_a_column_that_is_no_flag_is_named(db):
    frame = FLAGS.assign(bill=[1, 2, 3, 4])
    with pytest.raises(incdb.Error, match="'bill' holds '2'"):
        every(db.baskets(frame, layout="onehot"))
    assert every(db.baskets(frame, layout="onehot", item=["A", "b"])) == ANSWER
    with pytest.raises(incdb.Error, match="'A' and 'a'"):
        db.baskets(FLAGS.assign(a=1), layout="onehot")


def test_wide_items_are_column_and_value(db):
    people = pd.DataFrame({"it's": ["a", "a", None], "age": pd.cut([5, 25, 26], [0, 18, 99])})
    query = db.baskets(people, layout="wide").itemsets(min_count=2)
    assert (itemsets_of(query), query.baskets) == ({("it's=a",): 2, ("age=(18, 99]",): 2}, 3)


def test_a_wide_csv_keeps_its_values_as_written(db, tmp_path):
    (path := tmp_path / "w.csv").write_text("Survey;;\nzip;size;kids\n007;1,50;\n007;1,50;2\n")
    found = itemsets_of(db.baskets(path, layout="wide").itemsets(1))
    assert set(found) == {("zip=007",), ("size=1,50",), ("size=1,50", "zip=007")}


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({}, "Give item"),
        ({"layout": "one-hot"}, "'onehot'"),
        ({"layout": "basket"}, "text files"),
        ({"layout": "wide", "decimal": ","}, "not CSV"),
        ({"layout": "wide", "level": "kind"}, "give item_info"),
    ],
)
def test_arguments_that_do_not_fit(arguments, told, db):
    with pytest.raises(incdb.Error, match=told):
        db.baskets(FLAGS, **arguments)


def test_a_pandas_index_can_be_the_tid_and_sets_are_lists(db):
    frame = pd.DataFrame({"bill": [1, 1, 2, 3], "items": [{"A"}, {"B"}, {"A", "B"}, {"A"}]})
    assert every(db.baskets(frame.set_index("bill"), tid="bill", item="items")) == ANSWER


@pytest.mark.parametrize(("late", "usual"), [(2.6, 1), ("x", "1")])
def test_a_late_odd_value_in_a_column_of_objects(late, usual, db):
    items = pd.Series([1] * 4321 + [late] + [1] * 678, dtype=object)
    frame = pd.DataFrame({"tid": range(5000), "item": items})
    assert every(db.baskets(frame, tid="tid", item="item")) == {(usual,): 4999, (late,): 1}


def test_a_file_name_is_not_a_pattern(db, tmp_path):
    for tid, name in enumerate(["a[1].parquet", "a1.parquet", "a*.parquet"]):
        pq.write_table(pa.table({"tid": [tid], "item": [name]}), tmp_path / name)
    view = db.baskets(tmp_path, tid="tid", item="item").itemsets(min_count=1).materialize("v")
    pq.write_table(pa.table({"tid": [0], "item": ["new"]}), tmp_path / "a[1].parquet")
    view.refresh()
    assert itemsets_of(view) == {("new",): 1, ("a1.parquet",): 1, ("a*.parquet",): 1}


def test_numbers_in_a_dat_file_are_apart_by_spaces_and_tabs_alike(db, tmp_path):
    (path := tmp_path / "b.dat").write_text("1 2\t3\n2 1\t\n")
    found = db.baskets(path, layout="basket").itemsets(min_count=2).df()
    assert [list(map(str, items)) for items in found.itemset] == [["1"], ["2"], ["1", "2"]]
