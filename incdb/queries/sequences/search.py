"""The level-wise search, which adds one item to the sequences at each level.

On an empty tree it is a first mine. On a view's tree it counts only the candidates that newly
frequent sequences give rise to, as ICAP does after a promotion from the border.

Customers are divided into *tiers* by their number of baskets. `tiers.py` explains how that saves
counting in the longest histories.
"""

from incdb.queries.sequences import answer
from incdb.queries.sequences.counting import add_counts_in
from incdb.queries.sequences.histories import Histories, required_groups
from incdb.queries.sequences.lookahead import SizeGuard
from incdb.queries.sequences.tiers import TieredCounter, choose_tiers
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment


class SequenceSearch:
    def __init__(
        self,
        tree: SequenceTree,
        histories: Histories,
        threshold: PerSegment,
        *,
        keeps_border: bool = True,
    ):
        """Without `keeps_border`, infrequent pairs may be dropped, so `complete` cannot be used."""
        self._tree, self._threshold, self._keeps_border = tree, threshold, keeps_border
        self._scope, self._engine = tree.scope, tree.scope.engine
        self._all, self._relevant = histories, histories.with_required_items()
        self._guard = SizeGuard(self._relevant, threshold)

    def mine(self) -> list[int]:
        """Build the tree from scratch. Returns the tiers' boundaries, which `complete` needs."""
        tiers = choose_tiers(self._relevant, self._threshold)
        self._tree.reset(self._relevant.item_counts())
        self._grow(tiers, is_first=True)
        return tiers

    def complete(self, tiers: list[int]) -> None:
        """Expand every sequence that reaches the threshold, in a tree whose counts are current."""
        self._grow(tiers, is_first=False)

    def _grow(self, tiers: list[int], *, is_first: bool) -> None:
        tree, threshold = self._tree, self._threshold
        counter = TieredCounter(tree, self._relevant, tiers)
        size, largest = 1, tree.largest_size()
        found = 0 if is_first else self._engine.count(tree.expanded())
        while (new := tree.expand(size, threshold)) or size < largest:
            size, found = size + 1, found + new
            self._guard.admit(found)
            self._engine.report(f"counting sequences of {size} items")
            if new and size == 2:
                # Most pairs of frequent items never occur, so they are counted without candidates.
                _, pairs = self._relevant.lines_and_pairs()
                self._guard.before(pairs)
                tree.add_pairs(
                    counter.count_pairs(), least=1 if self._keeps_border else threshold.low
                )
            elif new:
                candidates = tree.candidates(
                    size, self._guard.most_candidates + 1, is_first=is_first
                )
                self._guard.admit_candidates(candidates.size)
                if candidates.size:
                    counter.insert(candidates, size, continues=is_first)
                self._engine.drop(candidates)
            if size > 2:  # count the later tiers, where a sequence may still be frequent
                counter.settle(size, threshold, continues=is_first)
        if required_groups(self._scope):
            self._count_bases()

    def _count_bases(self) -> None:
        """Count the denominators of confidence among all customers.

        The search itself reads only the customers who have the required items.
        """
        tree = self._tree
        if (bases := tree.start_bases(answer.matching(tree, tree.expanded()))).size:
            add_counts_in(self._all, tree, bases, "n_of_all")
