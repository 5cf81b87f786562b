"""The command line, run as a user would."""

import csv
import inspect
import io
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from incdb import Run
from incdb.cli import app
from incdb.cli.options import Format
from incdb.cli.spelling import PHRASES, as_options
from incdb.cli.writer import Writer
from incdb.messages import Message, pass_to_baskets

BASKETS = ["AB", "ABC", "BC", "AB", "C"]
SALES = "sales --db shop.duckdb --tid tid --item item"
FILES = "lines --tid tid --item item"
PROGRAM = [sys.executable, "-m", "incdb"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The baskets, a day apart, as the table `sales` and the folder `lines`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    Path("lines").mkdir()
    execute("""
        create table sales (tid int, item text, ts date);
        create table products as
            from (values ('A', 0.1), ('B', 0.2), ('C', 5.0)) as t(item, price);
        copy products to 'products.csv'
    """)
    add(BASKETS)
    execute("copy sales to 'lines/a.parquet'")


def execute(statement, *values):
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute(statement, values)


def add(baskets, first=0):
    for tid, basket in enumerate(baskets, first):
        execute(
            "insert into sales select $1, unnest($2), date '2025-01-01' + $1::int", tid, [*basket]
        )


def incdb(line, status=0):
    done = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def rows(line, status=0):
    return json.loads(incdb(f"{line} --format json", status).stdout)


def counts(line):
    return {"".join(row["itemset"]): row["count"] for row in rows(line)}


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def one_basket(items):
    pq.write_table(pa.table({"items": [items]}), "one.parquet")
    return "itemsets one.parquet --item items --min-count 1"


def test_itemsets_and_rules():
    assert counts(f"itemsets {SALES} --min-count 2") == {"A": 3, "B": 4, "C": 3, "AB": 3, "BC": 2}
    [rule] = rows(f"rules {FILES} --min-support 0.4 --min-confidence 1")
    assert (rule["lhs"], rule["rhs"], rule["count"], rule["lift"]) == (["A"], ["B"], 3, 1.25)
    assert "SELECT" in incdb(f"rules {FILES} --min-count 1 --min-confidence 0 --explain").stdout


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--where 'sum(S.price) = $p' --param p=0.3", {"AB"}),
        ("--where 'S = $p' --param p=C", {"C"}),
        ("""--where 'S <@ $p and count(S) = $n' --param 'p=["B", "C"]' --param n=2""", {"BC"}),
        ("--row-filter 'tid < 3' --max-size 2", {"B"}),
        ("--tid ts --threads 1 --memory-limit 1GB --where 'count(S) = 2'", {"AB", "BC"}),
    ],
)
def test_options_reach_the_library(options, expected):
    assert set(counts(f"itemsets {SALES} --item-info products --min-count 2 {options}")) == expected


@pytest.mark.parametrize("where", ["--db shop.duckdb", "--state views.duckdb"])
def test_life_of_a_view(where):
    incdb(f"create v {SALES} {where} --time ts --min-support 0.5 --slack 0 --keep-changes 5")
    assert counts(f"show v {where}") == {"A": 3, "B": 4, "C": 3, "AB": 3}
    assert counts(f"border v {where}") == {"AC": 1, "BC": 2}
    add(["BC", "BC"], first=5)
    assert "differs" in incdb(f"verify v {where}", 1).stderr
    assert "2 baskets added" in incdb(f"explain v {where}").stdout
    [run] = rows(f"refresh {where} --strategy icap")
    assert (run["view"], run["strategy"], run["baskets_added"]) == ("v", "icap", 2)
    changed = {("".join(row["itemset"]), row["change"]) for row in rows(f"changes v {where}")}
    assert changed == {("BC", "added"), ("A", "removed"), ("AB", "removed")}
    assert [row["strategy"] for row in rows(f"runs v {where}")] == ["remine", "icap"]
    assert "icap" in incdb(f"runs v {where} --format table").stdout
    incdb(f"verify v {where}")
    incdb(f"alter v {where} --window '2 days'")
    assert counts(f"show v {where}") == {"B": 2, "C": 2, "BC": 2}
    incdb(f"alter v {where} --window none --min-count 6")
    assert counts(f"show v {where}") == {"B": 6}
    incdb(f"drop v {where}")
    assert rows(f"refresh {where}") == []


def test_alter_has_an_option_that_only_some_kinds_can_alter():
    incdb(f"create v {SALES} --min-count 2 --min-lift 0")
    assert rows("show v --db shop.duckdb")
    refused = incdb(f"create v {SALES} --min-count 2 --min-lift 1", 2)
    assert "differs in --min-lift." in refused.stderr
    incdb("alter v --db shop.duckdb --min-lift 9")
    assert rows("show v --db shop.duckdb") == []


def test_trends_of_a_view_and_of_a_source():
    add(["BC", "BC"], first=5)
    source = f"{SALES} --time ts --min-support 0.5"
    incdb(f"create v {source}")
    found = rows("trends v --db shop.duckdb --since 2025-01-06")
    trends = {"".join(row["itemset"]): row["trend"] for row in found}
    assert trends == {"B": "steady", "C": "steady", "BC": "emerging", "A": "faded", "AB": "faded"}
    assert rows(f"trends {source} --since 2025-01-06") == found


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a:b\nb\n", "--layout basket --delimiter :", {"a": 1, "b": 2, "ab": 1}),
        ("a,b,c\n1,1,1\n0,1,1\n", "--layout onehot --item a --item b", {"a": 1, "b": 2, "ab": 1}),
        ("a,b\nx,y\n", "--layout wide --item a", {"a=x": 1}),
        (
            "t;i;q;d\n1;é;1,234;01/02/24\n2;b;2,345;01/02/24\n",
            "--tid t --item i --time d --encoding windows-1252 --decimal , --date-format %d/%m/%y "
            "--row-filter 'q < 2 and month(d) = 2'",
            {"é": 1},
        ),
    ],
)
def test_forms_of_input(text, options, expected):
    Path("in.csv").write_text(text, "windows-1252")
    assert counts(f"itemsets in.csv {options} --min-count 1") == expected


def test_item_info_has_csv_options_of_its_own():
    lines = ["item:kind:price:new", "A:é:1,234:01/02/24", "B:é:1,234:01/02/24", "C:z:2,345:"]
    Path("info.csv").write_text("\n".join(lines), "windows-1252")
    line = (
        f"itemsets {SALES} --min-count 1 --item-info info.csv --item-info-encoding windows-1252 "
        "--item-info-delimiter : --item-info-decimal , --item-info-date-format %d/%m/%y"
    )
    where = "S.price < 2 and S.new = '2024-02-01'"
    assert counts(f'{line} --where "{where}"') == {"A": 3, "B": 4, "AB": 3}
    assert counts(f"{line} --level kind") == {"é": 4, "z": 3, "zé": 2}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--min-count 2 --kind maximal", {"AB", "BC"}),
        ("--top 2", {"A", "B", "C", "AB"}),
        ("--min-count 2 --min-confidence 0 --min-lift 1.25", {"A>B", "B>A"}),
        ("--min-count 1 --min-confidence 1", {"A>B", "AC>B"}),
        ("--min-count 1 --min-confidence 1 --no-redundant", {"A>B"}),
        (
            "--min-count 2 --min-confidence 0 --top 1 --per rhs --rank-by confidence",
            {"A>B", "B>A", "B>C"},
        ),
    ],
)
def test_trimming_in_queries_and_views(options, expected):
    found = rows(f"{'rules' if 'min-confidence' in options else 'itemsets'} {SALES} {options}")
    sides = ([row[side] for side in ("itemset", "lhs", "rhs") if side in row] for row in found)
    assert {">".join(map("".join, row)) for row in sides} == expected
    incdb(f"create v {SALES} {options}")
    assert rows("show v --db shop.duckdb") == found


def test_segments():
    source = "'select *, tid // 3 as shop from sales' --db shop.duckdb --tid tid --item item"
    found = rows(f"itemsets {source} --min-support 1 --by shop")
    assert found == [{"itemset": ["B"], "count": 3, "support": 1, "shop": 0}]
    options = f"{source} --min-support 0.5 --min-count 2 --min-confidence 1 --by shop"
    incdb(f"create v {options}")
    found = rows("show v --db shop.duckdb")
    assert [(row["lhs"], row["shop"]) for row in found] == [(["A"], 0), (["C"], 0)]
    assert rows(f"rules {options}") == found


def test_conviction_is_inf_in_csv_and_null_in_json():
    line = f"rules {SALES} --min-count 2 --min-confidence 1 --measures"
    [row] = csv.DictReader(io.StringIO(incdb(f"{line} conviction,jaccard").stdout))
    assert (row["conviction"], row["jaccard"]) == ("inf", "0.75")
    [row] = rows(f"{line} all")
    assert (row["conviction"], row["jaccard"]) == (None, 0.75)


def test_summary():
    [row] = rows(f"summary {SALES} --time ts")
    assert (row["baskets"], row["items"], row["max_size"]) == (5, 3, 3)
    assert row["last"].startswith("2025-01-05")
    assert {"min_support": 0.5, "min_count": 3, "itemsets": 4, "is_exact": True} in row["estimates"]
    assert incdb(f"summary {SALES}").stdout.startswith("baskets,items,")
    assert "5 baskets of 3 distinct items" in incdb(f"summary {SALES} --format table").stdout


def test_containing():
    assert [row["tid"] for row in rows(f"containing {SALES} C B")] == [1, 2]
    assert [
        row["items"] for row in rows("containing sales 4 --db shop.duckdb --item tid --tid ts")
    ] == [[4]]


@pytest.mark.slow
def test_compare_on_a_view_and_on_a_source():
    source = f"{SALES} --time ts --min-support 1 --min-confidence 1"
    periods = "--before 2025-01-01 2025-01-03 --after 2025-01-03 2025-02-01"
    incdb(f"create v {source}")
    found = rows(f"compare v --db shop.duckdb {periods}")
    figures = {(*row["lhs"], row["confidence_before"], row["confidence_after"]) for row in found}
    assert figures == {("A", 1, 1), ("B", 1, 0.5)}
    assert rows(f"compare {source} {periods}") == found


def test_recommend():
    incdb(f"create v {SALES} --item-info products --min-count 2 --min-confidence 0")
    line = "recommend v --db shop.duckdb"
    assert [row["item"] for row in rows(f"{line} B")] == ["A", "C"]
    assert [row["item"] for row in rows(f"{line} B -n 1 --rank-by lift")] == ["A"]
    assert [row["item"] for row in rows(f"{line} B --where 'rhs.price > $p' --param p=1")] == ["C"]
    many = [(row["tid"], row["item"]) for row in rows(f"{line} --baskets {FILES}")]
    assert many == [(0, "C"), (2, "A"), (3, "C"), (4, "B")]
    assert "No rule" in incdb(f"{line} A B C").stderr


def test_names_and_labels_like_formulas_stay_text():
    execute("update sales set item = '=A1' where item = 'A'")
    info = """ --item-info "select '=A1' as item, '@SUM(1)' as name" --label name"""
    incdb(f"create v {SALES} {info} --min-count 3 --min-confidence 0")
    [row] = csv.DictReader(io.StringIO(incdb("recommend v B --db shop.duckdb").stdout))
    assert (row["item"], row["label"]) == ("'=A1", "'@SUM(1)")
    assert (row["rhs"], row["rhs_labels"]) == ('["=A1"]', '["@SUM(1)"]')


def test_publishing_is_a_setting():
    incdb(f"create v {SALES} --min-count 4 --publish v.parquet")
    incdb("alter v --db shop.duckdb --min-count 1 --publish none")
    assert pq.read_table("v.parquet")["itemset"].to_pylist() == [["B"]]


@pytest.mark.slow
def test_refresh_gives_an_object_for_each_view():
    for name in "ab":
        incdb(f"create {name} {SALES} --min-count 2")
    found = rows("refresh --db shop.duckdb")
    assert [(row["view"], row["strategy"]) for row in found] == [("a", "none"), ("b", "none")]
    assert list(found[0]) == ["view", *(field.name for field in fields(Run))]


def test_a_source_that_fails_is_no_mistake_in_the_call():
    incdb(f"create v {SALES} --min-count 2")
    execute("alter table sales drop column item")
    assert "'item'" in incdb("refresh v --db shop.duckdb", 1).stderr
    Path("lines/a.parquet").write_text("half of a file")
    assert "a.parquet" in incdb(f"itemsets {FILES} --min-count 1", 1).stderr


@pytest.mark.slow
def test_one_failed_refresh_does_not_stop_the_others():
    incdb(f"create a {FILES} --db shop.duckdb --min-count 1")
    incdb(f"create b {SALES} --min-count 1 --min-confidence 0.5")
    Path("lines/a.parquet").unlink()
    add(["AB"], first=5)
    failed, done = rows("refresh --db shop.duckdb", 1)
    assert "no Parquet" in failed["error"]
    assert (done["error"], done["baskets_added"]) == (None, 1)
    assert "b: none" in incdb("refresh c b --db shop.duckdb --format table", 2).stdout


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("create w sales --db shp.duckdb --tid tid --item item --min-count 1", 2, "shp.duckdb"),
        ("create w no.csv --state new.duckdb --tid tid --item item --min-count 1", 2, "no.csv"),
        ("create w sale --db shop.duckdb --tid tid --item item --min-count 1", 2, "'sales'"),
        ("create w sales --db shop.duckdb --tid tid --item itm --min-count 1", 2, "'itm'"),
        (f"create w {SALES} --min-support 5", 2, "0.05 means 5%"),
        (f"create w {SALES} --min-support 5%", 2, "0.05 means 5%"),
        (f"create w {SALES} --min-count 1 --min-confidence 60", 2, "--min-confidence"),
        (f"create w {SALES} --min-count 1 --where 'cont(S) < 3'", 2, "count"),
        (f"create w {SALES} --min-count 1 --budget 2", 1, "--budget"),
        (f"create w {FILES} --min-count 1", 2, "--db or --state"),
        (f"create v {SALES} --min-count 1", 2, "Give --replace"),
        (f"rules {SALES} --min-count 1", 2, "--min-confidence"),
        (f"itemsets {SALES}", 2, "--min-support"),
        ("itemsets lines --min-count 1", 2, "Give --item"),
        (f"itemsets {SALES} --min-count 1 --param p", 2, "NAME=VALUE"),
        (f"itemsets {SALES} --min-count 1 --param 'p=[A, B]'", 2, "JSON"),
        (f"itemsets {SALES} --min-count 1 --explain -o plan.csv", 2, "--explain"),
        (f"itemsets {SALES} --min-support 7 -o products.csv", 2, "--min-support"),
        ("refresh --state typo.duckdb", 2, "typo.duckdb"),
        ("show '[/bold]' --db shop.duckdb", 2, "'[/bold]'"),
        ("show v --db shop.duckdb -o out.ods", 2, "--format"),
        ("show v --db shop.duckdb -o no/out.csv", 2, "no folder"),
        ("show v --db shop.duckdb -o lines --format csv", 2, "regular file"),
        ("trends v --db shop.duckdb --min-support 0.1", 2, "--item"),
        ("alter v --db shop.duckdb", 2, "what to change"),
        (f"create w {SALES} --min-count 1 --keep-changes soon", 2, "--keep-changes must be"),
        (f"create w {SALES} --min-count 1 --per lhs", 2, "--per is for rules"),
        (f"create w {SALES} --top 1 --min-confidence 0 --kind closed", 2, "--kind is for itemsets"),
        (f"itemsets {SALES} --item ts --top 1", 2, "layout"),
        (f"itemsets {SALES} --top 1 --by shop", 2, "'shop'"),
        (f"itemsets {SALES} --top 1 --item-info no.csv", 2, "no.csv"),
        (f"itemsets {SALES} --top 1 --item-info products.csv --label nam", 2, "'nam'"),
        (f"itemsets {SALES} --top 1 --row-filter 'qty > 0'", 2, "qty"),
        ("summary 'select * from gone' --item item", 2, "gone"),
        ("summary nowhere/*.parquet --item item", 2, "nowhere"),
        (f"rules {SALES} --top 1 --min-confidence 0 --measures luck", 2, "luck"),
        ("compare v --db shop.duckdb --before 1 2 --after 3 4 --top 1", 2, "own question"),
        ("recommend v --db shop.duckdb", 2, "--baskets"),
        ("recommend v A --db shop.duckdb --baskets sales", 2, "either"),
        ("recommend v A --db shop.duckdb --tid tid", 2, "--baskets"),
        ("recommend v A --db shop.duckdb", 2, "needs rules"),
        (f"create w {SALES} --min-count 1 --window '2 days'", 2, "column: give --time."),
        ("itemsets lines --tid tid --item max_size --top 1", 2, "no column 'max_size'"),
        ("itemsets no.csv --tid tid --item item --top 1 -o out.csv", 2, "no.csv"),
        ("itemsets sale --db shop.duckdb --tid tid --item item --top 1 -o out.csv", 2, "'sales'"),
        ("show v --db shop.duckdb -o '~no one/out.csv'", 2, "~no one"),
        ("show v --state '~no one/views.duckdb'", 2, "~no one"),
        ("run --db '~no one/views.duckdb'", 2, "~no one"),
        ("recommend v A", 2, "--db or --state"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(line, status, cause):
    incdb(f"create v {SALES} --min-count 2")
    before = files()
    done = incdb(line, status)
    assert cause in " ".join(done.stderr.replace("│", "").split())
    assert (done.stdout, len(re.findall(r"^\W*Error", done.stderr, re.M))) == ("", 1)
    assert files() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        f"itemsets {SALES} --min-count 1 -o shop.duckdb --format csv",
        f"itemsets {SALES} --min-count 1 --item-info products.csv -o products.csv",
        f"itemsets {FILES} --min-count 1 -o lines/a.parquet",
        f"itemsets {FILES} --min-count 1 -o lines/new.parquet",
        f"itemsets {FILES} --min-count 1 -o link.parquet",
        "itemsets 'lines/*.parquet' --tid tid --item item --min-count 1 -o lines/new.parquet",
        "itemsets '**/*.parquet' --tid tid --item item --min-count 1 -o new.parquet",
        """itemsets "from 'lines/a.parquet'" --tid tid --item item --min-count 1 -o link.parquet""",
        "itemsets over --db shop.duckdb --tid tid --item item --min-count 1 -o lines/a.parquet",
        "show v --state views.duckdb -o views.duckdb --format csv",
        "show v --state views.duckdb -o shop.duckdb --format csv",
        "show v --state views.duckdb -o products.csv",
        "itemsets 'link*.parquet' --tid tid --item item --min-count 1 -o lines/a.parquet",
        f"recommend v --state views.duckdb --baskets {FILES} -o lines/new.parquet",
    ],
)
def test_output_never_touches_an_input(line):
    Path("link.parquet").symlink_to("lines/a.parquet")
    execute("create view over as from 'lines/a.parquet'")
    incdb(f"create v {SALES} --state views.duckdb --item-info products.csv --min-count 2")
    before = files()
    assert "which incdb uses" in incdb(line, 2).stderr
    assert files() == before


def test_a_note_is_shown_once():
    Path("till.csv").write_text("tid,item\n1,a\n2,a\nTotal,\n")
    for line in ("itemsets till.csv --top 1", "containing till.csv a"):
        assert incdb(f"{line} --tid tid --item item").stderr.count("'Total'") == 1


def test_a_query_makes_no_state_file():
    assert counts(f"itemsets {SALES} --min-count 4 --state views.duckdb") == {"B": 4}
    assert not Path("views.duckdb").exists()


def test_params_may_be_named_as_in_the_library():
    line = f"itemsets {SALES} --min-count 3 --where 'count(S) = $n' --params n=2"
    assert counts(line) == {"AB": 3}


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            Message("Give {decimal} or {date_format}.", decimal=",", date_format="%d"),
            "Give --decimal ',' or --date-format '%d'.",
        ),
        (
            Message("Give {item_info_csv}.", item_info_csv={"decimal": ","}),
            "Give --item-info-decimal ','.",
        ),
        (
            Message("No {} or {}.", "/a/item_info", "item_info.csv"),
            "No /a/item_info or item_info.csv.",
        ),
        (
            Message("Not in {item_info}.") + "\n  max_size > 1",
            "Not in --item-info.\n  max_size > 1",
        ),
        (
            Message("{tid}, {header}", tid=["a", "b"], header=False),
            "--tid 'a' --tid 'b', --no-header",
        ),
    ],
)
def test_messages_name_options(message, shown):
    assert as_options(message) == shown


@pytest.mark.parametrize(
    ("arguments", "options"),
    [(["value"], "--value"), (["customer", "time"], "--customer and --time")],
)
def test_columns_to_name_become_options(arguments, options):
    assert as_options("So: " + pass_to_baskets(*arguments) + ".") == f"So: give {options}."


@pytest.mark.parametrize(
    "own", ["the {max_size} box", 'it\'s a min_count=3 "deal" max_size x', "Pass replace=True"]
)
def test_quoted_text_is_not_respelled(own):
    shown = as_options(Message("The view's item {!r} is above {max_size}.", own))
    assert shown == f"The view's item {own!r} is above --max-size."


def test_typed_arguments_are_not_respelled():
    done = incdb("itemsets 'my max_size sales.csv' --item item --min-count 1", status=2)
    assert "my max_size sales.csv" in done.stderr


def test_advised_numbers_become_options():
    assert (
        as_options(Message("Try {min_confidence}.", min_confidence=0.281))
        == "Try --min-confidence 0.281."
    )


def test_a_stored_note_names_options():
    incdb(f"create empty {SALES} --min-count 4 --min-confidence 0.1")
    assert "so --min-count 3 gives rows" in incdb("show empty --db shop.duckdb").stderr


def test_each_respelled_call_is_in_a_message():
    package = Path(inspect.getfile(Run)).parents[1]
    library = "".join(p.read_text("utf-8") for p in package.rglob("*.py") if p.parent.name != "cli")
    assert [name for name in PHRASES if f"{{{name}}}" not in library] == []


@pytest.mark.slow
def test_every_format_gives_the_items_back():
    items = ["", "=1+1", "Null", 'a "b"', "a,b", "it's", "line\nbreak", "é"]
    line = f"{one_basket(items)} --where 'count(S) = 8'"
    Path("out.csv").write_text("old")
    for suffix in ("csv", "json", "parquet"):
        assert incdb(f"{line} -o out.{suffix}").stdout == ""
    [row] = csv.DictReader(io.StringIO(incdb(line).stdout))
    assert json.loads(row["itemset"]) == items
    assert Path("out.csv").read_text() == incdb(line).stdout
    expected = [{"itemset": items, "count": 1, "support": 1}]
    assert json.loads(Path("out.json").read_text()) == expected
    assert pq.read_table("out.parquet").to_pylist() == expected
    piped = incdb(f"{line} --format parquet").stdout_bytes
    assert pq.read_table(io.BytesIO(piped)).to_pylist() == expected


def test_formulas_and_infinity():
    odd = duckdb.sql("select '=1+1' as a, '@x' as b, 'x-y' as c, -1 as d, 'inf'::double as e")
    Writer(Path("out"), Format.CSV, False).rows(odd)
    assert Path("out").read_text() == "a,b,c,d,e\n'=1+1,'@x,x-y,-1,inf\n"
    Writer(Path("out"), Format.JSON, False).rows(odd)
    assert json.loads(Path("out").read_text()) == [
        {"a": "=1+1", "b": "@x", "c": "x-y", "d": -1, "e": None}
    ]


def test_a_table_is_plain_text_and_says_when_it_is_cut():
    line = one_basket(["[red]a[/red]", "\x1b[2J", ":smile:", "a,b", "e", "f"])
    table = incdb(f"{line} --format table").stdout
    for text in ("63 itemsets", "[red]a[/red]", r"\x1b[2J", ":smile:", "'a,b'", "first 50 of 63"):
        assert text in table


@pytest.mark.slow
def test_notes_go_to_standard_error():
    line = f"itemsets {SALES} --min-support 1"
    done = subprocess.run([*PROGRAM, *line.split()], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "itemset,count,support\n")
    assert done.stderr.count("Note: ") == len(done.stderr.splitlines()) == 1


@pytest.mark.slow
def test_reading_shares_the_file():
    incdb(f"create v {SALES} --min-count 4")
    line = "show v --db shop.duckdb --lock-timeout 0"
    with duckdb.connect("shop.duckdb", read_only=True):
        assert b"B" in subprocess.check_output([*PROGRAM, *line.split()])


@pytest.mark.slow
def test_a_closed_pipe_is_quiet():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, *one_basket([*range(14)]).split()], **pipes) as process:
        assert process.stdout.readline() == b"itemset,count,support\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.slow
def test_a_terminal_gets_progress_and_a_table(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    line, shown = f"itemsets {SALES} --min-count 2", b""
    with subprocess.Popen([*PROGRAM, *line.split()], stdout=terminal, stderr=terminal):
        os.close(terminal)
        with open(screen, "rb", 0) as reader, suppress(OSError):  # noqa: PTH123
            while chunk := reader.read(4096):
                shown += chunk
    assert b"reading baskets" in shown
    assert b"5 itemsets from 5 baskets" in shown


def test_help_does_not_load_the_engine():
    command = [sys.executable, "-X", "importtime", "-m", "incdb", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "refresh" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"duckdb", "sqlglot", "numpy", "pandas", "pyarrow"}


def test_help_gives_each_meaning_of_an_option_that_differs_between_kinds():
    shown = CliRunner().invoke(app, ["create", "--help"], env={"COLUMNS": "200"}).output
    assert "For sequences: The minimum number of customers." in shown
    assert "For substitutes: Pair only items" in shown
