"""views.toml: a deployment that can be run again, and that happens whole or not at all."""

import tomllib
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import tomli_w
from helpers import changes_of, contents, itemsets_of, sell, sets
from typer.testing import CliRunner

import incdb
from incdb.api import definition
from incdb.cli import app
from incdb.queries import registry

SALES = {"source": "sales", "tid": "tid", "item": "item", "time": "ts"}
OFTEN = {**SALES, "query": "itemsets", "min_count": 2}
RULES = {**SALES, "query": "rules", "min_support": 0.25, "min_confidence": 0.6}
BASKETS = "AB ABC BC AB C"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, con):
    monkeypatch.chdir(tmp_path)
    sell(con, BASKETS)
    con.execute("create table products (code text, kind text, price int)")
    con.execute("insert into products values ('A', 'x', 1), ('B', 'x', 2), ('C', 'y', 3)")


def write(**views):
    Path("views.toml").write_text(tomli_w.dumps({"views": views}), encoding="utf-8")
    return "views.toml"


def test_applying_twice_touches_nothing(con, db):
    file = write(often=OFTEN, rules=RULES | {"schedule": "@daily", "publish": "rules.csv"})
    before = contents(con)
    assert db.apply(file, dry_run=True) == {"often": "created", "rules": "created"}
    assert (contents(con), Path("rules.csv").exists()) == (before, False)
    assert db.apply(file) == {"often": "created", "rules": "created"}
    assert itemsets_of(db.view("often")) == sets(A=3, B=4, C=3, AB=3, BC=2)
    sell(con, "AC")
    before = contents(con), Path("rules.csv").read_text()
    assert db.apply(file) == {"often": "unchanged", "rules": "unchanged"}
    respelled = OFTEN | {"source": "main.sales", "tid": ["tid"], "kind": "all", "slack": 0.2}
    assert db.apply(write(OFTEN=respelled)) == {"OFTEN": "unchanged"}
    assert (contents(con), Path("rules.csv").read_text()) == before


@pytest.mark.parametrize(
    "change",
    [
        {"min_support": 0.5},
        {"min_confidence": 0.9, "schedule": "1 hour"},
        {"min_lift": 1.1, "strategy": "icap", "append_only": True},
        {"window": "3 days", "publish": "rules.xlsx", "keep_changes": "1 day"},
    ],
)
def test_thresholds_and_settings_are_altered_in_place(change, con, db):
    db.apply(write(rules=RULES))
    for table in (RULES | change, RULES):
        assert db.apply(write(rules=table)) == {"rules": "altered"}
        view = db.view("rules")
        assert view.definition.keys() == table.keys()
        view.verify()
        sell(con, "AC")
        view.refresh()
        view.verify()
    assert len(view.runs().fetchall()) == 5


@pytest.mark.slow
def test_a_rebuilt_view_keeps_its_history_and_reports_what_changed(con, db):
    db.apply(write(often=OFTEN))
    view = db.view("often")
    sell(con, "AC")
    since = view.refresh().started
    earlier = view.runs().fetchall()
    table = OFTEN | {"row_filter": "item != 'B'", "item_info": "products", "item_key": "code"}
    assert db.apply(write(often=table | {"label": "kind"})) == {"often": "rebuilt"}
    assert view.runs().fetchall()[:-1] == earlier
    assert changes_of(view.changes()) == sets(B="removed", AB="removed", BC="removed")
    net = sets(AC="added", B="removed", AB="removed", BC="removed")
    assert changes_of(view.changes(since)) == net
    sell(con, "D D")
    view.refresh()
    assert changes_of(view.changes()) == sets(D="added")
    view.verify()

    assert db.apply(write(often=RULES)) == {"often": "rebuilt"}
    assert set(changes_of(view.changes()).values()) == {"added"}
    assert (len(view.changes()), len(view.runs())) == (len(view.fetchall()), 5)


@pytest.mark.parametrize("by", [{}, {"by": ["ts"]}])
def test_related_items_are_altered_and_rebuilt(by, db):
    related = SALES | by | {"query": "related", "publish": "related.csv"}
    db.apply(write(v=related))
    assert db.apply(write(v=related | {"min_count": 2, "n": 2})) == {"v": "altered"}
    db.view("v").verify()
    assert db.apply(write(v=related | {"min_count": 2, "n": 1, "max_size": 9})) == {"v": "rebuilt"}
    changes = db.view("v").changes().df()[["change", "item", "related"]]
    assert changes.to_numpy().tolist() == [["removed", "B", "C"]]
    assert len(pd.read_csv("related.csv")) == 3


def test_only_prune_drops(db):
    db.apply(write(often=OFTEN | {"publish": "out.csv"}, rules=RULES))
    file = write(renamed=OFTEN | {"publish": "out.csv"}, rules=RULES)
    plan = {"renamed": "created", "rules": "unchanged", "often": "dropped"}
    assert db.apply(file, dry_run=True, prune=True) == plan
    with pytest.raises(incdb.UsageError, match="'often' is published there"):
        db.apply(file)
    assert db.views() == ["often", "rules"]
    assert db.apply(file, prune=True) == plan
    assert db.views() == ["renamed", "rules"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("min_suport", 0.1),
        ("min_support", 2),
        ("min_support", "1%"),
        ("source", "sails"),
        ("source", "gone/*.parquet"),
        ("source", [["a"]]),
        ("source", None),
        ("item", "product"),
        ("item", None),
        ("tid", 7),
        ("time", "item"),
        ("item_info", "prices"),
        ("row_filter", "quantity > 0"),
        ("query", "rule"),
        ("query", ["rules"]),
        ("kind", "closed"),
        ("where", "size(S) <"),
        ("where", "S.item_price > $most"),
        ("by", "store"),
        ("schedule", "sometimes"),
        ("window", 30),
        ("strategy", ["icap"]),
        ("append_only", "no"),
        ("replace", True),
        ("publish", "views.toml"),
        ("publish", "mine.csv"),
        ("publish", "first.csv"),
    ],
)
def test_a_mistake_changes_nothing_and_names_its_view_and_key(key, value, con, db):
    Path("mine.csv").write_text("my,own\n")
    table = {name: each for name, each in (RULES | {key: value}).items() if each is not None}
    file, before = write(first=OFTEN | {"publish": "first.csv"}, second=table), contents(con)
    for dry_run in (True, False):
        with pytest.raises(incdb.Error, match=f"view 'second', key '{key}'"):
            db.apply(file, dry_run=dry_run)
    assert (contents(con), Path("first.csv").exists()) == (before, False)


def test_a_failure_while_mining_undoes_the_other_views(con):
    with incdb.connect(con, budget=6) as db:
        db.apply(write(often=OFTEN | {"publish": "often.csv"}, old=OFTEN))
        before = contents(con), Path("often.csv").read_text()
        altered = OFTEN | {"min_count": 4, "publish": "often.csv"}
        with pytest.raises(incdb.BudgetError, match="view 'all'"):
            db.apply(write(often=altered, new=OFTEN, all=OFTEN | {"min_count": 1}), prune=True)
        assert (contents(con), Path("often.csv").read_text()) == before


@pytest.mark.parametrize("text", ["", "[view.a]\nsource = 'sales'", "[views]\na = 1", "[views.a"])
def test_a_file_that_holds_no_views_drops_none(text, db):
    db.apply(write(often=OFTEN))
    Path("views.toml").write_text(text)
    with pytest.raises(incdb.UsageError, match=r"views\.toml"):
        db.apply("views.toml", prune=True)
    assert db.views() == ["often"]


INFO = {"item_info": "products", "item_key": "code"}
TABLES = {
    "itemsets": OFTEN | {"kind": "closed", "top": 3, "max_size": 5, "slack": 0.0, "by": "ts"},
    "rules": RULES
    | INFO
    | {
        "where": "S.price <= $most and rhs <@ $wanted",
        "params": {"most": 2.5, "wanted": ["A", "B"], "day": date(2024, 1, 1)},
        "label": "kind",
        "redundant": False,
        "top": 2,
        "per": "lhs",
        "rank_by": "count",
        "measures": ["conviction"],
        "window": "30 days",
    },
    "related": {key: OFTEN[key] for key in ("source", "tid", "item")}
    | {"query": "related", "n": 3, "min_count": 2, "discount": 1.5, "shrink": 0.0, "damping": 0.5},
    "segments": RULES | {"by": ["ts", "tid"]},
    "adjusted": RULES
    | {"customer": "tid", "value": "tid", "adjust": ["size", "ts"], "min_customers": 2},
    "substitutes": SALES
    | INFO
    | {"query": "substitutes", "within": "kind", "min_expected": 0.5, "adjust": "size"},
    "next": RULES | {"query": "next_rules", "customer": "tid", "within": "14 days"},
    "levels": OFTEN | INFO | {"level": "kind", "tid": ["tid", "ts"], "fill_down": []},
    "select": OFTEN | {"source": "SELECT * FROM sales", "separator": False, "keep_changes": 3},
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_definition_is_the_table_that_makes_the_view(table, db):
    db.apply(write(v=table))
    assert db.view("v").definition == table


def test_the_definition_of_a_view_on_a_file(db):
    (path := Path("b.csv").resolve()).write_text("id;a;b\nT1;x;y\n")
    options = {"layout": "basket", "header": True, "item": ["a", "b"], "tid": False}
    baskets = db.baskets("b.csv", delimiter=";", **options)
    assert baskets.itemsets(1 / 3).materialize("v").definition == {
        "source": str(path),
        "delimiter": ";",
        "query": "itemsets",
        "min_support": 1 / 3,
        **options,
    }


def test_no_two_calls_share_a_key():
    assert {"itemsets", "rules"} <= registry.SPECS.keys()
    for spec in registry.SPECS.values():
        keys = [*definition.BASKETS_DEFAULTS, *spec.options(), *definition.VIEW_DEFAULTS]
        assert len(keys) == len(set(keys))


def test_materialize_with_the_same_definition_refreshes(con, db):
    def deploy(least=2, **options):
        sales = db.baskets("sales", tid="tid", item="item")
        return sales.itemsets(min_count=least).materialize("often", **options)

    deploy()
    sell(con, "AC")
    view = deploy()
    assert (changes_of(view.changes()), len(view.runs())) == (sets(AC="added"), 2)
    with pytest.raises(incdb.UsageError, match=r"min_count.*replace=True"):
        deploy(3)
    assert len(deploy(replace=True).runs()) == 1


def test_it_refreshes_from_the_frames_just_given(tmp_path):
    def deploy(baskets, cheap):
        info = pd.DataFrame({"item": list("ABC"), "cheap": [item in cheap for item in "ABC"]})
        with incdb.connect(state="views.duckdb") as db:
            sales = db.baskets(list(map(list, baskets.split())), item_info=info)
            view = sales.itemsets(min_count=2, where="S.cheap = true").materialize("cheap")
            return itemsets_of(view), len(view.runs())

    assert deploy("AB AB", "A") == (sets(A=2), 1)
    assert deploy("AB AB BC BC", "BC") == (sets(B=4, C=2, BC=2), 2)


def test_the_same_table_in_another_warehouse_is_another_source():
    for name, baskets in (("test.duckdb", "A A"), ("live.duckdb", "B B")):
        with duckdb.connect(name) as warehouse:
            sell(warehouse, baskets)
        with incdb.connect(name, state="views.duckdb") as db:
            plan, found = db.apply(write(often=OFTEN)), itemsets_of(db.view("often"))
    assert (plan, found) == ({"often": "rebuilt"}, sets(B=2))


@pytest.mark.slow
def test_on_the_command_line(shop_file):
    def run(line):
        return CliRunner().invoke(app, [*line.split(), "--db", str(shop_file), "--state", "s.db"])

    write(**{"cross sell": RULES, "often": OFTEN})
    assert "often,created" in run("apply views.toml --dry-run").stdout
    assert not Path("s.db").exists()
    assert "often,created" in run("apply views.toml").stdout
    printed = run("show often --definition").stdout
    assert tomllib.loads(printed) == {"views": {"often": OFTEN}}
    Path("views.toml").write_text(printed)
    lines = run("apply views.toml --prune").stdout.splitlines()
    assert lines == ["view,action", "often,unchanged", "cross sell,dropped"]
    write(often=RULES | {"min_support": 2})
    done = run("apply views.toml")
    assert done.exit_code == 2
    assert "key 'min_support'" in done.stderr and "--min-support" not in done.stderr


@pytest.mark.slow
def test_on_spark(sharded, con):
    con.execute("copy sales to 'sales.parquet'")
    often = OFTEN | {"source": "sales.parquet"}
    with incdb.connect(state="views.duckdb", **sharded) as db:
        db.apply(write(a=often, b=often))
        file = write(a=often | {"min_count": 3}, b=often | {"max_size": 2})
        assert db.apply(file) == {"a": "altered", "b": "rebuilt"}
        assert itemsets_of(db.view("a")) == sets(A=3, B=4, C=3, AB=3)
        assert changes_of(db.view("b").changes()) == sets(BC="removed")


def test_a_dry_run_refuses_a_file_that_some_view_reads_or_writes(con, db):
    Path("lake").mkdir()
    con.execute("copy sales to 'lake/1.parquet'")
    with pytest.raises(incdb.UsageError, match="'often' would read it"):
        db.apply(write(often=OFTEN | {"source": "lake", "publish": "lake/x.parquet"}), dry_run=True)
    db.apply(write(often=OFTEN | {"publish": "x.parquet"}))
    file = write(rules=RULES | {"publish": "x.parquet"})
    with pytest.raises(incdb.UsageError, match="'often' is published there"):
        db.apply(file, dry_run=True)
    assert db.apply(file, prune=True) == {"rules": "created", "often": "dropped"}
