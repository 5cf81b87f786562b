"""Baskets and their item info, as the user described them."""

from collections.abc import Collection
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.sources.lines.item_info import ItemInfo
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import Instant
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class Dataset:
    source: Source
    item_info: ItemInfo | None = None
    max_size: int | None = None
    label: str | None = None
    """The column of the item info that holds an item's display name."""
    before: Instant | None = None
    """If given, only the baskets whose newest line is earlier are read."""
    accepts_split_baskets: bool = False
    """Whether `by` may split any number of baskets, as it may in a view that exists already."""

    def read_info(
        self, warehouse: Warehouse, engine: Engine, item_type: str, used: Collection[str] = ()
    ) -> Table | None:
        """Load the item info, if there is any. `used` are the columns that a constraint reads."""
        used = [*used, self.label] if self.label else used
        return self.item_info.read(warehouse, engine, item_type, used) if self.item_info else None
