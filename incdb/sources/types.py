"""The column types of a source, and which conversions between types are lossless."""

import re
from dataclasses import dataclass

from incdb.errors import SourceError
from incdb.messages import Message

ZONED = "TIMESTAMP WITH TIME ZONE"

_INTEGER_BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}
_WIDER = {("FLOAT", "DOUBLE"), ("DATE", "TIMESTAMP")}


@dataclass(frozen=True)
class Types:
    tid: tuple[str, ...]
    item: str
    time: str
    segment: str | tuple[str, ...] | None = None
    """One for each column, if `by` has several."""
    details: tuple[tuple[str, str], ...] = ()
    """The name and type of each optional column of the lines, such as `customer`."""


def each(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """None, one or several names, as a tuple."""
    return (given,) if isinstance(given, str) else given or ()


def one_or_more(names: tuple[str, ...]) -> str | tuple[str, ...] | None:
    """The reverse of `each`."""
    return names[0] if len(names) == 1 else names or None


def parts(value: str, count: int) -> list[str]:
    """SQL for each of the `count` columns that are packed into a value such as `by_value`."""
    return [value] if count == 1 else [f"({value}).part{number}" for number in range(count)]


def plain(kind: str) -> str:
    """The type to read a column as. An ENUM becomes text, since the user may add values to it."""
    return "VARCHAR" if kind.startswith("ENUM(") and kind.endswith(")") else kind


def element_of(kind: str) -> str | None:
    """The type inside a list or an array, or None for any other type."""
    match = re.fullmatch(r"(.*)\[\d*\]", kind, re.DOTALL)
    return match[1] if match else None


def is_nested(kind: str) -> bool:
    return kind.endswith("]") or kind.startswith(("STRUCT", "MAP", "UNION", "VARIANT"))


def is_float(kind: str) -> bool:
    return kind in ("FLOAT", "DOUBLE")


def is_number(kind: str) -> bool:
    return is_float(kind) or _exact_range(kind) is not None


def wider(stored: str, now: str, column: str) -> str:
    """Of a column's stored type and its type now, the one that holds every value of the other."""
    if holds(stored, now):
        return stored
    if holds(now, stored):
        return now
    raise SourceError(
        f"Column {column!r} was {stored} and is now {now}. "
        + Message("Change it back, or make the view again with {REPLACE}.")
    )


def holds(wide: str, narrow: str) -> bool:
    """Whether every value of one type is also a value of another."""
    if narrow in (wide, '"NULL"') or (narrow, wide) in _WIDER:
        return True
    outer, inner = _exact_range(wide), _exact_range(narrow)
    if wide == "DOUBLE":
        outer = (-(2**53), 2**53, 0)
    if outer is None or inner is None:
        return False
    return outer[0] <= inner[0] and outer[1] >= inner[1] and outer[2] >= inner[2]


def _exact_range(kind: str) -> tuple[int, int, int] | None:
    """The lower bound, exclusive upper bound and scale of an integer or decimal type."""
    if bits := _INTEGER_BITS.get(kind):
        return -(2 ** (bits - 1)), 2 ** (bits - 1), 0
    if bits := _INTEGER_BITS.get(kind.removeprefix("U")):
        return 0, 2**bits, 0
    if match := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", kind):
        digits, scale = map(int, match.groups())
        return -(10 ** (digits - scale)), 10 ** (digits - scale), scale
    return None
