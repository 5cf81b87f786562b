"""Each item's best partners, from the counts of all pairs.

Sorting every pair would take most of the time, so each item first gets a *floor*, a score that its
last partner reaches, and only the pairs at or above it are sorted. A query finds the floors in a
pass of its own. A refresh guesses them from the last answer, and takes all the pairs of an item
for which a guess leaves too few. So a floor decides the time, and never the rows.
"""

from collections.abc import Callable

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, Statement, join, rows_of, sql
from incdb.mining import answer
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries import empty
from incdb.queries.related.spec import Related
from incdb.queries.related.tables import PairCounts

_LONGEST_HEAP = 1_000
"""Longer lists get no floor, as the heaps that find one cannot spill."""
_GUESS = 0.95
"""The share of its last partner's merit that an item's next last partner is expected to reach."""


class Ranking:
    """The lists of the items in some `segments`. `guesses` are an earlier ranking's `merits`."""

    def __init__(
        self,
        scope: Scope[Related],
        counts: PairCounts,
        segments: Sql = TRUE,
        guesses: Sql | None = None,
    ):
        self._scope, self._engine, self._counts = scope, scope.engine, counts
        spec = scope.question
        self._n = spec.n
        self._values = {"discount": spec.discount, "shrink": spec.shrink, "damping": spec.damping}
        self._engine.report("ranking partners")
        items = scope.labelled(rows_of(scope.dictionary.items, segments))
        items = sql("queries/related:items", items=items, counts=counts.items)
        self._items = self._engine.make("items", items, self._values)
        self._partners = partners(scope, counts.pairs, self._items, scope.question.min_count or 1)
        self._ranked = self._rank(guesses)

    def rows(self) -> Table:
        """The answer, in its order."""
        scope = self._scope
        labels = ["lhs.label AS item_label", "rhs.label AS related_label"] if scope.label else []
        rows = sql(
            "queries/related:answer",
            ranked=self._ranked,
            items=self._items,
            baskets=self._counts.sizes().of("lhs.segment"),
            more=join([*labels, *answer.by_column(scope, "lhs.segment")]),
            segment=answer.by_order(scope),
        )
        return answer.named(scope, self._engine.make("answer", rows))

    def merits(self) -> Statement:
        """For each full list, its last score without the factor that the whole list shares."""
        last = Sql(f"{self._ranked} JOIN {self._items} ON id = lhs_key")
        return rows_of(last, f"rank = {self._n}", "id, segment, score * shrunk AS merit")

    def _rank(self, guesses: Sql | None) -> Table:
        engine, items, n = self._engine, self._items, self._n
        owners = self._owners(guesses)
        kept = engine.make(
            "kept", self._scored(owners, "(score < floor) IS NOT TRUE"), self._values
        )
        with engine.direct_grouping(items.size + 2):
            each = f"SELECT lhs_key AS id, count(*) AS n FROM {kept} GROUP BY lhs_key"
            lengths = engine.make("lengths", Statement(each))
        if guesses:
            is_short = f"floor IS NOT NULL AND id NOT IN ({rows_of(lengths, f'n >= {n}', 'id')})"
            if (short := engine.make("short", rows_of(owners, is_short))).size:
                engine.insert(kept, self._scored(short, "score < floor"), self._values)
        self._admit(engine.value(rows_of(lengths, columns=f"sum(least(n, {n}))")) or 0)
        ranked = engine.make("ranked", sql("queries/related:ranked", scored=kept, n=n))
        self._admit(ranked.size)
        engine.drop(kept)
        return ranked

    def _owners(self, guesses: Sql | None) -> Table:
        """The items, each with its `floor`, which is NULL if all of its pairs are to be sorted."""
        engine, floors, floor = self._engine, guesses, f"{_GUESS} * merit / shrunk"
        if floors is None:
            scored = self._scored(rows_of(self._items, columns="*, NULL AS floor"))
            if self._n > _LONGEST_HEAP:
                scored = rows_of(scored, "false")
            floors = sql("queries/related:floors", scored=scored, n=min(self._n, _LONGEST_HEAP))
            floor = "floor"
        known = Sql(f"{self._items} LEFT JOIN ({rows_of(floors)}) USING (id)")
        owners = rows_of(known, columns=f"id, shrunk, {floor} AS floor")
        with engine.direct_grouping(self._items.size + 2):
            return engine.make("owners", owners, self._values)

    def _scored(self, owners: Sql, where: str = TRUE) -> Statement:
        slots = {"partners": self._partners, "owners": owners, "items": self._items}
        return rows_of(sql("queries/related:scored", **slots), where, "* EXCLUDE (floor)")

    def _admit(self, rows: int) -> None:
        self._scope.budget.admit(rows, "pairs")


def partners(scope: Scope, pairs: Sql, items: Sql, least: int) -> Sql:
    """The `pairs` of some `items` (id) that reach a count, in the directions that `where` allows.

    A row has the item's id `lhs_key`, its partner's `rhs_key`, and their count `n`.
    """
    both = sql("queries/related:both_ways", pairs=pairs, least=least)
    if not scope.constraint.condition:
        return both
    both = rows_of(both, f"lhs_key IN ({rows_of(items, columns='id')})")
    return scope.engine.make("partners", allowed(scope, both), scope.constraint.values)


def allowed(scope: Scope, pairs: Statement) -> Statement:
    """The `pairs` (lhs_key, rhs_key, …) of ids that satisfy `where`. It needs that one's values."""
    if not (condition := scope.constraint.condition):
        return pairs
    for key, bounds in (("lhs_key", scope.pushdown.lhs), ("rhs_key", scope.pushdown.rhs)):
        if tests := [test for test in (bounds.keep, *bounds.required) if test]:
            passing = rows_of(scope.facts, join((f"({test})" for test in tests), " AND "), "id")
            pairs = rows_of(pairs, f"{key} IN ({passing})")
    key = "(lhs_key::BIGINT << 32) + rhs_key AS key"
    sized = rows_of(pairs, columns=f"*, {key}, 2 AS s_size, 1 AS lhs_size, 1 AS rhs_size")
    singles = rows_of(scope.facts, columns="id AS key, [id] AS items")
    unions = rows_of(sized, columns="key, [lhs_key, rhs_key] AS items")
    passing = scope.passing(sized, condition, unions, sides=singles)
    return rows_of(passing, columns="* EXCLUDE (key, s_size, lhs_size, rhs_size)")


def why_empty(scope: Scope[Related], baskets: int, all_pairs: Callable[[], Sql]) -> list[Note]:
    """`all_pairs` returns the counts of the pairs, whatever the query asks of them."""

    def cause() -> str:
        pairs, least = all_pairs(), scope.question.min_count
        found = partners(scope, pairs, scope.facts, 1)
        kind = "pair that satisfies where" if scope.question.where else "pair"
        if most := scope.engine.value(rows_of(found, columns="max(n)")):
            return (
                f"No {kind} reaches a count of {least:,}. The most frequent has {most:,}, so "
                f"min_count={most} gives rows."
            )
        if scope.engine.count(pairs):
            return f"No basket holds a {kind}. In it, lhs is one item and rhs is its partner."
        return "No basket has two different items."

    return empty.notes(scope, baskets, cause)
