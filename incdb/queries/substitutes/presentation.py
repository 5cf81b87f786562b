"""How a report shows the answer of `substitutes`."""

from incdb.presentation import Finding, Presentation, Term

PRESENTATION = Presentation(
    "Substitutes",
    main=("count", "expected", "lift", "p_value"),
    help="Similar products that share a basket less often than chance would have it: "
    "customers take one or the other. Two that were not on sale at the same time can look "
    "the same.",
    terms={
        "itemset": Term("items", "seldom in the same basket", "one or the other"),
        "count": Term("count", "baskets with both"),
        "p_value": Term("p", "chance of so few by luck"),
    },
    findings=(
        Finding(
            "One or the other",
            "{itemset} are together in {count} baskets, where chance would give {expected}.",
        ),
    ),
    has_threshold=False,
)
