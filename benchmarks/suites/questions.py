"""The cost of measuring a rule in the right baskets, and of explaining one row."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks import product, shops
from benchmarks.bench import Bench
from benchmarks.job import Job
from benchmarks.suites.refresh import view_rows
from benchmarks.table import Row, Table, ratio, speedup

SUPPORT = 0.0001
MAX_QUERY = 3  # a query's time, as a multiple of the plain query's
MIN_SPEEDUP = 5


def _rules(bench: Bench, support: float = SUPPORT, **arguments: Any) -> Job:
    threshold = {"min_support": bench.support(support), "min_confidence": 0.1}
    return shops.chain(bench.data).ask("rules", **threshold, **arguments)


def option(support: float, bench: Bench, **arguments: Any) -> Iterator[Row]:
    """The query against the plain one, and then its view against itself."""
    job = _rules(bench, support, **arguments)
    own, plain = bench.query(job), bench.query(_rules(bench))
    sizes = f"{own.rows:,} rows, against {plain.rows:,}"
    yield ratio(own, plain, MAX_QUERY, detail=sizes, same_answer=False)
    yield from view_rows(bench, job, shops.DAYS, MIN_SPEEDUP)


def contrast(bench: Bench) -> Row:
    job = _rules(bench)
    both = bench.median("contrast", product.contrast_of_customers, job)
    return ratio(both, bench.query(job), 2.5, same_answer=False)


def why(bench: Bench) -> Row:
    job = _rules(bench)
    explained = bench.median("why", product.why_on_view, job)
    return speedup(explained, bench.query(job), MIN_SPEEDUP, same_answer=False)


QUESTIONS = Table(
    "questions",
    "Launches, levels, contrasts and why",
    "Rules of the chain, at a confidence of 0.1 and, unless stated, a support of 0.0001. An option "
    "has three rows: its query against the plain query, and a day's refresh and the first build "
    "of its view against its own query.",
    {
        "`since_launch=True`": partial(option, SUPPORT, time="day", since_launch=True),
        '`rhs_level="subcategory"` at 0.0005': partial(
            option, 0.0005, item_info=True, rhs_level="subcategory"
        ),
        "`contrast` of half the customers with the others": contrast,
        "`why` on a view": why,
    },
)
