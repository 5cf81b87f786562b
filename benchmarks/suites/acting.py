"""What adjusted lift, value and customers add to a query and to a refresh."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.data import growing
from benchmarks.job import Files, Job, Series
from benchmarks.report import Row, faster, within
from benchmarks.suites.mining import SUPPORT, quest_job

IN_A_ROW = 10
BASKETS_PER_CUSTOMER = 10


def acting(bench: Bench) -> Iterator[Row]:
    """Rules of 1M Quest baskets with adjust, value or customer, and refreshes after 1% more."""
    baskets = bench.baskets(1_000_000)
    customer = f"hash(tid) % {baskets // BASKETS_PER_CUSTOMER} AS customer"
    paid = "(hash(tid, item) % 2000 / 100)::DECIMAL(9, 2) AS paid"

    def detailed(files: Files) -> Files:
        select = f"SELECT *, {customer}, {paid} FROM lines"
        return tuple(bench.data.select(file.stem, select, (file,)) for file in files)

    history = detailed(quest_job(bench, baskets).files)
    increments = detailed(bench.data.quest(baskets // 100, baskets, bench.steps(IN_A_ROW)))
    plain = Job(history, SUPPORT, min_confidence=0.5, where="count(rhs) = 1")
    cases = {
        'adjust="size"': (replace(plain, adjust="size"), 2, 4),
        "value": (replace(plain, value="paid"), 3, 4),
        "customer": (replace(plain, customer="customer"), 4, 2),
    }
    for work, (job, most, least) in cases.items():
        row = within(f"a query with {work}", bench.query(job), bench.query(plain), most)
        yield replace(row, agree=None)
        series = Series(job, growing(history, increments))
        view = bench.follow(series)
        passes = sum(refresh.history_passes > 0 for refresh in view.refreshes)
        told = f"its refresh, {passes} of {len(view.refreshes)} reading the history"
        yield faster(told, view, bench.reference(series.last_job), least)
