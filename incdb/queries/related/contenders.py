"""The partners that are in an item's list or could soon enter it. A refresh ranks only these.

Each item has two bounds: a `floor` under its cutoff, and `low_n` under its count. The invariant:

    j is a contender of i  ⇔  (count(i, j) - discount) / low_n(j) ** damping ≥ floor(i)

While both bounds hold, every other partner scores less than the n-th best contender. The bounds
stay fixed as counts change, so only the pairs in an increment can become contenders. An item that
falls to one of its bounds is *stale*: it gets lower bounds, and all its pairs are read again.
"""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.queries.miner import TableNames
from incdb.queries.related.ranking import Ranking
from incdb.queries.related.tables import PairCounts

_FLOOR_SHARE = Sql(0.85)
"""A new floor, as a share of the item's cutoff."""
_COUNT_SHARE = Sql(0.8)
"""A new `low_n`, as a share of the item's count."""
_HIGHER_COUNT = "greatest(n, old_n)"
"""By this count, a changed pair is a contender if it was one before the change or is one now."""


class Contenders:
    """Owns the tables `contenders` (lhs_key, rhs_key, n) and `bounds` (id, floor, low_n)."""

    def __init__(self, ranking: Ranking, counts: PairCounts, table: TableNames):
        self._ranking, self._counts, self._engine = ranking, counts, counts.engine
        self._contenders, self._bounds = table("contenders"), table("bounds")

    @staticmethod
    def are_missing(counts: PairCounts, table: TableNames) -> bool:
        """Whether the view has no items yet, or was last refreshed by an earlier release."""
        return not counts.engine.count(table("bounds"))

    def rebuild(self) -> Table:
        """Choose the contenders from all pairs, and return the answer."""
        engine, ranking = self._engine, self._ranking
        partners = ranking.partners(self._counts.compact())
        cutoffs = ranking.cutoffs(partners)
        engine.create(self._bounds, self._new_bounds(ranking.items, cutoffs))
        selected = rows_of(self._select(partners, "n"), columns="lhs_key, rhs_key, n")
        engine.create(self._contenders, selected, ranking.values)
        return ranking.rows(self._contenders, cutoffs)

    def update(self, change: Table) -> Table:
        """Follow a `change` from `PairCounts.add`, and return the answer."""
        engine, ranking = self._engine, self._ranking
        tables = {"bounds": self._bounds, "items": ranking.items}
        engine.run(sql("queries/related/contenders:add_bounds", **tables, count_share=_COUNT_SHARE))
        self._merge(ranking.partners(self._counts.changed_pairs(change), _HIGHER_COUNT))
        cutoffs = ranking.cutoffs(self._contenders)
        stale = sql("queries/related/contenders:stale", **tables, cutoffs=cutoffs)
        if (stale_items := engine.make("stale", stale)).size:
            self._lower_bounds(stale_items)
        return ranking.rows(self._contenders, cutoffs)

    def _lower_bounds(self, stale: Table) -> None:
        """More contenders can only raise a cutoff, so the earlier cutoffs can still be used."""
        ranking = self._ranking
        partners = ranking.partners(self._counts.pairs_of(stale))
        cutoffs = ranking.cutoffs(rows_of(partners, f"lhs_key IN (SELECT id FROM {stale})"))
        new = self._new_bounds(stale, cutoffs)
        self._engine.run(
            sql("queries/related/contenders:lower_bounds", bounds=self._bounds, new=new)
        )
        self._merge(partners)

    def _merge(self, partners: Sql) -> None:
        engine, ranking = self._engine, self._ranking
        selected = engine.make("selected", self._select(partners, _HIGHER_COUNT), ranking.values)
        tables = {"contenders": self._contenders, "selected": selected}
        least = ranking.scope.question.min_count
        engine.run(sql("queries/related/contenders:merge", **tables, least=least))

    def _select(self, partners: Sql, count: str) -> Statement:
        slots = {"partners": partners, "bounds": self._bounds, "n": Sql(count)}
        return sql("queries/related/contenders:select", **slots)

    def _new_bounds(self, items: Table, cutoffs: Table) -> Statement:
        shares = {"floor_share": _FLOOR_SHARE, "count_share": _COUNT_SHARE}
        return sql("queries/related/contenders:new_bounds", items=items, cutoffs=cutoffs, **shares)
