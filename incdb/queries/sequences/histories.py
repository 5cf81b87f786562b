"""Each customer's baskets in one segment, which make up a *history*."""

from dataclasses import dataclass, replace

from incdb.engine.engine import Table
from incdb.engine.sql import Slot, Sql, SqlFile, Statement, join
from incdb.mining.scope import Scope
from incdb.queries.sequences.spec import Sequences

_sql = SqlFile("queries/sequences/histories")


@dataclass(frozen=True)
class Histories:
    scope: Scope[Sequences]
    baskets: Statement
    """Each basket has the `weight` that its history counts with."""
    customers: Table
    """A row for each history. A subset of the histories has fewer rows, but the same `baskets`."""
    is_change: bool
    """If so, a customer may have an old history with weight -1 and a new one with weight 1."""

    @staticmethod
    def of(scope: Scope[Sequences], baskets: Sql, *, is_change: bool = False) -> "Histories":
        """`baskets` has every basket of its customers. In a change it has a column `weight`."""
        weighted = _sql("weighted", baskets=baskets, is_change=is_change)
        customers = scope.engine.make("customers", _sql("customers", baskets=weighted))
        return Histories(scope, weighted, customers, is_change)

    def lines_and_pairs(self) -> tuple[int, float]:
        """The number of lines, and of ordered pairs of lines in one history."""
        return self.scope.engine.row(self._sql("lines_and_pairs"))

    def sizes(self) -> Statement:
        """The net numbers of `baskets` and of customers `n` in each segment."""
        return self._sql("sizes")

    def item_counts(self) -> Statement:
        return self._sql("item_counts")

    def with_required_items(self) -> "Histories":
        """Those that have the items which the constraint requires of a sequence."""
        if not (groups := required_groups(self.scope)):
            return self
        has_all = join((f"bool_or({group})" for group in groups), " AND ")
        return self._subset("having", facts=self.scope.facts, condition=has_all)

    def sample(self, one_in: int) -> "Histories":
        return self._subset("sample", one_in=one_in)

    def of_length(self, least: int | None, limit: int | None) -> "Histories":
        """Those with at least `least` baskets, and fewer than `limit`."""
        return self._subset("of_length", least=least, limit=limit) if least or limit else self

    def _subset(self, statement: str, **slots: Slot) -> "Histories":
        customers = self.scope.engine.make("customers", self._sql(statement, **slots))
        return replace(self, customers=customers)

    def _sql(self, statement: str, **slots: Slot) -> Statement:
        return _sql(statement, baskets=self.baskets, customers=self.customers, **slots)


def required_groups(scope: Scope[Sequences]) -> list[str]:
    """Conditions on an item's facts, each of which some item of every returned sequence meets."""
    return list(dict.fromkeys([*scope.pushdown.s.required, *scope.pushdown.rhs.required]))
