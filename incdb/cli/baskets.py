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

_lines, _info, _csv = panel("Baskets"), panel("Item info"), panel("CSV")

_CSV_OPTIONS = ("encoding", "delimiter", "decimal", "date_format")


@dataclass(frozen=True, kw_only=True)
class BasketOptions(Group):
    tid: Annotated[list[str] | None, _lines("The basket's id; may be repeated.", "COLUMN")] = None
    item: Annotated[
        list[str] | None, _lines("The item, or a list; repeat it for onehot and wide.", "COLUMN")
    ] = None
    time: Annotated[str | None, _lines("The line's date or timestamp.", "COLUMN")] = None
    layout: Annotated[str | None, _lines("long, basket, onehot or wide.", "NAME")] = None
    row_filter: Annotated[str | None, _lines("Keep only the rows that pass.", "SQL")] = None
    max_size: Annotated[int | None, _lines("Leave out baskets with more items.", "N")] = None

    item_info: Annotated[str | None, _info("A row of attributes per item.", "SOURCE")] = None
    item_key: Annotated[str | None, _info("Its column with the item.", "COLUMN")] = None
    level: Annotated[str | None, _info("Mine this in place of the items.", "COLUMN")] = None
    label: Annotated[str | None, _info("Show this beside the items.", "COLUMN")] = None

    encoding: Annotated[str | None, _csv("Such as windows-1252.", "NAME")] = None
    delimiter: Annotated[str | None, _csv("Between the cells.", "CHAR")] = None
    decimal: Annotated[str | None, _csv("A point or a comma.", "CHAR")] = None
    date_format: Annotated[str | None, _csv("Such as %d/%m/%Y.", "FORMAT")] = None
    item_info_encoding: Annotated[str | None, _csv("For --item-info.", "NAME")] = None
    item_info_delimiter: Annotated[str | None, _csv("For --item-info.", "CHAR")] = None
    item_info_decimal: Annotated[str | None, _csv("For --item-info.", "CHAR")] = None
    item_info_date_format: Annotated[str | None, _csv("For --item-info.", "FORMAT")] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        if self.item and len(self.item) == 1:
            given["item"] = self.item[0]
        for option in _CSV_OPTIONS:
            if (value := given.pop(f"item_info_{option}", None)) is not None:
                given.setdefault("item_info_csv", {})[option] = value
        return given

    def of(self, db: "Database", source: str) -> "Baskets":
        with names_checked():
            return db.baskets(source, **self.given())


@contextmanager
def names_checked() -> Iterator[None]:
    """Naming what is not there is a mistake in the call. An unreadable source is not."""
    try:
        yield
    except MissingError as error:
        raise UsageError(str(error)) from error
