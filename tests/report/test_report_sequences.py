"""The report's section on sequences, and its Sankey diagram."""

import csv
from io import BytesIO

import pandas as pd
import pytest
from pages import column, finding, search
from playwright.sync_api import expect
from pypdf import PdfReader

pytestmark = pytest.mark.parametrize("device", ["desktop", "phone"])

HISTORIES = (
    [[["pram"], ["nappies", "wipes"]]] * 2
    + [[["pram"], ["<b>cot</b>"], ["toy"]]] * 3
    + [[["pram"]]] * 5
)


@pytest.fixture
def sales(db):
    lines = [
        {"tid": f"{customer}-{visit}", "customer": customer, "visit": visit, "item": item}
        for customer, history in enumerate(HISTORIES)
        for visit, basket in enumerate(history)
        for item in basket
    ]
    frame = pd.DataFrame(lines).assign(shop="Leeds")
    return db.baskets(frame, tid="tid", item="item", customer="customer", time="visit")


def bands(page):
    """Each band's two ends, and its width."""
    return page.locator(".plot").evaluate(
        """({ data: [{ node, link }] }) => link.value.map((value, at) =>
            `${node.label[link.source[at]]} > ${node.label[link.target[at]]}: ${value}`).sort()"""
    )


def test_the_paths_are_a_sankey_diagram(show, sales):
    page = show(sales.sequences(min_count=2, contiguous=True), plots=True)
    expect(finding(page, "Most common paths")).to_contain_text("3 customers took")
    assert "pram→nappieswipes" in column(page, "steps")
    cot = "&lt;b&gt;cot&lt;/b&gt;"
    assert bands(page) == [
        f"{cot} > toy: 3",
        f"{cot} > toy: 3",
        f"pram > {cot}: 3",
        "pram > nappies, wipes: 2",
        "pram > nappies: 2",
        "pram > wipes: 2",
    ]
    expect(page.locator(".sankey-link")).to_have_count(6)
    assert "<b>cot</b>" in page.locator(".node-label").all_text_contents()
    printed = "".join(
        sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf(format="A4"))).pages
    )
    assert "toy" in printed.partition("Paths from step to step")[2]

    search(page, "toy -> pram", "No match among 6 sequences")
    search(page, "pram -> toy", "1–1 of 1 found among 6 sequences")
    expect(page.locator(".sankey-link")).to_have_count(2)
    assert bands(page) == [f"{cot} > toy: 3", f"pram > {cot}: 3"]
    assert page.locator(".plot").evaluate("plot => plot.data[0].node.customdata[0]") == (
        "pram<br><b>10 customers</b>"
    )


@pytest.mark.parametrize("is_stored", [False, True])
def test_segments_a_products_page_and_the_download(show, sales, is_stored):
    query = sales.sequences(0.2, contiguous=True, by="shop")
    page = show(query.materialize("paths") if is_stored else query, "#segment=Leeds&item=wipes")
    section = page.locator("#sequences")
    assert sorted(column(section, "steps")) == ["pram→nappieswipes", "pram→wipes"]
    expect(section.locator(".advice")).to_have_text(
        "Leeds has 18 baskets, and a row needs 2 customers."
    )
    with page.expect_download() as download:
        section.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        saved = {row["sequence"] for row in csv.DictReader(file)}
    assert saved == {"pram → nappies, wipes", "pram → wipes"}
