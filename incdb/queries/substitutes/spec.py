"""The options of `substitutes`."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from incdb.arguments import invalid
from incdb.messages import Message
from incdb.queries.options import ADJUST, RATIO, REQUIRED, option, to_float, unchecked
from incdb.queries.spec import Spec
from incdb.queries.substitutes.presentation import PRESENTATION


@dataclass(frozen=True, kw_only=True)
class Substitutes(Spec):
    query = "substitutes"
    help = "Find similar items that are rarely in the same basket."
    miner = "incdb.queries.substitutes.miner:SubstituteMiner"
    presentation = PRESENTATION
    noun = "pair"
    item_columns = ("itemset",)

    within: str = option(
        unchecked("COLUMN"),
        "Pair only items with the same value in this column of --item-info, such as a category.",
        REQUIRED,
    )
    min_expected: str = option(
        RATIO,
        "Consider only pairs that chance alone would put in at least this many baskets. The "
        "default is 5.",
        5,
    )
    max_lift: str = option(
        RATIO,
        "The maximum ratio of a pair's count to the count expected by chance. The default is 0.5.",
        0.5,
    )
    adjust: tuple[str, ...] = ADJUST.field()

    def __post_init__(self) -> None:
        if not isinstance(self.within, str):
            raise invalid(self.within, "within", Message("the name of a column of {item_info}"))
        if not Fraction(self.min_expected):
            raise invalid(0, "min_expected", "a number above 0")

    def describe_thresholds(self, count: int, whose: str | None) -> Iterator[str]:
        yield f"two items of the same {self.within}"
        yield f"an expected count of at least {to_float(self.min_expected):g}"
        yield f"a lift of at most {to_float(self.max_lift):g}"

    def describe_plan(self) -> Iterator[str]:
        yield from super().describe_plan()
        yield f"The pairs of one {self.within} that chance would bring together are counted."
