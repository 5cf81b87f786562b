"""How a report shows the answer of `related`."""

from incdb.presentation import Finding, Presentation, Term

PRESENTATION = Presentation(
    "Bought together",
    main=("rank", "count", "confidence", "lift"),
    help="Each product's best partners, with no threshold on how often it sells. The score "
    "favours partners that are often in its baskets, and marks down bestsellers and rare "
    "pairs.",
    sort_by="count",
    terms={
        "item": Term("items", "the product", "baskets with"),
        "related": Term("items", "its partner", "also have"),
        "rank": Term("rank", "1 is its best partner"),
        "score": Term("ratio", "what partners are ranked by"),
        "count": Term("count", "baskets with both"),
        "confidence": Term("share", "how often the product comes with the partner"),
    },
    charts=("matrix",),
    findings=(
        Finding(
            "Most common pairs",
            "{confidence} of the baskets with {item} also have {related}. That is {count} "
            "baskets, {lift} times as many as by chance.",
            "count",
        ),
    ),
    is_same_basket=True,
    rank_column="rank",
)
