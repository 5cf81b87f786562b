"""The user's data, which incdb only ever reads and holds no longer than it must."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from incdb.errors import SourceError, UsageError
from incdb.sources import files
from incdb.sources.csv import read_csv
from incdb.sources.location import Location, locate_files, locate_text
from incdb.sources.rows import FILE, Rows
from incdb.store.engine import Engine
from incdb.store.failures import translated
from incdb.store.opening import Resources, open_file
from incdb.store.sql import Sql, Statement, literal, sql


@dataclass
class Warehouse:
    """With neither `path` nor `caller`, the tables are in the database that does the mining."""

    path: Path | None = None
    """A DuckDB file apart from the state. Unless the caller has it open, it is so only while read."""
    caller: Engine | None = None
    """The caller's own connection, which alone sees its temporary tables."""
    holds_state: bool = True
    lock_timeout: float = 0
    resources: Resources = field(default_factory=Resources)
    frames: dict[str, object] = field(default_factory=dict)
    _reader: Engine | None = field(default=None, init=False)

    def locate(self, source: object, engine: Engine) -> Location:
        if isinstance(source, os.PathLike):
            return locate_files(source)
        if isinstance(source, str):
            with self.reader(engine) as reader:
                return locate_text(source, reader)
        if type(source).__module__.partition(".")[0] not in ("pandas", "polars", "pyarrow"):
            raise UsageError(
                "A source is a table name, a SELECT, a path, or a pandas, Polars or Arrow table, "
                f"not {type(source).__name__}."
            )
        key = next((key for key, frame in self.frames.items() if frame is source), uuid4().hex)
        self.frames[key] = source.read_all() if hasattr(source, "read_all") else source
        return Location("frame", key, "the data frame")

    def is_at_hand(self, location: Location) -> bool:
        """A data frame is gone with the connection that it was given to."""
        return location.kind != "frame" or location.address in self.frames

    @contextmanager
    def reader(self, engine: Engine) -> Iterator[Engine]:
        """The connection that sees the warehouse's tables, all as of one moment."""
        if self._reader or not (self.caller or self.path):
            yield self._reader or engine
            return
        with ExitStack() as stack:
            reader = self.caller or self._open_file(stack)
            stack.enter_context(reader.snapshot())
            self._reader = reader
            try:
                yield reader
            finally:
                self._reader = None

    def _open_file(self, stack: ExitStack) -> Engine:
        assert self.path
        reader = open_file(self.path, read_only=True, wait=self.lock_timeout)
        stack.enter_context(reader.connection)
        self.resources.apply(reader)
        return reader

    @contextmanager
    def open(
        self, location: Location, engine: Engine, *, keys: Sequence[str], joins: bool = False
    ) -> Iterator[Rows]:
        """Open a location whose `keys` are ids; with `joins`, beside the warehouse's tables."""
        if not self.is_at_hand(location):
            raise SourceError(
                "The view was made from a data frame, which this connection does not have. "
                "Pass it with view.refresh(source=frame), or keep the data in a table or a file."
            )
        apart = location.kind == "select" or (location.kind == "table" and not self.holds_state)
        with translated(SourceError, f"Cannot read {location.label}"), ExitStack() as stack:
            reader = stack.enter_context(self.reader(engine)) if apart or joins else engine
            if location.kind == "parquet" or location.kind == "csv":
                yield from _open_files(location, reader, engine, keys)
            elif location.kind == "frame":
                frame = stack.enter_context(reader.registered(self.frames[location.address]))
                yield Rows(location, frame, reader, engine)
            else:
                text = Statement if location.kind == "select" else Sql
                yield Rows(location, text(location.address), reader, engine)


def _open_files(
    location: Location, reader: Engine, engine: Engine, keys: Sequence[str]
) -> Iterator[Rows]:
    listed = files.stamps(location.address, "csv" if location.kind == "csv" else "parquet")
    if location.kind == "csv":
        relation = read_csv(reader, list(listed), keys)
    else:
        relation = sql("sources/parquet", paths=literal(list(listed)), file=literal(FILE))
    yield Rows(location, relation, reader, engine, listed)
    files.require_unchanged(listed)
