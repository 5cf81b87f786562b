"""Items to suggest for a user's baskets: by the best rule for each, or from related items."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from incdb import cfq
from incdb.analysis import reading
from incdb.analysis.recommendation.context import BasketsBase, Context, dataset_of
from incdb.analysis.recommendation.model import NO_SEGMENT, Model
from incdb.arguments import one_of
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, join, name, rows_of, sql
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.mining import notes
from incdb.mining.budget import Budget
from incdb.mining.measures import formulas
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.queries.related.spec import Related
from incdb.queries.related.suggestions import Suggestions
from incdb.queries.rules.generation import counts_of_answer
from incdb.queries.rules.spec import Rules
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.storage.dictionary import Dictionary

_sql = SqlFile("analysis/recommend")

RowsAndNotes = tuple[Table, tuple[str, ...]]


@dataclass(frozen=True)
class RecommendArguments:
    """The arguments of `recommend`."""

    items: object
    n: int
    where: str | None
    params: Mapping[str, object] | None
    rank_by: str | None
    segment: object

    @property
    def is_for_many(self) -> bool:
        return isinstance(self.items, BasketsBase) or hasattr(self.items, "columns")

    def question(self, model: Model) -> Question:
        """A query of the model's kind that has this `where`, so that it can be compiled."""
        where, params = self.where, cfq.dump_params(self.params)
        if model.sellers:
            return Related(where=where, params=params)
        return Rules(min_count=1, rank_by="count", where=where, params=params)


def recommend(model: Model, context: Context, arguments: RecommendArguments) -> RowsAndNotes:
    """If many baskets are given without a segment, each is looked up in its own segment."""
    engine, segment = model.engine, None
    if not (model.by and arguments.is_for_many and arguments.segment is NO_SEGMENT):
        segment = model.segment(arguments.segment)
        model = model.within(segment)
    if not arguments.is_for_many:
        arguments = replace(arguments, items=reading.listed(arguments.items))
    baskets, id_columns = _baskets(model, context, arguments, segment)
    suggest = _by_partners if model.sellers else _by_rules
    rows, remarks = suggest(model, context, arguments, baskets, id_columns)
    if not rows.size and model.by and segment and not engine.count(model.answer):
        return rows, (f"The segment {arguments.segment!r} has no rows to suggest from.",)
    if not arguments.is_for_many:
        remarks = (*_on_labels(model, arguments.items, rows), *remarks)
    return rows, remarks


def ranked_rules(model: Model, rank_by: str = "confidence") -> Table:
    """The rules with their `by_value` and their rank, `place`. A tie goes to the simpler rule."""
    columns, rules = [column for column in model.columns if column not in model.by], model.rows
    rank_by = one_of(rank_by, [c for c in columns if c in ("count", *formulas.FORMULAS)], "rank_by")
    if rank_by in formulas.P_VALUES:  # tiny p-values underflow, so rank by the logarithm too
        counts = counts_of_answer(rules, keeps_all=True)
        cells = sql("mining/fisher:cells", rules=counts, baskets=name("baskets"), tested=0)
        kept = join([*map(name, columns), "by_value", "p", "log_p"])
        rules = rows_of(formulas.with_p(cells, "one_sided"), columns=kept)
    order = formulas.best_first(rank_by)
    return model.engine.make("ranked", _sql("rank", rules=rules, order=order))


def numbered(engine: Engine, baskets: Sql) -> Table:
    """Collect baskets from their shards, and number them in the column `basket`."""
    rows = engine.shards.gather(baskets)
    return engine.make("baskets", _sql("numbered", baskets=rows))


def _on_labels(model: Model, items: object, suggestions: Table) -> tuple[str, ...]:
    """If none of a basket's items led to a suggestion, they may have been given as labels."""
    engine, are_rules = model.engine, not model.sellers
    if not model.columns.keys() & {"lhs_labels", "item_label"}:
        return ()
    if suggestions.size if are_rules else engine.count(suggestions, "NOT is_filler"):
        return ()
    labelled = _sql("labelled_items", answer=model.answer, are_rules=are_rules)
    return reading.on_labels(engine, items, labelled)


def _by_partners(
    model: Model,
    context: Context,
    arguments: RecommendArguments,
    baskets: Table,
    id_columns: list[str],
) -> RowsAndNotes:
    engine = model.engine
    if arguments.rank_by not in (None, "score"):
        raise UsageError(
            Message("{rank_by} is for rules. Related items are ranked by their scores."),
            argument="rank_by",
        )
    more = []
    if arguments.where:
        more.append((arguments.question(model), context.read_info(engine, model.item_type)))
    assert model.sellers
    suggestions = Suggestions(
        engine, model.rows, model.sellers, numbered(engine, baskets), arguments.n, more
    )
    rows, remarks = engine.make("suggestions", suggestions.rows(id_columns)), suggestions.notes()
    if not rows.size:
        remarks += (
            "No item outside a basket is a partner of one in it, or a bestseller that may be.",
        )
    return rows, remarks


def _by_rules(
    model: Model,
    context: Context,
    arguments: RecommendArguments,
    baskets: Table,
    id_columns: list[str],
) -> RowsAndNotes:
    engine, ranked = model.engine, ranked_rules(model, arguments.rank_by or "confidence")
    remarks: tuple[str, ...] = ()
    if arguments.where is not None:
        ranked, remarks = _filter_by_constraint(model, ranked, context, arguments)
    suggestions = _sql("suggestions", rules=ranked, baskets=baskets, n=arguments.n)
    own = [f"rule.{name(column)}" for column in model.columns if column not in model.by]
    rows = _sql(
        "rows",
        ids=join(id_columns),
        has_labels="rhs_labels" in model.columns,
        columns=join(own),
        suggestions=engine.shards.gather(suggestions),
        rules=ranked,
    )
    found = engine.make("suggestions", rows)
    if not found.size:
        remarks += (
            "No rule has its left side in a basket and suggests an item that is not there.",
        )
    return found, remarks


def _filter_by_constraint(
    model: Model, rules: Sql, context: Context, arguments: RecommendArguments
) -> RowsAndNotes:
    """The rules that satisfy `where`, judged by the item info as it is now."""
    engine = model.engine
    dictionary = engine.make("dictionary", _sql("dictionary", rules=rules))
    info = context.read_info(engine, model.item_type)
    scope = Scope(arguments.question(model), Dictionary(engine, dictionary), info, Budget())
    keyed = _sql("keys", rules=rules)
    if condition := scope.constraint.condition:
        sets = _sql("sets", rules=keyed, dictionary=dictionary)
        keyed = scope.filter_by_constraint(keyed, condition, engine.make("sets", sets))
    kept = engine.make("rules", keyed, scope.constraint.values)
    return kept, tuple(notes.on_unknown(scope, scope.catalog))


def _baskets(
    model: Model, context: Context, arguments: RecommendArguments, segment: Statement | None
) -> tuple[Table, list[str]]:
    """Baskets (tid, by_value, items), and the columns that identify a basket in the result."""
    engine, items, warehouse = model.engine, arguments.items, context.session.warehouse
    if not arguments.is_for_many:
        assert segment
        given = reading.given_items(engine, items, model.item_type)
        one = _sql("one_basket", items=given, segment=segment)
        return engine.make("baskets", one), []
    if isinstance(items, BasketsBase):
        dataset = dataset_of(items, context.session)
        if dataset is None:
            raise UsageError(
                "Those baskets belong to another connection. Describe them on this one."
            )
    else:
        location = warehouse.locate(items, engine)
        dataset = Dataset(
            replace(
                context.source,
                location=location,
                time=None,
                row_filter=None,
                is_stable=True,
                customer=None,
                value=None,
                strata=(),
                keeps_start=False,
            )
        )
    source = replace(dataset.source, by=None if segment else context.source.by)
    id_columns = [
        reading.tid_columns(source),
        *([] if segment else model.by_columns("basket.by_value")),
    ]
    return _read_baskets(model, warehouse, replace(dataset, source=source), segment), id_columns


def _read_baskets(
    model: Model, warehouse: Warehouse, dataset: Dataset, segment: Sql | None
) -> Table:
    engine = model.engine
    with dataset.source.open(warehouse, engine) as opened:
        lines = opened.bring_all(opened.types())
        if segment:
            stored = engine.held("segment", segment)
            lines = _sql("in_segment", lines=lines, segment=stored)
        slots = {"lines": lines, "type": Sql(model.item_type), "max_size": dataset.max_size}
        return engine.shards.make("baskets", _sql("baskets", **slots))
