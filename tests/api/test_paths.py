"""A path that cannot be used is refused, and no output replaces what incdb reads."""

from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

import incdb


@pytest.fixture(autouse=True)
def folder(shop_file, monkeypatch):
    monkeypatch.chdir(shop_file.parent)
    Path("lines").mkdir()
    with duckdb.connect(shop_file) as connection:
        connection.execute("copy sales to 'lines/a.parquet'")


def itemsets(db, source="lines"):
    return db.baskets(source, tid="tid", item="item").itemsets(0.2)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("state", [None, "views.duckdb"])
@pytest.mark.parametrize("path", ["shop.duckdb", "lines/a.parquet", "lines/new.parquet"])
def test_to_parquet_never_touches_an_input(path, state):
    with incdb.connect("shop.duckdb", state=state) as db:
        query, before = itemsets(db), files()
        for rows in (query, query.result()):
            with pytest.raises(incdb.UsageError, match="which incdb uses"):
                rows.to_parquet(path)
        assert files() == before
        query.materialize("often")
    with incdb.connect("shop.duckdb", state=state) as db:
        with pytest.raises(incdb.UsageError, match="which incdb uses"):
            db.view("often").changes().to_parquet(path)
        assert db.view("often").refresh().strategy == "none"


def test_to_parquet_spares_the_file_of_a_callers_connection():
    with duckdb.connect("shop.duckdb") as connection, incdb.connect(connection) as db:
        with pytest.raises(incdb.UsageError, match="which incdb uses"):
            itemsets(db, "sales").to_parquet("shop.duckdb")
        assert itemsets(db, "sales").baskets == 7


def test_a_view_does_not_hide_the_folder_of_its_name():
    with incdb.connect("shop.duckdb") as db:
        view = itemsets(db).materialize("lines")
        assert itemsets(db).fetchall() == view.fetchall()
        assert db.baskets("incdb.lines", item="itemset").summary().baskets == len(view.result())


def test_relocating_to_an_unknown_home():
    with incdb.connect("shop.duckdb") as db:
        view = itemsets(db).materialize("often")
        with pytest.raises(incdb.UsageError, match="~no one"):
            db.relocate("lines", "~no one/lines")
        assert view.refresh().strategy == "none"


def test_to_parquet_replaces_an_earlier_answer():
    Path("out.parquet").write_text("old")
    with incdb.connect() as db:
        itemsets(db).to_parquet("out.parquet")
        assert pq.read_table("out.parquet").num_rows == len(itemsets(db).result())


@pytest.mark.parametrize(
    "path",
    [5, "", "a\0.parquet", "\ud800.parquet", "~no one/a.parquet", "x" * 300 + ".parquet"],
    ids=["number", "empty", "NUL", "surrogate", "no home", "long"],
)
def test_a_path_that_cannot_be_used(path):
    before = files()
    with incdb.connect() as db:
        for call in [
            lambda: incdb.connect(path),
            lambda: incdb.connect(state=path),
            lambda: incdb.connect(temp_directory=path),
            lambda: itemsets(db, path),
            lambda: itemsets(db).to_parquet(path),
            lambda: itemsets(db).materialize("often", publish=path),
        ]:
            with pytest.raises(incdb.Error):
                call()
    assert files() == before
