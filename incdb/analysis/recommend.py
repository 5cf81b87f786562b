"""Items to suggest for baskets, each with the best rule that suggests it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from incdb import cfq
from incdb.analysis import reading
from incdb.analysis.context import Context, Sourced, dataset_of
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.errors import UsageError
from incdb.mining import measures, notes
from incdb.mining.budget import Budget
from incdb.mining.question import Question, one_of
from incdb.mining.scope import Scope
from incdb.sources.dataset import Dataset
from incdb.sources.types import element_of
from incdb.sources.warehouse import Warehouse
from incdb.storage.dictionary import Dictionary


@dataclass(frozen=True)
class Wish:
    """The arguments of `recommend`."""

    items: object
    n: int
    where: str | None
    params: Mapping[str, object] | None
    rank_by: str


def recommend(
    engine: Engine, rules: Sql, context: Context, wish: Wish
) -> tuple[Table, tuple[str, ...]]:
    """The suggestions, and notes on them."""
    if context.source.by:
        raise UsageError(
            "recommend needs rules without by: each segment's would suggest otherwise."
        )
    columns = engine.columns(rules)
    item_type = str(element_of(columns["lhs"]))
    rank_by = one_of(
        wish.rank_by, [c for c in columns if c in ("count", *measures.FORMULAS)], "rank_by"
    )
    if rank_by in measures.P_VALUES:  # the strongest rules differ only in its logarithm
        counts = rows_of(rules, columns=f"*, {reading.COUNTS}")
        cells = sql("mining/fisher:cells", rules=counts, baskets=Sql("baskets"), tested=0)
        kept = join([*map(name, columns), "p", "log_p"])
        rules = rows_of(measures.with_p(cells, "one_sided"), columns=kept)
    ranked: Sql = engine.make(
        "ranked", sql("analysis/recommend:rank", rules=rules, order=measures.best_first(rank_by))
    )
    said: tuple[str, ...] = ()
    if wish.where is not None:
        ranked, said = _passing(engine, ranked, context, wish, item_type)
    baskets, tids = _baskets(engine, context, wish.items, item_type)
    suggestions = sql("analysis/recommend:suggestions", rules=ranked, baskets=baskets, n=wish.n)
    label = (
        ["rhs_labels[list_position(rhs, basket.item)] AS label"] if "rhs_labels" in columns else []
    )
    rows = sql(
        "analysis/recommend:rows",
        columns=join([*tids, "basket.item", *label, *(f"rule.{name(c)}" for c in columns)]),
        suggestions=engine.shards.gather(suggestions),
        rules=ranked,
    )
    found = engine.make("suggestions", rows)
    if not found.size:
        said += ("No rule has its left side in a basket and suggests an item that is not there.",)
    return found, said


def _passing(
    engine: Engine, rules: Sql, context: Context, wish: Wish, item_type: str
) -> tuple[Table, tuple[str, ...]]:
    """The rules that satisfy `where`, judged by the item info as it is now."""
    question = Question("1", None, "0", wish.where, cfq.dump_params(wish.params))
    dictionary = engine.make("dictionary", sql("analysis/recommend:dictionary", rules=rules))
    scope = Scope(
        question, Dictionary(engine, dictionary), context.read_info(engine, item_type), Budget()
    )
    keyed = sql("analysis/recommend:keys", rules=rules)
    if condition := scope.constraint.condition:
        sets = sql("analysis/recommend:sets", rules=keyed, dictionary=dictionary)
        keyed = scope.passing(keyed, condition, engine.make("sets", sets))
    return engine.make("rules", keyed, scope.constraint.values), tuple(
        notes.on_unknown(scope, scope.catalog)
    )


def _baskets(
    engine: Engine, context: Context, items: object, item_type: str
) -> tuple[Table, list[Sql]]:
    """Baskets (tid, items), and the columns that name one in the output."""
    if isinstance(items, Sourced):
        dataset = dataset_of(items, context.session)
        if dataset is None:
            raise UsageError(
                "Those baskets belong to another connection. Describe them on this one."
            )
        return _read(engine, context.session.warehouse, dataset, item_type)
    if hasattr(items, "columns"):
        shared = context.session.warehouse
        warehouse = replace(shared, frames=dict(shared.frames))  # so that the frame is not kept
        location = warehouse.locate(items, engine)
        source = replace(
            context.source, location=location, time=None, row_filter=None, is_stable=True
        )
        return _read(engine, warehouse, Dataset(source), item_type)
    given = reading.given_items(engine, items, item_type)
    return engine.make(
        "baskets", rows_of(given, "item IS NOT NULL", "0 AS tid, list(item) AS items")
    ), []


def _read(
    engine: Engine, warehouse: Warehouse, dataset: Dataset, item_type: str
) -> tuple[Table, list[Sql]]:
    with dataset.source.open(warehouse, engine) as opened:
        lines = opened.bring_all(opened.types())
        select = sql(
            "analysis/recommend:baskets",
            lines=lines,
            type=Sql(item_type),
            max_size=dataset.max_size,
        )
        return engine.shards.make("baskets", select), [reading.tid_columns(dataset.source)]
