"""What the search and the constraint need to know of a query, whatever its kind."""

from collections.abc import Mapping
from fractions import Fraction
from math import ceil, nextafter
from typing import TYPE_CHECKING, Any, ClassVar

from incdb.sources.types import parts

if TYPE_CHECKING:
    from incdb.storage.per_segment import PerSegment

LAUNCH_FLOOR = 10
"""The default `min_count` with `since_launch`. Without a floor, any new item's basket is a rule."""


class Question:
    """The base of every spec in `incdb.queries`, which overrides the defaults that apply to it.

    Shares are held as the text of a fraction, such as "7/25", so that none is ever rounded.
    """

    noun: ClassVar[str]
    """What a row of the answer is called, such as "rule"."""
    has_sides: ClassVar[bool] = False
    """Whether `where` may refer to `lhs` and `rhs`."""
    has_single_item_sides: ClassVar[bool] = False
    """Whether each side is one item, so that `rhs.price <= lhs.price` has a meaning."""
    has_optional_lhs: ClassVar[bool] = False
    """Whether `lhs` may be empty, in which case a row fails a `where` that mentions it."""
    has_repeated_items: ClassVar[bool] = False
    """Whether a row may have one item several times."""
    needs_side_counts: ClassVar[bool] = False
    """Whether the answer needs the count of each side, even if the side fails the constraint."""

    where: str | None
    params: dict[str, Any]
    """The values of the `$names` in `where`, as `cfq.dump_params` returns them."""
    by: tuple[str, ...]
    label: str | None
    """The column of the item info whose values are shown beside the items."""

    min_support: str | None = None
    min_count: int | None = None
    min_confidence: str | None = None
    min_customers: int | None = None
    top: int | None = None
    kind: str = "all"
    """Which frequent itemsets are wanted: "all", "closed" or "maximal"."""
    adjust: tuple[str, ...] = ()
    """The strata within which counts are expected: "size", periods, and columns of the source."""
    since_launch: bool = False
    """Whether each set is measured only in the baskets since its newest item was first sold."""

    def item_types(self, stored: str, attributes: Mapping[str, str]) -> dict[str, str]:
        """The type of the items in "s", and in "lhs" or "rhs" if that side has another.

        `stored` is the type of the source's items, and `attributes` has those of the item info.
        """
        return {"s": stored}

    @property
    def least_count(self) -> int:
        """No row has a lower count, however few baskets there are."""
        return self.min_count or (LAUNCH_FLOOR if self.since_launch else 1)

    @property
    def needs_subset_counts(self) -> bool:
        """Whether a row's measures depend on the counts of its set's subsets."""
        return self.has_sides

    @property
    def has_separate_sides(self) -> bool:
        """Whether the dictionary's column `cfq.IS_NEXT` confines each id to one side of a rule."""
        return False

    @property
    def has_threshold(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    @property
    def segment_noun(self) -> str:
        """What a segment is called, such as `store` or `(store, month)`."""
        return self.by[0] if len(self.by) == 1 else f"({', '.join(self.by)})"

    def by_columns(self, by_value: str = "by_value") -> dict[str, str]:
        """SQL for each column of `by`, given the SQL for a segment's whole value."""
        return dict(zip(self.by, parts(by_value, len(self.by)), strict=True))

    def threshold(self, baskets: int) -> int:
        """The lowest count that is frequent among this many baskets."""
        return max(self.least_count, ceil(float_lower_bound(self.min_support) * baskets))

    def thresholds(self, baskets: "PerSegment") -> "PerSegment":
        return baskets.scaled(float_lower_bound(self.min_support), self.least_count)


def float_lower_bound(threshold: str | None) -> Fraction:
    """The lowest number that passes a threshold, or 0 if there is no threshold.

    A float stands for every number that rounds to it. The float `1 / 11` is slightly more than
    one eleventh, yet a support of one eleventh passes it. In this way every row passes a
    threshold equal to its own reported support, confidence or lift.
    """
    exact = Fraction(threshold or 0)
    if not 0 < exact < 2**53 or Fraction(repr(near := float(exact))) != exact:
        return exact
    return (Fraction(near) + Fraction(nextafter(near, 0))) / 2
