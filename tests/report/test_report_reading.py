"""What a merchandiser does with a report, on a desktop and on a phone."""

from datetime import datetime
from io import BytesIO

import pandas as pd
import pytest
from helpers import sell
from pages import EVERY_RULE, column, finding, fits_a4, focused, options, rules, search, sort
from playwright.sync_api import expect
from pypdf import PdfReader

import incdb
from incdb.report import cut

pytestmark = pytest.mark.parametrize("device", ["desktop", "phone"])

JANUARY, FEBRUARY = ("2024-01-01", "2024-02-01"), ("2024-02-01", "2024-03-01")
SHOP = (
    [["green plate", "pink plate", "rose plate"]] * 10
    + [["green plate"]] * 2
    + [["tea", "milk"]] * 30
    + [["tea"]] * 10
    + [["milk"]] * 28
    + [["gin", "tonic"]] * 20
)
"""100 baskets."""


@pytest.fixture
def shop_rules(load):
    return load(SHOP).rules(0.1, min_confidence=0.5)


@pytest.fixture
def many_rules(load):
    """90 rules, whose rows differ in height."""
    names = [f"item {number} " + "with a long name " * (number % 4 * 2) for number in range(10)]
    return load([names] * 2).rules(1, min_confidence=0, where="count(S) = 2")


def sentences(card):
    return [text.removesuffix(" See the rows") for text in card.locator("li").all_inner_texts()]


def test_it_opens_with_distinct_findings_that_lead_to_their_rows(show, shop_rules):
    page = show(shop_rules)
    strongest = finding(page, "Strongest combinations")
    expect(strongest.locator("li").first).to_be_in_viewport()
    plates, gin, tea = sentences(strongest)
    assert plates.count("plate") > 1
    assert plates.endswith("That is 10 baskets, 10 times as many as by chance.")
    assert "That is 20 baskets, 5 times" in gin
    assert tea == (
        "75.0% of the baskets with tea also have milk. That is 30 baskets, 1.3 times as many as "
        "by chance."
    )
    assert sentences(finding(page, "Most common combinations"))[:2] == [tea, gin]
    strongest.get_by_role("link").last.click()
    expect(page.locator("#rules tbody tr").first).to_be_in_viewport()
    assert sorted(rules(page)) == ["milk => tea", "tea => milk"]
    page.get_by_role("link", name="Show all rules").click()
    expect(page.get_by_role("status")).to_have_text("1–6 of 6 itemsets (16 rules)")


def test_one_rule_per_itemset_with_the_others_a_click_away(show, shop_rules):
    page = show(shop_rules)
    assert len(rules(page)) == 6
    assert "tea => milk" in rules(page)
    page.get_by_role("link", name="5 more rules").click()
    expect(page.get_by_role("status")).to_have_text("1–6 of 6 found among 16 rules")
    assert {rule.count("plate") for rule in rules(page)} == {3}
    page.go_back()
    search(page, "milk =>", "1–1 of 1 found among 16 rules")
    assert rules(page) == ["milk => tea"]
    search(page, "", "1–6 of 6 itemsets (16 rules)")
    page.get_by_label("One rule per itemset").uncheck()
    expect(page.get_by_role("status")).to_have_text("1–15 of 16 rules")


def test_a_refresh_and_a_failed_refresh_are_findings(show, con, load):
    view = load(SHOP).itemsets(0.2).materialize("sets")
    sell(con, [["jam"]] * 30, datetime(2024, 2, 1))
    view.refresh()
    page = show(view)
    card = finding(page, "Last refresh")
    expect(card).to_contain_text("added 30 baskets and removed 0")
    expect(card).to_contain_text("1 itemset entered and 3 left")
    expect(card).to_contain_text("The most common to enter was jam.")
    card.get_by_role("link", name="See the itemsets").click()
    expect(page.locator("#changes h2")).to_be_focused()

    con.execute("drop table sales")
    with pytest.raises(incdb.SourceError):
        view.refresh()
    card = show(view).locator(".finding").first
    expect(card).to_contain_text("The answer may be out of date. The refresh failed with")
    expect(card.locator(".notes")).to_be_in_viewport()


def test_trends(show, con, load):
    """Tea dips in February, ice takes off in March, and jam slips below the threshold by chance."""
    sales = load([["tea"]] * 30 + [["jam"]] * 11 + [["salt"]] * 9)
    sell(con, [["tea"]] * 5 + [["jam"]] * 11 + [["salt"]] * 34, datetime(2024, 2, 1))
    sell(con, [["tea"]] * 21 + [["jam"]] * 9 + [["ice"]] * 20, datetime(2024, 3, 9))
    page = show(sales.itemsets(0.2).trends("2024-02-01", "month"))
    card = finding(page, "Trends that chance does not explain")
    assert "The share of baskets with ice is 40.0% in the last period, against 0% before." in (
        sentences(card)
    )
    for part in (card, page.locator("#trends .notes")):
        expect(part).to_contain_text("only part of a month, since the data ends on 2024-03-09")
    assert sorted(column(page, "items")) == ["ice", "salt", "tea"]
    tea = page.locator(".results tr").filter(has=page.get_by_role("link", name="tea"))
    expect(tea.locator("[data-header='frequent since']")).to_have_text("2024-03-01")
    expect(tea).to_contain_text("steady")
    expect(tea.get_by_role("img")).to_have_accessible_name("60.0%, 10.0%, 42.0%")
    heights = [bar.bounding_box()["height"] for bar in tea.locator(".series i").all()]
    assert [height / heights[0] for height in heights] == pytest.approx([1, 1 / 6, 0.7], abs=0.02)
    expect(tea.locator(".series i").last).to_have_class("partial")
    assert "throughout" not in page.locator("main").inner_text()

    search(page, "jam", "No match among 4 itemsets")
    expect(page.locator(".advice")).to_contain_text("Chance explains the only change here")
    page.get_by_label("Show changes that chance explains (1)").check()
    assert column(page, "trend") == ["fadedso far"]


def test_launches_are_listed_apart_from_changes_in_behaviour(show, con, load):
    sales = load([["tea", "old"], ["gin"], ["gin"], ["gin", "tonic"], ["tonic"]] * 20)
    sell(con, [["tea", "new"], ["gin", "tonic"], ["gin", "tonic"]] * 20, datetime(2024, 2, 1))
    page = show(sales.rules(0.1, min_confidence=0.6).compare(JANUARY, FEBRUARY))
    assert rules(page.locator("#comparison")) == ["gin => tonic"]
    assert sentences(finding(page, "Changed by more than chance")) == [
        "Of the baskets with gin, the share with tonic went from 33.3% to 100.0%."
    ]
    card = finding(page, "Launched and withdrawn")
    assert sentences(card)[1:] == ["Launched: new.", "Withdrawn: old."]
    card.get_by_role("link").click()
    apart = page.locator("#comparison_range")
    expect(apart.locator(".products")).to_be_in_viewport()
    assert apart.locator(".products .item").all_text_contents() == ["new", "old"]
    assert sorted(column(apart, "on sale")) == ["launched", "withdrawn"]


def test_a_contrast(show, db):
    items = [["gin", "tonic"]] * 25 + [["gin"]] * 25
    sales = pd.DataFrame({"items": items, "mailed": [True] * 20 + [False] * 30})
    query = db.baskets(sales, item="items").rules(0.1, min_confidence=0.1)
    page = show(query, contrast=query.contrast("mailed"))
    card = finding(page, "Where the group differs")
    assert sentences(card) == [
        "Of the baskets with gin, the share with tonic is 100.0% in the group and 16.7% in the "
        "rest."
    ]
    expect(card).to_contain_text("Group: baskets with a line where mailed (20 baskets")
    contrast = page.locator("#contrast")
    assert column(contrast, "difference") == ["+83.3"]
    expect(contrast.locator("td[data-header='confidence group']")).to_be_visible()
    expect(contrast.locator("figure")).to_contain_text("the rest in grey, the group in blue")


def test_next_purchases_keep_both_directions(show, con, db):
    sell(con, [["pram"], ["nappies"], ["pram"]] * 12)
    lines = "SELECT *, (tid - 1) // 3 AS card FROM sales"
    sales = db.baskets(lines, tid="tid", item="item", time="ts", customer="card")
    page = show(sales.next_rules(0.5, min_confidence=0.5))
    assert sorted(column(page, "they buy")) == ["nappies", "pram"]
    [sentence] = sentences(finding(page, "Strongest next purchases"))
    assert "are followed by a purchase of" in sentence
    assert sentence.endswith("That is 12 baskets, 2 times as many as by chance.")


def test_a_search_that_finds_nothing_mentions_the_cut(show, shop_rules, monkeypatch):
    monkeypatch.setattr(cut, "MOST_ROWS", 10)
    page = show(shop_rules, EVERY_RULE)
    assert max(rule.count("plate") for rule in rules(page)) == 2
    expect(page.locator("#rules .notes")).to_contain_text("all rules of up to 2 items")
    search(page, "green pink rose", "No match among 10 rules")
    expect(page.locator(".advice")).to_contain_text(
        "No rule matches. It may be among the rows that were cut. This report holds 10 of 16 rules"
    )


def test_a_products_page(show, db):
    items = [["tea", "milk"]] * 3 + [["tea", "jam"], ["tea"]] + [["gin", "tonic"]] * 5
    sales = pd.DataFrame({"items": items, "shop": ["Leeds"] * 5 + ["York"] * 5})
    baskets = db.baskets(sales, item="items")
    page = show(
        baskets.rules(0.1, min_confidence=0.7, by="shop"),
        "#item=tea",
        related=baskets.related(min_count=1),
        itemsets=baskets.itemsets(0.5, where="count(S) = 2"),
    )
    expect(page.locator(".baskets")).to_have_text("In 5 baskets, or 50.0% of 10.")
    assert page.locator(".partners li").all_text_contents() == [
        "milk3 baskets together, 60.0% of its baskets, 2 times as many as by chance",
        "jam1 basket together, 20.0% of its baskets, 2 times as many as by chance",
    ]
    expect(page.locator(".partners")).to_be_in_viewport(ratio=1)
    expect(page.locator("#itemsets")).to_be_hidden()
    assert page.locator("nav a:visible").all_text_contents() == ["Rules", "Bought together"]
    page.get_by_text("Not in: Itemsets").click()
    expect(page.get_by_text("No itemset here has this product")).to_be_visible()
    section = page.locator("#rules")
    assert sorted(rules(section)) == ["jam => tea", "milk => tea"]
    assert options(section, "shop") == ["all", "Leeds (2 rules)"]
    assert options(section, "the product is") == ["on the right (2)"]
    section.get_by_role("combobox", name="shop").select_option("Leeds")
    expect(page.locator(".baskets")).to_have_text("In 5 baskets in Leeds, or 100.0% of 5.")


def test_a_count_that_the_rows_only_bound_is_called_so(show, load):
    query = load("ABC ABC A").rules(0.5, min_confidence=0, where="count(lhs) = 2 and 'C' in rhs")
    page = show(query, "#item=A")
    expect(page.locator(".baskets")).to_have_text("In at least 2 baskets.")
    expect(page.locator(".partners li").first).to_contain_text("at least 2 baskets together")


def test_a_copied_address_opens_what_the_sender_saw(show, visit, many_rules, load, tmp_path):
    page = show(many_rules, related=load([]).related())
    related = page.locator("#related")
    search(related, "item 1 =>", "1–9 of 9 found among 90 pairs")
    sort(related, "also have")
    copy = visit(tmp_path / "report.html", "#" + page.url.split("#")[1])
    expect(copy.locator("#related h2")).to_be_in_viewport()
    assert copy.locator("#related").inner_text() == related.inner_text()

    page.locator("#rules .results").evaluate("table => table.scrollIntoView()")
    expect(page.locator("nav [aria-current]")).to_have_text("Rules")
    copy = visit(tmp_path / "report.html", "#" + page.url.split("#")[1])
    expect(copy.locator("#rules h2")).to_be_in_viewport()


def test_the_menu_stays_in_reach_and_paging_keeps_the_focus_in_place(show, many_rules):
    page = show(many_rules, f"{EVERY_RULE}&at=rules")
    button = page.get_by_role("button", name="Next")
    button.focus()
    place = button.bounding_box()["y"]
    for first in (16, 31, 46):
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text(f"{first}–")
        assert focused(page) == "Next"
        assert button.bounding_box()["y"] == pytest.approx(place, abs=2)
        expect(page.locator(".results tbody tr").first).to_be_in_viewport()
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.get_by_role("navigation")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("measures", ["conviction", "all"])
def test_printing_on_a4_loses_no_column(show, con, load, measures):
    name = "A RATHER LONG NAME OF A PRODUCT"
    baskets = [
        [f"{name} {item}" for item in basket] for basket in ["AB", "AB", "AB", "A", "B", "C", "C"]
    ]
    sell(con, baskets[1:], datetime(2024, 2, 1))
    query = load(baskets).rules(0.2, min_confidence=0, measures=measures)
    page = show(query, comparison=query.compare(JANUARY, FEBRUARY))
    cells = page.locator(".results td.figure").all_text_contents()
    printed = "".join(
        sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf(format="A4"))).pages
    )
    assert len(cells) > 15
    assert [cell for cell in cells if printed.count(cell) < cells.count(cell)] == []
    assert fits_a4(page)


def test_search_ignores_apostrophes_quotation_marks_and_commas(show, load):
    searches = {
        "POPPY'S HOUSE": ["poppy’s", "poppys house", "“poppy's house”"],
        '12" RULER, RED': ["12” ruler red", "red,ruler"],
        "JO’S 1,000 PINS": ["jo's", "1000", "1,000"],
    }
    page = show(load([[name] for name in searches], separator=False).itemsets(0.1))
    for name, texts in searches.items():
        for text in texts:
            search(page, text, "1–1 of 1 found among 3 itemsets")
            assert column(page, "items") == [name]


def test_the_heading_follows_the_sort(show, con, load):
    sell(con, SHOP, datetime(2024, 2, 1))
    page = show(load(SHOP).itemsets(0.1).compare(JANUARY, FEBRUARY))
    heading = page.locator(".heading")
    expect(heading).to_have_text("13 itemsets in two periods. The surest change comes first.")
    for way in ("highest", "lowest"):
        sort(page, "difference")
        expect(heading).to_have_text(
            f"13 itemsets in two periods. Sorted by difference, {way} first."
        )


def test_a_download_is_named_after_its_content(show, shop_rules):
    def name():
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        return download.value.suggested_filename

    page = show(shop_rules, title="Q1/Q2")
    search(page, "plate", "1–4 of 4 itemsets (12 found among 16 rules)")
    assert name() == "Q1 Q2 - Rules - plate - one per itemset.csv"
    page.locator(".results").get_by_role("link", name="pink plate").first.click()
    expect(page.locator("#product")).to_be_visible()
    assert name() == "Q1 Q2 - Rules - pink plate - alone on the left.csv"


def test_messages_use_percentages_and_words(show, load):
    page = show(load("AB A A B B").rules(0.2, min_confidence=0.9))
    expect(page.locator(".notes")).to_have_text(
        "No rule that meets the other conditions has a confidence of 90% or more. The highest is "
        "33.33%, so a minimum confidence of 33.3% gives rows."
    )


@pytest.mark.parametrize("kind", ["rules", "itemsets"])
def test_the_matrix_of_lift_between_categories(show, db, kind):
    items = [["brie", "rioja"]] * 4 + [["feta", "baguette"]] + [["baguette"]] * 5
    aisles = {"brie": "cheese", "feta": "cheese", "rioja": "wine", "baguette": "bread"}
    info = pd.DataFrame({"items": list(aisles), "aisle": list(aisles.values())})
    sales = db.baskets(pd.DataFrame({"items": items}), item="items", item_info=info, level="aisle")
    page = show(sales.rules(0.1, min_confidence=0) if kind == "rules" else sales.itemsets(0.1))
    assert [
        row.locator("th, td").all_text_contents() for row in page.locator(".matrix tr").all()
    ] == [
        ["", "1", "2", "3"],
        ["1. cheese", "", "2.0", "0.3"],
        ["2. wine", "2.0", "", ""],
        ["3. bread", "0.3", "", ""],
    ]
    page.locator(".matrix").get_by_role("link", name="0.3").first.click()
    expect(page.locator(".advice")).to_contain_text(f"Only the {kind} of")
    assert set(column(page, "count")) == {"1"}


def test_inline_in_a_notebook(visit, without_plotly, shop_rules, tmp_path):
    without_plotly()
    notebook = tmp_path / "notebook.html"
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    notebook.write_text(f"{head}<h1>Mine</h1>{shop_rules.report()._repr_html_()}", "utf-8")
    page = visit(notebook)
    report = page.frame_locator("iframe")
    search(report, "tea =>", "1–1 of 1 found among 16 rules")
    report.locator(".results").get_by_role("link", name="milk").click()
    expect(report.locator(".baskets")).to_have_text("In 58 baskets, or 58.0% of 100.")
    report.get_by_role("link", name="All products").click()
    expect(report.get_by_role("heading", name="Findings")).to_be_visible()
    assert page.url == notebook.as_uri()
    expect(page.locator("h1")).to_have_css("color", "rgb(0, 0, 0)")
