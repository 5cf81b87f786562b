"""Explaining an empty answer of sequences."""

from functools import partial

from incdb.engine.sql import Sql, SqlFile
from incdb.messages import Mention, Message
from incdb.mining.notes import Note
from incdb.queries import empty
from incdb.queries.sequences import answer
from incdb.queries.sequences.tree import SequenceTree
from incdb.storage.per_segment import PerSegment
from incdb.wording import counted

_sql = SqlFile("queries/sequences/diagnosis")

_LIMITS = ("where", "max_gap", "within", "contiguous")


def why_empty(tree: SequenceTree, customers: PerSegment) -> list[Note]:
    return empty.notes(tree.scope, customers.high, partial(_cause, tree, customers))


def _cause(tree: SequenceTree, customers: PerSegment) -> str:
    """Either no frequent sequence passes `where`, or none of those is confident enough."""
    scope, matching = tree.scope, answer.matching(tree, answer.frequent(tree, customers))
    best = _sql("most_confident", sequences=matching)
    passing, confidence = scope.engine.row(best, scope.constraint.values)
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
        best = _sql("most_frequent", sequences=sequences, customers=customers.of())
        return scope.engine.row(best, scope.constraint.values)

    satisfying = " that satisfies the constraint" if scope.constraint.condition else ""
    cause = f"No sequence of {counted(spec.min_steps, 'step')} or more{satisfying} is frequent."
    subject = "Of those that were counted, the most frequent"
    long_enough = _sql("counted", tree=tree.table, min_steps=spec.min_steps)
    support, count = most_frequent(answer.matching(tree, long_enough))
    if not support and not scope.engine.count(tree.expanded(1)):
        subject, (support, count) = "The most frequent item", most_frequent(tree.rows())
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
    given = spec.arguments()
    limits = [Mention(name) for name in _LIMITS if name in given]
    if limits:
        cause += " You can also loosen " + Message.joined(" or ", limits) + "."
    return cause
