"""Answering a query from scratch: read the source, then hand its baskets to the kind's miner."""

from incdb.engine.engine import Engine, Table
from incdb.mining import notes
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.scope import Scope
from incdb.queries.miner import MiningInput, miner_of
from incdb.queries.spec import Spec
from incdb.queries.summary import Summary, segments_of
from incdb.queries.survey import Window, sizes_of, survey
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.storage.per_segment import PerSegment


def mine(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Spec,
    budget: Budget,
    window: Window | None = None,
) -> tuple[Table, Summary]:
    """The answer in a scratch table, with its summary. The source is closed before the search."""
    miner = miner_of(question)
    engine.report("reading baskets")
    with dataset.source.open(warehouse, engine) as lines:
        surveyed = survey(lines, warehouse, dataset, question, budget, window)
        reads_all = bool(dataset.max_size) or miner.needs_all_baskets(surveyed.scope)
        if reads_all:
            baskets = surveyed.all_baskets(dataset.max_size)
            sizes, total = sizes_of(surveyed.scope, baskets), baskets.size
        else:
            baskets = surveyed.useful_baskets(question.thresholds(surveyed.sizes))
            sizes, total = surveyed.sizes, surveyed.baskets

    def read_all() -> tuple[Scope[Spec], EncodedBaskets, PerSegment]:
        with dataset.source.open(warehouse, engine) as lines:
            again = survey(lines, warehouse, dataset, question, budget, window)
            every = again.all_baskets(dataset.max_size)
        return (
            again.scope.over(EncodedBaskets.of(every)),
            EncodedBaskets.of(every),
            sizes_of(again.scope, every),
        )

    scope = surveyed.scope.over(EncodedBaskets.of(baskets))
    found_notes = [*surveyed.notes, *notes.on_constraint(scope, scope.dictionary.items)]
    if not question.follows_customers:
        histogram = notes.histogram(engine, baskets)
        found_notes += notes.on_huge_baskets(engine, histogram, None if reads_all else total)
    mined = miner.mine(scope, MiningInput(baskets, sizes, total, read_all))
    if not mined.rows.size:
        found_notes += mined.why_empty()
    return mined.rows, Summary(
        total,
        max(mined.threshold.low, 1),
        notes.texts(found_notes),
        surveyed.dates,
        oversized=None if question.needs_times else surveyed.baskets - total,
        segments=segments_of(scope.dictionary, sizes, mined.threshold),
        sellers=mined.sellers,
        population=question.presentation.population,
    )
