"""The command line, run as a user would."""

import csv
import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from incdb.cli import app
from incdb.cli.output import Format
from incdb.cli.writer import Writer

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


def test_trends_of_a_view_and_of_a_source():
    add(["BC", "BC"], first=5)
    source = f"{SALES} --time ts --min-support 0.5"
    incdb(f"create v {source}")
    found = rows("trends v --db shop.duckdb --since 2025-01-06")
    trends = {"".join(row["itemset"]): row["trend"] for row in found}
    assert trends == {"B": "steady", "C": "steady", "BC": "emerging", "A": "faded", "AB": "faded"}
    assert rows(f"trends {source} --since 2025-01-06") == found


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
        ("create w no.csv --state new.duckdb --tid tid --item item --min-count 1", 1, "no.csv"),
        ("create w sale --db shop.duckdb --tid tid --item item --min-count 1", 1, "'sales'"),
        ("create w sales --db shop.duckdb --tid tid --item itm --min-count 1", 1, "'itm'"),
        (f"create w {SALES} --min-support 5", 2, "0.05 means 5%"),
        (f"create w {SALES} --min-support 5%", 2, "0.05 means 5%"),
        (f"create w {SALES} --min-count 1 --min-confidence 60", 2, "min_confidence"),
        (f"create w {SALES} --min-count 1 --where 'cont(S) < 3'", 2, "count"),
        (f"create w {SALES} --min-count 1 --budget 2", 1, "--budget"),
        (f"create w {FILES} --min-count 1", 2, "--db or --state"),
        (f"create v {SALES} --min-count 1", 2, "replace"),
        (f"rules {SALES} --min-count 1", 2, "min_confidence"),
        (f"itemsets {SALES}", 2, "min_support"),
        ("itemsets lines --min-count 1", 2, "Give item"),
        (f"itemsets {SALES} --min-count 1 --param p", 2, "NAME=VALUE"),
        (f"itemsets {SALES} --min-count 1 --param 'p=[A, B]'", 2, "JSON"),
        (f"itemsets {SALES} --min-count 1 --explain -o plan.csv", 2, "--explain"),
        (f"itemsets {SALES} --min-count 1 --state typo.duckdb", 2, "typo.duckdb"),
        (f"itemsets {SALES} --min-support 7 -o products.csv", 2, "min_support"),
        ("refresh --state typo.duckdb", 2, "typo.duckdb"),
        ("show '[/bold]' --db shop.duckdb", 2, "'[/bold]'"),
        ("show v --db shop.duckdb -o out.xlsx", 2, "--format"),
        ("show v --db shop.duckdb -o no/out.csv", 2, "no folder"),
        ("show v --db shop.duckdb -o lines --format csv", 2, "regular file"),
        ("trends v --db shop.duckdb --min-support 0.1", 2, "--item"),
        ("alter v --db shop.duckdb", 2, "what to change"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(line, status, cause):
    incdb(f"create v {SALES} --min-count 2")
    before = files()
    done = incdb(line, status)
    assert cause in " ".join(done.stderr.replace("│", "").split())
    assert (done.stdout, done.stderr.count("Error")) == ("", 1)
    assert files() == before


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
    ],
)
def test_output_never_touches_an_input(line):
    Path("link.parquet").symlink_to("lines/a.parquet")
    execute("create view over as from 'lines/a.parquet'")
    incdb(f"create v {SALES} --state views.duckdb --item-info products.csv --min-count 2")
    before = files()
    assert "which incdb uses" in incdb(line, 2).stderr
    assert files() == before


def test_every_format_gives_the_items_back():
    items = ["", "=1+1", "NULL", 'a "b"', "a,b", "it's", "line\nbreak", "é"]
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


def test_notes_go_to_standard_error():
    line = f"itemsets {SALES} --min-support 1"
    done = subprocess.run([*PROGRAM, *line.split()], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "itemset,count,support\n")
    assert done.stderr.count("Note: ") == len(done.stderr.splitlines()) == 1


def test_reading_shares_the_file():
    incdb(f"create v {SALES} --min-count 4")
    line = "show v --db shop.duckdb --lock-timeout 0"
    with duckdb.connect("shop.duckdb", read_only=True):
        assert b"B" in subprocess.check_output([*PROGRAM, *line.split()])


def test_a_closed_pipe_is_quiet():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, *one_basket([*range(14)]).split()], **pipes) as process:
        assert process.stdout.readline() == b"itemset,count,support\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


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
