"""Quotes, comments, semicolons and subqueries are plain text, or are refused."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import contents, itemsets_of, lines, sell, sets

import incdb

awkward = pytest.mark.parametrize(
    "text",
    [
        "x; drop table sales",
        "'); drop table sales; --",
        'a"; drop table sales; --',
        "/* (select 1) from range(3)",
        "\\' $name ? {0} %s {{x}} ⊇ &",
    ],
)


@awkward
def test_in_items_attributes_and_params(text, con, load):
    sell(con, "B")
    con.execute("create table products as select $1 as item, $1 as type", [text])
    sales = load([[text, "B"]], item_info="products")
    quoted = "'" + text.replace("'", "''") + "'"
    where = f"{quoted} in S and $one in S.type and S.type <@ $many"
    query = sales.itemsets(min_count=1, where=where, params={"one": text, "many": [text]})
    view = query.materialize("odd")
    sell(con, [[text]])
    view.refresh()
    assert itemsets_of(view) == {(text,): 2}


@awkward
def test_in_column_names(text, db):
    info = pa.table({text: ["A", "B"], f"{text}2": [1, 2]})
    sales = db.baskets(
        lines("AB A").rename_columns([f"{text}1", text, "ts"]),
        tid=f"{text}1",
        item=text,
        item_info=info,
    )
    where = 'S."' + text.replace('"', '""') + '2" < 2'
    assert itemsets_of(sales.itemsets(0.5, where=where)) == sets(A=2)


@awkward
def test_in_a_views_name(text, con, db, shop):
    before = contents(con)[1]
    shop.itemsets(0.5).materialize(text)
    quoted = '"' + text.replace('"', '""') + '"'
    assert db.views() == [text]
    assert itemsets_of(db.view(text)) == itemsets_of(con.sql(f"from incdb.{quoted}")) == sets(B=5)
    sell(con, "A A A A")
    db.view(text).refresh()
    assert itemsets_of(db.view(text)) == sets(A=7)
    for log in ("incdb_runs", "incdb_changes"):
        assert con.sql(f"select count(*) from {log}.{quoted}").fetchall() == [(2,)]
    db.view(text).drop()
    con.execute("delete from sales where tid > 7")
    assert {
        name: rows for name, rows in contents(con)[1].items() if "incdb_state" not in name
    } == before


@awkward
def test_in_segments_labels_and_published_files(text, db, tmp_path):
    sales = lines("AB A").append_column(text, [[text] * 3])
    info = pa.table({"item": ["A", "B"], f"{text}2": [text, "b"]})
    baskets = db.baskets(sales, tid="tid", item="item", item_info=info, label=f"{text}2")
    path = tmp_path / f"{text.replace('/', '')}.parquet"
    baskets.itemsets(1, by=text).materialize(text, publish=path).refresh()
    (row,) = pq.read_table(pa.BufferReader(path.read_bytes())).to_pylist()
    assert (row["itemset"], row["itemset_labels"], row[text]) == (["A"], [text], text)


def test_in_paths(db, tmp_path):
    source, target = tmp_path / "it's; --.parquet", tmp_path / "'); select 1; --.parquet"
    pq.write_table(lines("A"), source)
    db.baskets(str(source), tid="tid", item="item").itemsets(1).to_parquet(target)
    assert pq.read_table(target)["itemset"].to_pylist() == [["A"]]


@pytest.mark.parametrize(
    "where",
    [
        "count(S) <= 2; drop table sales",
        "count(S) <= 2) or (true",
        "S.price < (select max(price) from products)",
        "S.type in (select type from products)",
        "exists (from sales)",
        "any(S.price in (from range(30)))",
        "S.type <@ (select list(type) from products)",
        "S.type = current_setting('threads')",
        "'A' in read_csv('sales.csv')",
        "count(S) <= 2 union select 1",
        "drop table sales",
    ],
)
def test_sql_in_where_is_refused(where, con, shop):
    before = contents(con)
    with pytest.raises(incdb.ConstraintError):
        shop.itemsets(0.2, where=where).fetchall()
    assert contents(con) == before


@pytest.mark.parametrize("comment", ["-- or true", "/* ; drop table sales */"])
def test_a_comment_in_where_is_refused_unless_it_is_quoted(comment, con, shop):
    with pytest.raises(incdb.ConstraintError, match="cannot hold comments"):
        shop.itemsets(0.2, where=f"S = ['A'] {comment}").fetchall()
    assert itemsets_of(shop.itemsets(0.2, where=f"S = ['A'] or '{comment}' in S")) == sets(A=3)
    assert con.sql("select count(*) from sales").fetchall() == [(15,)]


@pytest.mark.parametrize(
    "options",
    [
        {"source": "sales; drop table sales"},
        {"source": "select * from sales; drop table sales"},
        {"source": "delete from sales returning *"},
        {"row_filter": "true; drop table sales"},
        {"row_filter": "true); drop table sales; select (1"},
        {"item_info": "select 'A' as item; drop table sales"},
    ],
    ids=str,
)
def test_a_second_statement_is_refused(options, con, db, shop):
    before = contents(con)
    options = {"source": "sales", "tid": "tid", "item": "item"} | options
    with pytest.raises(incdb.Error):
        db.baskets(options.pop("source"), **options).itemsets(0.2).fetchall()
    assert contents(con) == before


def test_a_window_is_only_an_interval(con, shop):
    before = contents(con)
    with pytest.raises(incdb.UsageError):
        shop.itemsets(0.2).materialize("recent", window="1 day'; drop table sales; --")
    assert contents(con) == before
