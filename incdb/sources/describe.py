"""Checking the arguments of `Database.baskets`, and building a `Dataset` from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy

from incdb.engine.engine import Engine
from incdb.errors import UsageError
from incdb.messages import Mention, Message, pass_to_baskets
from incdb.sources import csv_options, kinds, lists
from incdb.sources import row_filter as filters
from incdb.sources.dataset import Dataset
from incdb.sources.kinds.text import Workbook
from incdb.sources.lines.item_info import ItemInfo, attributes
from incdb.sources.lines.layout import LAYOUTS
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import PERIODS
from incdb.sources.location import Location
from incdb.sources.missing import Placeholder
from incdb.sources.needs import folded
from incdb.sources.rows import ITEMS
from incdb.sources.types import Types, one_or_more
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class Described:
    dataset: Dataset
    item_type: str
    attributes: dict[str, str]
    """The types of the item info's columns."""
    columns: list[str]
    """The names of the source's columns."""


def describe(
    warehouse: Warehouse,
    engine: Engine,
    source: Source,
    info: ItemInfo | None,
    label: str | None,
    max_size: int | None,
) -> Described:
    if info is None:
        _refuse_without_info(label=label)
    elif info.level:
        source = replace(source, level=info)
    source, types, names = _inspect_rows(warehouse, engine, source)
    dataset = Dataset(source, info, max_size)
    columns = attributes(engine, dataset.read_info(warehouse, engine, types.item))
    if info and label is not None:
        dataset = replace(
            dataset, label=info.column(warehouse, engine, _name(label, "label"), "label")
        )
    return Described(dataset, types.item, columns, names)


def describe_source(
    warehouse: Warehouse,
    engine: Engine,
    given: object,
    *,
    tid: object,
    item: object,
    time: object,
    row_filter: object,
    layout: str,
    separator: object,
    header: object,
    fill_down: object,
    customer: object,
    anonymous: object,
    value: object,
    options: Mapping[str, object],
) -> Source:
    location = _with_options(warehouse.locate(given, engine), options, "the source")
    if lists.is_sequence(given):
        lists.check(given, tid=tid, item=item, time=time, layout=layout)
        layout, item = "long", ITEMS
    source = _with_layout(location, layout, _names(None if tid is False else tid, "tid"), item)
    source = replace(_with_time(source, _names(time, "time")), has_only_items=tid is False)
    source = _with_parsing_options(source, separator, header, fill_down)
    if customer is not None:
        source = replace(source, customer=_name(customer, "customer"))
    if anonymous is not None:
        source = replace(source, anonymous=_anonymous(anonymous, source))
    if value is not None:
        source = replace(source, value=_name(value, "value"))
    if row_filter is None or (isinstance(row_filter, str) and not row_filter.strip()):
        return source
    return replace(source, row_filter=filters.checked(row_filter, engine))


def describe_info(
    warehouse: Warehouse,
    engine: Engine,
    given: object,
    source: Source,
    *,
    key: object,
    level: object,
    options: object,
) -> ItemInfo | None:
    if given is None:
        _refuse_without_info(item_key=key, level=level, item_info_csv=options)
        return None
    location = _with_options(warehouse.locate(given, engine), options or {}, "item_info")
    info = ItemInfo(location, source.item if key is None else _name(key, "item_key"))
    if level is None:
        return info
    columns = (info.column(warehouse, engine, each, "level") for each in _names(level, "level"))
    return replace(info, level=one_or_more(tuple(dict.fromkeys(columns))))


def refuse_ambiguous_strata(source: Source, columns: list[str], adjust: tuple[str, ...]) -> None:
    """Fail if `adjust` has a word such as "size" or "week" that is also the name of a column."""
    for column in columns:
        word = folded(column)
        is_built_in = word == "size" or (word in PERIODS and source.has_dates)
        if is_built_in and word in adjust and word != folded(source.time or ""):
            meaning = "number of items" if word == "size" else f"{word} by its time"
            raise UsageError(
                Message(
                    "{adjust} means a basket's {}, but the source also has a column {!r}. "
                    "Rename the column in a SELECT, then give adjust the one you mean.",
                    meaning,
                    column,
                    adjust=word,
                ),
                argument="adjust",
            )


def _inspect_rows(
    warehouse: Warehouse, engine: Engine, source: Source
) -> tuple[Source, Types, list[str]]:
    """The source with the settings that its rows decide, its types and the names of its columns.

    A filter that is not stable may read other tables, so the source is then opened beside them.
    """
    with source.open(warehouse, engine, describes=True) as lines:
        condition = source.row_filter if source.is_stable else None
        if not condition or filters.is_stable(condition, lines.rows.columns, engine):
            lines.check(types := lines.types())
            lines.check_customers(types)
            return replace(source, **lines.ambiguities.adopted), types, lines.rows.names
    return _inspect_rows(warehouse, engine, replace(source, is_stable=False))


def _with_layout(location: Location, layout: str, tid: tuple[str, ...], item: object) -> Source:
    if layout not in LAYOUTS:
        raise UsageError(
            f"layout is one of {', '.join(map(repr, LAYOUTS))}, not {layout!r}.",
            argument="layout",
            value=layout,
        )
    if layout != "long":
        return Source(location, tid, ITEMS, layout=layout, columns=_names(item, "item"))
    if item is None or isinstance(item, list | tuple):
        raise UsageError(
            Message(
                "Give {item}, the one column that holds the items, or else a layout: 'basket' "
                "(a basket per line), 'onehot' (a column per item) or 'wide' (items are "
                "column=value)."
            ),
            argument="item",
        )
    return Source(location, tid, _name(item, "item"))


def _with_time(source: Source, time: tuple[str, ...]) -> Source:
    if len(time) > 2:
        raise UsageError("time is one column, or two: a date and a time of day.", argument="time")
    date, of_day, *_ = *time, None, None
    return replace(source, time=date, time_of_day=of_day)


def _with_parsing_options(
    source: Source, separator: object, header: object, fill_down: object
) -> Source:
    if not (header is None or isinstance(header, bool)):
        raise UsageError(
            f"header is True or False, not {header!r}.", argument="header", value=header
        )
    if isinstance(separator, str) and separator:
        if source.layout not in ("long", "basket"):
            raise UsageError(
                f"separator is for cells that name items, unlike {source.layout} ones.",
                argument="separator",
            )
        source = replace(source, separator=separator)
    elif separator is False:
        source = replace(source, dialect="literal")
    elif separator is not None:
        raise UsageError(
            f"separator is text such as ',', or False; not {separator!r}.",
            argument="separator",
            value=separator,
        )
    filled = None if fill_down is None else _names(fill_down, "fill_down")
    if filled and not source.tid:
        raise UsageError(
            Message("Give {tid}, so that {fill_down} knows which lines are one basket."),
            argument="tid",
        )
    return replace(source, header=header, fill_down=filled)


def _with_options(location: Location, given: object, what: str) -> Location:
    options, is_text = csv_options.checked(given), kinds.of(location).is_text
    if options.sheet and location.kind != Workbook.name:
        raise UsageError(
            f"sheet was given for {what}, which is not an .xlsx file.", argument="sheet"
        )
    text_only = options.given().keys() - ({"date_format"} if options.is_epoch else set())
    if text_only and not is_text:
        raise UsageError(
            f"CSV options were given for {what}, which is not CSV. "
            + Message(
                "encoding, delimiter, decimal and {date_format} are for the source; "
                "for {item_info}, give {item_info_csv}."
            )
        )
    return replace(location, csv=options)


def _anonymous(given: object, source: Source) -> tuple[Placeholder, ...]:
    values: list[Any] = (
        list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
    )
    if values and source.customer is None:
        message = Message("{anonymous} needs a customer column: {}.", pass_to_baskets("customer"))
        raise UsageError(message, argument="anonymous")
    values = [v.item() if isinstance(v, numpy.generic) else v for v in values if v is not None]
    values = [str(value) if isinstance(value, Decimal | UUID) else value for value in values]
    if not all(isinstance(value, Placeholder) for value in values):
        raise UsageError(
            f"anonymous is a list of customers such as [0, 'guest'], not {given!r}.",
            argument="anonymous",
            value=given,
        )
    return tuple(values)


def _refuse_without_info(**arguments: object) -> None:
    for argument, value in arguments.items():
        if value is not None:
            raise UsageError(
                Message("{} is about {item_info}, so give {item_info} too.", Mention(argument)),
                argument=argument,
            )


def _names(columns: object, argument: str) -> tuple[str, ...]:
    if columns is None:
        return ()
    listed = columns if isinstance(columns, list | tuple) else [columns]
    return tuple(_name(column, argument) for column in listed)


def _name(column: object, argument: str) -> str:
    if not isinstance(column, str) or not column:
        raise UsageError(
            Mention(argument) + f" takes columns by their names, as text; not {column!r}.",
            argument=argument,
            value=column,
        )
    return column
