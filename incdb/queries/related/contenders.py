"""The partners that are in an item's list or could soon enter it. A refresh ranks only these.

An item's *cutoff* is the score that a partner needs to be among its n best. Each item has two
bounds: a `floor` under its cutoff, and `low_n` under its count. The invariant:

    j is a contender of i  ⇔  (count(i, j) - discount) / low_n(j) ** damping ≥ floor(i)

While both bounds hold, every other partner scores less than the n-th best contender. The bounds
stay fixed as counts change, so only the pairs in an increment can become contenders. An item that
falls to one of its bounds is *stale*: it gets lower bounds, and all its pairs are read again.
"""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement
from incdb.queries.miner import TableNames
from incdb.queries.related.ranking import Ranking
from incdb.queries.related.tables import PairCounts

_sql = SqlFile("queries/related/contenders")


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
        engine.create(self._contenders, self._select(partners, is_change=False), ranking.values)
        return ranking.rows(self._contenders, cutoffs)

    def update(self, change: Table) -> Table:
        """Follow a `change` from `PairCounts.add`, and return the answer."""
        engine, ranking = self._engine, self._ranking
        tables = {"bounds": self._bounds, "items": ranking.items}
        engine.run(_sql("add_bounds", **tables))
        self._merge(ranking.partners(self._counts.changed_pairs(change), is_change=True))
        cutoffs = ranking.cutoffs(self._contenders)
        stale = _sql("stale", **tables, cutoffs=cutoffs)
        if (stale_items := engine.make("stale", stale)).size:
            self._lower_bounds(stale_items)
        return ranking.rows(self._contenders, cutoffs)

    def _lower_bounds(self, stale: Table) -> None:
        """More contenders can only raise a cutoff, so the earlier cutoffs can still be used."""
        ranking = self._ranking
        partners = ranking.partners(self._counts.pairs_of(stale))
        cutoffs = ranking.cutoffs(partners, stale)
        tables = {"bounds": self._bounds, "new": self._new_bounds(stale, cutoffs)}
        self._engine.run(_sql("lower_bounds", **tables))
        self._merge(partners)

    def _merge(self, partners: Sql) -> None:
        engine, ranking = self._engine, self._ranking
        selected = engine.make("selected", self._select(partners, is_change=True), ranking.values)
        tables = {"contenders": self._contenders, "selected": selected}
        least = ranking.scope.question.min_count
        engine.run(_sql("merge", **tables, least=least))

    def _select(self, partners: Sql, *, is_change: bool) -> Statement:
        tables = {"partners": partners, "bounds": self._bounds}
        return _sql("select", **tables, is_change=is_change)

    def _new_bounds(self, items: Table, cutoffs: Table) -> Statement:
        return _sql("new_bounds", items=items, cutoffs=cutoffs)
