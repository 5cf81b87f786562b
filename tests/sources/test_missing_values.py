"""Markers such as NA and NULL, and customers that stand for everyone without an account."""

import json
import math

import pandas
import polars
import pytest
from helpers import itemsets_of, records
from typer.testing import CliRunner

import incdb
from incdb.cli import app

KINDS = ["table", "csv", "xlsx", "jsonl", "parquet", "pandas"]
MARKERS = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", r"\N", "NaN", "nan", "", "  ", " NA   "]
ROLES = {"tid": "tid", "item": "item", "time": "day", "customer": "customer"}


@pytest.fixture
def as_source(con, tmp_path):
    """Stores the rows of a dict of columns as one kind of source."""

    def as_source(kind, columns):
        frame, path = polars.DataFrame(columns), tmp_path / f"sales.{kind}"
        con.from_arrow(frame.to_arrow()).create("sales")
        if kind == "csv":
            frame.write_csv(path)
        elif kind == "parquet":
            frame.write_parquet(path)
        elif kind == "xlsx":
            pandas.DataFrame(columns).to_excel(path, index=False)
        elif kind == "jsonl":
            path.write_text("\n".join(map(json.dumps, frame.to_dicts())))
        others = {"table": "sales", "pandas": pandas.DataFrame(columns)}
        return others.get(kind, path)

    return as_source


def next_rules(baskets):
    rows = records(baskets.next_rules(min_count=1, min_confidence=0).result())
    return {(*row["lhs"], *row["rhs"]): (row["count"], row["support"]) for row in rows}


def visits(guests, known):
    """Each guest buys tea and then soap, and the known customer buys jam twice."""
    customers = [guest for guest in guests for _ in "ab"] + [known, known]
    return {
        "tid": list(range(len(customers))),
        "day": [f"2025-03-{day + 1:02}" for day in range(len(customers))],
        "customer": customers,
        "item": ["tea", "soap"] * len(guests) + ["jam", "jam"],
    }


@pytest.mark.parametrize("kind", KINDS)
def test_guests_are_not_one_customer(kind, db, as_source):
    baskets = db.baskets(as_source(kind, visits(MARKERS, "Nan")), **ROLES)
    assert next_rules(baskets) == {("jam", "jam"): (1, 1)}
    view = baskets.itemsets(min_count=1).materialize("v")
    customers = {row["itemset"][0]: row["customers"] for row in records(view)}
    assert customers == {"tea": len(MARKERS), "soap": len(MARKERS), "jam": 1}


@pytest.mark.parametrize("kind", ["table", "csv", "jsonl", "parquet", "pandas"])
def test_nan_is_no_customer_tid_or_item(kind, db, as_source):
    columns = visits([math.nan], 17.0)
    columns |= {"order": [math.nan, math.nan, 1.0, 1.0], "code": [math.nan, 2.0, 2.0, math.nan]}
    source = as_source(kind, columns)
    assert next_rules(db.baskets(source, **ROLES)) == {("jam", "jam"): (1, 1)}
    assert db.baskets(source, tid="order", item="item", fill_down=[]).summary().baskets == 1
    assert db.baskets(source, tid="tid", item="code").summary().items == 1


@pytest.mark.parametrize("tid", ["tid", ["shop", "tid"]])
@pytest.mark.parametrize("kind", KINDS)
def test_lines_without_a_tid_are_in_no_basket(kind, tid, db, as_source):
    tids = ["1", "1", "2", *MARKERS, *MARKERS]
    items = ["tea", "jam", "tea", *["soap"] * len(MARKERS), *["mug"] * len(MARKERS)]
    source = as_source(kind, {"tid": tids, "shop": ["x"] * len(tids), "item": items})
    found = db.baskets(source, tid=tid, item="item").itemsets(min_count=1).result()
    assert itemsets_of(found) == {("tea",): 2, ("jam",): 1, ("jam", "tea"): 1}
    assert f"Skipped {2 * len(MARKERS)} lines" in " ".join(found.notes)


@pytest.mark.parametrize("kind", KINDS)
def test_items_lose_few_markers_and_other_columns_none(kind, db, as_source):
    items = ["NA", "N/A", "nan", "NULL", r"\N", "NaN"]
    columns = {"tid": list(range(6)), "item": items, "region": ["NA"] * 3 + ["NULL"] * 3}
    baskets = db.baskets(
        as_source(kind, columns), tid="tid", item="item", row_filter="region in ('NA', 'NULL')"
    )
    found = baskets.itemsets(min_count=1, by="region").result()
    kept = {(row["region"], *row["itemset"]) for row in records(found)}
    assert kept == {("NA", item) for item in items[:3]}
    assert {segment.value: segment.baskets for segment in found.segments} == {"NA": 3, "NULL": 3}


def test_markers_are_no_items_in_any_layout(db):
    def counts(source, **options):
        return itemsets_of(db.baskets(source, **options).itemsets(min_count=1))

    assert counts([["tea", "NULL"], [r"\N", "tea"]]) == {("tea",): 2}
    assert counts(r"select 'tea;\N' as cell", item="cell", separator=";") == {("tea",): 1}
    wide = r"select 'NA' as a, '\N' as b, 'NaN'::double as c"
    assert counts(wide, layout="wide") == {("a=NA",): 1}
    assert counts(wide.replace("'NA'", "1"), layout="onehot") == {("a",): 1}


def test_fill_down_takes_markers_in_ids_for_blanks(db):
    rows = r"""from (values ('1', 'ann', 'tea'), ('\N', 'NA', 'jam'), ('2', 'ann', 'tea'))
        v (tid, customer, item)"""
    baskets = db.baskets(
        rows, tid="tid", item="item", customer="customer", fill_down=["tid", "customer"]
    )
    counts = itemsets_of(baskets.itemsets(min_count=1))
    assert counts == {("tea",): 2, ("jam",): 1, ("jam", "tea"): 1}


def coffee_shop(guest, guests=100, regulars=200):
    """Guests buy tea, and each regular buys two jams."""
    known = [type(guest)(number + 1) for number in range(regulars) for _ in "ab"]
    return {
        "tid": list(range(guests + len(known))),
        "day": ["2025-03-01"] * (guests + len(known)),
        "customer": [guest] * guests + known,
        "item": ["tea"] * guests + ["jam"] * len(known),
    }


@pytest.mark.parametrize("guest", [0, "guest"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_dominant_customer_needs_anonymous(kind, guest, db, as_source):
    source = as_source(kind, coffee_shop(guest))
    with pytest.raises(
        incdb.SourceError, match=rf"Customer '?{guest}\b.*100 of the 500.*anonymous="
    ):
        db.baskets(source, **ROLES)
    without = db.baskets(source, **ROLES, anonymous=[0, "guest", 0.6])
    assert next_rules(without) == {("jam", "jam"): (200, 1)}
    assert next_rules(db.baskets(source, **ROLES, anonymous=[]))["tea", "tea"][0] == 99


@pytest.mark.parametrize(("guests", "regulars"), [(99, 100), (100, 201), (100, 0)])
def test_a_customer_below_any_limit_is_accepted(guests, regulars, db):
    baskets = db.baskets(polars.DataFrame(coffee_shop(0, guests, regulars)), **ROLES)
    assert next_rules(baskets)["tea", "tea"][0] == guests - 1


def test_a_second_dominant_customer_is_named_too(db):
    both = polars.concat(
        [
            polars.DataFrame(coffee_shop("guest")),
            polars.DataFrame(coffee_shop("staff", 200, 0)).with_columns(polars.col("tid") + 500),
        ]
    )
    with pytest.raises(incdb.SourceError, match=r"anonymous=\['guest', 'staff'\]"):
        db.baskets(both, **ROLES, anonymous=["guest"])


def test_a_view_keeps_its_meaning_when_one_customer_comes_to_dominate(con, db, as_source):
    def materialize(**options):
        return db.baskets("sales", **ROLES, **options).itemsets(min_count=1).materialize("v")

    as_source("table", coffee_shop(0, guests=10))
    view = materialize()
    con.execute("insert into sales select range, '2025-03-02', 0, 'tea' from range(1000, 1200)")
    view.refresh()
    view.verify()
    assert [row["customers"] for row in records(materialize(anonymous=[]))] == [200, 1]
    with pytest.raises(incdb.UsageError, match="differs in anonymous"):
        materialize(anonymous=[0])


def test_anonymous_in_a_views_file_and_on_the_command_line(db, as_source, tmp_path):
    path, file = as_source("csv", coffee_shop(0)), tmp_path / "views.toml"
    keys = {"source": str(path), **ROLES, "anonymous": [0], "min_count": 1}
    file.write_text("\n".join(["[views.v]", *(f"{k} = {json.dumps(v)}" for k, v in keys.items())]))
    assert db.apply(file) == {"v": "created"}
    assert db.view("v").definition["anonymous"] == [0]
    assert [row["customers"] for row in records(db.view("v"))] == [200, 100]

    def run(*options):
        roles = [f"--{role}={column}" for role, column in ROLES.items()]
        arguments = ["itemsets", str(path), *roles, "--min-count=1", "--format=json", *options]
        return CliRunner().invoke(app, arguments)

    error = " ".join(run().stderr.split())
    assert "--anonymous '0'. If it is one customer, give --no-anonymous" in error
    assert [row["customers"] for row in json.loads(run("--anonymous=0").stdout)] == [200, 100]
    assert [row["customers"] for row in json.loads(run("--no-anonymous").stdout)] == [200, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"anonymous": [0]}, "needs a customer"),
        ({**ROLES, "anonymous": [[0]]}, "list of customers"),
    ],
)
def test_bad_anonymous(options, message, db):
    with pytest.raises(incdb.UsageError, match=message):
        db.baskets(polars.DataFrame(coffee_shop(0)), **{"tid": "tid", "item": "item", **options})


def test_real_customers_are_accepted(db, shared):
    retail = {"tid": "invoice", "item": "stock_code", "customer": "customer_id"}
    coop = {"tid": "tid", "item": "item", "customer": "customer"}
    assert db.baskets(shared / "online_retail/sales", **retail).summary().baskets == 25_900
    top = db.baskets(shared / "coop/sales.parquet", **coop).itemsets(0.2).result()
    assert top.baskets == 73_764
