"""What differs between the warehouses of the stateful test: types, values and settings."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pyarrow as pa
from random_constraints import ITEMS


class Kind(NamedTuple):
    """A column's type, and its different values for 0, 1, 2 and so on."""

    type: pa.DataType
    value: Callable


def listed(type, *first):
    """These values, and then plain ones."""
    return Kind(type, lambda n: first[n] if n < len(first) else f"no. {n}")


def colliding(n):
    """DuckDB's `hash` is the same for the first two."""
    return ["SKU-0008-SIZE-02", "SKU-0003-SIZE-09"][n] if n < 2 else f"SKU-{n:04}-SIZE-{n % 10:02}"


def around_zero(n):
    return (n + 1) // 2 * (-1) ** n


VALUES = {
    "counted": Kind(pa.int64(), lambda n: n + 1),
    "around zero": Kind(pa.int64(), around_zero),
    "scattered": Kind(pa.int32(), lambda n: (n + 1) * 48_271_003 % (2**31 - 1) - 2**30),
    "huge": Kind(pa.int64(), lambda n: 2**63 - 1 - n // 2 if n % 2 else n // 2 - 2**63),
    "unsigned": Kind(pa.uint64(), lambda n: 2**64 - 1 - n),
    "decimal": Kind(pa.decimal128(38, 2), lambda n: Decimal(f"{10**30 + n}e-2")),
    "double": Kind(pa.float64(), lambda n: around_zero(n) / 4),
    "date": Kind(pa.date32(), lambda n: date(1970, 1, 1) + timedelta(around_zero(n))),
    "letters": listed(pa.string(), *ITEMS),
    "colliding text": Kind(pa.string(), colliding),
    "awkward text": listed(pa.string(), "Tea", "tea", "", "it's", "tea ", "Null", "é", "e\u0301"),
}
TIMES = {"timestamp": pa.timestamp("us"), "with zone": pa.timestamp("us", "UTC")}
SHAPES = {
    "lines": {"tid": "tid", "item": "item"},
    "composite tid": {"tid": ["till", "receipt"], "item": "item"},
    "lists": {"tid": "tid", "item": "items"},
    "lists without tid": {"item": "items"},
}
SETTINGS = {
    "TimeZone": ["UTC", "America/New_York", "Asia/Tokyo"],
    "integer_division": [False, True],
    "default_collation": ["", "nocase"],
    "default_order": ["asc", "desc"],
    "default_null_order": ["nulls_last", "nulls_first"],
    "preserve_insertion_order": [True, False],
}
"""The first value of each is the usual one."""


def since_the_fourth(row, settings):
    zone = row["ts"] and row["ts"].tzinfo and ZoneInfo(settings["TimeZone"])
    return row["ts"] and row["ts"] >= datetime(2024, 1, 4, tzinfo=zone)


FILTERS = {
    None: lambda row, settings: True,
    "quantity > 0": lambda row, settings: row["quantity"] > 0,
    "quantity / 2 > 0": lambda row, settings: row["quantity"] > settings["integer_division"],
    "status = 'sold'": lambda row, settings: (
        (row["status"].lower() if settings["default_collation"] else row["status"]) == "sold"
    ),
    "ts >= '2024-01-04'": since_the_fourth,
}
"""Each `row_filter`, and what it means under given settings."""


@dataclass(frozen=True)
class Traits:
    tids: str = "counted"
    items: str = "letters"
    segments: str | None = None
    """The values of the column `store`, if views may be `by` it."""
    time: str = "timestamp"
    row_filter: str | None = None
    max_size: int | None = None
    threads: int = 1
    """DuckDB's."""
    has_rivals: bool = False
    """Whether Python threads read, write and refresh at the same time."""
    varies_settings: bool = False
    varies_schemas: bool = False
    has_typos: bool = False
    """Whether a line may be dated decades ahead."""

    @classmethod
    def plain(cls, rng):
        return cls(row_filter=rng.choice([None, "quantity > 0"]), max_size=rng.choice([None, 4]))

    @classmethod
    def draw(cls, rng):
        return cls(
            *rng.choices(list(VALUES), k=3),
            time=rng.choice(list(TIMES)),
            row_filter=rng.choice([None, *FILTERS]),
            max_size=rng.choice([None, None, 4]),
            threads=rng.choice([1, 1, 1, 1, 2, 4]),
            has_rivals=rng.random() < 0.25,
            varies_settings=rng.random() < 0.5,
            varies_schemas=rng.random() < 0.5,
            has_typos=rng.random() < 0.5,
        )

    def schema(self):
        tid, item = VALUES[self.tids].type, VALUES[self.items].type
        return pa.schema(
            {
                "tid": tid,
                "till": pa.string(),
                "receipt": tid,
                "item": item,
                "items": pa.list_(item),
                "ts": TIMES[self.time],
                "store": VALUES[self.segments or "counted"].type,
                "customer": pa.int64(),
                "channel": pa.string(),
                "quantity": pa.int32(),
                "status": pa.string(),
                "part": pa.int32(),
            }
        )
