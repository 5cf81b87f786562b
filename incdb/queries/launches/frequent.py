"""The frequent sets of a query with `since_launch`, and how they are found from scratch."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement, as_select, name
from incdb.mining import top
from incdb.mining.answer import AnswerBuilder
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.frequent import Frequent
from incdb.mining.question import Question, float_lower_bound
from incdb.mining.scope import Scope
from incdb.mining.search import space
from incdb.queries.launches.counting import count_days, count_since, find_launches
from incdb.queries.launches.search import search_newest_first
from incdb.storage.dictionary import lookup
from incdb.storage.itemsets import ItemsetTable, Space
from incdb.storage.per_segment import PerSegment, scaled

_sql = SqlFile("queries/launches")


@dataclass(frozen=True, kw_only=True)
class FrequentSinceLaunch(Frequent):
    """Each set's first item is its newest. `threshold` is only a floor under that item's own."""

    launches: Table
    """As `with_thresholds` returns them."""
    subsets: Sql
    """The counts of `older_subsets`, for at least the frequent sets."""

    columns = ("launch", "baskets")

    @property
    def sets(self) -> Statement:
        return as_select(self._sets)

    @cached_property
    def side_counts(self) -> Table:
        """A side has a row for each `launch` from which it is counted."""
        counts = _sql(
            "side_counts", sets=self._sets, subsets=self.subsets, least=self.threshold.of()
        )
        return self.itemsets.engine.make("side_counts", counts)

    @cached_property
    def known(self) -> Table:
        known = _sql("distinct_sets", sets=self.side_counts)
        return self.itemsets.engine.make("known", known)

    def baskets(self, segment: str = "segment") -> Sql:
        return name("baskets")

    @cached_property
    def _sets(self) -> Table:
        sets = self.itemsets.reaching(self.threshold)
        frequent = _sql("frequent", sets=sets, launches=self.launches)
        return self.itemsets.engine.make("frequent", frequent)


def find(
    scope: Scope, baskets: EncodedBaskets, sizes: PerSegment, builder: AnswerBuilder
) -> Frequent:
    """The sets that reach their thresholds or, if there are none, that make the `top` rows."""
    engine, spec = scope.engine, scope.question
    items = find_launches(engine, baskets)
    launches = with_thresholds(scope, items, count_days(engine, baskets), sizes)

    def search(
        trial: Scope, _: EncodedBaskets, counts: Sql, __: PerSegment, floor: PerSegment
    ) -> Frequent:
        itemsets = ItemsetTable.scratch(engine, Space((), is_gated=True, premise=""))
        needed = with_needed(launches, floor=floor.of())
        subsets = fill(trial, itemsets, baskets, counts, needed)
        return FrequentSinceLaunch(itemsets, sizes, floor, launches=launches, subsets=subsets)

    if spec.has_threshold:
        return search(scope, baskets, items, sizes, floor_of(spec, sizes))
    return top.descend(scope, baskets, items, sizes, builder, search)


def floor_of(spec: Question, sizes: PerSegment) -> PerSegment:
    return sizes.scaled(Fraction(0), spec.least_count)


def with_thresholds(scope: Scope, items: Sql, days: Sql, sizes: PerSegment) -> Table:
    """Give `items` (id, launch, …) their `segment`, `baskets` since then, and `threshold`.

    The items that the constraint rules out are left out.
    """
    spec = scope.question
    threshold = scaled("baskets", float_lower_bound(spec.min_support), spec.least_count, sizes.high)
    rows = _sql(
        "thresholds", items=items, classes=space.classes(scope, ()), days=days, threshold=threshold
    )
    return scope.engine.make("launches", rows)


def with_needed(launches: Table, *, lowered: Sql | None = None, floor: Sql | int = 1) -> Statement:
    """Give each item the count that is `needed` by a set of which it is the newest item.

    That is its threshold, or else `lowered`, an expression of its threshold; but at least `floor`.
    """
    return _sql("needed", launches=launches, lowered=lowered, floor=floor)


def fill(
    scope: Scope, itemsets: ItemsetTable, baskets: EncodedBaskets, counts: Sql, launches: Sql
) -> Table:
    """Create `itemsets` with the sets that reach the count from `with_needed` in `launches`.

    Returns the counts of their `older_subsets`.
    """
    itemsets.create(space.classes(scope, ()), counts, include_absent=True)
    found = search_newest_first(scope, baskets, counts, launches, scope.budget)
    itemsets.add(found, PerSegment.single(0))
    scope.engine.report("counting the sides of rules")
    subsets = scope.engine.make("subsets", older_subsets(scope, itemsets, found, launches))
    return count_since(scope, baskets, subsets)


def older_subsets(scope: Scope, itemsets: ItemsetTable, sets: Sql, launches: Sql) -> Statement:
    """Each of the `sets` without its root, if the other items are older, with the root's `launch`.

    These are all the counts that confidence and lift need beside those of the frequent sets. For
    any older subset of a frequent set, that subset together with the root is frequent too.
    """
    days = lookup(launches, "launch")
    slots = {"sets": sets, "items": itemsets.item_rows(), "launch_by_id": days}
    return _sql("older_subsets", **slots, are_needed=scope.question.needs_subset_counts)
