"""A query bound to the items of its baskets, so that its constraint can be evaluated in SQL."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Generic, Self, TypeVar, cast

from incdb import cfq
from incdb.arguments import require_attribute
from incdb.engine.engine import Engine
from incdb.engine.sql import NULL, Sql, Statement, join, name, sql
from incdb.errors import BudgetError, caused_by
from incdb.messages import Message
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.measures.sums import Sums
from incdb.mining.measures.tallies import Tallies
from incdb.mining.question import Question
from incdb.sources.lines.item_info import attributes
from incdb.storage.derivation import Derivation
from incdb.storage.dictionary import Decoder, Dictionary
from incdb.storage.per_segment import PerSegment

if TYPE_CHECKING:
    import typing_extensions

    Q = typing_extensions.TypeVar("Q", bound=Question, covariant=True, default=Question)
else:  # before Python 3.13 a type variable has no default
    Q = TypeVar("Q")
Other = TypeVar("Other", bound=Question)


def parse_constraint(
    question: Question, item_type: str, columns: Mapping[str, str]
) -> cfq.Constraint:
    """`item_type` is that of the source's items."""
    params, types = cfq.load_params(question.params), question.item_types(item_type, columns)
    with caused_by("where", question.where):
        return cfq.parse(
            question.where,
            params,
            rules=question.has_sides,
            item_type=types.pop("s"),
            side_types=types,
            attributes=columns,
            pairs=question.has_single_item_sides,
            separate_sides=question.has_separate_sides,
            repeats=question.has_repeated_items,
            optional_lhs=question.has_optional_lhs,
        )


class Scope(Generic[Q]):
    """Everything that mining needs besides the baskets: the query, the engine, items and budget.

    `catalog` has each item with the attributes that the constraint reads. `facts` has the values
    that the constraint computes from one item, such as `price < 5`. Both have the dictionary's
    `id` and `segment`.
    """

    tallies: Tallies
    """The sums of the `measures`. `over` sets it for a query, and the maintainer for a view."""

    def __init__(
        self,
        question: Q,
        dictionary: Dictionary,
        info: Sql | None,
        budget: Budget,
        derivation: Derivation | None = None,
        measures: Iterable[Sums] = (),
    ):
        """`dictionary` has the ids of the baskets to mine, which the `derivation` makes."""
        engine = dictionary.engine
        self.derivation = derivation or Derivation(dictionary)
        self.measures = {measure.name: measure for measure in measures}
        self.engine, self.question, self.budget = engine, question, budget
        self.dictionary, self.info = dictionary, info
        columns, item_type = attributes(engine, info), "VARCHAR"
        if question.where or self.derivation.info:
            item_type = engine.columns(self.derivation.stored.items)["item"]
        self._types = question.item_types(item_type, columns)
        self.conflicts = self.derivation.conflicts
        self.constraint = parse_constraint(question, item_type, columns)
        if question.label:
            require_attribute(question.label, "label", columns)
        self.label = name(question.label) if question.label else None
        self.catalog = self._catalog()
        self.facts = self._facts()
        self.pushdown = cfq.push_down(self.constraint, self._nonnegative())

    def for_search(self) -> Self:
        """A copy with no table but `facts` and `conflicts`, so that Spark sends no other."""
        bare = copy(self)
        bare.dictionary, bare.catalog, bare.info = Dictionary(self.engine, self.facts), NULL, None
        bare.derivation = Derivation(bare.dictionary)
        vars(bare).pop("tallies", None)
        return bare

    def over(self, baskets: EncodedBaskets) -> Self:
        """A copy whose measures, such as value, are summed over these baskets."""
        other = copy(self)
        other.tallies = Tallies(self.engine, self.measures, lambda: baskets)
        return other

    def with_question(self, question: Other, budget: Budget) -> "Scope[Other]":
        """A copy for another query that has the same constraint."""
        other = cast(Scope[Other], copy(self))
        other.question, other.budget = question, budget
        return other

    def decoder(self, used: Sql) -> Decoder:
        """A decoder for sets of the `used` items (id)."""
        items = sql("mining/scope:used_items", items=self.dictionary.items, used=used)
        order = "lhs_item, rhs_item" if len(self._types) > 1 else "item"
        has_labels = self.label is not None
        return Decoder(self.engine, self.labelled(items), has_labels=has_labels, order=order)

    def typed(self, items: str, column: str) -> Sql:
        """Cast a decoded list of items to the type that they have in a column, such as `lhs`."""
        return Sql(f"{items}::{self._types[column]}[]" if column in self._types else items)

    def labelled(self, items: Sql) -> Statement:
        """Add a `label` column to rows that have an `item`. It is NULL if the query has none."""
        label = name("incdb_label") if self.label and self.derivation.info else self.label
        info = self._info_join if label else {"side": None}
        return sql("mining/scope:labelled", items=items, label=label, **info)

    def label_hint(self, text: object) -> str:
        if not self.label:
            return ""
        return label_hint(self.engine, self.labelled(self.dictionary.items), text)

    @property
    def _info_join(self) -> dict[str, Sql | None]:
        """The info of the mined items, and the column with their side if the join must match it."""
        info = self.derivation.info
        side = name(cfq.IS_NEXT) if info and self.question.has_separate_sides else None
        return {"info": info or self.info, "side": side}

    @contextmanager
    def naming_smallest_segment(self, sizes: PerSegment) -> Iterator[None]:
        """Add the smallest segment to a `BudgetError`, because its threshold may be as low as 1."""
        try:
            yield
        except BudgetError as error:
            if not self.question.by:
                raise
            columns = self.question.by_columns()
            texts = join(f"{value}::VARCHAR" for value in columns.values())
            values = self.engine.row(
                sql(
                    "mining/scope:smallest_segment",
                    values=texts,
                    segments=self.dictionary.segments,
                    sizes=sizes.rows,
                )
            )
            smallest = ", ".join(f"{c} {value!r}" for c, value in zip(columns, values, strict=True))
            raise type(error)(
                Message(
                    "{} The smallest segment is {}. With by, you can give {min_count} as well "
                    "as {min_support}, as a floor for small segments.",
                    error.message,
                    smallest,
                )
            ) from error

    def filter_sets(self, sets: Sql, condition: cfq.Condition | None) -> Sql:
        """The `sets` (key, items, …) that satisfy a condition on `S`."""
        if condition is None:
            return sets
        slots = self._condition_slots(condition, sets, sets)
        return sql("mining/scope:passing_sets", sets=sets, **slots)

    def filter_by_constraint(
        self, rows: Sql, condition: cfq.Condition, sets: Sql, sides: Sql | None = None
    ) -> Statement:
        """The itemsets or rules in `rows` that satisfy a condition.

        A row has the key and the size of each side, and `sets` has the items for each key. If the
        keys of `lhs` and `rhs` are in another table, pass that as `sides`.
        """
        slots = self._condition_slots(condition, sets, sides or sets)
        return sql("mining/scope:passing", rows=rows, **slots)

    def _condition_slots(
        self, condition: cfq.Condition, sets: Sql, sides: Sql
    ) -> dict[str, Sql | None]:
        """The `test`, and for each of `s`, `lhs` and `rhs` the aggregates that it reads, if any."""
        slots = {"test": Sql(condition.test), "s": None, "lhs": None, "rhs": None}
        for side, aggregates in condition.aggregates.items():
            slots[side] = sql(
                "mining/scope:aggregates",
                key=name("key" if side == "s" else f"{side}_key"),
                aggregates=_named(aggregates),
                sets=sets if side == "s" else sides,
                facts=self.facts,
            )
        return slots

    def _catalog(self) -> Sql:
        if not self.constraint.attributes:
            return self.dictionary.items
        columns = {cfq.attribute_column(a): f"info.{name(a)}" for a in self.constraint.attributes}
        select = sql(
            "mining/scope:catalog",
            attributes=_named(columns),
            dictionary=self.dictionary.items,
            **self._info_join,
        )
        return self.engine.make("catalog", select)

    def _facts(self) -> Sql:
        if not self.constraint.facts:
            return self.dictionary.items
        select = sql(
            "mining/scope:facts", catalog=self.catalog, facts=_named(self.constraint.facts)
        )
        return self.engine.make("facts", select, self.constraint.values)

    def _nonnegative(self) -> list[str]:
        """The summed facts that are never negative, so that their sums only grow with a set."""
        summed = self.constraint.summed
        return [fact for fact in summed if not self.engine.count(self.facts, f"{fact} < 0")]


def _named(expressions: Mapping[str, str]) -> Sql:
    return join(f"{expression} AS {name(alias)}" for alias, expression in expressions.items())


def label_hint(engine: Engine, items: Sql, text: object) -> str:
    """A sentence that names the `items` with this label, for a user who gave it as an item."""
    found = engine.value(sql("mining/scope:with_label", items=items), {"label": str(text)})
    codes = " or ".join(map(repr, found or ()))
    return f" That is a label: give the item itself, {codes}." if codes else ""
