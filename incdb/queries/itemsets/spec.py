"""The options of `itemsets`."""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.errors import UsageError
from incdb.queries.frequent.spec import FrequentSpec
from incdb.queries.itemsets.presentation import PRESENTATION
from incdb.queries.options import TRIMMING, choice, option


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
        "all, closed or maximal itemsets.",
        "all",
        panel=TRIMMING,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind == "maximal" and not self.has_threshold:
            message = "What is maximal depends on a threshold: give min_support or min_count."
            raise UsageError(message, argument="kind", value=self.kind)

    def describe_kept(self) -> Iterator[str]:
        if self.kind != "all":
            yield f"only {self.kind} itemsets"
        if self.top:
            yield f"the top {self.top:,} by {self.rank_by}, with ties"
