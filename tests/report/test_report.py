"""What a report's file holds, and where it may be written."""

import json
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import pytest
from helpers import sell
from typer.testing import CliRunner

import incdb
from incdb.cli import app
from incdb.messages import Message
from incdb.mining.measures.formulas import FORMULAS
from incdb.presentation import Presentation
from incdb.report import columns, cut, glossary

JANUARY, FEBRUARY = ("2024-01-01", "2024-02-01"), ("2024-02-01", "2024-03-01")
LATER = datetime(2024, 2, 5)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sections(path="report.html"):
    data = re.search(r'<script id="data"[^>]*>(.*?)</script>', Path(path).read_text("utf-8"))
    found = {section["kind"]: section for section in json.loads(data[1])["sections"]}
    for section in found.values():
        section |= {column["name"]: column["values"] for column in section["columns"]}
    return found


def test_rules_keep_their_figures(load):
    load("AB AB B C").rules(0.5, min_confidence=0, measures=["conviction"]).report("report.html")
    [rules] = sections().values()
    assert rules["heading"] == "2 rules from 4 baskets, at a count of 2 or more."
    figures = zip(rules["lhs"], rules["confidence"], rules["conviction"], strict=True)
    assert sorted(figures) == [(["A"], "1", "Infinity"), (["B"], "0.666666666667", "1.5")]


def test_numbers_that_json_lacks_and_long_ids(con):
    rows = con.sql("""
        select [9007199254740993] as itemset, unnest(['nan', 'inf', '-inf', null]::double[]) as lift
    """)
    itemsets, lifts = columns.read(rows, Presentation()).columns
    assert itemsets.values[0] == ["9007199254740993"]
    assert lifts.values == [None, "Infinity", "-Infinity", None]


def test_the_most_frequent_rows_are_kept(load, monkeypatch):
    monkeypatch.setattr(cut, "MOST_ROWS", 2)
    load("A B B C C C D").itemsets(min_count=1).report("report.html")
    itemsets = sections()["itemsets"]
    assert itemsets["itemset"] == [["C"], ["B"]]
    assert "leaves out the other 2" in itemsets["cut"]


@pytest.mark.parametrize(
    ("most", "held"),
    [
        (2, "those of 1 item down to a support of 66.67%"),
        (3, "all itemsets of up to 1 item"),
        (4, "all of up to 1 item, and those of 2 items down to a support of 66.67%"),
        (
            5,
            "all of up to 1 item, and those of 2 items down to a support of 16.67% "
            "(only some of those with exactly that)",
        ),
    ],
)
def test_short_rows_are_kept_first_and_the_cut_is_stated(load, monkeypatch, most, held):
    monkeypatch.setattr(cut, "MOST_ROWS", most)
    load("ABC AB AB AB A C").itemsets(min_count=1).report("report.html")
    itemsets = sections()["itemsets"]
    assert set(map("".join, itemsets["itemset"])) >= set(["A", "B", "C", "AB"][:most])
    assert len(itemsets["itemset"]) == most
    assert itemsets["cut"] == (
        f"This report holds {most} of 7 itemsets: {held}. It leaves out the other {7 - most}."
    )


def test_a_cut_comparison_keeps_its_surest_short_rows_in_their_order(con, load, monkeypatch):
    monkeypatch.setattr(cut, "MOST_ROWS", 3)
    sell(con, "ABC " * 9 + "A D", LATER)
    compared = load("ABC AD " + "A " * 9).itemsets(0.05).compare(JANUARY, FEBRUARY)
    compared.report("report.html")
    singles = [row[0] for row in compared.fetchall() if len(row[0]) == 1]
    assert sections()["comparison"]["itemset"] == singles[:3]
    assert "up to a q value of" in sections()["comparison"]["cut"]


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        (
            Message("so {min_confidence} gives rows.", min_confidence=0.432),
            "so a minimum confidence of 43.2% gives rows.",
        ),
        (
            Message("so {min_count} gives rows.", min_count=12),
            "so a minimum count of 12 gives rows.",
        ),
        (Message("Try a lower {min_support}."), "Try a lower minimum support."),
        ("No item has 'min_count' as its type.", "No item has 'min_count' as its type."),
        (
            Message("baskets' patterns; {max_size}"),
            "baskets' patterns; a limit on the size of baskets",
        ),
    ],
)
@pytest.mark.every_case
def test_notes_name_no_arguments(note, shown):
    assert glossary.in_words(note) == shown


def test_without_a_path_nothing_is_written(load, tmp_path):
    rules = load("AB AB").rules(0.5, min_confidence=0)
    report = rules.report(title='"Q1"')
    assert list(tmp_path.iterdir()) == []
    assert report._repr_html_().startswith('<iframe title="&quot;Q1&quot;"')
    assert len(repr(report)) < 200
    Path("report.html").write_text(report.html, "utf-8")
    assert len(sections()["rules"]["lhs"]) == 2
    assert rules.report("report.html") is None


def test_an_unknown_section_is_refused(load):
    sales = load("AB AB")
    with pytest.raises(incdb.UsageError, match=r"no section 'relatd'.+Did you mean 'related'"):
        sales.itemsets(0.5).report(relatd=sales.related())


def test_every_column_is_explained(con, load):
    sell(con, "AB AB C", LATER)
    rules = load("AB AB C").rules(0.4, min_confidence=0, measures="all")
    rules.report("report.html", comparison=rules.compare(JANUARY, FEBRUARY))
    shown = [column for section in sections().values() for column in section["columns"]]
    assert {column["name"] for column in shown} > set(FORMULAS)
    assert [column["name"] for column in shown if not column["meaning"]] == []


@pytest.mark.parametrize("kind", ["rules", "itemsets"])
def test_a_comparison_lists_changes_in_the_range_apart(con, load, kind):
    sell(con, ("AN " * 8 + "BC " * 3 + "B ") * 2, LATER)
    sales = load(("AG " * 6 + "BC B B C ") * 2)
    query = sales.itemsets(0.2) if kind == "itemsets" else sales.rules(0.2, min_confidence=0.5)
    query.compare(JANUARY, FEBRUARY).report("report.html")
    rows, apart = sections().values()
    items, changed = (
        part.get("itemset") or [a + b for a, b in zip(part["lhs"], part["rhs"], strict=True)]
        for part in (rows, apart)
    )
    assert not {"N", "G"} & {item for row in items for item in row}
    assert apart["on_sale"] == [
        "launched" if "N" in row else "withdrawn" if "G" in row else "throughout" for row in changed
    ]
    assert set(apart["on_sale"]) == {"launched", "withdrawn"}
    assert apart["products"] == {"Launched": ["N"], "Withdrawn": ["G"]}
    wanted = 3 / 12 - 1 / 10 if kind == "itemsets" else 3 / 4 - 1 / 3
    assert float(rows["difference"][items.index(["B", "C"])]) == pytest.approx(wanted)


@pytest.mark.parametrize(
    "ask",
    [
        lambda sales: sales.itemsets(min_count=1, where="count(S) = 2", by="shop"),
        lambda sales: sales.rules(min_count=1, min_confidence=0, by="shop"),
        lambda sales: sales.rules(min_count=1, min_confidence=0, by="shop", adjust="day"),
    ],
)
def test_on_sale_goes_by_the_baskets_of_the_segment(db, con, ask):
    """B is new only in the north. In the south it was sold before, if never on a day with A."""
    con.execute("""
        create table lines as
        select 10 * tid + copy as tid, shop, ts::date as ts, unnest(items) as item from (values
            (1, 'north', '2024-01-02', ['A']), (2, 'north', '2024-02-01', ['A', 'B']),
            (3, 'south', '2024-01-02', ['A']), (4, 'south', '2024-01-01', ['B']),
            (5, 'south', '2024-02-01', ['A', 'B'])) _(tid, shop, ts, items), range(7) copies(copy)
        where shop = 'north' or copy = 0
    """)
    query = ask(db.baskets("lines", tid="tid", item="item", time="ts"))
    for answer in (query, query.materialize("kept")):
        answer.compare(JANUARY, FEBRUARY).flat().report("report.html")
        rows, apart = sections().values()
        assert set(rows["shop"]) == {"south"}
        assert set(zip(apart["shop"], apart["on_sale"], strict=True)) == {("north", "launched")}


def test_a_segment_column_called_on_sale_must_be_renamed(db, con, load):
    load("AB AB")
    sell(con, "AB", LATER)
    sales = db.baskets("select *, true as on_sale from sales", tid="tid", item="item", time="ts")
    query = sales.itemsets(1, by="on_sale")
    query.report("report.html")
    assert set(sections()["itemsets"]["on_sale"]) == {"true"}
    with pytest.raises(incdb.UsageError, match="'on_sale' of its own"):
        query.compare(JANUARY, FEBRUARY)


def test_support_is_of_a_segments_baskets(db):
    lines = "select 1 as tid, 'A' as item, 'north' as shop"
    db.baskets(lines, tid="tid", item="item").itemsets(1, by="shop").report("report.html")
    meanings = {column["name"]: column["meaning"] for column in sections()["itemsets"]["columns"]}
    assert meanings["support"] == "share of its segment's baskets"


@pytest.mark.slow
def test_a_view_tells_of_its_refreshes(con, load):
    view = load("AB AB C").itemsets(0.4).materialize("sets")
    view.report("report.html")
    assert list(sections()) == ["itemsets", "changes"]
    assert "not refreshed yet" in sections()["changes"]["heading"]

    sell(con, "C C C C", LATER)
    view.refresh()
    view.report("report.html")
    _, changes, trends = sections().values()
    assert "added 4 baskets and removed 0" in changes["heading"]
    assert "1 itemset entered and 3 left: there were 3, and now there are 1." in changes["heading"]
    assert changes["change"] == ["added", "removed", "removed", "removed"]
    assert (trends["itemset"][0], trends["trend"][0]) == (["C"], "emerging")

    for rows in (view.changes(), view.tracked()):
        rows.report("report.html")
        assert len(sections()["itemsets"]["itemset"]) == len(rows)

    view.refresh()
    view.report("report.html")
    assert "from an earlier one" in sections()["changes"]["heading"]

    con.execute("drop table sales")
    with pytest.raises(incdb.SourceError):
        view.refresh()
    view.report("report.html")
    assert "may be out of date" in sections()["changes"]["caveat"]


def test_every_product_keeps_its_best_partners(load, monkeypatch):
    monkeypatch.setattr(cut, "MOST_RANKED_ROWS", 4)
    load("AB AB ABC CD CD").related().materialize("partners").report("report.html")
    related, _ = sections().values()
    assert (related["item"], related["rank"]) == ([["A"], ["B"], ["C"], ["D"]], ["1"] * 4)
    assert "leaves out the other 4" in related["cut"]


def test_a_view_that_has_no_trends(con, load):
    view = load("AB AB C").itemsets(min_count=2).materialize("sets")
    sell(con, "C C")
    view.refresh()
    view.report("report.html")
    assert list(sections()) == ["itemsets", "changes"]


@pytest.mark.slow
def test_trends_and_comparisons_go_along_or_alone(con, load):
    sell(con, "C C C", LATER)
    itemsets = load("AB AB C").itemsets(0.4)
    trends, comparison = itemsets.trends("2024-02-01"), itemsets.compare(JANUARY, FEBRUARY)
    itemsets.report("report.html", trends=trends, comparison=comparison)
    assert list(sections()) == ["itemsets", "trends", "comparison"]
    for kind, result in {"trends": trends, "comparison": comparison}.items():
        result.report("report.html")
        assert list(sections()) == [kind]
    with pytest.raises(incdb.UsageError, match=r"what trends\(\) gives"):
        itemsets.report("report.html", trends=comparison)
    with pytest.raises(incdb.UsageError, match=r"what compare\(\) gives"):
        itemsets.report("report.html", comparison=comparison.df())
    with pytest.raises(incdb.UsageError, match="report shows rules"):
        itemsets.materialize("sets").runs().report("report.html")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("sales.csv", "must end in .html"),
        ("link.html", "must end in .html"),
        ("missing/report.html", "there is no folder"),
        ("folder.html", "not a regular file"),
        ("x" * 300 + ".html", "too long"),
        (5, "takes the path"),
    ],
    ids=["source", "link", "no folder", "folder", "long", "number"],
)
def test_bad_paths_are_refused(load, path, message):
    Path("sales.csv").write_text("mine")
    Path("link.html").symlink_to("sales.csv")
    Path("folder.html").mkdir()
    with pytest.raises(incdb.UsageError, match=message):
        load("AB").itemsets(0.5).report(path)
    assert Path("sales.csv").read_text() == "mine"


def test_a_failed_write_leaves_the_old_report(load, monkeypatch, tmp_path):
    def fill_the_disk(path, text, encoding):
        path.write_bytes(text[:100].encode())
        raise OSError(28, "No space left on device")

    Path("report.html").write_text("old")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(incdb.Error, match="No space left"):
        load("AB").itemsets(0.5).report("report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.slow
def test_the_command():
    with duckdb.connect("shop.duckdb") as con, incdb.connect(con) as db:
        sell(con, "AB AB C")
        sell(con, "C C C", LATER)
        sell(con, "AB", datetime(2024, 2, 4))
        sales = db.baskets("sales", tid="tid", item="item", time="ts")
        sales.itemsets(0.3).materialize("sets")
        sales.related().materialize("partners")
    command = ["report", "sets", "--db", "shop.duckdb", "-o", "report.html", "--before", *JANUARY]
    assert "needs both" in CliRunner().invoke(app, command).output
    more = ["--after", *FEBRUARY, "--since", "2024-02-01", "--period", "week", "--title", "<Q1>"]
    more += ["--related", "partners", "--digest", "day"]
    done = CliRunner().invoke(app, command + more)
    assert done.exit_code == 0, done.output
    assert list(sections()) == ["itemsets", "changes", "related", "digest", "trends", "comparison"]
    assert ">&lt;Q1&gt;</h1>" in Path("report.html").read_text("utf-8")


@pytest.mark.slow
def test_the_example_cleans_a_raw_export():
    example = Path(__file__).resolve().parents[2] / "examples" / "csv_to_report.py"
    subprocess.run([sys.executable, example], check=True)
    export = Path("export.csv").read_text("utf-8-sig")
    assert export.startswith("Sales, spring 2025\n\nReceipt;Date;")
    assert ";POSTAGE;" in export
    assert ";-1;" in export
    rules, comparison = sections()["rules"], sections()["comparison"]
    assert (["gin"], ["tonic"]) in zip(rules["lhs"], rules["rhs"], strict=True)
    assert not any("POSTAGE" in side for side in rules["lhs"] + rules["rhs"])
    assert comparison["lhs"][0][0] in (
        "burger buns",
        "burgers",
        "charcoal",
        "cream",
        "strawberries",
    )
