"""The sides of rules that miss a required item, and so are not counted by the search."""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.counting import Baskets
from incdb.mining.family import EXPANDED, Family
from incdb.mining.scope import Scope
from incdb.mining.space import longest_side
from incdb.mining.totals import count_sets


def are_needed(scope: Scope, family: Family) -> bool:
    """Single items are always counted, so only longer sides are at stake."""
    return longest_side(scope, family.space.groups) > 1


def complete(scope: Scope, family: Family, baskets: Baskets) -> None:
    """Count the sides that a newly mined family needs."""
    if are_needed(scope, family):
        add(scope, family, missing(scope, family, of(scope, family)), baskets)


def of(scope: Scope, family: Family, sets: Sql | None = None) -> Statement:
    """The sides that `sets`, by default all the expanded ones, need. They have no count yet."""
    return sql(
        "mining/sides",
        sets=sets or rows_of(family.sets, EXPANDED),
        items=family.items,
        longest=longest_side(scope, family.space.groups),
    )


def missing(scope: Scope, family: Family, sides: Sql) -> Table:
    return scope.engine.make("sides", sql("mining/unknown_sets", sets=sides, known=family.sets))


def add(scope: Scope, family: Family, sides: Table, baskets: Baskets) -> None:
    if sides.size:
        scope.engine.report("counting the sides of rules")
        counted = count_sets(scope.engine, baskets, family.items, sides)
        scope.engine.insert(family.sets, rows_of(counted))
