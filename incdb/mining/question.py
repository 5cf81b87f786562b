"""What a user asks for, checked and exact."""

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from math import ceil, isfinite
from numbers import Integral, Real
from typing import Any

from incdb.errors import UsageError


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

    def __post_init__(self) -> None:
        if (self.min_support is None) == (self.min_count is None):
            raise UsageError(
                "Give one of min_support (a share of the baskets, such as 0.01) and min_count."
            )

    @property
    def is_rules(self) -> bool:
        return self.min_confidence is not None

    def threshold(self, baskets: int) -> int:
        """The least count that is frequent among this many baskets."""
        return self.min_count or max(1, ceil(Fraction(self.min_support or 0) * baskets))


def share(value: object, argument: str, *, zero: bool = False) -> str | None:
    """A number up to 1 as the fraction that was typed: 0.28 is 7/25, unlike its float."""
    if value is None:
        return None
    if isinstance(value, Real | Decimal) and not isinstance(value, bool) and isfinite(value):
        exact = Fraction(str(value))
        if 0 < exact <= 1 or (zero and exact == 0):
            return str(exact)
    span = "from 0 to 1" if zero else "above 0 and at most 1"
    hint = " For a number of baskets, use min_count." if argument == "min_support" else ""
    raise UsageError(f"{argument} must be a number {span} (0.05 means 5%), not {value!r}.{hint}")


def whole(value: object, argument: str) -> int | None:
    if value is None:
        return None
    if isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) < 2**62:
        return int(value)
    raise UsageError(f"{argument} must be a whole number, 1 or more, not {value!r}.")
