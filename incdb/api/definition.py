"""A view's definition: the arguments of `baskets`, its query and `materialize`, as one dict."""

from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from fractions import Fraction
from typing import Any

from incdb.api import settings
from incdb.errors import UsageError
from incdb.messages import Mention, Message
from incdb.sources import kinds
from incdb.sources.lines.source import Source
from incdb.sources.location import Location
from incdb.sources.missing import as_text
from incdb.sources.types import one_or_more
from incdb.storage.baskets import store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import catalog, origin
from incdb.views.catalog import Definition, ViewRecord

Arguments = dict[str, Any]

_CSV_KEYS = ("encoding", "delimiter", "decimal", "date_format", "sheet", "quote")

BASKETS_DEFAULTS: Arguments = {
    **dict.fromkeys(["source", "tid", "item", "time", "customer", "value", "anonymous"]),
    **dict.fromkeys(["item_info", "item_key", "item_info_csv", "level", "label"]),
    **dict.fromkeys(["row_filter", "max_size", "separator", "header", "fill_down", *_CSV_KEYS]),
    "layout": "long",
}
"""The arguments of `Database.baskets`, with their defaults."""

VIEW_DEFAULTS: Arguments = {
    "slack": settings.DEFAULT_SLACK,
    "strategy": "auto",
    "window": None,
    "schedule": None,
    "append_only": False,
    "keep_changes": settings.DEFAULT_KEEP_CHANGES,
    "publish": None,
}
"""The arguments of `Query.materialize` that define a view, with their defaults."""


def arguments(source: Source, definition: Definition) -> Arguments:
    """The arguments that differ from their defaults, as TOML values. A data frame is left out."""
    question = definition.question
    of_view = {key: getattr(definition, key) for key in VIEW_DEFAULTS}
    of_view["slack"] = float(Fraction(definition.slack))
    return {
        **_without_defaults(_of_baskets(source, definition), BASKETS_DEFAULTS),
        "query": question.query,
        **_plain(question.arguments()),
        **_without_defaults(of_view, VIEW_DEFAULTS),
    }


def as_typed(source: Source, definition: Definition) -> Arguments:
    """The same, with each table's name as short as the user gave it."""
    found, info = arguments(source, definition), definition.item_info
    for key, place in [("source", source.location), ("item_info", info and info.location)]:
        bare = found.get(key, "").removeprefix("main.")
        if place and place.label.endswith(repr(bare)):
            found[key] = bare
    return found


def is_stored(session: Session, name: str, source: Source, definition: Definition) -> bool:
    """Whether there is a view of this name. It is an error if that has another definition."""
    with session.reading() as state:
        view = catalog.named(catalog.all_views(state), name)
        if view and (keys := differences(session, state, view, source, definition)):
            raise UsageError(
                f"There is already a view {view.name!r}, which differs in "
                + Message.joined(", ", map(Mention, keys))
                + Message(". {PASS_REPLACE} to replace it.")
            )
    return view is not None


def differences(
    session: Session, state: State, view: ViewRecord, source: Source, definition: Definition
) -> list[str]:
    """The keys in which a view's definition differs.

    Two data frames count as the same source if their columns are read in the same way.
    """
    store = store_records(state).get(view.store)
    before, after = arguments(store.source, view.definition), arguments(source, definition)
    for each in (before, after):  # 0 and "0" are one customer, and an empty list changes no basket
        each["anonymous"] = set(map(as_text, each.get("anonymous", ())))
    keys = [key for key in before | after if before.get(key) != after.get(key)]
    readings = {(each.dialect, each.padding, each.time_type) for each in (store.source, source)}
    if origin.is_elsewhere(session, view, store) or ("source" not in after and len(readings) > 1):
        keys.append("source")
    if bool(view.definition.item_info) != bool(definition.item_info):
        keys.append("item_info")
    return list(dict.fromkeys(keys))


def _of_baskets(source: Source, definition: Definition) -> Arguments:
    info = definition.item_info
    return {
        "source": _address(source.location),
        "tid": False if source.has_only_items else one_or_more(source.tid),
        "item": source.item if source.layout == "long" else list(source.columns) or None,
        "time": one_or_more(tuple(filter(None, [source.time, source.time_of_day]))),
        "item_info": info and _address(info.location),
        "item_key": info.key if info and info.key != source.item else None,
        "row_filter": source.row_filter,
        "max_size": definition.max_size,
        "layout": source.layout,
        "level": info and info.level,
        "label": definition.question.label,
        **{key: getattr(source.location.csv, key) for key in _CSV_KEYS},
        "item_info_csv": (info and info.location.csv.given()) or None,
        "separator": False if source.dialect == "literal" else source.separator,
        "header": source.header,
        "fill_down": source.fill_down,
        "customer": source.customer,
        "value": source.value,
        "anonymous": source.anonymous,
    }


def _without_defaults(values: Arguments, defaults: Arguments) -> Arguments:
    return {key: _plain(value) for key, value in values.items() if value != defaults[key]}


def _address(location: Location) -> str | None:
    return kinds.of(location).as_source()


def _plain(value: object) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=repr)
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else value
    return (
        value if isinstance(value, str | int | float | date | time | bytes | None) else str(value)
    )
