"""Rows as bytes, to send between the driver and tasks, or from task to task."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow

from incdb.engine import transit
from incdb.engine.sql import Sql, Statement, rows_of
from incdb.engine.statements import Runner

_MOST_ROWS = 500_000
"""A chunk is one value to Spark, which holds it whole in an executor's heap."""


@dataclass(frozen=True)
class ArrowChunk:
    types: dict[str, str]
    content: bytes
    """An Arrow stream."""


def pack(engine: Runner, rows: Sql) -> list[ArrowChunk]:
    """One chunk or more."""
    types = engine.columns(rows)
    return list(_chunks(types, _arrow(engine, transit.sent(rows, types))))


def address(engine: Runner, rows: Sql, by: Sql, count: int) -> Iterator[tuple[int, ArrowChunk]]:
    """Share rows between `count` addresses, `by` a hash. It is mixed again, to match no other."""
    types = engine.columns(rows)
    addressed = rows_of(rows, columns=f"*, hash(hash({by})) % {count} AS incdb_address")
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
    return engine.connection.sql(rows_of(rows)).to_arrow_table()


def _chunks(types: dict[str, str], table: pyarrow.Table) -> Iterator[ArrowChunk]:
    options = pyarrow.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    for start in range(0, table.num_rows or 1, _MOST_ROWS):
        sink = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, table.schema, options=options) as stream:
            stream.write_table(table.slice(start, _MOST_ROWS))
        yield ArrowChunk(types, sink.getvalue().to_pybytes())
