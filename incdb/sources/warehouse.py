"""The user's data, which incdb only ever reads and holds no longer than it must."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.opening import Resources, close, open_file
from incdb.engine.sql import Sql, Statement
from incdb.errors import SourceError, UsageError
from incdb.sources import files, frames
from incdb.sources.location import Location, locate_files, locate_text
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import Rows, parquet
from incdb.sources.text import csv, footers, lookalikes, readings

if TYPE_CHECKING:
    from incdb.spark.sources import SparkSources

log = logging.getLogger("incdb")

_MINED_HERE = "Spark mines Parquet files and its own tables and DataFrames. The driver mines {}."


@dataclass
class Warehouse:
    """With neither `path` nor `caller`, the tables are in the database that does the mining."""

    path: Path | None = None
    """A DuckDB file apart from the state, open only while read unless the caller holds it."""
    caller: Engine | None = None
    """The caller's own connection, which alone sees its temporary tables."""
    holds_state: bool = True
    lock_timeout: float = 0
    resources: Resources = field(default_factory=Resources)
    frames: dict[str, object] = field(default_factory=dict)
    spark: "SparkSources | None" = None
    spreads: bool = True
    """Whether Spark reads the baskets that it can. A view that was made without it stays so."""
    located: set[Location] = field(default_factory=set, init=False)
    """The sources that were given by name, as a SELECT or as a path."""
    _reader: Engine | None = field(default=None, init=False)
    _told: set[str] = field(default_factory=set, init=False)
    _heard: list[str] = field(default_factory=list, init=False)

    def locate(self, source: object, engine: Engine) -> Location:
        if not isinstance(source, str | os.PathLike):
            return self._keep_frame(source)
        if isinstance(source, str):
            with self.reader(engine) as reader:
                location = locate_text(source, reader, self.spark.locate if self.spark else None)
        else:
            location = locate_files(source)
        self.located.add(location)
        return location

    def _keep_frame(self, source: object) -> Location:
        library = type(source).__module__.partition(".")[0]
        if library == "pyspark" and not self.spark:
            raise UsageError("A Spark DataFrame needs a connection with spark=… and storage=….")
        if library not in ("pandas", "polars", "pyarrow") and not self._is_sparks(source):
            raise UsageError(
                "A source is a table name, a SELECT, a path, or a pandas, Polars, Arrow or Spark "
                f"data frame, not {type(source).__name__}."
            )
        key = next((key for key, frame in self.frames.items() if frame is source), uuid4().hex)
        self.frames[key] = source.read_all() if hasattr(source, "read_all") else source
        return Location("frame", key, "the data frame")

    def _is_sparks(self, frame: object) -> bool:
        return self.spark is not None and self.spark.is_frame(frame)

    def is_at_hand(self, location: Location) -> bool:
        """A data frame is gone with the connection that it was given to."""
        return location.kind != "frame" or location.address in self.frames

    def require_distinct_names(self, location: Location) -> None:
        if location.kind == "frame":
            frames.require_distinct_names(self.frames[location.address])

    @contextmanager
    def reader(self, engine: Engine) -> Iterator[Engine]:
        """The connection that sees the warehouse's tables, all as of one moment."""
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
        self.resources.apply(reader, self.path)
        return reader

    @contextmanager
    def open(
        self, location: Location, engine: Engine, needs: Needs, *, joins: bool = False
    ) -> Iterator[Rows]:
        """Open a location; with `joins`, beside the warehouse's tables."""
        if not self.is_at_hand(location):
            raise SourceError(
                "The view was made from a data frame, which this connection does not have. "
                "Pass it with view.refresh(source=frame), or keep the data in a table or a file."
            )
        with translated(SourceError, f"Cannot read {location.label}"), ExitStack() as stack:
            frame = self._frame(location)
            spark = self.spark if self.spreads and needs.are_baskets else None
            rows = spark.spread(location, frame, engine, needs) if spark else None
            if rows is None:
                apart = location.kind == "select" or (
                    location.kind == "table" and not self.holds_state
                )
                here = engine.as_user() if needs.row_filter else engine
                reader = stack.enter_context(self.reader(engine)) if apart or joins else here
                read = self._reading(location, frame, reader, needs, stack)
                rows = Rows(location, read, reader, engine, location.stamps())
                rows.notes += [_MINED_HERE.format(location.label)] if spark else []
            yield rows
            files.require_unchanged(rows.files or {})
        self._tell(rows.notes)

    def _frame(self, location: Location) -> object:
        """The data frame, of any library, that has a location's rows. None if no frame does."""
        if location.kind != "spark":
            return self.frames[location.address] if location.kind == "frame" else None
        if not self.spark:
            raise UsageError(f"To read {location.label}, connect with spark=… and storage=….")
        return self.spark.table(location)

    def _reading(
        self, location: Location, frame: object, reader: Engine, needs: Needs, stack: ExitStack
    ) -> Callable[[Rows], Sql]:
        if location.is_files:
            return partial(_read_csv, needs=needs) if location.kind == "csv" else _read_parquet
        relation = (Statement if location.kind == "select" else Sql)(location.address)
        if frame is not None:
            if self.spark and self.spark.is_frame(frame):
                if needs.are_baskets:
                    raise UsageError(
                        "The view was made on the driver, and baskets on Spark do not go there. "
                        "Make it again from them, with replace=True."
                    )
                frame = self.spark.fetch(location, frame)
            relation = stack.enter_context(reader.registered(frames.readable(frame, needs.named)))
        return lambda _: relation

    @contextmanager
    def noting(self) -> Iterator[list[str]]:
        """Give a list that gathers the notes on each source that is read meanwhile."""
        self._heard = []
        try:
            yield self._heard
        finally:
            self._heard = []

    def _tell(self, notes: list[str]) -> None:
        """A source is opened many times over, so each note is logged only once."""
        for note in notes:
            if note not in self._heard:
                self._heard.append(note)
            if note not in self._told:
                self._told.add(note)
                log.warning("%s", note)


def _read_parquet(rows: Rows) -> Sql:
    return parquet(rows.files or ())


def _read_csv(rows: Rows, needs: Needs) -> Sql:
    reader, options = rows.reader, rows.location.csv
    parsed = csv.load(reader, list(rows.files or ()), options, needs)
    table = parsed.rows
    if needs.line:
        spellings = {folded(column): column for column in reader.columns(table)}
        line = [spellings[folded(column)] for column in needs.line]
        rows.notes += footers.leave_out(reader, table, line)
        rows.notes += lookalikes.notes(reader, table, line[1])
    typed = readings.typed(reader, parsed, rows.location.label, options, needs)
    (rows.notes if needs.is_item_info else rows.doubts).extend(typed.doubts)
    return typed.relation
