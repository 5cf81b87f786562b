"""The interface of a kind of source, such as a table or CSV files. The kinds are in `kinds/`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

from incdb.engine.engine import Engine
from incdb.errors import UsageError
from incdb.sources.files import listing
from incdb.sources.files.access import Access
from incdb.sources.given_objects import GivenObjects
from incdb.sources.kept_text import KeptText
from incdb.sources.location import Location, Move
from incdb.sources.needs import Needs
from incdb.sources.rows import Rows
from incdb.sources.scan import ScanRows


class Spark(Protocol):
    """The operations that sources need from a Spark session. `incdb.spark` implements them."""

    def is_frame(self, source: object) -> bool: ...

    def full_name(self, table: str) -> str | None:
        """A table's name with its catalog and database, or None if there is no such table."""

    def table(self, location: Location) -> object:
        """The DataFrame of a table."""

    def fetch(self, location: Location, frame: object) -> object:
        """Collect a DataFrame's rows on the driver, as an Arrow table."""

    def spread_frame(self, request: "Request", frame: object) -> Rows:
        """Open a DataFrame so that Spark's tasks read it."""

    def spread_files(self, request: "Request", rows: ScanRows) -> Rows:
        """Hand Parquet files that the driver has listed to Spark's tasks to read."""


@dataclass
class SourceArgument:
    """The user's `source` argument, with the places in which to look for it."""

    source: object
    catalog: Callable[[], Engine]
    """Returns the connection that sees the warehouse's tables."""
    home: str | None
    """The name of the warehouse's database, if the user passed in an open connection."""
    objects: GivenObjects
    access: Access
    spark: Spark | None

    @cached_property
    def files(self) -> listing.Listing | None:
        """The files that the source names, or None if it is not a path."""
        address = listing.address_of(self.source)
        return None if address is None else listing.Listing(address, self.access)


@dataclass(frozen=True)
class Request:
    """Everything that a kind needs to open a location once."""

    location: Location
    needs: Needs
    engine: Engine
    """The connection that mines."""
    reader: Engine
    """The connection that reads the source. It may differ from `engine`."""
    cleanup: ExitStack
    """Resources added to this stack are closed when the reading ends."""
    home: str | None
    objects: GivenObjects
    access: Access
    spark: Spark | None
    spreads: bool
    """Whether Spark's tasks should read the rows, where the kind supports that."""
    memo: str
    """The `Rows.memo` from the last time that the location was read, or empty text."""
    identities: dict[str, str]
    """The UUID that the table at each address must have. A kind adds those that are missing."""
    kept_text: KeptText

    def spread(self, rows: ScanRows) -> Rows:
        """Hand the rows to Spark's tasks if `spreads` is set, or else return them unchanged."""
        return self.spark.spread_files(self, rows) if self.spark and self.spreads else rows


@dataclass(frozen=True)
class Kind(ABC):
    """A location, with the operations that depend on its kind."""

    location: Location

    name: ClassVar[str]
    """Stored as `Location.kind`."""
    is_in_warehouse: ClassVar[bool] = False
    """Whether the address refers to the warehouse's tables by name."""
    is_text: ClassVar[bool] = False
    """Whether it accepts CSV options, such as `encoding`."""

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        """The location of the user's source, or None if the source is not of this kind."""
        return None

    @abstractmethod
    def open(self, request: Request) -> Rows: ...

    def needs_catalog(self, *, holds_state: bool) -> bool:
        """Whether it must be read on the warehouse's connection, not on the one that mines."""
        return self.is_in_warehouse

    def is_at_hand(self, objects: GivenObjects) -> bool:
        """Whether a connection that was given these objects can read it."""
        return True

    def paths(self) -> Iterable[str]:
        """The files, folders and globs that it reads, which incdb must not write to."""
        return ()

    def as_source(self) -> str | None:
        """The text that names this location as a `source` argument, if there is any."""
        return self.location.address

    def is_named_by(self, text: str) -> bool:
        """Whether `text`, such as the first argument of `relocate`, names this location."""
        return text == self.location.address

    def moved(self, move: Move) -> Location:
        """The location after `move` is applied to each path in it."""
        return self.location

    def replaced_by(self, other: Location) -> Location:
        """The location to follow after `view.refresh(source=other)`."""
        raise UsageError("source= gives a data frame to a view that was made from one.")
