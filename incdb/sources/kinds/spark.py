"""A Spark table or view. The address is its full name, since the current database may change."""

from incdb.errors import UsageError
from incdb.messages import Message
from incdb.sources.kind import Kind, Request, SourceArgument
from incdb.sources.kinds.frame import open_frame
from incdb.sources.kinds.table import ends_with_name
from incdb.sources.location import Location
from incdb.sources.rows import Rows


class SparkTable(Kind):
    name = "spark"

    @classmethod
    def locate(cls, given: SourceArgument) -> Location | None:
        if not (given.spark and isinstance(given.source, str)) or given.files:
            return None
        table = given.spark.full_name(given.source)
        return Location(cls.name, table, f"Spark table {given.source!r}") if table else None

    def open(self, request: Request) -> Rows:
        if not request.spark:
            raise UsageError(
                Message(
                    "To read {}, connect with {spark} and {storage}.",
                    self.location.label,
                    spark=...,
                    storage=...,
                )
            )
        return open_frame(request, request.spark.table(self.location))

    def is_named_by(self, text: str) -> bool:
        return ends_with_name(self.location.address, text)
