"""The kinds of source. To add one, write a module here and list its class in `KINDS`."""

from incdb.errors import StateError
from incdb.sources.kind import Kind
from incdb.sources.kinds import delta, frame, iceberg, parquet, select, spark, state, table, text
from incdb.sources.location import Location

KINDS: list[type[Kind]] = [
    frame.Frame,
    iceberg.Iceberg,
    table.WarehouseTable,
    table.SqlView,
    select.Select,
    delta.Delta,
    parquet.Parquet,
    text.Text,
    text.Workbook,
    text.JsonLines,
    spark.SparkTable,
    state.StateTable,
]
"""The kinds are tried in this order, and the first that locates a source reads it."""


def of(location: Location) -> Kind:
    for kind in KINDS:
        if kind.name == location.kind:
            return kind(location)
    raise StateError(f"Reading {location.label} needs a later version of incdb.")
