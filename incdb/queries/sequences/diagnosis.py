"""Explaining an empty answer of sequences."""

from functools import partial

from incdb.engine.sql import Sql, rows_of
from incdb.messages import Mention, Message
from incdb.mining.notes import Note
from incdb.queries import empty
from incdb.queries.sequences import answer
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment
from incdb.wording import counted


def why_empty(tree: SequenceTree, customers: PerSegment) -> list[Note]:
    return empty.notes(tree.scope, customers.high, partial(_cause, tree, customers))


def _cause(tree: SequenceTree, customers: PerSegment) -> str:
    """Either no frequent sequence passes `where`, or none of those is confident enough."""
    scope, spec, engine = tree.scope, tree.scope.question, tree.scope.engine
    frequent = tree.rows(f"n >= {spec.thresholds(customers).of()} AND steps >= {spec.min_steps}")
    matching = rows_of(answer.matching(tree, frequent), columns="count(*), max(n / base_n)")
    passing, confidence = engine.row(matching, scope.constraint.values)
    if not passing:
        return _too_rare(tree, customers)
    if confidence is None:
        return Message(
            "Only sequences of one step are frequent, and those fail any {min_confidence}."
        )
    return Message("No frequent sequence reaches {min_confidence}. ") + Message(
        "The highest confidence is {:.3g}: try {min_confidence}.",
        confidence,
        min_confidence=empty.rounded(confidence),
    )


def _too_rare(tree: SequenceTree, customers: PerSegment) -> str:
    """The tree has all items, but longer sequences only if their parts are frequent."""
    scope, spec = tree.scope, tree.scope.question

    def most_frequent(sequences: Sql) -> tuple[float | None, int]:
        shares = rows_of(sequences, "n > 0", f"n, n / {customers.of()} AS support")
        best = rows_of(shares, columns="max(support), arg_max(n, support)")
        return scope.engine.row(best, scope.constraint.values)

    satisfying = " that satisfies the constraint" if scope.constraint.condition else ""
    cause = f"No sequence of {counted(spec.min_steps, 'step')} or more{satisfying} is frequent."
    subject = "Of those that were counted, the most frequent"
    support, count = most_frequent(answer.matching(tree, tree.rows(f"steps >= {spec.min_steps}")))
    if not support and not scope.engine.count(tree.expanded_items()):
        subject, (support, count) = "The most frequent item", most_frequent(tree.rows("size = 1"))
    if support:
        cause += Message(
            " {} has a support of {:.3g} ({}): try {min_support} or less.",
            subject,
            support,
            counted(count, "customer"),
            min_support=empty.rounded(support),
        )
    else:
        cause += Message(" Try a lower {min_support} or {min_count}.")
    limits = [
        Mention(name)
        for name in ("where", "max_gap", "within", "contiguous")
        if getattr(spec, name)
    ]
    return (
        cause + " You can also loosen " + Message.joined(" or ", limits) + "." if limits else cause
    )
