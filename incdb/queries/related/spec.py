"""The options of `related`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Self

from incdb.arguments import invalid
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.queries.options import COUNT, FLOAT, MIN_COUNT, option
from incdb.queries.related.presentation import PRESENTATION
from incdb.queries.spec import Spec
from incdb.wording import counted

_scoring = partial(option, panel="Related items", alterable=True)


@dataclass(frozen=True, kw_only=True)
class Related(Spec):
    query = "related"
    help = "Find each item's partners: the items that customers also bought."
    miner = "incdb.queries.related.miner:RelatedMiner"
    presentation = PRESENTATION
    noun = "pair"
    item_columns = ("item", "related")
    analyses = ("evaluate",)
    has_sides = has_single_item_sides = True

    min_count: int = replace(MIN_COUNT, default=1).field()
    n: int = _scoring(
        COUNT,
        "The maximum number of partners for each item. The default is 20.",
        20,
        flags=("-n", "--partners"),
    )
    discount: float = _scoring(
        FLOAT,
        "Subtracted from a pair's count, to lower the score of rare pairs. The default is 0.8.",
        0.8,
    )
    shrink: float = _scoring(
        FLOAT,
        "Added to the item's count, which divides its partners' scores. This lowers the scores "
        "of rarely sold items. The default is 20.",
        20,
    )
    damping: float = _scoring(
        FLOAT,
        "A score is divided by the partner's count to this power, from 0 to 2. This lowers the "
        "score of popular partners. The default is 0.25.",
        0.25,
    )

    def __post_init__(self) -> None:
        if self.damping > 2:
            raise invalid(self.damping, "damping", "from 0 to 2")
        if self.discount > self.min_count:
            message = Message("discount must be at most {min_count}, or a score would be negative.")
            raise UsageError(message, argument="discount", value=self.discount)

    def for_sample(self, share: Fraction) -> Self:
        return self

    def describe_kept(self) -> Iterator[str]:
        yield f"each item's {counted(self.n, 'best partner')} by score"

    def describe_plan(self) -> Iterator[str]:
        yield (
            f"Each item gets its {self.n:,} best partners, by (count - {self.discount:g}) / "
            f"((its count + {self.shrink:g}) * partner's count ** {self.damping:g})."
        )
