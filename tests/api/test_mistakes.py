"""A mistake gives an incdb.Error that names it, and leaves the database as it was."""

import pytest
from helpers import contents

import incdb


def store(db, source="sales", query=None, view=None, **options):
    baskets = db.baskets(
        source, **{"tid": "tid", "item": "item", "item_info": "products"} | options
    )
    return baskets.itemsets(**query or {"min_support": 0.2}).materialize("new", **view or {})


def where(text):
    return {"query": {"min_support": 0.2, "where": text}}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"source": "slaes"}, "slaes"),
        ({"source": "missing.parquet"}, "missing.parquet"),
        ({"source": "nowhere/*.parquet"}, "nowhere"),
        ({"source": "select * from slaes"}, "slaes"),
        ({"tid": "invoice"}, "invoice"),
        ({"tid": None}, "tid"),
        ({"item": "itme"}, "itme"),
        ({"time": "day"}, "day"),
        ({"time": "item"}, "time"),
        ({"item_info": "prodcuts"}, "prodcuts"),
        ({"item_key": "code"}, "code"),
        ({"row_filter": "quantity > 0"}, "quantity"),
        ({"row_filter": "tid >"}, "row_filter"),
        ({"row_filter": "item::int > 0"}, "convert"),
        ({"max_size": -1}, "max_size"),
        ({"query": {"min_support": None}}, "min_support"),
        ({"query": {"min_support": 0.2, "min_count": 2}}, "min_count"),
        ({"query": {"min_count": 0}}, "min_count"),
        ({"query": {"min_count": 1.5}}, "min_count"),
        (where("sum(S.prise) < 5"), "price"),
        (where("summ(S.price) < 5"), "summ"),
        (where("'A' in lhs"), "lhs"),
        (where("S.price < $limit"), "limit"),
        (where("S.price <"), "S.price <"),
        (where("sum(S.type) < 5"), "type"),
        ({"view": {"replace": "no"}}, "replace"),
        ({"view": {"append_only": "no"}}, "append_only"),
        ({"view": {"slack": 1.5}}, "slack"),
        ({"view": {"strategy": "fastest"}}, "fastest"),
        ({"view": {"window": "90 days"}}, "time"),
        ({"time": "ts", "view": {"window": "a while"}}, "window"),
        ({"view": {"schedule": "now and then"}}, "schedule"),
    ],
    ids=str,
)
def test_a_mistake_is_named_and_changes_nothing(arguments, named, con, db, shop):
    before = contents(con)
    with pytest.raises(incdb.Error) as error:
        store(db, **arguments)
    assert named in str(error.value)
    assert contents(con) == before


@pytest.mark.parametrize("name", ["sales.parquet", "shop.duckdb"])
def test_a_file_that_is_not_what_its_name_says(name, db, tmp_path):
    path = tmp_path / name
    path.write_text("Dear diary")
    with pytest.raises(incdb.Error, match=name):
        if path.suffix == ".duckdb":
            incdb.connect(path)
        else:
            db.baskets(str(path), tid="tid", item="item").itemsets(0.5).fetchall()
    assert path.read_text() == "Dear diary"


def test_mistakes_on_a_view(con, db, shop):
    view = shop.itemsets(0.2).materialize("often")
    rows = view.fetchall()
    for call, named in [
        (lambda: db.view("oftne"), "oftne"),
        (lambda: view.refresh("fastest"), "fastest"),
        (lambda: view.alter(min_support=5), "support"),
        (lambda: view.alter(min_confidence=0.5), "confidence"),
        (lambda: shop.itemsets(0.5).materialize("often"), "replace"),
        (lambda: shop.itemsets(0.5, where="S.x > 1").materialize("often", replace=True), "x"),
    ]:
        with pytest.raises(incdb.UsageError, match=named):
            call()
        assert db.view("often").fetchall() == rows


def test_a_folder_to_write_to_that_does_not_exist(shop, tmp_path):
    with pytest.raises(incdb.Error, match="nowhere"):
        shop.itemsets(0.2).to_parquet(tmp_path / "nowhere" / "often.parquet")


def test_sql_that_is_not_unicode(shop, db):
    with pytest.raises(incdb.UsageError, match="SELECT is not valid Unicode"):
        db.baskets("select * from sales where item != 'caf\udce9'", tid="tid", item="item")
    with pytest.raises(incdb.UsageError, match="row_filter is not valid Unicode"):
        db.baskets("sales", tid="tid", item="item", row_filter="item != 'caf\udce9'")


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("argument", "value", "call"),
    [
        ("source", "nowhere", lambda db, sales, v: db.baskets(v, tid="tid", item="item")),
        ("decimal", "x", lambda db, sales, v: db.baskets("a.csv", item="item", decimal=v)),
        ("where", "S.nothing = 1", lambda db, sales, v: sales.itemsets(0.1, where=v)),
        ("group", "nothing = 1", lambda db, sales, v: sales.itemsets(0.1).contrast(v)),
        ("name", "", lambda db, sales, v: sales.itemsets(0.1).materialize(v)),
        ("title", 1, lambda db, sales, v: sales.itemsets(0.1).report(title=v)),
        ("new", 1, lambda db, sales, v: db.relocate("sales", v)),
        ("memory_limit", "lots", lambda db, sales, v: incdb.connect(memory_limit=v)),
    ],
)
def test_an_error_has_its_argument_and_value(
    argument, value, call, db, shop, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("tid,item\n1,a\n")
    with pytest.raises(incdb.Error) as raised:
        call(db, shop, value)
    assert (raised.value.argument, raised.value.value) == (argument, value)
