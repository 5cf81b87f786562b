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
    tid: Annotated[list[str] | None, _lines("The basket's id; may be repeated.", "COLUMN")] = None
    item: Annotated[
        list[str] | None, _lines("The item, or a list; repeat it for several columns.", "COLUMN")
    ] = None
    time: Annotated[
        list[str] | None,
        _lines("A time or a whole number; repeat it for a time of day.", "COLUMN"),
    ] = None
    customer: Annotated[str | None, _lines("Whose a basket is.", "COLUMN")] = None
    anonymous: Annotated[
        list[str] | None, _lines("A customer id that means unknown; may be repeated.", "VALUE")
    ] = None
    no_anonymous: Annotated[bool, _lines("Every id is one customer.", "", "--no-anonymous")] = False
    value: Annotated[str | None, _lines("What a line is worth.", "COLUMN")] = None
    layout: Annotated[str | None, _lines("long, basket, onehot or wide.", "NAME")] = None
    row_filter: Annotated[str | None, _lines("Keep only the rows that pass.", "SQL")] = None
    max_size: Annotated[int | None, _lines("Leave out baskets with more items.", "N")] = None

    separator: Annotated[str | None, _shape("Between the items in one cell.", "TEXT")] = None
    no_separator: Annotated[bool, _shape("Take cells as they are.", "", "--no-separator")] = False
    header: Annotated[bool, _shape("The first row names the columns.", "", "--header")] = False
    no_header: Annotated[bool, _shape("They are column0, column1, …", "", "--no-header")] = False
    no_tid: Annotated[bool, _shape("No column holds ids.", "", "--no-tid")] = False
    fill_down: Annotated[
        list[str] | None, _shape("Holds for its whole basket; may be repeated.", "COLUMN")
    ] = None
    no_fill_down: Annotated[bool, _shape("Leave blanks.", "", "--no-fill-down")] = False

    item_info: Annotated[str | None, _info("A row of attributes per item.", "SOURCE")] = None
    item_key: Annotated[str | None, _info("Its column with the item.", "COLUMN")] = None
    level: Annotated[
        list[str] | None, _info("Mine this instead of items; may be repeated.", "COLUMN")
    ] = None
    label: Annotated[str | None, _info("Show this beside the items.", "COLUMN")] = None

    encoding: Annotated[str | None, _csv("Such as windows-1252.", "NAME")] = None
    delimiter: Annotated[str | None, _csv("Between the cells.", "CHAR")] = None
    quote: Annotated[str | None, _csv("Around a cell; '' for none.", "CHAR")] = None
    decimal: Annotated[str | None, _csv("A point or a comma.", "CHAR")] = None
    date_format: Annotated[str | None, _csv("Such as %d/%m/%Y, or epoch.", "FORMAT")] = None
    sheet: Annotated[str | None, _csv("Of a workbook that has several.", "NAME")] = None
    item_info_encoding: Annotated[str | None, _csv("For --item-info.", "NAME")] = None
    item_info_delimiter: Annotated[str | None, _csv("For --item-info.", "CHAR")] = None
    item_info_quote: Annotated[str | None, _csv("For --item-info.", "CHAR")] = None
    item_info_decimal: Annotated[str | None, _csv("For --item-info.", "CHAR")] = None
    item_info_date_format: Annotated[str | None, _csv("For --item-info.", "FORMAT")] = None
    item_info_sheet: Annotated[str | None, _csv("For --item-info.", "NAME")] = None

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
        raise UsageError(str(error)) from error
