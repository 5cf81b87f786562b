"""A query's plan, in words and in SQL."""

from collections.abc import Iterator
from textwrap import indent

from incdb.cfq import Step
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, sql
from incdb.mining.budget import Budget
from incdb.mining.counting import pair_count, tails
from incdb.mining.projection import bitmap_count, project
from incdb.mining.question import Question
from incdb.mining.survey import Survey, survey
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.wording import counted


def query(engine: Engine, warehouse: Warehouse, dataset: Dataset, question: Question) -> str:
    with dataset.source.open(warehouse, engine) as lines:
        seen = survey(lines, warehouse, dataset, question, Budget())
    return "\n".join([*_overview(seen, dataset), *_constraints(seen), "", *_statements(seen)])


def _overview(seen: Survey, dataset: Dataset) -> Iterator[str]:
    question, items = seen.scope.question, seen.scope.engine.count(seen.scope.dictionary)
    yield (
        f"{'Rules' if question.is_rules else 'Itemsets'} from {dataset.source.location.label}: "
        f"{counted(seen.baskets, 'basket')}, {counted(items, 'item')}."
    )
    caveat = ", before max_size leaves baskets out" if dataset.max_size else ""
    if not question.has_threshold:
        yield f"The threshold falls until there are {counted(question.top or 0, question.noun)}."
    elif question.by:
        yield f"Each {question.by} is mined on its own, with a threshold of its own."
    else:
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


def _statements(seen: Survey) -> Iterator[str]:
    """The statements that do the counting, with plain names for the scratch tables."""
    scope = seen.scope
    items = scope.engine.count(scope.dictionary)
    lines, tally = tails(Sql("baskets"), is_long=False), Sql("count(*)")
    yield "SQL (sizes are those before infrequent items are dropped):"
    if facts := scope.constraint.facts:
        yield "\n-- Reads the catalog; gives the facts that the constraint needs of each item."
        yield f"SELECT id, {', '.join(f'{e} AS {n}' for n, e in facts.items())} FROM catalog"
    threshold = scope.question.threshold(seen.baskets)
    for statement in (
        pair_count(lines, items, items, tally, threshold),
        sql(
            "mining/join_parents",
            batch=Sql("parents"),
            parents=Sql("parents"),
            expanded=Sql("expanded"),
            places=Sql(""),
            depth=2,
        ),
        project([lines], Sql("masks"), 2, tally),
        bitmap_count(Sql("candidates"), Sql("strips"), Sql("words"), 3),
    ):
        yield f"\n{statement}"
    if condition := scope.constraint.condition:
        yield "\n-- The whole constraint, applied once more to what the search found."
        for side, aggregates in condition.aggregates.items():
            yield from (f"--   {n} = {e} over {side}" for n, e in aggregates.items())
        yield f"SELECT * FROM found WHERE {condition.test}"
