"""A question's constraint, bound to the items at hand."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Generic, Self, TypeVar, cast

from incdb import cfq
from incdb.engine.sql import NULL, Sql, Statement, join, name, rows_of, sql
from incdb.errors import BudgetError, SourceError
from incdb.mining.budget import Budget
from incdb.mining.kernel import Baskets, Measure
from incdb.mining.measures.tallies import Tallies
from incdb.mining.question import Question
from incdb.sources.lines.item_info import KEY, attributes
from incdb.storage.derivation import Derivation
from incdb.storage.dictionary import Decoder, Dictionary
from incdb.storage.per_segment import PerSegment
from incdb.wording import alternatives

if TYPE_CHECKING:
    import typing_extensions

    Q = typing_extensions.TypeVar("Q", bound=Question, covariant=True, default=Question)
else:  # before Python 3.13 a type variable has no default
    Q = TypeVar("Q")
Other = TypeVar("Other", bound=Question)


def parse_constraint(
    question: Question, item_type: str, columns: Mapping[str, str]
) -> cfq.Constraint:
    params = cfq.load_params(question.params)
    return cfq.parse(
        question.where,
        params,
        rules=question.has_sides,
        item_type=item_type,
        attributes=columns,
        pairs=question.has_single_item_sides,
        of_sequels=question.has_separate_sides,
        of_sequences=question.has_steps,
    )


class Scope(Generic[Q]):
    """Holds `catalog` (each item and its attributes) and `facts` (what the constraint asks of it).

    Both have an `id` and a `segment`, as the dictionary does.
    """

    tallies: Tallies
    """The sums of its `measures`, if it has any, once it is known in which baskets."""

    def __init__(
        self,
        question: Q,
        dictionary: Dictionary,
        info: Sql | None,
        budget: Budget,
        derivation: Derivation | None = None,
        measures: Iterable[Measure] = (),
    ):
        """`dictionary` has the ids of the baskets to mine, which the `derivation` makes."""
        engine = dictionary.engine
        self.derivation = derivation or Derivation(dictionary)
        self.measures = {measure.name: measure for measure in measures}
        self.engine, self.question, self.budget = engine, question, budget
        self.dictionary, self.info = dictionary, info
        item_type = engine.columns(dictionary.items)["item"]
        columns = attributes(engine, info)
        self.constraint = parse_constraint(question, item_type, columns)
        self.label = _label(question.label, columns)
        self.catalog = self._catalog()
        self.facts = self._facts()
        self.pushdown = cfq.push_down(self.constraint, self._nonnegative())

    def for_search(self) -> Self:
        """The same with the facts alone, which is all that a search in a task needs sent."""
        bare = copy(self)
        bare.dictionary, bare.catalog, bare.info = Dictionary(self.engine, self.facts), NULL, None
        bare.derivation = Derivation(bare.dictionary)
        vars(bare).pop("tallies", None)
        return bare

    def over(self, baskets: Baskets) -> Self:
        """The same, with tallies in these baskets."""
        other = copy(self)
        other.tallies = Tallies(self.engine, self.measures, lambda: baskets)
        return other

    def with_question(self, question: Other, budget: Budget) -> "Scope[Other]":
        """The same for a question that has the same constraint."""
        other = cast(Scope[Other], copy(self))
        other.question, other.budget = question, budget
        return other

    def decoder(self, used: Sql) -> Decoder:
        """A decoder for sets of the `used` items (id)."""
        items = rows_of(self.dictionary.items, f"id IN ({rows_of(used, columns='id')})")
        return Decoder(self.engine, self.labelled(items), has_labels=self.label is not None)

    def labelled(self, items: Statement) -> Statement:
        """Give rows that have an `item` its `label`, which is NULL if there are none."""
        if not self.label:
            return rows_of(items, columns="*, NULL::VARCHAR AS label")
        label = f"{KEY} AS item, {self.label}::VARCHAR AS label"
        labels = rows_of(self.info or NULL, columns=label)
        return rows_of(Sql(f"({items}) LEFT JOIN ({labels}) USING (item)"))

    @contextmanager
    def naming_smallest_segment(self, sizes: PerSegment) -> Iterator[None]:
        """A share of a handful of baskets is a count of 1, at which everything is frequent."""
        try:
            yield
        except BudgetError as error:
            if not self.question.by:
                raise
            smallest = self.dictionary.value_of(
                f"({rows_of(sizes.rows, 'n > 0', 'arg_min(segment, n)')})"
            )
            columns = self.question.by_columns(smallest)
            values = self.engine.row(f"SELECT {join(f'{v}::VARCHAR' for v in columns.values())}")
            told = ", ".join(f"{c} {value!r}" for c, value in zip(columns, values, strict=True))
            raise type(error)(
                f"{error} The smallest segment is {told}. With by, you can "
                "give min_count as well as min_support, as a floor for small segments."
            ) from error

    def sets_passing(self, sets: Sql, condition: cfq.Condition | None) -> Sql:
        """The `sets` (key, items, …) of which a condition on `S` is true."""
        if condition is None:
            return sets
        sized = rows_of(sets, columns="*, len(items) AS s_size")
        return rows_of(self.passing(sized, condition, sets), columns="* EXCLUDE (s_size)")

    def passing(
        self, rows: Sql, condition: cfq.Condition, sets: Sql, sides: Sql | None = None
    ) -> Statement:
        """The `rows` of which a condition is true.

        A row has each side's key and size, and `sets` has the items behind those keys. Those
        of `lhs` and `rhs` may be given apart, as `sides`.
        """
        behind = {"s": sets, "lhs": sides or sets, "rhs": sides or sets}
        joins = (
            f"JOIN ({self._aggregates(behind[side], side, aggregates)}\n) USING ({_key(side)})"
            for side, aggregates in condition.aggregates.items()
        )
        return sql(
            "mining/scope:passing", rows=rows, joins=join(joins, "\n"), test=Sql(condition.test)
        )

    def _aggregates(self, sets: Sql, side: cfq.Side, aggregates: Mapping[str, str]) -> Statement:
        return sql(
            "mining/scope:aggregates",
            key=_key(side),
            aggregates=_named(aggregates),
            sets=sets,
            facts=self.facts,
        )

    def _catalog(self) -> Sql:
        if not self.constraint.attributes:
            return self.dictionary.items
        columns = {cfq.attribute_column(a): f"info.{name(a)}" for a in self.constraint.attributes}
        select = sql(
            "mining/scope:catalog",
            attributes=_named(columns),
            dictionary=self.dictionary.items,
            info=self.info,
        )
        return self.engine.make("catalog", select)

    def _facts(self) -> Sql:
        if not self.constraint.facts:
            return self.dictionary.items
        select = rows_of(self.catalog, columns=f"id, segment, {_named(self.constraint.facts)}")
        return self.engine.make("facts", select, self.constraint.values)

    def _nonnegative(self) -> list[str]:
        summed = self.constraint.summed
        return [fact for fact in summed if not self.engine.count(self.facts, f"{fact} < 0")]


def _label(label: str | None, columns: Mapping[str, str]) -> Sql | None:
    if label is None:
        return None
    if label.casefold() not in map(str.casefold, columns):
        raise SourceError(
            f"There is no longer a column {label!r} (given as label) in item_info."
            + alternatives(label, columns),
            argument="label",
        )
    return name(label)


def _key(side: cfq.Side) -> Sql:
    return Sql("key" if side == "s" else f"{side}_key")


def _named(expressions: Mapping[str, str]) -> Sql:
    return join(f"{expression} AS {name(alias)}" for alias, expression in expressions.items())
