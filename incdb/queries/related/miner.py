"""Answering `related`: count the pairs, then rank each item's partners."""

from functools import partial

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, rows_of, sql
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.scope import Scope
from incdb.mining.search import space
from incdb.queries.inquiry import Inquiry
from incdb.queries.miner import Mined, Miner, MiningInput, TableNames, ViewState
from incdb.queries.related.counting import count_pairs
from incdb.queries.related.maintainer import PairMaintainer
from incdb.queries.related.ranking import Ranking, why_empty
from incdb.queries.related.spec import Related
from incdb.queries.related.tables import PairCounts
from incdb.queries.related.why import explain
from incdb.queries.sellers import Sellers
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.storage.dictionary import lookup
from incdb.storage.per_segment import PerSegment


class RelatedMiner(Miner[Related]):
    sample_budget = Budget()

    def bind(
        self, spec: Related, dataset: Dataset, warehouse: Warehouse, engine: Engine
    ) -> tuple[Related, Source]:
        return spec, dataset.source.without_details()

    def mine(self, scope: Scope[Related], read: MiningInput) -> Mined:
        engine, baskets = scope.engine, EncodedBaskets.of(read.baskets)
        items = baskets.count_items(engine)
        pairs = _useful_pairs(scope, baskets, items)
        ranking = Ranking(scope, read.sizes, items)
        partners = ranking.partners(pairs)
        rows = ranking.rows(partners, ranking.cutoffs(partners))
        all_pairs = partial(count_pairs, engine, baskets, scope.budget)
        sellers = engine.make("sellers", Sellers.counted(scope.dictionary, items))
        return Mined(
            rows,
            scope.question.thresholds(read.sizes),
            partial(why_empty, scope, read.total, all_pairs),
            Sellers(sellers, scope.question, scope.info),
        )

    def why(self, inquiry: Inquiry[Related]) -> None:
        explain(inquiry)

    def maintainer(self, scope: Scope[Related], view: ViewState) -> PairMaintainer:
        return PairMaintainer(scope, view.table, view.baskets)

    def stored_sizes(self, engine: Engine, table: TableNames) -> PerSegment:
        return PairCounts.stored(engine, table).sizes()

    def stored_item_counts(self, engine: Engine, table: TableNames) -> Sql:
        return PairCounts.stored(engine, table).items


def _useful_pairs(scope: Scope, baskets: EncodedBaskets, counts: Table) -> Sql:
    """Count pairs without the items that can be in no row, or baskets without a required item."""
    engine, pushdown, least = scope.engine, scope.pushdown, scope.question.min_count or 1
    if least > 1 or scope.constraint.condition:
        tables = {"counts": counts, "classes": space.classes(scope, ())}
        kept = sql("queries/related/counting:useful_items", **tables, least=least)
        useful = engine.make("useful", kept)
        if useful.size < counts.size:
            tables = {"baskets": baskets.rows, "is_wanted": lookup(useful, "true")}
            narrowed = sql("queries/related/counting:narrowed", **tables)
            baskets = EncodedBaskets.of(engine.shards.make("baskets", narrowed))
        for group in filter(None, (pushdown.lhs.keep, pushdown.rhs.keep, *pushdown.s.required[:2])):
            baskets = baskets.containing(engine, rows_of(scope.facts, group))
    return count_pairs(engine, baskets, scope.budget)
