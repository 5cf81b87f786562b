"""Candidate tables: Apriori's join and prune, within a constrained space."""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql, union
from incdb.mining.counting import Counts
from incdb.mining.family import EXPANDED, Family
from incdb.mining.lanes import lanes
from incdb.mining.scope import Scope

_JOINS_PER_BATCH = 2_000_000
_INHERITED_PLACES = ", a.root, list_append(a.places, b.places[-1]) AS places"


@dataclass(frozen=True)
class Level:
    depth: int
    parents: Table
    joins: int
    """How many pairs of parents differ in their last item alone."""
    is_placed: bool
    """Whether the parents know their words in a projection."""

    @property
    def batches(self) -> int:
        return -(-self.joins // _JOINS_PER_BATCH)


@dataclass(frozen=True)
class Candidates:
    scope: Scope
    family: Family
    skips_known: bool
    """Whether the family may hold some of the candidates already."""

    @property
    def max_size(self) -> int:
        return self.scope.pushdown.s.max_size or 2**31

    def occurring(self, counter: Counts, least: int | None) -> Iterator[tuple[Statement, bool]]:
        """The sets of depths 0 and 1 that occur, counted, and whether their subsets need a check.

        Two-item roots are extended only as they stand once the caller has dealt with them.
        """
        yield counter.pairs(least), False
        if len(self.family.space.groups) == 2:
            yield counter.couples(least), False
            if self.max_size > 2:
                yield counter.couple_extensions(self._expanded("depth = 0"), least), True

    def parents(self, depth: int) -> Table:
        """The family's expanded sets that join into the candidates of this depth, 2 or more."""
        parents = self._expanded(f"depth = {depth - 1} AND len(items) < {self.max_size}")
        select = sql("mining/parents", sets=parents, items=self.family.items)
        return self.scope.engine.make("parents", select)

    def level(self, depth: int, parents: Table, *, is_placed: bool = False) -> Level:
        joins = self.scope.engine.value(sql("mining/count_joins", parents=parents))
        return Level(depth, parents, joins, is_placed)

    def joined(self, level: Level, batch: int | None = None) -> Statement:
        """The unions of the level's parents, or a random batch of them."""
        parents = union(lanes(self.scope.engine, level.parents, 20 * level.joins // level.batches))
        if batch is not None and level.batches > 1:
            parents = rows_of(parents, f"hash(key) % {level.batches} = {batch}")
        is_uniform = len(self.family.space.groups) < 2
        return sql(
            "mining/join_parents",
            batch=parents,
            parents=level.parents,
            places=Sql(_INHERITED_PLACES if level.is_placed else ""),
            expanded=self._expanded(f"depth {'=' if is_uniform else '<='} {level.depth - 1}"),
            depth=level.depth,
        )

    def batches(self, level: Level, *, check_subsets: bool) -> Iterator[Table]:
        """The level's candidates, in parts that are small enough to hold."""
        is_checked = level.depth == 2 and len(self.family.space.groups) < 2
        for batch in range(level.batches):
            joined = self.joined(level, batch)
            candidates = self.admissible(joined, check_subsets=check_subsets and not is_checked)
            yield candidates
            self.scope.engine.drop(candidates)

    def admissible(self, sets: Sql, *, check_subsets: bool) -> Table:
        """Those of `sets` that are new and pass the anti-monotone constraints.

        With `check_subsets`, their subsets in the space must all be expanded too.
        """
        engine, prune = self.scope.engine, self.scope.pushdown.s.prune
        if self.skips_known:
            sets = sql("mining/unknown_sets", sets=sets, known=self.family.sets)
        table = engine.make("candidates", rows_of(sets))
        if check_subsets and table.size:
            expanded = self._expanded("true")
            supported = sql(
                "mining/supported", sets=table, items=self.family.items, expanded=expanded
            )
            table = self._narrow(table, supported)
        if prune and table.size:
            table = self._narrow(table, rows_of(self.scope.sets_passing(table, prune)))
        return table

    def _narrow(self, table: Table, select: Statement) -> Table:
        narrowed = self.scope.engine.make("candidates", select, self.scope.constraint.values)
        self.scope.engine.drop(table)
        return narrowed

    def _expanded(self, where: str) -> Statement:
        return rows_of(self.family.sets, f"{EXPANDED} AND {where}")
