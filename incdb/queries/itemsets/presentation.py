"""How a report shows the answer of `itemsets`."""

from incdb.presentation import Finding, Presentation, Term

PRESENTATION = Presentation(
    "Itemsets",
    main=("count", "support", "lift", "customers", "value"),
    help="An itemset is a set of items that are often in the same basket.",
    sort_by="count",
    terms={"count": Term("count", "baskets with all the items")},
    charts=("counts", "graph", "matrix"),
    findings=(
        Finding(
            "Strongest pairs",
            "{itemset} are together in {count} baskets, {lift} times as many as by chance.",
            "lift",
            max_items=2,
        ),
        Finding(
            "Most common combinations",
            "{itemset} are together in {count} baskets, or {support}.",
            "count",
        ),
    ),
    is_same_basket=True,
)
