"""A quick lower bound on the number of frequent sets, so that a hopeless search stops early.

From each of some first items, a *chain* takes the commonest item that keeps it frequent, again and
again. Every subset of a chain is frequent, alone and with any one of the chain's extensions.
"""

from math import comb

from incdb.engine.sql import rows_of, sql
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import Kernel
from incdb.mining.search.candidates import CandidateLevel
from incdb.storage.per_segment import PerSegment

_ROOTS = 200
_EXTENSIONS = 64


def look_ahead(
    kernel: Kernel, level: CandidateLevel, threshold: PerSegment, max_size: int, budget: Budget
) -> None:
    """Refuse if the supersets of a level's parents provably pass the budget."""
    engine, enough = kernel.engine, threshold.of()
    slots = {"parents": level.parents, "threshold": enough}
    chains = engine.make(
        "chains", sql("mining/lookahead:first", **slots, roots=_ROOTS, each=_EXTENSIONS)
    )
    for size in range(level.size - 1, max_size + 1):
        roots = engine.value(rows_of(chains, columns="count(DISTINCT first_id)"))
        alone, extended = (_subsets(size - 2, max_size - taken) for taken in (1, 2))
        budget.admit(roots * alone + chains.size * extended)
        longer = engine.make("chains", sql("mining/lookahead:longer", chains=chains))
        if not longer.size:
            return
        chains = kernel.count(longer, enough)


def _subsets(items: int, largest: int) -> int:
    return sum(comb(items, size) for size in range(min(items, largest) + 1))
