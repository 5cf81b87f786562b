"""How a source's rows hold baskets: the columns for each role, and how items are written."""

from dataclasses import dataclass

from incdb.engine.sql import Sql, literal, name
from incdb.sources import cells
from incdb.sources.detect.ambiguity import Ambiguities
from incdb.sources.lines import layout
from incdb.sources.location import Location
from incdb.sources.missing import Placeholder
from incdb.sources.needs import BasketLines, Needs
from incdb.sources.rows import Rows
from incdb.sources.types import each


@dataclass(frozen=True)
class Shape:
    """What the user said about the rows, and what `checks` found out from them."""

    location: Location
    tid: tuple[str, ...]
    """Empty when each row is a basket."""
    item: str
    time: str | None = None
    row_filter: str | None = None
    layout: str = "long"
    columns: tuple[str, ...] = ()
    """The columns that are items in any layout but `long`. Empty for all the unnamed ones."""
    header: bool | None = None
    """Whether a row of a text file names the columns. None leaves that to the layout."""
    separator: str | None = None
    """The text that separates several items in one cell."""
    dialect: str | None = None
    """How items are written: as printed `lists`, as `r` vectors, or in `spmf`'s format. `literal`
    means that the user has said that each cell is one item."""
    padding: str | None = None
    """A word such as NA that pads short rows, and is not an item."""
    has_only_items: bool = False
    """Whether the user has said that no column holds ids."""
    fill_down: tuple[str, ...] | None = None
    """The columns whose blanks take the value of another line of the basket. None if not given."""
    customer: str | None = None
    value: str | None = None
    strata: tuple[str, ...] = ()
    """The columns that `adjust` names."""
    has_quantities: bool = False
    """Whether each item is written with a quantity, as in `2× tea`, which is to be removed."""
    anonymous: tuple[Placeholder, ...] | None = None
    """The values of `customer` that mean an unknown customer, if the user has listed them."""
    is_stable: bool = True
    """Whether an unchanged file is sure to give the same lines: see `row_filter.is_stable`."""
    by: str | tuple[str, ...] | None = None
    """The column, or the columns, whose values divide the baskets into segments."""
    time_of_day: str | None = None
    time_type: str | None = None
    """The type that `time` stands for, if the column is text or numbers."""
    only_sheet: str | None = None
    """The one sheet of a workbook that held data when the source was described."""
    keeps_start: bool = False
    """Whether a basket's first time is needed: to order baskets, or for `adjust` by a period."""

    @property
    def details(self) -> dict[str, tuple[str, str]]:
        """For each optional column of the lines, the source's column and the argument naming it."""
        named = {"customer": (self.customer, "customer"), "amount": (self.value, "value")}
        named |= {f"stratum{n}": (column, "adjust") for n, column in enumerate(self.strata)}
        return {key: (column, argument) for key, (column, argument) in named.items() if column}

    @property
    def item_columns(self) -> tuple[str, ...]:
        return (self.item,) if self.layout == "long" else self.columns

    @property
    def other_columns(self) -> tuple[str, ...]:
        """The named columns that are not items."""
        times, details = [self.time, self.time_of_day], [c for c, _ in self.details.values()]
        return (*self.tid, *filter(None, times), *each(self.by), *details)

    @property
    def shard_key(self) -> Sql:
        """The column to shard by. Without a tid it is a row's content, which no move can change."""
        return name("tid") if self.tid else name("tid", "content")

    def needs(self, ambiguities: Ambiguities) -> Needs:
        """The columns that a reader has to provide, and their roles."""
        line = (*self.tid[:1], self.item, *self.tid[1:], *filter(None, [self.time]))
        are_known = bool(self.columns) or self.has_only_items
        basket_lines = BasketLines(
            self.other_columns, are_known, self.separator, self.dialect == "spmf"
        )
        return Needs(
            (*self.tid, *self.item_columns, *each(self.by), *each(self.customer), *self.strata),
            self.time,
            self.row_filter,
            line if self.tid and self.layout == "long" else (),
            are_baskets=True,
            in_columns=self.layout != "long",
            time_of_day=self.time_of_day,
            also=self.fill_down or (),
            header=self.header,
            are_literal=self.dialect == "literal",
            only_sheet=self.only_sheet,
            value=self.value,
            basket_lines=basket_lines if self.layout == "basket" else None,
            ambiguities=ambiguities,
        )

    def item_cells(self, rows: Rows) -> tuple[Sql, str]:
        """SQL for the cell, or the list of cells, that holds a row's items; and its type."""
        if self.layout == "long":
            column = rows.column(self.item, "item")
            return name(column), rows.columns[column]
        return layout.items(self.layout, rows, self.columns, self.other_columns), "VARCHAR[]"

    def items(self, rows: Rows) -> tuple[Sql, str]:
        """SQL for a row's item or list of items, and its type."""
        value, kind = self.item_cells(rows)
        if self.padding:
            value = Sql(f"[cell FOR cell IN {value} IF cell != {literal(self.padding)}]")
        texts = cells.texts(value, kind)
        if self.dialect in ("lists", "r"):
            texts = cells.parsed(texts, self.separator or ",", are_r_vectors=self.dialect == "r")
        elif self.separator:
            texts = cells.split(texts, self.separator)
        elif not self.has_quantities:
            return value, kind
        return cells.without_quantities(texts) if self.has_quantities else texts, "VARCHAR[]"
