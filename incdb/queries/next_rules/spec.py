"""The options of `next_rules`."""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.errors import UsageError
from incdb.messages import Message
from incdb.queries.next_rules.presentation import PRESENTATION
from incdb.queries.options import FLAG, option, unchecked
from incdb.queries.rules.spec import RuleSpec

_LONGEST_OVER_SHORTEST = 1.12
"""How much compared periods may differ in length. This allows March against February."""


@dataclass(frozen=True, kw_only=True)
class NextRules(RuleSpec):
    query = "next_rules"
    help = "Find rules about what customers buy on their next visit."
    miner = "incdb.queries.next_rules.miner:NextRuleMiner"
    presentation = PRESENTATION
    # The tracked sets have two ids for each item, so `border` and `tracked` cannot show them.
    analyses = ("compare", "digest", "ceiling")
    follows_customers = True

    within: str | int | None = option(
        unchecked("TIME"),
        "Look at all of the customer's baskets within this time, such as '14 days', and not "
        "just the next one.",
    )
    first_time: bool = option(
        FLAG, "Predict only items that the customer has not bought before.", False
    )

    @property
    def has_separate_sides(self) -> bool:
        return True

    @property
    def depends_on_newest_time(self) -> bool:
        return isinstance(self.within, str)  # a whole-number time is never in the future

    def check_periods(self, *lengths: int) -> None:
        if not self.within and max(lengths) > _LONGEST_OVER_SHORTEST * min(lengths):
            raise UsageError(
                Message(
                    "Next rules follow customers only inside each period, so periods of "
                    "unlike length would differ even if nothing had changed. Give "
                    "next_rules a {within} that is shorter than both, or make them equally "
                    "long."
                )
            )

    def describe_baskets(self) -> dict[str, str]:
        later = "the customer's next basket. Only baskets that have one are counted"
        if self.within is not None:
            later = (
                f"the customer's baskets within {self.within}. Only baskets at least that "
                "much older than the newest are counted"
            )
        return {"Later": f"first purchases in {later}" if self.first_time else later}

    def describe_thresholds(self, count: int, whose: str | None) -> Iterator[str]:
        return super().describe_thresholds(count, whose or "the counted")

    def describe_plan(self) -> Iterator[str]:
        later = f"baskets within {self.within}" if self.within else "next basket"
        yield f"Each basket is mined together with its customer's {later}."
        if self.first_time:
            yield "Of the later items, only those that the customer had never bought are kept."

    @property
    def no_baskets_note(self) -> str:
        if self.within:
            return f"No basket is {self.within} older than the newest. " + Message(
                "Try a shorter {within}."
            )
        return "No customer has two baskets."

    @property
    def empty_period_advice(self) -> str:
        if not self.within:
            return "Next rules count only those whose next one is in the same period."
        return Message(
            "Next rules count only those {} older than the newest of their period: give a "
            "longer period, or a shorter {within}.",
            self.within,
        )
