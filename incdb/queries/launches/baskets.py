"""The baskets that `since_launch` mines: those that have a time."""

from incdb.engine.sql import Sql, Statement, rows_of
from incdb.storage.derivation import Derivation


class DatedBaskets(Derivation):
    def derive(self, baskets: Sql) -> Sql:
        return dated(baskets)


def dated(baskets: Sql) -> Statement:
    return rows_of(baskets, "isfinite(start)")
