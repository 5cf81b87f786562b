"""Constraints pushed down, against mining everything and filtering.

The data and the five constraints are those of section 6 of the ICAP paper.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from benchmarks import data
from benchmarks.bench import Bench
from benchmarks.job import Job, Measure, Series
from benchmarks.quest import Quest
from benchmarks.report import Row, faster, within
from benchmarks.suites.mining import SUPPORT

T10I6 = Quest(pattern_size=6)
INCREMENTS = (1, 5, 10)  # in hundredths of the updated baskets
ITEM_INFO = """
    SELECT item::INTEGER AS item, (1 + md5_number('price' || item) % 100)::INTEGER AS price,
        CASE WHEN item % 100 < {soda} THEN 'soda' WHEN item % 100 >= 95 THEN 'snack' ELSE 'other'
        END AS type
    FROM range(1000) AS items(item)
"""
FILTER = """
    SELECT itemset, "count"
    FROM (SELECT itemset, "count", unnest(itemset) AS item FROM everything) JOIN info USING (item)
    GROUP BY itemset, "count" HAVING {having}
"""


@dataclass(frozen=True)
class Case:
    """A constraint, the same in plain SQL, and the speed-up that pushing it down must give."""

    where: str
    having: str
    speedup: float | None = None
    soda: int = 5  # of every hundred items

    def __str__(self) -> str:
        return f"`{self.where}`" + (f", {self.soda}% soda" if "soda" in self.where else "")


CASES = (
    *(Case("S.type @> ['soda']", "bool_or(type = 'soda')", 2, soda) for soda in (5, 15, 25)),
    # Prices run evenly from 1 to 100: the paper's bound leaves 41% of the items, the next two 25%
    # and 5%.
    *(Case(f"min(S.price) >= {least}", f"min(price) >= {least}", 4) for least in (60, 76, 96)),
    Case("sum(S.price) <= 50", "sum(price) <= 50"),
    Case("avg(S.price) <= 15", "sum(price) <= 15 * count(*)"),
    Case(
        "S.type @> ['soda', 'snack'] and min(S.price) >= 20",
        "bool_or(type = 'soda') AND bool_or(type = 'snack') AND min(price) >= 20",
        2,
    ),
)


def constraints(bench: Bench) -> Iterator[Row]:
    """400K Quest T10.I6 baskets at support 0.002, against mining everything and filtering."""
    everything = _everything(bench)
    for case in CASES:
        info = _item_info(bench, case)
        ours = bench.query(replace(everything, item_info=info, where=case.where))
        late = _filtered(bench.query(everything), info, case)
        if case.speedup:
            yield faster(str(case), ours, late, case.speedup)
        else:
            yield within(str(case), ours, late, 1.1)
        yield faster("against PyFIM", ours, _filtered(bench.pyfim(everything), info, case))


def constrained_refresh(bench: Bench) -> Iterator[Row]:
    """One refresh that brings a constrained view up to those 400K baskets, against a fresh mine."""
    for case in CASES:
        job = replace(_everything(bench), item_info=_item_info(bench, case), where=case.where)
        for size in INCREMENTS:
            view = bench.follow(Series(replace(job, files=job.files[:-size]), (job.files,)))
            yield faster(f"{case}, increment {size}%", view, bench.query(job))


def narrow(bench: Bench) -> Iterator[Row]:
    """Online Retail's rules with just 85123A on the right and at most two items on the left."""
    where = "rhs = ['85123A'] and count(lhs) <= 2"
    job = replace(data.real("online_retail"), min_confidence=0.5, where=where)
    known, deep = (bench.query(replace(job, min_support=share)) for share in (0.002, 0.001))
    yield Row("support 0.002", _sized(known), target="2,915 rules", met=_rows(known) == 2_915)
    yield Row("support 0.001", _sized(deep), target="under 10 s", met=deep.seconds < 10)


def _everything(bench: Bench) -> Job:
    """The baskets in files that end where the increments begin."""
    hundredth = bench.baskets(400_000) // 100
    history = bench.data.quest(90 * hundredth, quest=T10I6)
    return Job(history + bench.data.quest(hundredth, 90 * hundredth, 10, quest=T10I6), SUPPORT)


def _item_info(bench: Bench, case: Case) -> Path:
    return bench.data.select("items", ITEM_INFO.format(soda=case.soda))


def _filtered(mined: Measure, info: Path, case: Case) -> Measure:
    """The measure of mining everything, with the filter's time added and its answer."""
    if mined.failure:
        return mined
    with duckdb.connect() as connection:
        connection.register("everything", mined.answer)
        connection.read_parquet(str(info)).create_view("info")
        start = time.perf_counter()
        answer = connection.sql(FILTER.format(having=case.having)).to_arrow_table()
        seconds = mined.seconds + time.perf_counter() - start
    return replace(mined, name=f"{mined.name} and a filter", seconds=seconds, answer=answer)


def _rows(measure: Measure) -> int:
    return 0 if measure.answer is None else len(measure.answer)


def _sized(measure: Measure) -> str:
    return f"{measure}, {_rows(measure):,} rules"
