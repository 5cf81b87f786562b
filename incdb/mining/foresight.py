"""A quick lower bound on the number of frequent sets, so that a hopeless search stops early.

From each of some roots, a *chain* takes the commonest item that keeps it frequent, again and
again. Every subset of a chain is frequent, alone and with any one of the chain's extensions.
"""

from math import comb

from incdb.mining.budget import Budget
from incdb.mining.projection import Projection
from incdb.store.sql import Sql, rows_of, sql

_ROOTS = 200
_PARTNERS = 64


def check(
    projection: Projection, pairs: Sql, threshold: int, max_size: int, budget: Budget
) -> None:
    """Refuse if the placed `pairs` provably grow into more sets than the budget admits."""
    engine = projection.engine
    first = sql(
        "mining/first_chains", pairs=pairs, threshold=threshold, roots=_ROOTS, each=_PARTNERS
    )
    chains = engine.make("chains", first)
    for length in range(min(_PARTNERS, max_size - 1)):
        roots = engine.value(rows_of(chains, columns="count(DISTINCT root)"))
        budget.admit(
            roots * _subsets(length, max_size - 1) + chains.size * _subsets(length, max_size - 2)
        )
        longer = engine.make("chains", sql("mining/longer_chains", chains=chains))
        if not longer.size:
            return
        chains = projection.count(longer, length + 3, threshold)


def _subsets(items: int, largest: int) -> int:
    return sum(comb(items, size) for size in range(min(items, largest) + 1))
