"""Ways to read and use a report in a browser."""

from playwright.sync_api import expect

EVERY_RULE = "#rules.all=yes"


def column(page, header):
    return page.locator(f"tbody td[data-header='{header}']").all_text_contents()


def focused(page):
    return page.evaluate(
        "document.activeElement.checkVisibility() && document.activeElement.textContent"
    )


def search(page, words, status):
    page.get_by_role("searchbox").fill(words)
    expect(page.get_by_role("status")).to_have_text(status, timeout=30_000)


def points(page):
    return page.locator(".plot").first.locator(".scatterlayer .point")


def sort(page, header):
    """On a phone, the headers are behind a button."""
    button = page.locator("th button").get_by_text(header, exact=True)
    if not button.is_visible():
        page.get_by_role("button", name="Sort, explain").click()
    button.click()


def rules(page):
    sides = zip(column(page, "baskets with"), column(page, "also have"), strict=True)
    return [f"{left} => {right}" for left, right in sides]


def finding(page, title):
    return page.locator(".finding").filter(has=page.get_by_role("heading", name=title))


def options(page, name):
    return page.get_by_role("combobox", name=name).locator("option").all_text_contents()


def fits_a4(page):
    """Whether every table is whole when the page is laid out for A4, within its margins."""
    screen = page.viewport_size
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})
    tables = page.locator(".scroll, .matrix")
    fits = tables.evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
    page.emulate_media(media="screen")
    page.set_viewport_size(screen)
    return fits
