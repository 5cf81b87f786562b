"""Mining an attribute of the items, such as their category, in place of the items."""

from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, name, sql
from incdb.errors import SourceError
from incdb.sources.item_info import ItemInfo
from incdb.sources.types import is_nested
from incdb.sources.warehouse import Warehouse
from incdb.storage import encoding
from incdb.wording import counted


@dataclass(frozen=True)
class Levels:
    """Each item's level, as the item info has it now."""

    reader: Engine
    column: str
    table: Sql
    kind: str
    digest: str

    @staticmethod
    def read(info: ItemInfo, warehouse: Warehouse, reader: Engine, item_type: str) -> "Levels":
        assert info.level
        if not warehouse.is_at_hand(info.location):
            raise SourceError(
                "The view's level comes from a data frame, which this connection does not have. "
                "Keep item_info in a table or a file, and make the view again."
            )
        items = info.read_items(warehouse, reader, item_type)
        table = reader.make("levels", sql("sources/levels", info=items, level=name(info.level)))
        kind = reader.columns(table)["level"]
        if is_nested(kind):
            raise SourceError(f"Column {info.level!r} is {kind}; a level must be single values.")
        digest = reader.value(sql("sources/levels_digest", levels=table))
        return Levels(reader, info.level, table, kind, str(digest))

    def lift(self, lines: Statement, level: Sql) -> Statement:
        return sql("sources/lift_lines", lines=lines, levels=self.table, level=level)

    def notes(self, lines: Statement) -> list[str]:
        items = encoding.occurring_items(self.reader, lines)
        lacking, example = self.reader.row(sql("sources/unleveled", items=items, levels=self.table))
        note = (
            f"Left out {counted(lacking, 'item')} with no {self.column} (NULL, or not in "
            f"item_info), such as {example!r}. Their baskets still count."
        )
        return [note] if lacking else []
