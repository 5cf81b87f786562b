"""`evaluate`: how often a query suggests an item that was hidden from a later basket."""

from dataclasses import replace

from incdb.analysis.recommendation import recommend
from incdb.analysis.recommendation.model import Model
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, rows_of, sql
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.mining.budget import Budget
from incdb.queries import fresh
from incdb.queries.related.suggestions import Suggestions, bestsellers
from incdb.queries.spec import Spec
from incdb.queries.summary import Summary
from incdb.sources.dataset import Dataset
from incdb.sources.lines import window as windows
from incdb.sources.types import each
from incdb.sources.warehouse import Warehouse
from incdb.wording import counted

_sql = SqlFile("analysis/evaluation")


def evaluate(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Spec,
    budget: Budget,
    since: object,
    n: int,
) -> tuple[Table, Summary]:
    """Train on the baskets whose lines are all before `since`, and test on the others."""
    if "evaluate" not in question.analyses:
        raise UsageError("evaluate is for related items or rules, which make suggestions.")
    question.check_analysis("evaluate")
    dataset.source.require_dates("evaluate")
    start, item_counts, tests = _split(engine, warehouse, dataset, since)
    answer, summary = fresh.mine(
        engine, warehouse, replace(dataset, before=start), question, budget
    )
    model = Model(engine, answer, each(question.by), summary.sellers)
    if model.sellers:  # related items; a model of rules has no bestsellers
        trained: Sql = model.rows
        suggested: Sql = Suggestions(engine, trained, model.sellers, tests, n).table
    else:
        trained = recommend.ranked_rules(model)
        keyed = rows_of(tests, columns="basket AS tid, by_value, items")
        suggested = sql("analysis/recommend:suggestions", rules=trained, baskets=keyed, n=n)
    lines = sql("queries/related/suggestions:lines", baskets=tests)
    offered = bestsellers(engine, item_counts, tests, n)
    popular = _sql("first_new", offered=offered, lines=lines, n=n)
    rows = _sql(
        "scores",
        tests=tests,
        learned=item_counts,
        by_model=suggested,
        model=trained,
        has_rules=not model.sellers,
        by_bestsellers=popular,
    )
    tested = f"one hidden item of each basket from {since} on, among {counted(n, 'suggestion')}"
    summary = replace(summary, words={"Tested": tested}, sellers=None)
    return engine.make("evaluation", rows), summary


def _split(
    engine: Engine, warehouse: Warehouse, dataset: Dataset, since: object
) -> tuple[windows.Instant, Table, Table]:
    """Return `since` as an instant, the training baskets' item counts (by_value, item, n), and the
    test baskets, each with one item moved to the column `hidden`."""
    with dataset.source.open(warehouse, engine) as opened:
        types = opened.types()
        start = windows.parse(engine, since, types.time, "since")
        lines = opened.bring_all(types)
        timed = _sql(
            "lines",
            lines=lines,
            has_by=bool(dataset.source.by),
            since=windows.moment(start, types.time),
            max_size=dataset.max_size,
        )
        timed_lines = engine.shards.make("lines", timed)
    counts = engine.shards.total(_sql("learned", lines=timed_lines))
    item_counts = engine.held("sellers", counts)
    tests = recommend.numbered(engine, _sql("tests", lines=timed_lines))
    for table, description in (
        (item_counts, "before since to learn from"),
        (tests, "of two items from since on"),
    ):
        if not table.size:
            raise UsageError(
                f"There are no baskets {description}. "
                + Message("{SUMMARY} shows the time that they span.")
            )
    return start, item_counts, tests
