"""The cost of particular options and sources, and the fixed cost of a refresh."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from benchmarks import shops
from benchmarks.bench import Bench
from benchmarks.data import Data, connect
from benchmarks.job import Job, Measure, Series
from benchmarks.process import Clock
from benchmarks.table import Row, Table, history_passes, ratio, speedup

NEXT_PAIRS = """
WITH baskets AS (
    SELECT tid, customer, day, list(DISTINCT item) AS items FROM lines GROUP BY ALL
), earlier AS (
    FROM baskets WHERE day <= (SELECT max(day) FROM baskets) - 30
), followed AS (
    SELECT earlier.tid, earlier.items, list_distinct(flatten(list(later.items))) AS next_items
    FROM earlier JOIN baskets AS later
        ON later.customer = earlier.customer
        AND later.day BETWEEN earlier.day AND earlier.day + 30
        AND (later.day > earlier.day OR later.tid > earlier.tid)
    GROUP BY ALL
)
SELECT [item] AS lhs, [next_item] AS rhs, count(*) AS "count"
FROM (SELECT item, unnest(next_items) AS next_item
    FROM (SELECT unnest(items) AS item, next_items FROM followed))
GROUP BY item, next_item
HAVING count(*) >= {min_count}
"""


def customer_and_value(shop: Callable[[Data], shops.Shop], support: float, bench: Bench) -> Row:
    plain = shop(bench.data).ask("rules", min_support=bench.support(support), min_confidence=0.1)
    tallied = plain.given(customer="customer", value="amount")
    return ratio(bench.query(tallied), bench.query(plain), 2)


def next_pairs(bench: Bench) -> Row:
    job = shops.four_stores(bench.data).ask(
        "next_rules",
        customer="customer",
        time="day",
        min_count=300,
        min_confidence=0,
        within="30 days",
        where="count(S) = 2",
    )
    return ratio(bench.query(job), bench.median("one SQL join", next_pairs_in_sql, job), 3)


def next_pairs_in_sql(job: Job, clock: Clock) -> Measure:
    with clock, connect() as connection:
        connection.read_parquet(list(map(str, job.files))).create_view("lines")
        pairs = connection.sql(NEXT_PAIRS.format(min_count=job.get("min_count")))
        answer = pairs.to_arrow_table()
    return clock.measure(answer=answer)


def retail_days(bench: Bench) -> Series:
    job = shops.online_retail(bench.data).ask("itemsets", min_support=0.01)
    return Series.ending_in(job, bench.steps(shops.RETAIL_DAYS))


def retail_day(bench: Bench) -> Row:
    series = retail_days(bench)
    view = bench.view(series)
    return speedup(view, bench.query(series.last_job), 4, detail=history_passes(view))


def small_refresh(bench: Bench) -> Row:
    return _statements(bench.view(retail_days(bench)), 40)


def idle_refresh(bench: Bench) -> Row:
    job = retail_days(bench).job
    return _statements(bench.view(Series(job, (job.files,) * 3)), 15)


def new_csv_file(bench: Bench) -> Row:
    views = (bench.view(Series.ending_in(job, bench.steps(5))) for job in _as_files(bench, "day"))
    return ratio(*views, 2)


def many_csv_files(bench: Bench) -> Row:
    csv, parquet = map(bench.query, _as_files(bench, f"tid // 42 % {bench.steps(5_000)}"))
    row = ratio(csv, parquet, 3)
    return replace(row, target=f"{row.target} and 1 GB", met=row.met and csv.peak <= 1e9)


def _as_files(bench: Bench, key: str) -> Iterator[Job]:
    """Four stores' sales in one file per value of `key`: first as CSV, then as Parquet."""
    lines = shops.four_stores(bench.data).files
    for suffix in ("csv", "parquet"):
        yield Job(bench.data.split(lines, key, suffix)).given(min_support=bench.support(0.001))


def _statements(view: Measure, at_most: int) -> Row:
    counts = [refresh.statements for refresh in view.refreshes if not refresh.history_passes]
    if not counts:
        return Row(view.failure or "every refresh read the history")
    return Row(f"up to {max(counts)} statements", target=f"≤ {at_most}", met=max(counts) <= at_most)


COSTS = Table(
    "costs",
    "Options, sources and fixed costs",
    "`next_rules` and the CSV files use four of the chain's stores. Statements are counted in "
    "refreshes of Online Retail at support 0.01.",
    {
        "the chain's rules with `customer` and `value`, against without": partial(
            customer_and_value, shops.chain, 0.0001
        ),
        "Coop's rules with `customer` and `value`, against without": partial(
            customer_and_value, shops.coop, 0.001
        ),
        '`next_rules` of pairs `within="30 days"`, against SQL': next_pairs,
        "a day of Online Retail, against the query": retail_day,
        "a small refresh with no history pass": small_refresh,
        "an idle refresh": idle_refresh,
        "one new file among 365 CSV files, against Parquet": new_csv_file,
        "a query on 5,000 CSV files, against Parquet": many_csv_files,
    },
)
