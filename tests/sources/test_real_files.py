"""Each public data set is read with all of its columns in use, and agrees with plain SQL."""

import pytest
from helpers import item_counts, records
from table_files import write_table

LISTS = "clicks/answer.parquet"
ROLES = {
    "online_retail/2010-12-01.csv": {
        "tid": "InvoiceNo",
        "item": "Description",
        "time": "InvoiceDate",
        "customer": "CustomerID",
        "value": "UnitPrice",
    },
    "online_retail/sales/*.parquet": {
        "tid": "invoice",
        "item": "stock_code",
        "time": "ts",
        "customer": "customer_id",
        "value": "unit_price",
    },
    "coop/sales.parquet": {"tid": "tid", "item": "item", "time": "day", "customer": "customer"},
    "epub.parquet": {"tid": "tid", "item": "item", "time": "ts"},
    "clicks/events.parquet": {"tid": "session", "item": "item", "value": "step"},
    "answers.csv": {"tid": "dataset", "item": "source", "value": "itemsets"},
    LISTS: {"item": "pattern"},
    **{
        f"{name}.parquet": {"tid": "tid", "item": "item"}
        for name in ("groceries/baskets", "adult", "fimi/chess", "fimi/mushroom", "fimi/T10I4D100K")
    },
}
ITEM_INFO = {
    "groceries/items.parquet": "item",
    "online_retail/products.parquet": "stock_code",
    "coop/products.parquet": "item",
}
FORMATS = ["as published", "csv", "jsonl", "xlsx"]
MOST_ROWS = {"csv": 100_000, "jsonl": 20_000, "xlsx": 4_000}


def load(con, shared, name, form, folder):
    """Fill the table `real`, and return the path of the same rows in the format `form`."""
    limit = f"limit {MOST_ROWS[form]}" if form in MOST_ROWS else ""
    con.execute(f"create table real as from '{shared / name}' {limit}")
    if form == "as published":
        return shared / name
    rows = con.table("real")
    return write_table(folder / f"copy.{form}", rows.columns, rows.fetchall())


def conditions(con, ids):
    """For each column, a condition that its lowest value fails. An id may be read as text."""
    for column, kind, *_ in con.execute("describe real").fetchall():
        (lowest,) = con.execute(f"select min({column})::text from real").fetchone()
        if column in ids and kind == "DOUBLE":  # a workbook has 17850 for 17850.0
            yield f"{column}::double > {lowest}"
        elif column in ids or kind == "VARCHAR":
            yield f"trim({column}::text) != '{lowest.strip()}'"
        else:
            yield f"{column} > '{lowest}'::{kind}"


@pytest.mark.parametrize(
    ("name", "form"),
    [(name, form) for name in ROLES for form in FORMATS if (name, form) != (LISTS, "xlsx")],
)
def test_a_source_with_every_column_in_use(name, form, shared, con, db, tmp_path):
    roles, path = ROLES[name], load(con, shared, name, form, tmp_path)
    tid, item, customer, value = map(roles.get, ("tid", "item", "customer", "value"))
    every = [f"({each})::int" for each in conditions(con, (tid, item, customer))]
    row_filter = f"{' + '.join(every)} >= {len(every) - 1}"
    baskets = db.baskets(path, **roles, row_filter=row_filter)
    rows = records(baskets.itemsets(min_count=1, where="count(S) = 1"))
    found = [sum(row.get(column, 0) for row in rows) for column in ("count", "customers", "value")]
    items = f"unnest({item})" if name == LISTS else item
    expected = con.execute(f"""
        select count(distinct (tid, item)), count(distinct (who, item)) filter (who is not null),
            coalesce(sum(worth), 0)
        from (
            select {tid or "rowid"} as tid, {items} as item, {customer or "null"} as who,
                {value or 0} as worth
            from real where {row_filter}
        )
        where item is not null
    """).fetchone()
    assert found[0] > 0
    assert list(map(float, found)) == pytest.approx(list(map(float, expected)))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ITEM_INFO)
def test_item_info_with_every_column_in_use(name, form, shared, con, db, tmp_path):
    key, path = ITEM_INFO[name], load(con, shared, name, form, tmp_path)
    source = (
        f"select 1 as tid, trim({key}::text) as {key} from real where {key}::text not like '% '"
    )
    baskets = db.baskets(source, tid="tid", item=key, item_info=path)
    for column in set(con.table("real").columns) - {key}:
        (usual,) = con.execute(f"select mode({column}) from real").fetchone()
        where = f"count(S) = 1 and $usual in S.{column}"
        found = baskets.itemsets(min_count=1, where=where, params={"usual": usual}).fetchall()
        alike = f"from real where {column} = ? and {key}::text not like '% '"
        assert len(found) == len(con.execute(alike, [usual]).fetchall()) > 0


def test_a_fimi_file(shared, db):
    from_parquet = item_counts(db.baskets(shared / "fimi/chess.parquet", tid="tid", item="item"))
    from_text = item_counts(db.baskets(shared / "fimi/chess.dat", layout="basket"))
    assert from_text == {str(item): count for item, count in from_parquet.items()}


@pytest.mark.slow
@pytest.mark.parametrize("item", ["stock_code", "description"])
def test_no_day_of_online_retail_is_refused(item, shared, con, db, tmp_path):
    """Each of 305 daily files is checked apart, and some are small or have commas in names."""
    con.execute(f"""
        create table real as select *, ts::date as day
        from '{shared}/online_retail/sales/*.parquet'
        join '{shared}/online_retail/products.parquet' using (stock_code)
        order by ts;
        copy real to '{tmp_path}/days' (format csv, partition_by day)
    """)
    roles = ROLES["online_retail/sales/*.parquet"] | {"item": item}
    baskets = db.baskets(tmp_path / "days", **roles, row_filter="quantity > 0 and unit_price > 0")
    view = baskets.itemsets(0.05).materialize("days")
    paid = "select count(distinct invoice) from real where quantity > 0 and unit_price > 0"
    assert (view.baskets,) == con.execute(paid).fetchone()
