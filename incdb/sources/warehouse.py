"""Locating and opening the user's data. incdb only reads it, and releases it promptly."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from incdb.engine.attaching import Init, Lookup
from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.opening import Resources, close, open_file
from incdb.engine.settings import FRESH_FILES
from incdb.errors import Error, SourceError, UsageError
from incdb.sources import kinds, syntax
from incdb.sources.fields import with_fields
from incdb.sources.files.access import Access
from incdb.sources.given_objects import GivenObjects
from incdb.sources.kept_text import KeptText
from incdb.sources.kind import Request, SourceArgument, Spark
from incdb.sources.kinds import table
from incdb.sources.kinds.frame import Frame
from incdb.sources.location import Location
from incdb.sources.needs import Needs
from incdb.sources.rows import Rows

log = logging.getLogger("incdb")

_MINED_ON_DRIVER = (
    "Spark mines Parquet files and its own tables and DataFrames. The driver mines {}."
)


@dataclass
class Warehouse:
    """The user's sources. Without `path` or `caller`, tables are in the database that mines."""

    path: Path | None = None
    """A DuckDB file other than the state's. Without `caller`, it is open only while it is read."""
    caller: Engine | None = None
    """The connection that the user passed in. No other one sees its temporary tables."""
    holds_state: bool = True
    lock_timeout: float = 0
    resources: Resources = field(default_factory=Resources)
    objects: GivenObjects = field(default_factory=GivenObjects)
    spark: Spark | None = None
    spreads: bool = True
    """Whether Spark may read the baskets. False for a view that was made without Spark."""
    home: str | None = None
    """The database that the caller was using when it connected."""
    access: Access = field(default_factory=Access)
    init: Init = field(default_factory=Init)
    lookup: Lookup = field(default_factory=Lookup)
    """The attached files and search path of the view that is being read."""
    identities: dict[str, str] = field(default_factory=dict)
    """That view's table UUIDs: see `Request.identities`."""
    now: Callable[[], datetime] = field(default_factory=lambda: partial(datetime.now, UTC))
    """The clock, by which a line is in the future."""
    kept_text: KeptText = field(default_factory=KeptText)
    _located: set[Location] = field(default_factory=set, init=False)
    _reader: Engine | None = field(default=None, init=False)
    _logged_notes: set[str] = field(default_factory=set, init=False)
    _collected_notes: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if not self.caller:
            self.home = None
        elif not self.home:
            self.home = self.caller.value("SELECT current_database()")

    def locate(self, source: object, engine: Engine) -> Location:
        """Find the location of a table name, a SELECT, a path or an object."""
        with ExitStack() as stack:
            catalog = cache(lambda: stack.enter_context(self.reader(engine)))
            given = SourceArgument(
                source, catalog, self.home, self.objects, self.access, self.spark
            )
            for kind in kinds.KINDS:
                if location := kind.locate(given):
                    # A frame has no path, and storing its address would keep it in memory.
                    if kind is not Frame:
                        self._located.add(location)
                    return location
            raise _not_found(given)

    def current_lookup(self, engine: Engine) -> Lookup:
        """The attached files and search path now. `init` has run on the engine as on a reader."""
        if self.path and not self.caller and not self.init.text:
            return Lookup()
        reader = self.caller or engine
        return Lookup.of(reader, self.home or reader.own_database())

    def is_at_hand(self, location: Location) -> bool:
        """Whether a location can be read. A data frame lasts only as long as its connection."""
        return kinds.of(location).is_at_hand(self.objects)

    def paths(self, engine: Engine) -> Iterator[str]:
        """The files and globs that the sources located so far may read, through SQL views too."""
        located = list(map(kinds.of, self._located))
        if self.holds_state or any(kind.needs_catalog(holds_state=True) for kind in located):
            with self.reader(engine) as reader:
                views = reader.run("SELECT sql FROM duckdb_views() WHERE NOT internal")
            for (select,) in views:  # DuckDB stores a view's FROM 'a.parquet' in double quotes
                yield from syntax.paths_in(select.replace('"', "'"))
        for kind in located:
            yield from kind.paths()

    @contextmanager
    def reader(self, engine: Engine) -> Iterator[Engine]:
        """The connection that sees the warehouse's tables, in one consistent snapshot."""
        if self._reader or not (self.caller or self.path):
            yield self._reader or engine.as_user(in_order=True)
            return
        with ExitStack() as stack:
            reader = self.caller or self._open_file(stack)
            stack.enter_context(reader.snapshot(engine.user_settings))
            self._reader = reader
            try:
                yield reader
            finally:
                self._reader = None

    def _open_file(self, stack: ExitStack) -> Engine:
        assert self.path
        reader = open_file(self.path, read_only=True, wait=self.lock_timeout)
        stack.callback(close, reader)
        self.init.run(reader, only_reads=True)
        self.resources.apply(reader, self.path)
        return reader

    @contextmanager
    def open(
        self,
        location: Location,
        engine: Engine,
        needs: Needs,
        *,
        joins: bool = False,
        memo: str = "",
    ) -> Iterator[Rows]:
        """Open a location. With `joins`, its rows can be joined to the warehouse's tables."""
        kind = kinds.of(location)
        spreads = bool(self.spark and self.spreads and needs.are_baskets)
        with translated(SourceError, f"Cannot read {location.label}"), ExitStack() as stack:
            needs_reader = joins or kind.needs_catalog(holds_state=self.holds_state)
            mining = engine.as_user() if needs.user_sql else engine
            reader = stack.enter_context(self.reader(engine)) if needs_reader else mining
            reader.change_settings(FRESH_FILES)
            if needs_reader or kind.is_in_warehouse:
                texts = [location.address, needs.user_sql]
                self.lookup.apply(reader, self.home, texts, self.lock_timeout)
            request = Request(
                location=location,
                needs=needs,
                engine=engine,
                reader=reader,
                cleanup=stack,
                home=self.home,
                objects=self.objects,
                access=self.access,
                spark=self.spark,
                spreads=spreads,
                memo=memo,
                identities=self.identities,
                kept_text=self.kept_text,
            )
            rows = with_fields(kind.open(request), needs.named)
            if spreads and not rows.is_spread:
                rows.notes.append(_MINED_ON_DRIVER.format(location.label))
            yield rows
        self._log_notes(rows.notes)

    @contextmanager
    def collect_notes(self) -> Iterator[list[str]]:
        """Yield a list that collects the notes on each source that is read in the block."""
        self._collected_notes = []
        try:
            yield self._collected_notes
        finally:
            self._collected_notes = []

    def _log_notes(self, notes: list[str]) -> None:
        """Collect and log notes, each only once, because a source is opened many times."""
        for note in notes:
            if note not in self._collected_notes:
                self._collected_notes.append(note)
            if note not in self._logged_notes:
                self._logged_notes.add(note)
                log.warning("%s", note)


def _not_found(given: SourceArgument) -> Error:
    if given.files:
        return given.files.nothing_to_read()
    if isinstance(given.source, str):
        return table.missing(given.source, given.catalog())
    return UsageError(
        "A source is a table name, a SELECT, a path, a DuckDB relation, a list of baskets, or a "
        f"pandas, Polars, Arrow or Spark data frame, not {type(given.source).__name__}."
    )
