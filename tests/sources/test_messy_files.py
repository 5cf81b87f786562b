"""Untidy cells in CSV files, workbooks and JSON lines give the right items, or a clear error."""

import json

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from helpers import item_counts, itemsets_of, records
from typer.testing import CliRunner

import incdb
from incdb.cli import app

LINES = {"tid": "tid", "item": "item"}


@pytest.fixture
def cells(tmp_path):
    """Writes a CSV file with one basket for each of the given cells."""

    def cells(*texts):
        frame = pd.DataFrame({"tid": range(len(texts)), "item": texts})
        frame.to_csv(tmp_path / "cells.csv", index=False)
        return tmp_path / "cells.csv"

    return cells


@pytest.mark.parametrize(
    ("layout", "width"), [("wide", 217), ("wide", 2000), ("onehot", 217), ("long", 2000)]
)
def test_many_columns(layout, width, tmp_path):
    rows = [[f"q{n}" for n in range(width)], *[["1"] * width] * 4, *[["0"] * width] * 2]
    if layout == "long":
        rows.append(["Total"])
    (path := tmp_path / "survey.csv").write_text("\n".join(map(",".join, rows)))
    columns = {"tid": "q0", "item": "q1"} if layout == "long" else {}
    with incdb.connect(memory_limit="2GB") as db:
        found = item_counts(db.baskets(path, layout=layout, **columns), min_support=0.5)
    if layout == "long":
        assert found == {"0": 1, "1": 1}
    else:
        assert found == {f"q{n}=1" if layout == "wide" else f"q{n}": 4 for n in range(width)}


@pytest.mark.slow
def test_many_keys(write):
    keys = [f"q{n}" for n in range(2000)]
    path = write("survey.jsonl", keys, [["y"] * len(keys)] * 4 + [["n"] * len(keys)] * 2)
    with incdb.connect(memory_limit="2GB") as db:
        found = item_counts(db.baskets(path, layout="wide"), min_support=0.5)
    assert found == {f"{key}=y": 4 for key in keys}


def test_item_info_without_quoting(db, tmp_path):
    (plays := tmp_path / "plays.csv").write_text("tid,item\n1,1\n1,2\n2,1\n")
    (names := tmp_path / "names.tsv").write_text('item\tname\n1\t"Big Tom" Trio\n2\t"Others\n')
    with pytest.raises(incdb.SourceError, match=r"""quote="".*item_info_csv=\{'quote': ""\}"""):
        db.baskets(plays, **LINES, item_info=names)
    info = {"item_info": names, "label": "name", "item_info_csv": {"quote": ""}}
    (row,) = records(db.baskets(plays, **LINES, **info).itemsets(min_count=2))
    assert row["itemset_labels"] == ['"Big Tom" Trio']


@pytest.mark.parametrize("options", [LINES, {"layout": "basket", "header": True, "tid": "tid"}])
def test_a_source_without_quoting(options, db, tmp_path):
    (path := tmp_path / "plays.tsv").write_text('tid\titem\n1\t"Big" Trio\n2\t"Big" Trio\n')
    with pytest.raises(incdb.SourceError, match='quote=""'):
        db.baskets(path, **options)
    baskets = db.baskets(path, **options, quote="")
    assert item_counts(baskets) == {'"Big" Trio': 2}
    assert baskets.itemsets(min_count=1).materialize("plays").definition["quote"] == ""


def test_quote_on_the_command_line(tmp_path):
    (path := tmp_path / "plays.tsv").write_text('tid\titem\n1\t"Big" Trio\n')
    command = ["itemsets", str(path), "--tid", "tid", "--item", "item", "--min-count", "1"]
    runner = CliRunner(env={"COLUMNS": "500"})
    assert '--quote ""' in runner.invoke(app, command).stderr
    found = runner.invoke(app, [*command, "--quote", "", "--format", "json"])
    assert json.loads(found.stdout)[0]["itemset"] == ['"Big" Trio']


@pytest.mark.parametrize(
    ("texts", "counts"),
    [
        (['c("tea", "jam")', "tea", 'c("jam", "milk", "tea")'], {"tea": 3, "jam": 2, "milk": 1}),
        (['c("a", NA)', "a", "b", "c, d", "character(0)"], {"a": 2, "b": 1, "c, d": 1}),
        (["c(1, 3)", "3"], {"1": 1, "3": 2}),
    ],
)
def test_r_vectors(texts, counts, db, cells):
    assert item_counts(db.baskets(cells(*texts), **LINES)) == counts


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009", " \u200b"])
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_a_space_that_looks_like_a_plain_one(space, suffix, db, write):
    rows = [(1, f"green{space}tea"), (2, f"green tea{space}"), (3, "green tea")]
    path = write(f"sales.{suffix}", ["tid", "item"], rows)
    assert item_counts(db.baskets(path, **LINES)) == {"green tea": 3}


def test_a_no_break_space_in_a_printed_list(db, cells):
    path = cells(str(["green\u00a0tea", "jam"]), str(["green tea"]))
    assert item_counts(db.baskets(path, **LINES)) == {"green tea": 2, "jam": 1}


def test_a_no_break_space_in_a_header(db, write, tmp_path):
    write("1.csv", ["order\u00a0id", "green\u00a0tea"], [(1, 1)])
    write("2.csv", ["order id", "green tea"], [(2, 1)])
    assert item_counts(db.baskets(tmp_path, layout="onehot", tid="order id")) == {"green tea": 2}


def test_a_no_break_space_in_a_frame_gets_a_note(db):
    (note,) = db.baskets([["green tea", "a"], ["green\u00a0tea", "a"]]).itemsets(0.2).notes
    assert "no-break" in note


@pytest.mark.parametrize(
    "nested", ["[salsa, [rice, cheese]]", '["salsa", ["rice"]]', "('a', ('b', 'c'))", "{a,{b,c}}"]
)
def test_a_list_within_a_list_is_refused(nested, db, cells):
    with pytest.raises(incdb.SourceError, match="list within"):
        item_counts(db.baskets(cells(nested, "[cola]", "[salsa, rice]", "[rice]"), **LINES))


def test_a_list_within_a_json_list_is_refused(db, write):
    path = write("orders.jsonl", ["item"], [[["salsa", ["rice"]]], [["rice"]]])
    with pytest.raises(incdb.SourceError, match=r"orders\.jsonl has a list within"):
        db.baskets(path, item="item")


@pytest.mark.parametrize("form", ["{n}× {item}", "{n} x {item}", "{n}x {item}", "{item} x{n}"])
def test_quantities_before_or_after_every_item_are_removed(form, db, cells):
    orders = [{"tea": 1, "jam": 2}, {"tea": 2, "jam": 1}, {"tea": 1}, {"tea": 3, "milk": 1}]
    texts = [", ".join(form.format(item=i, n=n) for i, n in order.items()) for order in orders]
    baskets = db.baskets(cells(*texts), **LINES, separator=",")
    assert item_counts(baskets) == {"tea": 4, "jam": 2, "milk": 1}


@pytest.mark.parametrize(
    "texts", [["2× tea, jam", "tea, 3× jam"], ["tea (2), jam (1)", "tea (1)"], ["2 tea", "1 tea"]]
)
def test_what_may_be_quantities_is_refused(texts, db, cells):
    with pytest.raises(incdb.SourceError, match=r"quantities.*regexp_replace.*separator=False"):
        db.baskets(cells(*texts), **LINES, separator=",")


def test_sizes_are_not_quantities(db, cells):
    baskets = db.baskets(cells("2 x 4 plank, nails", "4 x 4 plank, saw"), **LINES, separator=",")
    assert set(item_counts(baskets)) == {"2 x 4 plank", "4 x 4 plank", "nails", "saw"}


def test_a_json_number_reads_the_same_beside_a_long_one(db, tmp_path):
    (path := tmp_path / "sales.jsonl").write_text(
        '{"tid": 10.10, "item": "a", "price": 0.30000000000000004}\n'
        '{"tid": 10.10, "item": "b", "price": 1}\n'
    )
    assert itemsets_of(db.baskets(path, **LINES).itemsets(min_count=1))["a", "b"] == 1


def test_values_with_38_digits_can_be_added_up(db, write):
    path = write(
        "sales.csv", ["tid", "item", "net"], [(n, "a", "33." + "3" * 36) for n in range(6)]
    )
    (row,) = records(db.baskets(path, **LINES, value="net").itemsets(min_count=1))
    assert float(row["value"]) == pytest.approx(200)


def with_openpyxl(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def with_xlsxwriter(path, rows):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


@pytest.mark.parametrize("save", [with_openpyxl, with_xlsxwriter])
def test_a_formula_that_was_never_computed(save, db, tmp_path):
    rows = [["tid", "item", "net"], [1, "tea", 2], [1, '=LOWER("JAM")', 3], [2, "tea", "=1+1"]]
    save(path := tmp_path / "sales.xlsx", rows)
    for options in (LINES, {"layout": "wide"}, {"layout": "basket", "header": True, "tid": False}):
        with pytest.raises(incdb.SourceError, match=r"Cell (B3|C4) of .*sales\.xlsx"):
            item_counts(db.baskets(path, **options))
    del rows[2]
    save(path, rows)
    with pytest.raises(incdb.SourceError, match="Cell C3"):
        item_counts(db.baskets(path, **LINES, row_filter="net > 0"))
    assert item_counts(db.baskets(path, **LINES)) == {"tea": 2}


@pytest.mark.parametrize("title", ["Total", None])
def test_an_uncomputed_sum_below_the_rows_does_no_harm(title, db, tmp_path):
    rows = [["tid", "item", "net"], [1, "tea", 2], [title, None, "=SUM(C2:C2)"]]
    with_openpyxl(path := tmp_path / "sales.xlsx", rows)
    assert item_counts(db.baskets(path, **LINES, value="net")) == {"tea": 1}


def test_a_formula_with_a_stored_result_is_read(db, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "sales.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["tid", "item"])
        sheet.write_formula("A2", "=1+1", value=2)
        sheet.write_formula("B2", '=LOWER("JAM")', value="jam")
    assert item_counts(db.baskets(path, **LINES)) == {"jam": 1}
