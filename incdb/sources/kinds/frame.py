"""A pandas, Polars, Arrow or Spark data frame, or a list. `GivenObjects` makes the address."""

from typing import Any

import duckdb

from incdb.errors import SourceError, UsageError
from incdb.messages import Message
from incdb.sources import frames, lists
from incdb.sources.given_objects import GivenObjects
from incdb.sources.kind import Kind, Request, SourceArgument
from incdb.sources.location import Location
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import Rows, SqlRows


class Frame(Kind):
    name = "frame"

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        source = given.source
        library = type(source).__module__.partition(".")[0]
        if library == "pyspark" and not given.spark:
            raise UsageError(
                Message(
                    "A Spark DataFrame needs a connection with {spark} and {storage}.",
                    spark=...,
                    storage=...,
                )
            )
        is_spark_frame = given.spark and given.spark.is_frame(source)
        is_frame = is_spark_frame or library in ("pandas", "polars", "pyarrow")
        is_relation = isinstance(source, duckdb.DuckDBPyRelation)
        if not (is_frame or is_relation or lists.is_sequence(source)):
            return None
        address = given.objects.add_frame(source)
        label = "the relation" if is_relation else "the data frame"
        return Location(cls.name, address, "the list" if lists.is_sequence(source) else label)

    def open(self, request: Request) -> Rows:
        if not self.is_at_hand(request.objects):
            raise SourceError(
                "The view was made from a data frame or a relation, which this connection does "
                "not have. Pass it with view.refresh(source=frame), or keep the data in a table or "
                "a file."
            )
        return open_frame(request, request.objects.frame(self.location.address))

    def is_at_hand(self, objects: GivenObjects) -> bool:
        return objects.frame(self.location.address) is not None

    def as_source(self) -> None:
        """A data frame cannot be named by text."""

    def replaced_by(self, other: Location) -> Location:
        return other if other.kind == self.name else super().replaced_by(other)


def open_frame(request: Request, frame: object) -> Rows:
    if lists.is_sequence(frame):
        frame = lists.as_table(frame)
    _require_distinct_names(frame, request.needs)
    if (spark := request.spark) and spark.is_frame(frame):
        if request.spreads:
            return spark.spread_frame(request, frame)
        if request.needs.are_baskets:
            raise UsageError(
                Message(
                    "The view was made on the driver, and baskets on Spark do not go there. "
                    "Make it again from them, with {replace}.",
                    replace=True,
                )
            )
        frame = spark.fetch(request.location, frame)
    registered = request.reader.registered(frames.for_duckdb(frame, request.needs))
    relation = request.cleanup.enter_context(registered)
    return SqlRows(request.location, request.reader, request.engine, relation)


def _require_distinct_names(frame: Any, needs: Needs) -> None:
    """DuckDB would rename the second of two columns that differ only in case."""
    if hasattr(type(frame), "collect_schema"):  # Polars
        names = frame.collect_schema()
    else:
        is_arrow = hasattr(type(frame), "column_names")
        names = getattr(frame, "column_names" if is_arrow else "columns", ())
    seen: dict[str, str] = {}
    for column in map(str, names):
        is_named = folded(column) in map(folded, needs.named) or needs.is_filtered(column)
        if column.lower() in seen and (needs.in_columns or is_named):
            raise SourceError(
                f"The data frame has columns {seen[column.lower()]!r} and {column!r}, which "
                "DuckDB takes for one name. Rename one."
            )
        seen[column.lower()] = column
