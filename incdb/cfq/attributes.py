"""Attributes, their types, and the values that they can be compared with."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from typing import Any
from uuid import UUID

_BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}
_COMPARED_AS = {
    "FLOAT": "DOUBLE",
    "TIMESTAMP_S": "TIMESTAMP",
    "TIMESTAMP_MS": "TIMESTAMP",
    "TIMESTAMP_NS": "TIMESTAMP",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMPTZ",
    "JSON": "VARCHAR",
}
_DESCRIPTIONS = {
    "DOUBLE": "numbers",
    "VARCHAR": "text",
    "BOOLEAN": "true or false",
    "DATE": "dates",
    "TIMESTAMP": "timestamps without a time zone",
    "TIMESTAMPTZ": "timestamps with a time zone",
    "TIME": "times of day",
    "UUID": "UUIDs",
    "BLOB": "bytes",
}


def attribute_column(name: str) -> str:
    """The name of an attribute's column in the catalog, which is the table of all items."""
    return f"info.{name}"


@dataclass(frozen=True)
class FixedPoint:
    """The values of an integer or decimal type: from `low` to `high`, in units of 10^-scale."""

    low: int
    high: int
    scale: int = 0

    @staticmethod
    @cache
    def of(sql_type: str) -> "FixedPoint | None":
        if match := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", sql_type):
            high = 10 ** int(match[1]) - 1
            return FixedPoint(-high, high, int(match[2]))
        if bits := _BITS.get(sql_type):
            return FixedPoint(-(1 << bits - 1), (1 << bits - 1) - 1)
        if bits := _BITS.get(sql_type.removeprefix("U")):
            return FixedPoint(0, (1 << bits) - 1)
        return None

    def units(self, value: Decimal) -> int | None:
        """The value in units, or None if the type cannot hold it."""
        numerator, denominator = value.as_integer_ratio()
        units, rest = divmod(numerator * 10**self.scale, denominator)
        return int(units) if not rest and self.low <= units <= self.high else None

    def exact_comparison(self, op: str, value: Decimal) -> tuple[str, int]:
        """An equivalent comparison with a value that the type can hold, as (operator, units).

        For an integer type, `< 2.5` becomes `<= 2`. This keeps SQL from rounding the value.
        """
        if (units := self.units(value)) is not None:
            return op, units
        numerator, denominator = value.as_integer_ratio()
        below = min(numerator * 10**self.scale // denominator, self.high)
        if op in ("=", "!=") or below < self.low:
            return (">=" if op in ("!=", ">", ">=") else "<"), self.low
        return ("<=" if op in ("<", "<=") else ">"), below

    def text(self, units: int) -> str:
        return format(Decimal(f"{units}e-{self.scale}"), "f")


@dataclass(frozen=True)
class Attribute:
    """A column of `item_info`, or the item itself if `name` is None."""

    name: str | None
    stored_type: str
    repeats: bool = False
    """Whether an item may be on both sides of a rule, as when the sides are in two baskets."""
    side: str | None = None
    """For an item, the side of a rule whose items have a type and a column of their own."""

    @property
    def is_identity(self) -> bool:
        """Whether its value is different for every item of a set."""
        return self.name is None and not self.repeats

    @property
    def column(self) -> str:
        if self.name is not None:
            return attribute_column(self.name)
        return f"{self.side}_item" if self.side else "item"

    @property
    def type(self) -> str:
        """The type in which its values are compared."""
        if self.stored_type.startswith("ENUM(") and self.stored_type.endswith(")"):
            return "VARCHAR"
        return _COMPARED_AS.get(self.stored_type, self.stored_type)

    @property
    def fixed(self) -> FixedPoint | None:
        return FixedPoint.of(self.type)

    @property
    def description(self) -> str | None:
        """Its kind of value in words, such as "dates". None if constraints cannot compare it."""
        return "numbers" if self.fixed else _DESCRIPTIONS.get(self.type)


def convert(value: object, sql_type: str) -> Any:
    """Convert a value for comparison with this type. Raises ValueError if it does not fit."""
    match sql_type, value:
        case ("VARCHAR", str()) | ("BOOLEAN", bool()) | ("BLOB", bytes()) | ("UUID", UUID()):
            return value
        case "DOUBLE", Decimal() if math.isfinite(value):
            return float(value)
        case "BLOB", str():
            return value.encode()
        case "UUID", str():
            return UUID(value)
        case "TIME", str() | time():
            if (clock := time.fromisoformat(str(value))).tzinfo is None:
                return clock
        case "DATE" | "TIMESTAMP" | "TIMESTAMPTZ", str() | date():
            return _date_or_timestamp(datetime.fromisoformat(str(value)), sql_type)
        case _, Decimal() if FixedPoint.of(sql_type):
            return value
    raise ValueError(value)


def _date_or_timestamp(moment: datetime, sql_type: str) -> date:
    if sql_type == "TIMESTAMPTZ" or (sql_type == "TIMESTAMP" and moment.tzinfo is None):
        return moment
    if moment.tzinfo is None and moment.time() == time():
        return moment.date()
    raise ValueError(moment)
