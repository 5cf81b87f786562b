"""A refresh runs few statements when little has changed, and still notices what has."""

import logging

import brute
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sell

from incdb.engine.settings import IS_DUCKDB_1

BASKETS = "ABC AB AC BD " * 30

# With DuckDB 1.5, a refresh turns the cache of files off and on again.
FOR_FILE_CACHE = 3 if IS_DUCKDB_1 else 0


@pytest.fixture(params=["tables", "files"])
def shop(request, con, db, tmp_path):
    """Gives a function that runs SQL on `sales` or `products`, and then describes the baskets."""
    sell(con, BASKETS)
    con.execute("create table products as from (values ('A', 'x', '9'), ('B', 'x', '10'), "
                "('C', 'y', '9'), ('D', 'z', '10')) t (item, type, price)")  # fmt: skip
    places = {table: table for table in ("sales", "products")}

    def change(table, statement):
        con.execute(statement).fetchall()
        if request.param == "files":
            places[table] = tmp_path / f"{table}.parquet"
            pq.write_table(con.table(table).to_arrow_table(), places[table])

    for table in places:
        change(table, "select 1")
    change.baskets = lambda **options: db.baskets(
        places["sales"], tid="tid", item="item", item_info=places["products"], **options
    )
    return change


def statements(view, caplog):
    with caplog.at_level(logging.DEBUG, "incdb.sql"):
        caplog.clear()
        run = view.refresh()
    return run, [record.message for record in caplog.records if record.name == "incdb.sql"]


@pytest.mark.parametrize("level", [None, "type"])
def test_an_idle_refresh(level, shop, caplog):
    view = shop.baskets(level=level).rules(0.1, min_confidence=0.5).materialize("v")
    before = view.fetchall()
    run, ran = statements(view, caplog)
    assert (run.strategy, view.fetchall()) == ("none", before)
    assert len(ran) <= (15 if level else 16) + FOR_FILE_CACHE
    assert not [statement for statement in ran if "CREATE" in statement]


def test_a_small_refresh(db, tmp_path, caplog):
    for day, baskets in enumerate([BASKETS * 20, "AB AC", "ABC BD"]):
        pq.write_table(lines(baskets, 10_000 * day), tmp_path / f"{day}.parquet")
        if not day:
            view = db.baskets(tmp_path, tid="tid", item="item").itemsets(0.1).materialize("v")
        run, ran = statements(view, caplog)
    assert (run.strategy, run.history_passes) == ("icap", 0)
    assert len(ran) <= 40 + FOR_FILE_CACHE  # two are on the caller's connection
    view.verify()


def test_a_change_of_level_is_noticed_by_each_view(shop):
    query = shop.baskets(level="type").itemsets(0.1)
    views = [query.materialize(name) for name in ("first", "second")]
    for types in ("xyyz", "xxyz", "xxyz"):
        shop("products", f"update products set type = '{types}'[ord(item) - 64]")
        mapped = [[types[ord(item) - 65] for item in basket] for basket in BASKETS.split()]
        for view in views:
            view.refresh()
            assert itemsets_of(view) == brute.itemsets(mapped, 0.1)


def test_a_new_type_in_the_item_info_is_kept(shop):
    view = shop.baskets(label="price").itemsets(0.1, where="max(S.price) = min(S.price)")
    view = view.materialize("v")
    shop("products", "alter table products alter price type integer")
    for new_baskets in ("select 1", "insert into sales values (999, 'A', null)"):
        shop("sales", new_baskets)
        view.refresh()
        view.verify()
    assert set(itemsets_of(view)) == {*map(tuple, ["A", "B", "C", "D", "AC", "BD"])}
