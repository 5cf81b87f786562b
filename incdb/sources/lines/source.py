"""The description of a source of baskets, which a view stores, and how it is opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from numbers import Integral

from incdb.engine.attaching import Lookup
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql
from incdb.errors import UsageError
from incdb.messages import Mention, Message, pass_to_baskets
from incdb.sources.detect.ambiguity import Ambiguities
from incdb.sources.lines import checks, shape, times
from incdb.sources.lines.item_info import ItemInfo
from incdb.sources.lines.level import Levels, LevelsMemo
from incdb.sources.lines.line_conditions import LineConditions
from incdb.sources.lines.lines import Lines
from incdb.sources.lines.window import interval
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class Source(shape.Shape):
    """All that is needed to read a source's lines again. A view stores it."""

    level: ItemInfo | None = None
    """The item info whose level is mined in place of the items."""
    settings: dict[str, str] = field(default_factory=dict, hash=False)
    """DuckDB's settings, such as the time zone, that a view was made with. Empty for a query."""
    lookup: Lookup = field(default_factory=Lookup)
    """The attached files and the search path that a view was made with."""

    @contextmanager
    def open(
        self,
        warehouse: Warehouse,
        engine: Engine,
        memo: str = "",
        *,
        describes: bool = False,
        conditions: LineConditions | None = None,
        stored_levels: tuple[LevelsMemo, Sql] | None = None,
    ) -> Iterator[Lines]:
        """Open the source for reading. `memo` is the `Rows.memo` of an earlier reading, if any.

        If `describes` is set, this reading decides how ambiguous rows are read, and records that in
        `Ambiguities.adopted`. Each of the `conditions` adds a boolean column to the lines.
        `stored_levels` are a store's arguments for `Levels.read_if_changed`.
        """
        ambiguities, joins = Ambiguities(is_describing=describes), not self.is_stable
        needs = self.needs(ambiguities)
        if conditions:
            needs = replace(needs, conditions=conditions.text)
            joins = joins or conditions.needs_warehouse
        with warehouse.open(self.location, engine, needs, joins=joins, memo=memo) as rows:
            ambiguities.notes = rows.notes
            if rows.is_spread and self.customer:
                raise UsageError(
                    Message(
                        "{customer} and the queries that need it do not work on Spark, where a "
                        "customer's baskets lie in many shards. Leave out {customer}, or Spark."
                    ),
                    argument="customer",
                )
            if describes:
                checks.check_source(self, rows, ambiguities)
            source = replace(self, **ambiguities.adopted) if describes else self
            lines = Lines(source, rows, ambiguities)
            if self.level:
                arguments = self.level, warehouse, rows.reader, lines.roles.item_type()
                if stored_levels and rows.reader.connection is engine.connection:
                    levels = Levels.read_if_changed(*arguments, *stored_levels)
                else:
                    levels = Levels.read(*arguments)
                # Changed levels then look like a changed column, so a store reads all lines again.
                rows.columns[f"incdb_level_{levels.digest}"] = levels.kind
                lines.levels = levels
            if conditions:
                lines.conditions = conditions.bind(rows, warehouse, lines.roles.item_type())
            yield lines

    @property
    def has_dates(self) -> bool:
        """Whether the time column holds dates or timestamps. Whole numbers only give an order."""
        return self.time is not None and self.time_type != times.WHOLE_NUMBER

    def require_dates(self, feature: str) -> None:
        """Fail unless the lines have dates. `feature` names what needs them, as in "A window"."""
        if self.time is None:
            raise UsageError(feature + " needs a time column: " + pass_to_baskets("time") + ".")
        if not self.has_dates:
            raise UsageError(feature + " needs dates, but " + self._lack_of_dates)

    def time_span(self, engine: Engine, length: object, argument: str) -> str | int:
        """Check a length of time: a number if the times are whole numbers, and otherwise text."""
        if self.has_dates:
            return interval(engine, length, argument)
        is_number = isinstance(length, Integral | str) and str(length).isdecimal()
        if not (is_number and 0 < int(str(length)) < 2**62):
            raise UsageError(
                Message(
                    "{} must be a whole number above 0, not {!r}, since ", Mention(argument), length
                )
                + self._lack_of_dates,
                argument=argument,
            )
        return int(str(length))

    @property
    def _lack_of_dates(self) -> str:
        return (
            f"column {self.time!r} holds whole numbers, which only give an order. "
            + Message("If they are Unix time, give {date_format}", date_format="epoch")
            + Message(" for seconds or {date_format} for milliseconds.", date_format="epoch_ms")
        )

    def without_details(self) -> "Source":
        """This source without its customer and value columns.

        If the items are all the columns that have no other role, those two must keep their roles.
        """
        if not self.item_columns:
            return self
        return replace(self, customer=None, anonymous=None, value=None)
