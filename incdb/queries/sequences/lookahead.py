"""Refusing a query whose answer would explode, before most of it has been counted.

A loyal customer has a vast number of sequences, and counting even the few million that the budget
allows could take hours. So before the first expensive step, the size of the search is estimated by
stochastic enumeration (Rubinstein's extension of Knuth's estimate for a tree). The search runs on a
sample of the customers and follows only a random few of the sequences at each level. Each of those
stands for the ones that were passed over.
"""

from typing import NoReturn

from incdb.engine.sql import SqlFile
from incdb.errors import BudgetError
from incdb.messages import Message
from incdb.queries.sequences.counting import SequenceCounter, extensions
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/sequences/lookahead")

_EXPENSIVE = 20_000_000
"""The rows that a step may read without an estimate first. They take about a second."""
_WORK_PER_SEQUENCE = 200
"""What it takes to make a sequence's candidates, in the same unit."""
_CANDIDATES_PER_RESULT = 10
_SAMPLE_LINES = 100_000
_LEAST_SAMPLE_COUNT = 20
"""Below this count, too many sequences would be frequent in a sample by chance."""
_FOLLOWED = 48
_MARGIN = 2
"""A query is refused only if two independent estimates are both this many times the budget."""


class SizeGuard:
    """Holds one search to the size budget."""

    def __init__(self, histories: Histories, threshold: PerSegment):
        self._scope, self._histories, self._threshold = histories.scope, histories, threshold
        self._has_estimated = False
        self.most_candidates = self._scope.budget.results * _CANDIDATES_PER_RESULT

    def admit(self, found: int) -> None:
        if found > self._scope.budget.results:
            self._refuse(f"more than {self._scope.budget.results:,} sequences")
        self.before(found * _WORK_PER_SEQUENCE)

    def admit_candidates(self, candidates: int) -> None:
        if candidates > self.most_candidates:
            self._refuse(f"more than {self.most_candidates:,} candidate sequences at once")
        self.before(candidates * max(self._threshold.high, _WORK_PER_SEQUENCE // 4))

    def before(self, work: float) -> None:
        """Estimate the size of the search, once, if the next step will read this many rows."""
        if work < _EXPENSIVE or self._has_estimated:
            return
        self._has_estimated = True
        self._scope.engine.report("estimating the number of sequences")
        limit = _MARGIN * self._scope.budget.results
        sample = _SampledSearch(self._histories, self._threshold)
        if all(sample.exceeds(limit, seed) for seed in (1, 2)):
            self._refuse(f"an estimated {limit:,} sequences or more")

    def _refuse(self, amount: str) -> NoReturn:
        raise BudgetError(
            f"The query would need {amount}, which is beyond the size budget. "
            + Message(
                "You can limit their length with {max_steps} or their time with {within}, "
                "raise {min_support} or {min_count}, narrow them with {where} (such as "
                "'count(S) <= 4'), or raise the budget with {BUDGET} (now {:,}).",
                self._scope.budget.results,
            )
        )


class _SampledSearch:
    def __init__(self, histories: Histories, threshold: PerSegment):
        self._engine = histories.scope.engine
        one_in = max(1, histories.lines_and_pairs()[0] // _SAMPLE_LINES)
        sample = histories.sample(one_in)
        scaled = _sql(
            "threshold", thresholds=threshold.rows, one_in=one_in, least=_LEAST_SAMPLE_COUNT
        )
        self._threshold = PerSegment.read(self._engine, scaled)
        self._tree = SequenceTree(histories.scope)
        self._tree.reset(sample.item_counts())
        self._tree.expand(1, self._threshold)
        self._counter = SequenceCounter(self._tree, sample, self._tree.expanded(1))

    def exceeds(self, limit: int, seed: int) -> bool:
        """Whether the estimated number of frequent sequences is above `limit`."""
        tree, size, weight, total = self._tree, 1, 1.0, 0.0
        self._engine.run(_sql("keep_items", tree=tree.table))
        while found := self._engine.count(tree.expanded(size)):
            total += weight * found
            if total > limit:
                return True
            weight *= max(found / _FOLLOWED, 1)
            followed = _sql("followed", sequences=tree.expanded(size), seed=seed, most=_FOLLOWED)
            counts = self._counter.count_extensions(followed, size, continues=size > 1)
            size += 1
            tree.add_extensions(extensions(counts), size, self._threshold.low)
            tree.expand(size, self._threshold)
        return False
