"""How a source's rows hold baskets: the columns for each role, and how items are written."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from incdb.engine.sql import Sql, literal, name
from incdb.sources import cells
from incdb.sources.lines import layout
from incdb.sources.location import Location
from incdb.sources.missing import Placeholder
from incdb.sources.rows import Rows


@dataclass(frozen=True)
class Shape(ABC):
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

    @property
    def details(self) -> dict[str, tuple[str, str]]:
        """For each optional column of the lines, the source's column and the argument naming it."""
        named = {"customer": (self.customer, "customer"), "amount": (self.value, "value")}
        named |= {f"stratum{n}": (column, "adjust") for n, column in enumerate(self.strata)}
        return {key: (column, argument) for key, (column, argument) in named.items() if column}

    @property
    @abstractmethod
    def other_columns(self) -> tuple[str, ...]:
        """The named columns that are not items."""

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
