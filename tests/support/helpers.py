"""Small shops to query, and results in the brute-force miner's form."""

from datetime import datetime

import pyarrow as pa

START = datetime(2024, 1, 1)
LINE_SCHEMA = pa.schema({"tid": pa.int64(), "item": pa.string(), "ts": pa.timestamp("us")})


def lines(baskets, first=1, ts=START):
    """A table of lines. "AB C" is two baskets, and an empty basket is a line without an item."""
    baskets = baskets.split() if isinstance(baskets, str) else baskets
    rows = [
        {"tid": tid, "item": item, "ts": ts}
        for tid, basket in enumerate(baskets, first)
        for item in basket or [None]
    ]
    return pa.Table.from_pylist(rows, LINE_SCHEMA)


def sell(con, baskets, ts=START):
    """Append new baskets to the table `sales`."""
    con.execute("create table if not exists sales (tid bigint, item text, ts timestamp)")
    (last,) = con.execute("select coalesce(max(tid), 0) from sales").fetchall()[0]
    con.from_arrow(lines(baskets, last + 1, ts)).insert_into("sales")


def sets(**values):
    """sets(AB=2) is {("A", "B"): 2}."""
    return {tuple(name): value for name, value in values.items()}


def unique(pairs):
    found = dict(pairs)
    assert len(found) == len(pairs), "a row is repeated"
    return found


def itemsets_of(result):
    return unique([(tuple(row[0]), row[1]) for row in result.fetchall()])


def rules_of(result):
    return unique([((tuple(r[0]), tuple(r[1])), (r[2], r[6], r[7])) for r in result.fetchall()])


def trends_of(result):
    return unique([(tuple(row[0]), tuple(row[1:4])) for row in result.fetchall()])


def changes_of(result):
    """{itemset or (lhs, rhs): "added" or "removed"}"""
    rows = result.fetchall()
    if "lhs" in result.columns:
        return unique([((tuple(row[1]), tuple(row[2])), row[0]) for row in rows])
    return unique([(tuple(row[1]), row[0]) for row in rows])


def records(result):
    return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]


def contents(con):
    """Every schema, table and view that a connection sees, temporary ones too, with its rows."""
    tables = con.execute(
        "select table_catalog, table_schema, table_name from information_schema.tables"
    ).fetchall()
    names = [".".join('"' + part.replace('"', '""') + '"' for part in table) for table in tables]
    rows = {name: sorted(map(repr, con.execute(f"from {name}").fetchall())) for name in names}
    schemas = con.execute("select database_name, schema_name from duckdb_schemas()").fetchall()
    return sorted(schemas), rows


def item_counts(baskets, min_support=None):
    """The number of baskets that have each item."""
    threshold = {"min_support": min_support} if min_support else {"min_count": 1}
    found = itemsets_of(baskets.itemsets(**threshold, where="count(S) = 1"))
    return {item: count for (item,), count in found.items()}
