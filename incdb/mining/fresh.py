"""Mining a source from scratch, in scratch tables alone."""

from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql
from incdb.mining import notes, segments, top
from incdb.mining.answer import answer
from incdb.mining.budget import Budget
from incdb.mining.counting import Baskets, count_items
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.mining.search import search
from incdb.mining.survey import Survey, survey
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class Summary:
    baskets: int
    threshold: int
    """With `by`, the lowest of the segments'."""
    notes: tuple[str, ...] = ()


def mine(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    window: str | None = None,
) -> tuple[Table, Summary]:
    engine.report("reading baskets")
    with dataset.source.open(warehouse, engine) as lines:
        seen = survey(lines, warehouse, dataset, question, budget, window)
        is_narrow = not (dataset.max_size or question.by)
        if is_narrow:
            size, baskets = seen.baskets, seen.useful_baskets(question.threshold(seen.baskets))
        else:
            baskets = seen.all_baskets(dataset.max_size, "tid, items" if question.by else "items")
            size = baskets.size
        counts = highest = count_items(engine, Baskets(baskets))
        if is_narrow and not engine.count(counts, f"n >= {question.threshold(size)}"):
            highest = seen.commonest()
        said = _on_input(seen, baskets, size if is_narrow else None)
    if question.by:
        rows, threshold = _mine_segments(seen.scope, baskets)
    else:
        rows, threshold = _mine(seen.scope, baskets, counts, size)
    if not rows.size:
        said += notes.on_no_rows(seen.scope, highest, size, threshold)
    return rows, Summary(size, threshold, tuple(said))


def _mine(scope: Scope, baskets: Sql, counts: Table, size: int) -> tuple[Table, int]:
    """The answer among `size` baskets, and the count that its threshold came to."""
    if scope.question.has_threshold:
        threshold = scope.question.threshold(size)
        family = search(scope, Baskets(baskets), counts, threshold)
    else:
        family, threshold = top.descend(scope, Baskets(baskets), counts, size)
    return answer(scope, family, size, threshold), threshold


def _mine_segments(scope: Scope, baskets: Table) -> tuple[Table, int]:
    engine = scope.engine
    cut = segments.Segments(engine, baskets)
    answers, thresholds = [], []
    for key, size in cut.sizes.items():
        with segments.blamed(scope.question, key):
            own = cut.rows(key)
            rows, threshold = _mine(scope, own, count_items(engine, Baskets(own)), size)
        answers.append((rows, cut.value(key)))
        thresholds.append(threshold)
    if not answers:
        rows, _ = _mine(scope, baskets, count_items(engine, Baskets(baskets)), 0)
        answers.append((rows, cut.value(None)))
    return segments.united(scope, answers), min(thresholds, default=scope.question.threshold(0))


def _on_input(seen: Survey, baskets: Table, narrowed_from: int | None) -> list[str]:
    scope, sizes = seen.scope, notes.histogram(seen.scope.engine, baskets)
    return [
        *notes.skipped_lines(seen.skipped),
        *notes.on_constraint(scope, scope.dictionary),
        *notes.on_huge_baskets(scope.engine, sizes, narrowed_from),
    ]
