"""A view's definition: the arguments of `baskets`, of its query and of `materialize`, as one dict.

The calls' signatures say which keys there are. A value is read from the field of the same name in
what the view stores (for a query: the `Question`, or a record in it), unless it is one of the few
in `_in_other_forms`.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from datetime import date, time
from decimal import Decimal
from fractions import Fraction
from typing import Any

from incdb.errors import UsageError
from incdb.sources import kinds
from incdb.sources.lines.source import Source
from incdb.sources.location import Location
from incdb.sources.missing import as_text
from incdb.storage.baskets import store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import catalog, origin
from incdb.views.catalog import Definition, ViewRecord

Arguments = dict[str, Any]
Parameters = dict[str, inspect.Parameter]

_NOT_DEFINING = ("self", "name", "replace")

OF_BASKETS: Parameters = {}
OF_VIEW: Parameters = {}


def take_keys_from(baskets: Callable[..., object], materialize: Callable[..., object]) -> None:
    """Learn the calls, whose own modules import this one."""
    OF_BASKETS.update(parameters(baskets))
    OF_VIEW.update(parameters(materialize))


def parameters(method: Callable[..., object]) -> Parameters:
    every = inspect.signature(method).parameters
    return {name: every[name] for name in every if name not in _NOT_DEFINING}


def arguments(source: Source, definition: Definition) -> Arguments:
    """Those that differ from their defaults, as TOML can hold them. A data frame is left out."""
    question = definition.question
    others = dict(_in_other_forms(source, definition))
    return {
        **_read(OF_BASKETS, others, source, source.location.csv, definition, question),
        "query": question.query,
        **_plain(question.arguments()),
        **_read(OF_VIEW, others, definition),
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
                f"There is already a view {view.name!r}, which differs in {', '.join(keys)}. Pass "
                "replace=True to replace it."
            )
    return view is not None


def differences(
    session: Session, state: State, view: ViewRecord, source: Source, definition: Definition
) -> list[str]:
    """The keys in which a view is defined otherwise. A frame is like any that is read alike."""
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


def _read(wanted: Parameters, others: Arguments, *records: object) -> Arguments:
    found = {}
    for name, parameter in wanted.items():
        if name in others:
            value = others[name]
        else:
            value = getattr(next(record for record in records if hasattr(record, name)), name)
            if isinstance(value, str) and "float" in str(parameter.annotation):
                value = float(Fraction(value))
            elif isinstance(value, tuple):
                value = _names(value)
        if value is not None and value != parameter.default:
            found[name] = _plain(value)
    return found


def _in_other_forms(source: Source, definition: Definition) -> Iterator[tuple[str, object]]:
    info = definition.item_info
    yield "source", _address(source.location)
    yield "tid", False if source.has_only_items else _names(source.tid)
    yield "item", source.item if source.layout == "long" else list(source.columns) or None
    yield "time", _names(tuple(filter(None, [source.time, source.time_of_day])))
    yield "separator", False if source.dialect == "literal" else source.separator
    yield "fill_down", source.fill_down
    yield "anonymous", source.anonymous
    yield "item_info", info and _address(info.location)
    yield "item_key", info.key if info and info.key != source.item else None
    yield "level", info and info.level
    yield "item_info_csv", (info and info.location.csv.given()) or None


def _address(location: Location) -> str | None:
    return kinds.of(location).as_source()


def _names(names: tuple[Any, ...]) -> object:
    return names[0] if len(names) == 1 else names or None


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
