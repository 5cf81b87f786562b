"""Each item's best partners, from the counts of its pairs.

All scores in one item's list have the divisor `count + shrink`. Without it, a score is *unscaled*.
Sorting every pair would take most of the time, so a first pass finds each item's *cutoff*, the
unscaled score of its n-th best partner, and only the pairs that reach it are sorted.
"""

from collections.abc import Callable

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, Statement, join, rows_of, sql
from incdb.messages import Message
from incdb.mining import answer
from incdb.mining.budget import Counted
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries import empty
from incdb.queries.related.spec import Related
from incdb.storage.per_segment import PerSegment

_MAX_HEAP_VALUES = 5_000_000
"""Up to this many values, every item gets a heap in which its cutoff is found."""
_LONGEST_HEAP = 999_999
"""DuckDB's limit on the `n` of `max(value, n)`."""

_PAIRS = Counted("pairs", Message("lower {n}, raise {min_count}, narrow it with {where}"))


class Ranking:
    """Ranks the partners of the items in some `segments`, given the items' `counts` (id, n)."""

    def __init__(self, scope: Scope[Related], sizes: PerSegment, counts: Sql, segments: Sql = TRUE):
        self.scope, self._engine, spec = scope, scope.engine, scope.question
        self.values = {"discount": spec.discount, "shrink": spec.shrink, "damping": spec.damping}
        self._engine.report("ranking partners")
        self._known_items = rows_of(scope.dictionary.items, segments)
        items = sql(
            "queries/related/ranking:items",
            items=scope.labelled(self._known_items),
            counts=counts,
            baskets=sizes.of(),
            by_columns=join(answer.by_column(scope)),
            by_order=answer.by_order(scope),
        )
        self.items = self._engine.make("items", items, self.values)

    def partners(self, pairs: Sql, count: str = "n") -> Sql:
        """The `pairs` whose `count` reaches `min_count`, in the directions that `where` allows."""
        is_frequent = f"{count} >= {self.scope.question.min_count}"
        return _partners(self.scope, pairs, self._known_items, is_frequent)

    def cutoffs(self, partners: Sql) -> Table:
        """Each item's `id` and `cutoff`. If it has too few partners, that is NULL or missing."""
        engine, n = self._engine, self.scope.question.n
        if self.items.size * n > min(self.scope.budget.results, _MAX_HEAP_VALUES):
            partners = self._of_long_lists(partners)
        if n > _LONGEST_HEAP:
            partners, n = rows_of(partners, "false"), 1
        cutoffs = sql("queries/related/ranking:cutoffs", partners=partners, items=self.items, n=n)
        with engine.direct_grouping(self.items.size + 2):
            return engine.make("cutoffs", cutoffs, self.values)

    def rows(self, partners: Sql, cutoffs: Table) -> Table:
        """The answer, in its order."""
        scope = self.scope
        more = ["lhs.label AS item_label", "rhs.label AS related_label"] if scope.label else []
        if scope.question.by:
            more.append(answer.BY_COLUMNS)
        slots = {"partners": partners, "cutoffs": cutoffs, "items": self.items}
        rows = sql(
            "queries/related/ranking:answer",
            finalists=sql("queries/related/ranking:finalists", **slots),
            items=self.items,
            n=scope.question.n,
            more=join(more),
        )
        table = self._engine.make("answer", rows, self.values)
        scope.budget.admit(table.size, _PAIRS)
        return answer.named(scope, table)

    def _of_long_lists(self, partners: Sql) -> Statement:
        """Check the answer's size, and return the partners of the items that have `n` or more.

        Heaps cannot spill to disk. This keeps them as small as the answer.
        """
        engine, n = self._engine, self.scope.question.n
        each = sql("queries/related/ranking:partner_counts", partners=partners, items=self.items)
        with engine.direct_grouping(self.items.size + 2):
            counts = engine.make("partner_counts", each)
        rows = engine.value(rows_of(counts, columns=f"sum(least(partners, {n}))"))
        self.scope.budget.admit(rows or 0, _PAIRS)
        return rows_of(partners, f"lhs_key IN (SELECT id FROM {counts} WHERE partners >= {n})")


def allowed(scope: Scope, partners: Sql) -> Statement:
    """The `partners` (lhs_key, rhs_key, …) that satisfy `where`. Run it with that one's values."""
    if not (condition := scope.constraint.condition):
        return rows_of(partners)
    side_tests = [
        f"{key} IN (SELECT id FROM {scope.facts} WHERE {test})"
        for key, bounds in (("lhs_key", scope.pushdown.lhs), ("rhs_key", scope.pushdown.rhs))
        for test in filter(None, (bounds.keep, *bounds.required))
    ]
    sides_pass = join([TRUE, *side_tests], " AND ")
    rules = sql("queries/related/ranking:as_rules", partners=partners, sides_pass=sides_pass)
    sides = rows_of(scope.facts, columns="id AS key, [id] AS items")
    unions = rows_of(rules, columns="key, [lhs_key, rhs_key] AS items")
    passing = scope.filter_by_constraint(rules, condition, unions, sides)
    return rows_of(passing, columns="* EXCLUDE (key, s_size, lhs_size, rhs_size)")


def why_empty(scope: Scope[Related], baskets: int, all_pairs: Callable[[], Sql]) -> list[Note]:
    """`all_pairs` returns the counts of the pairs, regardless of `where` and `min_count`."""

    def cause() -> str:
        pairs, least = all_pairs(), scope.question.min_count
        found = _partners(scope, pairs, scope.facts, TRUE)
        kind = Message("pair that satisfies {where}") if scope.question.where else "pair"
        if most := scope.engine.value(rows_of(found, columns="max(n)")):
            return (
                "No "
                + kind
                + f" reaches a count of {least:,}. "
                + Message(
                    "The most frequent has {:,}, so {min_count} gives rows.", most, min_count=most
                )
            )
        if scope.engine.count(pairs):
            return Message(
                "No basket holds a {}. In it, {lhs} is one item and {rhs} is its partner.", kind
            )
        return "No basket has two different items."

    return empty.notes(scope, baskets, cause)


def _partners(scope: Scope, pairs: Sql, items: Sql, is_wanted: str) -> Sql:
    """A constraint is expensive to test, so it is tested once, and only for some `items` (id)."""
    both = sql("queries/related/ranking:both_directions", pairs=pairs, is_wanted=Sql(is_wanted))
    if not scope.constraint.condition:
        return both
    own = rows_of(both, f"lhs_key IN ({rows_of(items, columns='id')})")
    return scope.engine.make("partners", allowed(scope, own), scope.constraint.values)
