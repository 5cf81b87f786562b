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
_ALIKE = {
    "FLOAT": "DOUBLE",
    "TIMESTAMP_S": "TIMESTAMP",
    "TIMESTAMP_MS": "TIMESTAMP",
    "TIMESTAMP_NS": "TIMESTAMP",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMPTZ",
    "JSON": "VARCHAR",
}
_HOLDS = {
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
    """The catalog's column for an attribute."""
    return f"info.{name}"


@dataclass(frozen=True)
class Grid:
    """The values of an integer or decimal type: `low` to `high` in units of 10^-scale."""

    low: int
    high: int
    scale: int = 0

    @staticmethod
    @cache
    def of(sql_type: str) -> "Grid | None":
        if match := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", sql_type):
            high = 10 ** int(match[1]) - 1
            return Grid(-high, high, int(match[2]))
        if bits := _BITS.get(sql_type):
            return Grid(-(1 << bits - 1), (1 << bits - 1) - 1)
        if bits := _BITS.get(sql_type.removeprefix("U")):
            return Grid(0, (1 << bits) - 1)
        return None

    def units(self, value: Decimal) -> int | None:
        """The value in units, or None if the type cannot hold it."""
        top, bottom = value.as_integer_ratio()
        units, rest = divmod(top * 10**self.scale, bottom)
        return int(units) if not rest and self.low <= units <= self.high else None

    def snap(self, op: str, value: Decimal) -> tuple[str, int]:
        """The same comparison against a value that the type can hold, so that none is rounded."""
        if (units := self.units(value)) is not None:
            return op, units
        top, bottom = value.as_integer_ratio()
        below = min(top * 10**self.scale // bottom, self.high)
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
    """Whether an item may be on both sides of a rule, as in `next_rules`."""

    @property
    def is_identity(self) -> bool:
        """Whether no two members of a set have one value."""
        return self.name is None and not self.repeats

    @property
    def column(self) -> str:
        return "item" if self.name is None else attribute_column(self.name)

    @property
    def type(self) -> str:
        """The type in which its values are compared."""
        if self.stored_type.startswith("ENUM(") and self.stored_type.endswith(")"):
            return "VARCHAR"
        return _ALIKE.get(self.stored_type, self.stored_type)

    @property
    def grid(self) -> Grid | None:
        return Grid.of(self.type)

    @property
    def holds(self) -> str | None:
        """What it holds, in words. None for a type that the language has no values for."""
        return "numbers" if self.grid else _HOLDS.get(self.type)


def convert(value: object, sql_type: str) -> Any:
    """The value as an attribute of that type holds it. Raises ValueError if it is another kind."""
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
            return _moment(datetime.fromisoformat(str(value)), sql_type)
        case _, Decimal() if Grid.of(sql_type):
            return value
    raise ValueError(value)


def _moment(moment: datetime, sql_type: str) -> date:
    if sql_type == "TIMESTAMPTZ" or (sql_type == "TIMESTAMP" and moment.tzinfo is None):
        return moment
    if moment.tzinfo is None and moment.time() == time():
        return moment.date()
    raise ValueError(moment)
