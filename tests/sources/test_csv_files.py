"""CSV as spreadsheets save it: the clean file's answer, or a message that names the way out."""

import gzip
from datetime import datetime

import pytest
from helpers import itemsets_of

import incdb

SALES = """\
bill,code,day,price
1,007,2024-01-02 09:30,2.5
1,café,2024-01-02 09:30,1250.75
2,007,2024-01-31 10:00,2.5
2,7,2024-01-31 10:00,0.5
3,café,2024-03-01 00:00,3
"""
ANSWER = {("007",): 2, ("café",): 1, ("007", "café"): 1}
PRICES = "code,price\n007,2.5\n7,0.5\ncafé,1250.75\n"


def semicolons(text):
    return text.replace(",", ";")


def days(first, second, third):
    text = SALES.replace("2024-01-02", first).replace("2024-01-31", second)
    return text.replace("2024-03-01", third)


RESAVINGS = {
    "as it is": str,
    "semicolons": semicolons,
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: semicolons(text).replace(".", ","),
    "thousands": lambda text: semicolons(text).replace(".", ",").replace("1250", "1.250"),
    "quoted thousands": lambda text: text.replace("1250.75", '"1,250.75"'),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r", 2),
    "blank rows": lambda text: text.replace("\n", "\n\n,\n  \n"),
    "title": lambda text: f"Sales, 2024\n\n{text}",
    "padded title": lambda text: semicolons(f"Sales,,,\n,,,\n{text}"),
    "header repeated": lambda text: text + text.splitlines()[0],
    "total": lambda text: f"{text}Total,\n",
    "footer": lambda text: f"{text}\nExported on 2024-03-02\n",
    "header in capitals": lambda text: text.replace("code", " CODE").replace("price", "Price "),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "trailing commas": lambda text: text.replace("\n", ",\n"),
    "decomposed accent": lambda text: text.replace("é", "e\u0301"),
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="sales.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def january(db, path, **options):
    row_filter = "price > 1 and day < '2024-02-01'"
    sales = db.baskets(path, tid="bill", item="code", time="day", row_filter=row_filter, **options)
    return itemsets_of(sales.itemsets(min_count=1))


@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
def test_a_resaved_source(resave, db, save):
    path = save(resave(SALES))
    assert january(db, path) == ANSWER
    assert db.baskets(path, tid="bill", item="code").itemsets(min_count=1).baskets == 3


@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
def test_resaved_item_info(resave, db, save):
    info = save(resave(PRICES), "prices.csv")
    sales = db.baskets(save(SALES), tid="bill", item="code", item_info=info)
    query = sales.itemsets(min_count=1, where="S.price between 2.5 and 1250.75")
    assert itemsets_of(query) == {**ANSWER, ("café",): 2}


@pytest.mark.parametrize(
    "text",
    [
        days("02/01/2024", "31/01/2024", "01/03/2024"),
        days("1/2/2024", "1/31/2024", "3/1/2024"),
        days("02.01.2024", "03.01.2024", "01.03.2024"),
        days("2024/01/02", "2024/01/31", "2024/03/01"),
        days("2 Jan 2024", "31 Jan 2024", "1 March 2024"),
        SALES.replace(" 09:30", "T09:30:00Z").replace(":00,", ":00:00+01:00,"),
    ],
)
def test_other_spellings_of_dates(text, db, save):
    assert january(db, save(text)) == ANSWER


@pytest.mark.parametrize(
    ("content", "option", "value"),
    [
        (days("02/01/2024", "03/01/2024", "01/03/2024"), "date_format", "%d/%m/%Y"),
        (days("01/02/2024", "01/03/2024", "03/01/2024"), "date_format", "%m/%d/%Y"),
        (days("02/01/24", "31/01/24", "01/03/24"), "date_format", "%d/%m/%y"),
        (
            semicolons(SALES).replace("2.5", "2").replace("0.5", "1").replace("1250.75", "1.250"),
            "decimal",
            ",",
        ),
        (SALES.encode("cp1252"), "encoding", "windows-1252"),
        (SALES.replace("é", "e").encode("utf-16-le"), "encoding", "utf-16-le"),
    ],
)
def test_what_is_ambiguous_is_refused_until_an_option_settles_it(content, option, value, db, save):
    path = save(content)
    with pytest.raises(incdb.Error, match=f"{option}={value!r}"):
        january(db, path)
    assert sorted(january(db, path, **{option: value}).values()) == [1, 1, 2]


def test_item_info_has_options_of_its_own(db, save):
    info = save("code;price\n007;1.250\ncafé;3\n", "prices.csv")

    def dear(**options):
        sales = db.baskets(save(SALES), tid="bill", item="code", item_info=info, **options)
        return itemsets_of(sales.itemsets(min_count=1, where="S.price > 2"))

    with pytest.raises(incdb.Error, match=r"'1\.250'.*item_info_csv=\{'decimal': ','\}"):
        dear()
    assert dear(item_info_csv={"decimal": "."}) == {("café",): 2}
    assert dear(item_info_csv={"decimal": ","}) == {**ANSWER, ("café",): 2}


def test_a_comma_separated_file_has_decimal_points(db, save):
    info = save("code,price\n007,1.250\ncafé,3\n", "prices.csv")
    sales = db.baskets(save(SALES), tid="bill", item="code", item_info=info)
    assert itemsets_of(sales.itemsets(min_count=1, where="S.price > 2")) == {("café",): 2}


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (SALES.replace("0.5", "#DIV/0!"), "'price'.*#DIV/0!"),
        (SALES.replace("2024-03-01 00:00", "soon"), "'day'.*soon"),
        (f"Title\n{SALES}4,a,b,2024-03-01,3\n", r"sales\.csv.*Line: 8"),
        (SALES.replace("code", "cod"), "no column 'code'.*Did you mean 'cod'"),
        (SALES.replace("price", "Code"), "2 columns named 'code'"),
        (SALES.replace(",", "^"), "delimiter="),
        (SALES.replace("2,7,", '2,"7,'), "Line: 5.*unterminated quote"),
        (SALES.replace("0.5", "01"), "'price'.*'01'"),
        ("", "is empty"),
    ],
)
def test_a_broken_file_is_named(content, told, db, save):
    with pytest.raises(incdb.Error, match=told):
        january(db, save(content))


@pytest.mark.every_case
@pytest.mark.parametrize(
    "options",
    [{"decimal": ";"}, {"delimiter": ", "}, {"encoding": "base64"}, {"date_format": "dd/mm"}],
)
def test_a_bad_option_is_named(options, db, save):
    with pytest.raises(incdb.errors.UsageError, match=next(iter(options))):
        january(db, save(SALES), **options)


@pytest.mark.parametrize("text", ["bill,code\n1,a\n2,\n", "bill,code\nann,a\nbob,\n"])
def test_a_basket_without_items_is_no_footer(text, db, save):
    assert db.baskets(save(text), tid="bill", item="code").itemsets(min_count=1).baskets == 2


@pytest.mark.every_case
@pytest.mark.parametrize(("row", "baskets"), [("no. 2,,web,5", 2), ("End of report,,,", 1)])
def test_a_file_with_no_whole_line_has_a_basket_or_a_footer(row, baskets, db, save, tmp_path):
    save("bill,code,shop,till\nno. 1,a,web,5\n", "sales/1.csv")
    save(f"bill,code,shop,till\n{row}\n", "sales/2.csv")
    sales = db.baskets(tmp_path / "sales", tid="bill", item="code")
    assert sales.itemsets(min_count=1).baskets == baskets


def test_a_footer_is_reported(db, save, caplog):
    january(db, save(f"{SALES}Total,,,1259.25\n"))
    assert caplog.text.count("'Total'") == 1


def test_a_view_follows_a_folder_of_unlike_files(db, save, tmp_path):
    save(SALES.encode("cp1252"), "sales/store=007/old [1].csv")
    sales = db.baskets(
        tmp_path / "sales", tid=["store", "bill"], item="code", time="day", encoding="cp1252"
    )
    view = sales.itemsets(min_count=2).materialize("often", window="1 year")
    save(
        gzip.compress("DAY;Code;bill\n2024-04-01;7;1\n".encode("utf-16")), "sales/store=7/a.csv.gz"
    )
    assert view.refresh().baskets_added == 1
    assert itemsets_of(view) == {("007",): 2, ("café",): 2, ("7",): 2}
    assert view.refresh().strategy == "none"
    view.verify()


def test_a_filter_sees_dates_with_their_time_of_day(db, save):
    path = save(days("02.01.2024", "31.01.2024", "01.03.2024"))
    row_filter = f"day = '{datetime(2024, 1, 31, 10)}'"
    sales = db.baskets(path, tid="bill", item="code", row_filter=row_filter)
    assert itemsets_of(sales.itemsets(min_count=1)) == {("007",): 1, ("7",): 1, ("007", "7"): 1}


@pytest.mark.parametrize("other", ["post", "POST.", "ＰＯＳＴ"])
def test_items_that_look_alike_stay_apart_and_are_reported(other, db, save, caplog):
    sales = db.baskets(save(f"bill,code\n1,POST\n2,{other}\n"), tid="bill", item="code")
    assert itemsets_of(sales.itemsets(min_count=1)) == {("POST",): 1, (other,): 1}
    assert f"'POST' and {other!r}" in caplog.text
    assert f"'POST' and {other!r}" in sales.itemsets(min_count=1).notes[0]
