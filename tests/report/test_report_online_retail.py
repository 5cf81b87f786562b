"""A report on a real shop's year says what matters."""

import pytest
from pages import column, finding, fits_a4, search
from playwright.sync_api import expect


@pytest.mark.slow
@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_online_retail(show, db, shared):
    sales = db.baskets(
        shared / "online_retail" / "sales",
        tid="invoice",
        item="stock_code",
        time="ts",
        row_filter="quantity > 0",
        max_size=200,
        item_info=shared / "online_retail" / "products.parquet",
        label="description",
    )
    halves = ("2011-01-01", "2011-06-01"), ("2011-06-01", "2011-12-01")
    page = show(
        sales.rules(0.01, min_confidence=0.4),
        trends=sales.itemsets(0.02).trends("2011-07-01", "month"),
        comparison=sales.rules(0.02, min_confidence=0.3).compare(*halves),
    )
    strongest = finding(page, "Strongest combinations").locator("li").all_inner_texts()
    assert ["TEA PLATE" in sentence for sentence in strongest] == [True, False, False]
    assert fits_a4(page)

    trends = page.locator("#trends")
    expect(trends.locator(".notes")).to_contain_text("the data ends on 2011-12-09")
    trends.get_by_role("searchbox").fill("rabbit night light")
    assert column(trends, "frequent since")[0] == "2011-10-01"

    search(page.locator("#comparison"), "23209", "No match among 164 rules")
    expect(page.locator("#comparison_range .products")).to_contain_text("LUNCH BAG VINTAGE DOILY")

    page.locator("#rules").get_by_role("searchbox").fill("poppy’s playhouse, kitchen =>")
    page.locator("#rules .advice").get_by_role("link", name="KITCHEN").click()
    baskets = len(sales.containing("22748"))
    expect(page.locator(".baskets")).to_contain_text(f"In {baskets} baskets")
    expect(page.locator(".partners li").first).to_contain_text("PLAYHOUSE BEDROOM")
