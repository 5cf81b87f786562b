"""Mining an attribute of the items, such as their category, in place of the items."""

from dataclasses import dataclass, replace

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, sql
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources.lines.item_info import ItemInfo
from incdb.sources.warehouse import Warehouse
from incdb.wording import counted


@dataclass(frozen=True)
class LevelsMemo:
    """What a store remembers of its `Levels`, to read the item info only after a change."""

    info_stamp: str = ""
    item_type: str = ""
    kind: str = ""
    digest: str = ""


@dataclass(frozen=True)
class Levels:
    """Each item's level, as the item info has it now."""

    reader: Engine
    name: str
    """What messages call the level."""
    table: Sql
    """Has the columns `item` and `level`."""
    kind: str
    """The type of the levels."""
    digest: str
    """Changes when any item's level does."""
    memo: LevelsMemo | None = None
    """Set by `read_if_changed`."""

    @staticmethod
    def read_if_changed(
        info: ItemInfo,
        warehouse: Warehouse,
        reader: Engine,
        item_type: str,
        memo: LevelsMemo,
        copy: Sql,
    ) -> "Levels":
        """Like `read`, but use the `copy` of an earlier `table` if its `memo` still holds."""
        stamp = info.stamp(warehouse, reader) if warehouse.is_at_hand(info.location) else None
        if (stamp, item_type) == (memo.info_stamp, memo.item_type):
            return Levels(reader, info.level_name, copy, memo.kind, memo.digest, memo)
        levels = Levels.read(info, warehouse, reader, item_type)
        return replace(levels, memo=LevelsMemo(str(stamp), item_type, levels.kind, levels.digest))

    @staticmethod
    def read(info: ItemInfo, warehouse: Warehouse, reader: Engine, item_type: str) -> "Levels":
        if not warehouse.is_at_hand(info.location):
            raise SourceError(
                Message(
                    "The view's level comes from a data frame, which this connection does not "
                    "have. Keep {item_info} in a table or a file, and make the view again."
                )
            )
        items = info.read_items(warehouse, reader, item_type)
        level = info.level_expression(reader, items)
        table = reader.make("levels", sql("sources/item_info:levels", info=items, level=level))
        digest = reader.value(sql("sources/item_info:levels_digest", levels=table))
        return Levels(reader, info.level_name, table, reader.columns(table)["level"], str(digest))

    def replace_items(self, lines: Statement, level: Sql) -> Statement:
        """The lines with each item's `level` in its place, or NULL if it has none."""
        return sql("sources/item_info:replace_items", lines=lines, levels=self.table, level=level)

    def notes(self, lines: Statement) -> list[str]:
        """A note on the items of the lines that have no level, if there are any."""
        items = self.reader.shards.total(sql("sources/item_info:items", lines=lines))
        unmapped = sql("sources/item_info:without_level", items=items, levels=self.table)
        number, example = self.reader.row(unmapped)
        note = Message(
            "Left out {} with no {} (NULL, or not in {item_info}), such as {!r}. Their "
            "baskets still count.",
            counted(number, "item"),
            self.name,
            example,
        )
        return [note] if number else []
