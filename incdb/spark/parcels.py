"""Rows as bytes, to send between the driver and tasks, or from task to task."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, rows_of, sql

_MOST_ROWS = 500_000
"""A parcel is one value to Spark, which holds it whole in an executor's heap."""


@dataclass(frozen=True)
class Parcel:
    types: dict[str, str]
    content: bytes
    """An Arrow stream."""


def pack(engine: Engine, rows: Sql) -> list[Parcel]:
    """One parcel or more."""
    types = engine.columns(rows)
    return list(_parcels(types, _arrow(engine, transit.sent(rows, types))))


def address(engine: Engine, rows: Sql, by: Sql, count: int) -> Iterator[tuple[int, Parcel]]:
    """Share rows between `count` addresses, `by` a hash. Equal hashes go to one address."""
    types = engine.columns(rows)
    addressed = sql("spark/addressed", rows=rows, hash=by, count=count)
    table = _arrow(engine, transit.sent(addressed, {**types, "incdb_address": "INTEGER"}))
    table, start = table.sort_by("incdb_address"), 0
    for run in table["incdb_address"].value_counts().to_pylist():
        part = table.slice(start, run["counts"]).drop_columns("incdb_address")
        yield from ((run["values"], parcel) for parcel in _parcels(types, part))
        start += run["counts"]


@contextmanager
def unpacked(engine: Engine, parcels: Sequence[Parcel]) -> Iterator[Statement]:
    """Make the rows of some parcels readable as one relation."""
    tables = (pyarrow.ipc.open_stream(parcel.content).read_all() for parcel in parcels)
    with engine.registered(pyarrow.concat_tables(tables)) as rows:
        yield transit.received(rows, parcels[0].types)


def _arrow(engine: Engine, rows: Statement) -> pyarrow.Table:
    return engine.connection.sql(rows_of(rows)).to_arrow_table()


def _parcels(types: dict[str, str], table: pyarrow.Table) -> Iterator[Parcel]:
    options = pyarrow.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    for start in range(0, table.num_rows or 1, _MOST_ROWS):
        sink = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, table.schema, options=options) as stream:
            stream.write_table(table.slice(start, _MOST_ROWS))
        yield Parcel(types, sink.getvalue().to_pybytes())
