"""Baskets in the shapes that people have: the clean answer, or an error that names the way out."""

import json
import shlex
from collections import Counter
from datetime import UTC, date, datetime
from io import StringIO
from itertools import combinations

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of
from typer.testing import CliRunner

import incdb
from incdb.cli import app

BASKETS = [
    ["milk", "bread", "jam"],
    ["bread", "milk"],
    ["tea", "bread"],
    ["milk", "tea", "bread"],
]
LINES = [(tid, item) for tid, basket in enumerate(BASKETS, 1) for item in basket]
NUMBERS = {"milk": "1", "bread": "2", "jam": "3", "tea": "4"}
PAID = "Status = 'paid'"


def answer(baskets):
    subsets = (combinations(sorted(b), size) for b in baskets for size in range(1, len(b) + 1))
    return dict(Counter(subset for each in subsets for subset in each))


ANSWER = answer(BASKETS)


def every(baskets):
    return itemsets_of(baskets.itemsets(min_count=1))


def rows(line, header=None):
    """A file with a line for each basket. `line` is given its number and its items."""
    lines = [line(tid, basket) for tid, basket in enumerate(BASKETS, 1)]
    return "\n".join([*filter(None, [header]), *lines, ""])


def padded(basket):
    return ",".join([*basket, ""][:3])


def slotted(baskets, columns=None):
    return pd.DataFrame([[*basket, None][:3] for basket in baskets], columns=columns)


def orders():
    """As a shop exports them: only an order's first line has its status."""
    lines = ["Name,Status,Created at,Product"]
    for tid, basket in enumerate([*BASKETS, ["jam", "tea"]], 1):
        status = ["paid" if tid < 5 else "refunded", "", ""]
        lines += [
            f"#{tid},{status[at]},2025-03-0{tid} 22:15:02 -0500,{item}"
            for at, item in enumerate(basket)
        ]
    return "\n".join(lines)


@pytest.fixture
def save(tmp_path):
    def save(text, name="baskets.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return save


@pytest.fixture(params=["csv", "frame", "parquet", "xlsx", "jsonl"])
def stored(request, save, tmp_path):
    """Turns CSV that has a header into a source of each kind."""

    def stored(text):
        frame, path = pd.read_csv(StringIO(text)), tmp_path / f"baskets.{request.param}"
        if request.param == "frame":
            return frame
        {
            "csv": lambda: save(text),
            "parquet": lambda: frame.to_parquet(path),
            "xlsx": lambda: frame.to_excel(path, index=False),
            "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        }[request.param]()
        return path

    return stored


BASKET = {"layout": "basket"}
CELLS = {"tid": "order", "item": "items"}
SLOTS = ["Item 1", "Item 2", "Item 3"]
ORDERS = {"tid": "Name", "item": "Product", "time": "Created at", "row_filter": PAID}
JOINED = rows(lambda tid, basket: f'{tid},"{", ".join(basket)}"', "order,items")
DOUBTFUL = {
    "joined": (rows(lambda _, basket: f'"{",".join(basket)}"'), BASKET, {"separator": ","}),
    "joined, with a header": (JOINED, CELLS, {"separator": ","}),
    "joined by bars": (JOINED.replace(", ", "|"), CELLS, {"separator": "|"}),
    "joined by spaces": (JOINED.replace(", ", " "), CELLS, {"separator": " "}),
    **{
        f"joined by {mark}": (JOINED.replace(", ", mark), CELLS, {"separator": mark})
        for mark in "、~#•"
    },
    "header": (rows(lambda _, basket: padded(basket), ",".join(SLOTS)), BASKET, {"header": True}),
    "other header": (
        rows(lambda _, basket: padded(basket), "first,second,third").replace(",", ";"),
        BASKET,
        {"header": True},
    ),
    "header over cells": (
        rows(lambda _, basket: f'"{",".join(basket)}"', "Einkauf"),
        {**BASKET, "separator": ","},
        {"header": True},
    ),
    "sizes": (
        rows(lambda _, basket: f"{len(basket)},{padded(basket)}", ",".join(["Item(s)", *SLOTS])),
        {**BASKET, "header": True},
        {"item": SLOTS},
    ),
    "ids": (rows(lambda tid, basket: f"T{tid}00,{','.join(basket)}"), BASKET, {"tid": "column0"}),
    "first lines": (orders(), ORDERS, {"fill_down": ["Status"]}),
}


def as_arguments(options):
    for option, value in options.items():
        flag = f"--{option.replace('_', '-')}"
        for each in value if isinstance(value, list) else [value]:
            yield from [flag] if each is True else [flag, each]


def run(path, options):
    arguments = ["itemsets", str(path), "--min-count", "1", "--format", "json"]
    return CliRunner(env={"COLUMNS": "500"}).invoke(app, [*arguments, *as_arguments(options)])


@pytest.mark.parametrize(("text", "first", "way_out"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_doubt_names_the_option_that_settles_it(text, first, way_out, db, save):
    ((option, value),) = way_out.items()
    with pytest.raises(incdb.SourceError) as refusal:
        db.baskets(save(text), **first)
    assert ("item=[…]" if option == "item" else f"{option}={value!r}") in str(refusal.value)
    query = db.baskets(save(text), **first, **way_out).itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets, query.notes) == (ANSWER, 4, ())


@pytest.mark.parametrize("shape", ["joined", "header", "ids", "first lines"])
def test_the_same_on_the_command_line(shape, save):
    text, first, way_out = DOUBTFUL[shape]
    refusal = run(save(text), first)
    assert refusal.exit_code == 1
    assert shlex.join(as_arguments(way_out)).replace("'", "") in refusal.stderr.replace("'", "")
    assert "--no-" in refusal.stderr
    found = json.loads(run(save(text), first | way_out).stdout)
    assert {tuple(row["itemset"]): row["count"] for row in found} == ANSWER


@pytest.mark.parametrize("shape", ["joined, with a header", "first lines"])
def test_the_same_in_each_kind_of_source(shape, db, stored):
    text, first, way_out = DOUBTFUL[shape]
    with pytest.raises(incdb.SourceError, match=next(iter(way_out))):
        db.baskets(stored(text), **first)
    assert every(db.baskets(stored(text), **first, **way_out)) == ANSWER


def test_each_doubt_can_be_denied(db, save):
    assert ("bread, milk",) in every(db.baskets(save(JOINED), **CELLS, separator=False))
    firsts = answer([basket[:1] for basket in BASKETS])
    assert every(db.baskets(save(orders()), **ORDERS, fill_down=[])) == firsts
    text = DOUBTFUL["sizes"][0]
    cells = [list(filter(None, line.split(","))) for line in text.splitlines()]
    assert every(db.baskets(save(text), **BASKET, header=False, tid=False)) == answer(cells)
    found = run(save(text), BASKET | {"no_header": True, "no_tid": True})
    assert len(json.loads(found.stdout)) == len(answer(cells))


@pytest.mark.parametrize(
    "spell",
    [
        str,
        json.dumps,
        lambda basket: f"c({json.dumps(basket)[1:-1]})",
        lambda basket: str(tuple(basket)),
        lambda basket: str(frozenset(basket)),
        lambda basket: str(basket).replace(",", ""),
        lambda basket: f"[{', '.join(f'np.str_({item!r})' for item in basket)}]",
        lambda basket: f"[{', '.join(f'u{item!r}' for item in basket)}]",
        lambda basket: f"{{{','.join(basket)}}}",
    ],
)
def test_lists_as_text_need_no_option(spell, db, save):
    frame = pd.DataFrame({"order": range(4), "items": map(spell, BASKETS)})
    assert every(db.baskets(frame, item="items")) == ANSWER
    assert every(db.baskets(save(frame.to_csv(index=False)), **CELLS)) == ANSWER


@pytest.mark.parametrize(
    "spell",
    [
        lambda basket: json.dumps([{"sku": item} for item in basket]),
        lambda basket: json.dumps(dict.fromkeys(basket, 1)),
        lambda basket: str([(item, 1) for item in basket]),
    ],
)
def test_text_that_holds_more_than_items(spell, db):
    frame = pd.DataFrame({"order": range(4), "items": map(spell, BASKETS)})
    with pytest.raises(incdb.SourceError, match=r"more than items.*separator=False"):
        db.baskets(frame, **CELLS)
    assert every(db.baskets(frame, **CELLS, separator=False)) == answer(zip(frame["items"]))


def test_codes_with_a_mark_in_them_are_one_item(db):
    baskets = [[f"{kind}_{size}"] for kind in "AB" for size in "12"]
    assert every(db.baskets(baskets)) == answer(baskets)


@pytest.mark.parametrize(("first", "times"), [("Einkauf", 30), ("# groceries", 1), ("sep=,", 1)])
def test_a_first_line_of_one_cell(first, times, db, save):
    baskets = [*BASKETS, ["tea"]] * times
    path = save("\n".join([first, *map(",".join, baskets)]))
    with pytest.raises(incdb.SourceError, match="header=True"):
        db.baskets(path, **BASKET)
    assert every(db.baskets(path, **BASKET, header=True)) == answer(baskets)


def test_items_beyond_the_header_are_not_lost(db, save):
    path = save(rows(lambda tid, basket: f"{tid},{','.join(basket)}", "order,items"))
    with pytest.raises(incdb.SourceError, match=r"'bread'.*leave out item"):
        db.baskets(path, **BASKET, **CELLS, header=True)
    assert every(db.baskets(path, **BASKET, tid="order", header=True)) == ANSWER


@pytest.mark.parametrize(
    "columns",
    [
        {"id": range(12), "remark": None},
        {"id": [None, *(f"T{number}" for number in range(11))]},
        {"id": "2025-03-01"},
    ],
)
def test_ids_or_dates_after_the_items(columns, db):
    with pytest.raises(incdb.SourceError, match="'id' of the data frame seems to hold ids or"):
        db.baskets(slotted(BASKETS * 3, SLOTS).assign(**columns), **BASKET)


def test_a_list_on_each_line(db, save):
    assert every(db.baskets(save(rows(lambda _, basket: str(basket))), **BASKET)) == ANSWER


@pytest.mark.parametrize(
    "names",
    [
        ["nuts, salted", "nuts, raw", "nuts", "tea"],
        ["shirt, red", "shirt, blue", "hat, red", "hat, blue"],
        ["(0, 18]", "(18, 65]", "(1, 2)", "[none]"],
        ["o'clock", 'a "b"', "[x], [y]", "c;d"],
    ],
)
def test_an_item_with_a_comma_is_one_item(names, db, save):
    baskets = [[names[int(NUMBERS[item]) - 1] for item in basket] for basket in BASKETS]
    frame = pd.DataFrame({"order": range(4), "items": baskets})
    lines = frame.explode("items")
    for source in (lines, save(lines.to_csv()), save(frame.to_csv(), "lists.csv")):
        assert every(db.baskets(source, **CELLS)) == answer(baskets)
    slots = save(slotted(baskets).to_csv(index=False, header=False), "slots.csv")
    assert every(db.baskets(slots, **BASKET, delimiter=",")) == answer(baskets)


def test_first_cells_that_happen_to_differ_are_items(db, save):
    baskets = [["jam", "bread"], ["milk", "bread"], ["tea", "bread", "milk"], ["egg", "tea"]]
    path = save("\n".join(map(",".join, baskets)))
    assert every(db.baskets(path, **BASKET)) == answer(baskets)


@pytest.mark.parametrize("options", [{}, {"header": False}])
def test_lines_without_a_header(options, db, save):
    path = save("".join(f"{tid},{item}\n" for tid, item in LINES))
    assert every(db.baskets(path, tid="column0", item="column1", **options)) == ANSWER


def test_a_header_is_not_taken_for_a_line(db, save):
    path = save("bill,code\n" + "".join(f"{tid},{item}\n" for tid, item in LINES))
    with pytest.raises(incdb.SourceError, match="header=False"):
        db.baskets(path, tid="column0", item="column1")


@pytest.mark.parametrize("word", ["NA", "nan", "#N/A", "-", "?"])
def test_a_word_that_pads_short_rows_is_no_item(word, db, save):
    frame = slotted(BASKETS).fillna(word)
    path = save(frame.to_csv(index=False, header=False))
    assert every(db.baskets(path, **BASKET)) == every(db.baskets(frame.to_numpy())) == ANSWER
    assert every(db.baskets(path, **BASKET, separator=False))[word,] == 2
    regions = [["tea", word], ["jam", "EU"], ["tea", "EU"]]
    assert every(db.baskets(regions)) == answer(regions)


def test_zero_pads_rows_only_if_one_repeats_it(db, save):
    padded_once, padded_twice = "4,2,3\n3,4,0\n", "4,2,3\n3,0,0\n"
    assert every(db.baskets(save(padded_once), **BASKET)) == answer(["423", "340"])
    assert every(db.baskets(save(padded_twice), **BASKET)) == answer(["423", "3"])


def test_slots_in_a_frame(db):
    frame = slotted(BASKETS, SLOTS)
    assert every(db.baskets(frame, **BASKET)) == ANSWER
    frame.insert(0, "id", ["T1", "T2", "T3", "T4"])
    with pytest.raises(incdb.SourceError, match=r"tid='id'.*tid=False"):
        db.baskets(frame, **BASKET)
    assert every(db.baskets(frame, **BASKET, tid="id")) == ANSWER
    with pytest.raises(incdb.SourceError, match=r"column names.*without a header"):
        db.baskets(slotted(BASKETS[1:], BASKETS[0]), **BASKET)


def numbers(basket):
    return " ".join(NUMBERS[item] for item in basket)


def test_spmf(db, save):
    names = "@CONVERTED_FROM_TEXT\n" + "\n".join(f"@ITEM={n}={i}" for i, n in NUMBERS.items())
    named = save(rows(lambda _, basket: numbers(basket), names), "named.txt")
    assert every(db.baskets(named, **BASKET)) == ANSWER
    utilities = save(rows(lambda _, b: f"{numbers(b)}:9:{numbers(b)}"), "utilities.dat")
    assert every(db.baskets(utilities, **BASKET)) == answer([numbers(b).split() for b in BASKETS])
    with pytest.raises(incdb.SourceError, match="sequences"):
        db.baskets(save("1 2 -1 3 -1 -2\n2 -1 1 -1 -2\n", "sequences.dat"), **BASKET)


@pytest.mark.parametrize(
    "amounts",
    [
        ("$2.00", "$1,200.00", "-$2.00"),
        ("2,00 €", "1.200,00 €", "-2,00 €"),
        ("£2", "£1200", "(£2)"),
        ("2.00", "1,200.00", "(2.00)"),
        ("2", "1200", "2-"),
    ],
)
def test_amounts_and_a_time_in_two_columns(amounts, db, save):
    lines = [(*line, amounts[at % 2]) for at, line in enumerate(LINES)] + [(2, "jam", amounts[2])]
    frame = pd.DataFrame(lines, columns=["id", "item", "net"])
    path = save(frame.assign(day="2025-03-01", hour=frame.id.map("0{}:30:00".format)).to_csv())
    sales = db.baskets(path, tid="id", item="item", time=["day", "hour"], row_filter="net > 0")
    assert every(sales) == ANSWER
    assert sales.summary().last == datetime(2025, 3, 1, 4, 30)


def test_times_in_each_kind_of_source(db, stored):
    text = "id,item,day,hour,at\n1,a,2025-03-01,21:15:02,2025-03-01 21:15:02 -0500\n"
    both = db.baskets(stored(text), tid="id", item="item", time=["day", "hour"])
    assert both.summary().last == datetime(2025, 3, 1, 21, 15, 2)
    zoned = db.baskets(stored(text), tid="id", item="item", time="at")
    assert zoned.summary().last == datetime(2025, 3, 2, 2, 15, 2, tzinfo=UTC)


def test_an_id_on_the_first_line_only(db, stored):
    lines = (
        f"{'' if at else tid},{i}\n" for tid, b in enumerate(BASKETS) for at, i in enumerate(b)
    )
    source = stored("order,items\n" + "".join(lines))
    with pytest.raises(incdb.SourceError, match=r"fill_down=\['order'\]"):
        db.baskets(source, **CELLS)
    assert every(db.baskets(source, **CELLS, fill_down=["order"])) == ANSWER


def test_a_segment_on_the_first_line_only(db, save):
    with pytest.raises(incdb.SourceError, match=r"fill_down=\['Status'\]"):
        db.baskets(save(orders()), tid="Name", item="Product").itemsets(0.5, by="Status")


def test_a_view_fills_down_across_files(db, tmp_path):
    def write(name, status, item):
        columns = {"id": [1], "Status": pa.array([status], pa.string()), "item": [item]}
        pq.write_table(pa.table(columns), tmp_path / name)

    write("a.parquet", "paid", "milk")
    sales = db.baskets(tmp_path, tid="id", item="item", row_filter=PAID, fill_down="Status")
    view = sales.itemsets(min_count=1).materialize("paid")
    write("b.parquet", None, "jam")
    view.refresh()
    assert itemsets_of(view) == answer([["milk", "jam"]])
    write("a.parquet", "refunded", "milk")
    view.refresh()
    assert itemsets_of(view) == {}


@pytest.mark.slow
def test_a_view_keeps_its_reading_and_a_later_doubt_in_a_table_is_a_note(con, db, save):
    con.execute(
        """create table sales as from (values (1, 'milk'), (1, 'tea')) t ("order", items)"""
    )
    view = db.baskets("sales", **CELLS).itemsets(min_count=1).materialize("plain")
    con.execute("delete from sales; insert into sales from read_csv(?)", [str(save(JOINED))])
    view.refresh()
    assert itemsets_of(view) == answer([[", ".join(basket)] for basket in BASKETS])
    assert "separator=','" in view.notes[0]

    path = save(rows(lambda tid, basket: f'{tid},"{basket}"', "order,items"))
    view = db.baskets(path, **CELLS).itemsets(min_count=1).materialize("lists")
    save("order,items\n1,[tea]\n")
    view.refresh()
    assert itemsets_of(view) == {("tea",): 1}


@pytest.mark.parametrize("kind", [list, tuple, set, frozenset])
def test_a_python_list(kind, db):
    query = db.baskets([*map(kind, BASKETS), kind()]).itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets) == (ANSWER, 5)


@pytest.mark.slow
def test_what_a_python_list_may_hold(db):
    assert every(db.baskets([[1, 2], [2, None, float("nan")]])) == answer([[1, 2], [2]])
    assert every(db.baskets([["a", 2], ["a"]])) == answer([["a", "2"], ["a"]])
    assert every(db.baskets([])) == {}
    assert every(db.baskets([[*basket, ""] for basket in BASKETS])) == ANSWER
    assert len(every(db.baskets([[date(2025, 3, 1)], [datetime(2025, 3, 1, 5)]]))) == 2
    view = db.baskets(BASKETS[:1]).itemsets(min_count=1).materialize("every")
    view.refresh(source=BASKETS)
    assert itemsets_of(view) == ANSWER
    joined = [[",".join(basket)] for basket in BASKETS]
    assert every(db.baskets(joined, separator=",")) == ANSWER
    for source, told in [
        (joined, "separator=','"),
        (["a,b"], "not 'a,b'"),
        (LINES, "tid=False"),
        ([(f"T{tid}", item) for tid, item in LINES], "begin with an id"),
        ([SLOTS, *BASKETS], "begin with a header"),
        (list(enumerate(BASKETS)), "single values"),
        ([[0, 1, 1]], "onehot"),
    ]:
        with pytest.raises(incdb.SourceError, match=told):
            db.baskets(source)


def test_a_field_of_a_list_of_structs(db, save, tmp_path):
    orders = [{"id": at, "lines": [{"sku": i, "n": 1} for i in b]} for at, b in enumerate(BASKETS)]
    pq.write_table(pa.Table.from_pylist(orders), tmp_path / "orders.parquet")
    lines = save("\n".join(map(json.dumps, orders)), "orders.jsonl")
    for source in (lines, tmp_path / "orders.parquet", pd.DataFrame(orders)):
        assert every(db.baskets(source, item="lines.sku")) == ANSWER
        with pytest.raises(incdb.SourceError, match=r"'lines\.\w+'"):
            db.baskets(source, item="lines")
        with pytest.raises(incdb.Error, match="name"):
            db.baskets(source, item="lines.name")


def test_json_lines_keep_every_value(db, save):
    ids = [202401010000000001, 202401010000000002, 2.5, "x"]
    orders = [{"id": tid, "items": basket} for tid, basket in zip(ids, BASKETS, strict=True)]
    path = save("\n\n".join(map(json.dumps, orders)), "orders.ndjson")
    assert every(db.baskets(path, tid="id", item="items")) == ANSWER
    assert every(db.baskets(save(rows(lambda _, b: json.dumps(b)), "b.jsonl"), **BASKET)) == ANSWER
    with pytest.raises(incdb.SourceError, match=r"bad\.jsonl"):
        db.baskets(save('{"items": ["a"]}\n{"items": [\n', "bad.jsonl"), item="items")


def test_json_lines_with_nan_and_a_value_for_each_item(db, save):
    orders = [{"lines": [{"sku": item, "net": 2.5} for item in basket]} for basket in BASKETS]
    path = save("\n".join(map(json.dumps, orders)), "orders.jsonl")
    sales = db.baskets(path, item="lines.sku", value="lines.net")
    assert sales.itemsets(min_count=4).df()["value"].tolist() == [10]
    lines = [{"order": tid, "items": item} for tid, item in [*LINES, (1, float("nan"))]]
    assert every(db.baskets(save("\n".join(map(json.dumps, lines)), "a.jsonl"), **CELLS)) == ANSWER
    with pytest.raises(incdb.SourceError, match="only the key 'data'"):
        db.baskets(save(json.dumps({"data": lines}), "all.json"), **CELLS)


def test_the_value_that_is_no_number_is_named(db, save):
    with pytest.raises(incdb.SourceError, match="such as 'inf'"):
        db.baskets(save("order,items,net\n1,a,0.5\n1,b,inf\n"), **CELLS, value="net")


def test_a_workbook_with_a_title_and_several_sheets(db, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "shop.xlsx") as book:
        pd.DataFrame(columns=["Sales"]).to_excel(book, sheet_name="Orders", index=False)
        lines = pd.DataFrame(LINES, columns=["order", "items"])
        lines.to_excel(book, sheet_name="Orders", index=False, startrow=2, startcol=1)
        prices = pd.DataFrame({"items": list(NUMBERS), "price": [1.25, 2, 3, 4]})
        prices.to_excel(book, sheet_name="Prices", index=False)
    with pytest.raises(incdb.SourceError, match="sheet='Orders' or sheet='Prices'"):
        db.baskets(path, **CELLS)
    info = {"item_info": path, "item_info_csv": {"sheet": "Prices"}}
    sales = db.baskets(path, **CELLS, sheet="Orders", **info)
    assert every(sales) == ANSWER
    assert itemsets_of(sales.itemsets(min_count=1, where="S.price < 1.3")) == {("milk",): 3}


def test_a_view_keeps_to_its_sheet_and_a_sheet_of_remarks_is_no_data(db, tmp_path, caplog):
    def write(**sheets):
        with pd.ExcelWriter(tmp_path / "shop.xlsx") as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, index=False)

    lines = pd.DataFrame(LINES, columns=["order", "items"])
    write(Notes=pd.DataFrame({"Read me": ["Exported today"]}), Orders=lines[:1])
    view = db.baskets(tmp_path / "shop.xlsx", **CELLS).itemsets(min_count=1).materialize("every")
    write(Returns=lines[:2], Orders=lines)
    view.refresh()
    assert itemsets_of(view) == ANSWER
    assert "sheet='Returns'" in caplog.text


def test_merged_cells_hold_for_each_of_their_rows(db, tmp_path):
    lines = pd.DataFrame(LINES, columns=["order", "items"]).set_index(["order", "items"])
    lines.assign(n=1).to_excel(tmp_path / "merged.xlsx")
    assert every(db.baskets(tmp_path / "merged.xlsx", **CELLS)) == ANSWER


def test_advice_on_input_that_is_not_what_it_seems(db):
    with pytest.raises(incdb.SourceError, match=r"quantities.*frame > 0"):
        every(db.baskets(pd.DataFrame({"milk": [2, 0], "tea": [1, 1]}), layout="onehot"))
    people = pd.DataFrame({"height": [1.5 + at / 100 for at in range(40)], "sex": ["f", "m"] * 20})
    (note,) = db.baskets(people, layout="wide").itemsets(0.2).notes
    assert "'height'" in note and "pandas.cut" in note and "sex" not in note
    (note,) = db.baskets([["milk", " tea"], ["tea", "milk"]]).itemsets(0.2).notes
    assert "' tea' and 'tea'" in note


def test_a_column_called_rowid_does_not_pick_the_footer(db, save):
    path = save("rowid,tid,item\n1,1,a\n2,1,b\n1,2,a\n2,2,b\n1,3,a\n1,Total,\n")
    query = db.baskets(path, tid="tid", item="item").itemsets(min_count=1)
    assert (itemsets_of(query), query.baskets) == (answer(["ab", "ab", "a"]), 3)


def test_a_new_file_that_lacks_a_column_of_the_row_filter(db, save):
    folder = save("tid,item,quantity\n1,a,1\n", "sales/old.csv").parent
    sales = db.baskets(folder, tid="tid", item="item", row_filter="quantity > 0")
    view = sales.itemsets(min_count=1).materialize("every")
    save("tid,item,qty\n2,b,1\n", "sales/new.csv")
    with pytest.raises(incdb.SourceError, match=r"'quantity' in .*new\.csv"):
        view.refresh()
    assert itemsets_of(view) == {("a",): 1}
