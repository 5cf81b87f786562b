"""How a report shows the answer of `next_rules`."""

from incdb.presentation import Finding, Presentation, Term

_SENTENCE = (
    "{confidence} of the baskets with {lhs} are followed by a purchase of {rhs}. That is {count} "
    "baskets, {lift} times as many as by chance."
)

PRESENTATION = Presentation(
    "Next purchases",
    main=("count", "support", "confidence", "lift", "customers", "value"),
    help="A rule says that customers who buy its left side often come back for its right "
    "side. An item on both sides is bought again.",
    sort_by="lift",
    terms={
        "lhs": Term("items", "in one basket", "after buying"),
        "rhs": Term("items", "on a later visit", "they buy"),
        "count": Term("count", "baskets with the left, followed by the right"),
        "support": Term("share", "share of the baskets counted"),
        "confidence": Term("share", "how often the right follows the left"),
        "rhs_count": Term("count", "baskets followed by the right side", "right count"),
    },
    charts=("scatter", "graph"),
    findings=(
        Finding("Strongest next purchases", _SENTENCE, "lift"),
        Finding("Most common next purchases", _SENTENCE, "count"),
    ),
)
