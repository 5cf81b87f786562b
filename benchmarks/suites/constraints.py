"""Queries with a constraint, against the same query without it.

The Quest data and the constraints on it are those of section 6 of the ICAP paper.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks import data
from benchmarks.answers import agree
from benchmarks.bench import Bench
from benchmarks.job import Job, Series
from benchmarks.quest import Quest
from benchmarks.table import Row, Table, speedup

T10I6 = Quest(pattern_size=6)
ITEM_INFO = """
SELECT item::INTEGER AS item, (1 + md5_number('price' || item) % 100)::INTEGER AS price,
    CASE WHEN item % 100 < {soda} THEN 'soda' WHEN item % 100 >= 95 THEN 'snack' ELSE 'other'
    END AS type
FROM range(1000) AS items(item)
"""
FILTER = """
SELECT itemset, "count"
FROM (SELECT itemset, "count", unnest(itemset) AS item FROM '{answer}') JOIN '{info}' USING (item)
GROUP BY itemset, "count" HAVING {having}
"""


def against_unconstrained(
    bench: Bench, job: Job, info: Path, where: str, having: str, at_least: float | None = None
) -> Row:
    """`having` is the constraint in plain SQL, which filters the full answer to check ours."""
    ours, full = bench.query(job.given(item_info=str(info), where=where)), bench.query(job)
    row = speedup(ours, full, at_least, detail=f"{ours.rows:,} sets", same_answer=False)
    if full.failure:
        return row
    filtered = bench.answers / f"{uuid4()}.parquet"
    with data.connect() as connection:
        rows = connection.sql(FILTER.format(answer=full.answer, info=info, having=having))
        rows.write_parquet(str(filtered))
    return replace(row, agree=agree(ours, replace(full, answer=filtered)))


def on_quest(where: str, having: str, bench: Bench, soda: int = 5) -> Iterator[Row]:
    """`soda` is the percentage of the items that have this type."""
    hundredth = bench.baskets(400_000) // 100
    history = bench.data.quest(99 * hundredth, quest=T10I6)
    files = history + bench.data.quest(hundredth, 99 * hundredth, quest=T10I6)
    job = Job(files).given(min_support=data.QUEST_SUPPORT)
    info = bench.data.select("items", ITEM_INFO.format(soda=soda))
    yield against_unconstrained(bench, job, info, where, having)
    job = job.given(item_info=str(info), where=where)
    view = bench.view(Series.ending_in(job, 1))
    yield speedup(view, bench.query(job), detail="a refresh after 1% more, against the query")


def one_consequent(support: float, bench: Bench) -> Row:
    job = data.public("online_retail").ask("rules", min_support=support, min_confidence=0.5)
    ours = bench.query(job.given(where="rhs = ['85123A'] and count(lhs) <= 2"))
    return Row(ours, target="< 10 s", met=ours.seconds < 10, detail=f"{ours.rows:,} rules")


SODA = "S.type @> ['soda']", "bool_or(type = 'soda')"
OTHERS = {
    **{f"min(S.price) >= {price}": f"min(price) >= {price}" for price in (60, 76, 96)},
    "sum(S.price) <= 50": "sum(price) <= 50",
    "avg(S.price) <= 15": "sum(price) <= 15 * count(*)",
    "S.type @> ['soda', 'snack'] and min(S.price) >= 20": (
        "bool_or(type = 'soda') AND bool_or(type = 'snack') AND min(price) >= 20"
    ),
}
CONSTRAINTS = Table(
    "constraints",
    "Constraints",
    "The ICAP paper's experiment: 400K Quest T10.I6 baskets at support 0.002, against the query "
    "without the constraint. Prices are spread evenly from 1 to 100.",
    {
        **{f"`{SODA[0]}`, {n}% soda": partial(on_quest, *SODA, soda=n) for n in (5, 15, 25)},
        **{f"`{where}`": partial(on_quest, where, having) for where, having in OTHERS.items()},
        "Online Retail's rules for one item, at 0.001": partial(one_consequent, 0.001),
    },
)
