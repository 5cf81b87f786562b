"""The level-wise search, which adds one item to the sequences at each level.

On an empty tree it is a first mine. On a view's tree it counts only the candidates that newly
frequent sequences give rise to, as ICAP does after a promotion from the border.
"""

from collections.abc import Callable
from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import Statement, rows_of
from incdb.queries.sequences import answer
from incdb.queries.sequences.counting import SequenceCounter
from incdb.queries.sequences.histories import Histories, required_groups
from incdb.queries.sequences.lookahead import SizeGuard
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment


class SequenceSearch:
    def __init__(
        self,
        tree: SequenceTree,
        read: Callable[[], Histories],
        threshold: PerSegment,
        *,
        keeps_border: bool = True,
    ):
        """`read` gives all histories. It is called at most once, and only if they are needed.

        Unless it `keeps_border`, the tree may lack infrequent pairs, and cannot be completed later.
        """
        self._keeps_border = keeps_border
        self._tree, self._read, self._threshold = tree, read, threshold
        self._scope, self._engine = tree.scope, tree.scope.engine
        self._guard = SizeGuard(tree.scope, lambda: self._relevant, threshold)

    def mine(self) -> None:
        """Make the tree anew."""
        self._tree.reset(self._relevant.item_counts())
        self._grow(is_first=True)

    def complete(self) -> None:
        """Expand every sequence that reaches the threshold, in a tree whose counts are current."""
        self._grow(is_first=False)

    def _grow(self, *, is_first: bool) -> None:
        tree, size, largest = self._tree, 1, self._tree.largest_size()
        found = 0 if is_first else self._engine.count(tree.rows("is_expanded"))
        while (new := tree.expand(size, self._threshold)) or size < largest:
            size, found = size + 1, found + new
            self._guard.admit(found)
            if new:
                self._engine.report(f"counting sequences of {size} items")
                if size == 2:
                    self._count_pairs()
                else:
                    self._count_candidates(size, continues=is_first)
        if required_groups(self._scope):
            self._count_bases()

    def _count_pairs(self) -> None:
        """Most pairs of frequent items never occur, so pairs are counted without candidates."""
        tree, customers = self._tree, self._relevant.customers
        self._guard.before(self._engine.value(rows_of(customers, columns="sum(lines ** 2)")))
        pairs, is_frequent = count_pairs(tree, self._counter), f"n >= {self._threshold.low}"
        # The note on an empty answer tells the highest count of two steps.
        if not self._keeps_border and self._engine.count(
            pairs, f"{is_frequent} AND anchor % 2 = 1"
        ):
            tree.add_pairs(rows_of(pairs, is_frequent))
        else:
            tree.add_pairs(pairs)

    def _count_candidates(self, size: int, *, continues: bool) -> None:
        tree, engine = self._tree, self._engine
        limited = Statement(f"{tree.candidates(size)} LIMIT {self._guard.most_candidates + 1}")
        extensions = engine.make("extensions", limited)
        self._guard.admit_candidates(extensions.size)
        candidates, counts = tree.children(extensions, size), None
        if candidates.size:
            counts = self._counter.count(candidates, range(size, size + 1), continues=continues)
        tree.insert(candidates, counts)
        engine.drop(extensions)

    def _count_bases(self) -> None:
        """A confidence divides by a count among all customers, with the required items or not."""
        tree, engine = self._tree, self._engine
        bases = rows_of(answer.matching(tree, tree.rows("is_expanded")), columns="base")
        is_missing = f"n_of_all IS NULL AND id IN ({bases})"
        missing = engine.make("bases", tree.rows(is_missing), self._scope.constraint.values)
        if missing.size:
            engine.run(
                f"UPDATE {tree.table} SET n_of_all = 0 WHERE id IN (SELECT id FROM {missing})"
            )
            count_given(tree, missing, self._all, "n_of_all")

    @cached_property
    def _all(self) -> Histories:
        return self._read()

    @cached_property
    def _relevant(self) -> Histories:
        return self._all.with_required_items()

    @cached_property
    def _counter(self) -> SequenceCounter:
        bitmaps = self._relevant.encode(self._tree.expanded_items())
        return SequenceCounter(self._scope, self._tree.table, bitmaps)


def count_pairs(tree: SequenceTree, counter: SequenceCounter) -> Table:
    """The counts (anchor, item, n) of all pairs of expanded items that occur."""
    items = tree.rows("size = 1 AND is_expanded")
    anchors = tree.anchors(items, has_wide_baskets=counter.bitmaps.has_wide_baskets)
    return tree.scope.engine.make("pairs", counter.count_extensions(anchors, 1))


def count_given(tree: SequenceTree, sequences: Table, histories: Histories, column: str) -> None:
    """Count some of the tree's `sequences` in `histories`, and add that to one of its columns."""
    scope, singles = tree.scope, rows_of(sequences, "size = 1", "item")
    tree.add_counts(rows_of(histories.item_counts(), f"item IN ({singles})"), column)
    largest = scope.engine.value(rows_of(sequences, columns="max(size)"))
    if largest > 1:
        bitmaps = histories.encode(rows_of(sequences, columns="unnest(items) AS item"))
        counter = SequenceCounter(scope, tree.table, bitmaps, has_all_pairs=False)
        tree.add_counts(
            counter.count(rows_of(sequences, "size > 1"), range(2, largest + 1)), column
        )
