"""A headless Chromium. No page may log an error or request anything."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def device():
    """A test or a module that overrides this gets pages of another size."""
    return "desktop"


@pytest.fixture
def visit(browser, device):
    """Opens a file. At the end, no page may be wider than its screen."""
    problems, requests, paths, pages = [], set(), set(), []

    def visit(path, at=""):
        pages.append(page := browser.new_page(offline=True, **DEVICES[device]))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("request", lambda request: requests.add(request.url))
        paths.add(path.as_uri())
        page.goto(path.as_uri() + at)
        return page

    yield visit
    widths = {page.evaluate("document.documentElement.scrollWidth") for page in pages}
    for page in pages:
        page.close()
    assert problems == []
    assert requests == paths
    assert widths <= {DEVICES[device]["viewport"]["width"]}


@pytest.fixture
def without_plotly(monkeypatch):
    """A call that leaves plotly.js, which takes long to load, out of the reports that follow."""
    stub = "Plotly = { react() {} }"
    return lambda: monkeypatch.setattr("plotly.offline.get_plotlyjs", lambda: stub)


@pytest.fixture
def show(visit, without_plotly, tmp_path):
    """Writes a report and opens it. Only with `plots` does it have plotly.js."""

    def show(subject, at="", plots=False, **extras):
        if not plots:
            without_plotly()
        subject.report(tmp_path / "report.html", **extras)
        return visit(tmp_path / "report.html", at)

    return show
