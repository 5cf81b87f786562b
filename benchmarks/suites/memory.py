"""Queries that could exhaust memory. Each must finish, or be refused quickly."""

from functools import partial
from typing import Any

from benchmarks import shops
from benchmarks.bench import Bench
from benchmarks.job import Job
from benchmarks.table import Row, Table, times

LIMIT_BYTES = 2e9
MAX_MEMORY = 1.5  # as a multiple of the limit
MAX_REFUSAL_SECONDS = 10
BUSY_CUSTOMER = 987654321

# Whole customers' baskets, numbered from 1 in an order that has nothing to do with their dates.
SAMPLE = """
SELECT *, dense_rank() OVER (ORDER BY hash(tid), tid) AS number
FROM (FROM lines QUALIFY dense_rank() OVER (ORDER BY store, customer, tid) <= {baskets})
ORDER BY tid
"""
ONE_BUSY_CUSTOMER = f"""
SELECT * REPLACE (if(number <= {{baskets}}, {BUSY_CUSTOMER}, customer) AS customer) FROM lines
"""
MANY_SEGMENTS = "SELECT * REPLACE (number % 10000 AS store) FROM lines"
ONE_HUGE_BASKET = "SELECT tid, item FROM lines UNION ALL SELECT 0, range::INTEGER FROM range(19999)"


def bounded(
    kind: str, bench: Bench, lines: str = "FROM lines", named: str = "", **arguments: Any
) -> Row:
    """`lines` rewrites the sample. If the query is refused, the error must contain `named`."""
    sample = SAMPLE.format(baskets=bench.baskets(100_000))
    sampled = bench.data.select("sample", sample, shops.four_stores(bench.data).files)
    job = Job(bench.data.rewrite((sampled,), lines)).ask(kind, memory_limit="2GB", **arguments)
    ours = bench.reference(job)
    has_raised = ours.failure and ours.peak > 0
    is_refused = (
        (ours.failure or "").startswith("BudgetError")
        and ours.stopped_at <= MAX_REFUSAL_SECONDS
        and named in (ours.failure or "")
    )
    return Row(
        f"after {ours.stopped_at:.1f} s, {ours.failure}" if has_raised else ours,
        "the limit",
        memory=times(ours.peak / LIMIT_BYTES),
        target=f"finished, or refused in {MAX_REFUSAL_SECONDS} s; ≤ {MAX_MEMORY}× the limit",
        met=(is_refused or not ours.failure) and ours.peak <= MAX_MEMORY * LIMIT_BYTES,
    )


next_rules = partial(bounded, "next_rules", customer="customer", time="day", min_confidence=0.5)


def busy_customer(baskets: int, bench: Bench) -> Row:
    lines = ONE_BUSY_CUSTOMER.format(baskets=baskets)
    named = str(BUSY_CUSTOMER)
    return next_rules(bench, lines, named, anonymous=(), min_support=0.01, within="30 days")


MEMORY = Table(
    "memory",
    "Bounded memory",
    'Queries on 100,000 of the chain\'s baskets, with `memory_limit="2GB"`. Each must finish, or '
    "raise a `BudgetError` that names the cause.",
    {
        '`next_rules(within="30 days")`, one customer with 2,000 baskets': partial(
            busy_customer, 2_000
        ),
        '`next_rules(within="30 days")`, one customer with 50,000 baskets': partial(
            busy_customer, 50_000
        ),
        '`next_rules(0.0002, within="180 days")`': partial(
            next_rules, min_support=0.0002, within="180 days"
        ),
        "`next_rules(top=20, min_confidence=0.5)`": partial(next_rules, top=20),
        "`related(1000)` by 10,000 segments": partial(
            bounded, "related", lines=MANY_SEGMENTS, n=1000, by="store"
        ),
        "`related`, one basket of 19,999 items": partial(bounded, "related", lines=ONE_HUGE_BASKET),
    },
)
