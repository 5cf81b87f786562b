"""The prefix tree of counted sequences, and the part of a constraint that shapes it.

A sequence is *expanded* once every candidate that it makes with other expanded sequences is in the
tree. Only items and pairs that no customer has may be missing. So if all frequent sequences in the
tree are expanded, the tree holds every frequent sequence that the constraint allows.

The tree leaves out what the anti-monotone part of the constraint rules out. What remains includes
the prefix, the suffix and the sibling of each of its sequences, from which candidates are made.
"""

from collections.abc import Sequence
from functools import cached_property

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, Statement, rows_of, sql
from incdb.mining.scope import Scope
from incdb.queries.sequences.spec import Sequences
from incdb.storage.per_segment import PerSegment

NO_LIMIT = 2**31 - 1


class SequenceTree:
    """Owns a table whose columns are described in `tree.sql`."""

    def __init__(self, scope: Scope[Sequences], table: Sql | None = None):
        """Without a `table` it uses a scratch table, which `reset` makes."""
        self.scope, self._engine = scope, scope.engine
        self.table = table or scope.engine.scratch("tree")

    @staticmethod
    def of_one(scope: Scope[Sequences], steps: Sequence[Sequence[int]]) -> "SequenceTree":
        """A tree of one sequence and its prefixes, uncounted, whatever the constraint says."""
        tree = SequenceTree(scope)
        items = [item for step in steps for item in step]
        numbers = [number for number, step in enumerate(steps, 1) for _ in step]
        scope.engine.create(tree.table, _sql("root"))
        scope.engine.insert(tree.table, _sql("prefixes"), {"items": items, "steps": numbers})
        return tree

    # Reading

    def rows(self, where: str = TRUE) -> Statement:
        return rows_of(self.table, f"size > 0 AND {where}")

    def largest_size(self) -> int:
        return int(self._engine.value(rows_of(self.table, columns="max(size)")))

    def expanded_items(self) -> Statement:
        return rows_of(self.table, "size = 1 AND is_expanded", "item")

    def anchors(self, sequences: Sql, *, has_wide_baskets: bool) -> Statement:
        """The anchors by which some of its `sequences` may be extended."""
        return _sql(
            "both_anchors",
            sequences=sequences,
            max_steps=self.scope.question.max_steps or NO_LIMIT,
            has_wide_baskets=has_wide_baskets,
        )

    def candidates(self, size: int) -> Statement:
        """The extensions to `size` items, at least 3, that the expanded sequences make."""
        gaps = self.scope.question.limits_gaps
        joined = _sql("candidates", tree=self.table, size=size - 1, limits_gaps=gaps)
        return self._untracked(joined, size)

    def children(self, extensions: Sql, size: int) -> Table:
        """New rows of one `size`, for the allowed `extensions` (anchor, item, suffix, n)."""
        scope, pushdown = self.scope, self.scope.pushdown
        select = _sql(
            "children",
            extensions=extensions,
            tree=self.table,
            size=size,
            allowed=self._allowed,
            max_steps=scope.question.max_steps or NO_LIMIT,
            max_size=_most_items(pushdown.s),
            max_lhs_size=_most_items(pushdown.lhs),
            max_rhs_size=_most_items(pushdown.rhs),
        )
        rows = self._engine.make("children", select)
        keyed = rows_of(rows, columns="id AS key, items")
        values = scope.constraint.values
        if pushdown.s.prune:
            passing = rows_of(scope.filter_sets(keyed, pushdown.s.prune), columns="key")
            rows.size -= self._engine.delete(rows, f"id NOT IN ({passing})", values)
        if pushdown.lhs.prune:
            passing = rows_of(scope.filter_sets(keyed, pushdown.lhs.prune), columns="key")
            update = f"UPDATE {rows} SET may_continue = false WHERE id NOT IN ({passing})"
            self._engine.run(update, values)
        return rows

    # Writing

    def reset(self, item_counts: Sql) -> None:
        """Make the table, with only the empty sequence and the single items."""
        self._engine.create(self.table, _sql("root"))
        self.add_items(item_counts)

    def add_items(self, counts: Sql) -> None:
        """Insert the items in `counts` (anchor, item, n) that the tree lacks."""
        extensions = rows_of(counts, columns="*, 0 AS suffix")
        self.insert(self.children(self._untracked(extensions, 1), 1))

    def add_pairs(self, counts: Sql) -> None:
        """Insert the pairs of expanded items in `counts` (anchor, item, n) that the tree lacks."""
        extensions = _sql("pairs", counts=counts, tree=self.table)
        self.insert(self.children(self._untracked(extensions, 2), 2))

    def insert(self, children: Table, counts: Sql | None = None) -> None:
        """Insert and drop the result of `children`, with their own counts or with these."""
        rows = _sql("with_counts", sequences=children, counts=counts) if counts else children
        self._engine.insert(self.table, rows_of(rows))
        self._engine.drop(children)

    def add_counts(self, counts: Sql, column: str = "n") -> None:
        """Add `counts` (anchor, item, n) to a column of the sequences that the tree has."""
        self._engine.run(_sql("add_counts", tree=self.table, counts=counts, column=Sql(column)))

    def expand(self, size: int, threshold: PerSegment) -> int:
        """Mark the sequences of a size that reach the threshold. Returns how many are new."""
        is_due = f"size = {size} AND NOT is_expanded AND n >= {threshold.of()}"
        return int(self._engine.value(f"UPDATE {self.table} SET is_expanded = true WHERE {is_due}"))

    def _untracked(self, extensions: Sql, size: int) -> Statement:
        return _sql("untracked", extensions=extensions, tree=self.table, size=size)

    @cached_property
    def _allowed(self) -> Statement:
        """The items that a sequence may have, and whether each may be on either side."""
        pushdown = self.scope.pushdown
        return _sql(
            "allowed",
            facts=self.scope.facts,
            in_s=Sql("false" if pushdown.impossible else pushdown.s.keep or TRUE),
            in_lhs=Sql(pushdown.lhs.keep or TRUE),
            in_rhs=Sql(pushdown.rhs.keep or TRUE),
        )


def _most_items(side: cfq.Bounds) -> int:
    return NO_LIMIT if side.max_size is None else side.max_size


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/tree:{statement}", **slots)
