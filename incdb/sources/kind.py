"""The protocol of a kind of source. Each kind is a module in `kinds/`."""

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
from incdb.sources.files.scan import ScanRows
from incdb.sources.location import Location, Move
from incdb.sources.needs import Needs
from incdb.sources.rows import Rows


class Spark(Protocol):
    """What sources need of a Spark session. `incdb.spark` provides it."""

    def is_frame(self, source: object) -> bool: ...

    def full_name(self, table: str) -> str | None:
        """A table's name with its catalog and database, or None if there is no such table."""

    def table(self, location: Location) -> object:
        """The DataFrame of a table."""

    def fetch(self, location: Location, frame: object) -> object:
        """A DataFrame's rows on the driver, as an Arrow table."""

    def spread_frame(self, request: "Request", frame: object) -> Rows:
        """A DataFrame, opened for tasks to read."""

    def spread_files(self, request: "Request", rows: ScanRows) -> Rows:
        """Parquet files that are open on the driver, opened for tasks to read."""


@dataclass
class Given:
    """What a user gave as a source, and the places where it may be found."""

    source: object
    catalog: Callable[[], Engine]
    """Gives the connection that sees the warehouse's tables."""
    home: str | None
    """The warehouse's own database, if that may not be the one that was opened first."""
    frames: dict[str, object]
    access: Access
    spark: Spark | None

    @cached_property
    def files(self) -> listing.Listing | None:
        """The files that it stands for. None if it is not a path."""
        address = listing.address_of(self.source)
        return None if address is None else listing.Listing(address, self.access)


@dataclass(frozen=True)
class Request:
    """One reading of a location."""

    location: Location
    needs: Needs
    engine: Engine
    """The connection that mines."""
    reader: Engine
    """The connection to read on, which may be another."""
    cleanup: ExitStack
    """Closes when the reading ends."""
    home: str | None
    frames: dict[str, object]
    access: Access
    spark: Spark | None
    spreads: bool
    """Whether Spark's tasks are to read the rows, if they can."""
    memo: str
    """The `Rows.memo` of an earlier reading, or nothing."""
    identities: dict[str, str]
    """The UUID that the table at each address must have. A kind adds those that are missing."""

    def spread(self, rows: ScanRows) -> Rows:
        """The same rows, for Spark's tasks to read if they are to."""
        return self.spark.spread_files(self, rows) if self.spark and self.spreads else rows


@dataclass(frozen=True)
class Kind(ABC):
    """A location, with all that depends on its kind."""

    location: Location

    name: ClassVar[str]
    """Stored as `Location.kind`."""
    is_in_warehouse: ClassVar[bool] = False
    """Whether it is read by the names of the warehouse's tables."""
    is_text: ClassVar[bool] = False
    """Whether it takes the options of CSV."""

    @classmethod
    def locate(cls, given: Given) -> Location | None:
        """The location of what was given, or None if that is not of this kind."""
        return None

    @abstractmethod
    def open(self, request: Request) -> Rows: ...

    def needs_catalog(self, *, holds_state: bool) -> bool:
        """Whether only the warehouse's own connection can read it, and not the one that mines."""
        return self.is_in_warehouse

    def is_at_hand(self, frames: dict[str, object]) -> bool:
        """Whether a connection that has these data frames can read it."""
        return True

    def paths(self) -> Iterable[str]:
        """The files, folders and globs that it reads, which incdb must not write to."""
        return ()

    def as_source(self) -> str | None:
        """The text that a user would give for it, if there is one."""
        return self.location.address

    def is_called(self, text: str) -> bool:
        """Whether a user means this very location by `text`."""
        return text == self.location.address

    def moved(self, move: Move) -> Location:
        """The location with the paths in it moved."""
        return self.location

    def replaced_by(self, other: Location) -> Location:
        """The location to follow after `view.refresh(source=other)`."""
        raise UsageError("source= gives a data frame to a view that was made from one.")
