"""From frequent sets to the rows of `itemsets`."""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement, join, name, rows_of
from incdb.mining.answer import by_column, named
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.scope import Scope
from incdb.queries.frequent.miner import FrequentMiner, keep_top, leading_order, within_max_support
from incdb.queries.inquiry import Inquiry
from incdb.queries.itemsets.spec import Itemsets
from incdb.queries.itemsets.why import explain
from incdb.queries.options import to_float
from incdb.queries.tallies import tallied

_sql = SqlFile("queries/itemsets")


class ItemsetMiner(FrequentMiner[Itemsets]):
    def kept_rows(self, scope: Scope[Itemsets], frequent: Frequent) -> Sql:
        sets = scope.filter_sets(frequent.sets, scope.constraint.condition)
        sets = tallied.with_enough_customers(scope, frequent, sets)
        if frequent.closed:
            sets = rows_of(frequent.closed, columns="key, segment, items, n")
        elif scope.question.kind != "all":
            sets = _closed_or_maximal(scope, frequent, sets)
        sets = within_max_support(scope, frequent, sets)
        if scope.question.has_lift:
            sets = with_lift(sets, frequent.side_counts, frequent.baskets())
        if least := scope.question.min_lift:
            sets = rows_of(sets, formulas.at_least("lift", to_float(least)))
        return keep_top(scope, frequent, sets)

    def answer(self, scope: Scope[Itemsets], frequent: Frequent) -> Table:
        decoder, sums = scope.decoder(frequent.items), tallied.columns(scope)
        sets = tallied.with_sums(scope, frequent, self.kept_rows(scope, frequent))
        labels = decoder.label_columns(itemset="ordinals")
        rows = _sql(
            "answer",
            sets=decoder.with_ordinals(sets),
            items=decoder.items(),
            baskets=frequent.baskets(),
            has_lift=scope.question.has_lift,
            more=join([*frequent.columns, *labels, *sums, *by_column(scope)]),
            segment=leading_order(scope),
            by_lift=scope.question.rank_by == "lift",
        )
        return named(scope, scope.engine.make("answer", rows, scope.constraint.values))

    def why(self, inquiry: Inquiry[Itemsets]) -> None:
        explain(inquiry)

    def thresholded_measures(self, scope: Scope[Itemsets], frequent: Frequent) -> dict[str, Sql]:
        return {"lift": name("lift")}


def with_lift(sets: Sql, counts: Sql, baskets: Sql) -> Statement:
    """Give `sets` their `lift`. `counts` has the count `n` of each item, as a set of one."""
    return _sql("with_lift", sets=sets, counts=counts, baskets=baskets)


def _closed_or_maximal(scope: Scope[Itemsets], frequent: Frequent, sets: Sql) -> Statement:
    """The `sets` that have no superset among them (maximal), or none with the same count (closed).

    A constraint can leave *gaps*: frequent sets that fail it, between a subset and a superset that
    both pass. A superset's count is passed down through the gaps, one item at a time.
    """
    engine = scope.engine
    sets = supersets = engine.make("sets", sets, scope.constraint.values)
    gaps = engine.make("gaps", _sql("gaps", frequent=frequent.sets, passing=sets))
    covered = engine.make("covered", _sql("none_covered", sets=sets))
    while supersets.size:
        subsets = _sql("subset_keys", sets=supersets, items=frequent.items)
        found = engine.make("subsets", subsets)
        engine.insert(covered, found)
        supersets = engine.make("gaps", _sql("covered_gaps", gaps=gaps, subsets=found))
        engine.drop(found)
    is_maximal = scope.question.kind == "maximal"
    return _sql("uncovered", sets=sets, covered=covered, any_count=is_maximal)
