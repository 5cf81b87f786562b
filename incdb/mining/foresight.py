"""A quick lower bound on the number of frequent sets, so that a hopeless search stops early.

From each of some roots, a *chain* takes the commonest item that keeps it frequent, again and
again. Every subset of a chain is frequent, alone and with any one of the chain's extensions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, rows_of, sql
from incdb.mining.budget import Budget
from incdb.mining.counting import Counts
from incdb.mining.projection import Projection

_WORTH_IT = 500_000
"""Joins in one level."""
_ROOTS = 200
_PARTNERS = 64


@dataclass
class Foresight:
    """Looks once, before the first large level. It refuses if the sets provably pass the budget."""

    engine: Engine
    threshold: int
    max_size: int
    budget: Budget
    can_look: bool

    def in_projection(self, joins: int, placed_pairs: Sql, projection: Projection) -> None:
        self._look(
            joins, placed_pairs, lambda sets, size: projection.count(sets, size, self.threshold)
        )

    def in_counts(self, joins: int, pairs: Sql, counter: Callable[[], Counts]) -> None:
        """Without a projection, an item's id serves as its place."""

        def count(chains: Table, size: int) -> Table:
            sets = self.engine.make("sets", rows_of(chains, columns="*, [root] || places AS items"))
            return self.engine.make(
                "chains", rows_of(counter().count(sets), f"n >= {self.threshold}")
            )

        self._look(joins, rows_of(pairs, columns="items[1] AS root, items[2:] AS places, n"), count)

    def _look(self, joins: int, pairs: Sql, count: Callable[[Table, int], Table]) -> None:
        if not self.can_look or joins <= _WORTH_IT:
            return
        engine, max_size, self.can_look = self.engine, self.max_size, False
        first = sql(
            "mining/first_chains",
            pairs=pairs,
            threshold=self.threshold,
            roots=_ROOTS,
            each=_PARTNERS,
        )
        chains = engine.make("chains", first)
        for length in range(min(_PARTNERS, max_size - 1)):
            roots = engine.value(rows_of(chains, columns="count(DISTINCT root)"))
            self.budget.admit(
                roots * _subsets(length, max_size - 1)
                + chains.size * _subsets(length, max_size - 2)
            )
            longer = engine.make("chains", sql("mining/longer_chains", chains=chains))
            if not longer.size:
                return
            chains = count(longer, length + 3)


def _subsets(items: int, largest: int) -> int:
    return sum(comb(items, size) for size in range(min(items, largest) + 1))
