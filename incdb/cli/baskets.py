"""The options that say where the baskets are. A new one is a new field."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from incdb.cli.app import Group
from incdb.cli.options import panel
from incdb.errors import MissingError, UsageError

if TYPE_CHECKING:
    from incdb import Baskets, Database

_lines, _info, _csv = panel("Baskets"), panel("Item info"), panel("CSV and xlsx")
_shape = panel("Shape of the rows")

_CSV_OPTIONS = ("encoding", "delimiter", "quote", "decimal", "date_format", "sheet")
_DENIED = {"tid": False, "separator": False, "header": False, "fill_down": (), "anonymous": ()}
"""What the option `--no-…` gives each of these arguments."""


@dataclass(frozen=True, kw_only=True)
class BasketOptions(Group):
    tid: Annotated[
        list[str] | None, _lines("The column that identifies a basket. May be repeated.", "COLUMN")
    ] = None
    item: Annotated[
        list[str] | None,
        _lines("The column with the item, or a list of items. May be repeated.", "COLUMN"),
    ] = None
    time: Annotated[
        list[str] | None,
        _lines("The column with the time. Repeat it to add a time-of-day column.", "COLUMN"),
    ] = None
    customer: Annotated[
        str | None, _lines("The column that identifies the customer.", "COLUMN")
    ] = None
    anonymous: Annotated[
        list[str] | None, _lines("A customer id that means 'unknown'. May be repeated.", "VALUE")
    ] = None
    no_anonymous: Annotated[
        bool, _lines("Treat every customer id as one real customer.", "", "--no-anonymous")
    ] = False
    value: Annotated[str | None, _lines("The column with the value of a line.", "COLUMN")] = None
    layout: Annotated[
        str | None, _lines("How the rows are laid out: long, basket, onehot or wide.", "NAME")
    ] = None
    row_filter: Annotated[
        str | None, _lines("Keep only the rows that satisfy this SQL condition.", "SQL")
    ] = None
    max_size: Annotated[int | None, _lines("Leave out baskets with more items than this.", "N")] = (
        None
    )

    separator: Annotated[
        str | None, _shape("The text between several items in one cell.", "TEXT")
    ] = None
    no_separator: Annotated[bool, _shape("Treat each cell as one item.", "", "--no-separator")] = (
        False
    )
    header: Annotated[bool, _shape("The first row names the columns.", "", "--header")] = False
    no_header: Annotated[
        bool, _shape("There is no header. The columns are column0, column1, …", "", "--no-header")
    ] = False
    no_tid: Annotated[
        bool, _shape("No column holds basket ids, so each row is a basket.", "", "--no-tid")
    ] = False
    fill_down: Annotated[
        list[str] | None,
        _shape("Copy this column's value to the basket's blank lines. May be repeated.", "COLUMN"),
    ] = None
    no_fill_down: Annotated[bool, _shape("Leave blank cells blank.", "", "--no-fill-down")] = False

    item_info: Annotated[
        str | None, _info("A table or file with a row of attributes for each item.", "SOURCE")
    ] = None
    item_key: Annotated[
        str | None, _info("The item column of --item-info, if its name differs.", "COLUMN")
    ] = None
    level: Annotated[
        list[str] | None,
        _info("Mine this column of --item-info instead of items. May be repeated.", "COLUMN"),
    ] = None
    label: Annotated[
        str | None, _info("The column of --item-info with the items' names.", "COLUMN")
    ] = None

    encoding: Annotated[str | None, _csv("The file's encoding, such as windows-1252.", "NAME")] = (
        None
    )
    delimiter: Annotated[str | None, _csv("The character between the cells.", "CHAR")] = None
    quote: Annotated[
        str | None, _csv("The quotation mark, or '' if the file has none.", "CHAR")
    ] = None
    decimal: Annotated[str | None, _csv("The decimal mark: a point or a comma.", "CHAR")] = None
    date_format: Annotated[
        str | None, _csv("The format of dates, such as %d/%m/%Y, epoch or epoch_ms.", "FORMAT")
    ] = None
    sheet: Annotated[str | None, _csv("The sheet to read, if a workbook has several.", "NAME")] = (
        None
    )
    item_info_encoding: Annotated[str | None, _csv("The same, for --item-info.", "NAME")] = None
    item_info_delimiter: Annotated[str | None, _csv("The same, for --item-info.", "CHAR")] = None
    item_info_quote: Annotated[str | None, _csv("The same, for --item-info.", "CHAR")] = None
    item_info_decimal: Annotated[str | None, _csv("The same, for --item-info.", "CHAR")] = None
    item_info_date_format: Annotated[str | None, _csv("The same, for --item-info.", "FORMAT")] = (
        None
    )
    item_info_sheet: Annotated[str | None, _csv("The same, for --item-info.", "NAME")] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        if self.item and len(self.item) == 1:
            given["item"] = self.item[0]
        for option, value in _DENIED.items():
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
