"""Answering `substitutes`."""

from dataclasses import replace

from incdb.engine.engine import Engine
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.mining.measures.sums import Sums
from incdb.mining.scope import Scope
from incdb.queries.inquiry import Inquiry
from incdb.queries.miner import Mined, Miner, MiningInput, ViewState
from incdb.queries.substitutes.maintainer import SubstituteMaintainer
from incdb.queries.substitutes.pairs import SimilarPairs
from incdb.queries.substitutes.spec import Substitutes
from incdb.queries.substitutes.why import explain
from incdb.queries.tallies import expected
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.storage.details import Details


class SubstituteMiner(Miner[Substitutes]):
    def bind(
        self, spec: Substitutes, dataset: Dataset, warehouse: Warehouse, engine: Engine
    ) -> tuple[Substitutes, Source]:
        if dataset.item_info is None:
            message = Message("substitutes needs {item_info}, with a column {!r}.", spec.within)
            raise UsageError(message, argument="item_info")
        column = dataset.item_info.column(warehouse, engine, spec.within, "within")
        return replace(spec, within=column, attributes=(column,)), dataset.source.without_details()

    def measures(self, spec: Substitutes, details: Details) -> list[Sums]:
        return [expected.measure(spec.adjust, details), Sums("pairs")]

    def mine(self, scope: Scope[Substitutes], read: MiningInput) -> Mined:
        pairs = SimilarPairs(scope, read.sizes)
        return Mined(pairs.rows(), scope.question.thresholds(read.sizes), pairs.why_empty)

    def why(self, inquiry: Inquiry[Substitutes]) -> None:
        explain(inquiry)

    def maintainer(self, scope: Scope[Substitutes], view: ViewState) -> SubstituteMaintainer:
        return SubstituteMaintainer(scope, view.table, view.slack, view.baskets)
