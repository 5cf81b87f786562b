"""A question's constraint, bound to the items at hand."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy

from incdb import cfq
from incdb.engine.sql import NULL, Sql, Statement, join, name, rows_of, sql
from incdb.errors import BudgetError, SourceError
from incdb.mining.budget import Budget
from incdb.mining.kernel import Baskets
from incdb.mining.measures.tallies import Tallies, measures_of
from incdb.mining.question import Question
from incdb.queries.next_rules.next_baskets import NextBaskets
from incdb.sources.lines.item_info import KEY, attributes
from incdb.storage.dictionary import Decoder, Dictionary
from incdb.storage.per_segment import PerSegment
from incdb.wording import alternatives


def parse(question: Question, item_type: str, columns: Mapping[str, str]) -> cfq.Constraint:
    params = cfq.load_params(question.params)
    return cfq.parse(
        question.where,
        params,
        rules=question.has_sides,
        item_type=item_type,
        attributes=columns,
        pairs=bool(question.scoring),
        of_sequels=bool(question.sequel),
    )


class Scope:
    """Holds `catalog` (each item and its attributes) and `facts` (what the constraint asks of it).

    Both have an `id` and a `segment`, as the dictionary does.
    """

    tallies: Tallies
    """The sums of its `measures`, if it has any, once it is known in which baskets."""

    def __init__(
        self, question: Question, dictionary: Dictionary, info: Sql | None, budget: Budget
    ):
        engine = dictionary.engine
        if question.sequel and not isinstance(dictionary, NextBaskets):
            dictionary = NextBaskets.of(dictionary, question.sequel.within)
        self.measures = measures_of(question, dictionary.details)
        self.engine, self.question, self.budget = engine, question, budget
        self.dictionary, self.info = dictionary, info
        item_type = engine.columns(dictionary.items)["item"]
        columns = attributes(engine, info)
        self.constraint = parse(question, item_type, columns)
        self.label = _label(question.label, columns)
        self.catalog = self._catalog()
        self.facts = self._facts()
        self.pushdown = cfq.push_down(self.constraint, self._nonnegative())

    def for_search(self) -> "Scope":
        """The same with the facts alone, which is all that a search in a task needs sent."""
        bare = copy(self)
        bare.dictionary, bare.catalog, bare.info = Dictionary(self.engine, self.facts), NULL, None
        vars(bare).pop("tallies", None)
        return bare

    def over(self, baskets: Baskets) -> "Scope":
        """The same, with tallies in these baskets."""
        other = copy(self)
        other.tallies = Tallies(self.engine, self.measures, lambda: baskets)
        return other

    def with_question(self, question: Question, budget: Budget) -> "Scope":
        """The same for a question that has the same constraint."""
        other = copy(self)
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
            if self.question.by is None:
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
            + alternatives(label, columns)
        )
    return name(label)


def _key(side: cfq.Side) -> Sql:
    return Sql("key" if side == "s" else f"{side}_key")


def _named(expressions: Mapping[str, str]) -> Sql:
    return join(f"{expression} AS {name(alias)}" for alias, expression in expressions.items())
