"""Checks of single arguments. Each returns the value in the form that incdb stores."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Integral, Real

from incdb.errors import SourceError, UsageError
from incdb.messages import Mention, Message
from incdb.wording import alternatives


def invalid(value: object, argument: str, expected: str, hint: str = "") -> UsageError:
    """The error for an argument whose value is not what is `expected`, such as "a number"."""
    message = Message("{} must be {}, not {!r:.200}.", Mention(argument), expected, value)
    return UsageError(message + (hint and " " + hint), argument=argument, value=value)


def share(value: object, argument: str, *, zero: bool = False) -> str | None:
    """A number up to 1, as the exact fraction that was typed: 0.28 gives "7/25"."""
    if value is None:
        return None
    exact = _exact_fraction(value)
    if exact is not None and (0 < exact <= 1 or (zero and exact == 0)):
        return str(exact)
    span = "from 0 to 1" if zero else "above 0 and at most 1"
    hint = Message("For a number of baskets, use {min_count}.") if argument == "min_support" else ""
    raise invalid(value, argument, f"a number {span} (0.05 means 5%)", hint)


def ratio(value: object, argument: str) -> str | None:
    """A number that is not negative, as the exact fraction that was typed."""
    if value is None:
        return None
    exact = _exact_fraction(value)
    if exact is None or exact < 0:
        raise invalid(value, argument, "a number, 0 or more")
    return str(exact)


def one_of(value: object, choices: Sequence[str], argument: str) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise invalid(value, argument, f"one of {', '.join(map(repr, choices))}")


def positive_int(value: object, argument: str) -> int | None:
    if value is None:
        return None
    if isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) < 2**62:
        return int(value)
    raise invalid(value, argument, "a whole number, 1 or more")


def flag(value: object, argument: str) -> bool:
    """Only True or False, because text such as "no" would count as true."""
    if value not in (True, False):
        raise invalid(value, argument, "True or False")
    return bool(value)


def column_names(value: object, argument: str) -> tuple[str, ...]:
    """One name or a list of names, without repeats."""
    names = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not all(isinstance(name, str) for name in names):
        raise invalid(value, argument, "the name of a column, or a list")
    return tuple(dict.fromkeys(names))


def require_attribute(column: str, argument: str, attributes: Collection[str]) -> None:
    """Fail if the item info has lost a column since a view was made with it."""
    if column.casefold() not in map(str.casefold, attributes):
        message = f"There is no longer a column {column!r} (given as {argument}) "
        message += Message("in {item_info}.{}", alternatives(column, attributes))
        raise SourceError(message, argument=argument, value=column)


def _exact_fraction(value: object) -> Fraction | None:
    if isinstance(value, Real | Decimal) and not isinstance(value, bool) and isfinite(value):
        return Fraction(str(value))
    return None
