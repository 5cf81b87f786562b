"""Generates candidate itemsets with Apriori's join and prune steps, within the search space.

Two *parents* that differ only in their last item are joined into a candidate. `space.py` defines
the search space, root and depth. A set is *expanded* if its count is high enough for the search to
extend it (see `storage/itemsets.py`).
"""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.counting.kernel import Kernel
from incdb.mining.scope import Scope
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment

_JOINS_PER_BATCH = 2_000_000


@dataclass(frozen=True)
class CandidateLevel:
    depth: int
    size: int
    """The most items that a candidate has."""
    parents: Table
    joins: int
    """How many pairs of parents differ in their last item alone."""

    def numbered(self, batches: int = 1, batch: int = 0) -> Statement:
        """The parents, or one batch of them, each with a small `set_row`."""
        return sql("mining/candidates:numbered", parents=self.parents, batches=batches, batch=batch)

    def batches(self) -> Iterator[Statement]:
        """The numbered parents, split by prefix so that each batch's candidates fit in memory."""
        batches = -(-self.joins // _JOINS_PER_BATCH)
        return (self.numbered(batches, batch) for batch in range(batches))


@dataclass(frozen=True)
class Candidates:
    scope: Scope
    itemsets: ItemsetTable
    skips_known: bool
    """Whether to leave out the candidates that are already in `itemsets`."""

    @property
    def max_size(self) -> int:
        return self.scope.pushdown.s.max_size or 2**31

    def occurring(self, kernel: Kernel, least: int | None) -> Iterator[tuple[Statement, bool]]:
        """Count the sets of depths 0 and 1 that occur in the baskets, without listing candidates.

        Yields each group of counted sets, with the `check_subsets` to pass to `admissible` for it.
        The caller must store each group before it takes the next, because the last group extends
        only the two-item roots that have been stored as expanded.
        """
        yield kernel.pairs(least), False
        if self._root_size == 2:
            yield kernel.roots(least), False
            if self.max_size > 2:
                yield kernel.root_extensions(self.itemsets.expanded("depth = 0"), least), True

    def parents(self, depth: int) -> Table:
        """The expanded sets that are joined to make the candidates of `depth`, which is over 1."""
        sets = self.itemsets.expanded(f"depth = {depth - 1} AND len(items) < {self.max_size}")
        select = sql("mining/candidates:parents", sets=sets, items=self.itemsets.expanded_items())
        return self.scope.engine.make("parents", select)

    def level(self, depth: int, parents: Table) -> CandidateLevel:
        joins = self.scope.engine.value(sql("mining/candidates:count_joins", parents=parents))
        return CandidateLevel(depth, depth + self._root_size, parents, joins)

    def listed(self, level: CandidateLevel, batch: Statement) -> Table:
        """All the candidates that a batch of parents make, whatever their counts."""
        pairs = sql("mining/candidates:sibling_pairs", parents=batch)
        return self.admissible(self._unions(level, pairs, has_counts=False), check_subsets=True)

    def reaching(
        self, level: CandidateLevel, batch: Statement, kernel: Kernel, least: PerSegment
    ) -> Table:
        """Count a batch's candidates, and return those whose count `n` is at least `least`."""
        pairs = kernel.count_unions(batch, level.size - 1, least.low)
        unions = self._unions(level, pairs, has_counts=True)
        return self.admissible(rows_of(unions, f"n >= {least.of()}"), check_subsets=False)

    def admissible(self, sets: Sql, *, check_subsets: bool) -> Table:
        """Those of `sets` that are new and pass the anti-monotone constraints.

        With `check_subsets`, their subsets in the space must all be expanded too.
        """
        itemsets, prune = self.itemsets, self.scope.pushdown.s.prune
        new = itemsets.unknown(sets) if self.skips_known else sets
        table = self.scope.engine.make("candidates", new)
        if check_subsets and table.size:
            tables = {"items": itemsets.expanded_items(), "expanded": itemsets.expanded()}
            table = self._narrow(table, sql("mining/candidates:supported", sets=table, **tables))
        if (conflicts := self.scope.conflicts) and table.size:
            free = sql("mining/candidates:without_conflicts", sets=table, conflicts=conflicts)
            table = self._narrow(table, free)
        if prune and table.size:
            table = self._narrow(table, self.scope.filter_sets(table, prune))
        return table

    @property
    def _root_size(self) -> int:
        return max(1, len(self.itemsets.space.groups))

    def _narrow(self, table: Table, select: Sql) -> Table:
        narrowed = self.scope.engine.make("candidates", select, self.scope.constraint.values)
        self.scope.engine.drop(table)
        return narrowed

    def _unions(self, level: CandidateLevel, extensions: Sql, *, has_counts: bool) -> Statement:
        return sql(
            "mining/candidates:unions",
            extensions=extensions,
            parents=level.numbered(),
            items=self.itemsets.expanded_items(),
            depth=level.depth,
            has_counts=has_counts,
        )
