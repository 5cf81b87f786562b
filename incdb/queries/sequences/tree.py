"""The prefix tree of counted sequences, and the part of a constraint that shapes it.

A sequence is *expanded* once every candidate that it makes with other expanded sequences is in the
tree. Only items and pairs that no customer has may be missing. So if all frequent sequences in the
tree are expanded, the tree holds every frequent sequence that the constraint allows.

The tree leaves out what the anti-monotone part of the constraint rules out. What remains includes
the subsequences by which candidates are made and pruned.
"""

from collections.abc import Sequence

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, name
from incdb.mining.scope import Scope
from incdb.queries.sequences.spec import Sequences
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/sequences/tree")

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

    def rows(self) -> Statement:
        return _sql("rows", tree=self.table)

    def expanded(self, size: int | None = None) -> Statement:
        """The expanded sequences of one size, or of all."""
        return _sql("expanded", tree=self.table, size=size)

    def bases(self) -> Statement:
        """The sequences that are also counted among all customers, in `n_of_all`."""
        return _sql("bases", tree=self.table)

    def largest_size(self, sequences: Sql | None = None) -> int:
        """The most items in any of its sequences, or in any of these."""
        return int(self._engine.value(_sql("largest_size", sequences=sequences or self.table)))

    def counts_by_size(self) -> dict[int, int]:
        """For a tree from `of_one`, the count of each prefix."""
        return dict(self._engine.run(_sql("counts_by_size", tree=self.table)))

    def candidates(self, size: int, most: int, *, is_first: bool) -> Table:
        """New rows of `size` items, at least 3, made from the expanded sequences, up to `most`.

        If it `is_first`, the tree has no sequence of that size yet.
        """
        gaps = self.scope.question.limits_gaps
        joined = _sql("candidates", tree=self.table, size=size - 1, limits_gaps=gaps)
        return self._children(joined, size, most, may_exist=not is_first)

    # Writing

    def reset(self, item_counts: Sql) -> None:
        """Make the table, with only the empty sequence and the single items."""
        self._engine.create(self.table, _sql("root"))
        self.add_extensions(item_counts, 1)

    def add_extensions(self, counts: Sql, size: int, least: int = 1) -> None:
        """Insert those of the `counts` (anchor, item, n) that are new, and at least `least`."""
        extensions = _sql("extensions", counts=counts, least=least)
        self.insert(self._children(extensions, size))

    def add_pairs(self, counts: Sql, least: int = 1) -> None:
        """The same for pairs of expanded items, which need their suffix to make candidates."""
        self.insert(self._children(_sql("pairs", counts=counts, tree=self.table, least=least), 2))

    def insert(self, rows: Sql) -> None:
        self._engine.insert(self.table, rows)

    def add_counts(self, counts: Sql, column: str = "n") -> None:
        """Add `counts` (id, n) to a column."""
        self._engine.run(_sql("add_counts", tree=self.table, counts=counts, column=name(column)))

    def add_extension_counts(self, counts: Sql) -> None:
        """Add `counts` (anchor, item, n) to those of the sequences that the tree has."""
        self.add_counts(_sql("with_ids", tree=self.table, counts=counts))

    def expand(self, size: int, threshold: PerSegment) -> int:
        """Mark the sequences of a size that reach the threshold. Returns how many are new."""
        update = _sql("expand", tree=self.table, size=size, threshold=threshold.of())
        return int(self._engine.value(update))

    def start_bases(self, sequences: Sql) -> Table:
        """Give `n_of_all` a 0 where it is missing for the bases of `sequences`; return those."""
        missing = _sql("missing_bases", tree=self.table, sequences=sequences)
        bases = self._engine.make("bases", missing, self.scope.constraint.values)
        self._engine.run(_sql("start_bases", tree=self.table, bases=bases))
        return bases

    def _children(
        self, extensions: Sql, size: int, most: int | None = None, *, may_exist: bool = True
    ) -> Table:
        """New rows of one `size`, for the allowed `extensions` (anchor, item, n, …)."""
        scope, pushdown = self.scope, self.scope.pushdown
        select = _sql(
            "children",
            extensions=extensions,
            most=most,
            may_exist=may_exist,
            tree=self.table,
            size=size,
            facts=scope.facts,
            in_s=Sql("false" if pushdown.impossible else pushdown.s.keep or TRUE),
            in_lhs=Sql(pushdown.lhs.keep or TRUE),
            in_rhs=Sql(pushdown.rhs.keep or TRUE),
            max_steps=scope.question.max_steps or NO_LIMIT,
            max_size=_most_items(pushdown.s),
            max_lhs_size=_most_items(pushdown.lhs),
            max_rhs_size=_most_items(pushdown.rhs),
        )
        rows = self._engine.make("children", select)
        if most is None or rows.size < most:
            rows.size -= self._prune("drop_failing", rows, pushdown.s.prune)
            self._prune("end_failing", rows, pushdown.lhs.prune)
        return rows

    def _prune(self, statement: str, rows: Table, condition: cfq.Condition | None) -> int:
        """Run a statement on the `rows` whose items fail a condition. Returns their number."""
        if not condition:
            return 0
        passing = self.scope.filter_sets(_sql("keyed", sequences=rows), condition)
        change = _sql(statement, sequences=rows, passing=passing)
        return int(self._engine.value(change, self.scope.constraint.values))


def _most_items(side: cfq.Bounds) -> int:
    return NO_LIMIT if side.max_size is None else side.max_size
