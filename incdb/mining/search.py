"""The level-wise search: CAP, extended to keep its negative border."""

from collections.abc import Callable
from functools import partial
from math import comb

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, rows_of, sql
from incdb.mining import sides, space
from incdb.mining.budget import Budget
from incdb.mining.candidates import Candidates, Level
from incdb.mining.counting import Baskets, Counter, Counts, count_items
from incdb.mining.family import BORDER, EXPANDED, WAITING, Family
from incdb.mining.foresight import Foresight
from incdb.mining.local_passes import LocalPasses
from incdb.mining.projection import Projection
from incdb.mining.scope import Scope
from incdb.mining.totals import ShardedCounter

_FREE_SLACK = 5_000
_SLACK_PER_FREQUENT = 2


def search(scope: Scope, baskets: Baskets, counts: Sql, threshold: int) -> Family:
    """Find the frequent sets and the sides of their rules, in scratch tables and with no border."""
    family = Family.scratch(scope.engine, space.choose(scope, counts, baskets, border=False))
    family.start(scope, counts)
    Search(scope, family, threshold, mark=threshold).mine(baskets)
    sides.complete(scope, family, baskets)
    return family


def search_partition(
    scope: Scope, family: Family, least_item_count: int, baskets: Baskets, count: int, most: int
) -> Family:
    """Find up to `most` sets that reach `count` in a part of a family's baskets.

    Items without `least_item_count` in the family are left out.
    """
    engine, local = scope.engine, Family.scratch(scope.engine, family.space)
    counts = count_items(engine, baskets)
    items = sql("mining/partition_items", items=family.items, counts=counts, least=least_item_count)
    engine.create(local.items, items)
    engine.create(local.sets, sql("mining/no_sets"))
    Search(scope, local, count, count, budget=Budget(most)).mine(baskets)
    return local


class Search:
    """Expands every candidate that reaches `mark`, which is at most `threshold`.

    The room between the two is slack. Where that holds too many sets, `mark` rises. The other
    candidates are kept as the border, until there are more than `border_limit` of them.
    """

    def __init__(
        self,
        scope: Scope,
        family: Family,
        threshold: int,
        mark: int,
        border_limit: int | None = None,
        budget: Budget | None = None,
    ):
        self.scope, self.engine, self.family = scope, scope.engine, family
        self.threshold, self.mark = threshold, mark
        self.border_limit, self.budget = border_limit, budget or scope.budget
        self.work = 0
        self._frequent = self._border = 0

    @property
    def keeps_border(self) -> bool:
        return self.border_limit is not None

    def mine(self, baskets: Baskets) -> None:
        """Fill a family that has no sets yet."""
        self.weigh(rows_of(self.family.items, WAITING))
        self.promote_items()
        candidates = Candidates(self.scope, self.family, skips_known=False)
        if candidates.max_size < 2:
            return
        if self.engine.shards.holds(baskets.rows):
            self._mine_shards(baskets)
            return
        has_all = not self.engine.count(self.family.items, "n > 0 AND NOT expanded")
        counter = Counter(self.engine, baskets, self.family.expanded_items(), has_all=has_all)
        self.work = counter.work
        self._discover(candidates, counter)
        level = self._level(candidates, 2, candidates.parents(2))
        if not level.joins:
            return
        # The fewer partners, the more baskets merge; but listing many candidates twice is dear.
        useful = candidates.joined(level) if level.batches == 1 else level.parents
        with counter.project(useful, shortest=3) as projection:
            self._deepen(candidates, projection, projection.place_parents(level.parents))

    def expand(
        self, counter: Callable[[], Counts], *, from_depth: int, is_first: bool = False
    ) -> None:
        """Add the candidates that promotions have made. `counter` is called only for those.

        In a first search, it counts in all the baskets.
        """
        candidates = Candidates(self.scope, self.family, skips_known=True)
        self._frequent = self.engine.count(self.family.tracked(self.threshold))
        if from_depth < 2 <= candidates.max_size:
            self._discover(candidates, counter())
        depth, foresight = max(from_depth, 2), self._foresight(candidates)
        pairs = rows_of(self.family.sets, f"{EXPANDED} AND depth = 1")
        while (parents := candidates.parents(depth)).size:
            level = self._level(candidates, depth, parents)
            if is_first:
                foresight.in_counts(level.joins, pairs, counter)
            for batch in candidates.batches(level, check_subsets=True):
                if batch.size:
                    self._settle(counter().count(batch))
            depth += 1

    def _mine_shards(self, baskets: Baskets) -> None:
        """Mine each shard alone if that is safe, and else count one level at a time in them all."""
        engine, family = self.engine, self.family
        size, self.work, _ = baskets.moments(engine)
        if not self.keeps_border:
            search_shard = partial(search_partition, self.scope.for_search(), family, self.mark)
            passes = LocalPasses(engine, baskets, size, self.mark, self.budget)
            if counted := passes.run(search_shard, family.items):
                self._settle(counted)
                return
        counter = ShardedCounter(engine, baskets, family.expanded_items())
        self.expand(lambda: counter, from_depth=1, is_first=True)

    def promote_items(self) -> None:
        self.engine.run(sql("mining/promote_items", items=self.family.items, mark=self.mark))

    def weigh(self, counted: Sql) -> None:
        """Charge sets that are about to be expanded to the budget, and to the room for slack."""
        census = sql("mining/census", sets=counted, threshold=self.threshold, mark=self.mark)
        frequent, slack = self.engine.row(census)
        self._frequent += frequent
        self.budget.admit(self._frequent)
        room = _FREE_SLACK + _SLACK_PER_FREQUENT * frequent
        if slack > room:
            self.mark = self.engine.value(
                sql("mining/mark_for", sets=counted, most=frequent + room)
            )

    def _discover(self, candidates: Candidates, counter: Counts) -> None:
        """Count the candidates of depths 0 and 1 as they occur, with no candidate table."""
        self.engine.report("counting pairs")
        in_one_basket = comb(counter.longest(), 2)
        self.budget.admit_candidates(in_one_basket)
        if not self.family.space.groups and in_one_basket > (self.border_limit or 0):
            self.border_limit = None
        for sets, check_subsets in candidates.occurring(counter, self._least):
            self._settle(candidates.admissible(sets, check_subsets=check_subsets))

    def _level(
        self, candidates: Candidates, depth: int, parents: Table, *, is_placed: bool = False
    ) -> Level:
        level = candidates.level(depth, parents, is_placed=is_placed)
        self.budget.admit_candidates(level.joins)
        return level

    def _foresight(self, candidates: Candidates) -> Foresight:
        can_look = self.scope.pushdown.s.prune is None and len(self.family.space.groups) < 2
        return Foresight(self.engine, self.threshold, candidates.max_size, self.budget, can_look)

    def _deepen(self, candidates: Candidates, projection: Projection, pairs: Table) -> None:
        parents, depth, foresight = pairs, 2, self._foresight(candidates)
        while (level := self._level(candidates, depth, parents, is_placed=True)).joins:
            foresight.in_projection(level.joins, pairs, projection)
            parents, depth = self._count_level(candidates, level, projection), depth + 1
            if level.parents is not pairs:
                self.engine.drop(level.parents)

    def _count_level(self, candidates: Candidates, level: Level, projection: Projection) -> Table:
        """Count and settle a level's candidates, and give those that may be extended.

        Counting a candidate is cheaper than checking all its subsets, so only a border has that.
        """
        longest = level.depth + max(1, len(self.family.space.groups))
        self.engine.report(f"counting sets of {longest} items")
        before, parents = self._frequent, None
        for done, batch in enumerate(candidates.batches(level, check_subsets=self.keeps_border), 1):
            counted = projection.count(batch, longest, self._least)
            self._settle(counted)
            foreseen = before + (self._frequent - before) * level.batches // done
            self.budget.admit(foreseen * 4 // 5)  # the batches are samples: allow for chance
            self.engine.delete(counted, f"n < {self.mark} OR len(items) >= {candidates.max_size}")
            if parents is None:
                parents = counted
            else:
                parents.size += self.engine.insert(parents, rows_of(counted))
                self.engine.drop(counted)
        assert parents is not None
        return parents

    def _settle(self, counted: Table) -> None:
        """Put counted candidates in the family, expanded or on the border."""
        self.weigh(counted)
        if self.border_limit is not None:
            self._border += self.engine.count(counted, f"n < {self.mark}")
            if self._border > self.border_limit:
                self.border_limit = None
                self.engine.delete(self.family.sets, BORDER)
        settled = sql("mining/settle", sets=counted, mark=self.mark, least=self._least or 0)
        self.engine.insert(self.family.sets, settled)

    @property
    def _least(self) -> int | None:
        """The lowest count worth keeping; None for any."""
        return None if self.keeps_border else self.mark
