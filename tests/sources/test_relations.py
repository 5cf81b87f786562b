"""DuckDB relations as sources."""

import duckdb
import pytest
from helpers import itemsets_of, sell, sets

import incdb

ROLES = {"tid": "tid", "item": "item"}


def test_a_relation_is_read_again_by_each_query_and_refresh(con, db):
    sell(con, "AB AC")
    info = con.sql("from (values ('A', 1), ('B', 2), ('C', 9)) v (item, price)")
    baskets = db.baskets(con.table("sales").filter("item != 'D'"), **ROLES, item_info=info)
    query = baskets.itemsets(min_count=1, where="max(S.price) < 5")
    view = query.materialize("v")
    assert itemsets_of(view) == sets(A=2, B=1, AB=1)
    sell(con, "BD")
    assert view.refresh().baskets_added == 1
    assert itemsets_of(view) == itemsets_of(query) == sets(A=2, B=2, AB=1)


def test_a_relation_reads_its_own_connection(con, db):
    sell(con, "A")
    with duckdb.connect() as other:
        sell(other, "BC")
        query = db.baskets(other.sql("from sales"), **ROLES).itemsets(1)
        assert itemsets_of(query) == sets(B=1, C=1, BC=1)
    with pytest.raises(incdb.Error, match="closed"):
        query.result()


def test_a_relation_from_db_sql_with_a_filter_and_unused_columns(con, db):
    sell(con, "AB A")
    relation = db.sql("select *, 1 as x, 2 as x, tid > 1 as is_late from sales")
    baskets = db.baskets(relation, **ROLES, row_filter="is_late")
    assert itemsets_of(baskets.itemsets(1)) == sets(A=1)
    with pytest.raises(incdb.MissingError, match="Did you mean 'is_late'"):
        db.baskets(relation, **ROLES, time="islate")


def test_a_later_connection_passes_the_relation_again(shop_file):
    def run(baskets):
        with duckdb.connect(shop_file) as con, incdb.connect(con) as db:
            sell(con, baskets)
            query = db.baskets(con.sql("from sales"), **ROLES).itemsets(min_count=1)
            return itemsets_of(query.materialize("v"))["Z",], len(db.view("v").runs())

    assert [run("Z"), run("Z")] == [(1, 1), (2, 2)]
    with incdb.connect(shop_file) as db, pytest.raises(incdb.SourceError, match="or a relation"):
        db.view("v").refresh()
