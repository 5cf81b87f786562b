"""How a report shows the answer of `rules`."""

from incdb.presentation import Finding, Presentation

_SENTENCE = (
    "{confidence} of the baskets with {lhs} also have {rhs}. That is {count} baskets, {lift} "
    "times as many as by chance."
)

PRESENTATION = Presentation(
    "Rules",
    main=("count", "support", "confidence", "lift", "customers", "value"),
    help="A rule says that baskets with its left side often have its right side too. It "
    "implies no order of purchase, and no cause.",
    sort_by="lift",
    charts=("scatter", "graph", "matrix"),
    findings=(
        Finding("Strongest combinations", _SENTENCE, "lift"),
        Finding("Most common combinations", _SENTENCE, "count"),
    ),
    is_same_basket=True,
    groups_by_itemset=True,
)
