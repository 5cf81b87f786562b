"""A query's plan, in words and in SQL."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil
from textwrap import indent

from incdb.cfq import Step
from incdb.engine.engine import Engine
from incdb.engine.sql import Statement, rows_of
from incdb.errors import BudgetError
from incdb.mining.answer import answer
from incdb.mining.budget import Budget
from incdb.mining.kernel import Baskets
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.queries import fresh
from incdb.queries.related import ranking
from incdb.queries.substitutes.pairs import Substitutes
from incdb.queries.survey import Survey, sizes_of, survey
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.wording import counted

_SAMPLE = 1_000
_SAMPLE_BUDGET = Budget(20_000)


def explain(engine: Engine, warehouse: Warehouse, dataset: Dataset, question: Question) -> str:
    with dataset.source.open(warehouse, engine) as lines:
        seen = survey(lines, warehouse, dataset, question, Budget())
        statements = list(_statements(seen, dataset))
    return "\n".join([*_overview(seen, dataset), *_constraints(seen), "", *statements])


def _overview(seen: Survey, dataset: Dataset) -> Iterator[str]:
    question, items = (
        seen.scope.question,
        seen.scope.engine.value(
            rows_of(seen.scope.dictionary.items, columns="count(DISTINCT item)")
        ),
    )
    yield (
        f"{question.noun.capitalize()}s from {dataset.source.location.label}: "
        f"{counted(seen.baskets, 'basket')}, {counted(items, 'item')}."
    )
    caveat = ", before max_size leaves baskets out" if dataset.max_size else ""
    if scoring := question.scoring:
        yield (
            f"Each item gets its {scoring.n:,} best partners, by (count - {scoring.discount:g}) / "
            f"((its count + {scoring.shrink:g}) * partner's count ** {scoring.damping:g})."
        )
    if question.adjust:
        yield f"Counts are set against chance among baskets of one {' and '.join(question.adjust)}."
    if sequel := question.sequel:
        later = f"baskets within {sequel.within}" if sequel.within else "next basket"
        yield f"Each basket is mined together with its customer's {later}."
    if pairs := question.substitution:
        yield f"The pairs of one {pairs.within} that chance would bring together are counted."
    elif not question.has_threshold:
        yield f"The threshold falls until there are {counted(question.top or 0, question.noun)}."
    elif question.by:
        yield f"Each {question.segment_noun} is mined on its own, with a threshold of its own."
    elif not question.sequel:
        yield f"The threshold comes to a count of {question.threshold(seen.baskets):,}{caveat}."


def _constraints(seen: Survey) -> Iterator[str]:
    pushdown = seen.scope.pushdown
    if pushdown.impossible:
        yield f"Nothing can satisfy the constraint: {pushdown.impossible.rstrip('.')}."
    for step in pushdown.steps:
        yield ""
        yield step.text
        yield indent("\n".join(_step(seen, step)), "  ")


def _step(seen: Survey, step: Step) -> Iterator[str]:
    yield f"means    {step.meaning}"
    yield f"class    {step.kind}"
    yield f"applied  {step.applied}"
    engine, facts = seen.scope.engine, seen.scope.facts
    total = engine.count(facts)
    yield f"leaves   {engine.count(facts, step.leaves or 'true'):,} of {counted(total, 'item')}"


def _statements(seen: Survey, dataset: Dataset) -> Iterator[str]:
    """Answer the question for a sample of the baskets, and give the statements that did it."""
    engine, question = seen.scope.engine, seen.scope.question
    tids = Statement(
        f"{rows_of(seen.lines, columns='DISTINCT tid')} ORDER BY hash(tid) LIMIT {_SAMPLE}"
    )
    sampled = rows_of(seen.lines, f"tid IN ({tids})")
    lines = engine.make("lines", rows_of(engine.shards.gather(sampled)))
    if question.min_count and seen.baskets > _SAMPLE and question.noun != "pair":
        question = replace(
            question, min_count=max(2, ceil(Fraction(question.min_count * _SAMPLE, seen.baskets)))
        )
    engine.trace = ran = list[str]()
    try:
        with suppress(BudgetError):
            scope = Scope(question, seen.scope.dictionary, seen.scope.info, _SAMPLE_BUDGET)
            baskets = scope.dictionary.baskets(lines, lines.size, dataset.max_size)
            if question.scoring:
                scope = scope.with_question(question, Budget())
                ranking.mine(scope, baskets, sizes_of(scope, baskets))
            elif question.substitution:
                Substitutes(scope.over(Baskets.of(baskets)), sizes_of(scope, baskets)).rows()
            else:
                scope = scope.over(Baskets.of(baskets))
                answer(scope, fresh.find(scope, Baskets.of(baskets), sizes_of(scope, baskets)))
    finally:
        engine.trace = None
    yield f"SQL, as it has just run on a sample of up to {_SAMPLE:,} baskets." + (
        " A statement that each level repeats is shown once. Many more baskets are counted in "
        "conditional databases."
    ) * (not question.scoring)
    written = (text for text in ran if text.startswith(("CREATE", "INSERT", "UPDATE")))
    by_shape: dict[str, str] = {}
    for text in written:
        by_shape.setdefault(re.sub(r"\d+", "", text), text)
    for text in by_shape.values():
        yield "\n" + re.sub(r'"temp"\."main"\."incdb_(\w+)_\d+"', r"\1", text) + ";"
