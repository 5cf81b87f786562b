"""From the arguments of `Database.baskets` to a checked dataset. It reads no baskets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from incdb.errors import UsageError
from incdb.sources import row_filter as filters
from incdb.sources.dataset import Dataset
from incdb.sources.item_info import ItemInfo, attributes
from incdb.sources.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.store.engine import Engine


@dataclass(frozen=True)
class Described:
    dataset: Dataset
    item_type: str
    attributes: dict[str, str]
    """The types of the item info's columns."""


def describe(
    warehouse: Warehouse,
    engine: Engine,
    source: object,
    *,
    tid: str | Sequence[str] | None,
    item: str,
    time: str | None,
    item_info: object,
    item_key: str | None,
    row_filter: str | None,
    max_size: int | None,
    label: str | None,
) -> Described:
    tids = () if tid is None else tuple(tid) if isinstance(tid, list | tuple) else (tid,)
    for column in (*tids, item, *(c for c in (time, item_key, label) if c is not None)):
        if not isinstance(column, str):
            raise UsageError(f"Columns are given by their names, as text; not {column!r}.")
    if item_key is not None and item_info is None:
        raise UsageError("item_key names a column of item_info, so give item_info too.")
    if label is not None and item_info is None:
        raise UsageError("label names a column of item_info, so give item_info too.")
    located = Source(warehouse.locate(source, engine), tids, item, time)
    if row_filter is not None and row_filter != "":
        located = _filtered(warehouse, engine, located, row_filter)
    with located.open(warehouse, engine) as lines:
        types = lines.types()
        lines.rows.reader.columns(lines.select(types))
    info = None
    if item_info is not None:
        info = ItemInfo(warehouse.locate(item_info, engine), item_key or item)
        with warehouse.open(info.location, engine, keys=[info.key]) as rows:
            label = None if label is None else rows.column(label, "label")
    dataset = Dataset(located, info, max_size, label)
    table = dataset.read_info(warehouse, engine, types.item)
    return Described(dataset, types.item, attributes(engine, table))


def _filtered(warehouse: Warehouse, engine: Engine, source: Source, row_filter: str) -> Source:
    filters.check(row_filter)
    with source.open(warehouse, engine) as lines:
        is_stable = filters.is_stable(row_filter, lines.rows.columns, engine)
    return replace(source, row_filter=row_filter, is_stable=is_stable)
