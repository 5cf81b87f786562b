"""Serializes rows with Arrow, to send them between the driver and tasks, or between tasks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow

from incdb.engine import transit
from incdb.engine.sql import Sql, Statement, sql
from incdb.engine.statements import Runner

_MAX_ROWS = 500_000
"""Limits a chunk's size, because an executor holds each chunk in its heap as one value."""


@dataclass(frozen=True)
class ArrowChunk:
    types: dict[str, str]
    content: bytes
    """An Arrow stream."""


def pack(engine: Runner, rows: Sql) -> list[ArrowChunk]:
    """The rows as chunks. There is always at least one, which carries the column types."""
    types = engine.columns(rows)
    return list(_chunks(types, _arrow(engine, transit.sent(rows, types))))


def address(engine: Runner, rows: Sql, by: Sql, count: int) -> Iterator[tuple[int, ArrowChunk]]:
    """Split the rows among `count` tasks by the hash `by`. Yields (task number, chunk) pairs."""
    types = engine.columns(rows)
    addressed = sql("spark/exchange:addressed", rows=rows, hash=by, tasks=count)
    table = _arrow(engine, transit.sent(addressed, {**types, "incdb_address": "INTEGER"}))
    table, start = table.sort_by("incdb_address"), 0
    for run in table["incdb_address"].value_counts().to_pylist():
        part = table.slice(start, run["counts"]).drop_columns("incdb_address")
        yield from ((run["values"], chunk) for chunk in _chunks(types, part))
        start += run["counts"]


@contextmanager
def unpacked(engine: Runner, chunks: Sequence[ArrowChunk]) -> Iterator[Statement]:
    """Make the rows of some chunks readable as one relation."""
    tables = (pyarrow.ipc.open_stream(chunk.content).read_all() for chunk in chunks)
    with engine.registered(pyarrow.concat_tables(tables)) as rows:
        yield transit.received(rows, chunks[0].types)


def _arrow(engine: Runner, rows: Statement) -> pyarrow.Table:
    return engine.connection.sql(rows).to_arrow_table()


def _chunks(types: dict[str, str], table: pyarrow.Table) -> Iterator[ArrowChunk]:
    options = pyarrow.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    for start in range(0, table.num_rows or 1, _MAX_ROWS):
        sink = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, table.schema, options=options) as stream:
            stream.write_table(table.slice(start, _MAX_ROWS))
        yield ArrowChunk(types, sink.getvalue().to_pybytes())
