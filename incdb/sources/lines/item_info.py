"""The table of items and their attributes."""

from collections.abc import Collection
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, name, rows_of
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

    def read(
        self, warehouse: Warehouse, engine: Engine, item_type: str, used: Collection[str] = ()
    ) -> Table:
        """Copy the info to a scratch table that has one row per thing that is mined.

        If it lies in several files, each must have the attributes that are `used`.
        """
        if self.level is None:
            return self.read_items(warehouse, engine, item_type, used)
        items, level = self.read_items(warehouse, engine, "VARCHAR", used), name(self.level)
        columns = attributes(engine, items)
        values = join([f"info.{level}::{item_type} AS {KEY}", *map(_shared, map(name, columns))])
        levels = rows_of(Sql(f"{items} AS info"), f"info.{level} IS NOT NULL", values)
        return engine.make("info", Statement(f"{levels} GROUP BY info.{level}"))

    def read_items(
        self, warehouse: Warehouse, engine: Engine, item_type: str, used: Collection[str] = ()
    ) -> Table:
        """Copy the info to a scratch table that has one row per item."""
        ids = (self.key, self.level) if self.level else (self.key,)
        with warehouse.open(self.location, engine, Needs(ids, is_item_info=True)) as rows:
            key = rows.column(self.key, "item_key")
            level = [rows.column(self.level, "level")] if self.level else []
            rows.require_in_each_file([key, *level, *used])
            as_item = _as_item(name(key), rows.columns[key], item_type)
            columns = [_uncollated(name(c), plain(rows.columns[c])) for c in rows.names]
            keyed = rows_of(rows.relation, columns=join([f"{as_item} AS {KEY}", *columns]))
            distinct = rows_of(rows.bring(keyed), f"{KEY} IS NOT NULL", "DISTINCT *")
            info = engine.make("info", distinct)
        repeated = f"SELECT {KEY} FROM {info} GROUP BY ALL HAVING count(*) > 1 ORDER BY ALL LIMIT 1"
        for (item,) in engine.run(repeated):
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
    """An attribute of a level: the value that all of its items have."""
    value = f"info.{column}"
    is_shared = f"count(DISTINCT {value}) = 1 AND count({value}) = count(*)"
    return f"CASE WHEN {is_shared} THEN any_value({value}) END AS {column}"


def _uncollated(column: Sql, kind: str) -> str:
    return f'{column}::VARCHAR COLLATE "binary" AS {column}' if kind == "VARCHAR" else column
