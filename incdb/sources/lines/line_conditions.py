"""A user's SQL conditions on a line, which may read the source's columns and the item info's.

Unlike `row_filter`, they remove no line. Each adds a boolean column `in_<argument>` to the lines.
They are evaluated after a row's list of items is unnested, so that each item has its own info.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.errors import UsageError, caused_by
from incdb.messages import Mention, Message
from incdb.sources import row_filter
from incdb.sources.lines.item_info import ItemInfo, attributes
from incdb.sources.rows import Rows
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class LineConditions:
    texts: Mapping[str, str]
    """Each condition, by the name of the argument that gave it."""
    item_info: ItemInfo | None
    names: frozenset[str]
    """The names that may be columns, in lower case."""
    needs_warehouse: bool
    """Whether a condition may use the warehouse's tables or macros."""

    @staticmethod
    def checked(
        given: Mapping[str, object], item_info: ItemInfo | None, engine: Engine
    ) -> "LineConditions":
        texts = {key: row_filter.checked(text, engine, key) for key, text in given.items()}
        names = frozenset(
            column.casefold()
            for text in texts.values()
            for column in row_filter.columns(text, engine)
        )
        is_local = all(row_filter.is_stable(text, names, engine) for text in texts.values())
        return LineConditions(texts, item_info, names, needs_warehouse=not is_local)

    @property
    def text(self) -> str:
        """All of them as one condition, from which a reader learns which columns to read."""
        return " AND ".join(map(row_filter.condition, self.texts.values()))

    def bind(self, rows: Rows, warehouse: Warehouse, item_type: str) -> "BoundConditions":
        """Look up each column in the source, or else in the item info, and check the conditions."""
        of_source = {column: rows.columns[column] for column in rows.names}
        taken = {column.casefold() for column in of_source}
        info, of_info = None, {}
        if self.item_info and self.names - taken:
            info = self.item_info.read_items(warehouse, rows.reader, item_type)
            of_info = attributes(rows.reader, info)
            of_info = {c: kind for c, kind in of_info.items() if c.casefold() not in taken}
        example = transit.nulls(of_source | of_info)
        for argument, text in self.texts.items():
            doing = Message("{} is not a valid condition on a line", Mention(argument))
            with caused_by(argument, text), translated(UsageError, doing):
                rows.reader.columns(rows_of(example, row_filter.condition(text)))
        from_source = [column for column in of_source if column.casefold() in self.names]
        from_info = [column for column in of_info if column.casefold() in self.names]
        rows.require_in_each_file(from_source)
        return BoundConditions(self.texts, from_source, from_info, info if from_info else None)


@dataclass(frozen=True)
class BoundConditions:
    """The conditions, with the columns that they read in an open source."""

    texts: Mapping[str, str]
    from_source: list[str]
    from_info: list[str]
    info: Sql | None

    @property
    def carried(self) -> list[str]:
        """The source columns that `evaluate` needs in each line, under temporary names."""
        return [f"{name(c)} AS incdb_carried_{n}" for n, c in enumerate(self.from_source)]

    def evaluate(self, engine: Engine, lines: Statement) -> Statement:
        """Replace the carried columns of `lines` by the conditions' results.

        The lines' own columns are renamed meanwhile, since the user's may have the same names.
        """
        own = [column for column in engine.columns(lines) if not column.startswith("incdb_")]
        visible = [
            *(f"line.{column} AS incdb_{column}" for column in own),
            *(f"incdb_carried_{n} AS {name(c)}" for n, c in enumerate(self.from_source)),
            *(f"info.{name(column)}" for column in self.from_info),
        ]
        results = (
            f"{row_filter.condition(text)} IS TRUE AS in_{argument}"
            for argument, text in self.texts.items()
        )
        return sql(
            "sources/line_conditions",
            results=join(results),
            own=join(f"incdb_{column} AS {column}" for column in own),
            visible=join(visible),
            lines=lines,
            info=self.info,
        )
