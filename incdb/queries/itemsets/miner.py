"""From frequent sets to the rows of `itemsets`."""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql
from incdb.mining.answer import by_column, named
from incdb.mining.frequent import Frequent
from incdb.mining.scope import Scope
from incdb.queries.frequent.miner import FrequentMiner, keep_top, leading_order
from incdb.queries.itemsets.spec import Itemsets
from incdb.queries.tallies import tallied


class ItemsetMiner(FrequentMiner[Itemsets]):
    def kept_rows(self, scope: Scope[Itemsets], frequent: Frequent) -> Sql:
        sets = scope.sets_passing(frequent.sets, scope.constraint.condition)
        sets = tallied.with_enough_customers(scope, frequent, sets)
        if frequent.closed:
            sets = rows_of(frequent.closed, columns="key, segment, items, n")
        elif scope.question.kind != "all":
            sets = _closed_or_maximal(scope, frequent, sets)
        return keep_top(scope, frequent, sets)

    def answer(self, scope: Scope[Itemsets], frequent: Frequent) -> Table:
        decoder, sums = scope.decoder(frequent.items), tallied.columns(scope)
        sets = tallied.with_sums(scope, frequent, self.kept_rows(scope, frequent), *sums)
        rows = sql(
            "mining/answer:itemsets",
            sets=decoder.with_ordinals(sets),
            items=decoder.items(),
            baskets=frequent.sizes.of(),
            more=join([*decoder.label_columns(itemset="ordinals"), *sums, *by_column(scope)]),
            segment=leading_order(scope),
        )
        return named(scope, scope.engine.make("answer", rows, scope.constraint.values))


def _closed_or_maximal(scope: Scope, frequent: Frequent, sets: Sql) -> Statement:
    """The `sets` that lie in no other (maximal), or in none with the same count (closed).

    A constraint may leave *gaps*: sets that fail it, between two that pass. All are tracked, and
    a superset's count is handed down through them.
    """
    engine = scope.engine
    sets = above = engine.make("sets", rows_of(sets), scope.constraint.values)
    longer = rows_of(frequent.sets, "len(items) > 1", "key, items")
    gaps = engine.make("gaps", _without(longer, sets, "key"))
    covered = engine.make("covered", rows_of(sets, "false", "key, n"))
    while above.size:
        below = engine.make(
            "below", sql("mining/trimming:subset_keys", sets=above, items=frequent.items)
        )
        engine.insert(covered, rows_of(below))
        above = engine.make("above", rows_of(Sql(f"{gaps} JOIN {below} USING (key)")))
        engine.drop(below)
    return _without(sets, covered, "key, n" if scope.question.kind == "closed" else "key")


def _without(rows: Sql, others: Sql, alike: str) -> Statement:
    return rows_of(Sql(f"({rows_of(rows)}) ANTI JOIN {others} USING ({alike})"))
