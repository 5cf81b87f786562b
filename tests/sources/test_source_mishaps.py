"""Sources that break, change shape or move."""

import shutil

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of
from night import Shop, load, often, published

import incdb
from incdb.sources.rows import Rows


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


@pytest.fixture
def db(shop):
    with shop.connect() as db:
        yield db


@pytest.fixture
def warehouse(shop):
    path = shop.folder / "shop.duckdb"
    load(path, pq.read_table(shop.sales))
    return path


def execute(path, statement):
    with duckdb.connect(path) as con:
        con.execute(statement)


def check_refused(view, old, match):
    with pytest.raises(incdb.SourceError, match=match):
        view.refresh()
    assert itemsets_of(view) == old


def check_not_mined_again(shop, db):
    run = db.view("often").refresh()
    assert (run.strategy, run.baskets_added, run.baskets_removed) == ("none", 0, 0)
    shop.check_next_refresh(db)


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_half_written_file(share, shop, db):
    view, old = shop.create(db), shop.answer()
    path = shop.deliver()
    whole = path.read_bytes()
    path.write_bytes(whole[: int(len(whole) * share)])
    check_refused(view, old, path.name)
    path.write_bytes(whole)
    shop.check_next_refresh(db)


def test_a_file_replaced_while_it_is_read(shop, db, monkeypatch):
    view, old = shop.create(db), shop.answer()
    path, bring = shop.deliver(), Rows.bring

    def replace_then_bring(rows, select):
        pq.write_table(pa.concat_tables([pq.read_table(path), shop.draw(9)]), shop.folder / "new")
        (shop.folder / "new").replace(path)
        return bring(rows, select)

    with monkeypatch.context() as patch:
        patch.setattr(Rows, "bring", replace_then_bring)
        check_refused(view, old, "changed while it was being read")
    shop.check_next_refresh(db)


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_vanished_folder_does_not_empty_the_view(leaves_mount_point, shop, db):
    view, old = shop.create(db), shop.answer()
    away = shop.sales.rename(shop.folder / "away")
    if leaves_mount_point:
        shop.sales.mkdir()
    check_refused(view, old, "sales")
    away.replace(shop.sales)
    shop.deliver()
    shop.check_next_refresh(db)


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ("drop ts", "ts"),
        ("rename item to sku", "item"),
        ("alter tid type text", "tid"),
        ("alter item type integer using ascii(item)", "item"),
        ("alter ts type text", "ts"),
    ],
)
def test_a_changed_column_is_named(change, column, shop, warehouse):
    with incdb.connect(warehouse, state=shop.state) as db:
        view, old = often(db).materialize("often"), shop.answer()
        load(warehouse, shop.draw(20))
        execute(warehouse, f"create table saved as from sales; alter table sales {change}")
        check_refused(view, old, f"'{column}'")
        execute(warehouse, "create or replace table sales as from saved")
        shop.check_next_refresh(db)


def test_a_file_that_lacks_a_column_is_named(shop, db):
    view, old = shop.create(db), shop.answer()
    path = shop.deliver()
    rows = pq.read_table(path)
    pq.write_table(rows.rename_columns(["tid", "sku", "ts"]), path)
    check_refused(view, old, f"'item'.*{path.name}")
    pq.write_table(rows, path)
    shop.check_next_refresh(db)


def test_a_widened_column_just_works(shop, warehouse):
    with incdb.connect(warehouse, state=shop.state) as db:
        view = often(db).materialize("often")
        execute(warehouse, "alter table sales alter tid type bigint")
        load(warehouse, shop.draw(20))
        run = view.refresh()
        assert (run.baskets_added, run.baskets_removed) == (20, 0)
        assert itemsets_of(view) == shop.answer()


@pytest.mark.parametrize("source", ["sales/*.parquet", "from 'sales/*.parquet'", "lines"])
@pytest.mark.parametrize("database", ["file", "apart", "caller"])
def test_a_relative_source_from_another_directory(source, database, shop, con, monkeypatch):
    given = con if database == "caller" else "shop.duckdb"
    monkeypatch.chdir(shop.folder)
    lines = "create view lines as from 'sales/*.parquet'"
    execute(shop.folder / "shop.duckdb", lines)
    con.execute(lines)
    with incdb.connect(given, state=None if database == "file" else "state.duckdb") as db:
        shop.create(db, source=source, publish="often.parquet")
        monkeypatch.chdir(shop.folder.parent)
        shop.deliver()
        shop.check_next_refresh(db)
        db.view("often").verify()
        assert db.sql("select current_setting('file_search_path')").fetchall() == [("",)]
    assert con.sql("select current_setting('file_search_path')").fetchall() == [("",)]
    assert published(shop.published) == shop.answer()


@pytest.mark.parametrize(
    "source", ["{}/sales", "sales/*.parquet", "from '{}/sales/*.parquet'", "from 'sales/*.parquet'"]
)
def test_a_whole_project_moves(source, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(shop.folder)
    with shop.connect() as db:
        shop.create(db, source=source.format(shop.folder), publish=shop.published)
    monkeypatch.chdir(tmp_path)
    moved = shop.folder.rename(tmp_path / "it's moved")
    shop.sales, shop.state = moved / "sales", moved / "state.duckdb"
    with shop.connect() as db:
        assert db.relocate("shop", moved) == ["often"]
        check_not_mined_again(shop, db)
        shop.deliver()
        shop.check_next_refresh(db)
    assert published(moved / "often.parquet") == shop.answer()


@pytest.mark.slow
def test_a_table_is_renamed_and_then_exported(shop, warehouse):
    with incdb.connect(warehouse, state=shop.state) as db:
        often(db).materialize("often")
        often(db).materialize("twin")
        execute(warehouse, "alter table sales rename to lines")
        for old, new in [("sales", "lines"), ("lines", shop.sales)]:
            assert db.relocate(old, new) == ["often", "twin"]
            check_not_mined_again(shop, db)


def test_the_warehouse_moves(shop, warehouse):
    with incdb.connect(warehouse, state=shop.state) as db:
        often(db).materialize("often")
    moved = warehouse.rename(shop.folder / "moved.duckdb")
    with shop.connect() as db:
        check_refused(db.view("often"), shop.answer(), "relocate")
        db.relocate(warehouse, moved)
        check_not_mined_again(shop, db)


def test_the_item_info_moves(shop, db):
    info = shop.folder / "products.parquet"
    pq.write_table(pa.table({"item": list("ABCDEFGHIJ"), "price": range(10)}), info)
    baskets = db.baskets(shop.sales, tid="tid", item="item", item_info=info)
    view = baskets.itemsets(0.1, where="S.price < 5").materialize("cheap")
    db.relocate(info, info.rename(shop.folder / "items.parquet"))
    assert view.refresh().strategy == "none"
    view.verify()


def test_a_wrong_move_changes_nothing(shop, db):
    shop.create(db)
    with pytest.raises(incdb.UsageError, match="No view reads 'elsewhere'"):
        db.relocate("elsewhere", shop.sales)
    for old in (shop.sales, shop.folder):
        with pytest.raises(incdb.SourceError, match="nowhere"):
            db.relocate(old, shop.folder / "nowhere")
    check_not_mined_again(shop, db)


@pytest.mark.slow
def test_each_view_keeps_its_own_warehouse(shop, warehouse):
    other = shutil.copy(warehouse, shop.folder / "other.duckdb")
    execute(other, "delete from sales where tid > 5")
    for path, name in [(warehouse, "often"), (other, "few")]:
        with incdb.connect(path, state=shop.state) as db:
            often(db).materialize(name)
    for connection in [{"database": other, "state": shop.state}, {"database": shop.state}]:
        with incdb.connect(**connection) as db:
            check_not_mined_again(shop, db)
