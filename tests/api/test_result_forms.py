"""Every result comes in every form."""

from datetime import datetime

import pyarrow.parquet as pq
import pytest
from helpers import lines, sell
from papers import ICAP_ADDED

import incdb

ITEMSETS = ["itemset", "count", "support"]
RULES = ["lhs", "rhs", "count", "support", "confidence", "lift", "lhs_count", "rhs_count"]
COLUMNS = {
    "itemsets": ITEMSETS,
    "rules": RULES,
    "view": ITEMSETS,
    "changes": ["change", *ITEMSETS],
    "border": ["itemset", "count"],
    "trends": ["itemset", "trend", "start", "count", "support", "since", "until"],
}


@pytest.fixture
def result(kind, con, shop):
    if kind in ("itemsets", "rules"):
        return shop.itemsets(0.2) if kind == "itemsets" else shop.rules(0.2, min_confidence=0.5)
    view = shop.itemsets(0.2).materialize("often", slack=0, strategy="icap")
    sell(con, ICAP_ADDED, datetime(2024, 2, 1))
    view.refresh("icap")
    return view if kind == "view" else getattr(view, kind)()


@pytest.mark.parametrize("kind", COLUMNS)
def test_all_forms_hold_the_same_rows(kind, result, tmp_path):
    rows, columns = result.fetchall(), list(result.columns)
    assert rows
    assert columns[: len(COLUMNS[kind])] == COLUMNS[kind]
    assert result.relation().fetchall() == rows

    result.to_parquet(tmp_path / "result.parquet")
    expected = [dict(zip(columns, row, strict=True)) for row in rows]
    assert pq.read_table(tmp_path / "result.parquet").to_pylist() == expected
    assert result.arrow().to_pylist() == expected

    frame = result.df()
    assert list(frame.columns) == columns
    assert list(frame["count"]) == [row["count"] for row in expected]
    pytest.importorskip("polars")
    assert result.pl().to_dicts() == expected


def test_a_relation_can_be_queried_further(shop):
    relation = shop.itemsets(0.2).relation()
    shop.itemsets(0.5).fetchall()
    assert relation.filter("len(itemset) = 2").aggregate("count(*)").fetchall() == [(3,)]


def test_the_order_of_rows_does_not_depend_on_the_source(db):
    rows = lines("AB BC CD DA ABCD")
    forward, backward = (
        db.baskets(source, tid="tid", item="item").rules(min_count=1, min_confidence=0.1)
        for source in (rows, rows[::-1])
    )
    assert forward.fetchall() == backward.fetchall()


def test_a_view_has_its_querys_rows_in_the_same_order(shop):
    query = shop.rules(0.1, min_confidence=0.3)
    assert query.materialize("pairs").fetchall() == query.fetchall()


def test_printing_shows_baskets_threshold_and_notes(con, load):
    sales = load(["AB"] * 100 + ["C"] * 37)
    con.execute("insert into sales values (null, 'A', null)")
    query = sales.itemsets(0.3)
    assert query.notes
    for part in ["137", "42", *query.notes]:
        assert " ".join(part.split()) in " ".join(str(query).split())


def test_asking_for_a_querys_columns_again_does_not_mine_again(con, load):
    load(["AB", "A"])
    stages = []
    with incdb.connect(con, progress=stages.append) as db:
        query = db.baskets("sales", tid="tid", item="item").itemsets(min_count=1)
        assert query.columns == query.columns == ["itemset", "count", "support"]
    assert stages.count("reading baskets") == 1
