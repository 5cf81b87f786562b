"""The options that itemsets, rules and next rules share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from incdb.errors import UsageError
from incdb.messages import Message
from incdb.queries.options import (
    COUNT,
    MIN_COUNT,
    MIN_LIFT,
    MIN_SUPPORT,
    SHARE,
    SUMS,
    TRIMMING,
    choice,
    option,
    to_float,
)
from incdb.queries.spec import Spec, percent
from incdb.wording import counted

RANK_BY_HELP = "The measure by which --top chooses rows, such as count or lift."


@dataclass(frozen=True, kw_only=True)
class FrequentSpec(Spec):
    min_support: str | None = MIN_SUPPORT.field()
    min_count: int | None = MIN_COUNT.field()
    min_customers: int | None = option(
        COUNT, "The minimum number of different customers. It needs --customer."
    )
    max_support: str | None = option(
        SHARE,
        "Leave out the results that are in a greater share of the baskets than this.",
        panel=TRIMMING,
        alterable=True,
    )
    top: int | None = option(
        COUNT,
        "Keep only this many rows, and any that tie with the last. If they are ranked by count, "
        "you need no --min-support or --min-count.",
        panel=TRIMMING,
    )
    rank_by: str = option(
        choice("MEASURE", "count", "support", *SUMS), RANK_BY_HELP, "count", panel=TRIMMING
    )
    min_lift: str | None = MIN_LIFT.field()

    @classmethod
    def with_implied(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not (values["min_support"] or values["min_count"] or values["top"]):
            values["min_count"] = values["min_customers"]  # each customer has at least one basket
        if values["rank_by"] == "support":
            values["rank_by"] = "count"
        return values

    def __post_init__(self) -> None:
        has_both = self.min_support and self.min_count
        if (has_both and not self.allows_floor) or not (self.has_threshold or self.top):
            raise UsageError(
                Message(
                    "Give one of {min_support} (a share of the baskets, such as 0.01) and "
                    "{min_count}, or ask for the most frequent with {top}."
                ),
                argument="min_support",
            )
        if Fraction(self.max_support or 1) < Fraction(self.min_support or 0):
            message = Message("{max_support} is below {min_support}, so no row could pass both.")
            raise UsageError(message, argument="max_support", value=self.max_support)
        if not self.is_ranked_by_count and not self.top:
            message = Message("{per} and {rank_by} say which rows {top} keeps, so give {top} too.")
            raise UsageError(message, argument="top")
        if not self.is_ranked_by_count and not self.has_threshold:
            message = Message(
                "With {per} or {rank_by}, {top} needs {min_support} or {min_count} as well."
            )
            raise UsageError(message, argument="min_support")

    @property
    def allows_floor(self) -> bool:
        """Whether `min_count` may be given with `min_support`, as a lower bound on the threshold.

        That is useful only if the threshold varies, by segment or by launch date.
        """
        return bool(self.by) or self.since_launch

    @property
    def is_ranked_by_count(self) -> bool:
        """Whether `top` simply keeps the most frequent rows."""
        return self.rank_by == "count"

    def without_top(self) -> Self:
        """This query without `top` or a support threshold, for itemsets that are already mined."""
        return replace(self, top=None, rank_by="count", min_count=1, min_support=None)

    def check_analysis(self, call: str) -> None:
        if self.since_launch and call not in ("evaluate", "recommend", "recommender"):
            raise UsageError(
                Message(
                    "{} is not for a query with {since_launch}, whose rows each have their "
                    "own baskets and their own threshold.",
                    call,
                ),
                argument="since_launch",
            )

    @property
    def no_baskets_note(self) -> str:
        return "No basket has a time." if self.since_launch else super().no_baskets_note

    def describe_baskets(self) -> dict[str, str]:
        launch = "each row in the baskets since its newest item was first sold"
        return super().describe_baskets() | ({"Measured": launch} if self.since_launch else {})

    def describe_plan(self) -> Iterator[str]:
        yield from super().describe_plan()
        if self.since_launch:
            yield "Items are ordered newest first, and a set has the threshold of its first item."

    def describe_thresholds(self, count: int, whose: str | None) -> Iterator[str]:
        if self.since_launch and self.min_support:
            yield (
                f"a count of at least {percent(self.min_support)} of the baskets since the launch "
                f"and {counted(self.least_count, 'basket')}"
            )
        else:
            yield from super().describe_thresholds(count, whose)
        if self.max_support:
            yield f"a support of at most {percent(self.max_support)}"
        yield from self.describe_measures()
        if self.min_customers:
            yield f"at least {counted(self.min_customers, 'customer')}"

    def describe_measures(self) -> Iterator[str]:
        """Phrases for the thresholds on measures such as the lift."""
        if self.min_lift:
            yield f"a lift of at least {to_float(self.min_lift):g}"
