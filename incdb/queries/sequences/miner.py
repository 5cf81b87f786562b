"""Computing `sequences`."""

from dataclasses import replace
from functools import partial
from typing import Any

from incdb.engine.engine import Engine
from incdb.mining.scope import Scope
from incdb.queries.inquiry import Inquiry
from incdb.queries.miner import Mined, Miner, MiningInput, ViewState
from incdb.queries.sequences import answer
from incdb.queries.sequences.diagnosis import why_empty
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.maintainer import SequenceMaintainer
from incdb.queries.sequences.search import SequenceSearch
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tree import SequenceTree
from incdb.queries.sequences.why import explain
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.storage.per_segment import PerSegment


class SequenceMiner(Miner[Sequences]):
    def bind(
        self, spec: Sequences, dataset: Dataset, warehouse: Warehouse, engine: Engine
    ) -> tuple[Sequences, Source]:
        lengths: dict[str, Any] = {
            name: dataset.source.time_span(engine, length, name)
            for name in ("max_gap", "within")
            if (length := getattr(spec, name)) is not None
        }
        return replace(spec, **lengths), dataset.source

    def mine(self, scope: Scope[Sequences], read: MiningInput) -> Mined:
        engine, histories = scope.engine, Histories.of(scope, read.baskets)
        customers = PerSegment.read(engine, engine.make("sizes", histories.sizes()))
        threshold, tree = scope.question.thresholds(customers), SequenceTree(scope)
        with scope.naming_smallest_segment(customers):
            SequenceSearch(tree, histories, threshold, keeps_border=False).mine()
        return Mined(answer.rows(tree, customers), threshold, partial(why_empty, tree, customers))

    def why(self, inquiry: Inquiry[Sequences]) -> None:
        explain(inquiry)

    def maintainer(self, scope: Scope[Sequences], view: ViewState) -> SequenceMaintainer:
        return SequenceMaintainer(scope, view)
