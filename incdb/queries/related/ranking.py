"""Each item's best partners, from the counts of its pairs.

All scores in one item's list have the divisor `count + shrink`. Without it, a score is *unscaled*.
Sorting every pair would take most of the time, so a first pass finds each item's *cutoff*, the
unscaled score of its n-th best partner, and only the pairs that reach it are sorted.
"""

from collections.abc import Callable
from functools import partial

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, SqlFile, join, rows_of
from incdb.messages import Message
from incdb.mining import answer
from incdb.mining.budget import Counted
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries import empty
from incdb.queries.related.spec import Related
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/related/ranking")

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
        items = _sql(
            "items",
            items=scope.labelled(self._known_items),
            counts=counts,
            baskets=sizes.of(),
            by_columns=join(answer.by_column(scope)),
            by_order=answer.by_order(scope),
        )
        self.items = self._engine.make("items", items, self.values)

    def partners(self, pairs: Sql, *, is_change: bool = False) -> Sql:
        """The `pairs` that reach `min_count`, in the directions that `where` allows.

        Changed pairs have an `old_n` too, and are kept if either count is high enough.
        """
        least = self.scope.question.min_count
        return _partners(self.scope, pairs, self._known_items, least, is_change=is_change)

    def cutoffs(self, partners: Sql, only: Table | None = None) -> Table:
        """The `id` and `cutoff` of every item, or `only` of some.

        If an item has too few partners, its cutoff is NULL or its row is missing.
        """
        engine, n = self._engine, self.scope.question.n
        is_large = self.items.size * n > min(self.scope.budget.results, _MAX_HEAP_VALUES)
        cutoffs = _sql(
            "cutoffs",
            partners=partners,
            items=self.items,
            only=only,
            partner_counts=self._count_partners(partners, only or self.items) if is_large else None,
            fits_in_heap=n <= _LONGEST_HEAP,
            n=n if n <= _LONGEST_HEAP else 1,
        )
        with engine.direct_grouping(self.items.size + 2):
            return engine.make("cutoffs", cutoffs, self.values)

    def rows(self, partners: Sql, cutoffs: Table) -> Table:
        """The answer, in its order."""
        scope = self.scope
        rows = _sql(
            "answer",
            partners=partners,
            cutoffs=cutoffs,
            items=self.items,
            n=scope.question.n,
            has_labels=bool(scope.label),
            by_columns=answer.BY_COLUMNS if scope.question.by else None,
        )
        table = self._engine.make("answer", rows, self.values)
        scope.budget.admit(table.size, _PAIRS)
        return answer.named(scope, table)

    def _count_partners(self, partners: Sql, items: Table) -> Table:
        """Count the partners of some `items`, and fail if the answer would be too large."""
        engine, n = self._engine, self.scope.question.n
        each = _sql("partner_counts", partners=partners, items=items)
        with engine.direct_grouping(self.items.size + 2):
            counts = engine.make("partner_counts", each)
        rows = engine.value(rows_of(counts, columns=f"sum(least(partners, {n}))"))
        self.scope.budget.admit(rows or 0, _PAIRS)
        return counts


def allowed(scope: Scope, partners: Sql) -> Sql:
    """The `partners` (lhs_key, rhs_key, …) that satisfy `where`. Run it with its values."""
    if not (condition := scope.constraint.condition):
        return partners
    side_tests = [
        f"{key} IN (SELECT id FROM {scope.facts} WHERE {test})"
        for key, bounds in (("lhs_key", scope.pushdown.lhs), ("rhs_key", scope.pushdown.rhs))
        for test in filter(None, (bounds.keep, *bounds.required))
    ]
    sides_pass = join([TRUE, *side_tests], " AND ")
    rules = _sql("as_rules", partners=partners, sides_pass=sides_pass)
    sides = rows_of(scope.facts, columns="id AS key, [id] AS items")
    passing = scope.filter_by_constraint(rules, condition, rules, sides)
    return rows_of(passing, columns="* EXCLUDE (key, items, s_size, lhs_size, rhs_size)")


def why_empty(scope: Scope[Related], baskets: int, all_pairs: Callable[[], Sql]) -> list[Note]:
    """`all_pairs` returns the counts of the pairs, regardless of `where` and `min_count`."""

    def cause() -> str:
        pairs, least = all_pairs(), scope.question.min_count
        found = _partners(scope, pairs, scope.facts, least=0)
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


def _partners(scope: Scope, pairs: Sql, items: Sql, least: int, *, is_change: bool = False) -> Sql:
    """A constraint is expensive to test, so it is tested once, and only for some `items` (id)."""
    both = partial(_sql, "both_directions", pairs=pairs, least=least)
    if not scope.constraint.condition:
        return both(is_change=is_change, items=None)
    passing = allowed(scope, both(is_change=is_change, items=items))
    return scope.engine.make("partners", passing, scope.constraint.values)
