"""From the tree of counted sequences to the rows that users see."""

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, Statement, join, rows_of, sql
from incdb.mining.answer import by_column, by_order, named
from incdb.mining.question import float_lower_bound
from incdb.queries.sequences.histories import required_groups
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.dictionary import lookup
from incdb.storage.per_segment import PerSegment, round_up


def rows(tree: SequenceTree, customers: PerSegment) -> Table:
    """The answer in its order, given the number of `customers` in each segment."""
    scope, spec = tree.scope, tree.scope.question
    is_wanted = f"n >= {spec.thresholds(customers).of()} AND steps >= {spec.min_steps}"
    kept = rows_of(matching(tree, tree.rows(is_wanted)), is_confident(tree, customers))
    frequent = rows_of(scope.dictionary.items, f"id IN ({tree.expanded_items()})")
    items = scope.labelled(frequent)
    decoded, labels = [_decoded(items, "item", "item_values")], []
    if scope.label:
        decoded.append(_decoded(items, "{'item': item, 'label': label}", "labelled"))
        steps = _sql("steps", values=Sql("labelled"))
        labels.append(f"[[one.label FOR one IN step] FOR step IN {steps}] AS sequence_labels")
    select = _sql(
        "rows",
        sequences=kept,
        decoded=join(decoded),
        steps=Sql(_sql("steps", values=Sql("item_values"))),
        customers=customers.of(),
        more=join([*labels, *by_column(scope)]),
        segment=by_order(scope),
    )
    return named(scope, scope.engine.make("answer", select, scope.constraint.values))


def matching(tree: SequenceTree, sequences: Sql) -> Statement:
    """The `sequences` that pass `where`, with `base_n`. Run it with the constraint's values."""
    scope, constraint = tree.scope, tree.scope.constraint
    base_n = Sql("base.n_of_all" if required_groups(scope) else "base.n")
    found = _sql("with_sides", sequences=sequences, tree=tree.table, base_n=base_n)
    if constraint.rules:  # it mentions lhs
        found = rows_of(found, "steps > 1")
    if not constraint.condition:
        return found
    whole = rows_of(found, columns="key, items")
    return scope.filter_by_constraint(
        found, constraint.condition, whole, _sql("sides", sequences=found)
    )


def is_confident(tree: SequenceTree, customers: PerSegment) -> Sql:
    """The test of `min_confidence` on rows from `matching`, in whole numbers."""
    min_confidence = tree.scope.question.min_confidence
    if min_confidence is None:
        return TRUE
    least = round_up(float_lower_bound(min_confidence), max(customers.high, 1))
    return Sql(f"n * {least.denominator} >= base_n * {least.numerator}")


def _decoded(items: Sql, value: str, column: str) -> str:
    by_id = lookup(rows_of(items, columns=f"id, {value} AS value"))
    return f"list_select(({by_id}), items) AS {column}"


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/answer:{statement}", **slots)
