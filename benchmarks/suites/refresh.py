"""Each kind of view on the chain, refreshed a day at a time, against its query."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks import shops
from benchmarks.bench import Bench
from benchmarks.job import Job, Series
from benchmarks.table import Row, Table, history_passes, ratio, speedup

MAX_BUILD = 2  # a first build's time, as a multiple of the query's


def view_rows(bench: Bench, job: Job, days: int, at_least: float) -> Iterator[Row]:
    """The mean refresh over the job's last days, and the first build before them."""
    series, query = Series.ending_in(job, bench.steps(days)), bench.query(job)
    view = bench.view(series)
    yield speedup(view, query, at_least, detail=f"{query.rows:,} rows; {history_passes(view)}")
    yield ratio(
        bench.first_build(series), query, MAX_BUILD, detail="first build", same_answer=False
    )


def on_chain(kind: str, at_least: float, bench: Bench, **arguments: Any) -> Iterator[Row]:
    if "min_support" in arguments:
        arguments["min_support"] = bench.support(arguments["min_support"])
    return view_rows(bench, shops.chain(bench.data).ask(kind, **arguments), shops.DAYS, at_least)


rules = partial(on_chain, "rules", min_support=0.0001, min_confidence=0.1)
next_rules = partial(on_chain, "next_rules", 8, min_confidence=0.1, customer="customer", time="day")

REFRESH = Table(
    "refresh",
    "Refresh",
    "Views of the chain in Parquet, against the same query. A refresh is the mean of the last 14 "
    "days, with their history passes and commits, and its peak memory includes the first build. "
    "Rules have a confidence of 0.1 and, unless stated, a support of 0.0001.",
    {
        "rules": partial(rules, 20),
        'rules, `level="subcategory"` at 0.0005': partial(
            rules, 20, item_info=True, level="subcategory", min_support=0.0005
        ),
        'rules, `window="180 days"`': partial(rules, 8, time="day", window="180 days"),
        "rules, `top=1000`": partial(rules, 8, top=1000),
        'rules, `by="store"` at 0.0005': partial(rules, 8, by="store", min_support=0.0005),
        "`related`": partial(on_chain, "related", 12),
        '`related(5, by="store")`': partial(on_chain, "related", 12, n=5, by="store"),
        "rules, `customer` and `value`": partial(rules, 8, customer="customer", value="amount"),
        'rules, `adjust="size"`': partial(rules, 8, adjust="size"),
        'rules, `adjust=["size", "week"]`': partial(rules, 8, time="day", adjust=("size", "week")),
        "`next_rules` at 0.0005": partial(next_rules, min_support=0.0005),
        '`next_rules(within="14 days")` at 0.005': partial(
            next_rules, min_support=0.005, within="14 days"
        ),
        "`next_rules(first_time=True)` at 0.0001": partial(
            on_chain,
            "next_rules",
            5,
            customer="customer",
            time="day",
            min_support=0.0001,
            min_confidence=0.01,
            first_time=True,
        ),
        "`substitutes`": partial(on_chain, "substitutes", 10, item_info=True, within="category"),
    },
)
