"""One question asked of two periods, with each row's exact counts in both."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.errors import UsageError
from incdb.mining import answer, measures, notes
from incdb.mining.budget import Budget
from incdb.mining.counting import Baskets, count_items
from incdb.mining.family import Family
from incdb.mining.fresh import Summary
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.mining.search import search
from incdb.mining.survey import survey
from incdb.mining.totals import count_sets
from incdb.sources import window as windows
from incdb.sources.dataset import Dataset
from incdb.sources.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.storage import encoding
from incdb.views.upkeep import Upkeep
from incdb.wording import counted

HEADING = "in two periods, the surest change first"

Times = tuple[str | date, str | date]
Span = tuple[windows.Instant, windows.Instant]


@dataclass(frozen=True)
class Period:
    name: str
    baskets: Table
    threshold: int
    family: Family
    rows: Table
    """The answer: each row's key, lhs_key and rhs_key. An itemset is its own two sides."""
    sets: Table
    """The sets behind those keys, with their counts."""


def of_source(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    before: object,
    after: object,
) -> tuple[Table, Summary]:
    _check(question, dataset.source)
    with dataset.source.open(warehouse, engine) as lines:
        time_type = lines.types().time
        spans = _spans(engine, time_type, before=before, after=after)
        seen = survey(lines, warehouse, dataset, question, budget)

        def read(within: str) -> Table:
            selected = rows_of(seen.lines, within)
            return encoding.baskets(
                engine,
                selected,
                seen.scope.dictionary,
                size=engine.shards.size(selected),
                max_size=dataset.max_size,
            )

        baskets = _baskets(spans, time_type, read)
    said = (
        *notes.skipped_lines(seen.skipped),
        *notes.on_constraint(seen.scope, seen.scope.dictionary),
    )
    return _compare(seen.scope, baskets, (*said, *_on_overlap(spans)))


def of_view(upkeep: Upkeep, before: object, after: object) -> tuple[Table, Summary]:
    """Compare within the baskets that the view held at its last refresh."""
    engine, copy, definition = upkeep.engine, upkeep.copy, upkeep.view.definition
    _check(definition.question, copy.record.source)
    scope, time_type = upkeep.scope(), copy.record.types.time
    spans = _spans(engine, time_type, before=before, after=after)

    def read(within: str) -> Table:
        pieces = rows_of(copy.visible(upkeep.moment), within)
        return engine.shards.make("baskets", copy.baskets(pieces, definition.max_size))

    said, cutoff = _on_overlap(spans), upkeep.moment.cutoff
    if cutoff is not None and min(start for start, _ in spans.values()) <= cutoff:
        said += (
            f"A period begins before the view's window ({definition.window}), which cuts it short.",
        )
    return _compare(scope, _baskets(spans, time_type, read), said)


def _check(question: Question, source: Source) -> None:
    if source.time is None:
        raise UsageError("compare needs a time column: pass time=… to baskets().")
    if not question.has_threshold or question.by:
        raise UsageError("compare is for a query with min_support or min_count, and without by.")


def _spans(engine: Engine, time_type: str, **periods: object) -> dict[str, Span]:
    spans = {}
    for name, period in periods.items():
        if not isinstance(period, tuple | list) or len(period) != 2:
            raise UsageError(
                f"{name} must be a start and an end, such as ('2024-03-01', '2024-04-01'), "
                f"not {period!r}."
            )
        start, end = (
            windows.parse(engine, time, time_type, f"Each end of {name}") for time in period
        )
        if start >= end:
            raise UsageError(f"{name} must start before it ends. Its end is not part of it.")
        spans[name] = start, end
    return spans


def _on_overlap(spans: dict[str, Span]) -> tuple[str, ...]:
    starts, ends = zip(*spans.values(), strict=True)
    if max(starts) >= min(ends):
        return ()
    return ("The periods overlap, and p_value assumes that they share no baskets.",)


def _baskets(spans: dict[str, Span], time_type: str, read: Callable[[str], Table]) -> list[Table]:
    found = []
    for name, span in spans.items():
        start, end = (windows.moment(instant, time_type) for instant in span)
        found.append(read(f"ts >= {start} AND ts < {end}"))
        if not found[-1].size:
            raise UsageError(
                f"There are no baskets in the period given as {name}. "
                "baskets.summary() shows the time that they span."
            )
    return found


def _compare(scope: Scope, baskets: list[Table], said: tuple[str, ...]) -> tuple[Table, Summary]:
    engine = scope.engine
    before, after = _mine(scope, "before", baskets[0]), _mine(scope, "after", baskets[1])
    alphabet = answer.make_alphabet(engine, scope.dictionary)
    counts = sql(
        "analysis/counts_in_both",
        sets=union([_counts(engine, before, after), _counts(engine, after, before)]),
    )
    sets = engine.make("sets", answer.spell(counts, alphabet))
    is_rules = scope.question.is_rules
    cells = sql(
        "analysis/period_cells",
        before=before.rows,
        after=after.rows,
        sets=sets,
        trials_before=Sql("l.n_before") if is_rules else before.baskets.size,
        trials_after=Sql("l.n_after") if is_rules else after.baskets.size,
    )
    letters = (
        {"lhs": "lhs_letters", "rhs": "rhs_letters"} if is_rules else {"itemset": "lhs_letters"}
    )
    rows = sql(
        "analysis/compared_rules" if is_rules else "analysis/compared_itemsets",
        rows=measures.with_two_sided_p(engine.make("cells", cells)),
        alphabet=alphabet,
        before=before.baskets.size,
        after=after.baskets.size,
        more=join(answer.label_columns(scope, **letters)),
    )
    summary = Summary(
        before.baskets.size + after.baskets.size,
        min(before.threshold, after.threshold),
        (_on_period(before), _on_period(after), *said),
    )
    return engine.make("comparison", rows), summary


def _mine(scope: Scope, name: str, baskets: Table) -> Period:
    engine, threshold = scope.engine, scope.question.threshold(baskets.size)
    engine.report(f"mining the period {name}")
    family = search(scope, Baskets(baskets), count_items(engine, Baskets(baskets)), threshold)
    known = engine.make("known", family.known(threshold))
    if scope.question.is_rules:
        rules = answer.kept_rules(scope, family, known, baskets.size, threshold)
        kept = rows_of(rules, columns="key, lhs_key, rhs_key")
    else:
        itemsets = answer.kept_sets(scope, family, threshold)
        kept = rows_of(itemsets, columns="key, key AS lhs_key, key AS rhs_key")
    rows = engine.make("rows", kept, scope.constraint.values)
    sets = engine.make("sets", sql("analysis/sets_of_rows", rows=rows, known=known))
    return Period(name, baskets, threshold, family, rows, sets)


def _counts(engine: Engine, own: Period, other: Period) -> Statement:
    """The sets of one period's answer, counted in the other period too."""
    longer = engine.make("sets", rows_of(own.sets, "len(items) > 1", "key, items"))
    counted = rows_of(own.sets, "false")
    if longer.size:
        counted = rows_of(count_sets(engine, Baskets(other.baskets), own.family.items, longer))
    return sql(
        "analysis/with_other_count",
        sets=own.sets,
        others=sql("mining/items_and_sets", items=other.family.items, sets=counted),
        n_before=Sql("own.n" if own.name == "before" else "other.n"),
        n_after=Sql("other.n" if own.name == "before" else "own.n"),
    )


def _on_period(period: Period) -> str:
    return (
        f"{period.name.capitalize()}: {counted(period.baskets.size, 'basket')}, "
        f"and a threshold of {period.threshold:,}."
    )
