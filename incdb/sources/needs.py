"""Which columns a query uses, and in which roles. This decides how a source is read and typed."""

import re
from dataclasses import dataclass, field

from incdb.messages import Mention, Message
from incdb.sources.cells import plain_spaces
from incdb.sources.detect.ambiguity import Ambiguities


def folded(column: str) -> str:
    """A column's name for comparisons, which ignore case and surrounding spaces."""
    return plain_spaces(column).strip().casefold()


@dataclass(frozen=True)
class BasketLines:
    """How to read a file in which each line is a basket, and its cells are the items."""

    others: tuple[str, ...] = ()
    """The columns that are not items."""
    are_known: bool = False
    """Whether the user has said which columns are items, so that no sample need be checked."""
    separator: str | None = None
    """The separator of items within a cell, which therefore cannot be the file's delimiter."""
    is_spmf: bool = False


@dataclass(frozen=True)
class Needs:
    ids: tuple[str, ...]
    """Columns that stay text, so that `007` and `7` are two ids."""
    time: str | None = None
    row_filter: str | None = None
    line: tuple[str, ...] = ()
    """The columns, such as tid and item, that are filled in a data row but not in a footer."""
    is_item_info: bool = False
    are_baskets: bool = False
    """Whether the rows are baskets, which Spark may read. Item info is read on the driver."""
    in_columns: bool = False
    """Whether the items are spread over several columns. All columns are then read."""
    time_of_day: str | None = None
    also: tuple[str, ...] = ()
    """Other required columns."""
    header: bool | None = None
    """Whether the file has a header row, or None to detect it."""
    are_literal: bool = False
    """Whether cells must not be parsed as lists, because the user gave `separator=False`."""
    only_sheet: str | None = None
    """The workbook's only sheet when the source was defined. Others may have been added since."""
    value: str | None = None
    """A column of numbers."""
    basket_lines: BasketLines | None = None
    conditions: str | None = None
    """The user's other SQL conditions on a line. They may name columns that the source lacks."""
    ambiguities: Ambiguities = field(default_factory=Ambiguities, compare=False)

    @property
    def named(self) -> tuple[str, ...]:
        """The columns that the user's arguments name, which the source must have."""
        return (*self.ids, *filter(None, [self.time, self.time_of_day, self.value]), *self.also)

    @property
    def user_sql(self) -> str:
        """One condition that names every column which the user's SQL may read."""
        return " AND ".join(f"({text}\n)" for text in (self.row_filter, self.conditions) if text)

    def is_time(self, column: str) -> bool:
        return self.time is not None and folded(column) == folded(self.time)

    def is_time_of_day(self, column: str) -> bool:
        return self.time_of_day is not None and folded(column) == folded(self.time_of_day)

    def is_value(self, column: str) -> bool:
        return self.value is not None and folded(column) == folded(self.value)

    def is_typed(self, column: str) -> bool:
        """Whether anything may use the column's values as numbers or dates."""
        if self.is_time(column) or self.is_time_of_day(column) or self.is_value(column):
            return True
        is_id = folded(column) in map(folded, self.ids)
        return not is_id and (self.is_item_info or self.is_filtered(column))

    def is_read(self, column: str) -> bool:
        """Whether anything may use the column at all."""
        # SQL can read a column without spelling its name: through COLUMNS(…), or by a name that
        # is written differently because it is not a plain identifier.
        may_be_read_indirectly = self.is_filtered("columns") or not column.isidentifier()
        return (
            self.in_columns
            or any(f"{folded(named)}.".startswith(f"{folded(column)}.") for named in self.named)
            or self.is_filtered(column)
            or bool(self.user_sql and may_be_read_indirectly)
        )

    def is_filtered(self, column: str) -> bool:
        """Whether the user's SQL may name the column."""
        word, text = folded(column), self.user_sql.casefold().replace('""', '"')
        return word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None

    def option(self, option: str, value: str) -> str:
        """An option as the user would write it for this file."""
        if self.is_item_info:
            return Message("{item_info_csv}", item_info_csv={option: value})
        return Message("{}", Mention.of(option, value))
