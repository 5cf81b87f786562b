"""Related items on the command line."""

import json
import shlex

import duckdb
import pytest
from helpers import sell
from typer.testing import CliRunner

from incdb.cli import app

SALES = "sales --db shop.duckdb --tid tid --item item --time ts"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckdb.connect("shop.duckdb") as con:
        sell(con, "AB AB AC D")
        con.execute("insert into sales select 9, unnest(['A', 'B']), '2024-03-01'")


def incdb(line, status=0):
    done = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def rows(line, *columns):
    found = json.loads(incdb(f"{line} --format json").stdout)
    return [tuple(row[column] for column in columns) for row in found]


def test_related():
    found = rows(f"related {SALES} -n 1 --discount 0 --shrink 0 --damping 0", "related", "score")
    assert found == [("B", 0.75), ("A", 1), ("A", 1)]


@pytest.mark.slow
def test_a_view_with_segments():
    incdb(f"create v {SALES} --query related --by ts")
    incdb("alter v --db shop.duckdb -n 1")
    found = rows("recommend v A --segment 2024-01-01 --db shop.duckdb", "item", "is_filler")
    assert found == [("B", False), ("C", True), ("D", True)]
    assert "--segment" in incdb("recommend v A --db shop.duckdb", 2).output


@pytest.mark.slow
@pytest.mark.parametrize("question", ["--partners 3", "--min-count 1 --min-confidence 0.5"])
def test_evaluate(question):
    found = rows(f"evaluate {SALES} --since 2024-02-01 -n 1 {question}", "method", "hit_rate")
    assert found == [("model", 1), ("bestsellers", 1)]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ("-n 3", "--query related"),
        ("--query related --min-support 0.1", "--min-support is not for"),
        ("--query other", "one of"),
    ],
)
def test_options_of_another_query(options, told):
    assert told in incdb(f"create v {SALES} {options}", 2).output
