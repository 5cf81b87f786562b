"""The table of items and their attributes."""

from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.errors import SourceError
from incdb.sources.location import Location
from incdb.sources.needs import Needs
from incdb.sources.types import is_number, plain
from incdb.sources.warehouse import Warehouse

KEY = "incdb_item"
"""The column, added to the user's, that holds the key as a value of the items' type."""


@dataclass(frozen=True)
class ItemInfo:
    location: Location
    key: str
    level: str | None = None
    """The attribute that is mined in place of the items, as it is spelled here."""

    def column(self, warehouse: Warehouse, engine: Engine, wanted: str, argument: str) -> str:
        with warehouse.open(self.location, engine, Needs((self.key,))) as rows:
            return rows.column(wanted, argument)

    def read(self, warehouse: Warehouse, engine: Engine, item_type: str) -> Table:
        """Copy the info to a scratch table that has one row per thing that is mined."""
        if self.level is None:
            return self.read_items(warehouse, engine, item_type)
        items, level = self.read_items(warehouse, engine, "VARCHAR"), name(self.level)
        columns = attributes(engine, items)
        grouped = sql(
            "sources/level_info",
            info=items,
            level=level,
            key=Sql(f"info.{level}::{item_type}"),
            attributes=join(_shared(name(column)) for column in columns),
        )
        return engine.make("info", grouped)

    def read_items(self, warehouse: Warehouse, engine: Engine, item_type: str) -> Table:
        """Copy the info to a scratch table that has one row per item."""
        ids = (self.key, self.level) if self.level else (self.key,)
        with warehouse.open(self.location, engine, Needs(ids, is_item_info=True)) as rows:
            key = rows.column(self.key, "item_key")
            if self.level:
                rows.column(self.level, "level")
            as_item = _as_item(name(key), rows.columns[key], item_type)
            columns = [_uncollated(name(c), plain(rows.columns[c])) for c in rows.names]
            keyed = rows_of(rows.relation, columns=join([f"{as_item} AS {KEY}", *columns]))
            info = engine.make("info", sql("sources/item_info", rows=rows.bring(keyed)))
        for (item,) in engine.run(sql("sources/repeated_item", info=info)):
            raise SourceError(
                f"Item {item!r} has two different rows in item_info ({self.location.label}). "
                "Keep one, for example with a SELECT as item_info."
            )
        return info


def attributes(engine: Engine, info: Sql | None) -> dict[str, str]:
    """The types of the user's columns in a table that `ItemInfo.read` made."""
    columns = engine.columns(info) if info else {}
    return {column: kind for column, kind in columns.items() if column != KEY}


def _as_item(key: Sql, key_type: str, item_type: str) -> str:
    cast = f"TRY_CAST({key} AS {item_type})"
    if item_type == "VARCHAR":
        return f'{cast} COLLATE "binary"'
    if is_number(item_type) and key_type != item_type:  # 2.6 is not item 3
        return f"CASE WHEN {cast} = TRY_CAST({key} AS DOUBLE) THEN {cast} END"
    return cast


def _shared(column: Sql) -> str:
    value = f"info.{column}"
    is_shared = f"count(DISTINCT {value}) = 1 AND count({value}) = count(*)"
    return f"CASE WHEN {is_shared} THEN any_value({value}) END AS {column}"


def _uncollated(column: Sql, kind: str) -> str:
    return f'{column}::VARCHAR COLLATE "binary" AS {column}' if kind == "VARCHAR" else column
