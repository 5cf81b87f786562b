"""Next rules are ordinary rules, mined from the baskets of `next_baskets.py`."""

from dataclasses import replace

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql
from incdb.maintenance.maintainer import Maintainer
from incdb.mining.budget import Budget
from incdb.mining.scope import Scope
from incdb.queries.miner import Mined, MiningInput, ViewState
from incdb.queries.next_rules.next_baskets import NextBaskets
from incdb.queries.next_rules.preflight import CheckedMaintainer, check_busiest_customer
from incdb.queries.next_rules.spec import NextRules
from incdb.queries.rules.miner import RuleMiner
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.storage.dictionary import Dictionary


class NextRuleMiner(RuleMiner[NextRules]):
    def bind(
        self, spec: NextRules, dataset: Dataset, warehouse: Warehouse, engine: Engine
    ) -> tuple[NextRules, Source]:
        if spec.within is not None:
            spec = replace(spec, within=dataset.source.time_span(engine, spec.within, "within"))
        return super().bind(spec, dataset, warehouse, engine)

    def scope(
        self, spec: NextRules, dictionary: Dictionary, info: Sql | None, budget: Budget
    ) -> Scope[NextRules]:
        baskets = NextBaskets(dictionary, spec, budget)
        measures = self.measures(spec, dictionary.details)
        return Scope(spec, baskets.dictionary, info, budget, baskets, measures)

    def mine(self, scope: Scope[NextRules], read: MiningInput) -> Mined:
        check_busiest_customer(scope, read.baskets)
        return super().mine(scope, read)

    def maintainer(self, scope: Scope[NextRules], view: ViewState) -> Maintainer:
        return CheckedMaintainer(scope, super().maintainer(scope, view))
