"""First mines, against the fastest peer and against incdb's own on other data or settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks import data, peers, shops
from benchmarks.bench import Bench
from benchmarks.job import Job
from benchmarks.quest import Quest
from benchmarks.suites.constraints import against_unconstrained
from benchmarks.table import Row, Table, ratio

MANY_ITEMS = Quest(items=10_000, patterns=20_000)
HUGE_BASKETS = """
SELECT {first} + basket AS tid, item::INTEGER AS item
FROM range(5) AS b(basket), range(10000) AS i(item)
QUALIFY row_number() OVER (PARTITION BY basket ORDER BY md5(concat(basket, ' ', item))) <= 5000
ORDER BY ALL
"""
CATEGORIES = """
SELECT DISTINCT tid, category AS item FROM lines JOIN '{products}' USING (item) ORDER BY tid
"""

JobMaker = Callable[[Bench], Job]


def chain(bench: Bench) -> Job:
    return shops.chain(bench.data).ask("itemsets", min_support=bench.support(0.0001))


def categories(bench: Bench) -> Job:
    shop = shops.four_stores(bench.data)
    lines = bench.data.select("categories", CATEGORIES.format(products=shop.products), shop.files)
    return Job((lines,)).given(min_support=bench.support(0.0004))


def quest(baskets: int) -> JobMaker:
    return lambda bench: bench.data.quest_job(bench.baskets(baskets))


def public(name: str) -> JobMaker:
    return lambda bench: data.at_known_count(name)


def coop(bench: Bench) -> Job:
    return data.public("coop").given(min_support=bench.support(0.0002))


def against_peers(make: JobMaker, at_most: float | None, bench: Bench, small: bool = False) -> Row:
    """The peers in pure Python are tried only on `small` data, as they need far more memory."""
    job = make(bench)
    ours, peer = bench.query(job), bench.fastest_peer(job, peers.PEERS if small else peers.COMPILED)
    return ratio(ours, peer, at_most, detail=f"{ours.rows:,} sets")


def adult_rules(bench: Bench) -> Row:
    job = data.public("adult").ask("rules", min_support=0.01, min_confidence=0.6)
    ours = bench.query(job.given(where="count(rhs) = 1"))
    return ratio(ours, bench.fastest_peer(job, peers.PYFIM), detail=f"{ours.rows:,} rules")


def related(bench: Bench) -> Row:
    """implicit scores pairs by another formula, so the answers cannot be compared."""
    job = shops.chain(bench.data).ask("related", n=20)
    return ratio(bench.query(job), bench.median("implicit", peers.implicit_cosine, job), 3)


def constrained(where: str, having: str, at_least: float, bench: Bench) -> Row:
    products = shops.chain(bench.data).products
    return against_unconstrained(bench, chain(bench), products, where, having, at_least)


def in_one_gigabyte(make: JobMaker, at_most: float | None, bench: Bench) -> Row:
    job = make(bench)
    return ratio(bench.query(job.given(memory_limit="1GB")), bench.query(job), at_most)


MINING = Table(
    "mining",
    "First mine",
    "Time and peak memory from Parquet to a finished result, as multiples of the fastest peer's. "
    "The rows with a constraint or a memory limit are against incdb's own query without it.",
    {
        "the chain at 0.0001": partial(against_peers, chain, 1),
        "four stores' categories at 0.0004": partial(against_peers, categories, 2),
        "Quest, 1M baskets": partial(against_peers, quest(1_000_000), 0.7),
        "Quest, 10M baskets": partial(against_peers, quest(10_000_000), 0.5),
        "Coop at 0.0002": partial(against_peers, coop, 2.5),
        "Online Retail at a count of 130": partial(against_peers, public("online_retail"), 2.5),
        "chess": partial(against_peers, public("chess"), 7, small=True),
        "mushroom": partial(against_peers, public("mushroom"), 7, small=True),
        "adult": partial(against_peers, public("adult"), 7, small=True),
        "`related()` on the chain": related,
        "the chain, with a filter that keeps 15% of the items": partial(
            constrained, "min(S.price) >= 86", "min(price) >= 86", 4
        ),
        "the chain, with a required item from a group of 5%": partial(
            constrained, "S.type @> ['soda']", "bool_or(type = 'soda')", 3
        ),
        "the chain in 1GB": partial(in_one_gigabyte, chain, 1.5),
        "four stores' categories in 1GB": partial(in_one_gigabyte, categories, 1.5),
    },
)


def more_baskets(bench: Bench) -> Row:
    baskets = bench.baskets(100_000)
    larger, base = (bench.query(bench.data.quest_job(n)) for n in (10 * baskets, baskets))
    return ratio(larger, base, 10, same_answer=False)


def more_items(bench: Bench) -> Row:
    base = bench.query(quest(100_000)(bench))
    return ratio(bench.query(_many_items(bench)), base, 10, same_answer=False)


def huge_baskets(bench: Bench) -> Row:
    base = _many_items(bench)
    huge = bench.data.select("huge", HUGE_BASKETS.format(first=bench.baskets(100_000)))
    mixed = replace(base, files=(*base.files, huge))
    return ratio(bench.query(mixed), bench.query(base), same_answer=False)


def threads(bench: Bench) -> Row:
    job = quest(1_000_000)(bench)
    return ratio(bench.query(job.given(threads=2)), bench.query(job.given(threads=1)), 0.625)


def _many_items(bench: Bench) -> Job:
    """At a tenth of the support, ten times as many items are frequent."""
    baskets = bench.baskets(100_000)
    files = bench.data.quest(baskets // 10, parts=10, quest=MANY_ITEMS)
    return Job(files).given(min_support=max(data.QUEST_SUPPORT / 10, 20 / baskets))


SCALING = Table(
    "scaling",
    "First mine of other data",
    "More public data sets against the fastest peer, and how incdb's own time and memory change "
    "with the size and shape of Quest data.",
    {
        "groceries": partial(against_peers, public("groceries"), None, small=True),
        "T10I4D100K": partial(against_peers, public("T10I4D100K"), 3),
        "adult's rules with one item on the right": adult_rules,
        "1M baskets, against 100K": more_baskets,
        "10,000 items, against 1,000": more_items,
        "five baskets of 5,000 items added to those": huge_baskets,
        "two threads, against one": threads,
        "10M baskets in 1GB, against no limit": partial(in_one_gigabyte, quest(10_000_000), None),
    },
)
