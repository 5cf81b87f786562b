"""How often a query's suggestions would have named an item that a later basket had."""

from dataclasses import replace

from incdb.analysis import recommend
from incdb.analysis.model import Model
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of, sql, union
from incdb.errors import UsageError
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


def evaluate(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Spec,
    budget: Budget,
    since: object,
    n: int,
) -> tuple[Table, Summary]:
    """A basket is earlier only if all of its lines are, so none is both learned from and tested."""
    if "evaluate" not in question.analyses:
        raise UsageError("evaluate is for related items or rules, which make suggestions.")
    dataset.source.require_dates("evaluate")
    start, sellers, tests = _split(engine, warehouse, dataset, since)
    answer, summary = fresh.mine(
        engine, warehouse, replace(dataset, before=start), question, budget
    )
    model = Model(engine, answer, each(question.by), summary.sellers)
    if model.sellers:
        suggested: Sql = Suggestions(engine, model.rows, model.sellers, tests, n).table
        covered = rows_of(model.rows, columns="by_value, item")
    else:
        rules = recommend.ranked_rules(model)
        keyed = rows_of(tests, columns="basket AS tid, by_value, items")
        by_rules = sql("analysis/recommend:suggestions", rules=rules, baskets=keyed, n=n)
        suggested = rows_of(by_rules, columns="tid AS basket, item")
        covered = rows_of(rules, "len(lhs) = 1", "by_value, lhs[1] AS item")
    lines = sql("queries/suggestions:lines", baskets=tests)
    offered = bestsellers(engine, sellers, tests, n)
    popular = sql("analysis/evaluation:first_new", offered=offered, lines=lines, n=n)
    not_alone = Statement(f"{rows_of(sellers)} QUALIFY count(*) OVER (PARTITION BY by_value) > 1")

    def row(method: str, suggestions: Sql, covered: Sql) -> Statement:
        tables = {"tests": tests, "suggestions": suggestions, "covered": covered}
        return sql("analysis/evaluation:row", **tables, learned=sellers, method=Sql(f"'{method}'"))

    rows = union([row("model", suggested, covered), row("bestsellers", popular, not_alone)])
    tested = f"one hidden item of each basket from {since} on, among {counted(n, 'suggestion')}"
    return (
        engine.make("evaluation", Statement(f"{rows_of(rows)} ORDER BY method DESC")),
        replace(summary, words={"Tested": tested}, sellers=None),
    )


def _split(
    engine: Engine, warehouse: Warehouse, dataset: Dataset, since: object
) -> tuple[windows.Instant, Table, Table]:
    """The earlier baskets' items (by_value, item, n), and the later ones less a `hidden` item."""
    with dataset.source.open(warehouse, engine) as opened:
        types = opened.types()
        start = windows.parse(engine, since, types.time, "since")
        lines = opened.bring_all(types)
        timed = sql(
            "analysis/evaluation:lines",
            lines=lines if dataset.source.by else rows_of(lines, columns="*, 0 AS by_value"),
            since=windows.moment(start, types.time),
            max_size=dataset.max_size,
        )
        timed_lines = engine.shards.make("lines", timed)
    counts = engine.shards.total(sql("analysis/evaluation:learned", lines=timed_lines))
    sellers = engine.held("sellers", counts)
    tests = recommend.numbered(engine, sql("analysis/evaluation:tests", lines=timed_lines))
    for table, lack in (
        (sellers, "before since to learn from"),
        (tests, "of two items from since on"),
    ):
        if not table.size:
            raise UsageError(
                f"There are no baskets {lack}. baskets.summary() shows the time that they span."
            )
    return start, sellers, tests
