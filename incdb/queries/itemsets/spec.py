"""The options of `itemsets`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from incdb.arguments import invalid
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.queries.frequent.spec import RANK_BY_HELP, FrequentSpec
from incdb.queries.itemsets.presentation import PRESENTATION
from incdb.queries.options import (
    MIN_LIFT,
    SINCE_LAUNCH,
    SUMS,
    TRIMMING,
    choice,
    measure_names,
    option,
)


def _check_measures(value: object, name: str) -> tuple[str, ...]:
    names = value if isinstance(value, list | tuple) else [value]
    if any(each not in ("lift", "support", "all") for each in names):
        raise invalid(value, name, "'lift' for itemsets", "The other measures are for rules.")
    return ("lift",) if {"lift", "all"} & set(names) else ()


@dataclass(frozen=True, kw_only=True)
class Itemsets(FrequentSpec):
    query = "itemsets"
    help = "Find the sets of items that are often in the same basket."
    miner = "incdb.queries.itemsets.miner:ItemsetMiner"
    presentation = PRESENTATION
    noun = "itemset"
    item_columns = ("itemset",)
    analyses = ("compare", "digest", "contrast", "trends", "ceiling", "border", "tracked")

    kind: str = option(
        choice("KIND", "all", "closed", "maximal"),
        "Which itemsets to keep: all (the default), closed (no superset has the same count) or "
        "maximal (no superset is frequent).",
        "all",
        panel=TRIMMING,
    )
    rank_by: str = option(
        choice("MEASURE", "count", "support", "lift", *SUMS), RANK_BY_HELP, "count", panel=TRIMMING
    )
    measures: tuple[str, ...] = option(
        measure_names(_check_measures), "Give 'lift' to add that column.", (), panel=TRIMMING
    )
    min_lift: str | None = replace(MIN_LIFT, alterable=False).field()  # it may add a column
    since_launch: bool = SINCE_LAUNCH.field()

    @property
    def has_lift(self) -> bool:
        """Whether the answer has the column `lift`."""
        return bool(self.measures or self.min_lift or self.rank_by == "lift")

    @property
    def needs_subset_counts(self) -> bool:
        return self.has_lift

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind == "maximal" and not self.has_threshold:
            message = Message(
                "What is maximal depends on a threshold: give {min_support} or {min_count}."
            )
            raise UsageError(message, argument="kind", value=self.kind)

    def describe_kept(self) -> Iterator[str]:
        if self.kind != "all":
            yield f"only {self.kind} itemsets"
        if self.top:
            yield f"the top {self.top:,} by {self.rank_by}, with ties"
