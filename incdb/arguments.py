"""Checks of single arguments. Each returns the value in the form that incdb stores."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Integral, Real

from incdb.errors import UsageError


def share(value: object, argument: str, *, zero: bool = False) -> str | None:
    """A number up to 1 as the fraction that was typed: 0.28 is 7/25, unlike its float."""
    if value is None:
        return None
    exact = _as_typed(value)
    if exact is not None and (0 < exact <= 1 or (zero and exact == 0)):
        return str(exact)
    span = "from 0 to 1" if zero else "above 0 and at most 1"
    hint = " For a number of baskets, use min_count." if argument == "min_support" else ""
    raise UsageError(f"{argument} must be a number {span} (0.05 means 5%), not {value!r}.{hint}")


def ratio(value: object, argument: str) -> str | None:
    """A number that is not negative, as the fraction that was typed."""
    if value is None:
        return None
    exact = _as_typed(value)
    if exact is None or exact < 0:
        raise UsageError(f"{argument} must be a number, 0 or more, not {value!r}.")
    return str(exact)


def one_of(value: object, choices: Sequence[str], argument: str) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise UsageError(f"{argument} must be one of {', '.join(map(repr, choices))}; not {value!r}.")


def positive_int(value: object, argument: str) -> int | None:
    if value is None:
        return None
    if isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) < 2**62:
        return int(value)
    raise UsageError(f"{argument} must be a whole number, 1 or more, not {value!r}.")


def _as_typed(value: object) -> Fraction | None:
    if isinstance(value, Real | Decimal) and not isinstance(value, bool) and isfinite(value):
        return Fraction(str(value))
    return None
