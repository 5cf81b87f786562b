"""The measures other than the count. A set's sums are computed when they are first needed."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, sql
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.measures.sums import Sums
from incdb.storage.tallies import CountsTable, TotalsTable

TOTALS = "totals"
"""The name of the measure behind `customers` and `value`. All others are counts by stratum."""


class Tallies:
    """A query keeps its tallies in scratch tables. A view stores them, and adds each increment."""

    def __init__(
        self,
        engine: Engine,
        measures: dict[str, Sums],
        baskets: Callable[[], EncodedBaskets],
        table: Callable[[str], Sql] | None = None,
        slack: Fraction = Fraction(0),
    ):
        """`baskets` is called only if a sum is not known. `table` names a view's tables."""
        self.engine, self.measures, self.slack = engine, measures, slack
        self.expected: Sql | None = None
        """In a view of rules with `adjust`, the table that stores their expected counts."""
        self._baskets, self._is_new = cache(baskets), set() if table else set(measures)
        named = table or engine.scratch
        self.counts = {
            name: CountsTable(engine, named(f"{name}_sets"), named(f"{name}_sums"), each.columns)
            for name, each in measures.items()
            if name != TOTALS
        }
        self.tables: dict[str, CountsTable | TotalsTable] = {**self.counts}
        if TOTALS in measures:
            buyers = table("buyers") if table else None
            self.tables[TOTALS] = TotalsTable(engine, named(TOTALS), buyers)

    def forget(self, name: str) -> None:
        """Start a view's tally anew. Its tables are made by the next call of `sums`."""
        self._is_new.add(name)

    def is_new(self, name: str) -> bool:
        return name in self._is_new

    def sums(self, name: str, sets: Sql, spare: Sql | None = None) -> Sql:
        """The table of a measure's sums, once it has those of some `sets` (key, segment, items).

        If the baskets must be read for that, the `spare` sets are added up too, which a later
        refresh is likely to need.
        """
        table, measure = self.tables[name], self.measures[name]
        if is_new := self.is_new(name):
            table.clear()
        missing = table.unknown(sets)
        if missing.size or is_new:
            self.engine.report(f"adding up {name}")
            if spare and self.slack:
                more = sql("storage/tallies:both", sets=missing, others=spare)
                missing = table.unknown(more)
            table.add(missing, partial(measure.add_up, self.engine, self._baskets()))
            self._is_new.discard(name)
        return table.sums
