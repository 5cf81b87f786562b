"""Converts a user's items to the source's type, and basket ids back to their own columns."""

from collections.abc import Iterable, Mapping
from typing import TypeGuard

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, join, name, sql
from incdb.errors import UsageError
from incdb.mining.scope import label_hint
from incdb.sources.lines.source import Source
from incdb.sources.types import is_number


def listed(items: object) -> list[object]:
    """One basket's items as a list. A single item may be given without a list."""
    values = list(items) if is_many(items) else [items]
    if isinstance(items, Mapping) or any(value is None or is_many(value) for value in values):
        raise UsageError(f"items must be a list of items, such as ['milk'], not {items!r:.80}.")
    return values


def given_items(engine: Engine, items: object, item_type: str) -> Table:
    """A table of the distinct `item`s in the source's type. One that cannot be cast is NULL."""
    rounds = is_number(item_type) and item_type != "FLOAT"
    select = sql("analysis/recommend:given_items", type=Sql(item_type), rounds=rounds)
    return engine.make("given", select, {"texts": list(map(_as_text, listed(items)))})


def on_labels(engine: Engine, items: object, labelled: Sql) -> tuple[str, ...]:
    """A note for each of a user's `items` that is really the label of a `labelled` item."""
    known = engine.held("labelled", labelled)
    hints = {text: label_hint(engine, known, text) for text in map(_as_text, listed(items))}
    return tuple(f"There is no item {text!r}.{hint}" for text, hint in hints.items() if hint)


def tid_columns(source: Source) -> Sql:
    """Selects `tid` under its names in the source, or as `row` if each row is a basket."""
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
