"""The table of items and their attributes."""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import blake2b

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, join, literal, name, rows_of, sql
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources.cells import ODD_SPACES
from incdb.sources.location import Location
from incdb.sources.missing import exact_cast, nullify_item
from incdb.sources.needs import Needs
from incdb.sources.types import each, is_nested, plain
from incdb.sources.warehouse import Warehouse

KEY = "incdb_item"
"""The column, added to the user's, that holds the key as a value of the items' type."""
DIFFERING = "incdb_differing"
"""The column of a level's info that names the attributes in which its items differ."""

_BETWEEN_LEVELS = " / "


@dataclass(frozen=True)
class ItemInfo:
    location: Location
    key: str
    level: str | tuple[str, ...] | None = None
    """The column, or the columns, whose values are mined in place of the items."""

    @property
    def level_name(self) -> str:
        """What messages call the level."""
        return _BETWEEN_LEVELS.join(each(self.level))

    def column(self, warehouse: Warehouse, engine: Engine, wanted: str, argument: str) -> str:
        """The real spelling of the column that the user named in `argument`."""
        needs = Needs((self.key,), also=_paths([wanted]))
        with warehouse.open(self.location, engine, needs) as rows:
            return rows.column(wanted, argument)

    def stamp(self, warehouse: Warehouse, engine: Engine) -> str:
        """Text that changes whenever the info does, and costs less than reading it."""
        with warehouse.open(self.location, engine, self._needs()) as rows:
            if rows.files is not None:
                return blake2b(ascii(sorted(rows.files.items())).encode()).hexdigest()
            return str(rows.reader.value(sql("sources/item_info:stamp", info=rows.relation)))

    def read(
        self, warehouse: Warehouse, engine: Engine, item_type: str, used: Collection[str] = ()
    ) -> Table:
        """Copy the info to a scratch table that has one row per item, or per level if there is one.

        If the info lies in several files, each must have the attributes that are `used`.
        """
        if self.level is None:
            return self.read_items(warehouse, engine, item_type, used)
        items = self.read_items(warehouse, engine, "VARCHAR", used)
        columns = attributes(engine, items)
        level_info = sql(
            "sources/item_info:level_info",
            info=items,
            level=self.level_expression(engine, items),
            type=Sql(item_type),
            level_columns=literal(list(each(self.level))),
            shared=join(map(shared_value, columns)),
            differing=join(map(_name_if_differing, columns)),
        )
        return engine.make("info", level_info)

    def read_items(
        self, warehouse: Warehouse, engine: Engine, item_type: str, used: Collection[str] = ()
    ) -> Table:
        """Copy the info to a scratch table that has one row per item."""
        with warehouse.open(self.location, engine, self._needs(used)) as rows:
            key = rows.column(self.key, "item_key")
            levels = [rows.column(column, "level") for column in each(self.level)]
            rows.require_in_each_file([key, *levels, *used])
            item = name(key) if rows.columns[key] == item_type else exact_cast(name(key), item_type)
            columns = [_uncollated(item, item_type, KEY)]
            columns += [_uncollated(name(c), plain(rows.columns[c]), c) for c in rows.names]
            keyed = rows.bring(rows_of(rows.relation, columns=join(columns)))
            info = engine.make("info", sql("sources/item_info:distinct_rows", rows=keyed))
        for (repeated,) in engine.run(sql("sources/item_info:repeated_item", info=info)):
            raise SourceError(
                Message(
                    "Item {!r} has two different rows in {item_info} ({}). Keep one, for "
                    "example with a SELECT as {item_info}.",
                    repeated,
                    self.location.label,
                )
            )
        if item_type == "VARCHAR":
            spellings = sql("sources/item_info:plain_spaces", info=info, odd=literal(ODD_SPACES))
            info.size += engine.insert(info, spellings)
        return info

    def _needs(self, used: Collection[str] = ()) -> Needs:
        return Needs((self.key, *each(self.level)), is_item_info=True, also=_paths(used))

    def level_expression(self, engine: Engine, items: Sql) -> Sql:
        """SQL for an item's level, given what `read_items` made under the name `info`.

        Several columns are joined as text, and the level is NULL if any of them is missing.
        """
        types, values = engine.columns(items), []
        for column in each(self.level):
            if is_nested(kind := types.get(column, "")):
                raise SourceError(f"Column {column!r} is {kind}; a level must be single values.")
            values.append(nullify_item(name("info", column), kind))
        return Sql(f"({join(values, f' || {literal(_BETWEEN_LEVELS)} || ')})")


def attributes(engine: Engine, info: Sql | None) -> dict[str, str]:
    """The types of the user's columns in a table that `ItemInfo.read` made."""
    columns = engine.columns(info) if info else {}
    return {column: kind for column, kind in columns.items() if column not in (KEY, DIFFERING)}


def _paths(columns: Collection[str]) -> tuple[str, ...]:
    """The names that may be fields of a struct, which a reader provides only if it is asked to."""
    return tuple(column for column in columns if "." in column)


def shared_value(column: str) -> str:
    """An attribute of a level: the value that all of its items have, or else NULL."""
    value = name("info", column)
    is_shared = f"count(DISTINCT {value}) = 1 AND count({value}) = count(*)"
    return f"CASE WHEN {is_shared} THEN any_value({value}) END AS {name(column)}"


def _name_if_differing(column: str) -> str:
    return f"CASE WHEN count(DISTINCT {name('info', column)}) > 1 THEN {literal(column)} END"


def _uncollated(value: Sql, kind: str, alias: str) -> str:
    """Text is compared byte by byte, whatever collation its column has."""
    collation = '::VARCHAR COLLATE "binary"' if kind == "VARCHAR" else ""
    return f"{value}{collation} AS {name(alias)}"
