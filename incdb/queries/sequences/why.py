"""`why` for one sequence."""

from dataclasses import replace

from incdb.queries.inquiry import Inquiry, ratio
from incdb.queries.sequences.counting import add_counts_in
from incdb.queries.sequences.histories import Histories
from incdb.queries.sequences.spec import Sequences
from incdb.queries.sequences.tree import SequenceTree
from incdb.wording import counted


def explain(inquiry: Inquiry[Sequences]) -> None:
    scope, spec, steps = inquiry.scope, inquiry.scope.question, len(inquiry.ids)
    customers = Histories.of(scope, inquiry.baskets).customers.size
    count, base_count = _counts(inquiry, spec)
    confidence = ratio(count, base_count)
    inquiry.figures.update(count=count, support=ratio(count, customers), confidence=confidence)
    if spec.limits_time:
        unlimited = replace(spec, max_gap=None, within=None, contiguous=False)
        inquiry.figures["count_without_limits"] = _counts(inquiry, unlimited)[0]

    inquiry.check_count(count, customers)
    inquiry.check_minimum("confidence", confidence)
    if steps == 1 and spec.min_confidence is not None:
        inquiry.reasons["min_confidence"] = "a sequence of one step has no confidence"
    has = f"it has {counted(steps, 'step')}"
    if steps < spec.min_steps:
        inquiry.reasons["min_steps"] = f"{has}, and the least allowed is {spec.min_steps}"
    if spec.max_steps and steps > spec.max_steps:
        inquiry.reasons["max_steps"] = f"{has}, and the most allowed is {spec.max_steps}"
    if steps == 1 and scope.constraint.rules:
        inquiry.reasons["where"] = "it mentions lhs, and a sequence of one step has none"
    else:
        inquiry.check_where()


def _counts(inquiry: Inquiry[Sequences], spec: Sequences) -> tuple[int, int]:
    """The count of the sequence, and of it without its last step, which is 0 for one step."""
    scope = inquiry.scope.with_question(replace(spec, max_steps=None), inquiry.scope.budget)
    tree = SequenceTree.of_one(scope, inquiry.ids)
    prefixes = scope.engine.make("prefixes", tree.rows())
    add_counts_in(Histories.of(scope, inquiry.baskets), tree, prefixes, "n")
    counts = tree.counts_by_size()
    size = len(inquiry.all_ids)
    return counts[size], counts[size - len(inquiry.ids[-1])]
