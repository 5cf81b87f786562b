"""The options that say how to read the baskets. To add one, add a field to `BasketOptions`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from incdb.cli.app import Group
from incdb.cli.options import panel
from incdb.errors import MissingError, UsageError

if TYPE_CHECKING:
    from incdb import Baskets, Database

_lines, _info, _csv = panel("Baskets"), panel("Item info"), panel("CSV and xlsx")
_shape = panel("Shape of the rows")

_CSV_OPTIONS = ("encoding", "delimiter", "quote", "decimal", "date_format", "sheet")
_NEGATED = {"tid": False, "separator": False, "header": False, "fill_down": (), "anonymous": ()}
"""What the option `--no-…` gives each of these arguments."""


@dataclass(frozen=True, kw_only=True)
class BasketOptions(Group):
    tid: list[str] | None = _lines(
        "The column that identifies a basket, such as a receipt number. Repeat it if several "
        "columns do so together.",
        "COLUMN",
    )
    item: list[str] | None = _lines(
        "The column that holds an item, or a list of items. If --layout is not long, repeat it "
        "for each column that holds items.",
        "COLUMN",
    )
    time: list[str] | None = _lines(
        "The column with the date or time. If the time of day is in a second column, repeat the "
        "option to name it.",
        "COLUMN",
    )
    customer: str | None = _lines("The column that identifies the customer.", "COLUMN")
    anonymous: list[str] | None = _lines(
        "A customer id that means 'unknown'. May be repeated.", "VALUE"
    )
    no_anonymous: bool = _lines("Confirm that no customer id means 'unknown'.")
    value: str | None = _lines(
        "The column with each row's value, such as its price times its quantity.", "COLUMN"
    )
    layout: str | None = _lines(
        "The layout of the rows: long (a row per item, the default), basket (a row's cells are "
        "its items), onehot (a column per item) or wide (each cell is the item column=value).",
        "NAME",
    )
    row_filter: str | None = _lines("Keep only the rows that satisfy this SQL condition.", "SQL")
    max_size: int | None = _lines("Leave out baskets with more items than this.", "N")

    separator: str | None = _shape(
        "The text that separates the items in one cell, such as ';'.", "TEXT"
    )
    no_separator: bool = _shape("Treat each cell as one item.")
    header: bool = _shape("The first row names the columns.")
    no_header: bool = _shape("There is no header. The columns are column0, column1, …")
    no_tid: bool = _shape("No column holds basket ids, so each row is a basket.")
    fill_down: list[str] | None = _shape(
        "A column that is filled in on only one row of each basket. Its value is copied to the "
        "basket's other rows. May be repeated.",
        "COLUMN",
    )
    no_fill_down: bool = _shape("Confirm that no column needs --fill-down.")

    item_info: str | None = _info(
        "A table or file with a row of attributes for each item.", "SOURCE"
    )
    item_key: str | None = _info(
        "The column of --item-info that holds the item, if it is not named like --item.", "COLUMN"
    )
    level: list[str] | None = _info(
        "A column of --item-info, such as a category, to mine in place of the items. May be "
        "repeated.",
        "COLUMN",
    )
    label: str | None = _info("The column of --item-info with the items' names.", "COLUMN")

    encoding: str | None = _csv("The file's encoding, such as windows-1252.", "NAME")
    delimiter: str | None = _csv("The character between the cells.", "CHAR")
    quote: str | None = _csv("The quotation mark, or '' if the file has none.", "CHAR")
    decimal: str | None = _csv("The decimal mark: a point or a comma.", "CHAR")
    date_format: str | None = _csv(
        "The format of dates, such as %d/%m/%Y, epoch or epoch_ms.", "FORMAT"
    )
    sheet: str | None = _csv("The sheet to read, if a workbook has several.", "NAME")
    item_info_encoding: str | None = _csv("Like --encoding, for --item-info.", "NAME")
    item_info_delimiter: str | None = _csv("Like --delimiter, for --item-info.", "CHAR")
    item_info_quote: str | None = _csv("Like --quote, for --item-info.", "CHAR")
    item_info_decimal: str | None = _csv("Like --decimal, for --item-info.", "CHAR")
    item_info_date_format: str | None = _csv("Like --date-format, for --item-info.", "FORMAT")
    item_info_sheet: str | None = _csv("Like --sheet, for --item-info.", "NAME")

    def given(self) -> dict[str, Any]:
        given = super().given()
        if self.item and len(self.item) == 1:
            given["item"] = self.item[0]
        for option, value in _NEGATED.items():
            if given.pop(f"no_{option}", False) and given.setdefault(option, value) is not value:
                flag = option.replace("_", "-")
                raise UsageError(f"Give --{flag} or --no-{flag}, not both.")
        for option in _CSV_OPTIONS:
            if (value := given.pop(f"item_info_{option}", None)) is not None:
                given.setdefault("item_info_csv", {})[option] = value
        return given

    def of(self, db: "Database", source: str) -> "Baskets":
        with missing_as_usage_error():
            return db.baskets(source, **self.given())


@contextmanager
def missing_as_usage_error() -> Iterator[None]:
    """A wrong name exits with status 2, like other usage errors. An unreadable source does not."""
    try:
        yield
    except MissingError as error:
        raise UsageError(error.message) from error
