"""How quickly the HTML report responds to searching and sorting."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.data import AbsentError
from benchmarks.table import Row, Table

MAX_SECONDS = 0.3
RULES = 100_000

# Baskets of four of 2,000 labelled products. Each gives 50 rules, with counts that differ.
SALES = """
SELECT basket * 10 + copy AS tid, hash(basket, place) % 2000 AS item
FROM range({baskets}) AS b(basket), range(4) AS p(place), range(5) AS c(copy)
WHERE copy <= basket % 5
"""
PRODUCTS = """
SELECT range::UBIGINT AS item,
    concat_ws(' ', ['red', 'green', 'pink'][range % 3 + 1], md5(range::TEXT)[:12], 'mug') AS name
FROM range(2000)
"""
SEARCH = "box.value = '{}'; box.dispatchEvent(new Event('input'))"
SORT = "headers.find(button => button.textContent === '{}').click()"
STEPS = {
    "search for a word in every row": SEARCH.format("mug"),
    "search by side": SEARCH.format("red mug => green"),
    "clear the search": SEARCH.format(""),
    "sort by a figure": SORT.format("confidence"),
    "sort by names": SORT.format("baskets with"),
}
# From the reader's action to the frame that shows its result.
TIMED = """async () => {{
    const box = document.querySelector("[type=search]");
    const headers = [...document.querySelectorAll("th button")];
    const start = performance.now();
    {step};
    await new Promise(painted => requestAnimationFrame(() => setTimeout(painted)));
    return (performance.now() - start) / 1000;
}}"""


def page(bench: Bench) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        raise AbsentError("there is no chromium on the PATH")
    seconds: dict[str, list[float]] = {work: [] for work in STEPS}
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder, "report.html")
        rules = _write(path, max(100, round(RULES * bench.scale / 45)))
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu"])
        for _ in range(bench.repeat):
            tab = browser.new_page(offline=True)
            tab.goto(path.as_uri())
            for work, step in STEPS.items():
                tab.wait_for_timeout(1500)  # as a reader would, which lets the charts follow
                seconds[work].append(tab.evaluate(TIMED.format(step=step)))
            tab.close()
    for work, tries in seconds.items():
        median = statistics.median(tries)
        target, met = f"< {MAX_SECONDS} s", median < MAX_SECONDS
        yield Row(f"{median:.3f} s", target=target, met=met, detail=f"{work}, {rules:,} rules")


def _write(path: Path, baskets: int) -> int:
    """Write the report, and give the number of its rows."""
    import incdb

    with incdb.connect() as db:
        sales = db.baskets(
            SALES.format(baskets=baskets), tid="tid", item="item", item_info=PRODUCTS, label="name"
        )
        rules = sales.rules(min_count=1, min_confidence=0).result()
        rules.report(path)
        return min(len(rules), RULES)


PAGE = Table(
    "page",
    "The report",
    "The time in Chromium from a search or a sort until the table is painted.",
    {"a full report": page},
)
