"""`contrast` against brute force, and on each kind of source."""

from random import Random

import brute
import brute_analysis as more
import pandas as pd
import pytest
from helpers import records
from random_queries import random_basket
from typer.testing import CliRunner

import incdb
from incdb.cli import app

AISLES = {"a": "dairy", "b": "dairy", "c": "bread", "d": "bread", "e": "fruit", "f": "fruit"}
PRODUCTS = pd.DataFrame({"item": list(AISLES), "aisle": list(AISLES.values()), "income": "clash"})
PRODUCTS["name"] = PRODUCTS["item"].str.upper()

# The arguments, and the same conditions in Python.
CONDITIONS = [
    (("income > 9",), lambda line: line["income"] > 9, None),
    (
        ("mailed and aisle = 'dairy'",),
        lambda line: line["mailed"] and AISLES.get(line["item"]) == "dairy",
        None,
    ),
    (
        ("item = 'c' -- bread", "AISLE = 'fruit' or income = 5"),
        lambda line: line["item"] == "c",
        lambda line: AISLES.get(line["item"]) == "fruit" or line["income"] == 5,
    ),
]


def random_lines(seed):
    """Both stores use the same tids. `mailed` differs between a basket's lines, and may be NULL."""
    rng = Random(seed)
    return [
        {"tid": tid, "store": store, "income": income, "item": item}
        | {"mailed": rng.choice([True, True, False, None])}
        for store in ("east", None)
        for tid in range(45)
        for income in [rng.choice([5, 8, 100])]
        for item in random_basket(rng, "abcdefg") or [None]
    ]


def split(lines, in_group, in_against):
    baskets, sides = {}, {"rest": [], "group": []}
    for line in lines:
        baskets.setdefault(line["tid"], []).append(line)
    for basket in baskets.values():
        items = [line["item"] for line in basket if line["item"]]
        if any(map(in_group, basket)):
            sides["group"].append(items)
        elif in_against is None or any(map(in_against, basket)):
            sides["rest"].append(items)
    return sides


def expected_rows(sides, is_rules):
    """{itemset or rule: (found_in, both counts, both rates, p)}"""
    answers = {
        name: brute.rules(baskets, 0.2, min_confidence=0.5)
        if is_rules
        else brute.itemsets(baskets, 0.2)
        for name, baskets in sides.items()
    }
    counts, rows = {name: brute.counts(baskets) for name, baskets in sides.items()}, {}
    for key in answers["rest"] | answers["group"]:
        items = tuple(sorted(key[0] + key[1])) if is_rules else key
        a, c = (counts[name][items] for name in sides)
        m, n = (counts[name][key[0]] if is_rules else len(sides[name]) for name in sides)
        found_in = [name for name in sides if key in answers[name]]
        p = pytest.approx(float(more.fisher_two_sided(a, m - a, c, n - c)))
        rates = (a / m if m else None, c / n if n else None)
        rows[key] = ("both" if found_in[1:] else found_in[0], a, c, *rates, p)
    return rows


def key_of(row):
    return tuple(row["itemset"]) if "itemset" in row else (tuple(row["lhs"]), tuple(row["rhs"]))


@pytest.mark.every_case
@pytest.mark.parametrize("case", range(len(CONDITIONS)))
def test_against_brute_force_in_segments(case, db):
    (arguments, *tests), is_rules, lines = CONDITIONS[case], case > 0, random_lines(case)
    frame = pd.DataFrame(lines).assign(is_east=lambda rows: rows.store == "east")
    sales = db.baskets(frame, tid=["tid", "is_east"], item="item", item_info=PRODUCTS)
    options = {"min_support": 0.2, "by": "store"}
    query = sales.rules(**options, min_confidence=0.5) if is_rules else sales.itemsets(**options)
    rows, rate = records(query.contrast(*arguments)), "confidence" if is_rules else "support"
    columns = ["found_in", "count_rest", "count_group", f"{rate}_rest", f"{rate}_group", "p_value"]
    for store in ("east", None):
        sides = split([line for line in lines if line["store"] == store], *tests)
        found = {key_of(r): tuple(map(r.get, columns)) for r in rows if r["store"] == store}
        assert found == expected_rows(sides, is_rules) != {}
    q_values = more.q_values([row["p_value"] for row in rows])
    assert [row["q_value"] for row in rows] == pytest.approx(q_values)


@pytest.fixture
def east():
    return pd.DataFrame([line for line in random_lines(7) if line["store"]])


def test_columns_labels_where_and_top(db, east):
    sales = db.baskets(east, tid="tid", item="item", item_info=PRODUCTS, label="name")
    options = {"min_confidence": 0.3, "where": "rhs.aisle = 'dairy'", "top": 3}
    result = sales.rules(**options).contrast("income > 9")
    measures = ("count", "support", "confidence", "lift")
    assert result.columns == [
        *("lhs", "rhs", "found_in"),
        *(f"{measure}_{side}" for measure in measures for side in ("rest", "group")),
        *("p_value", "q_value", "excess", "lhs_labels", "rhs_labels"),
    ]
    for side, lines in {"group": east[east.income > 9], "rest": east[east.income <= 9]}.items():
        alone = db.baskets(lines, tid="tid", item="item", item_info=PRODUCTS).rules(**options)
        rows = [row for row in records(result) if row["found_in"] in (side, "both")]
        assert {key_of(row): row[f"lift_{side}"] for row in rows} == {
            key_of(row): pytest.approx(row["lift"]) for row in records(alone)
        }
    assert result.question["Group"].startswith("baskets with a line where income > 9 (")


@pytest.mark.parametrize("shape", ["csv", "parquet", "lists", "select", "state apart"])
def test_each_kind_of_source(shape, con, db, east, tmp_path):
    """The CSV file's incomes are compared as numbers, and each item of a list has its own info."""
    con.register("east", east)
    con.execute("create table lines as from east")
    con.execute("create table rich as select 100 as amount")
    condition = "income in (from rich) and income > 9 and aisle = 'dairy'"
    source, columns = {
        "lists": ("select list(item) as item, income from lines group by tid, income", {}),
        "select": ("select * from lines", {"tid": "tid"}),
    }.get(shape, ("lines", {"tid": "tid"}))
    if shape in ("csv", "parquet"):
        con.execute(f"copy lines to '{(source := tmp_path / f'lines.{shape}')}'")
    if shape == "state apart":
        db = incdb.connect(con, state=tmp_path / "state.duckdb")
    sales = db.baskets(source, item="item", item_info=PRODUCTS, **columns)
    rows = records(sales.itemsets(0.2).contrast(condition))
    lines = [line for line in random_lines(7) if line["store"]]
    sides = split(lines, lambda line: line["income"] > 9 and line["item"] in ("a", "b"), None)
    assert {key_of(row): (row["count_rest"], row["count_group"]) for row in rows} == {
        key: row[1:3] for key, row in expected_rows(sides, False).items()
    }


def test_a_level_is_mined_while_the_condition_reads_the_item(db):
    lines = pd.DataFrame({"tid": [1, 1, 2, 2], "item": ["a", "c", "b", "e"]})
    sales = db.baskets(lines, tid="tid", item="item", item_info=PRODUCTS, level="aisle")
    rows = records(sales.itemsets(1, where="count(S) = 1").contrast("name = 'A'"))
    found = {row["itemset"][0]: row["found_in"] for row in rows}
    assert found == {"dairy": "both", "bread": "group", "fruit": "rest"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("incme > 9",), "group is not a valid condition.*income"),
        (("income > 9", "sum(income) > 9"), "against is not a valid condition"),
        (("true); drop table x; --",), "group must be one SQL condition"),
        ((None,), "group is a SQL condition"),
        (("income > 1000",), "No basket has a line"),
        (("income > 0",), "Every basket has a line"),
        (("income > 9", "income > 50"), "No basket outside the group"),
    ],
)
def test_mistakes(arguments, message, db, east):
    with pytest.raises(incdb.UsageError, match=message):
        db.baskets(east, tid="tid", item="item").itemsets(0.5).contrast(*arguments)


def test_related_items_are_refused(db, east):
    with pytest.raises(incdb.UsageError, match="contrast is for itemsets or rules"):
        db.baskets(east, tid="tid", item="item").related().contrast("mailed")


@pytest.mark.slow
def test_on_spark(db, east, sharded, tmp_path):
    east.to_parquet(path := tmp_path / "lines.parquet")
    with incdb.connect(**sharded) as cluster:
        here, there = (
            each.baskets(path, tid="tid", item="item", item_info=PRODUCTS)
            .rules(0.2, min_confidence=0.5)
            .contrast("mailed and aisle = 'dairy'", "income > 5")
            .fetchall()
            for each in (db, cluster)
        )
    assert there == here != []


def test_the_command(east, tmp_path):
    east.to_parquet(path := tmp_path / "lines.parquet")
    command = f"contrast {path} --tid tid --item item --min-support 0.3 --format csv"
    done = CliRunner().invoke(app, [*command.split(), "--group", "income > 9", "--against", "true"])
    assert done.exit_code == 0, done.output
    assert done.stdout.startswith("itemset,found_in,count_rest,count_group,")
    done = CliRunner().invoke(app, [*command.split(), "--group", "incme > 9"])
    assert "--group is not a valid condition" in done.stderr


def test_the_command_refuses_a_view():
    done = CliRunner().invoke(app, ["contrast", "my_view", "--group", "mailed"])
    assert done.exit_code == 2
    assert "a view does not store the columns" in done.stderr
