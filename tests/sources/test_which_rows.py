"""Which files a path stands for, which table a name does, and which columns must be there."""

import json
import shutil

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sets

import incdb

AB = sets(A=1, B=1, AB=1)


def write(path, rows="AB", first=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(lines(rows, first) if isinstance(rows, str) else pa.table(rows), path)


def query(db, source, **options):
    return db.baskets(source, **{"tid": "tid", "item": "item"} | options).itemsets(min_count=1)


def found(db, source, **options):
    return itemsets_of(query(db, source, **options))


@pytest.mark.parametrize("folder", ["p[3]", "p*", "p?"])
@pytest.mark.parametrize("start", ["", "/"])
def test_a_folder_is_taken_by_its_own_name(start, folder, db, tmp_path):
    write(tmp_path / "p3" / "other.parquet", "Z", 9)
    write(tmp_path / folder / "a.parquet")
    view = query(db, f"{start}{tmp_path / folder}").materialize("v")
    write(tmp_path / folder / "b.parquet", "A", 2)
    view.refresh()
    assert itemsets_of(view) == sets(A=2, B=1, AB=1)


def test_a_path_through_a_link_goes_where_the_system_does(db, tmp_path):
    write(tmp_path / "real" / "sales" / "a.parquet")
    write(tmp_path / "sales" / "a.parquet", "Z")
    (tmp_path / "real" / "deep").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "real" / "deep")
    assert found(db, f"{tmp_path}/link/../sales") == AB


@pytest.mark.parametrize(
    ("mark", "told"),
    [
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/00001-a.metadata.json", "Iceberg.*iceberg://"),
        ("metadata/v1.metadata.json.gz", "Iceberg"),
        ("_delta_log/00000000000000000000.json", "Delta"),
    ],
)
def test_a_lake_tables_files_are_never_plain_parquet(mark, told, db, tmp_path):
    write(tmp_path / "t" / "data" / "a.parquet")
    (tmp_path / "link").symlink_to(tmp_path / "t" / "data")
    view = query(db, tmp_path / "t" / "data").materialize("v")
    (tmp_path / "t" / mark).parent.mkdir()
    (tmp_path / "t" / mark).write_text(json.dumps({}))
    with pytest.raises(incdb.SourceError, match=told):
        view.refresh()
    for source in ("t/data", "t/data/a.parquet", "t/*/*.parquet", "**/*.parquet", "", "link"):
        with pytest.raises(incdb.SourceError, match=told):
            found(db, f"{tmp_path}/{source}")


def test_a_ducklakes_files_are_never_plain_parquet(db, tmp_path):
    write(tmp_path / "main" / "t" / "ducklake-0197a5c1-2f4e-7b3a-9c1d-5e6f7a8b9c0d.parquet")
    for source in (tmp_path, f"{tmp_path}/main/t/*.parquet"):
        with pytest.raises(incdb.SourceError, match="Attach the DuckLake"):
            found(db, source)


def test_plain_files_beside_a_lake_table_are_read(db, tmp_path):
    write(tmp_path / "t" / "a.parquet", "Z")
    (tmp_path / "t" / "_delta_log").mkdir()
    write(tmp_path / "a.parquet")
    assert found(db, f"{tmp_path}/*.parquet") == AB


@pytest.mark.parametrize("source", ["", "*", "*.parquet", "**/*.parquet", "**"])
def test_unfinished_work_is_skipped_by_folders_and_globs_alike(source, db, tmp_path):
    write(tmp_path / "_g" / "a.parquet")
    for hidden in ("_b.parquet", ".c.parquet", "_temporary/0/p.parquet", ".staging/p.parquet"):
        write(tmp_path / "_g" / hidden, "Z", 2)
    assert found(db, f"{tmp_path}/_g/{source}") == AB


@pytest.mark.parametrize("source", ["_b.parquet", "_*.parquet"])
def test_a_hidden_name_counts_if_it_is_spelled_out(source, db, tmp_path):
    write(tmp_path / "_b.parquet")
    assert found(db, f"{tmp_path}/{source}") == AB


def test_parquet_needs_no_suffix_and_other_files_are_named(db, tmp_path):
    write(tmp_path / "000000_0")
    assert found(db, tmp_path) == found(db, tmp_path / "000000_0") == AB
    write(tmp_path / "part-0.parquet", "A", 2)
    for name in ("late.csv", "README", "_SUCCESS", ".part-0.parquet.crc"):
        (tmp_path / name).write_text("tid,item\n3,Z\n")
    result = query(db, tmp_path)
    assert itemsets_of(result) == sets(A=2, B=1, AB=1)
    (note,) = result.notes
    assert note.endswith(": README, late.csv.")


def test_parquet_with_an_odd_suffix_is_read_if_it_is_named(db, tmp_path):
    write(tmp_path / "sales.2024")
    assert found(db, tmp_path / "sales.2024") == AB


@pytest.mark.parametrize("source", ["x", "x/*.parquet", "x/a.parquet", ""])
def test_folders_above_the_source_are_no_columns(source, db, tmp_path):
    write(tmp_path / "store=1" / "up" / "item=all" / "x" / "a.parquet")
    path = f"{tmp_path}/store=1/up/item=all/{source}"
    assert found(db, path) == AB
    with pytest.raises(incdb.MissingError, match="store"):
        found(db, path, row_filter="store = 1")


def test_one_partition_of_a_table_has_its_columns_only_when_they_are_named(db, tmp_path):
    write(folder := tmp_path / "year=2024" / "store=7" / "a.parquet", {"tid": [1], "item": ["A"]})
    assert found(db, folder.parent, row_filter="year = 2024 and store = 7") == sets(A=1)
    assert found(db, folder.parent, layout="wide", item=None) == {("item=A",): 1}


def test_partition_values_stay_as_they_are_written(db, tmp_path):
    for store in ("7", "007"):
        write(tmp_path / f"store={store}" / "a.parquet")
    assert found(db, tmp_path, tid=["store", "tid"]) == sets(A=2, B=2, AB=2)


def test_many_files_are_read_in_several_scans(db, tmp_path, monkeypatch):
    monkeypatch.setattr("incdb.sources.scan._FILES_PER_SCAN", 1)
    for store in range(9):
        write(tmp_path / f"store={store}" / "a.parquet", "A", store)
    assert found(db, tmp_path, row_filter="store = tid") == sets(A=9)


def test_an_unchanged_files_footer_is_not_read_again(db, tmp_path, caplog):
    for number in range(3):
        write(tmp_path / f"old{number}.parquet", first=number)
    baskets = db.baskets(tmp_path, tid="tid", item="item")
    source, session = baskets._dataset.source, baskets._session
    with session.reading() as state:
        with source.open(session.warehouse, state.engine) as first:
            first.types()
            memo = first.rows.memo
        write(tmp_path / "new.parquet", first=3)
        with caplog.at_level("DEBUG"), source.open(session.warehouse, state.engine, memo) as again:
            select = again.select(again.types(), [str(tmp_path / "new.parquet")])
            assert state.engine.count(select) == 2
    assert "new.parquet" in caplog.text
    assert ".parquet" not in caplog.text.replace("new.parquet", "")


def tables(con, *names):
    for name in names:
        schema = name.partition('"')[0].rpartition(".")[0]
        con.execute(f"create schema if not exists {schema}")
        con.execute(f"create table {name} as select 1 as tid, '{name}' as item")


@pytest.mark.parametrize(
    ("names", "setting", "given"),
    [
        (["main.sales", "archive.sales", "mart.other"], "use mart", "sales"),
        (["dev.sales", "prod.sales"], "set search_path = 'main,prod'", "sales"),
        (["main.sales", "prod.sales"], "set search_path = 'prod,main'", "SALES"),
        (["main.sales", "lake.main.sales"], "use lake", "main.sales"),
        (["lake.main.sales", "lake.archive.sales"], "", "lake.sales"),
        (['main."a.b"', "a.b"], "", '"a.b"'),
        (['main."a.b"', "a.b"], "", "a.b"),
        (['main."É"', 'main."é"'], "", "é"),
    ],
)
@pytest.mark.parametrize("is_apart", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_name_means_what_it_does_to_duckdb(names, setting, given, is_apart, con, tmp_path):
    con.execute("attach ':memory:' as lake")
    tables(con, *names)
    con.execute(setting)
    expected = {con.execute(f"select item from {given}").fetchone(): 1}
    with incdb.connect(con, state=tmp_path / "state.duckdb" if is_apart else None) as db:
        assert found(db, given) == found(db, f"from {given}") == expected
        view = query(db, given).materialize("v")
        con.execute("use memory.main")
        con.execute("create temp table sales as select 1 as tid, 'temporary' as item")
        view.refresh()
        assert itemsets_of(view) == expected


def test_a_name_that_duckdb_refuses_is_refused(con, db):
    tables(con, "a.dup", "b.dup")
    with pytest.raises(incdb.MissingError, match=r"memory\.a\.dup.*memory\.b\.dup"):
        found(db, "dup")


def test_a_view_follows_its_warehouse_to_a_new_file_name(shop_file, tmp_path):
    with incdb.connect(shop_file) as db:
        before = itemsets_of(query(db, "sales").materialize("v"))
    with incdb.connect(shutil.move(shop_file, tmp_path / "renamed.duckdb")) as db:
        assert db.view("v").refresh().strategy == "none"
        assert itemsets_of(db.view("v")) == before


@pytest.mark.parametrize(
    ("row_filter", "old", "new", "named"),
    [
        ("quantity > 0", {"quantity": [1]}, {"qty": [1]}, "quantity"),
        ('"Unit Price" > 0', {"Unit Price": [1]}, {"price": [1]}, "Unit Price"),
        ("user != 'x'", {"user": ["a"]}, {"who": ["a"]}, "user"),
        ("sale.quantity > 0", {"sale": [{"quantity": 1}]}, {"sale": [{"qty": 1}]}, "quantity"),
        ("n in (select 1)", {"n": [1]}, {"m": [1]}, "'n'"),
        ("columns('^n') > 0", {"n": [1]}, {"m": [1]}, "n"),
    ],
)
def test_each_file_must_have_what_the_filter_reads(row_filter, old, new, named, db, tmp_path):
    write(tmp_path / "a.parquet", {"tid": [1], "item": ["A"], **old})
    view = query(db, tmp_path, row_filter=row_filter).materialize("v")
    write(tmp_path / "b.parquet", {"tid": [2], "item": ["B"], **new})
    for read in (view.refresh, lambda: found(db, tmp_path, row_filter=row_filter)):
        with pytest.raises(incdb.SourceError, match=r"b\.parquet") as caught:
            read()
        assert named in str(caught.value).replace(str(tmp_path), "")
    assert itemsets_of(view) == sets(A=1)


def test_each_file_must_have_the_field_that_is_the_item(db, tmp_path):
    write(tmp_path / "a.parquet", {"tid": [1], "lines": [[{"sku": "A"}]]})
    view = query(db, tmp_path, item="lines.sku").materialize("v")
    write(tmp_path / "b.parquet", {"tid": [2], "lines": [[{"n": 1, "sku": "A"}]]})
    view.refresh()
    write(tmp_path / "c.parquet", {"tid": [3], "lines": [[{"code": "A"}]]})
    with pytest.raises(incdb.SourceError, match=r"'lines\.sku' in .*c\.parquet"):
        view.refresh()
    assert itemsets_of(view) == sets(A=2)


@pytest.mark.parametrize("twin", ["item", "Item"])
def test_a_frame_must_have_a_named_column_once(twin, db):
    cells = [[1], ["B"], ["A"]]
    with pytest.raises(incdb.SourceError, match="Rename one"):
        query(db, pa.table(cells, ["tid", twin, "item"]).to_pandas())
    assert found(db, pa.table([*cells, ["A"]], ["tid", "x", "X", "item"])) == sets(A=1)


def test_files_may_differ_in_columns_that_nothing_reads(db, tmp_path):
    write(tmp_path / "a.parquet", {"tid": [1], "item": ["A"], "n": [1], "note": ["x"]})
    write(tmp_path / "b.parquet", {"ITEM": ["B"], "N": [2.5], "tid": [2], "note": [[1]]})
    assert found(db, tmp_path, row_filter="n > 0") == sets(A=1, B=1)


@pytest.mark.every_case
@pytest.mark.parametrize("argument", ["item_key", "level", "label"])
def test_each_file_of_item_info_must_have_what_is_used(argument, db, tmp_path):
    write(tmp_path / "sales.parquet")
    write(tmp_path / "info" / "a.parquet", {"item": ["A"], "name": ["A"]})
    write(tmp_path / "info" / "b.parquet", {"item": ["B"], "title": ["B"]})
    with pytest.raises(incdb.SourceError, match=r"'name' in .*b\.parquet"):
        found(db, tmp_path / "sales.parquet", item_info=tmp_path / "info", **{argument: "name"})


def test_each_file_of_item_info_must_have_what_where_reads(db, tmp_path):
    write(tmp_path / "info" / "a.parquet", {"item": ["A"], "price": [1]})
    sales = db.baskets(lines("AB"), tid="tid", item="item", item_info=tmp_path / "info")
    cheap = sales.itemsets(min_count=1, where="max(S.price) < 5")
    view = cheap.materialize("v")
    write(tmp_path / "info" / "b.parquet", {"item": ["B"], "cost": [1]})
    for read in (view.refresh, cheap.fetchall):
        with pytest.raises(incdb.SourceError, match=r"'price' in .*b\.parquet"):
            read()


def test_a_table_offers_its_rowid_unless_a_column_hides_it(con, db):
    con.execute("create table plain (tid int, item text); create view seen as from plain")
    con.execute("create table hidden (tid int, item text, RowId int)")
    positions = {}
    for name in ("plain", "seen", "hidden"):
        source = db.baskets(name, tid="tid", item="item")._dataset.source
        with db._session.reading() as state, source.open(db._session.warehouse, state.engine) as it:
            positions[name] = it.rows.position
    assert positions == {"plain": "rowid", "seen": None, "hidden": None}
    with pytest.raises(duckdb.BinderException):
        con.execute("select rowid from seen")
