"""From the arguments of `Database.baskets` to a checked dataset. It mines nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from incdb.engine.engine import Engine
from incdb.errors import UsageError
from incdb.sources import kinds
from incdb.sources import row_filter as filters
from incdb.sources.dataset import Dataset
from incdb.sources.item_info import ItemInfo, attributes
from incdb.sources.layout import IN_COLUMNS, LAYOUTS
from incdb.sources.location import Location
from incdb.sources.source import Source
from incdb.sources.text import csv, csv_options
from incdb.sources.text.csv_options import CsvOptions
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class Described:
    dataset: Dataset
    item_type: str
    attributes: dict[str, str]
    """The types of the item info's columns."""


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
    with source.open(warehouse, engine) as lines:
        types = lines.types()
        lines.check(types)
    dataset = Dataset(source, info, max_size)
    columns = attributes(engine, dataset.read_info(warehouse, engine, types.item))
    if info and label is not None:
        dataset = replace(dataset, label=info.column(warehouse, engine, _name(label), "label"))
    return Described(dataset, types.item, columns)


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
    options: Mapping[str, object],
) -> Source:
    location = _with_options(warehouse.locate(given, engine), options, "the source")
    source = _laid_out(location, layout, _names(tid), item, None if time is None else _name(time))
    if row_filter is None or (isinstance(row_filter, str) and not row_filter.strip()):
        return source
    condition = filters.checked(row_filter, engine)
    with source.open(warehouse, engine) as lines:
        is_stable = filters.is_stable(condition, lines.rows.columns, engine)
    return replace(source, row_filter=condition, is_stable=is_stable)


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
    info = ItemInfo(location, source.item if key is None else _name(key))
    if level is None:
        return info
    return replace(info, level=info.column(warehouse, engine, _name(level), "level"))


def _laid_out(
    location: Location, layout: str, tid: tuple[str, ...], item: object, time: str | None
) -> Source:
    if layout not in LAYOUTS:
        raise UsageError(f"layout is one of {', '.join(map(repr, LAYOUTS))}, not {layout!r}.")
    if layout in IN_COLUMNS:
        return Source(location, tid, csv.ITEMS, time, layout=layout, columns=_names(item))
    if layout == "basket":
        if not kinds.of(location).is_text or tid or item is not None or time is not None:
            raise UsageError(
                "layout='basket' is for text files with a basket per line and no header, so it "
                "takes no tid, item or time. For a column of lists, give item alone."
            )
        return Source(location, (), csv.ITEMS, layout=layout)
    if item is None or isinstance(item, list | tuple):
        raise UsageError(
            "Give item, the one column that holds the items, or else a layout: 'basket' (a basket "
            "per line), 'onehot' (a column per item) or 'wide' (items are column=value)."
        )
    return Source(location, tid, _name(item), time)


def _with_options(location: Location, given: object, what: str) -> Location:
    options = csv_options.checked(given)
    if not kinds.of(location).is_text and options != CsvOptions():
        raise UsageError(
            f"CSV options were given for {what}, which is not CSV. encoding, delimiter, decimal "
            "and date_format are for the source; item_info_csv holds them for item_info."
        )
    return replace(location, csv=options)


def _refuse_without_info(**arguments: object) -> None:
    for argument, value in arguments.items():
        if value is not None:
            raise UsageError(f"{argument} is about item_info, so give item_info too.")


def _names(columns: object) -> tuple[str, ...]:
    if columns is None:
        return ()
    return tuple(map(_name, columns if isinstance(columns, list | tuple) else [columns]))


def _name(column: object) -> str:
    if not isinstance(column, str) or not column:
        raise UsageError(f"Columns are given by their names, as text; not {column!r}.")
    return column
