"""A user's items and tids, as the analysis statements take them."""

from collections.abc import Iterable, Mapping
from typing import TypeGuard

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, join, name, sql
from incdb.errors import UsageError
from incdb.sources.lines.source import Source
from incdb.sources.types import is_number

COUNTS = "count AS n, lhs_count AS lhs_n, rhs_count AS rhs_n, round(count / support) AS baskets"
"""What measures are made from, out of rules as users see them."""


def listed(items: object) -> list[object]:
    """One basket's items, which may be a single one."""
    values = list(items) if is_many(items) else [items]
    if isinstance(items, Mapping) or any(value is None or is_many(value) for value in values):
        raise UsageError(f"items must be a list of items, such as ['milk'], not {items!r:.80}.")
    return values


def given_items(engine: Engine, items: object, item_type: str) -> Table:
    """A user's items, each once, as `item` of the source's type: NULL if it cannot be one."""
    rounds = is_number(item_type) and item_type != "FLOAT"
    select = sql("analysis/recommend:given_items", type=Sql(item_type), rounds=rounds)
    return engine.make("given", select, {"texts": list(map(_as_text, listed(items)))})


def tid_columns(source: Source) -> Sql:
    """A line's `tid` under the names that it has in the source, or as the number of its `row`."""
    if len(source.tid) < 2:
        return Sql(f"basket.tid AS {name(*source.tid or ['row'])}")
    return join(f"basket.tid.part{part} AS {name(c)}" for part, c in enumerate(source.tid))


def is_many(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


def _as_text(value: object) -> str:
    return (
        "".join(f"\\x{byte:02X}" for byte in value)
        if isinstance(value, bytes | bytearray)
        else str(value)
    )
