"""One of incdb's own tables. The address is its quoted name."""

from incdb.engine.sql import Sql
from incdb.sources.kind import Kind, Request
from incdb.sources.rows import Rows, SqlRows


class StateTable(Kind):
    name = "state"

    def open(self, request: Request) -> Rows:
        return SqlRows(self.location, request.reader, request.engine, Sql(self.location.address))
