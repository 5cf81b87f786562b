"""Every kind of query with each of its options, to find the ones that are unexpectedly slow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks import shops
from benchmarks.bench import Bench
from benchmarks.data import Data
from benchmarks.suites.refresh import view_rows
from benchmarks.table import Case, Row, Table, ratio

Arguments = dict[str, Any]

DAYS = 3
MAX_COST = 3  # of an option, as a multiple of the query without it, unless the answer grows more

# Each shop, with the supports for its itemsets and rules, its next rules, and its sequences.
SHOPS: dict[str, tuple[Callable[[Data], shops.Shop], float, float, float]] = {
    "Coop": (shops.coop, 0.003, 0.005, 0.8),
    "Online Retail": (shops.online_retail, 0.01, 0.01, 0.03),
    "the chain": (shops.chain, 0.0005, 0.005, 0.2),
}

BY_STORE: Arguments = {"by": "store"}
SHARED: list[Arguments] = [
    {"item_info": True, "where": "max(S.price) <= 50"},
    {"item_info": True, "where": "S.type @> ['soda']"},
    {"item_info": True, "where": "sum(S.price) <= 100"},
    {"item_info": True, "label": "category"},
    {"max_size": 20},
    {"row_filter": "amount > 2"},
    {"time": "day", "window": "180 days"},
]
ANY_KIND = [BY_STORE, *SHARED]
LEVEL: Arguments = {"item_info": True, "level": "subcategory"}
COUNTED: list[Arguments] = [
    *ANY_KIND,
    LEVEL,
    {"top": 100},
    {"top": 100, "min_support": None},
    {"value": "amount"},
    {"value": "amount", "top": 100, "rank_by": "value"},
    {"customer": "customer", "min_customers": 5},
    {"max_support": 0.05},
]
RULES: list[Arguments] = [
    *COUNTED,
    {"min_lift": 2},
    {"redundant": False},
    {"top": 3, "per": "lhs"},
    {"measures": "all"},
]

# Each kind's required arguments other than the support, and the options to add one at a time.
KINDS: dict[str, tuple[Arguments, list[Arguments]]] = {
    "itemsets": ({}, [*COUNTED, {"kind": "closed"}, {"kind": "maximal"}, {"measures": "lift"}]),
    "rules": (
        {"min_confidence": 0.1},
        [
            *RULES,
            {"adjust": "size"},
            {"adjust": "store"},
            {"time": "day", "adjust": ("size", "week")},
            {"one_per_itemset": True},
            {"time": "day", "since_launch": True},
            {"item_info": True, "rhs_level": "category", "where": "count(S) <= 3"},
        ],
    ),
    "next_rules": (
        {"min_confidence": 0.1, "customer": "customer", "time": "day"},
        [*RULES, {"within": "14 days"}, {"first_time": True}],
    ),
    "sequences": (
        {"customer": "customer", "time": "day", "max_steps": 2},
        [
            *ANY_KIND,
            {"max_steps": 3},
            {"max_gap": "30 days"},
            {"within": "30 days"},
            {"contiguous": True},
            {"min_confidence": 0.5},
        ],
    ),
    # With the default n, the chain's answer by store would exceed the budget.
    "related": ({}, [BY_STORE | {"n": 5}, *SHARED, LEVEL, {"n": 100}, {"min_count": 5}]),
    "substitutes": ({"item_info": True, "within": "category"}, [*ANY_KIND, {"adjust": "size"}]),
}


def option_rows(
    shop: str, kind: str, option: Arguments, command_line: bool, bench: Bench
) -> Iterator[Row]:
    load, support, next_support, sequence_support = SHOPS[shop]
    supports = {"itemsets": support, "rules": support, "next_rules": next_support}
    supports["sequences"] = sequence_support
    required = KINDS[kind][0]
    if kind in supports:
        required = required | {"min_support": bench.support(supports[kind])}
    plain, job = (
        replace(load(bench.data).ask(kind, **arguments), command_line=command_line)
        for arguments in (required, required | option)
    )
    if option:
        ours, neighbour = bench.query(job), bench.query(plain)
        at_most = max(MAX_COST, ours.rows / max(neighbour.rows, 1))
        yield ratio(ours, neighbour, at_most, detail="query", same_answer=False)
    yield from view_rows(bench, job, DAYS, 1)


def _cases(command_line: bool) -> dict[str, Case]:
    return {
        f"{shop}, `{kind}({_written(option)})`": partial(
            option_rows, shop, kind, option, command_line
        )
        for shop in SHOPS
        for kind, (_, options) in KINDS.items()
        for option in [{}, *options]
    }


def _written(option: Arguments) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in option.items() if name != "item_info")


DESCRIPTION = (
    "A query with an option is against the same query without it. The mean of three days' "
    "refreshes, and the first build, are against the query with the option."
)
PRELOADS = ("benchmarks.product", "incdb.api.database", "incdb.cli.app")
PRELOADS += tuple(f"incdb.queries.{kind}.miner" for kind in KINDS)
SWEEP = Table("sweep", "Every option, in Python", DESCRIPTION, _cases(False), PRELOADS)
SWEEP_CLI = Table(
    "sweep-cli", "Every option, on the command line", DESCRIPTION, _cases(True), PRELOADS
)
