"""From the tree of counted sequences to the rows that users see."""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement, join
from incdb.mining.answer import by_column, by_order, named
from incdb.mining.question import float_lower_bound
from incdb.queries.sequences.histories import required_groups
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.dictionary import lookup
from incdb.storage.per_segment import PerSegment, round_up

_sql = SqlFile("queries/sequences/answer")


def rows(tree: SequenceTree, customers: PerSegment) -> Table:
    """The answer in its order, given the number of `customers` in each segment."""
    scope, min_confidence = tree.scope, tree.scope.question.min_confidence
    least = round_up(float_lower_bound(min_confidence or "0"), max(customers.high, 1))
    items = scope.labelled(_sql("items", items=scope.dictionary.items, singles=tree.expanded(1)))
    select = _sql(
        "rows",
        sequences=matching(tree, frequent(tree, customers)),
        has_min_confidence=min_confidence is not None,
        numerator=least.numerator,
        denominator=least.denominator,
        items=lookup(items, "item"),
        steps=Sql(_sql("steps", values=Sql("item_values"))),
        labelled=lookup(items, "{'item': item, 'label': label}") if scope.label else None,
        labelled_steps=Sql(_sql("steps", values=Sql("labelled"))),
        customers=customers.of(),
        by=join(by_column(scope)),
        segment=by_order(scope),
    )
    return named(scope, scope.engine.make("answer", select, scope.constraint.values))


def frequent(tree: SequenceTree, customers: PerSegment) -> Statement:
    """The frequent sequences that have enough steps."""
    spec = tree.scope.question
    threshold = spec.thresholds(customers).of()
    return _sql("frequent", tree=tree.table, threshold=threshold, min_steps=spec.min_steps)


def matching(tree: SequenceTree, sequences: Sql) -> Statement:
    """The `sequences` that pass `where`, with `base_n`. Run it with the constraint's values."""
    scope, constraint = tree.scope, tree.scope.constraint
    found = _sql(
        "with_sides",
        sequences=sequences,
        tree=tree.table,
        base_n=Sql("n_of_all" if required_groups(scope) else "n"),
        mentions_lhs=constraint.rules,
    )
    if not constraint.condition:
        return found
    return scope.filter_by_constraint(
        found, constraint.condition, found, _sql("sides", sequences=found)
    )
