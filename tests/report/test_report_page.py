"""The tables, search, sorting and charts of a report, used in a browser."""

import csv
from datetime import datetime
from itertools import combinations
from urllib.parse import quote

import pandas as pd
import pytest
from helpers import sell
from pages import EVERY_RULE, column, focused, points, search
from playwright.sync_api import expect

JANUARY, FEBRUARY = ("2024-01-01", "2024-02-01"), ("2024-02-01", "2024-03-01")
PLAIN = ["tea", "milk"], ["tea", "milk"], ["tea", "scone"], ["scone", "jam"], ["milk"]
MARKUP = [
    "</script><script>window.ran=1</script>",
    "<img src=x onerror=window.ran=1>",
    "<a href='#x'>a</a>",
    "<b>&amp;</b>",
    "<!--<script>",
    "%{x} $data $$x$$",
    "__proto__",
]


def test_search_narrows_the_table_and_the_charts(show, load):
    page = show(load(PLAIN).rules(min_count=1, min_confidence=0), EVERY_RULE, plots=True)
    assert points(page).count() == 6
    search(page, "TEA", "1–4 of 4 found among 6 rules")
    search(page, "tea =>", "1–2 of 2 found among 6 rules")
    assert column(page, "baskets with") == ["tea", "tea"]
    expect(points(page)).to_have_count(2)
    assert set(page.locator(".textpoint").all_text_contents()) == {"tea", "milk", "scone"}
    search(page, "=> jam", "1–1 of 1 found among 6 rules")
    assert " ".join(page.locator("td").all_text_contents()[:6]) == "scone jam 1 20.0% 50.0% 2.50"
    search(page, "tea jam", "No match among 6 rules")
    expect(points(page)).to_have_count(0)


def test_sorting(show, load):
    page = show(
        load(PLAIN).rules(min_count=1, min_confidence=0, measures=["conviction"]), EVERY_RULE
    )
    assert column(page, "lift") == ["2.50", "2.50", "1.11", "1.11", "0.83", "0.83"]
    page.get_by_role("button", name="conviction").click()
    assert column(page, "conviction") == ["∞", "1.60", "1.20", "1.20", "0.90", "0.80"]
    page.get_by_role("button", name="conviction").click()
    assert column(page, "conviction") == ["0.80", "0.90", "1.20", "1.20", "1.60", "∞"]
    page.get_by_role("button", name="baskets with").click()
    assert column(page, "baskets with") == ["jam", "milk", "scone", "scone", "tea", "tea"]


def test_missing_measures_come_last(show, load):
    page = show(
        load("ABC ABC AB AC A").rules(min_count=2, min_confidence=0, measures="odds_ratio"),
        EVERY_RULE,
    )
    for _ in range(2):
        page.get_by_role("button", name="odds ratio").click()
        assert (column(page, "odds ratio")[0], column(page, "odds ratio")[-1]) == ("2.00", "–")


def test_labels_and_segments(show, db):
    sales = pd.DataFrame({"items": [[1, 2], [1, 2]], "store": ["Leeds", "York"]})
    info = pd.DataFrame({"items": [1, 2], "name": ["tea", None]})
    baskets = db.baskets(sales, item="items", item_info=info, label="name")
    page = show(baskets.rules(0.5, min_confidence=0, by="store"), EVERY_RULE)
    search(page, "york tea", "1–2 of 2 found among 4 rules")
    assert sorted(column(page, "baskets with")) == ["2", "tea1"]
    assert column(page, "store") == ["York", "York"]


def test_a_segment_is_chosen_from_a_list_or_named_beside_an_arrow(show, db):
    items = [["alarm", "bag"], ["alarm", "café"], ["alarm", "bag"]]
    sales = pd.DataFrame({"items": items, "country": ["France", "France", None]})
    page = show(
        db.baskets(sales, item="items").rules(0.5, min_confidence=0, by="country"), EVERY_RULE
    )
    search(page, "France alarm =>", "1–2 of 2 found among 6 rules")
    assert set(column(page, "baskets with")) == {"alarm"}
    search(page, "=> CAFE france", "1–1 of 1 found among 6 rules")
    search(page, "rance", "No match among 6 rules")
    search(page, "", "1–6 of 6 rules")
    countries = page.get_by_role("combobox", name="country")
    assert countries.locator("option").all_text_contents() == [
        "all",
        "(none) (2 rules)",
        "France (4 rules)",
    ]
    countries.select_option("(none)")
    assert column(page, "country") == ["–", "–"]
    expect(page.locator(".advice")).to_have_text("(none) has 1 basket, and a row needs 1 of them.")
    countries.select_option(index=0)
    expect(page.get_by_role("status")).to_have_text("1–6 of 6 rules")


def test_a_section_without_segments_says_so_when_one_is_chosen(show, db):
    sales = pd.DataFrame({"items": [["tea", "jam"]] * 2, "store": ["Leeds", "York"]})
    baskets = db.baskets(sales, item="items")
    page = show(baskets.rules(0.5, min_confidence=0, by="store"), related=baskets.related())
    page.get_by_role("combobox", name="store").select_option("York")
    advice = page.locator("#related .advice")
    expect(advice).to_have_text("This section is about all baskets, not only those of York.")
    page.get_by_role("combobox", name="store").select_option(index=0)
    expect(advice).to_be_empty()


@pytest.mark.parametrize(("paid", "shown"), [("1234.50", "1,234.50"), ("1234", "1,234")])
def test_values_keep_their_pence(show, db, paid, shown):
    lines = f"select 1 as tid, 'tea' as item, {paid} as paid"
    page = show(db.baskets(lines, tid="tid", item="item", value="paid").itemsets(1))
    assert column(page, "value") == [shown]


def test_removed_rows_are_marked_and_found_by_side(show, con, load):
    view = load([["lunch", "box"], ["tea", "jam"]]).rules(0.5, min_confidence=0).materialize("v")
    sell(con, [["tea", "jam"], ["tea", "jam"], ["lunch", "mug"], ["lunch", "mug"]] * 2)
    view.alter(min_support=0.4)
    view.refresh()
    changes = show(view).locator("#changes")
    search(changes, "removed lunch =>", "1–1 of 1 found among 4 rules")
    assert column(changes, "confidence") == ["was 100.0%"]
    search(changes, "added lunch =>", "1–1 of 1 found among 4 rules")
    assert column(changes, "confidence") == ["80.0%"]


def test_a_word_within_a_class_finds_nothing(show, con, load):
    sell(con, PLAIN, datetime(2024, 2, 1))
    page = show(load(PLAIN).itemsets(0.4).trends("2024-02-01"))
    search(page, "steady", "1–4 of 4 itemsets")
    search(page, "tea", "1–2 of 2 found among 4 itemsets")


def test_one_product_alone(show, load):
    baskets = [["cakestand", "teacup", "saucer"]] * 2 + [["cakestand"]] * 6
    page = show(load(baskets).rules(min_count=2, min_confidence=0.5), EVERY_RULE)
    advice = page.locator(".advice")
    search(page, "cakestand =>", "1–2 of 2 found among 9 rules")
    expect(advice).to_contain_text("None of these is about one item alone")
    expect(advice).to_contain_text("at least 2 baskets, a confidence of at least 50%")
    page.get_by_label("One item on the left").check()
    expect(page.get_by_role("status")).to_have_text("No match among 9 rules")

    advice.get_by_role("link", name="cakestand").click()
    expect(advice).to_contain_text("No rule here has this product alone on the left")
    assert page.url.endswith("#item=cakestand")
    places = page.get_by_role("combobox", name="the product is")
    assert "alone" not in places.inner_text()
    expect(places).to_have_value("right")
    assert len(column(page, "also have")) == 5

    page.goto(page.url.split("#")[0] + "#item=teacup")
    expect(page.get_by_role("heading", name="teacup")).to_be_focused()
    assert column(page, "baskets with") == ["teacup"] * 3
    page.goto(page.url.split("#")[0] + "#item=spoon")
    expect(page.locator("#product")).to_contain_text("No row of this report has a product")


def test_a_link_leads_to_a_products_partners(show, db):
    cake, cup, jam = "cake & #1", "cup", "jam"
    sales = pd.DataFrame({"items": [[cake, jam]] * 2 + [[cake, cup]] + [[cake]] * 5})
    info = pd.DataFrame({"items": [cake, jam], "name": ["Cakestand", "Jam jar"]})
    baskets = db.baskets(sales, item="items", item_info=info, label="name")
    rules = baskets.rules(0.1, min_confidence=0.5)
    page = show(rules, at=f"#item={quote(cake)}", related=baskets.related())
    expect(page.locator("#product h2")).to_have_text(f"Cakestand{cake}")
    expect(page.locator("#rules .advice")).to_contain_text("No rule here has this product alone")
    partners = page.locator("#related")
    assert column(partners, "also have") == ["Jam jarjam", "cup"]
    assert column(partners, "confidence") == ["25.0%", "12.5%"]
    page.get_by_role("link", name="All products").click()
    expect(partners.get_by_role("status")).to_have_text("1–4 of 4 pairs")


def test_substitutes_and_next_purchases(show, con, db):
    sell(con, [["cola", "gin"], ["fizz", "gin"]] * 12)
    info = pd.DataFrame({"item": ["cola", "fizz", "gin"], "type": ["soda", "soda", "spirit"]})
    lines = "SELECT *, (tid - 1) // 2 AS card, 1.5 AS paid FROM sales"
    columns = {"tid": "tid", "item": "item", "time": "ts", "customer": "card", "value": "paid"}
    sales = db.baskets(lines, **columns, item_info=info)
    page = show(
        sales.rules(0.5, min_confidence=0.9, adjust="size", min_customers=2),
        at="#item=cola",
        substitutes=sales.substitutes("type").materialize("swaps"),
        next_rules=sales.next_rules(0.5, min_confidence=0.5, where="count(S) = 2"),
    )
    rules, swaps, later = page.locator("section").all()
    assert [column(rules, name) for name in ("customers", "value")] == [["12"], ["36"]]
    expect(rules).to_contain_text("Like basketsthose of the same size")
    expect(rules).to_contain_text("at least 2 customers")
    assert swaps.locator(".heading").inner_text() == "1 pair with this product."
    assert swaps.locator("td").all_text_contents() == ["colafizz", "0", "6", "0.00", "< 0.001"]
    expect(swaps).to_contain_text("two items of the same type, an expected count of at least 5")
    assert column(later, "they buy") == ["fizz", "gin"]
    expect(later).to_contain_text("the customer's next basket")
    assert page.locator("th.segment").count() == 0
    page.get_by_role("link", name="All products").click()
    expect(swaps.locator(".heading")).to_have_text("1 pair from 24 baskets.")


def test_back_restores_the_search_the_table_and_the_focus(show, load):
    page = show(load(PLAIN).rules(min_count=1, min_confidence=0))
    page.get_by_role("button", name="confidence").click()
    search(page, "tea =>", "1–2 of 2 found among 6 rules")
    page.locator(".results tbody").get_by_role("link", name="scone").press("Enter")
    expect(page.get_by_role("heading", name="scone")).to_be_focused()
    page.go_back()
    expect(page.locator(".results tbody").get_by_role("link", name="scone")).to_be_focused()
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("tea =>")
    assert column(page, "confidence") == ["66.7%", "33.3%"]


def test_the_focus_is_never_lost(show, load):
    sales = load(["ABCDEF"] * 2).rules(1, min_confidence=0, where="count(S) = 2")
    page = show(
        sales, at="#rules.all=yes&rules.items=[&rules.page=nonsense&rules.sort=up.nothing&segment=x"
    )
    for name in ("Next", "Next", "Previous", "Previous", "lift"):
        page.get_by_role("button", name=name).focus()
        page.keyboard.press("Enter")
        assert focused(page) == name
    for _ in range(2):
        page.get_by_role("link", name="Rules", exact=True).press("Enter")
        expect(page.get_by_role("heading", name="Rules", exact=True)).to_be_focused()


def test_the_rows_found_are_downloaded_as_text(show, db):
    names = ["=1+1", "+x", "-x", "@x", " =x", "\tx", 'a "b", c\nd', "café"]
    items = [[name, "z"] for name in names] + [["y", "w"]]
    sales = pd.DataFrame({"items": items, "=by": "=cmd"})
    info = pd.DataFrame({"items": ["z"], "name": ["=HYPERLINK()"]})
    baskets = db.baskets(sales, item="items", item_info=info, label="name")
    page = show(baskets.rules(0.1, min_confidence=0, by="=by", measures="leverage"))
    search(page, "=> hyperlink", "1–8 of 8 found among 18 rules")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "Market baskets - Rules - to hyperlink.csv"
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["lhs"] for row in rows} == {f"'{name}" for name in names[:6]} | set(names[6:])
    assert {(row["rhs"], row["rhs_labels"], row["'=by"]) for row in rows} == {
        ("z", "'=HYPERLINK()", "'=cmd")
    }
    assert float(rows[0]["lift"]) == pytest.approx(9 / 8)


def test_a_comparison_has_whole_names_and_p_values_in_one_style(show, con, load):
    left, right = "a name that goes on and on " * 3 + "left", "another " * 6 + "right"
    sell(con, [[left, right]] * 30 + [["x", "y"]] * 30, datetime(2024, 2, 1))
    sales = load([[left], [right]] * 30 + [["x", "y"]] * 29 + [["x"]])
    page = show(
        sales.rules(0.2, min_confidence=0.5).compare(JANUARY, FEBRUARY), "#comparison.all=yes"
    )
    assert column(page, "p value") == ["< 0.001", "< 0.001", "1.000", "1.000"]
    assert sorted(column(page, "difference")) == ["+100.0", "+100.0", "+3.3", "0.0"]
    assert page.locator(".bars .name").first.inner_text() == f"{left} ⇒ {right}"
    expect(page.get_by_role("columnheader", name="difference")).to_contain_text("after less before")


@pytest.mark.slow
@pytest.mark.parametrize("device", ["phone"])
def test_on_a_phone(show, load):
    long = [[f"A RATHER LONG NAME OF A PRODUCT, THE {item}" for item in row] for row in PLAIN]
    page = show(
        load(long).rules(min_count=1, min_confidence=0, measures="all"),
        "#rules.all=yes&at=rules",
        plots=True,
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for header in ("baskets with", "also have", "count", "support", "confidence", "lift"):
        expect(page.locator(f"td[data-header='{header}']").first).to_be_in_viewport(ratio=1)
    plot = page.locator(".plot").first
    assert plot.bounding_box()["y"] > page.locator(".results tbody tr").last.bounding_box()["y"]

    page.get_by_role("button", name="Sort, explain").click()
    expect(page.locator("th").get_by_text("times as often as by chance")).to_be_visible()
    page.get_by_role("button", name="jaccard").click()
    assert column(page, "jaccard")[0] == "0.50"

    plot.evaluate("plot => plot.scrollIntoView()")
    before, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    for kind, heights in (("Start", [100]), ("Move", range(120, 320, 20)), ("End", [None])):
        for y in heights:
            points = [{"x": 190, "y": y}] if y else []
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert page.evaluate("scrollY") < before - 100


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_markup_stays_text(show, con, load):
    baskets = [[name, "z"] for name in MARKUP] * 2
    view = load(["z", "z"]).itemsets(0.1).materialize("sets")
    sell(con, baskets, datetime(2024, 2, 1))
    view.refresh()
    page = show(view, "#trends.chance=yes", plots=True, comparison=view.compare(JANUARY, FEBRUARY))
    assert page.locator("section").count() == 4
    for section in page.locator("section").all():
        assert set(section.locator(".item").all_text_contents()) >= set(MARKUP)
    assert set(page.locator("#findings strong").all_text_contents()) - {"z"} < set(MARKUP)
    assert page.locator(".matrix tbody th").count() > 3
    assert set(page.locator(".itemsets .bars .name").all_text_contents()) >= set(MARKUP)
    assert set(page.locator(".textpoint").all_text_contents()) >= set(MARKUP[2:])
    page.goto(page.url.split("#")[0] + "#item=z")
    expect(page.locator(".partners .item")).to_have_count(5)
    assert set(page.locator(".partners .item").all_text_contents()) < set(MARKUP)
    assert page.locator("main :is(img, script, b), .main-svg a").count() == 0
    assert page.evaluate("window.ran") is None


@pytest.mark.slow
def test_markup_stays_text_in_hovers(show, db):
    sales = pd.DataFrame({"items": [[name, "z"] for name in MARKUP], "<i>by</i>": "<u>&amp;</u>"})
    page = show(
        db.baskets(sales, item="items").rules(0.1, min_confidence=0, by="<i>by</i>"), plots=True
    )
    for name in MARKUP:
        search(page, f"{name} => z", "1–1 of 1 found among 14 rules")
        page.evaluate("sections[0].drawCharts()")
        page.mouse.move(0, 0)
        points(page).hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text(f"{name} ⇒ z<i>by</i>: <u>&amp;</u>")
    assert page.evaluate("window.ran") is None


def test_an_empty_answer_says_why(show, load):
    rules = load("A B").rules(0.9, min_confidence=0.5)
    page = show(rules)
    assert page.locator(".notes li").all_text_contents() == list(rules.notes) != []
    assert not page.locator(".results table").is_visible()
    assert page.locator("dd").all_text_contents() == list(rules.question.values()) != []


@pytest.mark.slow
def test_over_100_000_rules(show, load):
    pairs = list(combinations([f"item{number:03}" for number in range(320)], 2))
    page = show(
        load(pairs + pairs[-1:]).rules(min_count=1, min_confidence=0), EVERY_RULE, plots=True
    )
    expect(page.locator("#rules .notes")).to_contain_text("leaves out the other 2,080")
    expect(page.locator("figure").first).to_contain_text("sample of 2,000 of 100,000 rules")
    assert points(page).count() == 2000
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("status")).to_have_text("16–30 of 100,000 rules")
    page.get_by_role("button", name="count", exact=True).click()
    assert column(page, "count")[:3] == ["2", "2", "1"]
    search(page, "item319 => item318", "1–1 of 1 found among 100,000 rules")
