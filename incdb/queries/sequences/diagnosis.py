"""Explaining an empty answer of sequences."""

from functools import partial

from incdb.engine.sql import rows_of
from incdb.mining.notes import Note
from incdb.queries import empty
from incdb.queries.sequences import answer
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment
from incdb.wording import counted


def why_empty(tree: SequenceTree, customers: PerSegment) -> list[Note]:
    return empty.notes(tree.scope, customers.high, partial(_cause, tree, customers))


def _cause(tree: SequenceTree, customers: PerSegment) -> str:
    """Find the first of the threshold, `where` and `min_confidence` that no sequence passes."""
    scope, spec, engine = tree.scope, tree.scope.question, tree.scope.engine
    frequent = tree.rows(f"n >= {spec.thresholds(customers).of()}")
    long_enough = rows_of(frequent, f"steps >= {spec.min_steps}")
    if not (found := engine.count(long_enough)):
        return _too_rare(tree, customers, engine.value(rows_of(frequent, columns="max(steps)")))
    matching = rows_of(answer.matching(tree, long_enough), columns="count(*), max(n / base_n)")
    passing, confidence = engine.row(matching, scope.constraint.values)
    if not passing:
        return (
            f"None of the {counted(found, 'frequent sequence')} that the search found satisfies "
            "the constraint. Loosen where, or lower min_support or min_count."
        )
    if confidence is None:
        return "Only sequences of one step are frequent, and those fail any min_confidence."
    return (
        f"No frequent sequence reaches min_confidence. The highest confidence is {confidence:.3g}: "
        f"try min_confidence={empty.rounded(confidence)}."
    )


def _too_rare(tree: SequenceTree, customers: PerSegment, most_steps: int | None) -> str:
    """The tree has all items, but longer sequences only if their parts are frequent."""
    spec, engine = tree.scope.question, tree.scope.engine
    allowed = " that the constraint allows" if tree.scope.constraint.condition else ""
    steps = spec.min_steps if most_steps else 1
    counts = rows_of(tree.rows(f"steps >= {steps}"), columns=f"n, n / {customers.of()} AS support")
    support, count = engine.row(rows_of(counts, columns="max(support), arg_max(n, support)"))
    if most_steps:
        cause = (
            f"No sequence of {counted(steps, 'step')} or more{allowed} reaches the threshold. "
            f"The longest frequent one has {counted(most_steps, 'step')}."
        )
        highest = "The most frequent one that was counted has"
    else:
        cause = f"No item{allowed} reaches the threshold, so no sequence does."
        highest = "The most frequent item has"
    if support:
        cause += (
            f" {highest} a support of {support:.3g} ({counted(count, 'customer')}): try "
            f"min_support={empty.rounded(support)} or less."
        )
    limits = [name for name in ("max_gap", "within", "contiguous") if getattr(spec, name)]
    if most_steps and limits:
        cause += f" You can also loosen {' or '.join(limits)}."
    return cause
