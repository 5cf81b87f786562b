"""Output for BI tools and spreadsheets: lists as text, and users' text never as anything else."""

import csv
import gc
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import incdb
from incdb.cli import app
from incdb.engine import export

TEXTS = ["=1+1", "@SUM(A1)", "-2", "007", "http://a.b", "<r><t>x</t></r>", '{=A1}"', "#N/A"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"items": [["gin", "tonic"]] * 2 + [[text] for text in TEXTS]}).to_parquet("s.pq")


def mine(*options):
    arguments = ["itemsets", "s.pq", "--item", "items", "--min-count", "1", *options]
    done = CliRunner().invoke(app, arguments)
    assert done.exit_code == 0, done.output
    return done.stdout


def sheet_of(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_flat_csv():
    found = {row["itemset"]: row["count"] for row in csv.DictReader(mine("--flat").splitlines())}
    guarded = ["'" * (text[0] in "=@-") + text for text in TEXTS]
    assert found == {"gin": "2", "tonic": "2", "gin, tonic": "2", **dict.fromkeys(guarded, "1")}


def test_text_is_text_in_a_workbook():
    mine("-o", "out.xlsx")
    header, *rows = sheet_of("out.xlsx")
    assert [cell.value for cell in header] == ["itemset", "count", "support"]
    found = {row[0].value: row[1].value for row in rows}
    assert found == {"gin": 2, "tonic": 2, "gin, tonic": 2, **dict.fromkeys(TEXTS, 1)}
    assert {(row[0].data_type, row[0].hyperlink) for row in rows} == {("s", None)}


def test_values_that_excel_would_change_are_text(con):
    rows = con.sql("""
        select 202401010000000001, 'inf'::double, 1.50, true, null, date '2025-03-01',
            timestamp '2025-03-01 09:15:00', date '1850-01-01', [1, null, 3] as "=list"
    """)
    export.write_xlsx(rows, Path("out.xlsx"))
    assert [cell.value for cell in sheet_of("out.xlsx")[1]] == [
        *("202401010000000001", "inf", Decimal("1.5"), True, None, datetime(2025, 3, 1)),
        *(datetime(2025, 3, 1, 9, 15), str(date(1850, 1, 1)), "1, , 3"),
    ]
    export.write_csv(rows, Path("out.csv"))
    assert export.header_of(Path("out.csv"), ".csv")[-1] == "'=list"


@pytest.mark.parametrize("select", ["from range(1048576)", "select repeat('x', 32768)"])
def test_what_a_sheet_cannot_hold_is_refused(select):
    with pytest.raises(incdb.UsageError, match=r"Write \.csv"):
        export.write_xlsx(duckdb.sql(select), Path("out.xlsx"))


@pytest.mark.slow
def test_flat_rows(db):
    names = pd.DataFrame({"items": ["gin", "tonic"], "name": ["Gin", "Tonic"]})
    rules = db.baskets("s.pq", item="items", item_info=names, label="name").rules(
        0.2, min_confidence=1
    )
    for rows in (rules, rules.materialize("rules"), rules.result(), rules.flat()):
        flat = rows.flat()
        gc.collect()
        assert (flat.columns, flat.baskets) == (rules.columns, 10)
        joined = [
            [", ".join(v) if isinstance(v, list) else v for v in row] for row in rules.fetchall()
        ]
        assert list(map(list, flat.fetchall())) == flat.df().to_numpy().tolist() == joined
        assert flat.recommend(["gin"]).fetchall() == rules.recommend(["gin"]).fetchall()
    flat.report("report.html")
    assert "Tonic" in Path("report.html").read_text("utf-8")
    assert db.baskets([[1, 20]]).itemsets(1).flat().fetchall()[-1][0] == "1, 20"


@pytest.mark.parametrize(
    ("file", "read"),
    [("out.csv", pd.read_csv), ("out.xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_publishing_for_spreadsheets(file, read, db):
    view = db.baskets([["=a", "b"]]).itemsets(1).materialize("v", publish=file)
    quote = "'" * file.endswith(".csv")
    assert set(read(file).itemset) == {f"{quote}=a", "b", f"{quote}=a, b"}
    assert list(read(file))[-2:] == ["row_id", "as_of"]
    view.refresh(source=[["c"]])
    assert list(read(file).itemset) == ["c"]
    mine("-o", f"my{file}")
    with pytest.raises(incdb.UsageError, match="did not write"):
        view.alter(publish=f"my{file}")


def test_o_says_that_it_writes_to_no_object_storage():
    arguments = ["itemsets", "s.pq", "--item", "items", "--min-count", "1", "-o", "s3://b/o.csv"]
    done = CliRunner().invoke(app, arguments)
    assert done.exit_code == 2 and "--publish" in done.stderr


def test_a_published_workbook_is_ready_to_read(db):
    lines = pd.DataFrame({"items": [["gin", "tonic"]] * 2 + [["gin"]], "year": 2024})
    rules = db.baskets(lines, item="items").rules(
        0.5, min_confidence=0.6, by="year", where="'=1' not in S"
    )
    rules.materialize("=pairs", publish="out.xlsx")
    rows, about = openpyxl.load_workbook("out.xlsx").worksheets
    assert (rows.title, rows.auto_filter.ref, rows.freeze_panes) == ("Sheet1", "A1:K3", "A2")
    formats = {head.value: cell.number_format for head, cell in zip(rows[1], rows[2], strict=True)}
    assert [formats[column] for column in ("count", "support", "confidence", "lift", "year")] == [
        *("#,##0", "0.00##%", "0.0%", "#,##0.00", "General")
    ]
    said = dict(about.values)
    assert (said["View"], said["Query"], said["Baskets"]) == ("=pairs", "rules", "3")
    assert said.items() > db.view("=pairs").result().question.items()
    assert "60%" in said["Thresholds"]
    assert {cell.data_type for row in about.rows for cell in row} == {"s"}


def test_a_workbook_from_the_command_line_says_what_was_asked():
    mine("-o", "out.xlsx")
    assert "s.pq" in dict(openpyxl.load_workbook("out.xlsx")["About"].values)["Source"]
