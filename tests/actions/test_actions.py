"""Customers, value, adjusted lift, substitutes and next rules: known cases, and bad input."""

import json
import shlex
from decimal import Decimal
from statistics import median

import numpy as np
import pyarrow as pa
import pytest
from helpers import records
from scipy import stats
from typer.testing import CliRunner

import incdb
from incdb.cli import app

SALES = """
    (1, 'ann', '2024-01-01', 'tea', 1.10), (1, 'ann', '2024-01-01', 'milk', 0.70),
    (1, null, '2024-01-01', 'tea', 1.10),
    (2, 'ann', '2024-01-05', 'tea', 1.20), (2, 'ann', '2024-01-05', 'milk', null),
    (3, null, '2024-01-06', 'tea', 1.00), (3, null, '2024-01-06', 'gin', 20.00),
    (4, null, '2024-01-07', 'tea', 1.00), (4, null, '2024-01-07', 'gin', 19.00),
    (5, 'ann', '2024-01-20', 'gin', 21.00)
"""


@pytest.fixture
def sales(con, db):
    con.execute("create table sales (tid int, who text, ts date, item text, paid decimal(6, 2))")
    con.execute(f"insert into sales values {SALES}")
    con.execute(
        "create table info as select *, upper(item) as name "
        "from (values ('tea', 'hot'), ('milk', 'cold'), ('gin', 'cold')) _(item, kind)"
    )

    def sales(source="sales", **options):
        named = {"tid": "tid", "item": "item", "time": "ts", "customer": "who", "value": "paid"}
        return db.baskets(source, **named | {"item_info": "info"} | options)

    return sales


def column(answer, name):
    return {" ".join(row["itemset"]): row[name] for row in records(answer)}


def test_customers_and_value(sales):
    pairs = sales().itemsets(min_count=2, where="count(S) = 2")
    assert column(pairs, "customers") == {"milk tea": 1, "gin tea": 2}
    assert column(pairs, "value") == {"milk tea": Decimal("4.10"), "gin tea": Decimal("41.00")}
    assert column(sales().itemsets(min_customers=3), "count") == {"tea": 4, "gin": 3}
    assert list(column(sales().itemsets(0.1, top=2, rank_by="value"), "value")) == [
        "gin",
        "gin tea",
    ]


def test_levels_add_up_their_items_lines(sales):
    values = column(sales(level="kind").itemsets(min_count=1), "value")
    assert values == {"hot": Decimal("5.4"), "cold": Decimal("60.7"), "cold hot": Decimal("45.1")}


@pytest.mark.parametrize(
    ("paid", "total"),
    [
        ("(2 ** 62)::bigint + 1", 5 * (2**62 + 1)),
        (
            "123456789012345678901234.0000000001::decimal(36, 10)",
            "617283945061728394506170.0000000005",
        ),
        ("0.1::double", 0.5),
    ],
)
def test_sums_are_exact(paid, total, sales):
    query = sales(f"select * replace ({paid} as paid) from sales").itemsets(min_count=4)
    for answer in (query, query.materialize("tea")):
        assert column(answer, "value") == {
            "tea": Decimal(total) if isinstance(total, str) else total
        }


@pytest.mark.parametrize("change", ["paid = 3", "who = 'bob'", "ts = '2024-01-21'"])
@pytest.mark.slow
def test_a_view_sees_a_change_that_leaves_the_items(change, sales, con):
    queries = {
        "sums": sales().itemsets(min_count=2),
        "weeks": sales().rules(min_count=2, min_confidence=0, adjust="week"),
        "later": sales().next_rules(min_count=1, min_confidence=0),
    }
    views = [query.materialize(name) for name, query in queries.items()]
    before = views[1].fetchall()
    con.execute(f"update sales set {change} where tid = 2")
    assert [view.refresh().history_passes for view in views[:2]] == [0, 0]
    views[2].refresh()
    assert [view.fetchall() for view in views] == [query.fetchall() for query in queries.values()]
    assert views[1].fetchall() != before


def test_a_view_follows_wider_types(sales, con):
    view = sales().itemsets(min_count=4).materialize("tea")
    con.execute("alter table sales alter paid type decimal(20, 4)")
    con.execute("insert into sales values (6, 'bob', '2024-02-01', 'tea', 0.0001)")
    view.refresh()
    assert column(view, "value") == {"tea": Decimal("5.4001")}


def test_a_view_that_asks_for_none_of_it_stores_none_of_it(sales, con):
    sales(customer=None, value=None).rules(0.1, min_confidence=0).materialize("plain")
    sales().related().materialize("partners")
    stored = "select table_name || column_name from duckdb_columns() where table_name != 'sales'"
    names = " ".join(name for (name,) in con.execute(stored).fetchall())
    assert [word for word in ("customer", "amount", "_sums", "stratum") if word in names] == []


@pytest.mark.slow
def test_values_from_a_csv_file_and_from_lists(db, tmp_path):
    (path := tmp_path / "till.csv").write_text(
        'id,card,item,paid\n1,007,a,"$1,000.10"\n2,7,a,$0.20\n3,,a,\n'
    )
    rows = db.baskets(path, tid="id", item="item", customer="card", value="paid").itemsets(0.5)
    assert rows.fetchall() == [(["a"], 3, 1.0, 3, 1000.3)]
    orders = pa.table(
        {
            "lines": [
                [{"sku": "a", "paid": 2}, {"sku": "b", "paid": 5}],
                [{"sku": "a", "paid": 1}],
                [],
            ]
        }
    )
    nested = db.baskets(orders, item="lines.sku", value="lines.paid").itemsets(min_count=1)
    assert (
        column(nested, "value")
        == column(nested.materialize("nested"), "value")
        == {"a": 3, "b": 5, "a b": 7}
    )


@pytest.mark.slow
def test_next_rules(sales):
    def found(**options):
        result = sales(label="name").next_rules(min_count=1, min_confidence=0, **options).result()
        rows = records(result)
        return result.baskets, {(*r["lhs_labels"], *r["rhs_labels"]): r["count"] for r in rows}

    assert found(where="lhs = {tea} and rhs = {tea}") == (2, {("TEA", "TEA"): 1})
    assert found(where="S <@ {tea}") == (2, {("TEA", "TEA"): 1})
    assert found(where="lhs = rhs and count(S) = 4") == (2, {("MILK", "TEA", "MILK", "TEA"): 1})
    assert found(where="lhs = {tea} and not lhs && rhs")[1] == {
        ("TEA", "MILK"): 1,
        ("TEA", "GIN"): 1,
    }
    assert found(within="15 days", where="lhs = {tea} and rhs = {gin}") == (2, {("TEA", "GIN"): 1})
    assert found(within="13 days", where="lhs = {tea} and rhs = {gin}") == (4, {})


@pytest.mark.slow
def test_next_rules_without_a_tid(sales, con):
    lists = (
        "select list(item order by item) as item, max(who) as who, date '2024-01-01' as ts "
        "from sales group by tid"
    )
    view = (
        sales(lists, tid=None, value=None)
        .next_rules(min_count=1, min_confidence=0)
        .materialize("later")
    )
    view.verify()
    con.execute("update sales set who = 'ann'")
    view.refresh()
    view.verify()
    assert view.baskets == 4


def test_substitutes_that_never_meet(sales):
    assert records(sales(label="name").substitutes("KIND", min_expected=1)) == [
        {
            "itemset": ["gin", "milk"],
            "count": 0,
            "expected": 1.2,
            "lift": 0,
            "p_value": pytest.approx(stats.fisher_exact([[0, 3], [2, 0]], "less").pvalue),
            "itemset_labels": ["GIN", "MILK"],
        }
    ]


def unrelated(mean, baskets=20_000, items=60):
    """Baskets of varied sizes whose items are drawn at random, but that 0 tends to bring 1."""
    random = np.random.default_rng(mean)
    sizes = np.minimum(random.geometric(1 / mean, baskets), items)
    keys = random.exponential(size=(baskets, items)) / np.linspace(1, 2, items)
    keys[:, 1] = np.where(random.random(baskets) < 0.5, keys[:, 0], keys[:, 1])
    tid, item = np.nonzero(keys.argsort().argsort() < sizes[:, None])
    return pa.table({"tid": tid, "item": item})


@pytest.mark.parametrize("mean", [3, 10])
def test_size_alone_makes_no_lift(mean, db):
    baskets = db.baskets(unrelated(mean), tid="tid", item="item")
    rules = baskets.rules(
        min_count=1, min_confidence=0, where="count(S) = 2", adjust="size", measures="p_value"
    )
    rows = records(rules)
    assert median(row["lift"] for row in rows) == pytest.approx(1, abs=0.03)
    assert median(row["plain_lift"] for row in rows) > 1.2
    assert rows[0]["lhs"] + rows[0]["rhs"] in ([0, 1], [1, 0])
    assert rows[0]["lift"] == rows[1]["lift"] > 1.3 * rows[2]["lift"]
    counts, chances, found = (
        np.array([row[c] for row in rows]) for c in ("count", "expected", "p_value")
    )
    assert found == pytest.approx(stats.poisson.sf(counts - 1, chances), rel=1e-8, abs=1e-300)


def test_compare_adjusts_each_periods_lift(sales):
    query = sales().rules(min_count=1, min_confidence=0, adjust="size", where="lhs = {milk}")
    (row,) = records(query.compare(("2024-01-01", "2024-01-02"), ("2024-01-02", "2025-01-01")))
    assert (row["lift_before"], row["lift_after"]) == (2, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ask", "told"),
    [
        (lambda b: b.itemsets(0.1, min_customers=9), "most is 3, so min_customers=3"),
        (lambda b: b.rules(0.1, min_confidence=0.1, min_customers=9), "min_customers=2 gives"),
        (lambda b: b.rules(0.1, min_lift=3, adjust="size"), "min_lift=2 gives"),
        (lambda b: b.substitutes("kind"), "highest is 1.2, so try min_expected=1.2"),
        (lambda b: b.substitutes("name"), "no pair of one name"),
        (lambda b: b.next_rules(0.1, min_confidence=0, within="1 year"), "shorter within"),
        (lambda b: b.next_rules(0.1, min_confidence=0, by="tid"), "No customer has two baskets"),
    ],
)
def test_an_empty_answer_says_why(ask, told, sales):
    query = ask(sales())
    for answer in (query.result(), query.materialize("nothing")):
        assert answer.fetchall() == []
        assert told in answer.notes[-1]


@pytest.mark.parametrize(
    ("options", "ask", "told"),
    [
        ({"value": "who"}, None, "'who'.*VARCHAR, such as 'ann'"),
        ({"value": "ts"}, None, "'ts'.*DATE, such as '2024-01-01'"),
        ({"value": "payed"}, None, "'payed' \\(given as value\\)"),
        ({"customer": ["who"]}, None, "customer takes columns"),
        ({"source": "select * replace ([item] as item) from sales"}, None, "must be a list"),
        (
            {"source": "select * replace ([item] as item, [1, 2] as paid) from sales"},
            None,
            "one number for each item",
        ),
        ({"source": "select * replace ('nan'::double as paid) from sales"}, None, "'paid'.*nan"),
        ({"customer": "item"}, None, "Basket [1-4] has two customers: column 'item' is .* and tea"),
        ({}, lambda b: b.rules(0.1, min_lift=1, adjust="item"), "two strata for adjust"),
        ({}, lambda b: b.rules(0.1, min_lift=1, adjust="shop"), "'shop' \\(given as adjust\\)"),
        (
            {},
            lambda b: b.rules(0.1, min_lift=1, adjust="weeks"),
            "also takes 'size', 'day', 'week'",
        ),
        ({"time": None}, lambda b: b.rules(0.1, min_lift=1, adjust="week"), "needs a time"),
        ({"time": None}, lambda b: b.next_rules(0.1, min_lift=1), "pass time="),
        ({"customer": None}, lambda b: b.next_rules(0.1, min_lift=1), "pass customer="),
        ({}, lambda b: b.next_rules(0.1, min_lift=1, within=14), "within must be a length"),
        ({"customer": None}, lambda b: b.itemsets(min_customers=2), "pass customer="),
        ({"value": None}, lambda b: b.itemsets(0.1, top=1, rank_by="value"), "pass value="),
        ({"item_info": None}, lambda b: b.substitutes("kind"), "needs item_info"),
        ({}, lambda b: b.substitutes("type"), "'type' \\(given as within\\)"),
        ({}, lambda b: b.substitutes("kind", min_expected=0), "above 0"),
    ],
)
def test_bad_input(options, ask, told, sales):
    for take in (lambda query: query.result(), lambda query: query.materialize("never")):
        with pytest.raises((incdb.UsageError, incdb.SourceError), match=told):
            take((ask or (lambda baskets: baskets.itemsets(0.1)))(sales(**options)))


def test_compared_next_rules_say_which_baskets_count(sales):
    periods = ("2024-01-01", "2024-01-06"), ("2024-01-05", "2024-02-01")
    query = sales().next_rules(min_count=1, min_confidence=0)
    with pytest.raises(incdb.UsageError, match="unlike length"):
        query.compare(*periods)
    assert len(query.compare(("2023-12-10", "2024-01-06"), periods[1]))
    with pytest.raises(incdb.UsageError, match=r"given as before\. .* or a shorter within"):
        sales().next_rules(min_count=1, min_confidence=0, within="7 days").compare(*periods)


def test_only_views_of_itemsets_and_rules_show_their_sets(sales):
    for name, query in {
        "next_rules": sales().next_rules(min_count=1, min_confidence=0),
        "related": sales().related(),
    }.items():
        with pytest.raises(incdb.UsageError, match=f"not of {name}"):
            query.materialize(name).tracked()


def test_substitutes_suggest_nothing(sales):
    query = sales().substitutes("kind", min_expected=0.1)
    for answer in (query, query.materialize("apart"), query.flat()):
        with pytest.raises(incdb.UsageError, match="recommend needs rules or related items"):
            answer.recommend("tea")
        with pytest.raises(incdb.UsageError, match="recommender needs rules or related items"):
            answer.recommender()


def test_a_second_customer_fails_a_refresh_until_it_is_mended(sales, con):
    view = sales().itemsets(min_count=4).materialize("tea")
    con.execute("insert into sales values (2, 'bob', '2024-01-06', 'tea', 1)")
    with pytest.raises(incdb.SourceError, match=r"Basket 2 has two customers.* ann and bob"):
        view.refresh()
    con.execute("update sales set who = 'bob' where tid = 2")
    view.refresh()
    assert column(view, "customers") == {"tea": 4}


@pytest.mark.cluster
def test_on_spark(sales, con, sharded, tmp_path):
    con.table("sales").write_parquet(path := str(tmp_path / "sales.parquet"))
    with incdb.connect(state=tmp_path / "views.duckdb", **sharded) as cluster:
        named = {"tid": "tid", "item": "item", "time": "ts", "value": "paid"}
        with pytest.raises(incdb.UsageError, match="customer and the queries that need it"):
            cluster.baskets(path, **named, customer="who")
        here, there = (
            baskets.rules(0.1, min_confidence=0, adjust=["size", "week", "who"], measures="all")
            for baskets in (sales(customer=None), cluster.baskets(path, **named))
        )
        assert there.fetchall() == there.materialize("alike").fetchall() == here.fetchall() != []
        with pytest.raises(incdb.SourceError, match="two strata"):
            cluster.baskets(path, **named).rules(0.1, min_lift=1, adjust="item").result()


def test_next_rules_count_the_baskets_without_a_time(sales, con):
    con.execute("update sales set ts = null where tid = 5 or item = 'milk'")
    query = sales().next_rules(min_count=1, min_confidence=0)
    assert (
        query.notes == query.materialize("later").notes == ("Left out 1 basket with a NULL time.",)
    )


@pytest.mark.slow
def test_command_line(sales, con, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    con.execute("copy sales to 'sales.parquet'; copy info to 'info.parquet'")
    source = "sales.parquet --tid tid --item item --time ts --item-info info.parquet"

    def run(line, status=0):
        done = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    def first(line, name):
        return json.loads(run(f"{line} --format json").stdout)[0][name]

    top = "--min-count 1 --top 1 --rank-by value"
    assert float(first(f"itemsets {source} --value paid {top}", "value")) == 60
    adjusted = "--min-customers 2 --min-lift 1 --adjust size --adjust week"
    assert first(f"rules {source} --customer who {adjusted}", "expected") == 1
    assert first(f"substitutes {source} --within kind --min-expected 1", "count") == 0
    later = "--min-count 1 --min-confidence 0.5 --within '4 days'"
    assert first(f"next-rules {source} --customer who {later}", "lhs") == ["milk"]
    new = "--min-count 1 --min-confidence 0.5 --first-time"
    assert first(f"next-rules {source} --customer who {new}", "rhs") == ["gin"]
    assert "--customer" in run(f"next-rules {source} {later}", 2).stderr
    run(f"create later {source} --customer who {later} --query next-rules --state views.duckdb")
    assert first("show later --state views.duckdb", "lhs") == ["milk"]
    digest = f"digest {source} --min-count 1 --period week --against 1 --fdr 1 --by tid"
    assert "no baskets in the last whole week" in run(digest, 2).stderr
