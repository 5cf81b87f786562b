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

    @property
    def named(self) -> tuple[str, ...]:
        return (*self.ids, self.time) if self.time else self.ids

    def is_time(self, column: str) -> bool:
        return self.time is not None and folded(column) == folded(self.time)

    def is_typed(self, column: str) -> bool:
        """Whether anything may use the column's values as numbers or dates."""
        if folded(column) in map(folded, self.ids) and not self.is_time(column):
            return False
        word = rf"(?<!\w){re.escape(folded(column))}(?!\w)"
        is_filtered = re.search(word, (self.row_filter or "").casefold()) is not None
        return self.is_item_info or is_filtered or self.is_time(column)

    def option(self, option: str, value: str) -> str:
        """An option as the user would write it for this file."""
        if self.is_item_info:
            return f"item_info_csv={{{option!r}: {value!r}}}"
        return f"{option}={value!r}"
