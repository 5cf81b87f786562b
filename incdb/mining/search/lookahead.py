"""A quick lower bound on the number of frequent sets, so that a hopeless search stops early.

A *chain* is a frequent set that is grown greedily: each step adds the item that leaves the highest
count. Every subset of a chain is frequent, and stays frequent with any one item that could extend
the chain. Chains begin with different first items, so their subsets can be counted separately.
"""

from math import comb

from incdb.engine.sql import rows_of, sql
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import Kernel
from incdb.mining.search.candidates import CandidateLevel
from incdb.storage.per_segment import PerSegment

_MAX_CHAINS = 200
_MAX_EXTENSIONS = 64


def look_ahead(
    kernel: Kernel, level: CandidateLevel, threshold: PerSegment, max_size: int, budget: Budget
) -> None:
    """Raise `BudgetError` if a level's parents provably have too many frequent supersets."""
    engine, enough = kernel.engine, threshold.of()
    slots = {"parents": level.parents, "threshold": enough}
    chains = engine.make(
        "chains", sql("mining/lookahead:first", **slots, roots=_MAX_CHAINS, each=_MAX_EXTENSIONS)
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
    """The number of subsets of `items` items that have at most `largest` members."""
    return sum(comb(items, size) for size in range(min(items, largest) + 1))
