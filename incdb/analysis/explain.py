"""A query's plan, in words and in SQL."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from textwrap import indent

from incdb.cfq import Step
from incdb.engine.engine import Engine
from incdb.engine.sql import rows_of, sql
from incdb.errors import BudgetError
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.queries.miner import MiningInput, miner_of
from incdb.queries.spec import Spec
from incdb.queries.survey import Survey, sizes_of, survey
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.wording import counted

_SAMPLE = 1_000


def explain(engine: Engine, warehouse: Warehouse, dataset: Dataset, question: Spec) -> str:
    with dataset.source.open(warehouse, engine) as lines:
        surveyed = survey(lines, warehouse, dataset, question, Budget())
        statements = list(_statements(surveyed, dataset))
    return "\n".join([*_overview(surveyed, dataset), *_constraints(surveyed), "", *statements])


def _overview(surveyed: Survey, dataset: Dataset) -> Iterator[str]:
    question, engine = surveyed.scope.question, surveyed.scope.engine
    items = engine.value(rows_of(surveyed.scope.dictionary.items, columns="count(DISTINCT item)"))
    yield (
        f"{question.noun.capitalize()}s from {dataset.source.location.label}: "
        f"{counted(surveyed.baskets, 'basket')}, {counted(items, 'item')}."
    )
    caveat = ", before max_size leaves baskets out" if dataset.max_size else ""
    yield from question.describe_plan()
    if not question.has_threshold:
        if question.top:
            yield f"The threshold falls until there are {counted(question.top, question.noun)}."
    elif question.by:
        yield f"Each {question.segment_noun} is mined on its own, with a threshold of its own."
    elif not question.needs_times:
        yield f"The threshold comes to a count of {question.threshold(surveyed.baskets):,}{caveat}."


def _constraints(surveyed: Survey) -> Iterator[str]:
    pushdown = surveyed.scope.pushdown
    if pushdown.impossible:
        yield f"Nothing can satisfy the constraint: {pushdown.impossible.rstrip('.')}."
    for step in pushdown.steps:
        yield ""
        yield step.text
        yield indent("\n".join(_step(surveyed, step)), "  ")


def _step(surveyed: Survey, step: Step) -> Iterator[str]:
    yield f"means    {step.meaning}"
    yield f"class    {step.kind}"
    yield f"applied  {step.applied}"
    engine, facts = surveyed.scope.engine, surveyed.scope.facts
    total = engine.count(facts)
    yield f"leaves   {engine.count(facts, step.leaves or 'true'):,} of {counted(total, 'item')}"


def _statements(surveyed: Survey, dataset: Dataset) -> Iterator[str]:
    """Answer the question for a sample of the baskets, and give the statements that did it."""
    engine, question = surveyed.scope.engine, surveyed.scope.question
    sampled = sql("analysis/explain:sample", lines=surveyed.lines, size=_SAMPLE)
    lines = engine.make("lines", engine.shards.gather(sampled))
    if surveyed.baskets > _SAMPLE:
        question = question.for_sample(Fraction(_SAMPLE, surveyed.baskets))
    miner = miner_of(question)
    engine.trace = ran = list[str]()
    try:
        with suppress(BudgetError):
            stored, info = surveyed.scope.derivation.stored, surveyed.scope.info
            scope = miner.scope(question, stored, info, miner.sample_budget)
            sample = scope.derivation.from_lines(lines, lines.size, dataset.max_size)
            baskets, sizes = EncodedBaskets.of(sample), sizes_of(scope, sample)
            scope = scope.over(baskets)
            miner.mine(
                scope, MiningInput(sample, sizes, sample.size, lambda: (scope, baskets, sizes))
            )
    finally:
        engine.trace = None
    heading = f"SQL, as it has just run on a sample of up to {_SAMPLE:,} baskets."
    yield f"{heading} {miner.sql_remark}".rstrip()
    written = (text for text in ran if text.startswith(("CREATE", "INSERT", "UPDATE")))
    by_shape: dict[str, str] = {}
    for text in written:
        by_shape.setdefault(re.sub(r"\d+", "", text), text)
    for text in by_shape.values():
        yield "\n" + re.sub(r'"temp"\."main"\."incdb_(\w+)_\d+"', r"\1", text) + ";"
