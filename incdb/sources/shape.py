"""The shape in which a source's rows are read, and checks that its first rows have it."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, rows_of, sql
from incdb.sources import advice, cells, fill_down, layout, row_filter, slots, times
from incdb.sources.doubts import HEAD, Doubts
from incdb.sources.location import Location
from incdb.sources.needs import folded
from incdb.sources.rows import Rows
from incdb.sources.types import element_of, plain


@dataclass(frozen=True)
class Shape(ABC):
    """How a source's rows hold baskets, as the user has described them."""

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
    """What joins several items in one cell."""
    dialect: str | None = None
    """How items are written: as `lists` in text, in `spmf`'s format, or `literal` for certain."""
    padding: str | None = None
    """A word that fills up short rows, and is no item."""
    has_only_items: bool = False
    """Whether the user has said that no column holds ids."""
    fill_down: tuple[str, ...] | None = None
    """The columns whose one value in a basket holds for all its lines, if the user has said."""
    customer: str | None = None
    value: str | None = None
    strata: tuple[str, ...] = ()
    """The columns that `adjust` names."""

    @property
    def details(self) -> dict[str, tuple[str, str]]:
        """The lines' further columns: for each, the source's and the argument that named it."""
        named = {"customer": (self.customer, "customer"), "amount": (self.value, "value")}
        named |= {f"stratum{n}": (column, "adjust") for n, column in enumerate(self.strata)}
        return {key: (column, argument) for key, (column, argument) in named.items() if column}

    @property
    @abstractmethod
    def other_columns(self) -> tuple[str, ...]:
        """The named columns that are not items."""


def cells_of(source: Shape, rows: Rows) -> tuple[Sql, str]:
    """SQL for the cell or the list of cells that has a row's items, and its type."""
    if source.layout == "long":
        return layout.field(rows, source.item)
    return layout.items(source.layout, rows, source.columns, source.other_columns), "VARCHAR[]"


def check(source: Shape, rows: Rows, doubts: Doubts) -> None:
    """Give `doubts` whatever suggests another reading, and `rows` notes on unlikely items."""
    doubts.are_raised = True
    head = _Head(source, rows, doubts)
    if source.layout == "wide":
        columns = layout.item_columns(rows, source.columns, source.other_columns)
        rows.notes += advice.on_measurements(head.reader, head.sample, columns)
    if source.layout == "basket" and layout.CELLS not in rows.columns:
        head.check_slots()
    if source.tid and source.fill_down is None:
        head.check_blanks()
    if source.layout in ("long", "basket"):
        head.check_cells()
    if source.time and doubts.is_settling:
        column = rows.column(source.time, "time")
        if plain(rows.columns[column]) == "VARCHAR":
            doubts.settled["time_type"] = times.text_type(head.reader, head.sample, column)


class _Head:
    def __init__(self, source: Shape, rows: Rows, doubts: Doubts):
        self.source, self.rows, self.doubts = source, rows, doubts
        self.label = rows.location.label
        self.reader: Engine = rows.reader.as_user(in_order=True)
        self.tid = [rows.column(column, "tid") for column in source.tid]

    @cached_property
    def sample(self) -> Sql:
        return self.rows.sample(HEAD)

    def check_slots(self) -> None:
        """A text file has had these checks as it was parsed."""
        source, rows = self.source, self.rows
        if source.columns or source.has_only_items:
            return
        names = layout.item_columns(rows, (), source.other_columns)
        texts = join(cells.tidy(layout.slot(column, rows.columns[column])) for column in names)
        found = self.reader.run(f"{rows_of(self.sample, columns=texts)} LIMIT {slots.ROWS}")
        if source.header is None:
            slots.check_names(self.label, names, found, self.doubts)
        slots.check(self.label, names, found, self.doubts)

    def check_blanks(self) -> None:
        source = self.source
        filtered = row_filter.columns(source.row_filter, self.reader)
        may_be_blank = [column for column, _ in source.details.values()]
        others = Counter(source.other_columns) - Counter(may_be_blank)
        named = set(map(folded, [*filtered, *others]))
        used = [c for c in self.rows.names if folded(c) in named and c not in self.tid]
        kinds = {column: self.rows.columns[column] for column in (*self.rows.names, *self.tid)}
        if blank := fill_down.wanted(self.reader, self.sample, kinds, self.tid, used):
            self.doubts.ask(
                f"In {self.label}, only one line of a basket fills in "
                f"{', '.join(map(repr, blank))}. If that holds for all of its lines, give "
                f"fill_down={blank!r}. To leave the blanks, give fill_down=[]."
            )

    def check_cells(self) -> None:
        source = self.source
        value, kind = cells_of(source, self.rows)
        if plain(element_of(kind) or kind) != "VARCHAR" or source.dialect in ("lists", "spmf"):
            return
        basket = fill_down.basket(self.tid) if self.tid else "row_number() OVER ()"
        lines = rows_of(
            self.sample, columns=f"{basket} AS tid, {cells.texts(value, kind)} AS cells"
        )
        texts, lists, are_alone = self.reader.row(sql("sources/cells", lines=lines))
        if not source.separator:
            self.rows.notes += advice.on_spaces(texts)
        if source.dialect == "literal":
            return
        if not source.padding and element_of(kind) and slots.PADDINGS.intersection(texts):
            first = self.reader.run(
                f"{rows_of(lines, 'len(cells) > 0', 'cells')} LIMIT {slots.ROWS}"
            )
            if word := slots.padding([row for (row,) in first]):
                self.doubts.settle(f"Short rows of {self.label} end with {word!r}.", padding=word)
        is_cut = source.layout == "basket" and any(map(cells.is_cut_list, texts))
        shown = lists if is_cut else texts
        are_parts = are_alone or is_cut or bool(source.separator)
        if record := cells.record_among(shown):
            self.doubts.ask(
                f"The cells of {self.label} hold more than items, such as {record!r:.80}. Take the "
                "items out of them first, as from_json or json_keys does in a SELECT. If each cell "
                "is one item, give separator=False."
            )
        elif cells.are_lists(shown, source.separator or ",", are_alone=are_parts):
            self.doubts.settle(
                f"The items of {self.label} look like lists, such as {max(shown)!r:.80}.",
                dialect="lists",
            )
        elif not source.separator and (found := cells.joining(texts, are_alone=are_alone)):
            self.doubts.ask(
                f"The cells of {self.label} seem to hold several items each, such as "
                f"{found[1]!r:.80}. If they do, give separator={found[0]!r}. If each cell is one "
                "item, give separator=False."
            )
