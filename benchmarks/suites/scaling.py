"""How time and memory grow with the data's shape."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.job import Job
from benchmarks.quest import Quest
from benchmarks.report import Row, agree, short
from benchmarks.suites.mining import SUPPORT, growth, quest_job

MANY_ITEMS = Quest(items=10_000, patterns=20_000)
HUGE_BASKETS = """
    SELECT {first} + basket AS tid, item::INTEGER AS item
    FROM range(5) AS b(basket), range(10000) AS i(item)
    QUALIFY row_number() OVER (PARTITION BY basket ORDER BY md5(concat(basket, ' ', item))) <= 5000
    ORDER BY ALL
"""


def scaling(bench: Bench) -> Iterator[Row]:
    """Growth from 100K Quest baskets of 1,000 items at support 0.002, with PyFIM's beside it."""
    baskets = bench.baskets(100_000)
    base = quest_job(bench, baskets)
    yield from _grown(
        bench,
        f"{short(baskets)} baskets to ten times as many",
        base,
        quest_job(bench, 10 * baskets),
        10,
    )
    # At a tenth of the support, ten times as many items are frequent.
    support = max(SUPPORT / 10, 20 / baskets)
    many = Job(bench.data.quest(baskets // 10, parts=10, quest=MANY_ITEMS), support)
    yield from _grown(bench, f"ten times the items, at support {support:g}", base, many, 10)
    huge = bench.data.select("huge", HUGE_BASKETS.format(first=baskets))
    mixed = replace(many, files=(*many.files, huge))
    yield from _grown(bench, "five baskets of 5,000 items added to those", many, mixed)


def _grown(
    bench: Bench, work: str, base: Job, larger: Job, most: float | None = None
) -> Iterator[Row]:
    ours, peer = bench.query(larger), bench.pyfim(larger)
    yield replace(growth(work, ours, bench.query(base), most), agree=agree(ours, peer))
    yield growth("the same for PyFIM", peer, bench.pyfim(base))
