"""What a reader is after, which decides how a CSV file is read."""

import re
from dataclasses import dataclass


def folded(column: str) -> str:
    """Columns are found whatever their case and the spaces around them."""
    return column.strip().casefold()


@dataclass(frozen=True)
class Needs:
    ids: tuple[str, ...]
    """Columns that stay text, so that `007` and `7` are two ids."""
    time: str | None = None
    row_filter: str | None = None
    line: tuple[str, ...] = ()
    """The tid, item and other columns that a line of a basket fills and a footer does not."""
    has_header: bool = True
    is_item_info: bool = False
    are_baskets: bool = False
    """If so, Spark reads the rows where it can. Item info always comes to the driver."""
    in_columns: bool = False
    """Whether a row's items are in columns of their own, which `ids` need not name."""

    @property
    def named(self) -> tuple[str, ...]:
        return (*self.ids, self.time) if self.time else self.ids

    def is_time(self, column: str) -> bool:
        return self.time is not None and folded(column) == folded(self.time)

    def is_typed(self, column: str) -> bool:
        """Whether anything may use the column's values as numbers or dates."""
        if folded(column) in map(folded, self.ids) and not self.is_time(column):
            return False
        return self.is_item_info or self._is_filtered(column) or self.is_time(column)

    def is_read(self, column: str) -> bool:
        """Whether anything may use the column at all."""
        filters_unnamed = self._is_filtered("columns") or not column.isidentifier()
        return (
            self.in_columns
            or folded(column) in map(folded, self.named)
            or self._is_filtered(column)
            or bool(self.row_filter and filters_unnamed)
        )

    def _is_filtered(self, column: str) -> bool:
        word = rf"(?<!\w){re.escape(folded(column))}(?!\w)"
        return re.search(word, (self.row_filter or "").casefold()) is not None

    def option(self, option: str, value: str) -> str:
        """An option as the user would write it for this file."""
        if self.is_item_info:
            return f"item_info_csv={{{option!r}: {value!r}}}"
        return f"{option}={value!r}"
