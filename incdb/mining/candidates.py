"""Candidate tables: Apriori's join and prune, within a constrained space."""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.slicing import slices
from incdb.engine.sql import TRUE, Sql, Statement, rows_of, sql, union
from incdb.mining.kernel import Kernel
from incdb.mining.scope import Scope
from incdb.storage.itemsets import ItemsetTable

_JOINS_PER_BATCH = 2_000_000
_INHERITED_PLACES = ", a.root, list_append(a.places, b.last_place) AS places, b.last_place"


@dataclass(frozen=True)
class Level:
    depth: int
    size: int
    """The most items that a candidate has."""
    parents: Table
    joins: int
    """How many pairs of parents differ in their last item alone."""
    is_placed: bool
    """Whether the parents come from `Kernel.focus`."""
    has_all_subsets: bool
    """Whether the table of sets has every expanded one that is as long as the parents."""

    @property
    def batches(self) -> int:
        return -(-self.joins // _JOINS_PER_BATCH)


@dataclass(frozen=True)
class Candidates:
    scope: Scope
    itemsets: ItemsetTable
    skips_known: bool
    """Whether the table may hold some of the candidates already."""

    @property
    def max_size(self) -> int:
        return self.scope.pushdown.s.max_size or 2**31

    def occurring(self, kernel: Kernel, least: int | None) -> Iterator[tuple[Statement, bool]]:
        """The sets of depths 0 and 1 that occur, counted, and whether their subsets need a check.

        Two-item roots are extended only as they stand once the caller has dealt with them.
        """
        yield kernel.pairs(least), False
        if self._root_size == 2:
            yield kernel.roots(least), False
            if self.max_size > 2:
                yield kernel.root_extensions(self.itemsets.expanded("depth = 0"), least), True

    def parents(self, depth: int) -> Table:
        """The expanded sets that join into the candidates of this depth, 2 or more."""
        sets = self.itemsets.expanded(f"depth = {depth - 1} AND len(items) < {self.max_size}")
        select = sql("mining/candidates:parents", sets=sets, items=self.itemsets.expanded_items())
        return self.scope.engine.make("parents", select)

    def level(self, depth: int, parents: Table, *, is_placed: bool, has_all_subsets: bool) -> Level:
        joins = self.scope.engine.value(sql("mining/candidates:count_joins", parents=parents))
        return Level(depth, depth + self._root_size, parents, joins, is_placed, has_all_subsets)

    def joined(self, level: Level, batch: int | None = None) -> Statement:
        """The unions of the level's parents, or a random batch of them."""
        parents = union(slices(self.scope.engine, level.parents, 20 * level.joins // level.batches))
        if batch is not None and level.batches > 1:
            parents = rows_of(parents, f"hash(key) % {level.batches} = {batch}")
        depths = f"depth {'=' if self._root_size == 1 else '<='} {level.depth - 1}"
        # The union less its first item says nothing if no other item covers for that one.
        expanded = rows_of(self.itemsets.expanded(depths), columns="key")
        is_supported = f"xor(key, first_code) IN ({expanded})"
        if self.itemsets.space.groups:
            is_supported += " OR first_covers & spare != first_covers"
        return sql(
            "mining/candidates:join",
            batch=parents,
            parents=level.parents,
            places=Sql(_INHERITED_PLACES if level.is_placed else ""),
            is_supported=Sql(is_supported if level.has_all_subsets else TRUE),
            depth=level.depth,
        )

    def batches(self, level: Level, *, check_subsets: bool) -> Iterator[Table]:
        """The level's candidates, in parts that are small enough to hold."""
        is_checked = level.size == 3
        for batch in range(level.batches):
            joined = self.joined(level, batch)
            candidates = self.admissible(joined, check_subsets=check_subsets and not is_checked)
            yield candidates
            self.scope.engine.drop(candidates)

    def admissible(self, sets: Sql, *, check_subsets: bool) -> Table:
        """Those of `sets` that are new and pass the anti-monotone constraints.

        With `check_subsets`, their subsets in the space must all be expanded too.
        """
        itemsets, prune = self.itemsets, self.scope.pushdown.s.prune
        new = itemsets.unknown(sets) if self.skips_known else rows_of(sets)
        table = self.scope.engine.make("candidates", new)
        if check_subsets and table.size:
            tables = {"items": itemsets.expanded_items(), "expanded": itemsets.expanded()}
            table = self._narrow(table, sql("mining/candidates:supported", sets=table, **tables))
        if prune and table.size:
            table = self._narrow(table, rows_of(self.scope.sets_passing(table, prune)))
        return table

    @property
    def _root_size(self) -> int:
        return max(1, len(self.itemsets.space.groups))

    def _narrow(self, table: Table, select: Statement) -> Table:
        narrowed = self.scope.engine.make("candidates", select, self.scope.constraint.values)
        self.scope.engine.drop(table)
        return narrowed
