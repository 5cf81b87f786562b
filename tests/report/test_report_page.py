"""A report, used in headless Chromium. No page may log an error or ask for anything."""

import shutil
from datetime import datetime
from itertools import combinations

import pandas as pd
import pytest
from helpers import sell
from playwright.sync_api import expect, sync_playwright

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


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def show(browser, tmp_path):
    path, problems, requests = tmp_path / "report.html", [], []
    page = browser.new_page(offline=True)
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def show(subject, **extras):
        subject.report(path, **extras)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert problems == []
    assert set(requests) == {path.as_uri()}


def column(page, number):
    return page.locator(f"tbody td:nth-child({number})").all_text_contents()


def search(page, words, status):
    page.get_by_role("searchbox").fill(words)
    expect(page.get_by_role("status")).to_have_text(status, timeout=30_000)


def points(page):
    return page.locator(".plot").first.locator(".scatterlayer .point")


def test_search_narrows_the_table_and_the_charts(show, load):
    page = show(load(PLAIN).rules(min_count=1, min_confidence=0))
    assert points(page).count() == 6
    search(page, "TEA", "1–4 of 4 found among 6 rules")
    search(page, "tea =>", "1–2 of 2 found among 6 rules")
    assert column(page, 1) == ["tea", "tea"]
    assert points(page).count() == 2
    assert set(page.locator(".textpoint").all_text_contents()) == {"tea", "milk", "scone"}
    search(page, "=> jam", "1–1 of 1 found among 6 rules")
    assert " ".join(page.locator("td").all_text_contents()[:6]) == "scone jam 1 20.0% 50.0% 2.50"
    search(page, "tea jam", "No match among 6 rules")
    assert points(page).count() == 0


def test_sorting(show, load):
    page = show(load(PLAIN).rules(min_count=1, min_confidence=0, measures=["conviction"]))
    assert column(page, 6) == ["2.50", "2.50", "1.11", "1.11", "0.83", "0.83"]
    page.get_by_role("button", name="conviction").click()
    assert column(page, 9) == ["∞", "1.60", "1.20", "1.20", "0.90", "0.80"]
    page.get_by_role("button", name="conviction").click()
    assert column(page, 9) == ["0.80", "0.90", "1.20", "1.20", "1.60", "∞"]
    page.get_by_role("button", name="baskets with").click()
    assert column(page, 1) == ["jam", "milk", "scone", "scone", "tea", "tea"]


def test_missing_measures_come_last(show, load):
    page = show(load("ABC ABC AB AC A").rules(min_count=2, min_confidence=0, measures="odds_ratio"))
    for _ in range(2):
        page.get_by_role("button", name="odds ratio").click()
        assert (column(page, 9)[0], column(page, 9)[-1]) == ("2.00", "–")


def test_labels_and_segments(show, db):
    sales = pd.DataFrame({"items": [[1, 2], [1, 2]], "store": ["Leeds", "York"]})
    info = pd.DataFrame({"items": [1, 2], "name": ["tea", None]})
    baskets = db.baskets(sales, item="items", item_info=info, label="name")
    page = show(baskets.rules(0.5, min_confidence=0, by="store"))
    search(page, "york tea", "1–2 of 2 found among 4 rules")
    assert sorted(column(page, 1)) == ["2", "tea1"]
    assert column(page, 9) == ["York", "York"]


def test_markup_stays_text(show, con, load):
    baskets = [[name, "z"] for name in MARKUP] * 2
    view = load(["z", "z"]).itemsets(0.1).materialize("sets")
    sell(con, baskets, datetime(2024, 2, 1))
    view.refresh()
    periods = ("2024-01-01", "2024-02-01"), ("2024-02-01", "2024-03-01")
    page = show(view, comparison=view.compare(*periods))
    assert page.locator("section").count() == 4
    for section in page.locator("section").all():
        assert set(section.locator(".item").all_text_contents()) >= set(MARKUP)
    assert set(page.locator(".itemsets .ytick").all_text_contents()) >= set(MARKUP)
    assert set(page.locator(".textpoint").all_text_contents()) >= set(MARKUP[2:])
    assert page.locator("main :is(img, script, b), .main-svg a").count() == 0
    assert page.evaluate("window.ran") is None


def test_markup_stays_text_in_hovers(show, db):
    sales = pd.DataFrame({"items": [[name, "z"] for name in MARKUP], "<i>by</i>": MARKUP})
    page = show(db.baskets(sales, item="items").rules(0.5, min_confidence=0, by="<i>by</i>"))
    for name in MARKUP:
        search(page, "", "1–14 of 14 rules")
        search(page, f"{name} =>", "1–1 of 1 found among 14 rules")
        page.mouse.move(0, 0)
        points(page).hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text(f"{name} ⇒ z<i>by</i>: {name}")
    assert page.evaluate("window.ran") is None


def test_an_empty_answer_says_why(show, load):
    rules = load("A B").rules(0.9, min_confidence=0.5)
    page = show(rules)
    assert page.locator(".notes li").all_text_contents() == list(rules.notes) != []
    assert not page.locator("table").is_visible()


@pytest.mark.slow
def test_over_100_000_rules(show, load):
    pairs = list(combinations([f"item{number:03}" for number in range(320)], 2))
    page = show(load(pairs + pairs[-1:]).rules(min_count=1, min_confidence=0))
    expect(page.locator(".notes")).to_contain_text("leaves out the other 2,080")
    expect(page.locator("figure").first).to_contain_text("sample of 2,000 of 100,000 rules")
    assert points(page).count() == 2000
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("status")).to_have_text("16–30 of 100,000 rules")
    page.get_by_role("button", name="count", exact=True).click()
    assert column(page, 3)[:3] == ["2", "2", "1"]
    search(page, "item319 => item318", "1–1 of 1 found among 100,000 rules")
