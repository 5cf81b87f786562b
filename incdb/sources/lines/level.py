"""Mining an attribute of the items, such as their category, in place of the items."""

from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, name, rows_of
from incdb.errors import SourceError
from incdb.sources.lines.item_info import KEY, ItemInfo
from incdb.sources.types import is_nested
from incdb.sources.warehouse import Warehouse
from incdb.wording import counted

_DIGEST = "bit_xor(md5_number([item::VARCHAR, level::VARCHAR]::VARCHAR))"
"""A number that changes when any item's level does."""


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
        level = f"info.{name(info.level)}"
        pairs = f"{KEY} AS item, {level} AS level"
        table = reader.make("levels", rows_of(Sql(f"{items} AS info"), f"{level} NOTNULL", pairs))
        kind = reader.columns(table)["level"]
        if is_nested(kind):
            raise SourceError(f"Column {info.level!r} is {kind}; a level must be single values.")
        digest = reader.value(rows_of(table, columns=_DIGEST))
        return Levels(reader, info.level, table, kind, str(digest))

    def lift(self, lines: Statement, level: Sql) -> Statement:
        """The lines with each item's `level` in its place, or NULL if it has none."""
        joined = Sql(f"({lines}) AS lines LEFT JOIN {self.table} USING (item)")
        return rows_of(joined, columns=f"lines.* REPLACE ({level} AS item)")

    def notes(self, lines: Statement) -> list[str]:
        counts = Statement(f"SELECT item, count(*) AS n FROM ({lines}) GROUP BY item")
        items = rows_of(self.reader.shards.total(counts))
        others = Sql(f"({items}) AS items ANTI JOIN {self.table} USING (item)")
        lacking, example = self.reader.row(rows_of(others, columns="count(item), min(item)"))
        note = (
            f"Left out {counted(lacking, 'item')} with no {self.column} (NULL, or not in "
            f"item_info), such as {example!r}. Their baskets still count."
        )
        return [note] if lacking else []
