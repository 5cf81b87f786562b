"""What a user asks for, checked and exact."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil, nextafter
from typing import Any

from incdb.arguments import positive_int, ratio
from incdb.errors import UsageError
from incdb.sources.types import each, parts
from incdb.storage.per_segment import PerSegment

_ROWS = {
    "itemsets": ("itemset", ("itemset",)),
    "rules": ("rule", ("lhs", "rhs")),
    "related": ("pair", ("item", "related")),
    "substitutes": ("pair", ("itemset",)),
    "next_rules": ("rule", ("lhs", "rhs")),
}
"""For each kind of query, what a row is called and the columns that tell one from another."""


@dataclass(frozen=True)
class Scoring:
    """How `related` scores an item's partners, and how many it keeps."""

    n: int = 20
    discount: float = 0.8
    shrink: float = 20
    damping: float = 0.25

    def given(self, **arguments: object) -> "Scoring":
        """The same with those of a user's arguments that are not None."""
        checked: dict[str, Any] = {
            name: positive_int(value, name)
            if name == "n"
            else float(Fraction(ratio(value, name) or 0))
            for name, value in arguments.items()
            if value is not None
        }
        scoring = replace(self, **checked)
        if scoring.damping > 2:
            raise UsageError(f"damping must be from 0 to 2, not {scoring.damping:g}.")
        return scoring


@dataclass(frozen=True)
class Substitution:
    """Which pairs `substitutes` gives. The numbers are the text of a fraction."""

    within: str
    min_expected: str
    max_lift: str


@dataclass(frozen=True)
class Sequel:
    """What `next_rules` takes to follow a basket: the next one, or all `within` some time."""

    within: str | int | None = None


@dataclass(frozen=True)
class Question:
    """Shares are held as the text of a fraction, so that none is ever rounded."""

    min_support: str | None = None
    min_count: int | None = None
    min_confidence: str | None = None
    """None when the question is for itemsets."""
    where: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    """As `cfq.dump_params` gives them."""
    kind: str = "all"
    min_lift: str | None = None
    redundant: bool = True
    top: int | None = None
    per: str | None = None
    rank_by: str = "count"
    measures: tuple[str, ...] = ()
    by: str | tuple[str, ...] | None = None
    label: str | None = None
    """The column of the item info whose values are shown beside the items."""
    attributes: tuple[str, ...] = field(default=(), compare=False)
    """The columns of the item info that `where` reads."""
    scoring: Scoring | None = None
    """Given when the question is for related items."""
    substitution: Substitution | None = None
    sequel: Sequel | None = None
    min_customers: int | None = None
    adjust: tuple[str, ...] = ()
    """The strata: `size`, periods, and columns of the source."""

    def __post_init__(self) -> None:
        if self.substitution and (self.min_support, self.min_count) != (None, 1):
            raise UsageError("substitutes has no min_support or min_count, but min_expected.")
        if self.scoring and self.min_support:
            raise UsageError("related has no min_support. To leave out rare pairs, use min_count.")
        if self.scoring and self.scoring.discount > (self.min_count or 1):
            raise UsageError("discount must be at most min_count, or a score would be negative.")
        is_twice = self.min_support is not None and self.min_count is not None and not self.by
        if is_twice or not (self.has_threshold or self.top):
            raise UsageError(
                "Give one of min_support (a share of the baskets, such as 0.01) and min_count, "
                "or ask for the most frequent with top."
            )
        if not self.top and (self.per or self.rank_by != "count"):
            raise UsageError("per and rank_by say which rows top keeps, so give top too.")
        if not self.has_threshold and (self.per or self.rank_by != "count"):
            raise UsageError("With per or rank_by, top needs min_support or min_count as well.")
        if not self.has_threshold and self.kind == "maximal":
            raise UsageError(
                "What is maximal depends on a threshold: give min_support or min_count."
            )

    @property
    def has_threshold(self) -> bool:
        """If not, the question is for the `top` most frequent rows."""
        return self.min_support is not None or self.min_count is not None

    @property
    def is_rules(self) -> bool:
        return self.min_confidence is not None

    @property
    def query(self) -> str:
        """The kind of query, by the name of the method that makes it.

        `fresh.mine` answers each kind, and `StoredView.upkeep` keeps each exact.
        """
        if self.scoring:
            return "related"
        if self.substitution:
            return "substitutes"
        if self.sequel:
            return "next_rules"
        return "rules" if self.is_rules else "itemsets"

    @property
    def has_sides(self) -> bool:
        """Whether `where` may speak of `lhs` and `rhs`."""
        return self.identity[-1] != "itemset"

    @property
    def noun(self) -> str:
        return _ROWS[self.query][0]

    @property
    def identity(self) -> list[str]:
        """The columns that tell one row of the answer from another."""
        return [*each(self.by), *_ROWS[self.query][1]]

    @property
    def item_columns(self) -> tuple[str, ...]:
        return _ROWS[self.query][1]

    @property
    def analyses(self) -> tuple[str, ...]:
        """The methods that can analyse this kind of query."""
        return {
            "itemsets": ("compare", "digest", "contrast", "trends"),
            "rules": ("compare", "digest", "contrast"),
            "next_rules": ("compare", "digest"),
        }.get(self.query, ())

    @property
    def compared_measures(self) -> tuple[str, ...]:
        """The measures that a comparison shows for each side."""
        return ("count", "support", "confidence", "lift") if self.is_rules else ("count", "support")

    @property
    def empty_period_advice(self) -> str:
        """What an error adds when a compared period has no baskets."""
        if not self.sequel:
            return "baskets.summary() shows the time that they span."
        if not self.sequel.within:
            return "Next rules count only those whose next one is in the same period."
        return (
            f"Next rules count only those {self.sequel.within} older than the newest of their "
            "period: give a longer period, or a shorter within."
        )

    def check_periods(self, *lengths: int) -> None:
        """Fail if periods of these lengths cannot be compared. March and February can."""
        if self.sequel and not self.sequel.within and max(lengths) > 1.12 * min(lengths):
            raise UsageError(
                "Next rules follow customers only inside each period, so periods of unlike length "
                "would differ even if nothing had changed. Give next_rules a within that is "
                "shorter than both, or make them equally long."
            )

    @property
    def segment_noun(self) -> str:
        """What a segment is called, such as `store` or `(store, month)`."""
        return self.by if isinstance(self.by, str) else f"({', '.join(each(self.by))})"

    def by_columns(self, by_value: str = "by_value") -> dict[str, str]:
        """SQL for each column of `by`, given that for a segment's whole value."""
        columns = each(self.by)
        return dict(zip(columns, parts(by_value, len(columns)), strict=True))

    def threshold(self, baskets: int) -> int:
        """The least count that is frequent among this many baskets."""
        return max(self.min_count or 1, ceil(float_lower_bound(self.min_support) * baskets))

    def thresholds(self, baskets: PerSegment) -> PerSegment:
        return baskets.scaled(float_lower_bound(self.min_support), self.min_count or 1)


def float_lower_bound(threshold: str | None) -> Fraction:
    """The least number that passes a threshold. It is 0 where there is none.

    A float stands for every number that rounds to it. So 1/11 passes `1 / 11`, which is a little
    more, and so does any row pass its own reported support, confidence or lift.
    """
    exact = Fraction(threshold or 0)
    if not 0 < exact < 2**53 or Fraction(repr(near := float(exact))) != exact:
        return exact
    return (Fraction(near) + Fraction(nextafter(near, 0))) / 2
